"""Makes a document of each row of a table, whatever the table's format."""

import datetime
import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lda_cli.errors import LdaError
from lda_cli.text.settings import NO_COLUMN
from lda_cli.text.streams import Stream, row_ids
from lda_cli.text.texts import NotTextError, Reading, Texts, UnreadableError, few, folded, matching

BODY_NAMES = ("text", "body", "content", "contents", "full text")
TEXT_NAMES = (
    *BODY_NAMES, "document", "article", "abstract", "review",
    "comment", "message", "tweet", "post", "sentence", "paragraph", "speech", "transcript",
    "description", "response", "answer", "feedback", "texte", "texto", "testo", "tekst", "inhalt",
    "текст", "文本", "内容", "正文", "本文",
)  # fmt: skip
SAMPLE_ROWS = 500
MOST_COLUMNS = 1000
"""Those that the text is looked for in."""
LABEL_WORDS = 3
TITLE_WORDS = 20
_WORD_START = re.compile(r"(?<!\S)[^\W\d_]")
_UNSPACED = "[\u0e00-\u9fff]"


class Rows(NamedTuple):
    """Some rows of a table."""

    names: Sequence[str]
    size: int
    column: Callable[[str], list[str]]
    fixed: bool = True
    """Whether later rows have just these names."""


def cell_text(value: Any) -> str:
    """A cell as a person would have typed it."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):  # a message, or a piece of rich text, is its text alone
        value = [value[key] for key in ("text", "content") if key in value] or [*value.values()]
    if isinstance(value, list | tuple | np.ndarray):
        return " ".join(map(cell_text, value))
    if value is None or type(value).__name__ == "NAType" or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if (
        isinstance(value, datetime.datetime)
        and value.time() == datetime.time()
        and not value.tzinfo
    ):
        return value.date().isoformat()
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def tidied(cell: str) -> str:
    """An id or a field's value, so that what looks the same is the same."""
    return unicodedata.normalize("NFC", cell.strip())


def table_texts(table: Iterable[Rows], stream: Stream, reading: Reading) -> Iterator[Texts]:
    done = 0
    text_names: Sequence[str] = ()
    id_name = None
    for rows in table:
        if not rows.size:
            continue
        if not text_names:
            if stream.found and _holds_no_text(rows, stream, reading):
                raise NotTextError("table with no text")
            text_names = _text_columns(rows, stream, reading)
            id_name = _id_column(rows, stream, reading)
            for name in reading.required_fields if rows.fixed else ():
                if matching(name, reading.other_fields) is None:
                    required(rows, name, stream, "to keep as a field", reading.other_fields)
        columns = [column_of(rows, name) for name in text_names]
        texts = columns[0] if len(columns) == 1 else map("\n".join, zip(*columns, strict=True))
        ids = row_ids(stream, done, rows.size)
        if id_name:
            given = column_of(rows, id_name)
            ids = [tidied(each) or made for each, made in zip(given, ids, strict=True)]
        fields = {
            name: list(map(tidied, column_of(rows, name)))
            for name in reading.fields
            if matching(name, rows.names) is not None
        }
        encoded = [text.encode("utf-8", "replace") for text in texts]
        yield Texts(stream.shown, ids, encoded, "column" if id_name else "row", fields)
        done += rows.size


def column_of(rows: Rows, name: str) -> list[str]:
    """Empty where the rows lack it. Records may spell one key in several ways."""
    names = [each for each in rows.names if folded(each) == folded(name)]
    names.sort(key=lambda each: each != name)
    values = rows.column(names[0]) if names else [""] * rows.size
    for other in () if rows.fixed else names[1:]:
        values = [a or b for a, b in zip(values, rows.column(other), strict=True)]
    return values


def required(
    rows: Rows, name: str, stream: Stream, purpose: str, others: Sequence[str] = ()
) -> str:
    if (found := matching(name, rows.names)) is None:
        choices = few([*dict.fromkeys([*rows.names, *others])], 40)
        raise LdaError(f"{stream.shown} has no column {name} {purpose}; choose from {choices}")
    if rows.names.count(found) > 1:
        raise LdaError(f"{stream.shown} has two columns named {found}; rename one")
    return found


def _holds_no_text(rows: Rows, stream: Stream, reading: Reading) -> bool:
    """Whether a table has only numbers and labels, or tells about the files beside it."""
    named = {*TEXT_NAMES, *map(folded, [*reading.settings.text_column, *reading.usual_columns])}
    if named.intersection(map(folded, rows.names)) or len(rows.names) > MOST_COLUMNS:
        return False
    columns = [rows.column(name)[:SAMPLE_ROWS] for name in rows.names]
    if stream.path and not stream.depth and not reading.settings.text_column:
        files = (cells[0] for cells in columns if cells[0].endswith((".txt", ".pdf", ".docx")))
        if any(os.path.isfile(Path(stream.path).parent / name) for name in files):  # noqa: PTH113
            return all(wordiness(cells) < TITLE_WORDS for cells in columns)
    label = 0 if len(columns) == 1 else LABEL_WORDS
    return all(wordiness([cell]) <= label for cells in columns for cell in set(cells))


def _id_column(rows: Rows, stream: Stream, reading: Reading) -> str | None:
    name = reading.settings.id_column
    if name is None or (name.lower() == NO_COLUMN and matching(name, rows.names) is None):
        return None if name else matching("id", rows.names)
    if reading.settings.metadata and matching(name, rows.names) is None:
        return matching("id", rows.names)  # the name is the metadata's
    return required(rows, name, stream, "for --id-column")


def _text_columns(rows: Rows, stream: Stream, reading: Reading) -> list[str]:
    given, obvious = reading.settings.text_column, _obvious_text(rows)
    if not given and all(matching(name, rows.names) for name in reading.usual_columns):
        given = reading.usual_columns
    if given and [matching(name, rows.names) for name in given] != [obvious]:
        reading.chosen_columns = given
    if not given and obvious is not None:
        given = (obvious,)
    if not given:
        raise UnreadableError(
            f"{stream.shown} has no obvious column of text; give --text-column one of "
            f"{few(rows.names, 40)}"
        )
    return [required(rows, name, stream, "for --text-column") for name in given]


def _obvious_text(rows: Rows) -> str | None:
    """A column named text, or one far wordier than the rest, or the only one with a usual name."""
    if (named := matching("text", rows.names)) is not None or len(rows.names) == 1:
        return named or rows.names[0]
    bodies = [name for name in rows.names if folded(name) in BODY_NAMES]
    if len(bodies) == 1 and rows.size == 1:  # a file for each record must not go by its lengths
        return bodies[0]
    words = {name: wordiness(rows.column(name)[:SAMPLE_ROWS]) for name in rows.names[:MOST_COLUMNS]}
    if len(words) < 2:
        return next(iter(words), None)
    best, *others = sorted(words, key=words.__getitem__, reverse=True)
    if words[best] >= max(3, 3 * words[others[0]]):
        return best
    usual = [name for name in words if folded(name) in TEXT_NAMES]
    return best if usual == [best] else None


def wordiness(cells: Sequence[str]) -> float:
    """About how many words a cell has. Scripts with no spaces count a word for two characters."""
    words = 0.0
    for cell in cells:
        unspaced = 0 if cell.isascii() else len(re.findall(_UNSPACED, cell[:200]))
        words += max(len(_WORD_START.findall(cell, 0, 5000)), unspaced / 2)
    return words / max(len(cells), 1)
