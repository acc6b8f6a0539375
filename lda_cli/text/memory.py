"""Documents that a Python caller holds, read as the records of a JSON Lines file are."""

from collections.abc import Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import numpy as np

from lda_cli.errors import UsageError, brief
from lda_cli.text.grids import CHUNK_ROWS
from lda_cli.text.records import record_rows
from lda_cli.text.settings import NO_COLUMN
from lda_cli.text.streams import Stream, row_ids
from lda_cli.text.tables import cell_text, table_texts
from lda_cli.text.texts import Reading, Texts, utf8

NAME = "texts"


@dataclass(frozen=True, eq=False)
class Held:
    documents: Any
    """A sequence of strings, records or lists of tokens; or a corpus."""
    ids: Sequence[str] | None = None
    """For those that have no column of ids."""

    def __str__(self) -> str:
        return "the input"


def read_held(held: Held, reading: Reading) -> Iterator[Texts]:
    ids = () if (reading.settings.id_column or "").lower() == NO_COLUMN else held.ids
    done = 0
    for texts in _texts(held, reading):
        if ids and texts.naming == "row":
            texts.ids, texts.naming = list(ids[done : done + len(texts.ids)]), "column"
        done += len(texts.ids)
        yield texts


def _texts(held: Held, reading: Reading) -> Iterator[Texts]:
    stream, documents = Stream(NAME, str(held), BytesIO(), piped=True), held.documents
    starts = range(0, len(documents), CHUNK_ROWS)
    parts = (documents[start : start + CHUNK_ROWS] for start in starts)
    if _are_rows(documents):
        raise _not_a_document(documents[0])
    if any(map(_is_list, documents)):
        for start, part in zip(starts, parts, strict=True):
            ids, texts = row_ids(stream, start, len(part)), list(map(_joined, part))
            yield Texts(stream.shown, ids, texts, "row", already_cut=True)
    else:
        yield from table_texts((record_rows(list(map(_record, p))) for p in parts), stream, reading)


def _are_rows(documents: Sequence[Any]) -> bool:
    """Such as (id, text), from zip or a database. Lists of tokens are not all of one length."""
    return all(
        isinstance(each, tuple) and len(each) == len(documents[0]) for each in documents
    ) and any(" " in str(cell) for each in documents for cell in each)


def _is_list(document: object) -> bool:
    return isinstance(document, list | tuple | np.ndarray)


def _is_missing(document: object) -> bool:
    return not (isinstance(document, Sized) or cell_text(document))


def _joined(tokens: Sequence[str]) -> bytes:
    if _is_missing(tokens):
        return b""
    if _is_list(tokens) and all(isinstance(token, str) for token in tokens):
        text = "\0".join(tokens)
        if text.count(" ") <= 3 * len(tokens):  # or it is a table's row
            return utf8(text)
    raise _not_a_document(tokens)


def _record(document: Any) -> Any:
    if isinstance(document, Mapping):
        return {str(key): value for key, value in document.items()}
    if isinstance(document, str | int | float) or _is_missing(document):
        return document
    raise _not_a_document(document)


def _not_a_document(value: object) -> UsageError:
    return UsageError(
        f"{brief(value)} is not a document; give all as strings, as records such as "
        "{'text': ...}, or as lists of words"
    )
