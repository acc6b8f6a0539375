"""How well a model predicts text that it was not fitted on."""

import logging
from collections import Counter
from dataclasses import replace
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from lda_cli.arrays import Array, Doubles, Longs, Strings, offsets_of
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.passages import among
from lda_cli.errors import LdaError, UsageError, suggestion
from lda_cli.evaluate.inference import warn_if_mostly_unknown
from lda_cli.kernels import _halves
from lda_cli.model_file import ModelFile
from lda_cli.models.base import HasMarginal, Predicts, ScoresWords
from lda_cli.parallel.workers import Workers
from lda_cli.text.settings import InputSettings

log = logging.getLogger(__name__)

Method = Literal["completion", "marginal"]
DEFAULT_PARTICLES = 100
MOST_PARTICLE_COUNTS = 10**8
"""The limit on particles × topics, which each thread holds."""
HALVED_DOCUMENTS = 40
"""The first so many documents are scored again with half the particles."""
UNIGRAM_PSEUDO_COUNT = 0.01


class DocumentScores(NamedTuple):
    ids: Strings
    tokens: Longs
    unknown: Longs
    scored: Longs
    log_likelihoods: Doubles
    trained_on: Array

    @property
    def perplexities(self) -> Doubles:
        return np.exp(-self.log_likelihoods / np.maximum(self.scored, 1))


