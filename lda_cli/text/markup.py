"""The text of HTML and Markdown."""

import re
from collections import Counter

from lda_cli.text import limits
from lda_cli.text.decoding import as_utf8, is_utf8
from lda_cli.text.streams import Stream
from lda_cli.text.texts import Reading, UnreadableError

_FRONT_MATTER = re.compile(rb"\A(---|\+\+\+)[ \t]*\n[\w-]+[ \t]*[:=].*?\n\1[ \t]*\n", re.DOTALL)
# Each has a mark that is far quicker to look for.
_MARKDOWN = [
    (b"](", re.compile(rb"\]\([^()\s]{0,2000}(?: \"[^\"\n]{0,200}\")?\)")),  # a link's target
    (b"][", re.compile(rb"\]\[[^\[\]\n]{0,200}\]")),  # a reference
    (b"]:", re.compile(rb"(?m)^ {0,3}\[[^\[\]\n]{1,200}\]: .*")),  # its target
    (b"```", re.compile(rb"(?m)^ {0,3}```.*")),  # a fence and the name of its language
    (b"~~~", re.compile(rb"(?m)^ {0,3}~~~.*")),
    (b"<!--", re.compile(rb"(?s)<!--(?:(?!<!--).){0,5000}?-->")),
]
_UNSEEN = re.compile(rb"<(script|style|template|noscript|svg|nav)\b", re.IGNORECASE)
_INLINE_TAG = re.compile(
    rb"</?(?:a|abbr|b|bd[io]|cite|code|del|dfn|em|font|i|ins|kbd|mark|q|s|samp|small|span|strong"
    rb"""|sub|time|tt|u|var|wbr)(?=[\s/>])(?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+>""",
    re.IGNORECASE,
)
_NESTING_TAG = re.compile(
    rb"<(/?)(?!(?:a|area|br|col|d[dt]|hr|img|input|li|link|meta|option|p|source|t[dhr]|wbr)\b)"
    rb"([a-z][\w-]*+)(?![^<>]*+(?<=/)>)"
)


def markdown_text(part: bytes, is_first: bool) -> bytes:
    if b"\r" in part:
        part = part.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    part = _FRONT_MATTER.sub(b"", part) if is_first else part
    for mark, pattern in _MARKDOWN:
        part = pattern.sub(b" ", part) if mark in part else part
    return part


def html_text(source: bytes, stream: Stream, reading: Reading) -> str:
    from selectolax.lexbor import LexborHTMLParser

    if not is_utf8(source):
        from bs4.dammit import EncodingDetector

        declared = EncodingDetector.find_declared_encoding(source, is_html=True)
        source = as_utf8(source, stream, reading, declared)
    # Every tag that is left parts the words on its two sides.
    source = _INLINE_TAG.sub(b"", source)
    if source.count(b"<") > limits.HTML_DEPTH and _depth(source) > limits.HTML_DEPTH:
        raise UnreadableError(
            f"{stream.shown} nests elements over {limits.HTML_DEPTH:,} deep, which is the limit; "
            "read it with --input-format text"
        )
    page = LexborHTMLParser(source)
    page.strip_tags(sorted({name.decode().lower() for name in _UNSEEN.findall(source)}))
    return "\n".join(filter(None, map(str.strip, page.text(separator="\n").split("\n"))))


def _depth(page: bytes) -> int:
    opened: Counter[bytes] = Counter()
    depth = deepest = 0
    for closes, name in _NESTING_TAG.findall(page.lower()):
        step = -min(opened[name], 1) if closes else 1
        opened[name] += step
        deepest = max(deepest, depth := depth + step)
    return deepest
