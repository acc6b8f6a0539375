"""E-mail: a message in a file, or many in an mbox. A document is its subject and its body."""

import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import parsedate_to_datetime

from lda_cli.text.decoding import as_meant, as_utf8
from lda_cli.text.markup import html_text
from lda_cli.text.streams import Stream, row_ids
from lda_cli.text.texts import Reading, Texts, folded, utf8

_NEXT_MESSAGE = re.compile(rb"\n(?=From (?:\S+ +\w{3},? (?:\w{3} +)?\d|-? ?\r?\n[\w-]+:))")


def read_mail(stream: Stream, reading: Reading) -> Iterator[Texts]:
    if not stream.head.startswith(b"From "):
        yield _document(stream.whole(), stream, reading)
        return
    for number, content in enumerate(_messages(stream)):
        texts = _document(content, stream, reading)
        texts.ids, texts.naming = row_ids(stream, number, 1), "row"
        yield texts


def _messages(stream: Stream) -> Iterator[bytes]:
    waiting: list[bytes] = []
    size, tail = 0, b""
    for block in stream.blocks():
        *ends, rest = _NEXT_MESSAGE.split(tail + block)
        for end in ends:
            yield b"".join([*waiting, end])
            waiting, size = [], 0
        waiting.append(rest[:-500])
        tail = rest[-500:]  # the next message's first line may have begun
        stream.check_size(size := size + len(rest), "has a message of")
    yield b"".join([*waiting, tail])


def _document(content: bytes, stream: Stream, reading: Reading) -> Texts:
    def text(data: bytes, charset: str | None) -> str:
        with suppress(LookupError, ValueError):
            return data.decode(reading.settings.encoding or as_meant(charset or "utf-8"))
        return as_utf8(data, stream, reading).decode()

    def header(name: str) -> str:
        value = message.get(name, "")
        with suppress(HeaderParseError):
            parts = decode_header(value)
            value = "".join(p if isinstance(p, str) else text(p, charset) for p, charset in parts)
        if name == "date":
            with suppress(ValueError, OverflowError):
                return parsedate_to_datetime(str(value)).isoformat()
        return " ".join(str(value).split())

    message = message_from_bytes(content.removeprefix(b"\xef\xbb\xbf"))
    pieces = [header("subject")]
    for part in _bodies(message):
        body = text(part.get_payload(decode=True) or b"", part.get_content_charset())  # type: ignore[arg-type]
        is_page = part.get_content_subtype() == "html"
        pieces.append(html_text(utf8(body), stream, reading) if is_page else body)
    fields = {name: [header(folded(name))] for name in reading.fields if folded(name) in message}
    return Texts(stream.shown, [stream.name], [utf8("\n".join(pieces))], fields=fields)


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
