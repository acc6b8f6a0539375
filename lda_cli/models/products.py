"""Sparse × dense products on threads. A row of a product depends on that sparse row alone."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lda_cli.arrays import Array, Floats, Ints, Longs, offsets_of
from lda_cli.corpus.documents import Documents
from lda_cli.kernels import _products
from lda_cli.models.tables import padded, unfilled_table
from lda_cli.parallel.workers import Result, Workers, chunks
from lda_cli.text.gathering import gather_ragged

CHUNK_ENTRIES = 1 << 17
WORTH_THREADS = 10**7
"""The multiplications that take longer than waking a thread."""


@dataclass(frozen=True)
class Sparse:
    """Row r has `values[offsets[r]:offsets[r + 1]]` in the matching `columns`."""

    offsets: Longs
    columns: Ints
    values: Floats
    width: int

    @classmethod
    def of_counts(cls, documents: Documents) -> Self:
        return cls(*documents.bag, documents.n_words)

    @classmethod
    def of_dense(cls, dense: Floats) -> Self:
        rows, width = dense.shape
        columns = np.tile(np.arange(width, dtype=np.int32), rows)
        return cls(np.arange(rows + 1) * width, columns, dense.ravel(), width)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def runs(self) -> list[slice]:
        """Fixed runs of rows, each worth a thread's while."""
        return chunks(self.offsets, CHUNK_ENTRIES)

    def run(self, rows: slice) -> tuple[Longs, Ints, Floats]:
        """A run of rows as the kernels take it."""
        return self.offsets[rows.start : rows.stop + 1], self.columns, self.values

    def take(self, rows: Array | slice) -> Self:
        columns, offsets = gather_ragged(self.columns, self.offsets, rows)
        values, _ = gather_ragged(self.values, self.offsets, rows)
        return type(self)(offsets, columns, values, self.width)

    def without_empty_rows(self) -> Self:
        return replace(self, offsets=self.offsets[np.r_[True, np.diff(self.offsets) > 0]])

    def times(self, dense: Array, workers: Workers) -> Floats:
        """This matrix × `dense`, in single precision, as a view of a `table`."""
        return self.multiply(padded(dense), workers)[:, : dense.shape[1]]

    def multiply(self, dense: Floats, workers: Workers) -> Floats:
        """`times` from one `table` to another, with nothing copied."""
        product = unfilled_table(len(self), dense.shape[1])
        small = self.values.size * dense.shape[1] < WORTH_THREADS
        runs = [slice(0, len(self))] if small else self.runs
        workers.map(lambda rows: self._multiply_run(rows, dense, product[rows]), runs)
        return product

    def map_products(
        self, dense: Floats, use: Callable[[slice, Floats], Result], workers: Workers
    ) -> list[Result]:
        """`use` on each run of rows and its part of `multiply`, while that is in the cache."""

        def work(rows: slice) -> Result:
            product = unfilled_table(rows.stop - rows.start, dense.shape[1])
            self._multiply_run(rows, dense, product)
            return use(rows, product)

        return workers.map(work, self.runs)

    def _multiply_run(self, rows: slice, dense: Floats, out: Floats) -> None:
        if len(dense) != self.width:
            raise ValueError("the shapes of a product do not agree")
        if self.values.size:
            _products.multiply_rows(*self.run(rows), dense, out)
        else:
            out[:] = 0

    def column_sizes(self) -> Longs:
        """The number of entries in each column."""
        sizes = np.zeros(self.width, np.int64)
        _products.count_columns(self.columns, sizes)
        return sizes

    def transposed(self, workers: Workers) -> Self:
        # Each column keeps its rows in order, so the split among threads leaves no trace.
        share = (len(self.values) + len(self)) // workers.threads + 1
        runs = chunks(self.offsets, max(share, CHUNK_ENTRIES, 4 * self.width))
        sizes = np.zeros((len(runs), self.width), np.int64)
        entries = [
            self.columns[self.offsets[rows.start] : self.offsets[rows.stop]] for rows in runs
        ]
        workers.map(lambda i: _products.count_columns(entries[i], sizes[i]), range(len(runs)))
        offsets = offsets_of(sizes.sum(0))
        places = offsets[:-1] + sizes.cumsum(0) - sizes
        rows, values = np.empty_like(self.columns), np.empty_like(self.values)

        def scatter(i: int) -> None:
            _products.scatter_rows(*self.run(runs[i]), runs[i].start, places[i], rows, values)

        workers.map(scatter, range(len(runs)))
        return type(self)(offsets, rows, values, len(self))

    def normalised(self, weights: Floats, workers: Workers) -> Self:
        """Each column times its weight, then each row scaled to unit length."""
        values = np.empty_like(self.values)
        workers.map(
            lambda rows: _products.normalise_rows(*self.run(rows), weights, values), self.runs
        )
        return replace(self, values=values)
