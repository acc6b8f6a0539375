"""A document's logits η under a normal prior: their mode, and the normal that fits there.

    f(η) = Σ_w x_w ln Σ_k θ_k φ_kw − ½ (η − μ)ᵀ P (η − μ)         θ = softmax η
    g = n − Nθ − P (η − μ)                                         n = Σ_w x_w r_w,  r_w ∝ θ φ_w
    H = P + N (diag θ − θθᵀ) − Σ_w x_w (diag r_w − r_w r_wᵀ)

Tables are zero-padded to a width that is a multiple of 16, and the rows of P too.
"""

import numpy as np

from libc.math cimport fabs, log, sqrt
from libc.stdint cimport int64_t
from libc.string cimport memcpy, memset

from lda_cli.kernels._expect cimport Entries, entries_of, expect_row
from lda_cli.kernels._special cimport exponential, larger
from lda_cli.kernels._vector cimport (
    LANES, add, floats, lane_sum, load, multiply, splat, store, subtract,
)

cdef enum:
    HISTORY = 6
    HALVINGS = 12
    BATCH = 32

cdef float LONGEST_MOVE = 3
cdef float LEAST_LOGIT = -25
cdef float FLATTEST = 0.02


cdef inline float dot(const float *a, const float *b, Py_ssize_t width) noexcept nogil:
    cdef floats sums = splat(0)
    cdef Py_ssize_t at
    for at in range(0, width, 16):
        sums = add(sums, multiply(load(a + at), load(b + at)))
    return lane_sum(sums)


cdef inline void add_scaled(
    float *out, const float *a, float scale, const float *b, Py_ssize_t width
) noexcept nogil:
    """out = a + scale × b."""
    cdef Py_ssize_t at
    for at in range(0, width, 16):
        store(out + at, add(load(a + at), multiply(splat(scale), load(b + at))))


cdef inline floats combination(
    const float *weights, Py_ssize_t step, const float *rows, Py_ssize_t count, Py_ssize_t width
) noexcept nogil:
    """Σ_i weights[i × step] × (a vector of row i), over `count` rows."""
    cdef floats sums[4]
    cdef Py_ssize_t row, four, lane
    for lane in range(4):
        sums[lane] = splat(0)
    for four in range(count >> 2):
        for lane in range(4):
            row = 4 * four + lane
            sums[lane] = add(
                sums[lane], multiply(splat(weights[row * step]), load(rows + row * width))
            )
    for row in range(count & ~3, count):
        sums[0] = add(sums[0], multiply(splat(weights[row * step]), load(rows + row * width)))
    return add(add(sums[0], sums[1]), add(sums[2], sums[3]))


cdef inline void add_squares(
    float *matrix, const float *rows, Py_ssize_t count, Py_ssize_t size, Py_ssize_t width,
    bint lower,
) noexcept nogil:
    """matrix += rowsᵀ rows, on and above the diagonal, four rows of it at a time.

    `lower` says that `rows` are zero above their own diagonal.
    """
    cdef floats sums[4]
    cdef floats values
    cdef Py_ssize_t first, at, row, lane
    for first in range(0, size, 4):
        for at in range(first & -LANES, width, 16):
            for lane in range(4):
                sums[lane] = load(matrix + (first + lane) * width + at)
            for row in range(at if lower else 0, count):
                values = load(rows + row * width + at)
                for lane in range(4):
                    sums[lane] = add(
                        sums[lane], multiply(splat(rows[row * width + first + lane]), values)
                    )
            for lane in range(4):
                store(matrix + (first + lane) * width + at, sums[lane])


