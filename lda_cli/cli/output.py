"""Writes a command's result as a table, TSV, CSV, JSON or JSON Lines."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO

import click
import msgspec

from lda_cli.cli.options import PATH
from lda_cli.cli.tables import Row, Screen, Table, cell_text
from lda_cli.errors import UsageError
from lda_cli.files.cells import csv_cell, saved_tsv_cell, tsv_cell
from lda_cli.files.outputs import open_output

FORMATS = ("table", "tsv", "csv", "json", "jsonl")
SUFFIXES = {"ndjson": "jsonl"}
UNWRITTEN_SUFFIXES = (
    *("model", "corpus", "xlsx", "xls", "ods", "parquet", "npz"),
    *("gz", "xz", "zip", "html", "pdf", "docx"),
)
"""TSV under one of these names would be a broken file."""
DELIMITED = {"tsv": ("\t", saved_tsv_cell), "csv": (",", csv_cell)}

format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Default: from the -o suffix, else a table on a terminal and TSV in a pipe.",
)
names_option = click.option(
    "--names", type=PATH, metavar="FILE", help="Topic names, as lines like `0: Rivers`."
)


def output_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds -o and --format, as the keywords `output` and `output_format`."""
    function = format_option(function)
    return click.option("-o", "--output", type=PATH, metavar="FILE", help="Write here.")(function)


def is_terminal(output: Path | None) -> bool:
    return output in (None, Path("-")) and sys.stdout.isatty()


def chosen_format(output_format: str | None, output: Path | None) -> str:
    suffix = output.suffix.lower().lstrip(".") if output else ""
    suffix = SUFFIXES.get(suffix, suffix)
    if output_format is None and suffix in UNWRITTEN_SUFFIXES:
        raise UsageError(f"{output}: this command writes no .{suffix} files; use .csv or .json")
    if output_format or suffix in FORMATS:
        return output_format or suffix
    return "table" if is_terminal(output) else "tsv"


def destination(output: Path | None) -> AbstractContextManager[BinaryIO]:
    return open_output(output or Path("-"))


def write_rows(
    rows: Sequence[Row],
    output: Path | None,
    output_format: str | None,
    whole: Any = None,
    table: Callable[[], Table] | None = None,
) -> None:
    """Rows that share their keys.

    JSON is `whole` where that is given, and else their list. `table` makes a view for people.
    """
    kind = chosen_format(output_format, output)
    with destination(output) as file:
        if kind == "json":
            encoded = msgspec.json.encode(rows if whole is None else whole)
            file.write(msgspec.json.format(encoded) + b"\n")
        elif kind == "table":
            file.write((table() if table else Table(rows)).drawn(Screen(is_terminal(output))))
        else:
            RowStream(file, kind).write(rows)


class RowStream:
    """Writes rows a batch at a time, in any format but the table."""

    def __init__(self, file: BinaryIO, kind: str) -> None:
        self._file, self._kind, self._started = file, kind, False
        self.before, self.after = (",\n", "") if kind == "json" else ("", "\n")
        """What goes around each row."""
        self._separator, self._cell = DELIMITED.get(kind, DELIMITED["tsv"])
        if kind == "tsv" and not file.seekable():
            self._cell = tsv_cell  # a program reads a pipe, and needs ids as they are

    def write(self, rows: Sequence[Row]) -> None:
        if self._kind in DELIMITED:
            lines = [self.cells(row.values()) for row in rows]
        else:
            lines = [msgspec.json.encode(row).decode() for row in rows]
        if rows:
            text = self.before + (self.after + self.before).join(lines) + self.after
            self.write_runs(rows[0], [memoryview(text.encode())])

    def write_runs(self, columns: Iterable[str], runs: list[memoryview]) -> None:
        """Runs of rows that are already text."""
        if not self._started and self._kind in DELIMITED:
            self._file.write(f"{self.cells(columns)}\n".encode())
            self._started = True
        elif not self._started and self._kind == "json" and runs:
            self._file.write(b"[")
            self._started, runs = True, [runs[0][1:], *runs[1:]]
        self._file.writelines(runs)
        self._file.flush()

    def cells(self, values: Iterable[Any]) -> str:
        separator, cell = self._separator, self._cell
        return separator.join([cell(v) if isinstance(v, str) else cell_text(v, 7) for v in values])

    def finish(self) -> None:
        if self._kind == "json":
            self._file.write(b"\n]\n" if self._started else b"[]\n")
