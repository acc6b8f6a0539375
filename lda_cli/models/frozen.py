"""What frozen topics say about new documents, on plain arrays."""

from typing import NamedTuple

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats, Ints
from lda_cli.corpus.documents import Bag, Documents
from lda_cli.kernels import _frozen, _particles
from lda_cli.models.tables import padded, table_width, unfilled_table
from lda_cli.parallel.workers import Workers, chunks

# Floors that keep φ·α a normal float32, far below anything that changes a result.
LEAST_WEIGHT = 1e-20
LEAST_ALPHA = 1e-12
MOST_PASSES = 30
TOLERANCE = 0.05
"""The mean squared step, in standard errors, of a pass that leaves a document settled."""
FILTER_TOLERANCE = 0.025
"""The particle filter's hints gain from going a little further."""
SURE_TOKENS = 10
"""The particle filter takes it that a topic with so many of a document's tokens is in use."""
RUN_WORK = 1 << 22
"""About how many token-topic pairs a thread takes at a time."""


class MeanField(NamedTuple):
    """What `kernels/_mean_field.pxd` needs for a run of documents."""

    table: Floats
    alpha: Floats
    most_passes: int
    tolerance: float
    rows: Floats
    scales: Floats


class FrozenTopics:
    """K×V word probabilities, laid out once for any number of batches of documents."""

    def __init__(self, topic_words: Floats, workers: Workers) -> None:
        self.topics, words = topic_words.shape
        self._stride = table_width(self.topics)
        source = np.ascontiguousarray(topic_words, np.float32)
        self._table = unfilled_table(words, self.topics)
        workers.map(
            lambda start: _frozen.transpose_words(
                source, self._table, start, min(start + 512, words), LEAST_WEIGHT
            ),
            range(0, words, 512),
        )

    def infer(self, alpha: Array, documents: Documents, workers: Workers) -> Floats:
        """D×K posterior mean proportions under a Dirichlet(`alpha`) prior, by mean field."""
        proportions = np.empty((len(documents), self.topics), np.float32)
        prior = padded(np.maximum(alpha, LEAST_ALPHA))

        def infer_run(rows: slice) -> None:
            bag = documents.take(rows).bag
            _frozen.proportions(self._mean_field(prior, bag, TOLERANCE), *bag, proportions[rows])

        workers.map(infer_run, self._runs(documents))
        return proportions

    def log_likelihoods(self, proportions: Floats, scored: Documents, workers: Workers) -> Doubles:
        """Each document's Σ log θ·φ_w over its tokens."""
        logs = np.empty(len(scored))

        def score_run(rows: slice) -> None:
            offsets, theta = scored.offsets[rows.start :], padded(proportions[rows])
            _frozen.log_likelihoods(self._table, theta, offsets, scored.tokens, logs[rows])

        workers.map(score_run, self._runs(scored))
        return logs

    def log_marginals(
        self, alpha: Array, documents: Documents, particles: int, seed: int, workers: Workers
    ) -> Doubles:
        """Each document's log p(tokens) under a Dirichlet(`alpha`) prior, by a particle filter."""
        logs, prior = np.empty(len(documents)), padded(np.maximum(alpha, LEAST_ALPHA))

        def filter_run(rows: slice) -> None:
            bag, sampling = documents.take(rows).bag, (SURE_TOKENS, particles, seed)
            field = self._mean_field(prior, bag, FILTER_TOLERANCE)
            _particles.log_marginals(field, *bag, self.topics, *sampling, logs[rows])

        workers.map(filter_run, self._runs(documents, particles))
        return logs

    def likeliest_topics(self, proportions: Floats, documents: Documents, workers: Workers) -> Ints:
        """For each token, the topic with the largest θ_k φ_kw."""
        topics = np.empty(len(documents.tokens), np.int32)

        def choose_run(rows: slice) -> None:
            offsets, theta = documents.offsets[rows.start :], padded(proportions[rows])
            _frozen.likeliest_topics(self._table, theta, offsets, documents.tokens, topics)

        workers.map(choose_run, self._runs(documents))
        return topics

    def _mean_field(self, prior: Floats, bag: Bag, tolerance: float) -> MeanField:
        size = np.diff(bag.offsets).max() + 6  # two rows of counts, and whole groups of four words
        scratch = unfilled_table(size, self.topics), np.empty(size, np.float32)
        return MeanField(self._table, prior, MOST_PASSES, tolerance, *scratch)

    def _runs(self, documents: Documents, particles: int = 0) -> list[slice]:
        # A particle takes about as long over a token as eight topics do.
        cost = max(self._stride, 128) + 8 * particles
        return chunks(documents.offsets, max(RUN_WORK // cost, 1))
