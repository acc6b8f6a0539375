"""Overwrites tags, URLs and e-mail addresses with spaces, so that the words keep their places."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

cdef enum:
    LONGEST_TAG = 2000
    LONGEST_NAME = 64

cdef enum:
    ALPHA = 1
    NAME = 2  # of a tag, an attribute or a host
    MAILBOX = 4
    ADDRESS = 8
    SPACE = 16
    TRIGGER = 32

cdef uint8_t[256] KINDS


cdef mark(int kind, bytes members):
    for member in members:
        KINDS[member] |= kind


mark(ALPHA | NAME | MAILBOX, b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
mark(NAME | MAILBOX, b"0123456789-._")
mark(MAILBOX, b"+%!$")
mark(ADDRESS, bytes(byte for byte in range(33, 127) if byte not in b'<>"()[]'))
mark(SPACE, b" \t\r\n\xff")  # the last pads a decoded entity
mark(TRIGGER, b"<@:.\x1b")


cdef inline int64_t after(const uint8_t *text, int64_t at, int64_t stop, int kind) noexcept nogil:
    while at < stop and KINDS[text[at]] & kind:
        at += 1
    return at


cdef inline int64_t before(const uint8_t *text, int64_t at, int64_t start, int kind) noexcept nogil:
    start = max(start, at - LONGEST_NAME)
    while at > start and KINDS[text[at - 1]] & kind:
        at -= 1
    return at


cdef inline int64_t after_name(const uint8_t *text, int64_t at, int64_t stop) noexcept nogil:
    at = after(text, at, stop, NAME)
    return after(text, at + 1, stop, NAME) if at < stop and text[at] == c':' else at


cdef int64_t tag_end(const uint8_t *text, int64_t at, int64_t stop) noexcept nogil:
    """Where the tag that opens at `at` ends, or 0.

    Words with no value make a tag only beside a true attribute, so `a<b and c>d` is left alone.
    """
    cdef bint bare = False, valued = False
    cdef uint8_t quote
    stop = min(stop, at + LONGEST_TAG)
    if at + 2 < stop and text[at + 1] == c'!':  # the word in <!DOCTYPE or <![CDATA[
        return after(text, at + 2 + (text[at + 2] == c'['), stop, ALPHA)
    at += 2 if at + 1 < stop and (text[at + 1] == c'/' or text[at + 1] == c'?') else 1
    if at >= stop or not KINDS[text[at]] & ALPHA:
        return 0
    at = after(text, after_name(text, at, stop), stop, SPACE)
    while at < stop and KINDS[text[at]] & ALPHA:
        at = after_name(text, at, stop)
        if at + 1 < stop and text[at] == c'=':
            valued, quote = True, text[at + 1]
            at += 2
            if quote == c'"' or quote == c"'":
                while at < stop and text[at] != quote and text[at] != c'<':
                    at += 1
                at += 1
            else:
                at = after(text, at - 1, stop, ADDRESS)
        else:
            bare = True
        at = after(text, at, stop, SPACE)
    if at < stop and (text[at] == c'/' or text[at] == c'?'):
        at += 1
    return at + 1 if at < stop and text[at] == c'>' and (valued or not bare) else 0


cdef int64_t host_end(const uint8_t *text, int64_t at, int64_t stop) noexcept nogil:
    """Where the name with a dot inside it that starts at `at` ends, or 0."""
    cdef int64_t dot, end = after(text, at, stop, NAME)
    for dot in range(at + 1, end - 1):
        if text[dot] == c'.':
            return end
    return 0


cdef int64_t colour_end(const uint8_t *text, int64_t at, int64_t stop) noexcept nogil:
    """Where the terminal code, such as ESC[1;32m, that starts at `at` ends, or 0."""
    if at + 1 == stop or text[at + 1] != c'[':
        return 0
    at += 2
    while at < stop and c'0' <= text[at] <= c';':
        at += 1
    return at + (at < stop and text[at] < 0x80)


cdef inline bint follows_www(const uint8_t *text, int64_t at, int64_t start) noexcept nogil:
    return (
        at - start >= 3 and text[at - 1] | 32 == c'w' and text[at - 2] | 32 == c'w'
        and text[at - 3] | 32 == c'w' and before(text, at, start, ALPHA) == at - 3
    )


cdef void blank_text(uint8_t *text, int64_t start, int64_t stop) noexcept nogil:
    cdef int64_t first, end, at = start
    while at < stop:
        if not KINDS[text[at]] & TRIGGER:
            at += 1
            continue
        first, end = at, 0
        if text[at] == c'.':
            if follows_www(text, at, start):
                first, end = at - 3, after(text, at, stop, ADDRESS)
        elif text[at] == c'<':
            end = tag_end(text, at, stop)
        elif text[at] == 0x1B:
            end = colour_end(text, at, stop)
        elif text[at] == c'@':
            first = before(text, at, start, MAILBOX)
            end = host_end(text, at + 1, stop) if first < at else 0
            if end and first - start >= 7 and text[first - 1] == c':' and text[first - 7] == c'm':
                first = before(text, first - 1, start, ALPHA)  # mailto:
        elif at + 2 < stop and text[at + 1] == c'/' and text[at + 2] == c'/':
            first, end = before(text, at, start, ALPHA), after(text, at, stop, ADDRESS)
        if end:
            memset(text + first, c' ', end - first)
        at = max(at + 1, end)


def blank(uint8_t[::1] data, const int64_t[::1] offsets):
    """Works in place, on each of the texts that `offsets` delimits."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(offsets.shape[0] - 1):
            if offsets[row] < offsets[row + 1]:
                blank_text(&data[0], offsets[row], offsets[row + 1])


def lower_ascii(uint8_t[::1] data):
    cdef Py_ssize_t at, size = data.shape[0]
    cdef uint8_t *text = &data[0] if size else NULL
    with nogil:
        for at in range(size):
            text[at] += 32 * (<uint8_t>(text[at] - c'A') < 26)
