"""Rows of numbers as text, to seven significant digits."""

import numpy as np

from libc.math cimport fabs
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

cdef extern from * nogil:
    int leading_zeros "__builtin_clzll"(uint64_t bits)

cdef enum:
    DIGITS = 7
    WIDEST = 24  # bytes that writing one number may touch
    LOWEST = -46  # below the exponent of any float32

cdef double[::1] POWERS = 10.0 ** np.arange(LOWEST, 60)
# The four digits of each number below 10,000, the first in the lowest byte.
cdef uint32_t[::1] QUADS = np.indices((10,) * 4, np.uint8).reshape(4, -1).T.copy().view("<u4")[:, 0]
cdef uint64_t ZEROS = 0x3030303030303030


def formatted_rows(
    const float[:, ::1] values, const uint8_t[::1] labels, const int64_t[::1] label_offsets
):
    """Each row of finite `values` as bytes, with label k before number k."""
    cdef Py_ssize_t rows = values.shape[0], columns = values.shape[1], row, column, size
    cdef uint8_t[::1] text = np.empty(rows * (columns * WIDEST + labels.shape[0]) + 1, np.uint8)
    cdef int64_t[::1] ends = np.zeros(rows + 1, np.int64)
    cdef const double *powers = &POWERS[-LOWEST]
    cdef const uint32_t *quads = &QUADS[0]
    cdef char *start = <char *>&text[0]
    cdef char *out = start
    with nogil:
        for row in range(rows):
            for column in range(columns):
                size = label_offsets[column + 1] - label_offsets[column]
                if size == 1:
                    out[0] = labels[label_offsets[column]]
                elif size:
                    memcpy(out, &labels[label_offsets[column]], size)
                out += size
                out = write_number(out, values[row, column], powers, quads)
            ends[row + 1] = out - start
    return [start[ends[row]:ends[row + 1]] for row in range(rows)]


cdef inline char *write_number(
    char *out, float value, const double *powers, const uint32_t *quads
) noexcept nogil:
    """As `%.7g` does, but with an exponent only from 1e7 and below 1e-7."""
    cdef double size = fabs(value)
    cdef uint64_t bits, spelt
    cdef uint32_t digits
    cdef int exponent, kept, whole
    if size == 0:
        out[0] = b"0"
        return out + 1
    out[0] = b"-"
    out += value < 0
    memcpy(&bits, &size, 8)
    exponent = ((<int>(bits >> 52) - 1023) * 1233) >> 12  # 1233 / 4096 is log10(2)
    exponent += size * powers[DIGITS - 1 - exponent] >= 9999999.5
    digits = <uint32_t>(size * powers[DIGITS - 1 - exponent] + 0.5)
    spelt = quads[digits // 10000] >> 8 | <uint64_t>quads[digits % 10000] << 24
    kept, spelt = 8 - leading_zeros(spelt) // 8, spelt | ZEROS
    if -DIGITS <= exponent < 0:
        memcpy(out, <const char *>b"0.000000", 8)
        memcpy(out + 1 - exponent, &spelt, 8)
        return out + 1 - exponent + kept
    whole = exponent + 1 if 0 <= exponent < DIGITS else 1
    memcpy(out, &spelt, 8)
    out[whole] = b"."
    spelt >>= 8 * whole
    memcpy(out + whole + 1, &spelt, 8)
    out += kept + 1 if kept > whole else whole
    if 0 <= exponent < DIGITS:
        return out
    out[0], out[1] = b"e", b"-" if exponent < 0 else b"+"
    spelt = quads[abs(exponent)] >> 16 | ZEROS
    memcpy(out + 2, &spelt, 2)
    return out + 4
