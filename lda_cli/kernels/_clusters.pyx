"""Documents into clusters. `scores` has a column per cluster, padded to a multiple of LANES."""

from libc.math cimport INFINITY, log, sqrtf
from libc.stdint cimport int32_t, int64_t

from lda_cli.kernels._rows cimport multiply_row
from lda_cli.kernels._special cimport exponential, row_maximum
from lda_cli.kernels._vector cimport (
    LANES, add, choose, equal, floats, lane_bits, lane_sum, less, load, lowest_bit, multiply, splat,
    store, subtract, to_bits,
)


cdef inline int32_t largest(const float *row, Py_ssize_t width) noexcept nogil:
    """The first position of the largest value."""
    cdef floats top = splat(row_maximum(row, width))
    cdef Py_ssize_t vector
    cdef unsigned int found
    for vector in range(width // LANES):
        found = lane_bits(equal(to_bits(load(row + vector * LANES)), to_bits(top)))
        if found:
            return vector * LANES + lowest_bit(found)
    return 0


cdef inline floats weight_of(floats logs) noexcept nogil:
    """The exponential, but 0 below −30, so that no subnormal number slows what follows."""
    return choose(less(splat(-30), logs), exponential(logs), splat(0))


def choose_best(
    float[:, ::1] scores, const float[::1] biases, int32_t[::1] labels, float[::1] best
):
    """Adds `biases` to each row of `scores`, and writes where its largest is, and how large."""
    cdef Py_ssize_t row, cluster
    with nogil:
        for row in range(scores.shape[0]):
            for cluster in range(scores.shape[1]):
                scores[row, cluster] += biases[cluster]
            labels[row] = largest(&scores[row, 0], scores.shape[1])
            best[row] = scores[row, labels[row]]


def softmax_rows(float[:, ::1] scores, const float[::1] biases):
    """Replaces each row by softmax(row + biases). Returns the sum of the log normalisers."""
    cdef Py_ssize_t row, cluster, vector, width = scores.shape[1]
    cdef float *values
    cdef float peak, total
    cdef floats sums, raised
    cdef double result = 0, product = 1
    with nogil:
        for row in range(scores.shape[0]):
            values = &scores[row, 0]
            for cluster in range(width):
                values[cluster] += biases[cluster]
            peak, sums = row_maximum(values, width), splat(0)
            for vector in range(width // LANES):
                raised = weight_of(subtract(load(values + vector * LANES), splat(peak)))
                store(values + vector * LANES, raised)
                sums = add(sums, raised)
            total = lane_sum(sums)
            for cluster in range(width):
                values[cluster] /= total
            result += peak
            product *= total
            if product > 1e250:
                result += log(product)
                product = 1
    return result + log(product)


def expand_rows(const float[:, ::1] points, bint crossed, float[:, ::1] out):
    """Each row x becomes 1, x, and then x², or x_i x_j for all i ≤ j if `crossed`."""
    cdef Py_ssize_t row, i, j, size = points.shape[1]
    cdef const float *x
    cdef float *terms
    cdef float factor
    assert out.shape[1] == 1 + size + (size * (size + 1) // 2 if crossed else size)
    with nogil:
        for row in range(points.shape[0]):
            x, terms = &points[row, 0], &out[row, 0] + 1
            out[row, 0] = 1
            for i in range(size):
                terms[i], terms[size + i] = x[i], x[i] * x[i]
            terms += size
            for i in range(size if crossed else 0):
                factor, j = x[i], i
                # A whole vector may run past this i's terms: those of the next write over it.
                while j < size and i + 6 < size and row + 3 < points.shape[0]:
                    store(terms + j - i, multiply(splat(factor), load(x + j)))
                    j += LANES
                while j < size:
                    terms[j - i] = factor * x[j]
                    j += 1
                terms += size - i


def scale_columns(const int64_t[:, ::1] sums, const double[::1] scales, float[:, ::1] out):
    """out[:, k] = sums[:, k] × scales[k]."""
    cdef Py_ssize_t row, cluster
    with nogil:
        for row in range(sums.shape[0]):
            for cluster in range(sums.shape[1]):
                out[row, cluster] = <float>(sums[row, cluster] * scales[cluster])


def move_rows(
    const int64_t[::1] offsets, const int32_t[::1] columns, const float[::1] values,
    const int64_t[::1] rows, const int32_t[::1] old, const int32_t[::1] new, int64_t[:, ::1] sums,
    double scale,
):
    """Moves each of `rows` from sums[:, old[row]], unless that is −1, to sums[:, new[row]].

    Values are counted in whole units of 1 / scale, so the sums do not depend on their history.
    """
    cdef Py_ssize_t index, entry, row
    cdef int64_t units
    cdef int32_t source, target
    with nogil:
        for index in range(rows.shape[0]):
            row = rows[index]
            source, target = old[row], new[row]
            for entry in range(offsets[row], offsets[row + 1]):
                units = <int64_t>(values[entry] * scale)
                sums[columns[entry], target] += units
                if source >= 0:
                    sums[columns[entry], source] -= units


cdef inline float growth(float length, float change) noexcept nogil:
    """How much a length grows when its square does by `change`."""
    return change / (sqrtf(max(length * length + change, <float>1e-12)) + length)


def hartigan_pass(
    const int64_t[::1] offsets, const int32_t[::1] columns, const float[::1] values,
    const int64_t[::1] order, int32_t[::1] labels, float[:, ::1] sums, float[::1] lengths,
    float[:, ::1] scratch,
):
    """Moves each unit-length row in turn to where Σ_k ‖sum_k‖ gains most. Counts the moves.

    A label of −1 is in no cluster yet. Keeps `sums` (V×K) and their `lengths` up to date.
    `scratch` has two rows.
    """
    cdef Py_ssize_t index, row, entry, cluster, moves = 0, width = sums.shape[1]
    cdef float *dots = &scratch[0, 0]
    cdef float *gains = &scratch[1, 0]
    cdef int32_t source, target
    cdef float loss = 0
    with nogil:
        for cluster in range(width):
            gains[cluster] = -INFINITY
        for index in range(order.shape[0]):
            row = order[index]
            source = labels[row]
            multiply_row(
                &columns[offsets[row]], &values[offsets[row]], offsets[row + 1] - offsets[row],
                &sums[0, 0], width, dots,
            )
            for cluster in range(lengths.shape[0]):
                gains[cluster] = growth(lengths[cluster], 1 + 2 * dots[cluster])
            if source >= 0:
                loss = -growth(lengths[source], 1 - 2 * dots[source])
                gains[source] = loss + <float>1e-5
            target = largest(gains, width)
            if target == source:
                continue
            moves += 1
            labels[row] = target
            for entry in range(offsets[row], offsets[row + 1]):
                sums[columns[entry], target] += values[entry]
                if source >= 0:
                    sums[columns[entry], source] -= values[entry]
            lengths[target] += gains[target]
            if source >= 0:
                lengths[source] -= loss
    return moves
