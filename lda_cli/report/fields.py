"""The topics' shares by field: dates as periods, many numbers as ranges, and the rest as groups."""

import logging
import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from lda_cli.arrays import Longs
from lda_cli.corpus.dates import read_times
from lda_cli.corpus.time_slices import Width
from lda_cli.errors import LdaError
from lda_cli.evaluate.documents import shares_by_group
from lda_cli.files.cells import printable
from lda_cli.model_file import ModelFile
from lda_cli.report.numbers import rounded

log = logging.getLogger(__name__)
MOST_GROUPS = 24
MOST_PERIODS = 100
RANGES = 10
WIDTHS = "day", "week", "month", "quarter", "year", "decade", "century", "1000y"
_PLAIN_NUMBER = re.compile(r"(?!(1\d|20)\d\d([01]\d[0-3]\d)?(\.0)?$)[+-]?\d*[.,]?\d+")


class Groups(NamedTuple):
    numbers: Longs
    """Each document's group; −1 for none."""
    labels: list[str]
    positions: list[int] | None = None
    """Where each lies in time."""
    ordered: bool = True


def field_data(fitted: ModelFile, name: str) -> dict[str, Any] | None:
    """None for a field that does not divide the documents, such as a constant or a title."""
    cells = [cell.strip() for cell in fitted.fields[name]]
    is_time = name in fitted.model.settings.inference_fields()
    # Almost any number can be read as a year or a spreadsheet's date.
    may_be_dates = is_time or not any(map(_PLAIN_NUMBER.fullmatch, set(cells)))
    groups = (may_be_dates and _periods(cells, name)) or _ranges(cells) or _categories(cells)
    if len(groups.labels) < 2:
        return None
    documents, shares = shares_by_group(fitted, groups.numbers)
    kept = slice(-len(groups.labels), None)
    left_out = int(np.count_nonzero(groups.numbers < 0))
    return {
        "name": printable(name),
        "labels": list(map(printable, groups.labels)),
        "positions": groups.positions,
        "ordered": groups.ordered,
        "documents": documents[kept].tolist(),
        "shares": rounded(shares[kept].T),
        "remark": f"Documents with no value are left out: {left_out:,}." if left_out else "",
    }


def _periods(cells: list[str], name: str) -> Groups | None:
    try:
        # A few cells tell most fields from dates, and reading them all is slow.
        read_times(cells[:: len(cells) // 20 + 1], cells, name, usual_order="dmy")
        times = read_times(cells, cells, name)
    except LdaError as error:
        log.debug(f"{name} is not shown as time: {error}")
        return None
    dated = ~np.isnat(times.moments)
    if not dated.any():
        return None
    for width in (each for each in map(Width.parse, WIDTHS) if each.resolves(times)):
        positions, numbers = np.unique(width.numbers(times.moments[dated]), return_inverse=True)
        if len(positions) <= MOST_PERIODS:
            break
    placed = np.full(len(cells), -1)
    placed[dated] = numbers
    return Groups(placed, list(map(width.label, positions)), positions.tolist())


def _ranges(cells: list[str]) -> Groups | None:
    try:
        values = np.array([float(cell.replace(",", ".") or "nan") for cell in cells])
    except ValueError:
        return None
    known = np.isfinite(values)
    starts = np.unique(values[known])
    if len(starts) > MOST_GROUPS:
        starts = np.unique(np.quantile(values[known], np.arange(RANGES) / RANGES, method="lower"))
    numbers = np.where(known, np.searchsorted(starts, values, side="right") - 1, -1)
    labels = []
    for number in range(len(starts)):
        rows = np.flatnonzero(numbers == number)
        low, high = rows[values[rows].argmin()], rows[values[rows].argmax()]
        labels.append(
            cells[low] if values[low] == values[high] else f"{cells[low]} to {cells[high]}"
        )
    return Groups(numbers, labels)


def _categories(cells: list[str]) -> Groups:
    counts = Counter(filter(None, cells))
    labels = list(counts)
    if len(counts) > 2 * MOST_GROUPS:
        labels = [label for label, count in counts.most_common(2 * MOST_GROUPS - 1) if count > 1]
    numbers = {label: number for number, label in enumerate(sorted(labels, key=str.casefold))}
    others = [f"({len(counts) - len(labels):,} others)"] * (len(labels) < len(counts))
    placed = np.array([numbers.get(cell, len(numbers)) if cell else -1 for cell in cells])
    return Groups(placed, [*numbers, *others], ordered=False)
