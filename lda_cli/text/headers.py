"""Finds a table's header among its titles, and the rows under it."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lda_cli.text.extras import (
    NO_VALUE,
    NUMBER,
    Grid,
    cells_of,
    extent_of,
    holds_numbers,
    is_survey_monkeys,
    more_header_rows,
    width_of,
    without_extras,
)
from lda_cli.text.streams import Stream
from lda_cli.text.tables import TEXT_NAMES, Rows, wordiness
from lda_cli.text.texts import Reading, UnreadableError, few, folded

DELIMITERS = ",;\t|"
TITLE_ROWS = 30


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


def header_row(rows: Grid, reading: Reading) -> int:
    """The first row that names a known column, or else that is as wide as the table."""
    known, top = known_names(reading), rows[:TITLE_ROWS]
    for number, row in enumerate(top[1:3]):
        if is_survey_monkeys(row):
            return number
    matches = [len(known & {folded(cell[:200]) for cell in row}) for row in top]
    named = [number for number, count in enumerate(matches) if count]
    if len(named) > 1 and named[1] == named[0] + 1 and matches[named[0]] == 1 < matches[named[1]]:
        return named[1]  # under headings that span its columns
    widths = Counter(map(extent_of, rows[:200]))
    usual = max(widths, key=lambda width: (widths[width], width))
    wide = next((n for n, row in enumerate(top) if extent_of(row) >= usual), 0)
    for number in named:
        # A title may be a known name too, and a cell of data may be one by chance.
        alone = width_of(top[number]) == 1 and any(width_of(top[n]) > 1 for n in named[1:2])
        if not alone and (number <= wide or extent_of(top[number]) > extent_of(top[wide])):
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
            filled = [row for row in grid if width_of(row)]
            if not filled:
                continue
            if reading.settings.header is False:
                names = [str(number + 1) for number in range(max(map(len, filled)))]
            else:
                header = filled[header_row(filled, reading)]
                grid = grid[next(n for n, row in enumerate(grid) if row is header) + 1 :]
                grid = grid[more_header_rows(header, grid) :]
                names = _names(header, grid, stream, reading)
        if len(names) == 1:
            # A lone column needs no quotes around its delimiters, and its empty cell is a row.
            rows = [[delimiter.join(row)] for row in grid if len(row) == 1 or width_of(row)]
        else:
            rows = [row for row in grid if row and (row[0].strip() or width_of(row))]
            rows = without_extras(rows, header, stream, reading)
        for number, row in enumerate(rows, done + 1):
            if len(row) != len(names):
                if width_of(row[len(names) :]):
                    raise UnreadableError(
                        f"{stream.shown}, row {number:,} ({row[0][:40]}): there are {len(row)} "
                        f"cells under {len(names)} names; quote any cell with {delimiter!r}"
                    )
                row += [""] * (len(names) - len(row))
        done += len(rows)
        yield _rows_of(names, rows)


def _rows_of(names: list[str], rows: Grid) -> Rows:
    def column(name: str) -> list[str]:
        index = names.index(name)
        return [row[index] for row in rows]

    return Rows(names, len(rows), column)


def _names(header: list[str], below: Grid, stream: Stream, reading: Reading) -> list[str]:
    names = [cell.strip() for cell in header]
    is_unsure = reading.settings.header is None and not known_names(reading) & {*map(folded, names)}
    if is_unsure and _seems_a_document(names[:100], below[:100]):
        raise UnreadableError(
            f"{stream.shown} seems to start with a document ({few(names, 1)[:60]}) and not "
            "with the names of its columns; say --no-header, or --header"
        )
    return [name or str(number + 1) for number, name in enumerate(names)]


def _seems_a_document(names: list[str], below: Grid) -> bool:
    over_numbers = [name for n, name in enumerate(names) if holds_numbers(below, n)]
    sizes = [wordiness(cells_of(below, n)) for n in range(len(names))]
    if over_numbers and all(
        name[:1].isalpha() and folded(name) not in NO_VALUE for name in over_numbers
    ):
        return False
    name = names[sizes.index(max(sizes))]
    is_prose = wordiness([name]) >= min(6, max(2, 0.6 * max(sizes))) and name[-1] not in "?:？"
    return is_prose or bool(
        max(sizes) and NUMBER.fullmatch(names[0]) and holds_numbers(below[:1], 0)
    )
