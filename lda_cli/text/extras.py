"""The rows under a table's header that are not data: units, totals, footnotes and rules."""

import re
from collections.abc import Sequence

from lda_cli.text.streams import Stream
from lda_cli.text.tables import wordiness
from lda_cli.text.texts import Reading, folded

Grid = list[list[str]]
LAST_ROWS = 4
NUMBER = re.compile(r"\s*-?\d[\d.,:/ -]*")
_AMOUNT = re.compile(r"[^\w]*(?:[A-Z]{3} ?)?(?:\d[\W\d]*(?:[eE][-+\d]+|[^\W\d]{1,3})?)?\W*")
_TOTAL = re.compile(
    r"\W*(?:(?:grand |sub-? ?)?totals?(?: général| general| geral)?|sum|average|mean|summe|gesamt"
    r"(?:summe|ergebnis)?|somme|totale|totaal|suma|summa|razem|итого|всего|合计|总计|合計|総計|합계)\W*",
    re.IGNORECASE,
)
_RULE = re.compile(r"```|\x1a|[ :]*-{3}[- :]{3,}")
NO_VALUE = {"-", "na", "n/a", "nan", "null", "none"}


def width_of(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def extent_of(row: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(row, 1) if cell.strip()), default=0)


def is_survey_monkeys(row: list[str]) -> bool:
    """Whether it is the row that SurveyMonkey writes under its questions."""
    return "Open-Ended Response" in row and not row[0]


def more_header_rows(header: list[str], below: Grid) -> int:
    """Survey tools add the questions or the kinds of answer, and people add a row of units."""
    for number, row in enumerate(below[:2], 1):
        if any(cell.startswith('{"ImportId"') for cell in row[:3]):  # Qualtrics
            return number
    if not below:
        return 0
    first, rest = below[0], below[1:50]
    respelt = [a for a, b in zip(first, header, strict=False) if a != b == a.replace(" ", "")]
    if len(respelt) > 1 or is_survey_monkeys(first):
        return 1

    def is_unit(column: int) -> bool:
        return holds_numbers(rest, column) and not any(map(str.isdigit, first[column]))

    filled = {column: folded(cell) for column, cell in enumerate(first) if cell.strip()}
    says_something = set(filled.values()) - NO_VALUE
    return int(len(header) > len(filled) and bool(says_something) and all(map(is_unit, filled)))


def cells_of(rows: Grid, column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column].strip()]


def holds_numbers(rows: Grid, column: int) -> bool:
    """Or dates."""
    return bool(cells := cells_of(rows, column)) and all(map(NUMBER.fullmatch, cells))


def without_extras(rows: Grid, header: list[str], stream: Stream, reading: Reading) -> Grid:
    """Without totals, footnotes, rules, or the header again where files were joined."""
    kept: Grid = []
    for number, row in enumerate(rows, 1 - len(rows)):
        label, is_late = row[0] or next(filter(None, row)), number > -LAST_ROWS
        is_total = len(label) < 20 and _is_labelled_total(row, label)
        # One word may also be a document.
        if is_total and ("" not in row or wordiness(cells_of(rows[:50], row.index(label))) > 2):
            is_total = is_late and all(
                _TOTAL.fullmatch(each[0]) or extent_of(each) == 1
                for each in rows[len(rows) + number :]
            )
        if is_total or (is_late and (_adds_up(row, kept) or _is_footnote(row, label, kept))):
            reading.skipped["row of totals or notes"].append(f"{label[:40]} in {stream.name}")
        elif row != header and not (label[0] in "`- :\x1a" and _RULE.fullmatch("".join(row))):
            kept.append(row)
    return kept


def _is_labelled_total(row: list[str], label: str) -> bool:
    if not _TOTAL.fullmatch(label):
        return False
    others = row[row.index(label) + 1 :]
    return bool(width_of(others)) and all(_AMOUNT.fullmatch(cell[:50]) for cell in others)


def _adds_up(row: list[str], above: Grid) -> bool:
    """Whether a row has only sums, of the rows `above` and of any that came before those."""
    columns = [column for column, cell in enumerate(row) if cell.strip()]
    try:
        sums = ((float(row[n]), list(map(float, cells_of(above, n)))) for n in columns)
        return len(columns) < len(row) and all(
            sum(part > 0 for part in parts) > 2 and total >= sum(parts) - 1e-6 > max(parts)
            for total, parts in sums
        )
    except ValueError:
        return False


def _is_footnote(row: list[str], label: str, above: Grid) -> bool:
    """Words alone in their row, under a first column of short labels or numbers."""
    if extent_of(row) != 1 or wordiness([label]) < 3:
        return False
    cells = cells_of(above[-50:], 0)
    others = [" ".join(each[1:]) for each in above[-50:]]
    return bool(cells) and 2 * wordiness(cells) < min(wordiness(others), 4)
