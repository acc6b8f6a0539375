# One document's topics by the collapsed mean-field update,  r_wk ∝ φ_kw (α_k + n_k − r_wk),
# where n_k = Σ_w x_w r_wk.
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from lda_cli.kernels._vector cimport (
    LANES, add, bit_and, divide, floats, from_bits, lane_sum, load, multiply, prefetch, splat,
    splat_int, store, subtract, to_bits,
)

cdef enum:
    TOGETHER = 4  # words updated side by side, which hides the wait for each one's total

cdef enum Pass:
    FIRST  # by the prior alone, so that no word has a head start
    SECOND  # makes the first one's weights again, which is quicker than keeping them
    LATER

cdef struct Document:
    const float *table  # φ, a row for each word of the vocabulary
    const float *alpha
    int64_t stride
    int most_passes
    float tolerance
    const int32_t *words
    const float *counts
    int64_t size
    float *expected  # n_k
    float *before  # n_k a pass ago
    float *weights  # a row for each of `words`; times its scale, that is r_wk
    float *scales


cdef inline Document blank_document(field):
    """From a `MeanField` of models/frozen.py, which must outlive it."""
    cdef const float[:, ::1] table = field.table
    cdef const float[::1] alpha = field.alpha
    cdef float[:, ::1] rows = field.rows
    cdef float[::1] scales = field.scales
    return Document(
        &table[0, 0], &alpha[0], table.shape[1], field.most_passes, field.tolerance, NULL, NULL, 0,
        &rows[0, 0], &rows[1, 0], &rows[2, 0], &scales[0],
    )


cdef inline void settle(
    Document *document, const int64_t[::1] offsets, const int32_t[::1] words,
    const float[::1] counts, int64_t row,
) noexcept nogil:
    """Makes `document` this row of the bags of words, and finds its r and n."""
    cdef int _pass
    document.size = offsets[row + 1] - offsets[row]
    memset(document.expected, 0, 4 * document.stride)
    if document.size:
        document.words, document.counts = &words[offsets[row]], &counts[offsets[row]]
        update(document, FIRST)
        update(document, SECOND)
        for _pass in range(2, document.most_passes):
            if is_settled(document):
                break
            update(document, LATER)


cdef inline floats magnitude(floats values) noexcept nogil:
    return from_bits(bit_and(to_bits(values), splat_int(0x7FFFFFFF)))


cdef inline bint is_settled(const Document *document) noexcept nogil:
    """Whether the last pass moved the topics in use by far less than their standard errors.

    Going on would only make the document surer of its topics than the true posterior is.
    """
    cdef floats moved = splat(0), in_use = splat(0), now, step, spread
    cdef int64_t topic = 0
    while topic < document.stride:
        now = load(document.expected + topic)
        step = subtract(now, load(document.before + topic))
        spread = divide(splat(1), add(now, splat(1)))
        moved = add(moved, multiply(multiply(step, step), spread))
        in_use = add(in_use, multiply(now, spread))
        topic += LANES
    return lane_sum(moved) < document.tolerance * lane_sum(in_use)


cdef inline void update(const Document *document, Pass stage) noexcept nogil:
    """One pass over the words."""
    cdef int64_t start = 0, stride = document.stride, last = document.size - 1, each, topic
    cdef const float *rows[TOGETHER]
    cdef const float *ahead[TOGETHER]
    cdef floats totals[TOGETHER]
    cdef floats scales[TOGETHER]
    cdef floats shares[TOGETHER]  # each scale times its count
    cdef float counts[TOGETHER]
    cdef floats prior, expected, others, old, new
    cdef float *weights = document.weights
    cdef float *running = document.expected
    cdef const float *alpha = document.alpha
    memcpy(document.before, running, 4 * stride)
    while start <= last:
        for each in range(TOGETHER):
            # The last word fills up the last group, with a count of zero.
            rows[each] = document.table + document.words[min(start + each, last)] * stride
            counts[each] = document.counts[start + each] if start + each <= last else 0
            totals[each] = splat(0)
            if stage == FIRST:
                ahead[each] = (
                    document.table + document.words[min(start + each + TOGETHER, last)] * stride
                )
            else:
                scales[each] = splat(document.scales[start + each])
                shares[each] = splat(document.scales[start + each] * counts[each])
        topic = 0
        while topic < stride:
            prior = load(alpha + topic)
            expected = others = load(running + topic)
            for each in range(TOGETHER):
                if stage == FIRST:
                    prefetch(ahead[each] + topic)
                    new = prior
                else:
                    if stage == SECOND:
                        old = multiply(prior, load(rows[each] + topic))
                    else:
                        old = load(weights + each * stride + topic)
                    others = subtract(others, multiply(old, shares[each]))
                    # Rounding can leave n_k − r_wk just below zero.
                    new = add(prior, magnitude(subtract(expected, multiply(old, scales[each]))))
                new = multiply(new, load(rows[each] + topic))
                store(weights + each * stride + topic, new)
                totals[each] = add(totals[each], new)
            store(running + topic, others)
            topic += LANES
        for each in range(TOGETHER):
            document.scales[start + each] = 1 / lane_sum(totals[each])
            shares[each] = splat(document.scales[start + each] * counts[each])
        topic = 0
        while topic < stride:
            expected = load(running + topic)
            for each in range(TOGETHER):
                new = load(weights + each * stride + topic)
                expected = add(expected, multiply(new, shares[each]))
            store(running + topic, magnitude(expected))
            topic += LANES
        start += TOGETHER
        weights += 0 if stage == FIRST else TOGETHER * stride
