"""Rows of counts kept as lists of (topic, count), for tables that are mostly zeros."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t, uintptr_t

from lda_cli.kernels._tally cimport tally_count
from lda_cli.kernels._vector cimport LANES, count_bits

from lda_cli.models.tables import on_cache_lines

ctypedef fused sum_t:
    uint16_t
    uint32_t


cdef class CountLists:
    """Row r has room for every topic that its `sizes[r]` tokens could have, and one more."""

    def __init__(self, sizes, int n_topics):
        self.n_topics = n_topics
        vectors = np.minimum(sizes, n_topics).astype(np.int64) // LANES + 1
        self.starts = np.r_[0, np.cumsum(vectors * LANES)]
        self.ends = np.empty(len(sizes), np.int64)
        self.topics = on_cache_lines(np.empty, 1, self.starts[len(sizes)], np.uint16)[0]
        self.counts = on_cache_lines(np.empty, 1, self.starts[len(sizes)], np.int32)[0]
        self.table.topics = <uint16_t *><uintptr_t>self.topics.ctypes.data
        self.table.counts = <int32_t *><uintptr_t>self.counts.ctypes.data
        self.table.starts = <int64_t *><uintptr_t>self.starts.ctypes.data
        self.table.ends = <int64_t *><uintptr_t>self.ends.ctypes.data

    def clear(self):
        self.topics[:], self.counts[:] = self.n_topics, 0
        self.ends[:] = self.starts[:len(self.ends)]

    def add(
        self, int64_t first, const uint32_t[::1] cells, const uint16_t[::1] topics, int shift,
        uint32_t mask,
    ):
        """Counts each token in the row, from `first`, that one field of its cell names."""
        cdef Table table = self.table
        cdef Py_ssize_t position, row
        with nogil:
            for position in range(cells.shape[0]):
                row = first + ((cells[position] >> shift) & mask)
                table.counts[entry_for(&table, row, topics[position])] += 1

    def sort(self, int64_t first, int64_t stop):
        """Orders these rows by topic, without zeros, so that they depend on the counts alone."""
        cdef Py_ssize_t parts = self.n_topics // 64 + 1
        cdef uint64_t[::1] present = np.zeros(parts, np.uint64)
        cdef int32_t[::1] before = np.empty(parts, np.int32)
        cdef int32_t[:, ::1] copy = np.empty((self.n_topics + 1, 2), np.int32)
        cdef Table table = self.table
        cdef Py_ssize_t row, entry, part, kept
        cdef size_t topic
        with nogil:
            for row in range(first, stop):
                kept = 0
                for entry in range(table.starts[row], table.ends[row]):
                    topic = table.topics[entry]
                    present[topic // 64] |= <uint64_t>(table.counts[entry] > 0) << (topic % 64)
                    copy[kept, 0], copy[kept, 1] = topic, table.counts[entry]
                    kept += table.counts[entry] > 0
                    table.topics[entry], table.counts[entry] = self.n_topics, 0
                table.ends[row], kept = table.starts[row] + kept, 0
                for part in range(parts):
                    before[part] = kept
                    kept += count_bits(present[part])
                for part in range(kept):
                    topic = copy[part, 0]
                    entry = table.starts[row] + before[topic // 64]
                    entry += count_bits(present[topic // 64] << 1 << (63 - topic % 64))
                    table.topics[entry], table.counts[entry] = topic, copy[part, 1]
                for part in range(parts):
                    present[part] = 0

    def add_to(self, int64_t first, int64_t stop, sum_t[:, ::1] sums):
        """Adds these rows to the same rows of a dense table."""
        cdef Py_ssize_t row, entry
        with nogil:
            for row in range(first, stop):
                for entry in range(self.table.starts[row], self.table.ends[row]):
                    sums[row, self.table.topics[entry]] += self.table.counts[entry]

    def tally(self, int64_t first, int64_t stop, int64_t[:, ::1] small, int64_t[::1] large):
        """As `_tally.tally_rows` does for dense rows."""
        cdef Py_ssize_t row, entry, listed = 0
        with nogil:
            for row in range(first, stop):
                for entry in range(self.table.starts[row], self.table.ends[row]):
                    listed = tally_count(
                        self.table.topics[entry], self.table.counts[entry], small, large, listed
                    )
        return listed
