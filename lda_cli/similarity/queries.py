"""What was asked for: a document by its id, or a text."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from lda_cli.arrays import Floats, Ints, Strings
from lda_cli.corpus.documents import Documents
from lda_cli.errors import LdaError, suggestion
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import Workers

COMPARED_IDS = 1000
"""How many ids a query that is none of them is compared with, to tell a slip from a text."""
Place = tuple[ModelFile, Documents | None]
"""Documents to look for an id among, with their tokens if those are at hand."""


class Query(NamedTuple):
    proportions: Floats
    words: Ints | None
    row: int | None = None
    """Its place among the documents that are searched."""


def query_for(typed: str, by: str | None, places: Sequence[Place], workers: Workers) -> Query:
    """The first of `places` is the one that is searched."""
    searched = places[0][0]
    if by != "text" and (query := by_id(typed, places)):
        return query
    if by == "id" or (by is None and _resembles_id(searched.ids, typed)):
        as_text = " To search for it as a text, add --text" * (by is None)
        raise LdaError(f"no document has the id {typed}; {_advice(searched.ids, typed)}{as_text}")
    known = [token.word for token in searched.vocabulary.locate(typed, searched.text)]
    return by_words(known, f"{typed[:60]!r}{', nor is it an id' * (by is None)}", searched, workers)


def by_words(known: list[int], name: str, searched: ModelFile, workers: Workers) -> Query:
    if not known:
        raise LdaError(
            f"the model knows no word of {name}; try other words, or an id like {searched.ids[0]}"
        )
    text = Documents.of([known], searched.header.words)
    return Query(searched.model.infer(text, workers)[0], text.tokens)


def by_id(typed: str, places: Sequence[Place]) -> Query | None:
    for fitted, documents in places:
        if (row := _row_of(fitted.ids, typed)) is None:
            continue
        if not fitted.lengths[row]:
            raise LdaError(f"document {typed} has no word that the model knows; choose another")
        proportions = fitted.document_topics(np.array([row]))[0]
        words = None if documents is None else documents[row]
        return Query(proportions, words, row if fitted is places[0][0] else None)
    return None


def _row_of(ids: Strings, typed: str) -> int | None:
    wanted = Strings.of([typed]).data
    rows = np.flatnonzero(np.diff(ids.offsets) == len(wanted))
    for place in reversed(range(len(wanted))):  # ids differ most at their ends
        if len(rows) == 0:
            break
        rows = rows[ids.data[ids.offsets[rows] + place] == wanted[place]]
    return int(rows[0]) if len(rows) else None


def _resembles_id(ids: Strings, typed: str) -> bool:
    """Whether it is a path, part of an id, or an id but for its digits: `post-71` for `post-7`."""
    if len(typed.split(maxsplit=1)) == 1:
        if re.search(r"\w[/\\:#]\w|\w\.\w{2,5}$", typed):
            return True
        if not typed.isalpha() and Strings.of([typed]).data.tobytes() in ids.data.tobytes():
            return True
    if (suffix := PurePath(ids[0]).suffix) and typed.endswith(suffix):
        return True
    shapes = {re.sub(r"\d+", "0", each) for each in ids[:COMPARED_IDS] if re.search(r"\d", each)}
    return re.sub(r"\d+", "0", typed) in shapes


def _advice(ids: Strings, typed: str) -> str:
    kin = next((each for each in ids if each.startswith(typed) or typed.endswith(f"/{each}")), None)
    if typed and kin:
        return f"did you mean {kin}?"
    return suggestion(typed, ids[:COMPARED_IDS], otherwise=f"the ids are like {ids[0]}.")
