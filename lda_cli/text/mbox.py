"""How mail starts, and where one message of an mbox ends."""

import re
from collections.abc import Iterable, Iterator

from lda_cli.text.streams import Stream

# A list's archive spells its senders "ann at example.org". The time tells the line from prose.
_ENVELOPE = rb"From .{0,200} \w{3},? (?:\w{3} +\d\d?|\d\d? \w{3} \d{4}) +\d\d?:\d\d"
_HEADERS = rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?"
# Delivered mail starts with one of a few headers, and sent mail with any.
_AS_MAILED = (
    rb"(?=Return-Path:|Received:|Delivered-To:|Message-ID:|MIME-Version:"
    rb"|(?=%sMessage-ID:)%sMIME-Version:)" % (_HEADERS, _HEADERS)
)
MAIL_START = rb"%s.*\n[\w-]+:|(?i:%s(?:.+\n)*?From: .*@)" % (_ENVELOPE, _AS_MAILED)
_NEXT_MESSAGE = re.compile(rb"\n(?=%s|From -?\d{0,30} ?\r?\n[\w-]+:)" % _ENVELOPE)


def messages(blocks: Iterable[bytes], stream: Stream) -> Iterator[bytes]:
    waiting: list[bytes] = []
    size, tail = 0, b""
    for block in blocks:
        *ends, rest = _NEXT_MESSAGE.split(tail + block)
        for end in ends:
            yield b"".join([*waiting, end])
            waiting, size = [], 0
        waiting.append(rest[:-500])
        tail = rest[-500:]  # the next message's first line may have begun
        stream.check_size(size := size + len(rest), "has a message of")
    yield b"".join([*waiting, tail])
