"""The collapsed Gibbs sweep on lists of counts, for many topics.

A block is sorted by document or by word: its major side, with counts M and prior a. The other,
minor side has counts m and prior b. With c_k = (M_k + a_k) / (n_k + Vβ), the conditional is

    p(k) ∝ m_k c_k + b_k c_k

While a run of tokens shares a major row, c is kept dense, and Σ b_k c_k as running sums over
sixteen bands of topics. So a draw visits the minor row's list, and now and then one band. A few
walkers, each on its own stretch of the block, take turns, so that their draws overlap.
"""

import numpy as np

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t

from lda_cli.kernels._lists cimport CountLists, Table, entry_for, prefetch_row
from lda_cli.kernels._random cimport Stream, start_stream, uniforms
from lda_cli.kernels._sweep cimport Block, Sweep
from lda_cli.kernels._totals cimport reciprocal_totals
from lda_cli.kernels._vector cimport (
    LANES, add, add_ints, add_where_less, bit_and, count_bits, equal, floats, from_bits, gather,
    ints, lane_bits, lane_numbers, lane_sum, less, load, load_ints, load_shorts, multiply, prefetch,
    prefix_sums, splat, splat_int, store, store_ints, subtract_ints, to_bits, to_floats,
)

from lda_cli.models.tables import table_width

cdef enum:
    MOST_WALKERS = 4
    # Rows of a fixed length need no pointers, and only their first K places are ever touched.
    # The extra 80 put them in different cache sets.
    ROOM = 65_536 + 80
    SPARE_NUMBERS = 512

# A draw among places that are offered sixteen at a time. Each lane keeps one candidate.
cdef struct Draw:
    floats weights
    ints candidates, places

cdef struct Walker:
    float lane_ends[LANES]
    int32_t candidates[LANES]  # places in the minor row, or a band less 16
    # The major row.
    float bands[LANES]  # Σ b_k c_k
    float coefficients[ROOM]  # c
    int32_t counts[ROOM]  # M, and -1 where the topic is not listed
    int32_t listed[ROOM]  # the topics that the row has held during this run
    int64_t n_listed, run
    # The token in flight, and its minor row.
    int64_t position, stop, topic, row, start
    int64_t to_cache_line

cdef struct Walk:
    float reciprocals[ROOM]  # 1 / (n_k + Vβ)
    float base[ROOM]  # c where M_k is 0
    float slopes[ROOM]  # b_k / (n_k + Vβ)
    float base_bands[LANES]
    float numbers[ROOM]
    int32_t changes[ROOM]
    Walker walkers[MOST_WALKERS]
    const float *major_prior
    const float *minor_prior
    const uint32_t *cells
    uint16_t *topics
    Table major, minor
    int64_t n_topics, run_shift, row_mask, band_shift


