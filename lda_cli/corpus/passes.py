"""Passes over every token of a corpus: in parallel, and with little of it in memory at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from lda_cli.arrays import Ints, Longs, offsets_of
from lda_cli.corpus.documents import Documents
from lda_cli.files.storage import release_pages
from lda_cli.kernels import _recode
from lda_cli.parallel.workers import Workers, chunks
from lda_cli.text.gathering import gather_ragged, gathered

RUN_TOKENS = 1 << 19
MAX_TALLIES = 8
"""Each needs a table as long as the corpus's list of words."""


@dataclass(frozen=True)
class Selected(Documents):
    """Some of `whole`, for these passes alone: its tokens are copied only a run at a time."""

    whole: Documents = field(kw_only=True)
    rows: Longs = field(kw_only=True)

    def run(self, rows: slice) -> tuple[Ints, Longs]:
        return gather_ragged(self.whole.tokens, self.whole.offsets, self.rows[rows])


def selected(whole: Documents, rows: Longs) -> Selected:
    fields = {name: gathered(values, rows) for name, values in whole.fields.items()}
    offsets, ids = offsets_of(whole.lengths[rows]), gathered(whole.ids, rows)
    return Selected(whole.tokens[:0], offsets, whole.n_words, ids, fields, whole=whole, rows=rows)


def runs_of(documents: Documents, runs: list[slice]) -> Iterator[tuple[slice, Ints, Longs]]:
    """Each run of rows, with an array of tokens and the run's offsets into it."""
    for rows in runs:
        yield rows, *documents.run(rows)
        release_pages(documents.tokens)


def each_run(
    documents: Documents,
    work: Callable[[slice, Ints, Longs], object],
    workers: Workers,
    rows: slice = slice(None),
) -> None:
    start, stop, _ = rows.indices(len(documents))
    runs = chunks(documents.offsets[start : stop + 1], RUN_TOKENS) if start < stop else []

    def visit(run: slice) -> None:
        for each in runs_of(documents, [slice(start + run.start, start + run.stop)]):
            work(*each)

    workers.map(visit, runs)


def plain_recoder(terms: Ints, size: int) -> _recode.Recoder:
    return _recode.Recoder(terms, size, np.zeros(0, np.int64), np.zeros(0, np.int32))


def tally(
    documents: Documents, workers: Workers, recoder: _recode.Recoder | None = None
) -> tuple[Longs, Longs]:
    """Each term's tokens, and the documents that hold it. By default the terms are the words."""
    recoder = recoder or plain_recoder(
        np.arange(documents.n_words, dtype=np.int32), documents.n_words
    )
    runs = chunks(documents.offsets, RUN_TOKENS)
    shares = max(1, min(workers.threads, len(runs), MAX_TALLIES))

    def count(share: int) -> Longs:
        table = np.zeros((recoder.size + 1, 3), np.int64)
        for _, tokens, offsets in runs_of(documents, runs[share::shares]):
            recoder.tally(tokens, offsets, table)
        return table

    total, *others = workers.map(count, range(shares))
    for table in others:
        total += table
    return total[:-1, 0].copy(), total[:-1, 1].copy()