def halves(documents: Documents, seed: int = 0) -> tuple[Documents, Documents]:
    """The observed and the scored half of each document, chosen at random by its own tokens."""
    lengths = documents.lengths
    observed, scored = (
        replace(documents, tokens=np.empty(sizes.sum(), np.int32), offsets=offsets_of(sizes))
        for sizes in (lengths - lengths // 2, lengths // 2)
    )
    _halves.split_tokens(documents.offsets, documents.tokens, seed, observed.tokens, scored.tokens)
    return observed, scored


class Scorer:
    """Scores documents a batch at a time. The summary does not depend on where batches end."""

    def __init__(
        self,
        fitted: ModelFile,
        workers: Workers,
        method: Method = "completion",
        particles: int | None = None,
        seed: int = 0,
    ) -> None:
        self._model = _able_model(fitted, method)
        self._fitted, self._workers = fitted, workers
        self._method, self._seed = method, seed
        self._particles = _checked_particles(particles, method, fitted.header.topics)
        counts = fitted.vocabulary.frequencies + UNIGRAM_PSEUDO_COUNT
        self._unigram = np.log(counts / counts.sum())
        self._hashes = np.sort(fitted.hashes)
        self._passage_words = fitted.settings("input", InputSettings).passage_words
        self._totals: Counter[str] = Counter()
        self._sizes: list[Longs] = []
        self._logs: list[Doubles] = []
        self._word_counts = np.zeros(len(counts), np.int64)
        self._halved: list[float] = []
        self._responses: list[tuple[Strings, Strings]] = []
        self._predictions: list[Any] = []

    def add(self, corpus: Corpus) -> DocumentScores:
        documents, unknown = self._fitted.vocabulary.encode(corpus, self._workers)
        scored, logs = self._score(documents)
        self._predict(documents)
        lengths = documents.lengths
        trained_on = among(corpus, self._hashes, self._passage_words, self._workers) & (lengths > 0)
        self._totals.update(
            documents=len(documents),
            tokens=int(lengths.sum()),
            unknown_tokens=int(unknown.sum()),
            training_documents=int(trained_on.sum()),
            training_tokens=int(lengths[trained_on].sum()),
        )
        self._sizes.append(scored.lengths)
        self._logs.append(logs)
        self._word_counts += np.bincount(scored.tokens, minlength=len(self._word_counts))
        return DocumentScores(documents.ids, lengths, unknown, scored.lengths, logs, trained_on)

    @property
    def scored_tokens(self) -> int:
        return int(self._word_counts.sum())

    def summary(self) -> dict[str, Any]:
        if not self.scored_tokens:
            needed = "two words" if self._method == "completion" else "a word"
            raise LdaError(
                f"nothing to score: no document has {needed} that {self._fitted.source} knows; "
                "give text like that which it was fitted on"
            )
        sizes, logs = np.concatenate(self._sizes), np.concatenate(self._logs)
        sizes, logs = sizes[sizes > 0], logs[sizes > 0]
        perplexity = np.exp(-logs.sum() / sizes.sum())
        error = perplexity * error_per_token(logs, sizes)
        unigram = np.exp(-(self._word_counts * self._unigram).sum() / sizes.sum())
        scores: dict[str, Any] = {
            "perplexity": _rounded(perplexity),
            "standard_error": _rounded(error) if len(sizes) > 1 else None,
            "unigram_perplexity": _rounded(unigram),
            "method": self._method,
            **{name: self._totals[name] for name in ("documents", "tokens", "unknown_tokens")},
            "scored_tokens": self.scored_tokens,
            "training_documents": self._totals["training_documents"],
        }
        if self._halved:
            first = slice(len(self._halved))
            gain = (logs[first] - self._halved).sum() / sizes[first].sum()
            change = _rounded(-perplexity * np.expm1(gain)) + 0.0
            scores |= {"particles": self._particles, "change_when_doubled": change}
        return scores | self._prediction_scores()

    def warn_if_misleading(self) -> None:
        totals = self._totals
        if seen := totals["training_documents"]:
            # A few repeated texts turn up in any honest split, and move the score very little.
            matters = totals["training_tokens"] >= 0.02 * totals["tokens"]
            log.log(
                logging.WARNING if matters else logging.INFO,
                f"{seen:,} of {totals['documents']:,} documents are among the model's training "
                "documents, which flatters it; score unseen text, or fit with --holdout 0.1",
            )
        warn_if_mostly_unknown(totals["tokens"], totals["unknown_tokens"])

    def _score(self, documents: Documents) -> tuple[Documents, Doubles]:
        """The tokens that are scored, and each document's log-likelihood of them."""
        model, workers = self._model, self._workers
        if self._method == "completion":
            observed, scored = halves(documents, self._seed)
            return scored, model.log_predictive(observed, scored, workers)
        assert isinstance(model, HasMarginal)
        again = np.flatnonzero(documents.lengths)[: HALVED_DOCUMENTS - len(self._halved)]
        if again.size and self._particles > 1:
            sample = documents.take(again)
            self._halved += [*model.log_marginal(sample, self._particles // 2, self._seed, workers)]
        return documents, model.log_marginal(documents, self._particles, self._seed, workers)

    def _predict(self, documents: Documents) -> None:
        model = self._model
        if isinstance(model, Predicts) and model.response in documents.fields:
            self._responses.append((documents.ids, documents.fields[model.response]))
            self._predictions += model.predict(documents, model.infer(documents, self._workers))

    def _prediction_scores(self) -> dict[str, float]:
        if not (isinstance(self._model, Predicts) and self._responses):
            return {}
        ids, responses = (Strings.joined(parts) for parts in zip(*self._responses, strict=True))
        no_tokens = np.zeros(0, np.int32), np.zeros(len(ids) + 1, np.int64), len(self._unigram)
        documents = Documents(*no_tokens, ids, {self._model.response: responses})
        scores = self._model.score(documents, self._predictions)
        return {name: _rounded(score) for name, score in scores.items()}


def holdout_scores(fitted: ModelFile, corpus: Corpus, workers: Workers) -> dict[str, Any] | None:
    """What `fit --holdout` records; None if the family or the documents allow no score."""
    if not isinstance(fitted.model, ScoresWords):
        return None
    scorer = Scorer(fitted, workers)
    scorer.add(corpus)
    if not scorer.scored_tokens:
        log.warning("no held-out document has two known words, so there is no perplexity")
        return None
    return scorer.summary()


def error_per_token(logs: Doubles, sizes: Longs) -> float:
    """The standard error of Σ logs / Σ sizes, with documents as the units that were sampled."""
    count = np.count_nonzero(sizes)
    residuals = logs - sizes * logs.sum() / sizes.sum()
    return float(np.sqrt(np.square(residuals).sum() * count / max(count - 1, 1)) / sizes.sum())


def _able_model(fitted: ModelFile, method: Method) -> ScoresWords:
    model, family = fitted.model, fitted.family.name
    if method not in get_args(Method):
        raise UsageError(f"there is no method {method}; {suggestion(method, get_args(Method))}")
    if not isinstance(model, ScoresWords):
        raise UsageError(
            f"{fitted.source} has no perplexity, because {family} gives words no probabilities; "
            "judge it by the coherence that `lda topics` shows"
        )
    if method == "marginal" and not isinstance(model, HasMarginal):
        raise UsageError(
            f"{fitted.source} has no marginal perplexity, because {family} defines no probability "
            "for a whole new document; use --method completion"
        )
    return model


def _checked_particles(particles: int | None, method: Method, topics: int) -> int:
    most = MOST_PARTICLE_COUNTS // max(topics, 100)
    if particles is None:
        return DEFAULT_PARTICLES
    if method != "marginal":
        raise UsageError("--particles is for --method marginal; add that, or leave it out")
    if not 1 <= particles <= most:
        raise UsageError(f"--particles cannot be {particles}; give a number from 1 to {most:,}")
    return particles


def _rounded(value: float) -> float:
    """Seven digits, so that the last bit of a logarithm cannot reach a file."""
    return float(f"{value:.7g}")