@cython.final
cdef class SparseSweep(Sweep):
    """Samples `topics`, and keeps the lists of `documents` and `words`, and `totals`, in step."""

    cdef CountLists documents, words
    cdef const float[::1] betas
    cdef bint by_word
    cdef int band_shift

    def __init__(self, grid, topics, totals, CountLists documents, CountLists words):
        super().__init__(grid, topics, totals, table_width(len(totals)), sizeof(Walk))
        self.documents, self.words, self.by_word = documents, words, grid.by_word
        self.band_shift = max((len(totals) - 1) // LANES, LANES - 1).bit_length()

    def set_priors(self, alpha, double beta):
        super().set_priors(alpha, beta)
        self.betas = np.float32(beta) * (np.arange(self.stride) < self.n_topics)

    cdef void sample(self, Block *block) noexcept nogil:
        cdef Walk *walk = <Walk *>block.scratch
        cdef int64_t topic
        set_out(self, block, walk)
        sample_block(self, block, walk)
        for topic in range(self.n_topics):
            block.changes[topic] = walk.changes[topic]


cdef void set_out(SparseSweep sweep, Block *block, Walk *walk) noexcept nogil:
    cdef Table documents = sweep.documents.table, words = sweep.words.table
    cdef int64_t topic
    documents.starts += block.first_document
    documents.ends += block.first_document
    words.starts += block.first_word
    words.ends += block.first_word
    if sweep.by_word:
        walk.major, walk.major_prior = words, &sweep.betas[0]
        walk.minor, walk.minor_prior = documents, &sweep.alpha[0]
        walk.run_shift, walk.row_mask = sweep.word_shift, sweep.document_mask
    else:
        walk.major, walk.major_prior = documents, &sweep.alpha[0]
        walk.minor, walk.minor_prior = words, &sweep.betas[0]
        walk.run_shift, walk.row_mask = sweep.document_shift, sweep.word_mask
    walk.cells, walk.topics = block.cells, block.topics
    walk.n_topics, walk.band_shift = sweep.n_topics, sweep.band_shift
    for topic in range(sweep.stride):
        walk.changes[topic] = 0


cdef inline int64_t run_at(Walk *walk, int64_t position) noexcept nogil:
    return <int64_t>walk.cells[position] >> walk.run_shift


cdef int64_t place_walkers(Walk *walk, int64_t size, int64_t most, Walker **placed) noexcept nogil:
    """Cuts the block between runs, as no two walkers may hold one major row. Returns how many."""
    cdef int64_t part, topic, start = 0, stop, count = 0
    cdef Walker *walker
    for part in range(1, most + 1):
        stop = max(size * part // most, start)
        while 0 < stop < size and run_at(walk, stop) == run_at(walk, stop - 1):
            stop += 1
        if stop > start:
            walker = placed[count] = &walk.walkers[count]
            walker.position, walker.stop, walker.run, walker.n_listed = start, stop, -1, 0
            for topic in range(walk.n_topics + 1):  # K is the topic of a list's padding
                walker.counts[topic], walker.coefficients[topic] = -1, 0
            start, count = stop, count + 1
    return count


cdef void sample_block(SparseSweep sweep, Block *block, Walk *walk) noexcept nogil:
    cdef Walker *moving[MOST_WALKERS]
    cdef int64_t live = place_walkers(walk, block.size, min(sweep.in_flight, MOST_WALKERS), moving)
    cdef int64_t numbers_for_step = 2 * live * (sweep.stride // LANES + 1)
    cdef int64_t each, steps_to_refresh = 0
    cdef float *numbers = walk.numbers  # a stack of uniform numbers
    cdef Stream stream
    start_stream(&stream, block.key)
    refresh(sweep, walk, moving, live)
    for each in range(live):
        take_out(walk, moving[each])
    while live:
        if steps_to_refresh == 0:
            refresh(sweep, walk, moving, live)
            steps_to_refresh = sweep.refresh_steps
        steps_to_refresh -= 1
        if numbers < walk.numbers + numbers_for_step:
            while numbers < walk.numbers + numbers_for_step + SPARE_NUMBERS:
                store(numbers, uniforms(&stream))
                numbers += LANES
        for each in range(live):
            weigh(walk, moving[each], &numbers)
        each = 0
        while each < live:
            put_back(walk, moving[each], &numbers)
            if moving[each].position < moving[each].stop:
                take_out(walk, moving[each])
                each += 1
            else:
                leave_run(walk, moving[each])
                live -= 1
                moving[each] = moving[live]


cdef void refresh(SparseSweep sweep, Walk *walk, Walker **walkers, int64_t live) noexcept nogil:
    """Brings all that depends on the topic totals up to date."""
    cdef int64_t vector, topic, each, place
    cdef floats reciprocals, base, prior
    cdef Walker *walker
    store(walk.base_bands, splat(0))
    for vector in range(sweep.stride // LANES):
        topic = vector * LANES
        reciprocals = reciprocal_totals(sweep, walk.changes, topic)
        prior = load(walk.minor_prior + topic)
        base = multiply(load(walk.major_prior + topic), reciprocals)
        store(&walk.reciprocals[topic], reciprocals)
        store(&walk.base[topic], base)
        store(&walk.slopes[topic], multiply(prior, reciprocals))
        walk.base_bands[topic >> walk.band_shift] += lane_sum(multiply(prior, base))
        for each in range(live):
            store(&walkers[each].coefficients[topic], base)
    for each in range(live):
        walker = walkers[each]
        store(walker.bands, load(walk.base_bands))
        for place in range(walker.n_listed):
            topic = walker.listed[place]
            set_count(walk, walker, topic, walker.counts[topic], walker.counts[topic])


cdef inline void set_count(
    Walk *walk, Walker *walker, int64_t topic, int32_t count, float rise
) noexcept nogil:
    cdef float mass = rise * walk.slopes[topic]
    walker.coefficients[topic] = count * walk.reciprocals[topic] + walk.base[topic]
    walker.counts[topic] = count
    walker.bands[topic >> walk.band_shift] += mass


cdef inline void take_out(Walk *walk, Walker *walker) noexcept nogil:
    """Takes a walker's next token out of the major row and the totals."""
    cdef int64_t position = walker.position, topic = walk.topics[position]
    # The processor cannot follow the walkers' interleaved streams by itself.
    prefetch(walk.cells + position + 2 * LANES)
    prefetch(walk.topics + position + 4 * LANES)
    walker.topic, walker.row = topic, walk.cells[position] & walk.row_mask
    walker.start = walk.minor.starts[walker.row]
    prefetch_row(&walk.minor, walker.start)
    if run_at(walk, position) != walker.run:
        leave_run(walk, walker)
        enter_run(walk, walker, run_at(walk, position))
    walk.changes[topic] -= 1
    set_count(walk, walker, topic, walker.counts[topic] - 1, -1)


cdef inline void enter_run(Walk *walk, Walker *walker, int64_t run) noexcept nogil:
    cdef Table major = walk.major
    cdef int64_t place, topic, start = major.starts[run]
    walker.run, walker.n_listed = run, major.ends[run] - start
    prefetch_row(&major, major.starts[run + 1])
    store(walker.bands, load(walk.base_bands))
    for place in range(walker.n_listed):
        topic = major.topics[start + place]
        set_count(walk, walker, topic, major.counts[start + place], major.counts[start + place])
        walker.listed[place] = topic


cdef inline void leave_run(Walk *walk, Walker *walker) noexcept nogil:
    if walker.run < 0:
        return
    cdef Table major = walk.major
    cdef int64_t place, topic, end = major.starts[walker.run]
    cdef int32_t count
    for place in range(walker.n_listed):
        topic = walker.listed[place]
        count = walker.counts[topic]
        major.topics[end], major.counts[end] = topic, count
        end += count > 0
        walker.counts[topic], walker.coefficients[topic] = -1, walk.base[topic]
    major.ends[walker.run] = end


cdef inline float pop(float **numbers) noexcept nogil:
    numbers[0] -= 1
    return numbers[0][0]


cdef inline void start_draw(Draw *draw, floats weights, int first_candidate) noexcept nogil:
    draw.weights, draw.places = weights, lane_numbers()
    draw.candidates = add_ints(draw.places, splat_int(first_candidate))


cdef inline void offer(Draw *draw, floats weights, float **numbers) noexcept nogil:
    """Each of the next places becomes its lane's candidate by its share of the weight so far."""
    draw.weights = add(draw.weights, weights)
    draw.candidates = add_where_less(
        draw.candidates,
        subtract_ints(draw.places, draw.candidates),
        multiply(draw.weights, splat(pop(numbers))),
        weights,
    )
    draw.places = add_ints(draw.places, splat_int(LANES))


cdef inline void close(Draw *draw, Walker *walker) noexcept nogil:
    store(walker.lane_ends, prefix_sums(draw.weights))
    store_ints(walker.candidates, draw.candidates)


cdef inline int64_t drawn(Walker *walker, float **numbers) noexcept nogil:
    cdef floats target = splat(pop(numbers) * walker.lane_ends[LANES - 1])
    return walker.candidates[count_bits(lane_bits(less(load(walker.lane_ends), target)))]


cdef inline void weigh(Walk *walk, Walker *walker, float **numbers) noexcept nogil:
    """Takes the token out of the minor row, and offers the bands and then the row's m_k c_k."""
    cdef const uint16_t *topics = walk.minor.topics + walker.start
    cdef int32_t *counts = walk.minor.counts + walker.start
    cdef int64_t first = 0, last = walk.minor.ends[walker.row] - walker.start - 1
    cdef ints others, own = splat_int(walker.topic)
    cdef floats coefficients
    # Rounding can leave a band just below 0, where the padding could become a candidate.
    cdef floats bands = from_bits(bit_and(to_bits(load(walker.bands)), splat_int(0x7FFFFFFF)))
    cdef Draw draw
    start_draw(&draw, bands, -LANES)
    while first <= last:
        others = add_ints(load_ints(counts + first), equal(load_shorts(topics + first), own))
        store_ints(counts + first, others)
        coefficients = gather(walker.coefficients, topics + first)
        offer(&draw, multiply(to_floats(others), coefficients), numbers)
        first += LANES
    close(&draw, walker)


cdef inline void put_back(Walk *walk, Walker *walker, float **numbers) noexcept nogil:
    """Draws the token's topic, and counts it."""
    cdef int64_t topic, entry = drawn(walker, numbers)
    if entry >= 0:
        entry += walker.start
        topic = walk.minor.topics[entry]
    else:
        topic = draw_from_band(walk, walker, entry + LANES, numbers)
        entry = entry_for(&walk.minor, walker.row, topic)
    cdef int32_t count = walker.counts[topic]
    walk.minor.counts[entry] += 1
    walk.changes[topic] += 1
    walker.listed[walker.n_listed] = topic
    walker.n_listed += count < 0
    set_count(walk, walker, topic, max(count, 0) + 1, 1)
    walk.topics[walker.position] = topic
    walker.position += 1


cdef inline int64_t draw_from_band(
    Walk *walk, Walker *walker, int64_t band, float **numbers
) noexcept nogil:
    cdef int64_t first = band << walk.band_shift, topic = first
    cdef floats coefficients
    cdef Draw draw
    start_draw(&draw, splat(0), 0)
    while topic < min((band + 1) << walk.band_shift, walk.n_topics):
        coefficients = load(&walker.coefficients[topic])
        offer(&draw, multiply(load(walk.minor_prior + topic), coefficients), numbers)
        topic += LANES
    close(&draw, walker)
    return min(first + drawn(walker, numbers), walk.n_topics - 1)  # rounding can reach past K
