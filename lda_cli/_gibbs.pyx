"""The collapsed Gibbs sweep on dense rows of counts.

Each token, taken out of the counts, draws its topic from

    p(k) ∝ (n_dk + α_k) (n_wk + β) / (n_k + Vβ)

One draw is a long chain of dependent steps, so up to 32 tokens go through each stage together,
and no stage branches on the data. The topics equal mod 16 form a lane. A token draws a candidate
in all sixteen lanes at once; then sixteen tokens at once draw their lanes.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t
from libc.string cimport memset

from lda_cli.kernels._random cimport Stream, start_stream, uniforms
from lda_cli.kernels._sweep cimport Block, Sweep
from lda_cli.kernels._totals cimport reciprocal_totals
from lda_cli.kernels._vector cimport (
    LANES, PARTS, add, add_ints, add_where_less, bit_and, first_half, floats, ints, lane_numbers,
    load, load_ints, load_shorts, multiply, multiply_ints, prefetch, prefetch_to_write, shift_right,
    splat, splat_int, store, store_ints, to_floats, transpose,
)


cdef extern from *:
    """
    /* `weigh` is specialised by inlining it with constant sizes, so that must not be optional. */
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    """

ctypedef fused count_t:
    uint16_t
    int32_t

cdef enum:
    MOST_IN_FLIGHT = 32
    MOST_UNROLLED = 20
    STREAM_AHEAD = 256
    BANKS = 4  # counters for each topic total, since adds to one counter wait for each other

# Where the rows of a step's tokens start, in their block's part of each table.
cdef struct Rows:
    int32_t document[MOST_IN_FLIGHT]
    int32_t word[MOST_IN_FLIGHT]

cdef struct Step:
    float lane_weights[MOST_IN_FLIGHT * LANES]
    int32_t candidates[MOST_IN_FLIGHT * LANES]  # each lane's choice among the row's vectors
    float numbers[MOST_IN_FLIGHT]
    int32_t drawn[MOST_IN_FLIGHT]
    Rows both[2]
    Rows *rows
    Rows *ahead
    float *to_cache_line[6]


@cython.final
cdef class DenseSweep(Sweep):
    """Samples `topics`, and keeps `document_counts`, `word_counts` and `totals` in step.

    The tables have a row for each document and word, padded with zeros to whole vectors.
    A `frozen` sweep draws from the tables and changes `topics` alone.
    """

    cdef uint16_t[:, ::1] narrow_documents
    cdef int32_t[:, ::1] wide_documents, words
    cdef bint narrow, frozen

    def __init__(self, grid, topics, totals, document_counts, word_counts, bint frozen=False):
        cdef int stride = word_counts.shape[1]
        super().__init__(
            grid, topics, totals, stride, sizeof(Step) + (3 + BANKS) * stride * sizeof(float)
        )
        self.words, self.frozen = word_counts, frozen
        self.narrow = document_counts.itemsize == 2
        if self.narrow:
            self.narrow_documents = document_counts
        else:
            self.wide_documents = document_counts

    cdef void sample(self, Block *block) noexcept nogil:
        cdef Step *step = <Step *>memset(block.scratch, 0, self.scratch_bytes)
        if self.narrow:
            sample_block(self, block, &self.narrow_documents[block.first_document, 0], step)
        else:
            sample_block(self, block, &self.wide_documents[block.first_document, 0], step)


cdef void sample_block(
    DenseSweep sweep, Block *block, count_t *documents, Step *step
) noexcept nogil:
    """`step` is followed by room for three rows of floats, and the banks."""
    cdef int32_t *words = &sweep.words[block.first_word, 0]
    cdef float *factors = <float *>(step + 1)
    cdef int32_t *banks = <int32_t *>(factors + 3 * sweep.stride)
    cdef int64_t live, token, start = 0, steps_to_refresh = 0
    cdef uint16_t *topics
    cdef Stream stream
    start_stream(&stream, block.key)
    step.rows, step.ahead = &step.both[0], &step.both[1]
    locate(sweep, block, 0, step.ahead)
    while start < block.size:
        live = min(sweep.in_flight, block.size - start)
        topics = block.topics + start
        start += live
        step.rows, step.ahead = step.ahead, step.rows
        locate(sweep, block, start, step.ahead)
        if not sweep.frozen:
            count(documents, words, banks, step.rows, topics, live, -1)
        if steps_to_refresh == 0:
            sum_banks(banks, sweep.n_topics, block.changes)
            refresh(sweep, block.changes, factors)
            steps_to_refresh = sweep.refresh_steps
        steps_to_refresh -= 1
        draw_numbers(&stream, live, step)
        draw_candidates(sweep, documents, words, step, live, factors)
        draw_lanes(&stream, live, step)
        if sweep.acceptor is not None:
            draw_numbers(&stream, live, step)
            review(sweep, block, topics, live, step)
        for token in range(live):
            topics[token] = step.drawn[token]
        if not sweep.frozen:
            count(documents, words, banks, step.rows, topics, live, 1)
    sum_banks(banks, sweep.n_topics, block.changes)


cdef inline void locate(DenseSweep sweep, Block *block, int64_t start, Rows *rows) noexcept nogil:
    """Reads whole vectors of cells, for which the grid leaves room after its last."""
    cdef int64_t vector
    cdef ints cells, document, word
    prefetch_to_write(block.topics + start + STREAM_AHEAD)
    for vector in range(MOST_IN_FLIGHT // LANES):
        prefetch(block.cells + start + vector * LANES + STREAM_AHEAD)
        cells = load_ints(<const int32_t *>block.cells + start + vector * LANES)
        document = shift_right(cells, sweep.document_shift)
        document = bit_and(document, splat_int(sweep.document_mask))
        word = bit_and(shift_right(cells, sweep.word_shift), splat_int(sweep.word_mask))
        store_ints(&rows.document[vector * LANES], multiply_ints(document, splat_int(sweep.stride)))
        store_ints(&rows.word[vector * LANES], multiply_ints(word, splat_int(sweep.stride)))


cdef inline void count(
    count_t *documents, int32_t *words, int32_t *totals, const Rows *rows, const uint16_t *topics,
    int64_t live, int change,
) noexcept nogil:
    cdef int64_t group, bank, token
    for group in range(live // BANKS):
        for bank in range(BANKS):
            token = group * BANKS + bank
            count_token(documents, words, totals + bank, rows, token, topics[token], change)
    for token in range(live // BANKS * BANKS, live):
        count_token(documents, words, totals, rows, token, topics[token], change)


cdef inline void count_token(
    count_t *documents, int32_t *words, int32_t *bank, const Rows *rows, int64_t token,
    int64_t topic, int change,
) noexcept nogil:
    documents[rows.document[token] + topic] += change
    words[rows.word[token] + topic] += change
    bank[topic * BANKS] += change


cdef inline void sum_banks(const int32_t *banks, int64_t n_topics, int32_t *sums) noexcept nogil:
    cdef int64_t topic, bank
    cdef int32_t total
    for topic in range(n_topics):
        total = 0
        for bank in range(BANKS):
            total += banks[topic * BANKS + bank]
        sums[topic] = total


cdef inline floats widened(const count_t *counts) noexcept nogil:
    if count_t is uint16_t:
        return to_floats(load_shorts(counts))
    else:
        return to_floats(load_ints(counts))


cdef inline void refresh(DenseSweep sweep, const int32_t *changes, float *factors) noexcept nogil:
    """Writes a row of 1 / (n_k + Vβ), with 0 in its padding, and then a row of α."""
    cdef int vector, topic
    for vector in range(sweep.stride // LANES):
        topic = vector * LANES
        store(factors + topic, reciprocal_totals(sweep, changes, topic))
        store(factors + sweep.stride + topic, load(&sweep.alpha[topic]))
    for topic in range(sweep.n_topics, sweep.stride):
        factors[topic] = 0


cdef inline void draw_numbers(Stream *stream, int64_t live, Step *step) noexcept nogil:
    cdef int64_t vector
    for vector in range((live + LANES - 1) // LANES):
        store(&step.numbers[vector * LANES], uniforms(stream))


cdef void draw_candidates(
    DenseSweep sweep, const count_t *documents, const int32_t *words, Step *step, int64_t live,
    float *factors,
) noexcept nogil:
    cdef int64_t vectors = sweep.stride // LANES
    if PARTS > 1 and sweep.stride - sweep.n_topics >= LANES // 2:
        weigh_rows(documents, words, step, live, vectors, True, factors, sweep.beta)
    else:
        weigh_rows(documents, words, step, live, vectors, False, factors, sweep.beta)


cdef inline void weigh_rows(
    const count_t *documents, const int32_t *words, Step *step, int64_t live, int64_t vectors,
    bint halved, float *factors, float beta,
) noexcept nogil:
    """Each length of short row gets code of its own, as far as the build has registers for it."""
    cdef floats *long_row = <floats *>(factors + 2 * LANES * vectors)
    if vectors <= 4:
        weigh_short_rows(documents, words, step, live, vectors, 4, halved, factors, beta)
    elif vectors <= 8:
        weigh_short_rows(documents, words, step, live, vectors, 8, halved, factors, beta)
    elif vectors <= 12 and PARTS <= 2:
        weigh_short_rows(documents, words, step, live, vectors, 12, halved, factors, beta)
    elif vectors <= 16 and PARTS == 1:
        weigh_short_rows(documents, words, step, live, vectors, 16, halved, factors, beta)
    elif vectors <= 20 and PARTS == 1:
        weigh_short_rows(documents, words, step, live, vectors, 20, halved, factors, beta)
    else:
        weigh(documents, words, step, live, vectors, False, factors, beta, long_row)


cdef inline void weigh_short_rows(
    const count_t *documents, const int32_t *words, Step *step, int64_t live, int64_t vectors,
    int64_t most, bint halved, const float *factors, float beta,
) noexcept nogil:
    """For the four lengths up to `most`."""
    cdef floats running[MOST_UNROLLED]
    if vectors == most - 3:
        weigh(documents, words, step, live, most - 3, halved, factors, beta, running)
    elif vectors == most - 2:
        weigh(documents, words, step, live, most - 2, halved, factors, beta, running)
    elif vectors == most - 1:
        weigh(documents, words, step, live, most - 1, halved, factors, beta, running)
    else:
        weigh(documents, words, step, live, most, halved, factors, beta, running)


cdef inline void weigh(
    const count_t *documents, const int32_t *words, Step *step, int64_t live, int64_t vectors,
    bint halved, const float *factors, float beta, floats *running,
) noexcept nogil:
    """Each token's lane weights and candidates.

    A row is `halved` if the second half of its last vector is all padding.
    """
    cdef const float *alpha = factors + vectors * LANES
    cdef const Rows *rows = step.rows
    cdef const Rows *ahead = step.ahead
    cdef const count_t *document
    cdef const count_t *next_document
    cdef const int32_t *word
    cdef const int32_t *next_word
    cdef floats total, weight, target
    cdef ints passed
    cdef int64_t token, vector, topic
    for token in range(live):
        document, word = documents + rows.document[token], words + rows.word[token]
        next_document, next_word = documents + ahead.document[token], words + ahead.word[token]
        total = splat(-0.0)  # which, unlike +0, the compiler need not add
        for vector in range(vectors):
            topic = vector * LANES
            prefetch_to_write(next_word + topic)
            if vector % 2 == 0:
                prefetch_to_write(next_document + topic)
            weight = add(widened(document + topic), load(alpha + topic))
            weight = multiply(weight, load(factors + topic))
            weight = multiply(weight, add(widened(word + topic), splat(beta)))
            total = add(total, first_half(weight) if halved and vector == vectors - 1 else weight)
            running[vector] = total
        # The target is never above the total, so a candidate is never in the padding.
        target = multiply(total, splat(step.numbers[token]))
        passed = splat_int(0)
        for vector in range(vectors - 1):
            passed = add_where_less(passed, splat_int(1), running[vector], target)
        store(&step.lane_weights[token * LANES], total)
        store_ints(&step.candidates[token * LANES], passed)


cdef inline void draw_lanes(Stream *stream, int64_t live, Step *step) noexcept nogil:
    """Sets `drawn` to each token's new topic."""
    cdef floats running[LANES]
    cdef floats target
    cdef ints place
    cdef int32_t places[MOST_IN_FLIGHT]  # in `candidates`
    cdef int64_t vector, lane, token
    for vector in range((live + LANES - 1) // LANES):
        transpose(&step.lane_weights[vector * LANES * LANES], running)
        for lane in range(1, LANES):
            running[lane] = add(running[lane - 1], running[lane])
        target = multiply(uniforms(stream), running[LANES - 1])
        place = multiply_ints(add_ints(lane_numbers(), splat_int(vector * LANES)), splat_int(LANES))
        for lane in range(LANES - 1):
            place = add_where_less(place, splat_int(1), running[lane], target)
        store_ints(&places[vector * LANES], place)
    for token in range(live):
        step.drawn[token] = step.candidates[places[token]] * LANES + (places[token] & LANES - 1)


cdef void review(
    DenseSweep sweep, Block *block, const uint16_t *old, int live, Step *step
) noexcept nogil:
    cdef int64_t documents[MOST_IN_FLIGHT]
    cdef int token
    for token in range(live):
        documents[token] = block.first_document + step.rows.document[token] // sweep.stride
    sweep.acceptor.review(documents, old, step.drawn, step.numbers, live)
