from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t

# The tokens of one document group and one word group. They are taken `in_flight` at a time.
cdef struct Block:
    const uint32_t *cells
    uint16_t *topics
    int64_t size
    int64_t first_document  # counted from the first that this rank holds
    int64_t first_word
    int32_t *changes  # to the topic totals, since the round began
    uint64_t key
    void *scratch  # the thread's own, at the start of a cache line, as its last block left it


cdef class Acceptor:
    cdef void review(
        self, const int64_t *documents, const uint16_t *old, int32_t *new, const float *uniforms,
        int count,
    ) noexcept nogil


cdef class Sweep:
    cdef const uint32_t[::1] cells
    cdef uint16_t[::1] topics
    cdef const int64_t[::1] block_offsets, document_starts, word_starts
    cdef int groups, first_group, held_groups
    cdef int document_shift, word_shift
    cdef uint32_t document_mask, word_mask
    cdef int in_flight, refresh_steps
    cdef int n_topics, stride

    cdef const float[::1] alpha
    cdef float beta, beta_sum
    cdef int64_t[::1] totals
    cdef float[::1] round_totals
    cdef int32_t[:, ::1] changes
    cdef public Acceptor acceptor
    cdef int64_t scratch_bytes
    cdef dict scratches

    cdef uint64_t key
    cdef int first_round, rounds
    cdef int64_t[::1] turns_taken
    cdef int64_t finished, rounds_merged

    cdef void *scratch_of(self, int thread) except NULL
    cdef void take_turn(self, int group, int turn, void *scratch) noexcept nogil
    cdef Block block(self, int held_group, int word_group, void *scratch) noexcept nogil
    cdef void merge_totals(self) noexcept nogil
    cdef void sample(self, Block *block) noexcept nogil
