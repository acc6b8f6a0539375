"""A stream's text as UTF-8, in parts that end between words or lines."""

import codecs
from collections.abc import Iterable, Iterator

from lda_cli.text import limits
from lda_cli.text.decoding import as_utf8, text_blocks
from lda_cli.text.streams import BLOCK_BYTES, Stream
from lda_cli.text.texts import Reading, UnreadableError

_CUTS = (b"\n", b" ", b"\t", b"\r", "。".encode(), "，".encode(), b",", b";", b".")


def text_parts(stream: Stream, reading: Reading) -> Iterator[bytes]:
    """The text in parts that end between words, and where possible between lines."""
    blocks = text_blocks(stream.blocks(), stream, reading)
    for number, part in enumerate(blocks if stream.whole_in_head else _cut(blocks, stream)):
        yield as_utf8(part if number else part.removeprefix(codecs.BOM_UTF8), stream, reading)


def line_parts(stream: Stream, reading: Reading) -> Iterator[bytes]:
    """As `text_parts`, with each line ended by a line feed alone."""
    lone_return = b" " if b"\n" in stream.head or stream.live else b"\n"
    after_return = False
    for part in text_parts(stream, reading):
        part = part.removeprefix(b"\n") if after_return else part
        after_return = lone_return == b"\n" and part.endswith(b"\r")
        yield part.replace(b"\r\n", b"\n").replace(b"\r", lone_return) if b"\r" in part else part


def whole_lines(stream: Stream, reading: Reading) -> Iterator[bytes]:
    """As `line_parts`, in parts that hold only whole lines."""
    waiting, size = [], 0
    for part in line_parts(stream, reading):
        waiting.append(part)
        stream.check_size(size := size + len(part), "has a line of")
        if part.endswith(b"\n"):
            yield b"".join(waiting)
            waiting, size = [], 0
    if size:
        yield b"".join([*waiting, b"\n"])


def too_long(source: str) -> UnreadableError:
    return UnreadableError(
        f"{source} has over {limits.spelt(limits.TOKEN_BYTES)} of text with no space or "
        "punctuation, which is the limit for a token; check that it is text"
    )


def _cut(blocks: Iterable[bytes], stream: Stream) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        rest += block
        marks = _CUTS if len(rest) >= BLOCK_BYTES else _CUTS[:1]
        if mark := next((mark for mark in marks if mark in rest), None):
            end = rest.rindex(mark) + len(mark)
            yield rest[:end]
            rest = rest[end:]
        elif len(rest) > limits.TOKEN_BYTES + BLOCK_BYTES:
            raise too_long(stream.shown)
    if rest:
        yield rest
