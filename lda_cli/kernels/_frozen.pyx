"""Documents against frozen topics, held as a row for each word, padded with zeros to 16s."""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from lda_cli.kernels._mean_field cimport Document, blank_document, settle
from lda_cli.kernels._vector cimport (
    LANES, add, choose, floats, ints, lane_sum, less, load, multiply, splat, store, transpose,
)


def transpose_words(
    const float[:, ::1] topic_words, float[:, ::1] table, Py_ssize_t start, Py_ssize_t stop,
    float least,
):
    """table[w, k] = max(topic_words[k, w], least) for w from `start` to `stop`."""
    cdef Py_ssize_t topics = topic_words.shape[0], vector, block, word, topic, rows, columns, each
    cdef float square[LANES * LANES]
    cdef floats turned[LANES]
    cdef floats values
    with nogil:
        for vector in range(table.shape[1] // LANES):
            topic = vector * LANES
            rows = min(<Py_ssize_t>LANES, topics - topic)
            memset(square, 0, sizeof(square))
            for block in range((stop - start + LANES - 1) // LANES):
                word = start + block * LANES
                columns = min(<Py_ssize_t>LANES, stop - word)
                for each in range(rows):
                    if columns == LANES:
                        values = load(&topic_words[topic + each, word])
                    else:
                        memcpy(&square[each * LANES], &topic_words[topic + each, word], 4 * columns)
                        values = load(&square[each * LANES])
                    values = choose(less(values, splat(least)), splat(least), values)
                    store(&square[each * LANES], values)
                transpose(square, turned)
                for each in range(columns):
                    store(&table[word + each, topic], turned[each])


def proportions(
    field, const int64_t[::1] offsets, const int32_t[::1] words, const float[::1] counts,
    float[:, ::1] result,
):
    """Writes each bag of words' (α + n) / Σ(α + n)."""
    cdef Document document = blank_document(field)
    cdef Py_ssize_t row, topic, vector, lane
    cdef double sums[LANES]
    cdef double total
    cdef float *weights
    with nogil:
        for row in range(result.shape[0]):
            settle(&document, offsets, words, counts, row)
            weights, total = document.expected, 0
            memset(sums, 0, sizeof(sums))
            for vector in range(document.stride // LANES):
                for lane in range(LANES):
                    weights[vector * LANES + lane] += document.alpha[vector * LANES + lane]
                    sums[lane] += weights[vector * LANES + lane]
            for lane in range(LANES):
                total += sums[lane]
            for topic in range(result.shape[1]):
                result[row, topic] = weights[topic] / <float>total


def log_likelihoods(
    const float[:, ::1] table, const float[:, ::1] proportions, const int64_t[::1] offsets,
    const int32_t[::1] tokens, double[::1] result,
):
    """Writes each document's Σ log θ·φ_w over its tokens. `proportions` is padded like `table`."""
    cdef Py_ssize_t row, token, vector, topic
    cdef double total, product
    cdef floats mixed
    with nogil:
        for row in range(result.shape[0]):
            total, product = 0, 1
            for token in range(offsets[row], offsets[row + 1]):
                mixed = splat(0)
                for vector in range(table.shape[1] // LANES):
                    topic = vector * LANES
                    mixed = add(mixed, multiply(
                        load(&proportions[row, topic]), load(&table[tokens[token], topic])
                    ))
                product *= lane_sum(mixed)
                if product < 1e-250:
                    total, product = total + log(product), 1
            result[row] = total + log(product)


def likeliest_topics(
    const float[:, ::1] table, const float[:, ::1] proportions, const int64_t[::1] offsets,
    const int32_t[::1] tokens, int32_t[::1] result,
):
    """Writes each token's topic with the largest θ_k φ_kw; of equals, the same one on any CPU."""
    cdef Py_ssize_t row, token, vector, lane, winner
    cdef floats best, starts, weights
    cdef ints better
    cdef float values[LANES]
    cdef float firsts[LANES]
    with nogil:
        for row in range(proportions.shape[0]):
            for token in range(offsets[row], offsets[row + 1]):
                best = starts = splat(0)
                for vector in range(table.shape[1] // LANES):
                    weights = multiply(
                        load(&proportions[row, vector * LANES]),
                        load(&table[tokens[token], vector * LANES]),
                    )
                    better = less(best, weights)
                    best = choose(better, weights, best)
                    starts = choose(better, splat(vector * LANES), starts)
                store(values, best)
                store(firsts, starts)
                winner = 0
                for lane in range(1, LANES):
                    winner = lane if values[lane] > values[winner] else winner
                result[token] = <int32_t>firsts[winner] + winner
