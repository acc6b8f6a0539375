"""Keeps an output from taking the place of another kind of file, as `-o texts/*.txt` would."""

import sys
from pathlib import Path

from lda_cli.errors import UsageError
from lda_cli.files.storage import Container, is_container

SUFFIXES = (
    *("model", "corpus", "txt", "md", "html", "pdf", "docx", "csv", "tsv", "json", "jsonl"),
    *("eml", "mbox", "rtf", "odt", "pptx", "epub", "xlsx", "parquet"),
    *("yaml", "yml", "zip", "gz", "py"),
)


def names_another_kind(path: Path, kind: str) -> bool:
    """Whether its suffix is one that is known, and not `kind`."""
    suffix = path.suffix[1:].lower()
    return suffix != kind and suffix in SUFFIXES


def check_kind(path: Path | None, kind: str) -> None:
    """Fails unless a `kind` of container, `model` or `corpus`, can go to `path` without harm."""
    if path == Path("-") and sys.stdout.isatty():
        raise UsageError(f"a {kind} file is not for a terminal; give -o a file")
    if not (path and names_another_kind(path, kind) and path.is_file() and path.stat().st_size):
        return
    if not is_container(path) or Container(path).kind != kind:
        raise UsageError(
            f"{path} is not a {kind} file, and would be lost; "
            f"give -o another name, such as {path.stem}.{kind}"
        )
