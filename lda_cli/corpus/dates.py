"""A field of dates as people type them. What one cell leaves open, the column may settle."""

import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lda_cli.corpus.typed import BLANK_WORDS, BLANKS, tidied
from lda_cli.errors import LdaError

if TYPE_CHECKING:
    from dateutil.parser import parser

log = logging.getLogger(__name__)

Order = Literal["dmy", "mdy"]
Precision = Literal["year", "month", "day"]
Moments = NDArray[np.datetime64]

NO_DATE = BLANKS | BLANK_WORDS | {"nat", "n.d.", "undated"}
LAST_SHORT_YEAR = 2039
"""Two-digit years fall in the hundred years that end here."""
FIRST_UNSURE_YEAR = 2030
"""From here on, spreadsheets mean the century before."""
WIDEST_SHORT_YEARS = 70
FIRST_SERIAL = 3000
"""Smaller numbers are years; larger ones are a spreadsheet's days since the end of 1899."""

NUMBER = re.compile(r"(-?\d+)(?:[.,](\d+))?")
GROUPED_YEAR = re.compile(r"([12])[, ](\d{3})(?:\.0+)?")
DECADE = re.compile(r"(\d{3}0)'?s")
QUARTER = re.compile(r"(?=.*q([1-4]))(?=.*(\d{4}))(?:q\d[ /-]*\d{4}|\d{4}[ /-]*q\d)")
MONTH = re.compile(r"(\d{4})[-/.年] ?(\d\d?)月?|(\d\d?)[-/.] ?(\d{4})")
FIGURES = re.compile(r"(\d{1,4})[-/. 年] ?(\d\d?)[-/. 月] ?(\d{1,4})[日.]?(?:[ t,]+(\d.*))?")


class Times(NamedTuple):
    moments: Moments
    """When each document's date begins, by its own clock, in seconds; NaT if it has none."""
    precision: Precision
    """That of the vaguest date."""
    order: Order | None
    """How the column writes dates such as 03/04/2020, if that is known."""


class _Reading(NamedTuple):
    moment: datetime | np.datetime64
    precision: Precision = "day"
    order: Order | None = None
    short_year: bool = False
    number: int | None = None


def read_times(
    values: Sequence[str],
    ids: Sequence[str],
    field: str,
    order: Order | None = None,
    usual_order: Order | None = None,
) -> Times:
    """Raises LdaError, naming the document, for a value that is no date or could be two.

    `order` binds; `usual_order` is used where the column shows none of its own.
    """
    places: dict[str, int] = {}
    codes = np.fromiter((places.setdefault(value, len(places)) for value in values), np.int64)
    distinct = list(places)

    def cell(index: int) -> str:
        return f"{distinct[index][:60]!r} in document {ids[int(np.argmax(codes == index))]}"

    options = [_readings(value) for value in distinct]
    if [] in options:
        raise LdaError(
            f"the {field} {cell(options.index([]))} is not a date; "
            "write it like 1999, 1999-03-25 or, in English, 25 March 1999, or leave it empty"
        )
    shown = {each[0].order: index for index, each in enumerate(options) if len(each) == 1}
    shown.pop(None, None)
    if order is None and len(shown) == 2:
        raise LdaError(
            f"the {field} {cell(shown['dmy'])} has the day first, but {cell(shown['mdy'])} has "
            "the month first; write all dates one way, best like 1999-03-25"
        )
    order = order or next(iter(shown), usual_order)
    chosen = []
    for index, readings in enumerate(options):
        fitting = [each for each in readings if each.order in (None, order)]
        if not fitting and order:
            raise LdaError(
                f"the {field} {cell(index)} is not a date in the order {order}, which the fit "
                "uses; write it like 1999-03-25, or fit with another --date-order"
            )
        if not fitting:
            raise LdaError(
                f"the {field} {cell(index)} is ambiguous: the day or the month could come first; "
                "write dates like 1999-03-25, or fit dtm with --date-order dmy or mdy"
            )
        chosen.append(fitting[0])
    moments = np.array([each.moment for each in chosen], "datetime64[s]")
    _check_years(chosen, moments, field, cell)
    precisions: list[Precision] = ["day", *(each.precision for each in chosen)]
    return Times(moments[codes], max(precisions, key=("day", "month", "year").index), order)


def _check_years(
    readings: list[_Reading], moments: Moments, field: str, cell: Callable[[int], str]
) -> None:
    numbers = {each.number: at for at, each in enumerate(readings) if each.number is not None}
    early_serials = any(FIRST_SERIAL <= number < 10_000 for number in numbers)
    if early_serials and min(numbers) < FIRST_SERIAL:
        raise LdaError(
            f"the {field} {cell(numbers[min(numbers)])} is ambiguous: it could be a year, or a "
            "spreadsheet's day like the field's larger numbers; write dates like 1999-03-25"
        )
    if short := [index for index, each in enumerate(readings) if each.short_year]:
        every = moments.astype("datetime64[Y]").astype(np.int64) + 1970
        years, full = every[short], np.delete(every, short)[~np.isnat(np.delete(moments, short))]
        if _could_be_earlier(np.unique(years), full):
            raise LdaError(
                f"the {field} {cell(short[years.argmax()])} is ambiguous: it could be in more "
                "than one century; write years with four digits"
            )
        span = " to ".join(dict.fromkeys([str(years.min()), str(years.max())]))
        log.warning("two-digit years in the field %s were read as %s", field, span)


