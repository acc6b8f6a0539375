"""E-mail: a message in a file, or many in an mbox. A document is its subject and its body."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime

from lda_cli.text.decoding import as_meant, as_utf8, text_blocks
from lda_cli.text.markup import html_text
from lda_cli.text.mbox import messages
from lda_cli.text.streams import Stream, row_ids
from lda_cli.text.texts import Reading, Texts, folded, utf8

_BEFORE_HEADERS = b"\xef\xbb\xbf\r\n"
# Apple Mail puts a message's size before it, and its own notes after.
_SIZE = re.compile(rb"(\d{1,10}) *\r?\n")
_ENCODED_WORDS = re.compile(rb"((?:=\?[!->@-~]+\?[bBqQ]\?[ ->@-~]*\?= ?)++)")


def read_mail(stream: Stream, reading: Reading) -> Iterator[Texts]:
    is_box = stream.start().lstrip().startswith(b"From ")
    blocks: Iterable[bytes] = stream.blocks() if is_box else [stream.whole()]
    encoding = reading.settings.encoding
    if b"\0" in stream.head[:4]:  # wide characters, in which the parser would see no headers
        blocks, encoding = text_blocks(blocks, stream, reading), None
    if b"\n" not in stream.head:
        blocks = (block.replace(b"\r", b"\n") for block in blocks)
    if not is_box:
        content = b"".join(blocks)
        if size := _SIZE.match(content):
            content = content[size.end() :][: int(size[1])]
        yield _document(content, encoding, stream, reading)
        return
    contents = (each for each in messages(blocks, stream) if each.lstrip(_BEFORE_HEADERS))
    for number, content in enumerate(contents):
        texts = _document(content, encoding, stream, reading)
        texts.ids, texts.naming = row_ids(stream, number, 1), "row"
        yield texts


def _document(content: bytes, encoding: str | None, stream: Stream, reading: Reading) -> Texts:
    def text(data: bytes, charset: str | None) -> str:
        with suppress(LookupError, ValueError):
            return data.decode(encoding or as_meant(charset or "utf-8"))
        return as_utf8(data, stream, reading).decode()

    def header(name: str) -> str:
        value = "".join(text(*part) for part in _header_parts(message, name))
        if name == "date":
            with suppress(ValueError, OverflowError):
                return parsedate_to_datetime(value).isoformat()
        return " ".join(value.split())

    message = message_from_bytes(content.lstrip(_BEFORE_HEADERS))
    pieces = [header("subject")]
    for part in _bodies(message):
        body = text(part.get_payload(decode=True) or b"", part.get_content_charset())  # type: ignore[arg-type]
        is_page = part.get_content_subtype() == "html"
        pieces.append(html_text(utf8(body), stream, reading) if is_page else body)
    fields = {name: [header(folded(name))] for name in reading.fields if folded(name) in message}
    return Texts(stream.shown, [stream.name], [utf8("\n".join(pieces))], fields=fields)


def _header_parts(message: Message, name: str) -> Iterator[tuple[bytes, str | None]]:
    """Bytes and their charsets. The library leaves encoded words alone beside raw 8-bit text."""
    value = next((value for key, value in message.raw_items() if key.lower() == name), "")
    line = b" ".join(value.encode("ascii", "surrogateescape").split())
    for number, run in enumerate(_ENCODED_WORDS.split(line)):
        parts: list[tuple[bytes, str | None]] = [(run, None)]
        if number % 2:
            with suppress(HeaderParseError):
                parts = [*decode_header(run.decode().strip()), (b" " * run.endswith(b" "), None)]
        yield from parts


def _bodies(part: Message) -> Iterator[Message]:
    """Without attachments, and with only the first of several forms of one text."""
    if part.get_content_disposition() == "attachment":
        return
    if not part.is_multipart():
        # A body that claims to have parts, but lacks their boundary, is still text.
        if part.get_content_type().startswith(("text/plain", "text/html", "multipart/")):
            yield part
        return
    forms = [list(_bodies(each)) for each in part.get_payload() if isinstance(each, Message)]
    forms = [form for form in forms if any(str(each.get_payload()).strip() for each in form)]
    for form in forms[:1] if part.get_content_subtype() == "alternative" else forms:
        yield from form
