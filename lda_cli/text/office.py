"""Documents that are zip files of XML: Word, PowerPoint, OpenDocument and EPUB."""

import re
import zipfile
from typing import IO
from xml.etree import ElementTree

from lda_cli.text.markup import html_text
from lda_cli.text.streams import Stream, broken
from lda_cli.text.texts import Reading

_XML_PARTS = re.compile(r"word/document\d*\.xml|ppt/slides/slide\d+\.xml|content\.xml")
_BREAKS = {"p", "h", "br", "cr", "tab", "s", "line-break", "noBreakHyphen"}
_UNSEEN = {"Fallback", "moveFrom", "tracked-changes", "annotation", "binary-data"}


def office_text(stream: Stream, reading: Reading) -> str:
    with stream.seekable() as file:
        package = opened_zip(stream, file, "Word or similar")
        names = sorted(package.namelist(), key=_by_number)
        is_book = "META-INF/container.xml" in names
        pages = [name for name in names if is_book and name.endswith(("html", "htm"))]
        try:
            texts = [_xml_text(package.read(name)) for name in filter(_XML_PARTS.fullmatch, names)]
            texts += [html_text(_closed(package.read(name)), stream, reading) for name in pages]
            if not texts:
                raise ValueError("it has no part with text")
        except (zipfile.BadZipFile, SyntaxError, RuntimeError, ValueError, LookupError) as error:
            raise broken(stream, "Word or similar", error) from None
    return "\n".join(texts)


def opened_zip(stream: Stream, file: IO[bytes], kind: str) -> zipfile.ZipFile:
    """One that is unpacked whole, once its size is known to be within the limits."""
    try:
        package = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise broken(stream, kind, error) from None
    size, budget = sum(member.file_size for member in package.infolist()), stream.allowance()
    budget.packed += 0 if stream.depth else file.seek(0, 2)
    budget.spend(size)
    stream.check_size(size, "unpacks to")
    file.seek(0)
    return package


def _xml_text(content: bytes) -> str:
    """Paragraphs alone would miss tables and text boxes."""
    root = ElementTree.fromstring(content)
    has_runs = "opendocument" not in root.tag
    for node in list(root.iter()):
        name = node.tag.rpartition("}")[2]
        if name in _UNSEEN:
            node[:], node.text = [], None
        elif has_runs:
            node.text = "\n" if name in _BREAKS else node.text if name == "t" else None
            node.tail = None
        elif name in _BREAKS:
            node.text = f"\n{node.text or ''}"
    return "".join(root.itertext()).strip()


def _closed(page: bytes) -> bytes:
    """An HTML parser would take all that follows XML's <title/> or <script/> for its content."""
    return re.sub(rb"<(?:title|script|style)\b[^<>]*/>", b"", page)


def _by_number(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)
