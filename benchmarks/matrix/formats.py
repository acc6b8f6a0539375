"""`lda tokenize` on the same IMDB reviews in every input format."""

import csv
import gzip
import html
import json
import tarfile
import textwrap
import zipfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from benchmarks.corpora import records
from benchmarks.harness import run_lda
from benchmarks.matrix import format_peers
from benchmarks.matrix.race import FOLDER, Job, peer_command

SIZES = {"small": 2000, "large": 20_000}
FEWER = {"docx": 20, "pdf": 10, "rtf": 10, "pptx": 4, "odt": 4, "epub": 4}
"""These formats get this many times fewer documents, since they are slow to write and read."""
FOLDERS = "txt", "md", "html", "docx", "pdf", "rtf", "pptx", "odt", "epub", "eml"
FILES = "lines", "lines.gz", "csv", "tsv", "jsonl", "json", "xlsx", "parquet", "zip", "tar", "mbox"
BAGS = "ldac", "uci", "mm"
PACKAGES = {
    ".pptx": {"ppt/slides/slide1.xml": "<sld><p><r><t>{}</t></r></p></sld>"},
    ".odt": {"content.xml": '<text xmlns="urn:oasis:names:tc:opendocument"><p>{}</p></text>'},
    ".epub": {
        "META-INF/container.xml": '<container><rootfile full-path="a.opf"/></container>',
        "a.opf": '<package><item id="a" href="1.xhtml"/><itemref idref="a"/></package>',
        "1.xhtml": "<html><p>{}</p></html>",
    },
}
"""Only the parts that hold text."""
MESSAGE = "From: a@example.org\nTo: b@example.org\nSubject: A review\n\n {}\n"


def cases() -> Iterator[tuple[str, Callable[[], Job]]]:
    for kind in *FOLDERS, *FILES, *BAGS:
        for size in SIZES:
            yield f"format {kind} {size}", partial(_job, size, kind)


def source(size: str, kind: str) -> Path:
    path = FOLDER / f"{size}.{kind}"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        if kind in BAGS:
            run_lda("export", source(size, "csv"), "-o", path)
        elif kind == "tar":
            with tarfile.open(path, "w") as archive:
                archive.add(source(size, "txt"), "texts")
        else:
            count = SIZES[size] // FEWER.get(kind, 1)
            _write(_reviews()[:: len(_reviews()) // count][:count], path, kind)
    return path


def _job(size: str, kind: str) -> Job:
    lines, path, out = kind.startswith("lines"), source(size, kind), FOLDER / "out.corpus"
    for file in path.iterdir() if path.is_dir() else [path]:
        file.read_bytes()  # so that whoever goes first does not wait for the disk
    return Job(
        ["tokenize", path, "-o", out, *["--lines"] * lines],
        f"tokenize({path!r}, {out!r}, lines={lines})",
        {"peer": peer_command(format_peers, path, kind)},
        routine=size == "large",  # on the small input, the peer's time is its imports
    )


@cache
def _reviews() -> list[dict]:
    rated = [row for row in records("imdb") if row.get("rating")][::2]
    return [
        {"text": " ".join(filter(str.isprintable, row["text"].split())), "rating": row["rating"]}
        for row in rated
    ]


def _write(rows: list[dict], path: Path, kind: str) -> None:
    texts = [row["text"] for row in rows]
    if kind in FOLDERS:
        path.mkdir()
        for number, text in enumerate(texts):
            _write_document(text, path / f"{number:06}.{kind}")
    elif kind.startswith("lines"):
        with (gzip.open if kind.endswith("gz") else open)(path, "wt", encoding="utf-8") as file:
            file.writelines(text + "\n" for text in texts)
    elif kind == "mbox":
        first_line = "From a@example.org Mon Jan  1 00:00:00 2001\n"
        path.write_text("\n".join(first_line + MESSAGE.format(text) for text in texts), "utf-8")
    elif kind in ("csv", "tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter="," if kind == "csv" else "\t")
            writer.writeheader()
            writer.writerows(rows)
    elif kind.startswith("json"):
        path.write_text(json.dumps(rows) if kind == "json" else "\n".join(map(json.dumps, rows)))
    elif kind in ("xlsx", "parquet"):
        import pandas

        frame = pandas.DataFrame(rows)
        (frame.to_excel if kind == "xlsx" else frame.to_parquet)(path, index=False)
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for number, text in enumerate(texts):
                archive.writestr(f"{number:06}.txt", text)


def _write_document(text: str, path: Path) -> None:
    if path.suffix == ".docx":
        import docx

        document = docx.Document()
        document.add_paragraph(text)
        document.save(path)
    elif path.suffix == ".pdf":
        from tests.text.test_sources import pdf

        plain = text.translate(dict.fromkeys(b"()\\"))
        path.write_bytes(pdf(*textwrap.wrap(plain, 80)[:48]))  # as much as fits a page
    elif path.suffix in PACKAGES:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
            for name, template in PACKAGES[path.suffix].items():
                package.writestr(name, template.format(html.escape(text)))
    elif path.suffix == ".rtf":
        plain = text.translate(dict.fromkeys(b"{}\\"))
        path.write_text(f"{{\\rtf1\\ansi {plain}\\par}}", "ascii", "ignore")
    elif path.suffix == ".html":
        path.write_text(f"<html><body><p>{html.escape(text)}</p></body></html>", "utf-8")
    else:
        path.write_text(MESSAGE.format(text) if path.suffix == ".eml" else text, "utf-8")
