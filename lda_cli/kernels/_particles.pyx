"""A document's probability under LDA, by a particle filter.

At token i, a particle with topic counts n has

    q_k = φ_kw (n_k + α_k) / (i − 1 + Σα)

Its weight is multiplied by Σq, and it draws the token's topic in proportion to q. The mean weight
at the end is an unbiased estimate of p(document). Particles are resampled when their weights
have grown uneven.

On its own, that commits a document to the topics of its first words, and the logarithm errs far
too low. So n_k + α_k becomes the R_k(n_k) of `_lookahead.pxd`. What a token added to R is taken
back when its turn comes, from the weight too, which keeps the estimate unbiased whatever it added.

Σ_k φ_kw R_k(0) is the same for all particles, so each visits only the topics that it has drawn.
"""

import numpy as np

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint64_t

from lda_cli.kernels._document_key cimport document_key
from lda_cli.kernels._lookahead cimport (
    MOST_HINTS, NO_GUESS, Hint, Lookahead, gather_hints, make_guesses, mark_sure, take_hints,
)
from lda_cli.kernels._lottery cimport Lottery, fill
from lda_cli.kernels._mean_field cimport Document, blank_document, settle
from lda_cli.kernels._random cimport Stream, start_stream, uniforms
from lda_cli.kernels._swarm cimport (
    Swarm, Token, copy_particle, drop_unused_rows, empty, row_for, step,
)
from lda_cli.kernels._vector cimport LANES, splat, splat_int, store, store_ints

cdef enum:
    ROOM_FOR_HINTS = 1 << 18  # a longer document has few, since its topics are mostly sure
    CACHE_LINE = 64

# Resample when the effective number of particles falls below this share of them.
cdef double LEAST_EFFECTIVE = 0.33

cdef struct Product:
    double log, factor

cdef struct Filter:
    int particles, n_swarms
    Swarm *swarms
    double alpha_sum
    Lookahead ahead
    Lottery lottery
    Stream stream
    float *sums  # one swarm's running sums of q
    int32_t *children
    uint16_t *held


def log_marginals(
    field, const int64_t[::1] offsets, const int32_t[::1] words, const float[::1] counts,
    int n_topics, float sure, int particles, uint64_t seed, double[::1] result,
):
    """Writes each bag of words' log p. `sure` is the α + n from which a topic gets guesses."""
    cdef Document document = blank_document(field)
    cdef Filter state
    cdef list memory = []
    cdef int64_t row
    start_lookahead(&state.ahead, &document, most_tokens(offsets, counts), sure, memory)
    start_filter(&state, document.stride, n_topics, particles, memory)
    state.alpha_sum = np.sum(field.alpha, dtype=np.float64)
    with nogil:
        for row in range(result.shape[0]):
            settle(&document, offsets, words, counts, row)
            start_stream(&state.stream, document_key(seed, document.words, document.size))
            result[row] = run(&state, &document)


cdef int64_t most_tokens(const int64_t[::1] offsets, const float[::1] counts) noexcept:
    cdef int64_t row, word, tokens, most = 0
    for row in range(offsets.shape[0] - 1):
        tokens = 0
        for word in range(offsets[row], offsets[row + 1]):
            tokens += <int64_t>counts[word]
        most = max(most, tokens)
    return most


cdef void *reserve(list memory, int64_t size) except NULL:
    """Bytes that start on a cache line, and last as long as `memory`."""
    cdef uint8_t[::1] block = np.empty(size + CACHE_LINE, np.uint8)
    memory.append(block)
    return &block[-<size_t>&block[0] % CACHE_LINE]


cdef start_lookahead(
    Lookahead *ahead, const Document *document, int64_t longest, float sure, list memory
):
    cdef int64_t stride = document.stride, cell
    ahead.sure_tokens, ahead.n_hints, ahead.room = sure, 0, ROOM_FOR_HINTS
    ahead.base = <float *>reserve(memory, 4 * stride)
    ahead.sure = <float *>reserve(memory, 4 * stride)
    ahead.strengths = <float *>reserve(memory, 4 * stride)
    ahead.excess = <float *>reserve(memory, 4 * (stride * LANES + 1))
    ahead.hints = <Hint *>reserve(memory, sizeof(Hint) * min(MOST_HINTS * longest, ahead.room))
    ahead.hint_counts = <int32_t *>reserve(memory, 4 * longest)
    ahead.guesses = <int32_t *>reserve(memory, 4 * longest)
    for cell in range(stride):
        ahead.base[cell] = document.alpha[cell]
    for cell in range(stride * LANES + 1):
        ahead.excess[cell] = cell % LANES


