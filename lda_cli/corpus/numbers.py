"""A field of numbers as people type them. What one cell leaves open, the column may settle."""

import logging
import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from lda_cli.arrays import Doubles
from lda_cli.corpus.typed import BLANK_WORDS, BLANKS, tidied
from lda_cli.errors import LdaError

log = logging.getLogger(__name__)

DecimalMark = Literal["point", "comma"]

LARGEST = 1e100
LONGEST = 100

CURRENCY = r"[a-z]{0,2}\$|[¢-¥₠-⃀]|usd|eur|gbp|chf|jpy|cad|aud|inr|cny"
CELL = re.compile(
    rf"([-+]?) ?({CURRENCY})? ?([-+]?)([\d.,][\d.,' ]*?)(e[-+]?\d+)? ?(%|{CURRENCY})?(-?)"
)
RATING = re.compile(r"(.*?\d) ?(?:(?:/|out of|of) ?(\d{1,3})(?: stars)?|stars?)")


def _digits(decimal: str, groupers: str) -> re.Pattern[str]:
    """Thousands are grouped in threes, or as in India."""
    grouped = rf"(?!0)\d{{1,3}}(?P<by>[{groupers}])(?:\d{{3}}(?P=by)|\d\d,)*\d{{3}}"
    return re.compile(rf"(?=.*\d)(?P<whole>\d*|{grouped})(?:[{decimal}](?P<fraction>\d*))?")


DIGITS: dict[DecimalMark, re.Pattern[str]] = {
    "point": _digits(".", ",' "),
    "comma": _digits(",", ".' "),
}


class Numbers(NamedTuple):
    values: Doubles
    """NaN where a document has none."""
    decimal_mark: DecimalMark | None
    """The column's, if that is known."""


class _Cell(NamedTuple):
    text: str
    readings: dict[DecimalMark, float]
    """Its value under each decimal mark that makes it a number."""
    unit: str = ""


def is_number(value: str) -> bool:
    return bool(_cell(tidied(value)).readings)


def read_numbers(
    values: Sequence[str], ids: Sequence[str], field: str, usual_mark: DecimalMark | None = None
) -> Numbers:
    """Raises LdaError, naming the document, for a value that is no number or could be two.

    `usual_mark` is used where the column does not show its own.
    """
    texts = {value: tidied(value) for value in dict.fromkeys(values)}
    blanks = BLANKS | BLANK_WORDS
    cells = {value: _cell(text) for value, text in texts.items() if text not in blanks}

    def named(value: str) -> str:
        return f"{value[:60]!r} in document {ids[list(values).index(value)]}"

    for value, cell in cells.items():
        if not cell.readings:
            raise LdaError(
                f"the {field} {named(value)} is not a number; correct it or leave it empty, "
                "or fit with --response-type classes"
            )
        if max(map(abs, cell.readings.values())) > LARGEST:
            raise LdaError(f"the {field} {named(value)} is too large; the limit is {LARGEST}")
    # A bare number may stand among prices or stars, but beside 5% or 4/5 its scale is unknown.
    units = {cell.unit: value for value, cell in cells.items() if any(cell.readings.values())}
    if not any(unit.endswith("%") or unit.startswith("/") for unit in units):
        units.pop("", None)
    if len(units) > 1:
        one, other, *_ = map(named, units.values())
        raise LdaError(f"the {field} {one} is not in the unit of {other}; write all in one unit")
    shown = {mark for cell in cells.values() if len(cell.readings) == 1 for mark in cell.readings}
    mark = next(iter(shown)) if len(shown) == 1 else usual_mark
    # Programs write 1.250 and 3.000. It takes a 980 among them to suggest thousands.
    if cells and not (mark or shown) and all("." in cell.text for cell in cells.values()):
        mark = "point"
        log.warning(
            "every %s has three digits after a point, like %s, and they were read as decimals; "
            "give --decimal-mark comma if they are thousands, or point if this is right",
            field,
            named(next(iter(cells))),
        )
    chosen = {}
    for value, cell in cells.items():
        first, *others = sorted(set(cell.readings.values()))
        if others and mark is None:
            raise LdaError(
                f"the {field} {named(value)} is ambiguous: it could be {first:g} or {others[0]:g}; "
                "fit with --decimal-mark point or comma, or write numbers like 1234.5"
            )
        chosen[value] = cell.readings[mark] if others and mark else first
    return Numbers(np.fromiter((chosen.get(value, math.nan) for value in values), float), mark)


def _cell(text: str) -> _Cell:
    if len(text) > LONGEST:
        return _Cell(text, {})
    if rating := RATING.fullmatch(text):
        return _amount(rating[1])._replace(unit=f"/{rating[2]}" if rating[2] else "stars")
    return _amount(text)


def _amount(text: str) -> _Cell:
    bracketed = text.startswith("(") and text.endswith(")")  # an accountant's minus
    found = CELL.fullmatch(text[1:-1] if bracketed else text)
    if not found:
        return _Cell(text, {})
    outer, before, inner, digits, exponent, after, trailing = found.groups("")
    sign = outer + inner + trailing + "-" * bracketed
    readings = {}
    for mark, pattern in DIGITS.items():
        if len(sign) <= 1 and (parts := pattern.fullmatch(digits)):
            whole = "".join(filter(str.isdigit, parts["whole"]))
            power = int(exponent[1:] or 0) - 2 * (after == "%")
            if not (exponent and parts["by"]):
                readings[mark] = float(f"{sign}0{whole}.{parts['fraction'] or 0}e{power}")
    return _Cell(text, readings, before + after)
