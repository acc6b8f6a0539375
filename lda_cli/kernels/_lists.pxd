from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from lda_cli.kernels._vector cimport (
    LANES, equal, lane_bits, load_ints, load_shorts, lowest_bit, prefetch_to_write, splat_int,
)

# Row r holds the entries from starts[r] to ends[r], in whole vectors. A count may be 0.
# Places that were never used hold the topic K, which no token has.
cdef struct Table:
    uint16_t *topics
    int32_t *counts
    const int64_t *starts
    int64_t *ends


cdef class CountLists:
    cdef readonly object topics, counts, starts, ends
    cdef int n_topics
    cdef Table table


cdef inline int64_t entry_for(Table *table, int64_t row, uint16_t topic) noexcept nogil:
    """The place of `topic` in a row. If it has none, it takes the first whose count is 0."""
    cdef int64_t first = table.starts[row], free = -1
    cdef uint32_t found
    while first <= table.ends[row]:
        found = lane_bits(equal(load_shorts(table.topics + first), splat_int(topic)))
        if found:
            return first + lowest_bit(found)
        found = lane_bits(equal(load_ints(table.counts + first), splat_int(0)))
        if free < 0 and found:
            free = first + lowest_bit(found)
        first += LANES
    table.topics[free] = topic
    table.ends[row] = max(table.ends[row], free + 1)
    return free


cdef inline void prefetch_row(Table *table, int64_t start) noexcept nogil:
    prefetch_to_write(table.topics + start)
    prefetch_to_write(table.counts + start)
    prefetch_to_write(table.counts + start + LANES)
