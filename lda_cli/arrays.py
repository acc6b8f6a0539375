"""Array types, and the schemas that keep a malformed array from reaching a kernel."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self, overload

import numpy as np
from numpy.typing import NDArray

from lda_cli.errors import LdaError

Array = NDArray[Any]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]


@dataclass(frozen=True)
class Spec:
    """What an array must be. Numbers must also be finite."""

    axes: str
    """A letter for each axis, such as K topics, V words and D documents; equal letters agree."""
    dtype: str = "float32"
    indexes: str | None = None
    """The axis on which the values are positions."""
    minimum: float | None = None


class Checked(Mapping[str, Array]):
    """The arrays that `schema` names, each checked against it when first used."""

    def __init__(
        self,
        arrays: Mapping[str, Array],
        schema: Mapping[str, Spec],
        sizes: Mapping[str, int],
        source: str,
        prefix: str = "",
    ) -> None:
        self._arrays, self._schema, self._sizes = arrays, schema, dict(sizes)
        self._source, self._prefix = source, prefix
        self._passed: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._passed:
            spec, array = self._schema[name], self._arrays.get(self._prefix + name)
            if array is None or not self._fits(array, spec):
                raise damaged(self._source, f"its array {self._prefix}{name} is not valid")
            self._passed[name] = array
        return self._passed[name]

    def __contains__(self, name: object) -> bool:
        return name in self._schema

    def __iter__(self) -> Iterator[str]:
        return iter(self._schema)

    def __len__(self) -> int:
        return len(self._schema)

    def _fits(self, array: Array, spec: Spec) -> bool:
        if array.dtype != spec.dtype or array.ndim != len(spec.axes):
            return False
        for axis, size in zip(spec.axes, array.shape, strict=True):
            if self._sizes.setdefault(axis, size) != size:
                return False
        if array.size == 0:
            return True
        if array.dtype == np.float16 and spec.minimum is None:
            # NumPy is slow to compare these. What is not finite has the largest bits of its sign.
            return bool(
                array.view(np.int16).max() < 0x7C00 and array.view(np.uint16).max() < 0xFC00
            )
        low, high = array.min(), array.max()
        if spec.indexes:
            return bool(low >= 0 and high < self._sizes[spec.indexes])
        finite = np.isfinite(low) and np.isfinite(high)
        return bool(finite and (spec.minimum is None or low >= spec.minimum))


def damaged(source: str, cause: str) -> LdaError:
    return LdaError(f"{source} is damaged: {cause}; restore it from a copy, or make it again")


def offsets_of(lengths: Array | Sequence[int]) -> Longs:
    """Where each of the pieces with these lengths starts, and where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def are_offsets(offsets: Array, total: int) -> bool:
    if offsets.dtype != np.int64 or offsets.ndim != 1 or offsets.size == 0:
        return False
    return bool(offsets[0] == 0 and offsets[-1] == total and (offsets[1:] >= offsets[:-1]).all())


def take_ragged(values: Array, offsets: Longs, rows: Array | slice) -> tuple[Array, Longs]:
    """The chosen pieces of `values`, and their offsets. A slice copies no values."""
    if isinstance(rows, slice):
        start, stop, _ = rows.indices(len(offsets) - 1)
        return values[offsets[start] : offsets[stop]], offsets[start : stop + 1] - offsets[start]
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows
    starts, stops = offsets[rows], offsets[rows + 1]
    # Neighbouring pieces are copied as one run.
    breaks = np.flatnonzero(starts[1:] != stops[:-1]) + 1
    firsts, lasts = np.r_[starts[:1], starts[breaks]], np.r_[stops[breaks - 1], stops[-1:]]
    runs = [values[first:last] for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)]
    return np.concatenate([values[:0], *runs]), offsets_of(stops - starts)


class Strings(Sequence[str]):
    """Many strings in two arrays: millions of ids cost their bytes, and map from a file."""

    def __init__(self, data: NDArray[np.uint8], offsets: Longs) -> None:
        self.data, self.offsets = data, offsets

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        encoded = [string.encode("utf-8", "backslashreplace") for string in strings]
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets_of(list(map(len, encoded))))

    @classmethod
    def blank(cls, count: int) -> Self:
        return cls(np.zeros(0, np.uint8), np.zeros(count + 1, np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Strings"]) -> Self:
        data = np.concatenate([part.data for part in parts])
        return cls(data, offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])))

    @classmethod
    def stored(
        cls, arrays: Mapping[str, Array], name: str, source: str, count: int | None = None
    ) -> Self:
        """The `count` strings that `arrays(name)` gave, checked."""
        data, offsets = arrays.get(f"{name}.data"), arrays.get(f"{name}.offsets")
        if (
            data is None
            or offsets is None
            or data.dtype != np.uint8
            or data.ndim != 1
            or not are_offsets(offsets, data.size)
            or count not in (None, len(offsets) - 1)
        ):
            raise damaged(source, f"its list of {name} is not valid")
        return cls(data, offsets)

    def arrays(self, name: str) -> dict[str, Array]:
        return {f"{name}.data": self.data, f"{name}.offsets": self.offsets}

    def take(self, rows: Array | slice) -> Self:
        return type(self)(*take_ragged(self.data, self.offsets, rows))

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | np.integer[Any] | slice) -> str | Self:
        if isinstance(index, slice):
            return self.take(index)
        row, offset = range(len(self))[index], self.offsets.item
        return str(self.data.data[offset(row) : offset(row + 1)], "utf-8", "replace")

    def __iter__(self) -> Iterator[str]:
        data = self.data.tobytes()
        return (data[a:b].decode("utf-8", "replace") for a, b in pairwise(self.offsets.tolist()))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 6 else f"{repr(list(self[:6]))[:-1]}, ...]"