def _could_be_earlier(short: NDArray[np.int64], full: NDArray[np.int64]) -> bool:
    """Whether the last of the sorted two-digit years would fit as well a century before."""
    last, span = short[-1], np.ptp(short)
    if last >= FIRST_UNSURE_YEAR or span > WIDEST_SHORT_YEARS:
        return True
    if len(full) and np.abs(full - (last - 100)).min() < np.abs(full - last).min():
        return True
    return bool(np.diff(short).max(initial=0) > 100 - span)


def _readings(value: str) -> list[_Reading]:
    """All that a cell could mean."""
    text = tidied(value)
    if text in NO_DATE:
        return [_Reading(np.datetime64("NaT", "s"))]
    if len(text) > 100:
        return []
    if text[4:5] == "-" or text[8:9] == "t":
        with suppress(ValueError):
            return [_Reading(datetime.fromisoformat(text.upper()).replace(tzinfo=None))]
    with suppress(ValueError, OverflowError):
        if found := GROUPED_YEAR.fullmatch(text) or DECADE.fullmatch(text):
            return [_number("".join(found.groups()), "0")]
        if found := QUARTER.fullmatch(text):
            return [_Reading(datetime(int(found[2]), 3 * int(found[1]) - 2, 1), "month")]
        # 1999.5 is half way through a year, while 1999.05 and 1999.11 are months.
        if (found := MONTH.fullmatch(text)) and not re.fullmatch(r"\d{4}\.(\d|00|[2-9]\d)", text):
            year, month = found[1] or found[4], found[2] or found[3]
            return [_Reading(datetime(int(year), int(month), 1), "month")]
        if found := NUMBER.fullmatch(text):
            return [_number(found[1], found[2] or "0")._replace(number=int(found[1]))]
        if found := FIGURES.fullmatch(text):
            return _figures(*found.groups())
        return _written(text)
    return []


def _number(whole: str, fraction: str) -> _Reading:
    """A year, a spreadsheet's serial day, digits run together, or a Unix time."""
    number, part, digits = int(whole), float(f"0.{fraction}"), len(whole)
    if abs(number) < FIRST_SERIAL:
        start = np.datetime64(number - 1970, "Y").astype("datetime64[s]")
        if not part:
            return _Reading(start, "year")
        return _Reading(start + np.timedelta64(round(part * 365 * 86400), "s"))
    if number < 0 or number == 9999:  # the usual code for "not known"
        raise ValueError(whole)
    if digits <= 5:
        return _Reading(datetime(1899, 12, 30) + timedelta(number + part))
    if digits == 6:
        return _Reading(datetime.strptime(whole, "%Y%m"), "month")
    if digits in (8, 14):
        return _Reading(datetime.fromisoformat(f"{whole[:8]}T{whole[8:] or '00'}"))
    if digits in (9, 10, 12, 13):
        return _Reading(np.datetime64(number // (1000 if digits > 10 else 1), "s"))
    raise ValueError(whole)


def _figures(first: str, second: str, third: str, clock: str | None) -> list[_Reading]:
    at = _parser().parse(clock.upper(), datetime.min, ignoretz=True).time() if clock else time()
    if len(first) > 2:
        return [_Reading(datetime.combine(datetime(int(first), int(second), int(third)), at))]
    short = len(third) == 2
    if not short and len(third) != 4:
        return []
    year = _in_century(int(third)) if short else int(third)
    orders: dict[Order | None, tuple[str, str]] = {"dmy": (second, first), "mdy": (first, second)}
    if int(first) == int(second):
        orders = {None: (first, second)}
    readings = []
    for order, (month, day) in orders.items():
        with suppress(ValueError):
            moment = datetime.combine(datetime(year, int(month), int(day)), at)
            readings.append(_Reading(moment, "day", order, short))
    return readings


def _written(text: str) -> list[_Reading]:
    """A date with its month in words. Two defaults show which parts the text leaves out."""
    if not any(map(_parser().info.month, re.findall("[a-z]+", text))):
        return []
    one, other = (
        _parser().parse(text.upper(), default, ignoretz=True)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 20))
    )
    if one.year != other.year:
        return []
    short = f"{one.year:04}" not in text
    moment = one.replace(year=_in_century(one.year % 100)) if short else one
    return [_Reading(moment, "day" if one.day == other.day else "month", None, short)]


def _in_century(year: int) -> int:
    return LAST_SHORT_YEAR - (LAST_SHORT_YEAR - year) % 100


@cache
def _parser() -> "parser":
    from dateutil.parser import parser

    return parser()
