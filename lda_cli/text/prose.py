"""Formats with a document in each file, or on each line."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from lda_cli.text import limits
from lda_cli.text.decoding import text_blocks
from lda_cli.text.lines import line_parts, text_parts
from lda_cli.text.pdf import pdf_text
from lda_cli.text.streams import Stream, broken, needs_extra, row_ids
from lda_cli.text.texts import Reading, Texts, utf8

# A group of hidden text or of a tracked deletion, unless it turns plain again inside.
_UNSEEN_RTF = re.compile(
    r"(?<!\\)\{(?:\\[a-z]++-?\d*+|\s){0,99}?\\(?:deleted|v)\b"
    r"(?:[^{}\\]++|\\(?!plain|v0|deleted0)[\s\S])*+\}"
)


def read_text(stream: Stream, reading: Reading) -> Iterator[Texts]:
    if reading.settings.lines or stream.piped:
        return _by_line(stream, line_parts(stream, reading))
    return _as_one(stream, text_parts(stream, reading))


def read_markdown(stream: Stream, reading: Reading) -> Iterator[Texts]:
    from lda_cli.text.markup import markdown_text

    if reading.settings.lines:
        return read_text(stream, reading)
    parts = enumerate(text_parts(stream, reading))
    return _as_one(stream, (markdown_text(part, number == 0) for number, part in parts))


def read_html(stream: Stream, reading: Reading) -> Iterator[Texts]:
    from lda_cli.text.markup import html_text

    source = b"".join(text_blocks([stream.whole()], stream, reading))
    yield _document(stream, html_text(source, stream, reading))


def read_pdf(stream: Stream, reading: Reading) -> Iterator[Texts]:
    if (text := stream.extracted) is None:
        try:
            from pypdfium2 import PdfiumError
        except ImportError:
            raise needs_extra("docs", stream) from None
        try:
            text = pdf_text(stream.whole())
        except PdfiumError as error:
            raise broken(stream, "PDF", error) from None
    if not text.strip():
        reading.scans.append(stream.shown)
    yield _document(stream, text)


def read_office(stream: Stream, reading: Reading) -> Iterator[Texts]:
    from lda_cli.text.office import office_text

    yield _document(stream, office_text(stream, reading))


def read_rtf(stream: Stream, reading: Reading) -> Iterator[Texts]:
    try:
        from striprtf.striprtf import rtf_to_text
    except ImportError:
        raise needs_extra("docs", stream) from None
    try:
        content = stream.whole().removeprefix(BOM_UTF8)
        source = _UNSEEN_RTF.sub("", content.decode("cp1252", "replace"))
        text = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call, unused-ignore]
    except (LookupError, ValueError, TypeError) as error:
        raise broken(stream, "rich text", error) from None
    # RTF spells a character beyond U+FFFF as two halves.
    yield _document(stream, text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def read_mail(stream: Stream, reading: Reading) -> Iterator[Texts]:
    from lda_cli.text import mail

    return mail.read_mail(stream, reading)


def _document(stream: Stream, text: str) -> Texts:
    return Texts(stream.shown, [stream.name], [utf8(text)])


def _as_one(stream: Stream, parts: Iterator[bytes]) -> Iterator[Texts]:
    last, size = next(parts, b""), 0
    for part in parts:
        stream.check_size(size := size + len(last), "is", limits.DOCUMENT_BYTES)
        yield Texts(stream.shown, [], [last])
        last = part
    yield Texts(stream.shown, [stream.name], [last])


def _by_line(stream: Stream, parts: Iterator[bytes]) -> Iterator[Texts]:
    done = open_size = 0
    for part in parts:
        lines = part.split(b"\n")
        ids = row_ids(stream, done, len(lines) - 1)
        done, open_size = done + len(ids), len(lines[-1]) + (0 if ids else open_size)
        stream.check_size(open_size, "has a line of", limits.DOCUMENT_BYTES)
        if part:
            yield Texts(stream.shown, ids, lines if lines[-1] else lines[:-1], "row")
    if open_size:
        yield Texts(stream.shown, row_ids(stream, done, 1), [b""], "row")
