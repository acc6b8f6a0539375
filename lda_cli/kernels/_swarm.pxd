# Sixteen particles, a lane each, with a row for each topic that any of them has drawn.
from libc.stdint cimport int32_t, int64_t, uint16_t

from lda_cli.kernels._lookahead cimport MOST_HINTS, NO_GUESS, Hint, Lookahead
from lda_cli.kernels._lottery cimport Lottery, winner
from lda_cli.kernels._vector cimport (
    LANES, add, add_ints, add_where_less, bit_and, choose, equal, floats, ints, lane_bits, less,
    load, load_ints, look_up, lowest_bit, multiply, splat, splat_int, store, store_ints, subtract,
    subtract_ints, to_floats,
)

cdef struct Token:
    const float *word  # φ_kw
    const Lookahead *ahead
    const Hint *hints
    int n_hints, guess
    const Lottery *shared  # φ_kw R_k(0), which is the same for every particle

cdef struct Swarm:
    int live  # lanes that hold a particle
    int size  # rows, with row 0, which stands for every topic that has none
    uint16_t *rows  # of each topic
    uint16_t *topics  # of each row
    int32_t *counts
    float *excess  # R(count) − R(0)
    double weights[LANES]


cdef inline int row_for(Swarm *swarm, int topic) noexcept nogil:
    cdef int row = swarm.rows[topic]
    if not row:
        row = swarm.rows[topic] = swarm.size
        swarm.size += 1
        swarm.topics[row] = topic
        store_ints(swarm.counts + row * LANES, splat_int(0))
        store(swarm.excess + row * LANES, splat(0))
    return row


cdef inline void step(Swarm *swarm, const Token *token, floats draws, float *sums) noexcept nogil:
    """Weighs each particle by the token, and draws its topic. `sums` is scratch."""
    cdef double owed[LANES]
    cdef float totals[LANES]
    cdef int lane
    take_back(swarm, token, owed)
    store(totals, weigh(swarm, token, sums))
    for lane in range(LANES):
        swarm.weights[lane] *= totals[lane] / owed[lane]
    draw(swarm, token, sums, multiply(load(totals), draws))


cdef inline void take_back(Swarm *swarm, const Token *token, double *owed) noexcept nogil:
    """Takes a token's hints and guess out of the rows. `owed` is their factor in each weight."""
    cdef const Hint *present[MOST_HINTS]
    cdef float factors[LANES]
    cdef int each, lane, cell, n_present = 0
    cdef floats excess, beyond
    cdef ints counts, within
    for lane in range(LANES):
        owed[lane] = 1
    for each in range(token.n_hints):
        present[n_present] = token.hints + each
        n_present += swarm.rows[token.hints[each].topic] != 0
    for each in range(n_present):
        cell = swarm.rows[present[each].topic] * LANES
        counts = load_ints(swarm.counts + cell)
        within = less(to_floats(counts), splat(LANES))
        excess = choose(
            within, look_up(present[each].excess, bit_and(counts, within)),
            splat(present[each].excess[LANES - 1]),
        )
        beyond = choose(within, splat(0), subtract(to_floats(counts), splat(LANES - 1)))
        store(swarm.excess + cell, add(excess, beyond))
        store(factors, add(splat(1), multiply(splat(present[each].strength), excess)))
        for lane in range(LANES):
            owed[lane] *= factors[lane]
    if token.guess != NO_GUESS:
        cell = swarm.rows[token.guess] * LANES
        counts = subtract_ints(load_ints(swarm.counts + cell), splat_int(1))
        store_ints(swarm.counts + cell, counts)
        store(swarm.excess + cell, to_floats(counts))
        for lane in range(LANES):
            owed[lane] *= token.ahead.base[token.guess] + swarm.excess[cell + lane]


