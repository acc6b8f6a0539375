"""Finds a table among its titles, header rows, blank rows and totals."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from lda_cli.text.streams import Stream
from lda_cli.text.tables import TEXT_NAMES, Rows, wordiness
from lda_cli.text.texts import Reading, UnreadableError, few, folded

Grid = list[list[str]]
DELIMITERS = ",;\t|"
TITLE_ROWS = 30
_NUMBER = re.compile(r"\s*-?\d[\d.,:/ -]*")
_AMOUNT = re.compile(r"[^\w]*(?:[A-Z]{3} ?)?(?:\d[\W\d]*(?:[eE][-+\d]+|[^\W\d]{1,3})?)?\W*")
_TOTAL = re.compile(
    r"\W*(?:(?:grand |sub-? ?)?totals?(?: général| general| geral)?|sum|average|mean|summe|gesamt"
    r"(?:summe|ergebnis)?|somme|totale|totaal|suma|summa|razem|итого|всего|合计|总计|合計|総計|합계)\W*",
    re.IGNORECASE,
)
_ANSWER_KINDS = ("response", "open-ended response")
"""What SurveyMonkey writes under a question."""


def has_header(start: str, names: Iterable[str]) -> bool:
    """Whether one of the first lines of some text is a table's header with one of `names`."""
    wanted = set(map(folded, names))
    for line in start.splitlines()[:TITLE_ROWS]:
        for delimiter in DELIMITERS:
            cells = [folded(cell).strip('"') for cell in line[:10_000].split(delimiter)]
            if len(cells) > 1 and wanted & set(cells) and all(map(_is_name, cells)):
                return True
    return False


def _is_name(cell: str) -> bool:
    return len(cell) < 60 and not cell.endswith((".", "!"))


def known_names(reading: Reading) -> set[str]:
    settings = reading.settings
    names = [*(settings.text_column or TEXT_NAMES), settings.id_column or "id", *reading.fields]
    return set(map(folded, names))


def _width(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _extent(row: Sequence[str]) -> int:
    return max((number for number, cell in enumerate(row, 1) if cell.strip()), default=0)


def header_row(rows: Grid, reading: Reading) -> int:
    """The first row that names a known column, or else that is as wide as the table."""
    known, top = known_names(reading), rows[:TITLE_ROWS]
    named = [n for n, row in enumerate(top) if known & {folded(cell[:200]) for cell in row}]
    widths = Counter(map(_extent, rows[:200]))
    usual = max(widths, key=lambda width: (widths[width], width))
    wide = next((n for n, row in enumerate(top) if _extent(row) >= usual), 0)
    for number in named:
        # A title may be a known name too, and a cell of data may be one by chance.
        alone = _width(top[number]) == 1 and any(_width(top[n]) > 1 for n in named[1:2])
        if not alone and (number <= wide or _extent(top[number]) > _extent(top[wide])):
            return number
    return wide


def under_header(
    grids: Iterator[Grid], stream: Stream, reading: Reading, delimiter: str = ","
) -> Iterator[Rows]:
    names: list[str] = []
    header: list[str] = []
    done = 0
    for grid in grids:
        if not names:
            filled = [row for row in grid if _width(row)]
            if not filled:
                continue
            if reading.settings.header is False:
                names = [str(number + 1) for number in range(max(map(len, filled)))]
            else:
                header = filled[header_row(filled, reading)]
                grid = grid[next(n for n, row in enumerate(grid) if row is header) + 1 :]
                grid = grid[_more_header_rows(header, grid) :]
                names = _names(header, grid, stream, reading)
        if len(names) == 1:
            # A lone column needs no quotes around its delimiters, and its empty cell is a row.
            rows = [[delimiter.join(row)] for row in grid if len(row) == 1 or _width(row)]
        else:
            rows = [row for row in grid if row and (row[0].strip() or _width(row))]
            rows = _without_extras(rows, header, stream, reading)
        for number, row in enumerate(rows, done + 1):
            if len(row) != len(names):
                if _width(row[len(names) :]):
                    raise UnreadableError(
                        f"{stream.shown}, row {number:,} ({row[0][:40]}): there are {len(row)} "
                        f"cells under {len(names)} names; quote any cell with {delimiter!r}"
                    )
                row += [""] * (len(names) - len(row))
        done += len(rows)
        yield _rows_of(names, rows)


def _more_header_rows(header: list[str], below: Grid) -> int:
    """Survey tools add the questions or the kinds of answer, and people add a row of units."""
    for number, row in enumerate(below[:2], 1):
        if any(cell.startswith('{"ImportId"') for cell in row[:3]):  # Qualtrics
            return number
    if len(below) < 2:
        return 0
    first, rest = below[0], below[1:50]
    if sum(a.replace(" ", "") == b != "" for a, b in zip(first, header, strict=False)) > 1:
        return 1

    def is_unit(column: int) -> bool:
        cells = [row[column] for row in rest if column < len(row) and row[column].strip()]
        has_digits = any(map(str.isdigit, first[column]))
        return bool(cells) and not has_digits and all(map(_NUMBER.fullmatch, cells))

    filled = {column: folded(cell) for column, cell in enumerate(first) if cell.strip()}
    says_something = set(filled.values()) - {"-", "na", "n/a", "nan", "null", "none"}
    is_header = (cell in _ANSWER_KINDS or is_unit(column) for column, cell in filled.items())
    return int(len(header) > len(filled) and bool(says_something) and all(is_header))


def _without_extras(rows: Grid, header: list[str], stream: Stream, reading: Reading) -> Grid:
    """Without totals, a code fence, or the header again where files were joined."""
    kept = []
    for number, row in enumerate(rows, 1 - len(rows)):
        label = row[0] or next(filter(None, row))
        # One word may also be a document, so a full row must be among the last.
        if len(label) < 20 and _TOTAL.fullmatch(label) and (number > -3 or "" in row):
            others = row[row.index(label) + 1 :]
            if _width(others) and all(_AMOUNT.fullmatch(cell[:50]) for cell in others):
                reading.skipped["row of totals"].append(f"{label.strip()} in {stream.name}")
                continue
        if row != header and row != ["```"]:
            kept.append(row)
    return kept


def _rows_of(names: list[str], rows: Grid) -> Rows:
    def column(name: str) -> list[str]:
        index = names.index(name)
        return [row[index] for row in rows]

    return Rows(names, len(rows), column)


def _names(header: list[str], below: Grid, stream: Stream, reading: Reading) -> list[str]:
    names = [cell.strip() for cell in header]
    if reading.settings.header is None and not known_names(reading) & set(map(folded, names)):
        sizes = [
            wordiness([row[n] for row in below[:100] if n < len(row)])
            for n in range(len(names[:100]))
        ]
        name = names[sizes.index(max(sizes))]
        prose = wordiness([name]) >= min(6, max(2, 0.6 * max(sizes))) and name[-1] not in "?:？"
        if prose or (max(sizes) and any(map(_NUMBER.fullmatch, names[:1]))):
            raise UnreadableError(
                f"{stream.shown} seems to start with a document ({few(names, 1)[:60]}) and not "
                "with the names of its columns; say --no-header, or --header"
            )
    return [name or str(number + 1) for number, name in enumerate(names)]
