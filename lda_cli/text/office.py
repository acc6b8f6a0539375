"""Documents that are zip files of XML: Word, PowerPoint, OpenDocument and EPUB."""

import posixpath
import re
import zipfile
from typing import IO
from urllib.parse import unquote
from xml.etree import ElementTree

from lda_cli.text.markup import html_text
from lda_cli.text.streams import Stream, broken
from lda_cli.text.texts import Reading

_XML_PARTS = re.compile(r"word/document\d*\.xml|ppt/slides/slide\d+\.xml|content\.xml")
_BREAKS = {"p", "h", "br", "cr", "tab", "s", "line-break", "noBreakHyphen"}
_UNSEEN = {
    "Fallback", "moveFrom", "tracked-changes", "annotation", "binary-data", "note-citation", "notes"
}  # fmt: skip
_FAULTS = zipfile.BadZipFile, SyntaxError, RuntimeError, ValueError, LookupError
_BOOK = "META-INF/container.xml"
_LOCKS = "META-INF/encryption.xml"


def office_text(stream: Stream, reading: Reading) -> str:
    with stream.seekable() as file:
        package = _opened_zip(stream, file, "Word or similar")
        names = sorted(package.namelist(), key=_by_number)
        try:
            pages = _chapters(package) if _BOOK in names else []
            texts = [_xml_text(package.read(name)) for name in filter(_XML_PARTS.fullmatch, names)]
            texts += [html_text(_shown(package.read(name)), stream, reading) for name in pages]
            if not texts:
                raise ValueError("it has no part with text")
        except _FAULTS as error:
            raise broken(stream, "Word or similar", error) from None
    return "\n".join(texts)


def check_workbook(stream: Stream, file: IO[bytes]) -> None:
    """Against the limits. OpenDocument also packs, by counting equal cells and rows."""
    package = _opened_zip(stream, file, "spreadsheet")
    if "content.xml" in package.namelist():
        size = in_row = 0
        try:
            for _, node in ElementTree.iterparse(package.open("content.xml")):
                if node.tag.endswith("table-cell"):
                    in_row += _repeats(node) * sum(map(len, node.itertext()))
                elif node.tag.endswith("}table-row"):
                    size, in_row = size + _repeats(node) * in_row, 0
                    node.clear()
        except _FAULTS as error:
            raise broken(stream, "spreadsheet", error) from None
        stream.allowance().spend(size)
        stream.check_size(size, "unpacks to")
    file.seek(0)


def _repeats(node: ElementTree.Element) -> int:
    return max([1, *(int(count) for key, count in node.items() if key.endswith("-repeated"))])


def _opened_zip(stream: Stream, file: IO[bytes], kind: str) -> zipfile.ZipFile:
    """One that is unpacked whole, once its size is known to be within the limits."""
    try:
        package = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise broken(stream, kind, error) from None
    size, budget = sum(member.file_size for member in package.infolist()), stream.allowance()
    budget.packed += 0 if stream.depth else file.seek(0, 2)
    budget.spend(size)
    stream.check_size(size, "unpacks to")
    return package


def _chapters(package: zipfile.ZipFile) -> list[str]:
    """A book's pages, in reading order."""

    def listed(part: str, tag: str) -> list[dict[str, str]]:
        root = ElementTree.fromstring(package.read(part))
        return [node.attrib for node in root.iterfind(f".//{{*}}{tag}")]

    if not (roots := listed(_BOOK, "rootfile")):
        raise ValueError("it has no list of pages")
    index = roots[0]["full-path"]
    paths = {
        item["id"]: posixpath.normpath(posixpath.join(index, "..", unquote(item["href"])))
        for item in listed(index, "item")
        if "html" in item.get("media-type", "html")
    }
    order = dict.fromkeys(each["idref"] for each in listed(index, "itemref"))
    pages = list(dict.fromkeys(paths[name] for name in order if name in paths))
    locks = listed(_LOCKS, "CipherReference") if _LOCKS in package.namelist() else []
    if {unquote(lock["URI"]) for lock in locks}.intersection(pages):
        raise ValueError("its pages are encrypted")
    return pages


def _xml_text(content: bytes) -> str:
    """Paragraphs alone would miss tables and text boxes."""
    root = ElementTree.fromstring(content)
    has_runs = "opendocument" not in root.tag
    may_hide = b"vanish" in content
    for node in list(root.iter()):
        name = node.tag.rpartition("}")[2]
        if has_runs:
            node.text, node.tail = node.text if name == "t" else None, None
        if name in _UNSEEN or (may_hide and name == "r" and _is_hidden(node)):
            node[:], node.text = [], None
        elif name in _BREAKS:
            # At both ends, since a text box or a note lies inside another paragraph.
            node.text, node.tail = f"\n{node.text or ''}", f"\n{node.tail or ''}"
    return re.sub(r"\n\n+", "\n", "".join(root.itertext()).strip())


def _is_hidden(run: ElementTree.Element) -> bool:
    mark = run.find("{*}rPr/{*}vanish")
    return mark is not None and not {"0", "false", "off"} & set(mark.attrib.values())


def _shown(page: bytes) -> bytes:
    """Without its title, which is often the name of its file.

    An HTML parser would take all that follows XML's <title/> or <script/> for its content.
    """
    return re.sub(rb"<(?:title|script|style)\b[^<>]*/>|<title>[^<>]*</title>", b"", page)


def _by_number(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name)
