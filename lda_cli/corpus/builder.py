"""Puts a corpus together from batches, in arrays that grow where they are."""

from collections.abc import Mapping

import numpy as np

from lda_cli.arrays import Array, Longs, Strings
from lda_cli.corpus.documents import Documents
from lda_cli.text.numbering import StringTable
from lda_cli.text.texts import Tokens


class _Ragged:
    def __init__(self, dtype: type) -> None:
        self._dtype = np.dtype(dtype)
        self._values, self._offsets = bytearray(), bytearray(8)

    def __len__(self) -> int:
        return len(self._offsets) // 8 - 1

    def add(self, values: Array, ends: Longs) -> None:
        """Values after the last of `ends` belong to the next piece."""
        self._offsets += (ends + len(self._values) // self._dtype.itemsize).data
        self._values += values.data

    def arrays(self) -> tuple[Array, Longs]:
        return np.frombuffer(self._values, self._dtype), np.frombuffer(self._offsets, np.int64)


class _Column(_Ragged):
    def __init__(self) -> None:
        super().__init__(np.uint8)

    def extend(self, strings: Strings) -> None:
        self.add(strings.data, strings.offsets[1:])

    def pad(self, length: int) -> None:
        self.add(np.zeros(0, np.uint8), np.zeros(length - len(self), np.int64))

    def strings(self) -> Strings:
        return Strings(*self.arrays())


class Builder:
    def __init__(self) -> None:
        self._words, self._tokens = StringTable(), _Ragged(np.int32)
        self._ids, self._parents = _Column(), _Column()
        self._fields: dict[str, _Column] = {}

    def __len__(self) -> int:
        return len(self._ids)

    def add(
        self,
        found: Tokens,
        ids: Strings,
        fields: Mapping[str, Strings],
        parents: Strings | None = None,
    ) -> None:
        """A last text with no id goes on in the next call. Give `parents` always or never."""
        tokens = self._words.add(found.words).take(found.tokens)
        self._tokens.add(tokens, found.offsets[1 : len(ids) + 1])
        for name, values in fields.items():
            self._fields.setdefault(name, _Column()).pad(len(self))
            self._fields[name].extend(values)
        self._ids.extend(ids)
        if parents is not None:
            self._parents.extend(parents)

    def finished(self) -> tuple[Strings, Documents, Strings]:
        """The words, the documents and their parents."""
        for column in self._fields.values():
            column.pad(len(self))
        fields = {name: column.strings() for name, column in self._fields.items()}
        ids = self._ids.strings()
        documents = Documents(*self._tokens.arrays(), len(self._words), ids, fields)
        return self._words.strings(), documents, self._parents.strings() if self._parents else ids
