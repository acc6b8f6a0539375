"""The slices of time that a dynamic model has, and which of them a date belongs to."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self, get_args

import numpy as np

from lda_cli.arrays import Array, Longs, Spec
from lda_cli.corpus.dates import Moments, Order, Times, read_times
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.time_slices import UNITS, Width
from lda_cli.errors import LdaError, UsageError
from lda_cli.models.logistic import DynamicSettings

log = logging.getLogger(__name__)

MOST_SLICES = 5000
MOST_WEIGHTS = 1 << 30
"""Slices × topics × words: a model file of 4 GiB."""
WIDER = "day", "week", "month", "quarter", "year", "decade"
UNDATED = -1
ORDERS = (None, *get_args(Order))


@dataclass(frozen=True)
class Timeline:
    """Only slices that hold training documents are kept; their numbers show the gaps."""

    SCHEMA: ClassVar[Mapping[str, Spec]] = {
        "slice_numbers": Spec("T", "int64"),
        "slice_unit": Spec("", "int64", minimum=0),
        "slice_size": Spec("", "int64", minimum=1),
        "date_order": Spec("", "int64", minimum=0),
    }

    field: str
    width: Width
    numbers: Longs
    order: Order | None

    @classmethod
    def fitting(
        cls, documents: Documents, settings: DynamicSettings, topics: int, earlier: Self | None
    ) -> tuple[Self, Longs]:
        """The timeline that the documents fill, and the slice of each."""
        field = settings.time_field
        times = _times(documents, field, settings.date_order, earlier.order if earlier else None)
        known = times.moments[~np.isnat(times.moments)]
        if not len(known):
            raise LdaError(
                f"the {field} is empty in document {documents.ids[0]} and in all the others; "
                "give --time a field that holds dates"
            )
        default = earlier.width if earlier else Width.suiting(times)
        width = Width.parse(settings.slice) if settings.slice else default
        if not width.resolves(times):
            raise LdaError(
                f"the {field} of some documents is only a {times.precision}, which is too vague "
                f"for slices of a {width.unit}; give --slice {times.precision}, or fuller dates"
            )
        timeline = cls(field, width, np.unique(width.numbers(known)), times.order)
        most = max(min(MOST_SLICES, MOST_WEIGHTS // (topics * documents.n_words)), 1)
        if len(timeline) > most:
            wider = next((each for each in WIDER if _count(each, known) <= most), "century")
            raise UsageError(
                f"slicing by {width} makes {len(timeline):,} slices, but {topics:,} topics of "
                f"{documents.n_words:,} words allow at most {most:,}; give --slice {wider}"
            )
        return timeline, timeline._place(times)

    @classmethod
    def stored(cls, arrays: Mapping[str, Array], field: str) -> Self:
        width = Width(UNITS[arrays["slice_unit"] % len(UNITS)], int(arrays["slice_size"]))
        return cls(
            field, width, arrays["slice_numbers"], ORDERS[arrays["date_order"] % len(ORDERS)]
        )

    def arrays(self) -> dict[str, Array]:
        return {
            "slice_numbers": self.numbers,
            "slice_unit": np.array(UNITS.index(self.width.unit), np.int64),
            "slice_size": np.array(self.width.size, np.int64),
            "date_order": np.array(ORDERS.index(self.order), np.int64),
        }

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def labels(self) -> list[str]:
        return [self.width.label(number) for number in self.numbers.tolist()]

    def slices_of(self, documents: Documents) -> Longs:
        """The slice that holds each document's date, or the nearest; UNDATED if it has none."""
        return self._place(_times(documents, self.field, self.order))

    def slice_at(self, time: str) -> int:
        if time in (labels := self.labels):
            return labels.index(time)
        try:
            found = int(self._place(read_times([time], [""], self.field, self.order))[0])
        except LdaError:
            found = UNDATED
        if found == UNDATED:
            raise UsageError(
                f"{time!r} is not a clear time; write it like 1999 or 1999-03-25, "
                f"or name a slice from {labels[0]} to {labels[-1]}"
            )
        return found

    def nearest_to(self, other: Self) -> Longs:
        """The slice nearest to the start of each of another timeline's."""
        return self._nearest(other.width.starts(other.numbers))

    def _nearest(self, moments: Moments) -> Longs:
        """The earlier slice wins a tie."""
        numbers = self.width.numbers(moments)
        return np.searchsorted(self.numbers[:-1] + self.numbers[1:], 2 * numbers)

    def _place(self, times: Times) -> Longs:
        known = ~np.isnat(times.moments)
        slices = np.full(len(known), UNDATED)
        slices[known] = self._nearest(times.moments[known])
        return slices


def warn_of_undated(documents: Documents, slices: Longs, field: str) -> None:
    if len(undated := np.flatnonzero(slices == UNDATED)):
        others = f" and {len(undated) - 1:,} more" if len(undated) > 1 else ""
        log.warning(
            "the %s is empty in document %s%s; such documents are read with the topics' "
            "average over time",
            field,
            documents.ids[undated[0]],
            others,
        )


def _count(width: str, moments: Moments) -> int:
    return len(np.unique(Width.parse(width).numbers(moments)))


def _times(
    documents: Documents, field: str, order: Order | None, usual: Order | None = None
) -> Times:
    return read_times(documents.fields[field], documents.ids, field, order, usual)