cdef start_filter(Filter *state, int64_t stride, int n_topics, int particles, list memory):
    cdef int64_t rows = n_topics + 1, n_swarms = (particles + LANES - 1) // LANES, each
    cdef int32_t *counts = <int32_t *>reserve(memory, 4 * LANES * rows * n_swarms)
    cdef float *excess = <float *>reserve(memory, 4 * LANES * rows * n_swarms)
    cdef uint16_t[:, :, ::1] lists = np.zeros((n_swarms, 2, rows), np.uint16)
    cdef Swarm *swarm
    memory.append(lists)
    state.particles, state.n_swarms = particles, n_swarms
    state.swarms = <Swarm *>reserve(memory, sizeof(Swarm) * n_swarms)
    state.lottery.n_topics, state.lottery.stride = n_topics, stride
    state.lottery.sums = <float *>reserve(memory, 4 * stride)
    state.sums = <float *>reserve(memory, 4 * LANES * rows)
    state.children = <int32_t *>reserve(memory, 4 * particles)
    state.held = <uint16_t *>reserve(memory, 2 * rows)
    for each in range(n_swarms):
        swarm = state.swarms + each
        swarm.live, swarm.size = min(<int64_t>LANES, particles - each * LANES), 1
        swarm.rows, swarm.topics = &lists[each, 0, 0], &lists[each, 1, 0]
        swarm.counts, swarm.excess = counts + each * rows * LANES, excess + each * rows * LANES


cdef double run(Filter *state, const Document *document) noexcept nogil:
    cdef Product estimate = Product(0, 1)
    cdef int64_t word, _copy, index = 0
    cdef Token token
    token.ahead, token.shared = &state.ahead, &state.lottery
    mark_sure(&state.ahead, document)
    gather_hints(&state.ahead, document)
    count_guesses(
        state, make_guesses(&state.ahead, document, &state.lottery, &state.stream), &estimate
    )
    for word in range(document.size):
        token.word = document.table + document.words[word] * document.stride
        token.n_hints = state.ahead.hint_counts[word]
        for _copy in range(<int64_t>document.counts[word]):
            token.hints = take_hints(&state.ahead, token.n_hints)
            token.guess = state.ahead.guesses[index]
            fill(&state.lottery, token.word, state.ahead.base)
            multiply_into(&estimate, advance(state, &token) / (index + state.alpha_sum))
            index += 1
    return estimate.log + log(estimate.factor)


cdef inline void multiply_into(Product *product, double factor) noexcept nogil:
    product.factor *= factor
    if not 1e-100 < product.factor < 1e100:
        product[0] = Product(product.log + log(product.factor), 1)


cdef void count_guesses(Filter *state, int64_t tokens, Product *estimate) noexcept nogil:
    """Starts every particle with the guesses alone."""
    cdef Swarm *first = state.swarms
    cdef int64_t index
    cdef int each, topic, row, count
    for each in range(state.n_swarms):
        empty(state.swarms + each)
    for index in range(tokens):
        if (topic := state.ahead.guesses[index]) != NO_GUESS:
            row = row_for(first, topic)
            multiply_into(estimate, state.ahead.base[topic] + first.counts[row * LANES])
            first.counts[row * LANES] += 1
    for row in range(1, first.size):
        count = first.counts[row * LANES]
        for each in range(state.n_swarms):
            row_for(state.swarms + each, first.topics[row])
            store_ints(state.swarms[each].counts + row * LANES, splat_int(count))
            store(state.swarms[each].excess + row * LANES, splat(count))
    level_weights(state)


cdef void level_weights(Filter *state) noexcept nogil:
    cdef double share = 1.0 / state.particles
    cdef int each, lane
    for each in range(state.n_swarms):
        for lane in range(LANES):
            state.swarms[each].weights[lane] = share if lane < state.swarms[each].live else 0


cdef double advance(Filter *state, const Token *token) noexcept nogil:
    """Moves every particle past a token. Returns the weights' sum, which it divides out."""
    cdef double sums[LANES]
    cdef double squares[LANES]
    cdef double total = 0, square = 0, scale
    cdef double *weights
    cdef int each, lane
    for lane in range(LANES):
        sums[lane] = squares[lane] = 0
    for each in range(state.n_swarms):
        step(state.swarms + each, token, uniforms(&state.stream), state.sums)
        weights = state.swarms[each].weights
        for lane in range(LANES):
            sums[lane] += weights[lane]
            squares[lane] += weights[lane] * weights[lane]
    for lane in range(4):
        total += (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12])
        square += (squares[lane] + squares[lane + 8]) + (squares[lane + 4] + squares[lane + 12])
    scale = 1 / total
    for each in range(state.n_swarms):
        for lane in range(LANES):
            state.swarms[each].weights[lane] *= scale
    if total * total < LEAST_EFFECTIVE * state.particles * square:
        resample(state)
    return total


cdef void resample(Filter *state) noexcept nogil:
    """Systematic resampling, in place: a particle's extra children replace the childless."""
    cdef float draws[LANES]
    cdef int particle, placed = 0, reached, vacant = 0, _child, each
    cdef Swarm *swarms = state.swarms
    cdef double running = 0
    store(draws, uniforms(&state.stream))
    for particle in range(state.particles):
        running += swarms[particle // LANES].weights[particle % LANES]
        reached = min(<int>(running * state.particles + draws[0]), state.particles)
        state.children[particle], placed = reached - placed, reached
    for particle in range(state.particles):
        for _child in range(1, state.children[particle]):
            while state.children[vacant]:
                vacant += 1
            copy_particle(
                swarms + particle // LANES, particle % LANES, swarms + vacant // LANES,
                vacant % LANES, state.held,
            )
            vacant += 1
    for each in range(state.n_swarms):
        drop_unused_rows(swarms + each)
    level_weights(state)
