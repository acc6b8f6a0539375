"""Reads small files, and the whole numbers in a text, without the GIL."""

import numpy as np

from cpython.conversion cimport PyOS_string_to_double
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from posix.fcntl cimport O_RDONLY, open
from posix.unistd cimport close, read


def small_files(bytes paths, Py_ssize_t count, Py_ssize_t limit):
    """Each file's content, or None if it has `limit` bytes or more, or cannot be read.

    `paths` holds `count` of them, each ended by a zero byte.
    """
    cdef uint8_t[::1] contents = np.empty(count * limit + 1, np.uint8)
    cdef int64_t[::1] ends = np.zeros(count + 1, np.int64)
    cdef uint8_t[::1] whole = np.zeros(count, np.uint8)
    cdef const char *path = paths
    cdef Py_ssize_t row, size, got
    cdef int file
    with nogil:
        for row in range(count):
            file, size = open(path, O_RDONLY), 0
            if file >= 0:
                got = 1
                while got > 0 and size < limit:
                    got = read(file, &contents[ends[row] + size], limit - size)
                    size += max(got, 0)
                whole[row] = got == 0
                close(file)
            ends[row + 1] = ends[row] + size * whole[row]
            while path[0]:
                path += 1
            path += 1
    cdef char *start = <char *>&contents[0]
    return [start[ends[row]:ends[row + 1]] if whole[row] else None for row in range(count)]


cdef inline bint parts_numbers(uint8_t byte) noexcept nogil:
    return byte <= c' ' or byte == c':'


def whole_numbers(bytes text):
    """The numbers in some whole lines, and how many each line has. `%` starts a comment.

    Raises ValueError with the line and the word if one is not from 0 to 2**31 - 1.
    """
    values, sizes = np.empty(len(text) // 2 + 1, np.int32), np.zeros(text.count(b"\n"), np.int32)
    cdef int32_t[::1] numbers = values, per_line = sizes
    cdef const uint8_t *data = text
    cdef int64_t first, number, at = 0, count = 0, line = 0, lines = per_line.shape[0]
    with nogil:
        while line < lines:
            if data[at] == c'%':
                while data[at] != c'\n':
                    at += 1
            if parts_numbers(data[at]):
                line += data[at] == c'\n'
                at += 1
                continue
            first, number = at, 0
            while c'0' <= data[at] <= c'9' and number <= INT32_MAX:
                number = 10 * number + data[at] - c'0'
                at += 1
            if data[at] == c'.' and data[at + 1] == c'0':
                at += 2
            if number > INT32_MAX or not parts_numbers(data[at]):
                while not parts_numbers(data[at]):
                    at += 1
                with gil:
                    number = spelt_as_real(text[first:at], line)
            numbers[count] = number
            count += 1
            per_line[line] += 1
    return values[:count], sizes


cdef int64_t spelt_as_real(bytes word, int64_t line) except -1:
    cdef double value
    try:
        value = PyOS_string_to_double(word, NULL, NULL)
    except ValueError:
        value = -1
    if not 0 <= value <= INT32_MAX or value != <int64_t>value:
        raise ValueError(line, word[:40].decode("utf-8", "replace"))
    return <int64_t>value
