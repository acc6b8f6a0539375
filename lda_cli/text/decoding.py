"""Bytes as UTF-8. Beautiful Soup's UnicodeDammit names every other encoding."""

import codecs
import logging
import re
from collections.abc import Iterable, Iterator

from lda_cli.text.streams import Stream
from lda_cli.text.texts import NotTextError, Reading, UnreadableError, utf8

_PRINTABLE = b"\b\t\n\v\f\r\x1a\x1b" + bytes(range(32, 256))
_WIDE = ("utf-16", "utf-32")
_OTHER_SCRIPT = rb"(?:[\x80-\xff][@-~]?){3,}+"
_FAR_FROM_ANY = rb"(?<![\0-\x7f])([\0-\x7f]{60})[\0-\x7f]+([\0-\x7f]{60})"

# Its warning about bytes that it cannot decode names no file, so ours stands in for it.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def as_utf8(data: bytes, stream: Stream, reading: Reading, declared: str | None = None) -> bytes:
    """Lines that are valid UTF-8 stay as they are, so a stray byte spoils no others."""
    if is_utf8(data):
        return data
    from bs4 import UnicodeDammit

    lines = data.split(b"\n")
    rows = {row for row, line in enumerate(lines) if not is_utf8(line)}
    legacy = b"\n".join(line for row, line in enumerate(lines) if row in rows or line.isascii())
    found = UnicodeDammit(_telling(legacy), user_encodings=[declared or "utf-8"])
    encoding = as_meant(found.original_encoding or "utf-8")
    reading.encodings[encoding] += 1
    for row in rows:
        lines[row] = utf8(text := lines[row].decode(encoding, "replace"))
        if "\ufffd" in text:
            reading.garbled[stream.shown] = None
    return b"\n".join(lines)


def as_meant(encoding: str) -> str:
    """Text that claims to be Latin-1 has Windows's quotes and dashes, as browsers assume."""
    return "cp1252" if encoding.lower() in ("iso-8859-1", "latin1", "latin-1") else encoding


def _telling(data: bytes) -> bytes:
    """The part to tell an encoding by: not a few stray bytes, nor English that would drown it."""
    others = _not_ascii(data)
    if 4 * _not_ascii(valid := data.decode("utf-8", "ignore").encode()) > 3 * others:
        return valid
    words = b" ".join(re.findall(_OTHER_SCRIPT, data))
    if 2 * _not_ascii(words) > others and 4 * others < len(data):
        return b" ".join(re.findall(rb"[\x80-\xff][@-\xff]*", data))
    return re.sub(_FAR_FROM_ANY, rb"\1 \2", data)


def _not_ascii(data: bytes) -> int:
    return len(data.translate(None, bytes(range(128))))


def text_blocks(blocks: Iterable[bytes], stream: Stream, reading: Reading) -> Iterable[bytes]:
    """Decoded as they come, if the user names the encoding or it is one with wide characters."""
    encoding, start = reading.settings.encoding, stream.head[:1024]
    may_be_wide = _looks_binary(start) or start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if may_be_wide and not (encoding or "").startswith(_WIDE):
        from bs4.dammit import EncodingDetector

        encoding = next(EncodingDetector(stream.head).encodings).lower()
        if not encoding.startswith(_WIDE):
            raise NotTextError
        reading.encodings[encoding] += 1
    return _decoded(blocks, encoding, stream) if encoding else blocks


def _looks_binary(start: bytes) -> bool:
    """Text may show one of these signs, but not two."""
    controls = start.translate(None, _PRINTABLE)
    return bool(controls) and (
        (b"\0" in controls) + (20 * len(controls) > len(start)) + (not is_utf8(start)) >= 2
    )


def _decoded(blocks: Iterable[bytes], encoding: str, stream: Stream) -> Iterator[bytes]:
    try:
        yield from map(utf8, codecs.iterdecode(blocks, encoding))
    except UnicodeError as error:
        cause = getattr(error, "reason", error)
        raise UnreadableError(
            f"{stream.shown} is not valid {encoding} ({cause}); correct it or --encoding"
        ) from None
