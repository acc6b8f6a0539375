"""On a tiny corpus topics trade numbers as the chain runs, and their plain average is a blur."""

import numpy as np

from lda_cli.arrays import Array, Longs

MOST_TOKENS = 2000
MOST_TOPICS = 100


def may_switch(tokens: int, topics: int) -> bool:
    return tokens <= MOST_TOKENS and topics <= MOST_TOPICS


def matching_order(counts: Array, sums: Array) -> Longs:
    """The order of a sample's topics that agrees with the sums so far, found by swapping pairs."""
    overlap = counts.T.astype(np.int64) @ sums.astype(np.int64)
    order = np.arange(len(overlap))
    while True:
        gains = overlap[order] - overlap[order].diagonal()
        gains += gains.T
        if gains.max() <= 0:
            return order
        first, second = divmod(gains.argmax(), len(order))
        order[[first, second]] = order[[second, first]]
