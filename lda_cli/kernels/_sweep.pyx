"""Runs the rounds of a grid on any number of threads. Subclasses sample one block."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from lda_cli.kernels._keys cimport mixed

from lda_cli.models.tables import on_cache_lines


cdef extern from "<sched.h>" nogil:
    int sched_yield()


cdef extern from * nogil:
    """
    #define take_next(counter) __atomic_fetch_add(counter, 1, __ATOMIC_ACQ_REL)
    #define current(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)
    #define claim(counter, value) __sync_bool_compare_and_swap(counter, value, value + 1)
    """
    int64_t take_next(int64_t *counter)
    int64_t current(int64_t *counter)
    bint claim(int64_t *counter, int64_t value)


cdef class Acceptor:
    """Corrects the LDA conditional, taken as a proposal, towards another posterior."""

    cdef void review(
        self, const int64_t *documents, const uint16_t *old, int32_t *new, const float *uniforms,
        int count,
    ) noexcept nogil:
        """Sets `new[i]` back to `old[i]` for each move that it rejects.

        Threads call this at once, but never with the same document.
        """


cdef class Sweep:
    """In round r, document group g takes word group (g + r) mod P, so blocks share no counts.

    The topic totals alone are common: each block sees them as the round began, plus its own
    changes. Its random stream is keyed by seed, sweep and block, never by thread.
    """

    def __init__(self, grid, topics, totals, int stride, int64_t scratch_bytes):
        self.cells, self.topics, self.totals = grid.cells, topics, totals
        self.block_offsets = grid.block_offsets
        self.document_starts, self.word_starts = grid.document_starts, grid.word_starts
        self.groups = grid.groups
        self.first_group, self.held_groups = grid.held.start, len(grid.held)
        self.document_shift, self.document_mask = grid.document_field
        self.word_shift, self.word_mask = grid.word_field
        self.in_flight, self.refresh_steps = grid.schedule.in_flight, grid.schedule.refresh_steps
        self.n_topics, self.stride = len(totals), stride
        self.round_totals = np.ones(stride, np.float32)
        self.turns_taken = np.zeros(self.held_groups, np.int64)
        # The extra columns keep two blocks' changes off one cache line.
        self.changes = np.zeros((self.held_groups, stride + 32), np.int32)
        self.scratch_bytes, self.scratches = scratch_bytes, {}

    def set_priors(self, alpha, double beta):
        self.alpha = padded = np.zeros(self.stride, np.float32)
        padded[:self.n_topics] = alpha
        self.beta, self.beta_sum = beta, beta * self.word_starts[self.groups]

    def begin(self, uint64_t seed, uint64_t sweep, int first_round, int rounds):
        """Lays out the rounds that the next calls of `work` will share."""
        self.key = mixed(mixed(0, seed), sweep)
        self.first_round, self.rounds = first_round, rounds
        self.finished = self.rounds_merged = 0
        self.turns_taken[:] = 0
        self.merge_totals()

    def work(self, int thread, int threads):
        """Samples blocks until none is left. Threads of different numbers may call this at once.

        Each starts on its own share of the document groups, whose rows then stay in its cache.
        """
        cdef int turn, step, group
        cdef void *scratch = self.scratch_of(thread)
        with nogil:
            for turn in range(self.rounds):
                while current(&self.rounds_merged) < turn:
                    sched_yield()
                for step in range(self.held_groups):
                    group = (thread * self.held_groups // threads + step) % self.held_groups
                    if claim(&self.turns_taken[group], turn):
                        self.take_turn(group, turn, scratch)

    cdef void *scratch_of(self, int thread) except NULL:
        if thread not in self.scratches:
            self.scratches[thread] = on_cache_lines(np.empty, 1, self.scratch_bytes, np.uint8)[0]
        cdef uint8_t[::1] memory = self.scratches[thread]
        return &memory[0]

    cdef void take_turn(self, int group, int turn, void *scratch) noexcept nogil:
        cdef Block block = self.block(
            group, (self.first_group + group + self.first_round + turn) % self.groups, scratch
        )
        if block.size:
            self.sample(&block)
        if take_next(&self.finished) + 1 == (turn + 1) * self.held_groups:
            self.merge_totals()
            take_next(&self.rounds_merged)

    cdef Block block(self, int held_group, int word_group, void *scratch) noexcept nogil:
        cdef int64_t number = held_group * self.groups + word_group
        cdef int64_t start = self.block_offsets[number]
        cdef int group = self.first_group + held_group
        cdef Block block
        block.size = self.block_offsets[number + 1] - start
        block.cells = &self.cells[start] if block.size else NULL
        block.topics = &self.topics[start] if block.size else NULL
        block.first_document = self.document_starts[group] - self.document_starts[self.first_group]
        block.first_word = self.word_starts[word_group]
        block.changes = &self.changes[held_group, 0]
        block.key = mixed(self.key, group * self.groups + word_group)
        block.scratch = scratch
        return block

    cdef void merge_totals(self) noexcept nogil:
        cdef int group, topic
        for group in range(self.held_groups):
            for topic in range(self.n_topics):
                self.totals[topic] += self.changes[group, topic]
                self.changes[group, topic] = 0
        for topic in range(self.n_topics):
            self.round_totals[topic] = self.totals[topic]

    cdef void sample(self, Block *block) noexcept nogil:
        pass
