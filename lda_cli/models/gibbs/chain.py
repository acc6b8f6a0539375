"""The Markov chain: a topic for every token, and the sweep that draws them again."""

from collections.abc import Callable

import numpy as np

from lda_cli import _gibbs
from lda_cli.arrays import Array, Doubles, Floats, Longs
from lda_cli.corpus.documents import Documents
from lda_cli.kernels import _grid
from lda_cli.kernels._sweep import Sweep
from lda_cli.models.gibbs.counts import DenseCounts, SparseCounts, WordCounts, dense_table
from lda_cli.models.gibbs.grid import Grid
from lda_cli.models.gibbs.priors import Tallies, Tally
from lda_cli.models.gibbs.schedule import Groups, Schedule
from lda_cli.parallel.workers import Workers, row_runs

SMALL_COUNTS = 64
"""Counts below this are tallied in a table, and the few above it in a list."""
WARM_START_SWEEP = 2**63
"""A sweep number that no fit reaches, for the random stream of `start_near`."""


class Chain:
    """Call `start_at_random`, `start_near` or `start_at` before the first `sweep`.

    `pseudo_counts` stay in the word-topic counts for good, as a prior that favours those words.
    They need a dense schedule.
    """

    def __init__(
        self,
        documents: Documents,
        frequencies: Longs,
        n_topics: int,
        seed: int,
        workers: Workers,
        pseudo_counts: WordCounts | None = None,
        schedule: Schedule | None = None,
    ) -> None:
        self.n_topics, self.seed, self.workers = n_topics, seed, workers
        self._offsets, self._pseudo_counts = documents.offsets, pseudo_counts or WordCounts()
        schedule = schedule or Schedule.for_corpus(documents.offsets, frequencies, n_topics)
        groups = Groups(documents.offsets, frequencies, n_topics, schedule.groups)
        self.grid = Grid(documents, schedule, groups, workers)
        self.topics = np.zeros(len(self.grid.cells), np.uint16)
        self.totals = np.zeros(n_topics, np.int64)
        shared = self.grid, self.topics, self.totals, documents.lengths[self.grid.documents]
        self.counts = (
            SparseCounts(*shared, frequencies)
            if schedule.sparse
            else DenseCounts(*shared, self._pseudo_counts)
        )
        self._length_tally = Tally.of(documents.lengths)

    def start_at_random(self) -> None:
        def draw(group: int) -> None:
            topics = self.topics[self.grid.tokens_of(group)]
            _grid.draw_at_random(topics, self.n_topics, self.seed, group)

        self.workers.map(draw, self.grid.held)
        self._recount()

    def start_near(
        self,
        counts: WordCounts,
        proportions: Callable[[slice], Floats],
        alpha: Doubles,
        beta: float,
    ) -> None:
        """Draws each token's topic given an earlier fit's word counts and document proportions."""
        grid, n_topics = self.grid, self.n_topics
        words = dense_table(len(grid.word_rows), n_topics)
        words[grid.word_rows[counts.words], counts.topics] = counts.counts
        lengths = np.diff(self._offsets)[grid.documents]
        documents = dense_table(len(lengths), n_topics, lengths.max(initial=0))
        for rows in row_runs(len(lengths), n_topics):
            theta = proportions(
                slice(rows.start + grid.documents.start, rows.stop + grid.documents.start)
            )
            expected = theta * (lengths[rows, None] + alpha.sum()) - alpha
            documents[rows, :n_topics] = np.rint(expected).clip(0, lengths[rows, None])
        totals = words.sum(0, np.int64)[:n_topics]
        frozen = _gibbs.DenseSweep(grid, self.topics, totals, documents, words, frozen=True)
        frozen.set_priors(alpha, beta)
        self._run(frozen, WARM_START_SWEEP, 0, grid.groups)
        self._recount()

    def start_at(self, topics: Array) -> None:
        """Takes up the `topics` of all ranks' tokens, in grid order."""
        if topics.shape != (self._offsets[-1],) or topics.dtype != np.uint16:
            raise ValueError("the topics are not those of this corpus")
        first = self._offsets[self.grid.documents.start]
        if topics.max() >= self.n_topics:
            raise ValueError("a topic is out of range")
        self.topics[:] = topics[first : first + len(self.topics)]
        self._recount()

    def sweep(self, number: int, alpha: Doubles, beta: float) -> None:
        def take_turn(turn: int) -> None:
            before = self.totals.copy()
            self._run(self.counts.sweep, number, turn, 1)
            changes = self.totals - before
            self.workers.sum_over_ranks(changes)
            self.totals[:] = before + changes

        self.counts.sweep.set_priors(alpha, beta)
        if self.workers.ranks == 1:
            self._run(self.counts.sweep, number, 0, self.grid.groups)
        else:
            self.grid.go_round(take_turn, self.counts.word_tables, self.workers)
        self.counts.settle(self.workers)

    def tallies(self) -> Tallies:
        return Tallies(
            self._tally(self.counts.tally_documents),
            self._length_tally,
            self._tally(self.counts.tally_words).pooled(),
            Tally.of(self.totals),
            len(self.grid.word_rows),
        )

    def _run(self, sweep: Sweep, number: int, first: int, rounds: int) -> None:
        sweep.begin(self.seed, number, first, rounds)
        threads = min(self.workers.threads, len(self.grid.held))
        self.workers.map(lambda thread: sweep.work(thread, threads), range(threads))

    def _recount(self) -> None:
        self.counts.recount(self.workers)
        self.totals[:] = 0
        for start in range(0, len(self.topics), 1 << 18):
            self.totals += np.bincount(
                self.topics[start : start + (1 << 18)], minlength=self.n_topics
            )
        self.workers.sum_over_ranks(self.totals)
        np.add.at(self.totals, self._pseudo_counts.topics, self._pseudo_counts.counts)

    def _tally(self, tally_group: Callable[[int, Longs, Longs], int]) -> Tally:
        def tally(groups: range) -> tuple[Longs, Longs]:
            small = np.zeros((SMALL_COUNTS, self.n_topics), np.int64)
            large, listed = np.empty(self.totals.sum() // SMALL_COUNTS, np.int64), 0
            for group in groups:
                listed += tally_group(group, small, large[listed:])
            return small, large[:listed]

        threads = min(self.workers.threads, len(self.grid.held))
        parts = self.workers.map(
            tally, [self.grid.held[first::threads] for first in range(threads)]
        )
        small = np.sum([small for small, _ in parts], axis=0)
        self.workers.sum_over_ranks(small)
        return Tally.merged(
            small, self.workers.gather(np.concatenate([large for _, large in parts]))
        )
