"""Tables of cells under a header: CSV, TSV, workbooks and Parquet."""

import csv
import re
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from lda_cli.text.extras import Grid
from lda_cli.text.headers import DELIMITERS, TITLE_ROWS, header_row, known_names, under_header
from lda_cli.text.lines import whole_lines
from lda_cli.text.streams import BLOCK_BYTES, Stream, broken, needs_extra
from lda_cli.text.tables import TEXT_NAMES, Rows, cell_text
from lda_cli.text.texts import Reading, UnreadableError, few, folded

CHUNK_ROWS = 2048


def csv_rows(stream: Stream, reading: Reading, usual: str = ",") -> Iterator[Rows]:
    csv.field_size_limit(sys.maxsize)
    parts = (part.decode() for part in whole_lines(stream, reading))
    start = next(parts, "")
    while not stream.live and start.count("\n") < 2 * TITLE_ROWS and len(start) < 16 * BLOCK_BYTES:
        if not (more := next(parts, "")):
            break
        start += more
    if delimiter := _after_row_names(start, reading):
        start = f'""{delimiter}{start}'
    else:
        delimiter = max(DELIMITERS, key=lambda d: (_fitness(start, d, reading), d == usual))
    return under_header(
        _parsed(chain([start], parts), delimiter, stream), stream, reading, delimiter
    )


def tsv_rows(stream: Stream, reading: Reading) -> Iterator[Rows]:
    return csv_rows(stream, reading, "\t")


def workbook_rows(stream: Stream, reading: Reading) -> Iterator[Rows]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum
    except ImportError:
        raise needs_extra("tables", stream) from None
    from lda_cli.text.office import check_workbook

    with stream.seekable() as file:
        if stream.head.startswith(b"PK"):
            check_workbook(stream, file)
        try:
            book = CalamineWorkbook.from_filelike(file)
            names = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in names}
        except CalamineError as error:
            raise broken(stream, "spreadsheet", error) from None
    filled = [name for name, sheet in sheets.items() if sheet.height]
    if not filled:
        return
    chosen = _chosen_sheet(filled, sheets, stream, reading)
    rows = ([cell_text(cell) for cell in row] for row in sheets[chosen].iter_rows())
    yield from under_header(iter(lambda: list(islice(rows, CHUNK_ROWS)), []), stream, reading)


def _chosen_sheet(
    names: list[str], sheets: dict[str, Any], stream: Stream, reading: Reading
) -> str:
    """The one that --sheet names, or the only one. Metadata is on its first."""
    wanted = reading.settings.sheet
    found = [name for name in names if not wanted or folded(name) == folded(wanted)]
    if len(found) > 1:
        known = set(map(folded, reading.settings.text_column or TEXT_NAMES))
        tops = {name: islice(sheets[name].iter_rows(), TITLE_ROWS) for name in names}
        found = [n for n in names if known & {folded(str(c)) for row in tops[n] for c in row}]
        if not reading.settings.text_column:  # or a short key with a description might pass
            found = [
                n for n in found if 2 * sheets[n].height >= max(sheets[m].height for m in names)
            ]
    if len(found) != 1:
        raise UnreadableError(
            f"{stream.shown} has the sheets {few(names, 20)}; choose one with --sheet"
        )
    return found[0]


def parquet_rows(stream: Stream, reading: Reading) -> Iterator[Rows]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise needs_extra("tables", stream) from None

    errors = (pyarrow.ArrowException, ValueError, OverflowError)

    def rows_of(batch: Any) -> Rows:
        def column(name: str) -> list[str]:
            try:
                return list(map(cell_text, batch.column(names.index(name)).to_pylist()))
            except errors as error:
                raise broken(stream, "Parquet", error) from None

        names = batch.schema.names
        return Rows(names, batch.num_rows, column)

    with stream.seekable() as file:
        try:
            table = ParquetFile(file, buffer_size=BLOCK_BYTES, pre_buffer=False)
            yield from map(rows_of, table.iter_batches(CHUNK_ROWS, use_threads=False))
        except errors as error:
            raise broken(stream, "Parquet", error) from None


def _first_rows(start: str, delimiter: str) -> Grid:
    lines = start[: 4 * BLOCK_BYTES].split("\n")
    return [row for row in islice(csv.reader(lines, delimiter=delimiter), 200) if any(row)]


def _after_row_names(start: str, reading: Reading) -> str | None:
    """The delimiter, if R's write.table began each row but the header with a name."""
    quoted = re.match(r'"[^"\n]+"(?:([,;| ])"[^"\n]+")*\n', start)
    # Without quotes, a comma too many in each row is more likely part of the text.
    for delimiter in "\t" + ((quoted[1] or ",; ") if quoted else ""):
        header, *rows = _first_rows(start, delimiter) or [[]]
        rows = rows[:-1] if len(rows) > 2 else rows  # the last may be cut short
        if {len(row) for row in rows} != {len(header) + 1} or reading.settings.header is False:
            continue
        names = {row[0] for row in rows}
        is_header = len(header) > 1 and known_names(reading) & set(map(folded, header))
        are_names = len(names) == len(rows) and (is_header or all(map(str.isdecimal, names)))
        if are_names and (quoted or len(header) > 1) and any(row[-1] for row in rows):
            return delimiter
    return None


def _fitness(start: str, delimiter: str, reading: Reading) -> tuple[bool, float, int]:
    """Whether `delimiter` gives a header with a known name, and how many rows agree with it."""
    rows = _first_rows(start, delimiter)
    if not rows:
        return False, 0, 0
    first = header_row(rows, reading)
    header, width = rows[first], len(rows[first])
    if width == 1:
        return False, 0, 0
    agreeing = sum(len(row) == width for row in rows[first:]) / len(rows)
    return bool(known_names(reading) & set(map(folded, header))), agreeing, width


def _parsed(parts: Iterator[str], delimiter: str, stream: Stream) -> Iterator[Grid]:
    lines: list[str] = []
    done = size = tried = 0
    for part in chain(parts, [""]):
        lines += [f"{line}\n" for line in part.split("\n")[:-1]]
        stream.check_size(size := size + len(part), f"has an open quote from line {done + 1:,} of")
        # A cell that is still open is tried again only when it has doubled, to stay linear.
        if part and size > BLOCK_BYTES and size < 2 * tried:
            continue
        rows, used = _records(lines, delimiter, not part, stream, done)
        lines, done = lines[used:], done + used
        size = tried = sum(map(len, lines))
        yield rows


def _records(
    lines: list[str], delimiter: str, final: bool, stream: Stream, done: int
) -> tuple[Grid, int]:
    """The whole records in `lines`, and how many lines they take."""
    rows: Grid = []
    used = 0
    while used < len(lines):
        first, rest = used, map(lines.__getitem__, range(used, len(lines)))
        reader = csv.reader(
            rest, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t"
        )
        try:
            for row in reader:
                rows.append(row)
                used = first + reader.line_num
        except csv.Error as error:
            if "end of data" in str(error) and not final:
                break
            # A quote that is only part of the text, as in TSV or in: "Yes" she said
            if delimiter == "\t":
                rows.append(lines[used].rstrip("\n").split(delimiter))
            elif lines[used].count('"') % 2 == 0:
                loose = csv.reader([lines[used]], delimiter=delimiter, skipinitialspace=True)
                rows.append(next(loose))
            else:
                raise UnreadableError(
                    f"{stream.shown}, line {done + used + 1:,}: a quoted cell is not closed "
                    'properly; close it, and write a quote inside it as ""'
                ) from None
            used += 1
    return rows, used
