"""Fields that come from outside a document: its path, or a table of metadata."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from lda_cli.errors import LdaError
from lda_cli.text.formats import TABLES, format_of
from lda_cli.text.settings import InputSettings
from lda_cli.text.streams import READ_ERRORS, Stream
from lda_cli.text.tables import Rows, column_of, tidied
from lda_cli.text.texts import NotTextError, Reading, Texts, few, matching
from lda_cli.text.walk import portable, unreadable

log = logging.getLogger(__name__)
FOLDER = "folder"
ID_NAMES = (
    "id", "doc id", "document id", "docid", "file", "filename", "file name", "path", "document",
    "doc", "name",
)  # fmt: skip


def path_field_names(settings: InputSettings) -> list[str]:
    if not settings.path_pattern:
        return [FOLDER]
    import regex

    return [*regex.compile(settings.path_pattern).groupindex, FOLDER]


def add_path_fields(texts: Texts, stream: Stream, reading: Reading) -> None:
    """A table's own column comes first."""
    for name in reading.fields:
        own = matching(name, path_field_names(reading.settings))
        if own and name not in texts.fields and (value := _path_field(own, stream, reading)):
            texts.fields[name] = [value] * len(texts.ids)


def _path_field(name: str, stream: Stream, reading: Reading) -> str | None:
    if pattern := reading.settings.path_pattern:
        import regex

        compiled = regex.compile(pattern)
        if name in compiled.groupindex:
            found = compiled.search(stream.name) or compiled.search(portable(stream.shown))
            return found[name] if found else None
    return None if stream.piped else portable(Path(os.path.abspath(stream.shown)).parent.name)  # noqa: PTH100


class Metadata:
    """The wanted fields of a table, by id. A file is also known by its name, or by its stem."""

    def __init__(self, path: Path, settings: InputSettings, wanted: Sequence[str]) -> None:
        self._path = path
        self._rows: dict[str, int] = {}
        self._values: dict[str, list[str]] = {}
        self._owners: dict[int, str] = {}
        self._key = ""
        self._matched, self._missed, self._example = 0, 0, ""
        self.columns: dict[str, None] = {}
        try:
            with path.open("rb") as file:
                self._read(
                    Stream(path.name, str(path), file, str(path), piped=not path.is_file()),
                    settings,
                    wanted,
                )
        except READ_ERRORS as error:
            raise unreadable(str(path), error) from None
        except NotTextError:
            raise LdaError(f"{path} is not a table; give --metadata CSV, JSON or xlsx") from None
        if not self._rows:
            raise LdaError(f"{path} has no rows; give --metadata a row for each document")
        self.names = [name for name in wanted if matching(name, self.columns) is not None]

    def _read(self, stream: Stream, settings: InputSettings, wanted: Sequence[str]) -> None:
        stream = stream.decompressed()
        keys = (settings.id_column, *ID_NAMES) if settings.id_column else ID_NAMES
        own = Reading(InputSettings(text_column=keys, header=True), tuple(wanted))
        for rows in TABLES.get(format_of(stream, own.settings), TABLES["csv"])(stream, own):
            if rows.size:
                named = (matching(key, rows.names) for key in keys)
                self._key = self._key or next(filter(None, named), rows.names[0])
                self._add(rows, wanted)

    def _add(self, rows: Rows, wanted: Sequence[str]) -> None:
        self.columns |= dict.fromkeys(rows.names)
        keys = list(map(_as_id, column_of(rows, self._key)))
        for key in filter(None, keys):
            if key in self._rows:
                raise LdaError(
                    f"{self._path} repeats the id {key} in its column {self._key}; keep one row, "
                    "or choose another column with --id-column"
                )
            self._rows[key] = len(self._rows)
        for name in wanted:
            cells = zip(keys, column_of(rows, name), strict=True)
            self._values.setdefault(name, []).extend(tidied(cell) for key, cell in cells if key)

    def join(self, ids: Sequence[str], files: Sequence[str], fields: dict[str, list[str]]) -> None:
        """Fills in the values that the documents lack. A column's id has no file."""
        rows = list(map(self._row, ids, files))
        missed = rows.count(None)
        self._matched, self._missed = self._matched + len(rows) - missed, self._missed + missed
        self._example = self._example or (ids[rows.index(None)] if missed else "")
        for name in self.names:
            values, own = self._values[name], fields.get(name) or [""] * len(ids)
            fields[name] = [
                value or ("" if row is None else values[row])
                for value, row in zip(own, rows, strict=True)
            ]

    def _row(self, name: str, file: str) -> int | None:
        key = next(filter(self._rows.__contains__, chain([_as_id(name)], _names_of(file))), None)
        if key is None:
            return None
        row = self._rows[key]
        if file and (owner := self._owners.setdefault(row, file)) != file:
            raise LdaError(
                f"the id {key} in {self._path} fits both {owner} and {file}; give its path there"
            )
        return row

    def check(self) -> None:
        if not self._matched:
            listed = few(list(self._rows), 2)
            raise LdaError(
                f"{self._path} matches no document: its column {self._key} has {listed}, and the "
                f"documents have ids such as {self._example}; correct it, or give --id-column"
            )
        if self._missed:
            log.warning(
                f"{self._path} has no row for {self._missed:,} of the documents, "
                f"such as {self._example}"
            )


def _names_of(file: str) -> Iterator[str]:
    """Each end of its path from the longest down, with its suffix and without."""
    parts = portable(file).split("/")
    for tail in ("/".join(parts[first:]) for first in range(len(parts))):
        yield tail
        yield re.sub(r"\.[a-zA-Z]\w{0,7}(\.(gz|bz2|xz))?$", "", tail)


def _as_id(key: str) -> str:
    return tidied(key).replace("\\", "/").removeprefix("./")
