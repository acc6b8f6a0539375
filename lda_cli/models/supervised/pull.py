"""The response's pull on a chain: y_d ~ Normal(η z̄_d, 1 / (strength × N_d))."""

import numpy as np

from lda_cli.arrays import Array, Doubles, Longs
from lda_cli.kernels._response import ResponseAcceptor
from lda_cli.models.gibbs.chain import Chain
from lda_cli.models.gibbs.counts import DenseCounts
from lda_cli.models.supervised.regression import ridge
from lda_cli.parallel.workers import row_runs

PENALTY = 0.01
MOST_LIKELY_STRENGTH = 0.5
"""The likelihood grows without bound if the topics can fit every response, so it has a ceiling."""


class Pull:
    """Once made, it reviews every move of `chain`, and accepts them all until it is `set`.

    The variance falls with a document's length, so one strength pulls alike on a word of a
    headline and a word of a book.
    """

    def __init__(self, chain: Chain, targets: Doubles, known: Array, lengths: Longs) -> None:
        assert isinstance(chain.counts, DenseCounts)
        self._targets, self._workers = targets, chain.workers
        self._weights, self._known = lengths * known, int(known.sum())
        self._steps = 1 / np.maximum(lengths, 1)
        self._counts = chain.counts.documents[:, : chain.n_topics]
        self._runs = row_runs(len(lengths), chain.n_topics, 1 << 19)
        self._coefficients = np.zeros((chain.n_topics, targets.shape[1]))
        self._residuals, self._precisions = targets.copy(), np.zeros(len(lengths))
        self.arrays: dict[str, Array] = {
            "coefficients": self._coefficients,
            "residuals": self._residuals,
            "precisions": self._precisions,
            "supervision": np.zeros(()),
        }
        """Its whole state. The kernel shares these arrays, so they change in place."""
        chain.counts.sweep.acceptor = ResponseAcceptor(
            self._coefficients, self._residuals, self._steps, self._precisions
        )

    def set(self, coefficients: Doubles, strength: float | None) -> None:
        """Takes up η. A `strength` of None is the most likely one."""

        def subtract(rows: slice) -> None:
            self._residuals[rows] = self._targets[rows] - self._frequencies(rows) @ coefficients

        self._coefficients[:] = coefficients
        self._workers.map(subtract, self._runs)
        if strength is None:
            variance = self._weights @ np.square(self._residuals).sum(1) / self._known
            strength = 1 / max(variance, 1 / MOST_LIKELY_STRENGTH)
        self._precisions[:], self.arrays["supervision"][...] = strength * self._weights, strength

    def best_coefficients(self) -> Doubles:
        """η for the chain's sample: least squares, weighted by length, with a light ridge."""
        roots = np.sqrt(self._weights * self._known / self._weights.sum())[:, None]

        def products(rows: slice) -> Doubles:
            both: Doubles = np.hstack([self._frequencies(rows), self._targets[rows]]) * roots[rows]
            return both.T @ both

        topics, threads = len(self._coefficients), self._workers.threads
        total = np.zeros((sum(self._coefficients.shape),) * 2)
        for first in range(0, len(self._runs), threads):
            for part in self._workers.map(products, self._runs[first : first + threads]):
                total += part
        return ridge(total[:topics, :topics], total[:topics, topics:], self._known, PENALTY)

    def _frequencies(self, rows: slice) -> Doubles:
        frequencies: Doubles = self._counts[rows] * self._steps[rows, None]
        return frequencies
