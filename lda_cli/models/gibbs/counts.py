"""A sample's document-topic and word-topic counts, dense or sparse, with the sweep that keeps them.

Between sweeps, a rank's word counts are current for the groups numbered like its document groups.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from lda_cli import _gibbs
from lda_cli.arrays import Array, Longs
from lda_cli.kernels import _gibbs_sparse, _tally
from lda_cli.kernels._lists import CountLists
from lda_cli.kernels._sweep import Sweep
from lda_cli.models.gibbs.grid import Grid
from lda_cli.models.tables import on_cache_lines, table_width
from lda_cli.parallel.workers import Workers


class WordCounts(NamedTuple):
    """Counts of words in topics, as three parallel arrays."""

    words: Array = np.zeros(0, np.int32)
    topics: Array = np.zeros(0, np.uint16)
    counts: Array = np.zeros(0, np.int32)


def dense_table(rows: int, topics: int, largest_count: int = 2**31 - 1) -> Array:
    """Zeros, in padded rows that start on a cache line."""
    dtype = np.uint16 if largest_count < 2**16 else np.int32
    return on_cache_lines(np.zeros, rows, table_width(topics), dtype)


class DenseCounts:
    def __init__(
        self, grid: Grid, topics: Array, totals: Longs, lengths: Longs, pseudo_counts: WordCounts
    ) -> None:
        self._grid, self._topics, self._pseudo_counts = grid, topics, pseudo_counts
        self.documents = dense_table(len(lengths), len(totals), lengths.max(initial=0))
        self.words = dense_table(len(grid.word_rows), len(totals))
        self.sweep: Sweep = _gibbs.DenseSweep(grid, topics, totals, self.documents, self.words)

    def recount(self, workers: Workers) -> None:
        """Makes the tables from the tokens' topics."""
        self.documents[:] = self.words[:] = 0
        self._grid.count_documents(self._topics, self.documents, workers)
        self._grid.count_words(self._topics, self.words, workers)
        workers.sum_over_ranks(self.words)
        words, topics, counts = self._pseudo_counts
        np.add.at(self.words, (self._grid.word_rows[words], topics), counts)

    def settle(self, workers: Workers) -> None:
        """Leaves the tables as `recount` would make them, so that a resumed chain goes on alike."""

    def add_to(self, document_sums: Array, word_sums: Array, workers: Workers) -> None:
        """Adds this rank's part of the sample to unpadded tables, without the pseudo-counts."""

        def add(group: int) -> None:
            documents, words = self._grid.document_rows(group), self._grid.word_rows_of(group)
            _tally.add_rows(self.documents[documents], document_sums[documents])
            _tally.add_rows(self.words[words], word_sums[words])

        workers.map(add, self._grid.held)
        words, topics, counts = self._pseudo_counts
        rows = self._grid.word_rows[words]
        start, stop = self._grid.word_starts[[self._grid.held.start, self._grid.held.stop]]
        held = (start <= rows) & (rows < stop)
        word_sums[rows[held], topics[held]] -= counts[held].astype(np.uint32)

    def word_tables(self, group: int) -> list[Array]:
        return [self.words[self._grid.word_rows_of(group)]]

    def tally_documents(self, group: int, small: Longs, large: Longs) -> int:
        return _tally.tally_rows(self.documents[self._grid.document_rows(group)], small, large)

    def tally_words(self, group: int, small: Longs, large: Longs) -> int:
        return _tally.tally_rows(self.words[self._grid.word_rows_of(group)], small, large)


class SparseCounts:
    def __init__(
        self, grid: Grid, topics: Array, totals: Longs, lengths: Longs, frequencies: Longs
    ) -> None:
        self._grid, self._topics = grid, topics
        self._documents = CountLists(lengths, len(totals))
        self._words = CountLists(frequencies[np.argsort(grid.word_rows)], len(totals))
        self.sweep: Sweep = _gibbs_sparse.SparseSweep(
            grid, topics, totals, self._documents, self._words
        )

    def recount(self, workers: Workers) -> None:
        grid = self._grid

        def count(turn: int, group: int) -> None:
            block = grid.block(group, group + turn)
            tokens = grid.cells[block], self._topics[block]
            self._documents.add(grid.document_rows(group).start, *tokens, *grid.document_field)
            self._words.add(grid.word_rows_of(group + turn).start, *tokens, *grid.word_field)

        self._documents.clear()
        self._words.clear()
        grid.go_round(
            lambda turn: workers.map(partial(count, turn), grid.held), self.word_tables, workers
        )
        self.settle(workers)

    def settle(self, workers: Workers) -> None:
        def sort(group: int) -> None:
            self._documents.sort(*_ends(self._grid.document_rows(group)))
            self._words.sort(*_ends(self._grid.word_rows_of(group)))

        workers.map(sort, self._grid.held)

    def add_to(self, document_sums: Array, word_sums: Array, workers: Workers) -> None:
        def add(group: int) -> None:
            self._documents.add_to(*_ends(self._grid.document_rows(group)), document_sums)
            self._words.add_to(*_ends(self._grid.word_rows_of(group)), word_sums)

        workers.map(add, self._grid.held)

    def word_tables(self, group: int) -> list[Array]:
        lists, rows = self._words, self._grid.word_rows_of(group)
        entries = slice(lists.starts[rows.start], lists.starts[rows.stop])
        return [lists.topics[entries], lists.counts[entries], lists.ends[rows]]

    def tally_documents(self, group: int, small: Longs, large: Longs) -> int:
        return self._documents.tally(*_ends(self._grid.document_rows(group)), small, large)

    def tally_words(self, group: int, small: Longs, large: Longs) -> int:
        return self._words.tally(*_ends(self._grid.word_rows_of(group)), small, large)


def _ends(rows: slice) -> tuple[int, int]:
    return rows.start, rows.stop
