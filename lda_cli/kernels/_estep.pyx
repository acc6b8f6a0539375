"""The E-step of every model in which p(word | document) ∝ s_dw = Σ_k u_dk F_wk.

    n_dk = u_dk Σ_w x_dw F_wk / s_dw        C_wk = F_wk Σ_d x_dw u_dk / s_dw

The two are one computation, on the counts x by document and by word. Tables are zero-padded to
a width that is a multiple of 16.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t

from lda_cli.kernels._expect cimport Entries, entries_of, expect_row
from lda_cli.kernels._special cimport (
    digamma, digamma_rest, exponential, larger, log_gamma_rest, logarithm, row_maximum,
)
from lda_cli.kernels._vector cimport (
    LANES, add, choose, floats, lane_sum, less, load, multiply, splat, store, subtract,
)

# A weight keeps 1e-15 of its row's largest, so that no product of two is subnormal.
cdef float LOG_FLOOR = -34.5
cdef float NOTHING = -3e38


def expect(
    const int64_t[::1] offsets, const int32_t[::1] columns, const float[::1] counts,
    const float[:, ::1] own, const float[:, ::1] other, float[:, ::1] expected,
    double[::1] log_sums,
):
    """For the rows that `offsets` delimits, writes `expected` and each row's Σ x ln s."""
    cdef Entries entries = entries_of(columns, counts, other)
    cdef Py_ssize_t row
    with nogil:
        for row in range(own.shape[0]):
            log_sums[row] = expect_row(
                &entries, offsets[row], offsets[row + 1], &own[row, 0], &expected[row, 0], True
            )


def settle(
    const int64_t[::1] offsets, const int32_t[::1] columns, const float[::1] counts,
    const float[:, ::1] own, const float[:, ::1] other, float[:, ::1] expected,
    const float[::1] prior, bint variational, int steps, float tolerance,
):
    """Up to `steps` E-steps a row, the first from `own` and the others from u = n + prior.

    If `variational`, they are from u = exp ψ(n + prior).
    A row stops once a step moves its counts by less than `tolerance` of their Euclidean length.
    """
    cdef Entries entries = entries_of(columns, counts, other)
    cdef float[:, ::1] scratch = np.zeros((2, entries.width), np.float32)
    cdef float *weights = &scratch[0, 0]
    cdef float *before = &scratch[1, 0]
    cdef float *found
    cdef Py_ssize_t row, vector, at, vectors = entries.width // LANES
    cdef floats now, change, moved, length
    cdef int _
    with nogil:
        for row in range(own.shape[0]):
            found = &expected[row, 0]
            expect_row(&entries, offsets[row], offsets[row + 1], &own[row, 0], found, False)
            for _ in range(steps - 1):
                for vector in range(vectors):
                    at = vector * LANES
                    now = load(found + at)
                    store(before + at, now)
                    if variational:
                        store(weights + at, unpadded(digamma(shape(now, &prior[at])), &prior[at]))
                    else:
                        store(weights + at, add(now, load(&prior[at])))
                if variational:
                    exponentiate(weights, entries.width)
                expect_row(&entries, offsets[row], offsets[row + 1], weights, found, False)
                moved = length = splat(0)
                for vector in range(vectors):
                    now = load(found + vector * LANES)
                    change = subtract(now, load(before + vector * LANES))
                    moved = add(moved, multiply(change, change))
                    length = add(length, multiply(now, now))
                if lane_sum(moved) <= tolerance * tolerance * lane_sum(length):
                    break


cdef inline floats shape(floats counts, const float *prior) noexcept nogil:
    """Counts plus prior, or 1 in the padding, which is where the prior is 0."""
    return choose(less(splat(0), load(prior)), add(counts, load(prior)), splat(1))


cdef inline floats unpadded(floats logs, const float *prior) noexcept nogil:
    return choose(less(splat(0), load(prior)), logs, splat(NOTHING))


cdef inline float exponentiate(float *logs, Py_ssize_t width) noexcept nogil:
    """Replaces logarithms by weights whose largest is 1. Returns the logarithm taken out."""
    cdef floats values, raised
    cdef Py_ssize_t vector
    cdef float top = row_maximum(logs, width)
    for vector in range(width // LANES):
        values = load(logs + vector * LANES)
        raised = exponential(larger(subtract(values, splat(top)), splat(LOG_FLOOR)))
        store(logs + vector * LANES, choose(less(splat(NOTHING), values), raised, splat(0)))
    return top


cdef inline floats bound_terms(floats counts, const float *prior, floats *psi) noexcept nogil:
    """ln Γ(x) − counts ψ(x) + x at x = counts + prior, with its large terms cancelled by hand."""
    cdef floats x = shape(counts, prior)
    cdef floats logs = logarithm(add(x, splat(4))), rest = digamma_rest(x)
    psi[0] = add(logs, rest)
    cdef floats terms = subtract(log_gamma_rest(x), multiply(counts, rest))
    return add(terms, multiply(subtract(load(prior), splat(0.5)), logs))


def dirichlet_weights(
    const float[:, ::1] counts, const float[::1] prior, const float[::1] shift,
    const double[::1] tokens, float[:, ::1] weights,
):
    """Writes `weights` ∝ exp(ψ(x) − shift), where x = counts + prior.

    Returns Σ ln Γ(x) − ln Γ(prior) + counts (1 − ψ(x)), plus each row's `tokens` times the
    logarithm of the scale that was taken out of its weights.
    """
    cdef Py_ssize_t row, vector, at, width = prior.shape[0]
    cdef float[::1] unused = np.empty(width, np.float32)
    cdef floats psi, terms, sums
    cdef double total = 0
    with nogil:
        for vector in range(width // LANES):
            at = vector * LANES
            store(&unused[at], bound_terms(splat(0), &prior[at], &psi))
        for row in range(counts.shape[0]):
            sums = splat(0)
            for vector in range(width // LANES):
                at = vector * LANES
                terms = bound_terms(load(&counts[row, at]), &prior[at], &psi)
                sums = add(sums, subtract(terms, load(&unused[at])))
                store(&weights[row, at], unpadded(subtract(psi, load(&shift[at])), &prior[at]))
            total += lane_sum(sums) + tokens[row] * exponentiate(&weights[row, 0], width)
    return total


def digamma_gains(const float[:, ::1] counts, const float[::1] prior):
    """Σ ψ(counts + prior) − ψ(prior), down each column."""
    cdef Py_ssize_t row, vector, at, width = prior.shape[0]
    result = np.zeros(width, np.float32)
    cdef float[::1] sums = result, unused = np.empty(width, np.float32)
    cdef floats psi
    with nogil:
        for vector in range(width // LANES):
            store(&unused[vector * LANES], digamma(shape(splat(0), &prior[vector * LANES])))
        for row in range(counts.shape[0]):
            for vector in range(width // LANES):
                at = vector * LANES
                psi = digamma(shape(load(&counts[row, at]), &prior[at]))
                store(&sums[at], add(load(&sums[at]), subtract(psi, load(&unused[at]))))
    return result