cdef inline floats weigh(const Swarm *swarm, const Token *token, float *sums) noexcept nogil:
    """Writes the running sums of q, and returns the totals. Pairs halve the chain of adds."""
    cdef floats running = splat(token.shared.before[LANES]), one, both
    cdef const float *word = token.word
    cdef const float *excess = swarm.excess
    cdef const uint16_t *topics = swarm.topics
    cdef int64_t row = 1, size = swarm.size
    store(sums, running)
    while row + 1 < size:
        one = multiply(splat(word[topics[row]]), load(excess + row * LANES))
        both = add(one, multiply(splat(word[topics[row + 1]]), load(excess + (row + 1) * LANES)))
        store(sums + row * LANES, add(running, one))
        running = add(running, both)
        store(sums + (row + 1) * LANES, running)
        row += 2
    if row < size:
        running = add(running, multiply(splat(word[topics[row]]), load(excess + row * LANES)))
        store(sums + row * LANES, running)
    return running


cdef inline void draw(
    Swarm *swarm, const Token *token, const float *sums, floats targets
) noexcept nogil:
    """Counts the topic in whose part of the running sums each target falls."""
    cdef ints even = splat_int(0), odd = splat_int(0), one = splat_int(1)
    cdef int32_t rows[LANES]
    cdef float places[LANES]
    cdef int64_t pair
    cdef int lane, cell, count, level
    cdef unsigned int shared, left
    for pair in range(swarm.size // 2):
        even = add_where_less(even, one, load(sums + 2 * pair * LANES), targets)
        odd = add_where_less(odd, one, load(sums + (2 * pair + 1) * LANES), targets)
    store_ints(rows, add_ints(even, odd))
    store(places, targets)
    shared = lane_bits(equal(load_ints(rows), splat_int(0))) & ((1 << swarm.live) - 1)
    # In two loops, so that the searches overlap.
    left = shared
    while left:
        rows[lowest_bit(left)] = winner(token.shared, places[lowest_bit(left)])
        left &= left - 1
    while shared:
        rows[lowest_bit(shared)] = row_for(swarm, rows[lowest_bit(shared)])
        shared &= shared - 1
    for lane in range(swarm.live):
        cell = rows[lane] * LANES + lane
        count = swarm.counts[cell] = swarm.counts[cell] + 1
        level = min(count, LANES - 1)
        swarm.excess[cell] = (
            token.ahead.excess[swarm.topics[rows[lane]] * LANES + level] + (count - level)
        )


cdef inline void empty(Swarm *swarm) noexcept nogil:
    cdef int row
    for row in range(1, swarm.size):
        swarm.rows[swarm.topics[row]] = 0
    swarm.size = 1


cdef inline void copy_particle(
    const Swarm *source, int lane, Swarm *target, int place, uint16_t *held
) noexcept nogil:
    """`held` is scratch, with room for every row."""
    cdef int row, each, cell, count = 0
    cdef int32_t *counts = target.counts + place
    cdef float *excess = target.excess + place
    for row in range(1, target.size):
        counts[row * LANES], excess[row * LANES] = 0, 0
    for row in range(1, source.size):
        held[count] = row
        count += source.counts[row * LANES + lane] != 0
    for each in range(count):
        row = held[each]
        cell = row_for(target, source.topics[row]) * LANES
        counts[cell] = source.counts[row * LANES + lane]
        excess[cell] = source.excess[row * LANES + lane]


cdef inline void drop_unused_rows(Swarm *swarm) noexcept nogil:
    cdef int row, topic
    for row in range(swarm.size - 1, 0, -1):
        if lane_bits(equal(load_ints(swarm.counts + row * LANES), splat_int(0))) == 0xFFFF:
            swarm.size -= 1
            topic = swarm.topics[swarm.size]
            swarm.rows[topic] = row
            swarm.rows[swarm.topics[row]] = 0
            swarm.topics[row] = topic
            store_ints(swarm.counts + row * LANES, load_ints(swarm.counts + swarm.size * LANES))
            store(swarm.excess + row * LANES, load(swarm.excess + swarm.size * LANES))
