"""How a corpus is swept. Every choice follows from the corpus and K, never from the machine."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lda_cli.arrays import Longs, offsets_of
from lda_cli.errors import LdaError
from lda_cli.kernels import _grid
from lda_cli.models.tables import table_width
from lda_cli.parallel.workers import Workers

MOST_IN_FLIGHT = 32
WALKERS = 4
"""The tokens in a step of the sparse sweep."""
MOST_GROUPS = 1024
FEWEST_SPARSE_TOPICS = 224
BLOCK_TOKENS = 12_000
"""The fewest tokens that pay for setting a block up."""
TWO_THREAD_TOKENS = 20_000
"""From here a second thread pays, even for smaller blocks."""
SEQUENTIAL_TOKENS = 4096
TOKENS_PER_IN_FLIGHT = 1024
TOKENS_PER_LAGGING = 512


@dataclass(frozen=True)
class Schedule:
    """The default is one token at a time, with nothing lagging."""

    groups: int = 1
    in_flight: int = 1
    refresh_steps: int = 1
    """Steps between refreshes of the reciprocal topic totals."""
    sparse: bool = False
    by_word: bool = False

    @classmethod
    def for_corpus(
        cls,
        offsets: Longs,
        frequencies: Longs,
        topics: int,
        sparse_allowed: bool = True,
        alpha_sum: float = 0,
    ) -> Self:
        """Overlaps draws, and lets the totals lag, only as far as the counts dwarf the lag."""
        tokens, lengths = int(offsets[-1]), np.diff(offsets)
        document_list, word_list = _list_length(lengths, topics), _list_length(frequencies, topics)
        # The sparse sweep's cost in dense topics, between those measured with AVX2 and AVX-512.
        lists_pay = topics > FEWEST_SPARSE_TOPICS + 1.5 * min(document_list, word_list)
        sparse = sparse_allowed and lists_pay
        # A large fixed prior scatters each document over more topics.
        by_word = sparse and document_list + alpha_sum < word_list
        if tokens < SEQUENTIAL_TOKENS:
            return cls(sparse=sparse, by_word=by_word)
        # Every block has to unpack its lists, so blocks are then larger.
        groups = _group_count(tokens, len(lengths), BLOCK_TOKENS * (3 if lists_pay else 1))
        in_flight = min(tokens // TOKENS_PER_IN_FLIGHT, MOST_IN_FLIGHT)
        step, most_steps = (WALKERS, 256) if sparse else (in_flight, 16)
        refresh_steps = min(tokens // TOKENS_PER_LAGGING // step, most_steps)
        return cls(groups, in_flight, refresh_steps, sparse, by_word)


def _group_count(tokens: int, documents: int, block_tokens: int) -> int:
    groups = 2 if tokens >= TWO_THREAD_TOKENS and documents > 1 else 1
    while 2 * groups <= min(documents, 256) and tokens >= (2 * groups) ** 2 * block_tokens:
        groups *= 2
    return groups


def _list_length(sizes: Longs, topics: int) -> int:
    """Roughly how many topics the row of the average token holds, once a chain has settled."""
    lengths = np.minimum(np.minimum(sizes, 3 * np.sqrt(sizes).astype(np.int64)), topics)
    return int((lengths * sizes).sum() // max(sizes.sum(), 1))


class Groups:
    """P runs of documents and P sets of words, each of about equal token mass.

    Words are renumbered so that a group's rows lie together: `word_rows` gives each word's row.
    P is raised above `least` only where a block's rows could not be numbered in 32 bits.
    """

    def __init__(self, offsets: Longs, frequencies: Longs, topics: int, least: int) -> None:
        order, count = np.argsort(-frequencies, kind="stable"), least
        dealt = np.empty(len(order), np.int32)
        while True:
            marks = np.arange(count + 1) * offsets[-1] // count
            self.document_starts = np.searchsorted(offsets, marks).astype(np.int64)
            self.document_starts[-1] = len(offsets) - 1
            _grid.deal_words(frequencies[order], np.zeros(count, np.int64), dealt)
            self.word_starts = offsets_of(np.bincount(dealt, minlength=count))
            documents, words = (
                int(np.diff(starts).max()) for starts in (self.document_starts, self.word_starts)
            )
            self.bits = documents.bit_length(), words.bit_length()
            if sum(self.bits) <= 32 and table_width(topics) << max(self.bits) <= 2**31:
                break
            if (count := 2 * count) > MOST_GROUPS:
                raise LdaError(
                    "the corpus is too large for so many topics; use fewer, or fewer words"
                )
        self.word_rows = np.argsort(order[np.argsort(dealt, kind="stable")])
        self.of_words = dealt[np.argsort(order)]

    def __len__(self) -> int:
        return len(self.word_starts) - 1

    def held(self, workers: Workers) -> range:
        """This rank's document groups."""
        return range(
            *(len(self) * rank // workers.ranks for rank in (workers.rank, workers.rank + 1))
        )

    def held_documents(self, workers: Workers) -> slice:
        held = self.held(workers)
        return slice(int(self.document_starts[held.start]), int(self.document_starts[held.stop]))