cdef class Posterior:
    """Works on one document at a time, so each thread needs its own."""

    cdef Entries entries
    cdef Py_ssize_t topics, width, start, stop
    cdef float length
    cdef const float[::1] mean
    cdef const float[:, ::1] precision
    cdef float[:, ::1] vectors, moves, turns
    cdef float *theta
    cdef float *expected
    cdef float *offset
    cdef float *real
    cdef object held

    def __init__(self, words, counts, word_topics, mean, precision):
        """`word_topics` is φ as V×K."""
        self.entries = entries_of(words, counts, word_topics)
        self.held = words, counts, word_topics
        self.mean, self.precision = mean, precision
        self.topics, self.width = self.precision.shape[0], self.precision.shape[1]
        self.vectors = np.zeros((8, self.width), np.float32)
        self.moves, self.turns = np.zeros((2, HISTORY, self.width), np.float32)
        self.theta, self.expected = &self.vectors[0, 0], &self.vectors[1, 0]
        self.offset, self.real = &self.vectors[2, 0], &self.vectors[3, 0]
        self.vectors[3, :self.topics] = 1

    def climb(
        self, const int64_t[::1] offsets, float[:, ::1] logits, float[:, ::1] proportions,
        int steps, float tolerance,
    ):
        """Moves each row of `logits` towards its mode, and writes its θ. Returns Σ f.

        A row stops after `steps`, or when the next promises less than `tolerance` nats.
        """
        cdef Py_ssize_t row
        cdef double total = 0
        with nogil:
            for row in range(logits.shape[0]):
                self.open(offsets[row], offsets[row + 1])
                total += self.climb_one(&logits[row, 0], steps, tolerance)
                self.soften(&logits[row, 0], &proportions[row, 0])
        return total

    def spread(self, const int64_t[::1] offsets, const float[:, ::1] logits):
        """Returns Σ H⁻¹, of which the upper triangle counts, and Σ ln det H, over the rows."""
        cdef Py_ssize_t row, width = self.width
        result = np.zeros((width, width), np.float32)
        cdef float[:, ::1] total = result, batch = np.zeros((BATCH, width), np.float32)
        cdef float[:, ::1] matrix = np.zeros_like(result), inverse = np.zeros_like(result)
        cdef double log_determinants = 0
        cdef float trust
        with nogil:
            for row in range(logits.shape[0]):
                self.open(offsets[row], offsets[row + 1])
                self.soften(&logits[row, 0], self.theta)
                # Away from a mode H may be indefinite. Without its last term it never is.
                trust = 1
                while True:
                    self.curvature(&matrix[0, 0], &batch[0, 0], trust)
                    if self.factorise(&matrix[0, 0], &inverse[0, 0], &log_determinants):
                        break
                    if trust == 0:
                        break
                    trust -= 0.5
                add_squares(&total[0, 0], &inverse[0, 0], self.topics, self.topics, width, True)
        return result[:self.topics, :self.topics], log_determinants

    cdef void open(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Py_ssize_t entry
        cdef double length = 0
        for entry in range(start, stop):
            length += self.entries.counts[entry]
        self.start, self.stop, self.length = start, stop, length

    cdef void soften(self, const float *logits, float *theta) noexcept nogil:
        cdef Py_ssize_t at
        cdef float top = logits[0], scale
        cdef floats raised
        for at in range(self.topics):
            top = max(top, logits[at])
        for at in range(0, self.width, 16):
            raised = multiply(subtract(load(logits + at), splat(top)), load(self.real + at))
            raised = exponential(larger(raised, splat(LEAST_LOGIT)))
            store(theta + at, multiply(raised, load(self.real + at)))
        scale = 1 / dot(theta, self.real, self.width)
        for at in range(self.width):
            theta[at] *= scale

    cdef double evaluate(self, const float *logits, float *gradient) noexcept nogil:
        """Returns f, and leaves θ in `theta`."""
        cdef Py_ssize_t at, width = self.width
        cdef floats pull
        self.soften(logits, self.theta)
        cdef double value = expect_row(
            &self.entries, self.start, self.stop, self.theta, self.expected, True
        )
        add_scaled(self.offset, logits, -1, &self.mean[0], width)
        for at in range(0, width, 16):
            pull = combination(self.offset, 1, &self.precision[0, at], self.topics, width)
            store(gradient + at, pull)
        value -= 0.5 * dot(gradient, self.offset, width)
        for at in range(width):
            gradient[at] = self.expected[at] - self.length * self.theta[at] - gradient[at]
        return value

    cdef double climb_one(self, float *logits, int steps, float tolerance) noexcept nogil:
        """L-BFGS, scaled by the diagonal of the curvature."""
        cdef float *gradient = &self.vectors[4, 0]
        cdef float *direction = &self.vectors[5, 0]
        cdef float *trial = &self.vectors[6, 0]
        cdef float *trial_gradient = &self.vectors[7, 0]
        cdef float *move
        cdef float *turn
        cdef float curvatures[HISTORY]
        cdef float shares[HISTORY]
        cdef Py_ssize_t width = self.width, at, pair, pairs = 0, slot
        cdef float slope, size, longest, bend
        cdef double value = self.evaluate(logits, gradient), found
        cdef int _step, _halving
        for _step in range(steps):
            memcpy(direction, gradient, width * sizeof(float))
            for pair in range(pairs - 1, max(pairs - HISTORY, 0) - 1, -1):
                slot = pair % HISTORY
                shares[slot] = dot(&self.moves[slot, 0], direction, width) / curvatures[slot]
                add_scaled(direction, direction, -shares[slot], &self.turns[slot, 0], width)
            for at in range(self.topics):
                direction[at] /= self.length * self.theta[at] + self.precision[at, at]
            for pair in range(max(pairs - HISTORY, 0), pairs):
                slot = pair % HISTORY
                bend = dot(&self.turns[slot, 0], direction, width) / curvatures[slot]
                add_scaled(direction, direction, shares[slot] - bend, &self.moves[slot, 0], width)
            slope = dot(gradient, direction, width)
            if not slope > tolerance:
                break
            longest = LONGEST_MOVE
            for at in range(self.topics):
                longest = max(longest, <float>fabs(direction[at]))
            size = LONGEST_MOVE / longest
            for _halving in range(HALVINGS):
                add_scaled(trial, logits, size, direction, width)
                found = self.evaluate(trial, trial_gradient)
                # Where rounding hides the change in f, the slopes at both ends still show it.
                if found > value + 1e-6 * fabs(value) or (
                    found > value - 1e-6 * fabs(value)
                    and dot(trial_gradient, direction, width) > -slope
                ):
                    break
                size *= 0.5
            else:
                break
            slot = pairs % HISTORY
            move, turn = &self.moves[slot, 0], &self.turns[slot, 0]
            add_scaled(move, trial, -1, logits, width)
            add_scaled(turn, gradient, -1, trial_gradient, width)
            curvatures[slot] = dot(move, turn, width)
            pairs = pairs + 1 if curvatures[slot] > 1e-3 * size * slope else 0
            memcpy(logits, trial, width * sizeof(float))
            memcpy(gradient, trial_gradient, width * sizeof(float))
            value = found
        return value

    cdef void curvature(self, float *matrix, float *batch, float trust) noexcept nogil:
        """Writes H at `theta` on and above the diagonal, with its last term times `trust`."""
        cdef Py_ssize_t width = self.width, entry, at, filled = 0
        cdef const float *weights
        cdef float *theta = self.theta
        cdef float total, count, scale
        for at in range(self.topics):
            scale = -self.length * theta[at]
            add_scaled(matrix + at * width, &self.precision[at, 0], scale, theta, width)
            matrix[at * width + at] -= scale
        memset(matrix + self.topics * width, 0, (width - self.topics) * width * sizeof(float))
        for entry in range(self.start, self.stop):
            weights = self.entries.table + self.entries.columns[entry] * width
            total, count = dot(theta, weights, width), trust * self.entries.counts[entry]
            scale = <float>sqrt(count) / max(total, <float>1e-30)
            for at in range(0, width, 16):
                store(
                    batch + filled * width + at,
                    multiply(multiply(load(theta + at), splat(scale)), load(weights + at)),
                )
            filled += 1
            if filled == BATCH or entry == self.stop - 1:
                add_squares(matrix, batch, filled, self.topics, width, False)
                filled = 0
        expect_row(&self.entries, self.start, self.stop, theta, self.expected, False)
        for at in range(self.topics):
            matrix[at * width + at] -= trust * self.expected[at]

    cdef bint factorise(self, float *matrix, float *inverse, double *log_total) noexcept nogil:
        """Overwrites H = UᵀU with U, writes U⁻ᵀ and adds ln det H; false if H is near singular."""
        cdef Py_ssize_t width = self.width, row, at
        cdef float *own
        cdef float *solved
        cdef float scale
        cdef double logs = 0
        cdef floats above
        memset(inverse, 0, self.topics * width * sizeof(float))
        for row in range(self.topics):
            own, solved = matrix + row * width, inverse + row * width
            for at in range(row & -LANES, width, 16):
                above = combination(matrix + row, width, matrix + at, row, width)
                store(own + at, subtract(load(own + at), above))
            if not own[row] > FLATTEST * self.precision[row, row]:
                return False
            logs += log(own[row])
            scale = 1 / <float>sqrt(own[row])
            for at in range(row & -LANES, width):
                own[at] = own[at] * scale if at >= row else 0
            for at in range(0, row, 16):
                above = combination(
                    matrix + at * width + row, width, inverse + at * width + at, row - at, width
                )
                store(solved + at, multiply(above, splat(-scale)))
            solved[row] = scale
        log_total[0] += logs
        return True
