"""Documents as the models see them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from lda_cli.arrays import Array, Floats, Ints, Longs, Strings, offsets_of, take_ragged
from lda_cli.parallel.workers import chunks
from lda_cli.text.gathering import gather_ragged, gathered


class Bag(NamedTuple):
    """Word counts by document, as compressed sparse rows with the words in order."""

    offsets: Longs
    words: Ints
    counts: Floats


@dataclass(frozen=True)
class Documents:
    """Document d is `tokens[offsets[d]:offsets[d + 1]]`, each a word number below `n_words`."""

    tokens: Ints
    offsets: Longs
    n_words: int
    ids: Strings
    fields: Mapping[str, Strings] = field(default_factory=dict)
    """Each named field's values, as they were typed; a missing value is empty."""

    @classmethod
    def of(cls, documents: Sequence[Sequence[int]], n_words: int, **fields: Iterable[str]) -> Self:
        return cls(
            np.fromiter(chain.from_iterable(documents), np.int32),
            offsets_of(list(map(len, documents))),
            n_words,
            Strings.of(map(str, range(len(documents)))),
            {name: Strings.of(values) for name, values in fields.items()},
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Ints:
        return self.tokens[self.offsets[row] : self.offsets[row + 1]]

    @property
    def lengths(self) -> Longs:
        return np.diff(self.offsets)

    def take(self, rows: Array | slice) -> Self:
        tokens, offsets = gather_ragged(self.tokens, self.offsets, rows)
        ids = gathered(self.ids, rows)
        fields = {name: gathered(values, rows) for name, values in self.fields.items()}
        return replace(self, tokens=tokens, offsets=offsets, ids=ids, fields=fields)

    def run(self, rows: slice) -> tuple[Ints, Longs]:
        """An array that holds these documents' tokens, and their offsets into it."""
        return self.tokens, self.offsets[rows.start : rows.stop + 1]

    @cached_property
    def bag(self) -> Bag:
        empty = np.zeros(0, np.int64), np.zeros(0, np.int32), np.zeros(0, np.float32)
        parts = [empty, *map(self._count, chunks(self.offsets, 1 << 16))]
        sizes, words, counts = map(np.concatenate, zip(*parts, strict=True))
        return Bag(offsets_of(sizes), words, counts)

    def _count(self, rows: slice) -> tuple[Longs, Ints, Floats]:
        tokens, offsets = take_ragged(self.tokens, self.offsets, rows)
        firsts = np.arange(len(offsets), dtype=np.int64) << 32
        pairs, counts = np.unique(
            np.repeat(firsts[:-1], np.diff(offsets)) | tokens, return_counts=True
        )
        sizes = np.diff(np.searchsorted(pairs, firsts))
        return sizes, pairs.astype(np.int32), counts.astype(np.float32)
