from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lda_cli.corpus.dates import read_times
from lda_cli.corpus.time_slices import Width
from lda_cli.errors import LdaError


def read(*values, **options):
    return read_times(values, [f"doc{row}" for row in range(len(values))], "date", **options)


def days(*values, **options):
    return read(*values, **options).moments.astype("datetime64[D]").astype(str).tolist()


ONE_DAY = (
    "1999-03-25|1999-3-25|1999/03/25|1999.03.25|19990325|19990325.0|1999-03-25T23:30:00-05:00|"
    "1999-03-25 00:00:00|1999-03-25T10:00:00.123Z|1999-03-25 10:00:00 UTC|25/03/1999|3/25/1999|"
    "25.03.1999|25. 3. 1999|25-03-1999|3/25/99|3/25/1999 1:05 PM|March 25, 1999|25 March 1999|"
    "25th of March, 1999|Mar. 25th 1999|25-Mar-99|25MAR1999|Thursday, March 25, 1999|"
    "Thu, 25 Mar 1999 10:00:00 GMT|36244|36244.75|36244,5|922363200|922363200000|19990325101500|"
    "1999年3月25日|１９９９-０３-２５|'1999-03-25|\u00a01999-03-25 |1999-W12-4"
)


@pytest.mark.parametrize("typed", ONE_DAY.split("|"))
def test_a_day_however_it_is_typed(typed):
    assert days(typed) == ["1999-03-25"]
    assert read(typed).precision == "day"


@pytest.mark.parametrize(
    ("typed", "start", "precision"),
    [
        *(
            (year, "1999-01-01", "year")
            for year in ["1999", "1999.0", "1999,0", "1999.00", "1,999"]
        ),
        *((month, "1999-04-01", "month") for month in ["1999-04", "4/1999", "April 1999"]),
        *((month, "1999-04-01", "month") for month in ["Apr-99", "199904", "1999Q2", "Q2 1999"]),
        ("1990s", "1990-01-01", "year"),
        ("3", "0003-01-01", "year"),
        ("1999.5", "1999-07-02", "day"),
    ],
)
def test_vaguer_dates(typed, start, precision):
    assert (days(typed), read(typed).precision) == ([start], precision)


def test_empty_cells_have_no_time():
    assert days("", " ", "NA", "n/a", "1999") == ["NaT"] * 4 + ["1999-01-01"]


def test_the_column_settles_day_and_month():
    assert days("01/02/2020", "13/02/2020") == ["2020-02-01", "2020-02-13"]
    assert days("01/02/2020", "02/13/2020") == ["2020-01-02", "2020-02-13"]
    assert days("01/02/2020", "02/13/2020", usual_order="dmy")[0] == "2020-01-02"
    assert (
        days("01/02/2020", usual_order="dmy") == days("01/02/2020", order="dmy") == ["2020-02-01"]
    )
    assert days("02/02/2020") == ["2020-02-02"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["2020-05-20", "01/02/2020"], "'01/02/2020' in document doc1 is ambiguous"),
        (["13/02/2020", "02/13/2020"], "doc0 has the day first, but .* doc1 has the month first"),
        (["1800", "4000"], "doc0 is ambiguous: it could be a year, or a spreadsheet's day"),
        *(
            (years, "doc0 is ambiguous: it could be in more than one century")
            for years in [
                ["1/13/35", "1/13/45"],
                ["1/13/35"],
                ["1/13/10", "1/13/50"],
                ["1/13/19", "1/13/1918", ""],
            ]
        ),
        *(
            (["1999", bad], "document doc1 is not a date")
            for bad in ["soon", "March 25", "2020-02-30", "31/31/2020", "10:30", "9" * 30, "9999"]
        ),
    ],
)
def test_a_doubtful_date_names_its_document(values, message):
    with pytest.raises(LdaError, match=message):
        read(*values)


def test_a_given_order_binds():
    with pytest.raises(LdaError, match="doc0 is not a date in the order dmy"):
        read("02/13/2020", order="dmy")


@pytest.mark.parametrize(
    ("width", "first", "last", "label"),
    [
        ("decade", "1790-01-01", "1799-12-31", "1790s"),
        ("yearly", "1969-01-01", "1969-12-31", "1969"),
        (25, "1875-01-01", "1899-12-31", "1875–1899"),
        ("quarter", "1901-04-01", "1901-06-30", "1901-Q2"),
        ("months", "2020-02-01", "2020-02-29", "2020-02"),
        ("6 months", "2020-07-01", "2020-12-31", "2020-07"),
        ("1w", "1968-12-30", "1969-01-05", "1968-12-30"),
        ("day", "2020-02-29", "2020-02-29", "2020-02-29"),
    ],
)
def test_a_slice_runs_from_its_first_second_to_its_last(width, first, last, label):
    width = Width.parse(width)
    start, end = np.datetime64(first, "s"), np.datetime64(f"{last}T23:59:59")
    numbers = width.numbers(np.array([start - 1, start, end, end + 1]))
    assert (numbers - numbers[1]).tolist() == [-1, 0, 0, 1]
    assert width.label(numbers[1]) == label
    assert Width.parse(str(width)) == width


@pytest.mark.parametrize("typed", ["", "0", "-1 year", "fortnight", "1.5 years", "s"])
def test_bad_widths(typed):
    with pytest.raises(ValueError, match="give decade"):
        Width.parse(typed)


@pytest.mark.parametrize(
    ("values", "unit"),
    [
        (["1999", "2000", ""], "year"),
        (["1999-01-01", "2000-01-01"], "year"),
        ([f"{year}-05-17" for year in range(1990, 2000)], "year"),
        ([f"1999-{month:02}-{day}" for month in range(1, 13) for day in (10, 20)], "month"),
        ([f"1999-03-{day}" for day in range(10, 20)], "day"),
    ],
)
def test_the_default_width(values, unit):
    assert Width.suiting(read(*values)) == Width(unit)


@given(st.text("0123456789-/.,: TZqs+'marMAY", max_size=24))
@settings(max_examples=400)
def test_any_cell_is_read_or_refused(typed):
    with suppress(LdaError):
        read(typed)
