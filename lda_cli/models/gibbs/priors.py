"""The joint likelihood of a sample, and Minka's fixed point for its priors, from tallies."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from lda_cli.arrays import Array, Doubles, Longs
from lda_cli.kernels import _tally

# On a handful of documents the likelihood alone takes α to 0 or without bound, and β so high that
# topics blur. So each α has a Gamma(ALPHA_SHAPE, 1) prior, and β an exponential one.
ALPHA_SHAPE = 1.1
BETA_RATE = 100
SMALLEST_BETA = 1e-5
FIXED_POINT_STEPS = 5


class Tally(NamedTuple):
    """`repeats[i]` rows hold the count `counts[i]` for the topic `owners[i]`; sorted by topic."""

    owners: Longs
    counts: Longs
    repeats: Longs

    @classmethod
    def of(cls, counts: Array) -> Self:
        """Plain counts, with one owner."""
        values, repeats = np.unique(counts.astype(np.int64), return_counts=True)
        return cls(np.zeros_like(values), values, repeats)

    @classmethod
    def merged(cls, small: Longs, large: Sequence[Longs]) -> Self:
        """From small[count, topic] and the lists of topic << 32 | count that did not fit there."""
        topics, counts = np.nonzero(small.T)
        keys, repeats = np.unique(np.concatenate(large), return_counts=True)
        keys, repeats = np.r_[topics << 32 | counts, keys], np.r_[small[counts, topics], repeats]
        order = np.argsort(keys, kind="stable")
        return cls(keys[order] >> 32, keys[order] & 0xFFFFFFFF, repeats[order])

    def pooled(self) -> Self:
        """The same counts with one owner."""
        counts, positions = np.unique(self.counts, return_inverse=True)
        repeats = np.bincount(positions, self.repeats).astype(np.int64)
        return type(self)(np.zeros_like(counts), counts, repeats)

    def log_rising(self, priors: Doubles | float) -> float:
        """Σ ln Γ(count + prior) − ln Γ(prior)."""
        return float(_tally.rising_sums(*self, np.atleast_1d(priors), False).sum())

    def slopes(self, priors: Doubles | float) -> Doubles:
        """Σ ψ(count + prior) − ψ(prior), for each prior."""
        return _tally.rising_sums(*self, np.atleast_1d(priors), True)


class Tallies(NamedTuple):
    document_topics: Tally
    document_lengths: Tally
    word_topics: Tally
    topic_totals: Tally
    words: int

    def log_likelihood(self, alpha: Doubles, beta: float) -> float:
        """log p(words, topics), with θ and φ integrated out."""
        documents = self.document_topics.log_rising(alpha) - self.document_lengths.log_rising(
            alpha.sum()
        )
        topics = self.word_topics.log_rising(beta) - self.topic_totals.log_rising(beta * self.words)
        return documents + topics

    def better_alpha(self, alpha: Doubles) -> Doubles:
        for _ in range(FIXED_POINT_STEPS):
            scale = self.document_lengths.slopes(alpha.sum()) + 1
            alpha = (alpha * self.document_topics.slopes(alpha) + ALPHA_SHAPE - 1) / scale
        return alpha.astype(np.float32).astype(np.float64)

    def better_beta(self, beta: float) -> float:
        for _ in range(FIXED_POINT_STEPS):
            scale = self.words * self.topic_totals.slopes(beta * self.words)[0] + BETA_RATE
            beta = max(beta * self.word_topics.slopes(beta)[0] / scale, SMALLEST_BETA)
        return float(np.float32(beta))
