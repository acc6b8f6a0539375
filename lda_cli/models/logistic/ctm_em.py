"""Fits the correlated topic model by EM, with a Laplace approximation for each document."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from lda_cli.arrays import Array, Doubles
from lda_cli.kernels import _left_out
from lda_cli.models.base import Model, as_floats
from lda_cli.models.em.estep import EStep
from lda_cli.models.family import fixed_prior
from lda_cli.models.gibbs import GibbsSettings
from lda_cli.models.logistic import CorrelatedSettings
from lda_cli.models.logistic.ctm_model import CorrelatedModel
from lda_cli.models.logistic.laplace import ENTRIES_PER_RUN, Laplace, centred
from lda_cli.models.proportions import softmax
from lda_cli.models.tables import padded, runs_of, table
from lda_cli.models.trainer import Task
from lda_cli.models.warm_up import Start, WarmedTrainer, extended
from lda_cli.parallel.workers import chunks

STEPS = 10
TOLERANCE = 0.01
SETTLED = 1e-3
"""The root mean square change in the correlations, under which a step is calm."""
CALM_STEPS = 5
SAMPLED_DOCUMENTS = 10_000
"""The prior is learned from this many documents at most, since each costs K³."""
MOST_RUNS = 48
"""Each run of the sample returns a K×K sum."""
PRIOR_DOCUMENTS = 2
"""The covariance is shrunk by so many imagined documents with independent, unit logits."""


class LaplaceEm(WarmedTrainer[CorrelatedSettings]):
    MOST_ITERATIONS: ClassVar[int] = 200

    def __init__(self, task: Task[CorrelatedSettings]) -> None:
        documents, topics = task.documents, task.topics
        self._estep = EStep(documents, task.workers)
        self._logits, self._proportions = (table(len(documents), topics) for _ in range(2))
        self._word_topics, self._counts = (table(documents.n_words, topics) for _ in range(2))
        self._lengths = documents.lengths.astype(np.float32)
        self._calm = 0
        self._sample = np.flatnonzero(documents.lengths)
        if len(self._sample) > SAMPLED_DOCUMENTS:
            rng = np.random.default_rng(task.seed)
            self._sample = np.sort(rng.choice(self._sample, SAMPLED_DOCUMENTS, replace=False))
        whole = len(self._sample) == len(documents)
        self._sample_bag = (documents if whole else documents.take(self._sample)).bag
        super().__init__(task, GibbsSettings(beta=task.settings.beta))

    def begin(self, start: Start) -> None:
        topics, words, earlier = self.task.topics, self.task.documents.n_words, start.model.arrays
        self._beta = fixed_prior(self.task.settings.beta, topics, words) or float(earlier["beta"])
        self._word_topics[:, :topics] = extended(start.model.topic_words, words).T
        for rows in runs_of(self._logits):
            logits = np.log(start.proportions[rows, :topics].clip(1e-6))
            self._logits[rows, :topics] = logits - logits.mean(1, keepdims=True)
        if isinstance(start.model, CorrelatedModel):
            self._mean, self._covariance = earlier["mean"], earlier["covariance"]
        else:
            self._learn_prior(np.eye(topics) * len(self._sample))

    def improve(self) -> float:
        documents, workers = self.task.documents, self.task.workers
        laplace = Laplace(self._word_topics, self._mean, self._covariance)
        joint = laplace.climb(
            documents.bag, self._logits, self._proportions, STEPS, TOLERANCE, workers
        )
        size = max(ENTRIES_PER_RUN, len(self._sample_bag.words) // MOST_RUNS)
        runs = chunks(self._sample_bag.offsets, size)
        spread, logs = laplace.spread(self._sample_bag, self._logits[self._sample], runs, workers)
        before = _correlation(self._covariance)
        self._learn_prior(spread)
        changes = _correlation(self._covariance) - before
        self._calm = self._calm + 1 if np.sqrt(np.mean(changes**2)) < SETTLED else 0

        volume = -(logs / len(self._sample) + laplace.log_determinant) / 2
        total = joint + volume * int(np.count_nonzero(documents.lengths))
        objective = total / len(documents.tokens)
        # A short document's mode is more even than its proportions, and topics fitted to such
        # modes get worse. So they wait while the objective is below where it began.
        if not self.trace or np.float32(objective) >= self.trace[0][1]:
            self._learn_topics()
        return objective

    def convergence(self) -> str | None:
        # The objective is no guide: it is nearly flat while topics and correlations still move.
        return "the correlations had stopped changing" if self._calm >= CALM_STEPS else None

    def em_state(self) -> dict[str, Array]:
        return {
            "logits": self._logits,
            "word_topics": self._word_topics,
            "mean": self._mean,
            "covariance": self._covariance,
            "beta": np.array(self._beta),
            "calm": np.array(self._calm),
        }

    def restore_em(self, state: Mapping[str, Array]) -> None:
        self._logits[:], self._word_topics[:] = state["logits"], state["word_topics"]
        topics = self.task.topics
        self._mean = state["mean"].reshape(topics).copy()
        self._covariance = state["covariance"].reshape(topics, topics).copy()
        self._beta, self._calm = float(state["beta"]), int(state["calm"])

    def model(self) -> Model:
        topics, covariance = self.task.topics, centred(self._covariance)
        noise = np.random.default_rng(self.task.seed).standard_normal((4096, topics))
        noise = noise @ np.linalg.cholesky(covariance + 1 / topics).T
        arrays = {
            "topic_word": self._word_topics[:, :topics].T,
            "beta": self._beta,
            "mean": self._mean,
            "covariance": covariance,
            "correlation": _correlation(covariance),
            "mean_proportions": softmax(self._mean + np.r_[noise, -noise]).mean(0),
        }
        model = CorrelatedModel(as_floats(arrays), self.task.settings)
        self.proportions = model.infer(self.task.documents, self.task.workers)
        return model

    def _learn_topics(self) -> None:
        """φ ∝ C + β. Plain EM's C would overfit, by about 3% of held-out perplexity."""
        topics, by_word = self.task.topics, self._estep.by_word
        tokens = np.einsum("d,dk->k", self._lengths, self._proportions[:, :topics])
        inverse_totals = padded(1 / (tokens + self._beta * len(self._counts)))

        def work(rows: slice) -> Doubles:
            tables = self._word_topics[rows], self._proportions, inverse_totals
            _left_out.word_counts(*by_word.run(rows), *tables, self._beta, self._counts[rows])
            self._counts[rows, :topics] += self._beta
            totals: Doubles = self._counts[rows, :topics].sum(0, np.float64)
            return totals

        totals = np.sum(
            self.task.workers.map(work, chunks(by_word.offsets, ENTRIES_PER_RUN)), axis=0
        )
        np.multiply(self._counts, padded(1 / totals), out=self._word_topics)

    def _learn_prior(self, spread: Doubles) -> None:
        """μ = mean η and Σ = mean[H⁻¹ + (η − μ)(η − μ)ᵀ], where `spread` is Σ H⁻¹."""
        logits = self._logits[self._sample, : self.task.topics].astype(np.float64)
        logits -= logits.mean(1, keepdims=True)
        mean = logits.mean(0)
        logits -= mean
        scatter = spread + logits.T @ logits + PRIOR_DOCUMENTS * np.eye(len(mean))
        self._mean, self._covariance = mean, centred(scatter) / (len(logits) + PRIOR_DOCUMENTS)


def _correlation(covariance: Array) -> Doubles:
    deviations = np.sqrt(covariance.diagonal().clip(1e-12))
    correlation: Doubles = (covariance / np.outer(deviations, deviations)).clip(-1, 1)
    np.fill_diagonal(correlation, 1)
    return correlation
