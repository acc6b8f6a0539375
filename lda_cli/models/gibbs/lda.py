"""Fits LDA: burns the chain in while it learns the priors, then averages its samples."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats, Longs
from lda_cli.errors import LdaError
from lda_cli.kernels import _estimates
from lda_cli.models.base import Model
from lda_cli.models.family import LEARNED, fixed_prior
from lda_cli.models.gibbs import GibbsSettings, labels
from lda_cli.models.gibbs.chain import Chain
from lda_cli.models.gibbs.counts import WordCounts
from lda_cli.models.gibbs.model import GibbsModel
from lda_cli.models.gibbs.phases import MEASURE_EVERY, Phases
from lda_cli.models.gibbs.schedule import Groups, Schedule
from lda_cli.models.tables import table_width
from lda_cli.models.trainer import Task, Trainer
from lda_cli.parallel.workers import Workers, row_runs

# Priors start large and are held for a while, which flattens the poor modes in which two
# true topics share one. They are shares of a document's tokens, and of a topic's.
FIRST_ALPHA_SHARE = 0.5
FIRST_BETA_SHARE = 0.1
LEAST_FIRST_BETA = 0.01
# Then α drops while β stays, so that words move freely between topics while documents take sides.
# Left to its fixed point, α takes a thousand sweeps to come down on a large corpus.
COOLING = 0.15
LARGEST_COUNT = 2**30


class GibbsTrainer(Trainer[GibbsSettings]):
    SPREAD: ClassVar[tuple[str, ...]] = ("topics", "document_sums")
    PLAIN: ClassVar[bool] = True
    """Whether nothing but the counts steers the chain."""

    def __init__(self, task: Task[GibbsSettings]) -> None:
        super().__init__(task)
        documents, frequencies = task.documents, task.vocabulary.frequencies
        self._largest_count = int(max(frequencies.max(), documents.lengths.max()))
        if self._largest_count >= LARGEST_COUNT:
            raise LdaError("a word or a document has over a billion tokens; filter or split it")
        self.alpha, self.beta = _first_priors(task)
        pseudo_counts = self.pseudo_counts()
        is_plain = self.PLAIN and pseudo_counts is None
        self._relabels = is_plain and labels.may_switch(int(documents.offsets[-1]), task.topics)
        fixed_sum = 0 if task.settings.alpha == LEARNED else float(self.alpha.sum())
        schedule = Schedule.for_corpus(
            documents.offsets, frequencies, task.topics, is_plain, fixed_sum
        )
        self.chain = Chain(
            documents, frequencies, task.topics, task.seed, task.workers, pseudo_counts, schedule
        )
        self._start_chain()
        self.samples = 0
        self._phases: dict[int, Phases] = {}
        held = self.chain.grid.documents
        self._word_sums = np.zeros((documents.n_words, task.topics), np.uint32)
        self._document_sums = np.zeros((held.stop - held.start, task.topics), self._sum_type(task))

    @classmethod
    def most_ranks(cls, offsets: Longs, frequencies: Longs, topics: int) -> int:
        return len(_groups(offsets, frequencies, topics))

    @classmethod
    def held_documents(
        cls, offsets: Longs, frequencies: Longs, topics: int, workers: Workers
    ) -> slice:
        return _groups(offsets, frequencies, topics).held_documents(workers)

    @classmethod
    def memory_needed(cls, task: Task[GibbsSettings]) -> int:
        documents = task.documents
        by_document = table_width(task.topics) * (2 + np.dtype(cls._sum_type(task)).itemsize)
        shared_out = 6 * int(documents.offsets[-1]) + len(documents) * by_document
        # The counts, their sums and two copies of φ, with room for the last sample's lists.
        return shared_out // task.workers.ranks + 20 * documents.n_words * task.topics

    def pseudo_counts(self) -> WordCounts | None:
        return None

    @property
    def phases(self) -> Phases:
        """When the burn-in and the fit end, as given or as the trace so far decides."""
        task, measured = self.task, len(self.trace)
        if measured not in self._phases:
            is_warm = task.start is not None
            phases = Phases.of(task.iterations, self.trace, task.settings.average, is_warm)
            self._phases = {measured: phases}
        return self._phases[measured]

    def planned_iterations(self) -> int | None:
        return self.phases.end

    def stop_reason(self) -> str | None:
        phases = self.phases
        return phases.reason if phases.end is not None and self.iteration >= phases.end else None

    def step(self) -> float | None:
        done, phases = self.iteration + 1, self.phases
        alpha, beta = self.alpha, self.beta
        if done <= phases.hot:
            large_alpha, large_beta = _large_priors(self.task)
            alpha, beta = np.maximum(alpha, large_alpha), max(beta, large_beta)
        self.chain.sweep(self.iteration, alpha, beta)
        if done == phases.hot and self.task.settings.alpha == LEARNED:
            self.alpha = self.alpha * COOLING
        if phases.is_sampled(done, most_samples=(2**32 - 1) // self._largest_count):
            if self._relabels:
                self._relabel()
            self.chain.counts.add_to(self._document_sums, self._word_sums, self.task.workers)
            self.samples += 1
        if done % MEASURE_EVERY and done != phases.end:
            return None
        tallies = self.chain.tallies()
        if self.task.settings.alpha == LEARNED and done >= phases.held:
            self.alpha = tallies.better_alpha(self.alpha)
        if self.task.settings.beta == LEARNED and done >= phases.held:
            self.beta = tallies.better_beta(self.beta)
        return tallies.log_likelihood(self.alpha, self.beta) / int(self.task.documents.offsets[-1])

    def state(self) -> dict[str, Array]:
        workers = self.task.workers
        word_sums = self._word_sums.copy() if workers.ranks > 1 else self._word_sums
        workers.sum_over_ranks(word_sums)
        return {
            "topics": self.chain.topics,
            "priors": np.r_[self.alpha, self.beta],
            "samples": np.array(self.samples),
            "word_sums": word_sums,
            "document_sums": self._document_sums,
        }

    def restore(self, state: Mapping[str, Array]) -> None:
        priors = state["priors"].reshape(self.task.topics + 1)
        if not (priors > 0).all() or not np.isfinite(priors).all():
            raise ValueError("a prior is not a positive number")
        self.chain.start_at(state["topics"])
        self.alpha, self.beta = priors[:-1].copy(), float(priors[-1])
        self.samples = int(state["samples"])
        self._word_sums[:] = state["word_sums"] if self.task.workers.rank == 0 else 0
        self._document_sums[:] = state["document_sums"][self.chain.grid.documents]

    def model(self) -> Model:
        del self.chain.counts  # to make room for the estimates
        return GibbsModel(self.estimates(), self.task.settings)

    def estimates(self) -> dict[str, Array]:
        """The arrays of a `GibbsModel`, once. Pseudo-counts steer the chain, but are not in φ."""
        grid, workers, sums = self.chain.grid, self.task.workers, self._word_sums
        workers.sum_over_ranks(sums)
        prior = self.beta * self.samples
        scales = 1 / (sums.sum(0, np.int64) + prior * len(sums))
        topic_word = np.empty(sums.shape[::-1], np.float32)
        runs = row_runs(*sums.shape, 1 << 19)
        workers.map(
            lambda words: _estimates.estimate_topics(
                sums, grid.word_rows, words.start, words.stop, prior, scales, topic_word
            ),
            runs,
        )
        last = sums  # the sums are spent, and their memory serves again
        last[:] = 0
        grid.count_words(self.chain.topics, last, workers)
        workers.sum_over_ranks(last)
        parts = workers.map(
            lambda words: _estimates.listed_counts(last, grid.word_rows, words.start, words.stop),
            runs,
        )
        words, topics, counts = map(np.concatenate, zip(*parts, strict=True))
        return {
            "topic_word": topic_word,
            "alpha": self.alpha.astype(np.float32),
            "beta": np.array(self.beta, np.float32),
            "count_words": words,
            "count_topics": topics,
            "counts": counts,
        }

    def document_topics(self, rows: slice) -> Floats:
        first = self.chain.grid.documents.start
        weights = (
            self._document_sums[rows.start - first : rows.stop - first] / self.samples + self.alpha
        )
        proportions: Floats = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
        return proportions

    def _relabel(self) -> None:
        chain, counts = self.chain, np.zeros_like(self._word_sums)
        chain.grid.count_words(chain.topics, counts, self.task.workers)
        order = labels.matching_order(counts, self._word_sums)
        if (order != np.arange(len(order))).any():
            chain.start_at(np.argsort(order).astype(np.uint16)[chain.topics])
            self.alpha = self.alpha[order]

    def _start_chain(self) -> None:
        if (start := self.task.start) is None:
            self.chain.start_at_random()
            return
        earlier = start.model.arrays
        counts = WordCounts(earlier["count_words"], earlier["count_topics"], earlier["counts"])
        self.chain.start_near(counts, start.document_topics, self.alpha, self.beta)

    @staticmethod
    def _sum_type(task: Task[GibbsSettings]) -> type[np.unsignedinteger]:
        """Millions of short documents are summed in half the memory."""
        return (
            np.uint16 if task.documents.lengths.max() * Phases.MOST_SAMPLES < 2**16 else np.uint32
        )


def _first_priors(task: Task[GibbsSettings]) -> tuple[Doubles, float]:
    """Each is as fixed, or else the earlier model's, or else large."""
    documents, topics = task.documents, task.topics
    if task.start:
        earlier = task.start.model.arrays
        alpha, beta = earlier["alpha"].astype(np.float64), float(earlier["beta"])
    else:
        large_alpha, beta = _large_priors(task)
        alpha = np.full(topics, large_alpha)
    if fixed_alpha := fixed_prior(task.settings.alpha, topics, documents.n_words):
        alpha = np.full(topics, fixed_alpha)
    return alpha, fixed_prior(task.settings.beta, topics, documents.n_words) or beta


def _large_priors(task: Task[GibbsSettings]) -> tuple[float, float]:
    documents = task.documents
    per_topic = int(documents.offsets[-1]) / task.topics
    beta = max(FIRST_BETA_SHARE * per_topic / documents.n_words, LEAST_FIRST_BETA)
    return FIRST_ALPHA_SHARE * per_topic / len(documents), beta


def _groups(offsets: Longs, frequencies: Longs, topics: int) -> Groups:
    return Groups(
        offsets, frequencies, topics, Schedule.for_corpus(offsets, frequencies, topics).groups
    )
