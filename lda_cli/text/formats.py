"""Tells a file's format, the same whether the file was named or found."""

import re
from collections.abc import Callable, Iterator

from lda_cli.files.storage import MAGIC
from lda_cli.text import grids, prose, records
from lda_cli.text.bags import bag_format
from lda_cli.text.headers import has_header
from lda_cli.text.mbox import MAIL_START
from lda_cli.text.settings import InputSettings
from lda_cli.text.streams import Stream, suffix_of
from lda_cli.text.tables import TEXT_NAMES, Rows
from lda_cli.text.texts import Reading, Texts, folded, matching

PROSE: dict[str, Callable[[Stream, Reading], Iterator[Texts]]] = {
    "text": prose.read_text,
    "markdown": prose.read_markdown,
    "html": prose.read_html,
    "pdf": prose.read_pdf,
    "office": prose.read_office,
    "rtf": prose.read_rtf,
    "mail": prose.read_mail,
}
TABLES: dict[str, Callable[[Stream, Reading], Iterator[Rows]]] = {
    "csv": grids.csv_rows,
    "tsv": grids.tsv_rows,
    "json": records.json_rows,
    "jsonl": records.json_rows,
    "xlsx": grids.workbook_rows,
    "parquet": grids.parquet_rows,
}

_SUFFIXES = {
    "markdown": "md markdown mdown mdx rmd qmd",
    "html": "html htm xhtml",
    "pdf": "pdf",
    "office": "docx docm pptx odt odp epub",
    "mail": "eml emlx mbox mht mhtml",
    "csv": "csv",
    "tsv": "tsv tab",
    "json": "json jsonl ndjson",
    "xlsx": "xlsx xlsm xlsb xls ods",
    "parquet": "parquet",
    "ldac": "ldac lda-c",
    "zip": "zip",
    "tar": "tar",
    "unsupported": "doc ppt pages numbers msg 7z rar zst",
    "binary": (
        "png jpg jpeg gif bmp tif tiff webp heic ico svg psd eps mp3 wav flac ogg m4a mp4 mov avi "
        "mkv webm jar whl npz pkl pickle"
    ),
}
_BY_SUFFIX = {suffix: kind for kind, listed in _SUFFIXES.items() for suffix in listed.split()}
_STARTS = re.compile(
    rb"(?P<pdf>%PDF-\d)|(?P<zip>PK\x03\x04|PK\x05\x06)|(?P<parquet>PAR1\x15)"
    rb"|(?P<binary>\x89PNG|\xff\xd8\xff|GIF8[79]a|\x7fELF)|(?P<rtf>(?:\xef\xbb\xbf)?{\\rtf)"
    rb"|(?P<container>" + re.escape(MAGIC) + rb")"
    rb"|(?P<html>(?:\xef\xbb\xbf)?\s{0,99}(?i:<!doctype html|<html[\s>]))"
    rb"|(?P<mail>" + MAIL_START + rb")"
)
_OFFICE = re.compile(rb"\[Content_Types\]\.xml|_rels/|docProps/|word/|xl/|ppt/|mimetype")
_OFFICE_KIND = re.compile(
    rb"(?P<xlsx>xl/work|opendocument\.spreadsheet)"
    rb"|(?P<office>word/document|ppt/|opendocument\.(?:text|presentation)|epub\+zip)"
)
_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?{\s*"[^"\n]*"\s*:|\s*\[\s*"')


def format_of(stream: Stream, settings: InputSettings) -> str:
    head, named = stream.head, _BY_SUFFIX.get(suffix_of(stream.name))
    evident = _evident_format(head)
    if named == "unsupported" and b"\0" not in head:
        named = None  # plain text may be called .doc or .msg
    if named == "xlsx" and stream.name.lower().endswith(".xls") and b"\t" in head[:500]:
        named = named if head.startswith((b"\xd0\xcf", b"PK")) else "tsv"  # as web sites export
    if evident in ("container", "tar") or (evident == "zip" and named in (None, "zip")):
        return evident
    if "binary" in (named, evident):
        return "binary"
    if settings.input_format != "auto":
        return settings.input_format
    if evident in ("html", "mail") and (named in ("markdown", "csv", "tsv") or settings.lines):
        evident = None
    if named == "unsupported" or evident in (None, "zip"):
        evident = named
    if evident or settings.lines:
        return evident or "text"
    return bag_format(head) or _table_format(stream, settings) or "text"


def _evident_format(head: bytes) -> str | None:
    start = _STARTS.match(head)
    if start is None:
        return "tar" if head[257:262] == b"ustar" and b"\0" in head else None
    if start.lastgroup == "zip" and _OFFICE.match(head, 30):
        return inside.lastgroup if (inside := _OFFICE_KIND.search(head)) else "zip"
    return start.lastgroup


def _plainly_a_table(stream: Stream) -> str | None:
    """JSON Lines with a key for text, or a spreadsheet's tabs under a header that names it."""
    if b"\t" not in stream.head[:200] and not stream.head.startswith(b'{"'):
        return None
    first, second, *_ = *stream.start().decode(errors="ignore").split("\n", 2), ""
    if first.startswith('{"') and first.rstrip().endswith("}"):
        return "json" if {*re.findall(r'"(\w+)": ?"', first.lower())} & {*TEXT_NAMES} else None
    is_grid = "\t" in first and "\t" in second
    return "tsv" if is_grid and has_header(first, TEXT_NAMES) else None


def _table_format(stream: Stream, settings: InputSettings) -> str | None:
    """A pipe has no name to go by, and a spreadsheet may be saved as .txt."""
    if not (stream.piped or settings.text_column):
        return _plainly_a_table(stream)
    if _JSON.match(stream.head):
        return "json"
    start = stream.start().decode(errors="ignore")
    if not stream.piped:
        return "csv" if has_header(start, settings.text_column) else None
    first = start.partition("\n")[0]
    # A config's text column must not turn a sentence in a pipe into a header.
    is_sentence = " " in first.strip() and not re.search(r"[,;|]\S|\t", first)
    columns = settings.text_column
    if columns and (not is_sentence or matching(first, columns) or has_header(start, columns)):
        return "csv"
    is_table = settings.header is not None or folded(first) == "text"
    names = [*TEXT_NAMES, settings.id_column or "id", *settings.keep_fields]
    return "csv" if is_table or has_header(first, names) else None
