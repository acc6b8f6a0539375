# What the tokens still to come say about each topic, for the particle filter.
#
# A topic that a particle has drawn n times weighs R(n) where LDA has α + n. Each token to come
# that could belong to it, with odds c·R(n) by mean field, is a hint that raises R:
#
#     R'(n) = R(n) (1 + c R(n + 1)) / (1 + c R(n))
#
# So a topic that later tokens need is cheap to take up. R is tabulated for n below 16, and grows by
# 1 from there. A sure topic, which has too many tokens for that, gets guesses instead: tokens to
# come that are counted as if they had been drawn.
from libc.stdint cimport int32_t, int64_t

from lda_cli.kernels._lottery cimport Lottery, fill, winner
from lda_cli.kernels._mean_field cimport Document, magnitude
from lda_cli.kernels._random cimport Stream, uniforms
from lda_cli.kernels._vector cimport (
    LANES, add, choose, count_bits, divide, equal, floats, lane_bits, lane_numbers, less, load,
    lowest_bit, multiply, splat, splat_int, store, subtract,
)

cdef enum:
    MOST_HINTS = 32  # for one token
    NO_GUESS = -1

cdef struct Hint:
    # The topic's base and excess for the tokens after this hint's.
    float excess[LANES]
    float base
    float strength  # the odds are in proportion to 1 + strength × excess
    int32_t topic

cdef struct Lookahead:
    float sure_tokens  # the α + n from which a topic is sure
    float *sure  # 1 for each such topic, else 0
    float *base  # R(0), for each topic
    float *excess  # R(n) − R(0), a vector for each topic
    float *strengths  # one word's c
    Hint *hints  # a stack, with the next token's on top
    int64_t n_hints, room
    int32_t *hint_counts  # for each token of each word
    int32_t *guesses  # for each token


cdef inline void mark_sure(Lookahead *ahead, const Document *document) noexcept nogil:
    cdef int64_t topic
    for topic in range(document.stride):
        ahead.sure[topic] = document.alpha[topic] + document.expected[topic] >= ahead.sure_tokens


cdef inline void gather_hints(Lookahead *ahead, const Document *document) noexcept nogil:
    """Goes backwards. Taking every hint back leaves `ahead` as it was, for the next document."""
    cdef int32_t topics[MOST_HINTS]
    cdef int64_t word, copies, _copy
    cdef int count, each
    for word in range(document.size - 1, -1, -1):
        count, copies = strongest(ahead, document, word, topics), <int64_t>document.counts[word]
        if count * copies > ahead.room - ahead.n_hints:
            count = 0
        ahead.hint_counts[word] = count
        for _copy in range(copies):
            for each in range(count):
                # The limit keeps the product of a token's factors within a double.
                add_hint(ahead, topics[each], min(ahead.strengths[topics[each]], <float>1000))


cdef inline int strongest(
    Lookahead *ahead, const Document *document, int64_t word, int32_t *topics
) noexcept nogil:
    """Sets each c = φ / (the word's weight in the other topics), and lists those that matter."""
    cdef int64_t stride = document.stride, vector, topic
    cdef const float *row = document.table + document.words[word] * stride
    cdef const float *weights = document.weights + word * stride
    cdef float *strengths = ahead.strengths
    cdef floats scale = splat(document.scales[word]), others
    cdef float least = 0.003  # doubled at least once; a weaker hint is not worth its time
    cdef int count = MOST_HINTS + 1, listed = 0
    cdef unsigned int bits
    for vector in range(stride // LANES):
        topic = vector * LANES
        # 1 − r, kept above zero.
        others = subtract(splat(1.001), multiply(load(weights + topic), scale))
        store(strengths + topic, multiply(
            subtract(splat(1), load(ahead.sure + topic)),
            divide(multiply(load(row + topic), scale), others),
        ))
    while count > MOST_HINTS:
        least, count = 2 * least, 0
        for vector in range(stride // LANES):
            count += count_bits(lane_bits(less(splat(least), load(strengths + vector * LANES))))
    for vector in range(stride // LANES):
        bits = lane_bits(less(splat(least), load(strengths + vector * LANES)))
        while bits:
            topics[listed] = vector * LANES + lowest_bit(bits)
            listed += 1
            bits &= bits - 1
    return count


cdef inline void add_hint(Lookahead *ahead, int topic, float strength) noexcept nogil:
    cdef Hint *hint = ahead.hints + ahead.n_hints
    cdef float *excess = ahead.excess + topic * LANES
    cdef float base = ahead.base[topic]
    cdef floats here = add(splat(base), load(excess))
    cdef floats following = choose(
        equal(lane_numbers(), splat_int(LANES - 1)), here, add(splat(base), load(excess + 1))
    )
    cdef floats raised = divide(
        multiply(here, add(splat(1), multiply(splat(strength), following))),
        add(splat(1), multiply(splat(strength), here)),
    )
    ahead.n_hints += 1
    store(hint.excess, load(excess))
    hint.base, hint.strength, hint.topic = base, strength / (1 + strength * base), topic
    store(excess, raised)
    ahead.base[topic] = excess[0]
    store(excess, magnitude(subtract(raised, splat(excess[0]))))


cdef inline const Hint *take_hints(Lookahead *ahead, int count) noexcept nogil:
    """Takes back the next token's hints, and returns them."""
    cdef const Hint *hints = ahead.hints + ahead.n_hints - count
    cdef int each
    ahead.n_hints -= count
    for each in range(count):
        ahead.base[hints[each].topic] = hints[each].base
        store(ahead.excess + hints[each].topic * LANES, load(hints[each].excess))
    return hints


cdef inline int64_t make_guesses(
    Lookahead *ahead, const Document *document, Lottery *lottery, Stream *stream
) noexcept nogil:
    """Draws each token's topic from r, and keeps it if that is a sure one. Counts the tokens."""
    cdef int64_t word, token = 0, _copy
    cdef float draws[LANES]
    cdef float total, target
    cdef int topic
    for word in range(document.size):
        total = fill(lottery, document.weights + word * document.stride, ahead.sure)
        for _copy in range(<int64_t>document.counts[word]):
            if token % LANES == 0:
                store(draws, uniforms(stream))
            target, ahead.guesses[token] = draws[token % LANES] / document.scales[word], NO_GUESS
            if target < total:
                topic = winner(lottery, target)
                ahead.guesses[token] = topic if ahead.sure[topic] else NO_GUESS
            token += 1
    return token
