"""Fetches a folder's small files and the text of its PDFs while earlier files are being read."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path

from lda_cli.kernels import _intake
from lda_cli.text import limits
from lda_cli.text.ahead import Processes, in_order
from lda_cli.text.pdf import pdf_texts
from lda_cli.text.streams import HEAD_BYTES

GROUP_FILES = 256
GROUP_PDF_BYTES = 1 << 16
"""Enough to be worth another process."""
MOST_FETCHERS = 16

Found = tuple[str, str]
Fetched = tuple[str, str, bytes | None, str | None]
"""A file's name and path, its content if it is small, and its text if it is a PDF."""


def fetched(files: Iterable[Found], threads: int) -> Iterator[Fetched]:
    def fetch(job: tuple[list[Found], list[str]]) -> list[Fetched]:
        group, pdfs = job
        paths = os.fsencode("\0".join(path for _, path in group))
        contents = _intake.small_files(paths, len(group), HEAD_BYTES)
        texts = processes.call(pdf_texts, pdfs) if pdfs and threads > 1 else None
        found = dict(zip(pdfs, texts or (), strict=False))
        return [
            (*each, data, found.get(each[1])) for each, data in zip(group, contents, strict=True)
        ]

    with closing(Processes()) as processes:
        yield from chain.from_iterable(in_order(fetch, _groups(files), min(threads, MOST_FETCHERS)))


def _groups(files: Iterable[Found]) -> Iterator[tuple[list[Found], list[str]]]:
    """Runs of files, each with the paths of those PDFs that another process should read."""
    group: list[Found] = []
    pdfs, size = [], 0
    for name, path in files:
        group.append((name, path))
        if name.endswith((".pdf", ".PDF")) and (own := _size(path)) <= limits.WHOLE_BYTES:
            pdfs.append(path)
            size += own
        if len(group) == GROUP_FILES or size >= GROUP_PDF_BYTES:
            yield group, pdfs
            group, pdfs, size = [], [], 0
    if group:
        yield group, []


def _size(path: str) -> int:
    try:
        return Path(path).stat().st_size
    except OSError:
        return 0  # reading it in its turn will say what is wrong
