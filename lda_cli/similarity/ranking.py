"""Distances, and the documents that they put first."""

import logging
from typing import Any

import numpy as np

from lda_cli.arrays import Doubles, Floats, Ints, Longs
from lda_cli.corpus.documents import Documents
from lda_cli.evaluate.words import largest
from lda_cli.files.cells import field_headings
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import Workers, row_runs
from lda_cli.similarity.queries import Query

log = logging.getLogger(__name__)
COLUMNS = "rank", "id", "distance", "tokens"
FEW_TIES = 10


def nearest(
    fitted: ModelFile, documents: Documents | None, query: Query, count: int, workers: Workers
) -> list[dict[str, Any]]:
    """Neither an empty document nor the query itself ranks.

    Given the `documents`' tokens, shared words rank those that are equally near, as all the members
    of a cluster are.
    """
    rows = np.flatnonzero(fitted.lengths)
    rows = rows[rows != query.row]
    if len(rows) == 0:
        log.warning("no other document has a word that the model knows, so none can be ranked")
        return []
    found = distances(fitted, query.proportions, workers)
    best = rows[largest(-found[rows], count)]
    if documents is not None and query.words is not None:
        best = rows[found[rows] <= found[best[-1]]]
        shared = _shared_words(documents.take(best), query.words, fitted.vocabulary.frequencies)
        best = best[np.lexsort((-shared, found[best]))][:count]
    elif (tied := np.count_nonzero(found[rows] == found[best[0]])) > max(count, FEW_TIES):
        log.warning(
            f"{tied:,} documents are equally near, since the model does not tell them apart; "
            "give INPUT to rank them by the words that they share with the query"
        )
    headings = [*COLUMNS, *field_headings(fitted.fields, COLUMNS)]
    table = [
        [rank, fitted.ids[row], round(float(found[row]), 6), int(fitted.lengths[row])]
        + [values[row] for values in fitted.fields.values()]
        for rank, row in enumerate(best, 1)
    ]
    return [dict(zip(headings, cells, strict=True)) for cells in table]


def distances(fitted: ModelFile, query: Floats, workers: Workers) -> Doubles:
    """Hellinger's between proportions, from 0 to 1; 1 − cosine between coordinates, up to 2."""
    signed = fitted.family.model.SIGNED

    def on_sphere(values: Floats) -> Floats:
        if not signed:
            return np.sqrt(values)
        points: Floats = values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-30)
        return points

    def half_squares(rows: slice) -> Doubles:
        points = on_sphere(fitted.document_topics(rows))
        gaps = points - target
        halves: Doubles = np.einsum("ij,ij->i", gaps, gaps).astype(np.float64) / 2
        return np.where(points.any(1) & target.any(), halves, 1) if signed else halves

    target = on_sphere(query[None])
    first, *rest = row_runs(fitted.header.documents, len(query), 1 << 17)
    # The first run checks the model's arrays, which the threads would each do again.
    halves = np.concatenate([half_squares(first), *workers.map(half_squares, rest)])
    return halves if signed else np.sqrt(np.minimum(halves, 1))


def _shared_words(documents: Documents, query: Ints, frequencies: Longs) -> Doubles:
    """In the order of the cosines between word counts, with rare words weighing more."""
    rarity = np.log1p(frequencies.sum() / np.maximum(frequencies, 1))
    wanted = np.bincount(query, minlength=len(rarity)) * rarity
    offsets, words, counts = documents.bag
    weights = counts * rarity[words]
    products, squares = (
        np.add.reduceat(weights * by, offsets[:-1]) for by in (wanted[words], weights)
    )
    cosines: Doubles = products / np.sqrt(squares)
    return cosines
