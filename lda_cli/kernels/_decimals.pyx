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

cdef struct Texts:
    const uint8_t *data
    const int64_t *offsets


def formatted_rows(heads, const int64_t[:, ::1] counts, const float[:, ::1] values, tails, labels):
    """The bytes of each row's head, `counts`, finite `values` and tail, one row after another.

    `heads`, `tails` and `labels` are `Strings`. A label goes before each cell and after the last.
    """
    cdef Py_ssize_t rows = values.shape[0], wholes = counts.shape[1], row, column
    cdef Py_ssize_t widest = (wholes + values.shape[1]) * WIDEST + len(labels.data)
    text = np.empty(rows * widest + len(heads.data) + len(tails.data) + 1, np.uint8)
    cdef uint8_t[::1] view = text
    cdef Texts head = texts_of(heads), tail = texts_of(tails), label = texts_of(labels)
    cdef const double *powers = &POWERS[-LOWEST]
    cdef const uint32_t *quads = &QUADS[0]
    cdef char *out = <char *>&view[0]
    with nogil:
        for row in range(rows):
            out = write_text(write_text(out, label, 0), head, row)
            for column in range(wholes):
                out = write_count(write_text(out, label, 1 + column), counts[row, column])
            for column in range(values.shape[1]):
                out = write_text(out, label, 1 + wholes + column)
                out = write_number(out, values[row, column], powers, quads)
            out = write_text(write_text(out, tail, row), label, 1 + wholes + values.shape[1])
    return text[:out - <char *>&view[0]].data


cdef Texts texts_of(strings):
    cdef const uint8_t[::1] data = strings.data
    cdef const int64_t[::1] offsets = strings.offsets
    cdef Texts found = Texts(NULL, &offsets[0])
    if data.shape[0]:
        found.data = &data[0]
    return found


cdef inline char *write_text(char *out, Texts texts, Py_ssize_t index) noexcept nogil:
    cdef int64_t start = texts.offsets[index], size = texts.offsets[index + 1] - start
    if size == 1:
        out[0] = texts.data[start]
    elif size:
        memcpy(out, texts.data + start, size)
    return out + size


cdef inline char *write_count(char *out, uint64_t count) noexcept nogil:
    if count >= 10:
        out = write_count(out, count // 10)
    out[0] = ord("0") + count % 10
    return out + 1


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
