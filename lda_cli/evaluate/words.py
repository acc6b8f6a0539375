"""Which words describe a topic. Equal scores go to the lower word number, on every CPU."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats, Ints, Longs

Ranking = Literal["probability", "relevance", "frex"]
DEFAULT_BALANCE = {"relevance": 0.6, "frex": 0.5}
SCORED_WORDS = 10
"""How many top words a topic's coherence and exclusivity go by."""


def largest(scores: Array, count: int) -> Longs:
    """The positions of the `count` largest scores, largest first."""
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    # The largest of an even sample set a floor that spares sorting most of the scores.
    sample = scores[:: max(int((len(scores) / count) ** 0.5) // 2, 1)]
    floor = np.partition(sample, -count)[-count]
    above, level = np.flatnonzero(scores > floor), np.flatnonzero(scores == floor)[:count]
    return np.concatenate([above[np.argsort(-scores[above], kind="stable")], level])[:count]


def top_words(
    topic_words: Floats,
    count: int,
    ranking: Ranking = "probability",
    frequencies: Longs | None = None,
    balance: float | None = None,
    topics: Array | None = None,
) -> Ints:
    """The numbers of the `count` best words of each of `topics` (default: all), best first.

    A negative weight counts by its size. Relevance needs the words' corpus `frequencies`. A
    `balance` of 1 ranks by probability alone, and 0 by lift (relevance) or exclusivity (FREX).
    """
    choose = _chooser(topic_words, count, ranking, frequencies, balance)
    rows = range(len(topic_words)) if topics is None else topics.tolist()
    return np.array([choose(np.abs(topic_words[row])) for row in rows], np.int32)


def _chooser(
    topic_words: Floats,
    count: int,
    ranking: Ranking,
    frequencies: Longs | None,
    balance: float | None,
) -> Callable[[Floats], Longs]:
    """From the sizes of a topic's weights to its best words."""
    if ranking == "probability":
        return lambda weights: largest(weights, count)
    share = DEFAULT_BALANCE[ranking] if balance is None else balance
    if ranking == "relevance":
        # Sievert and Shirley's λ log φ + (1 − λ) log(φ / p) is in the order of φ p^(λ − 1).
        assert frequencies is not None
        factors = (np.maximum(frequencies, 1) ** (share - 1.0)).astype(np.float32)
        return lambda weights: largest(weights * factors, count)
    totals = _word_totals(topic_words)
    return lambda weights: _best_by_frex(weights, (weights / totals).astype("f"), share, count)


def _best_by_frex(weights: Floats, own: Floats, share: float, count: int) -> Longs:
    """Bischof and Airoldi's FREX: a harmonic mean of a word's two ranks within the topic."""
    by_weight, by_own = np.sort(weights), np.sort(own)

    def scores(words: Longs) -> Doubles:
        first = by_weight.searchsorted(weights[words], "right")
        return 1 / (share / first + (1 - share) / by_own.searchsorted(own[words], "right"))

    # A mean is no more than its larger term, so the likeliest words rule most others out.
    floor = max(int(np.sort(scores(largest(weights, 10 * count)))[-count:][0]) - 2, 0)
    words = np.flatnonzero((weights >= by_weight[floor]) | (own >= by_own[floor]))
    return words[largest(scores(words), count)]


def exclusivity(topic_words: Floats, top: Ints, topics: Longs | None = None) -> Doubles:
    """Each of `topics`' mean share of its `top` words' weight across all topics: 1/K to 1."""
    rows, top = np.arange(len(top)) if topics is None else topics, top[:, :SCORED_WORDS]
    own = np.abs(topic_words[rows[:, None], top])
    shares: Doubles = (own / _word_totals(topic_words)[top]).mean(1)
    return shares


def _word_totals(topic_words: Floats) -> Doubles:
    totals = np.full(topic_words.shape[1], np.finfo(np.float64).tiny)
    for weights in topic_words:
        totals += np.abs(weights)
    return totals
