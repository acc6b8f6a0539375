import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lda_cli.corpus.numbers import read_numbers
from lda_cli.errors import LdaError

NAN = float("nan")


def read(*cells, mark=None):
    return read_numbers(cells, [f"d{row}" for row in range(len(cells))], "price", mark).values


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["3", " 4.5 ", "+.5", "-2.", "1e3", "2.5E-2"], [3, 4.5, 0.5, -2, 1000, 0.025]),
        (["3,5", "-0,125", ",5", "1,5E+03"], [3.5, -0.125, 0.5, 1500]),
        (["3,5", "4.5"], [3.5, 4.5]),
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "12"], [1234.5, 1234, 12]),
        (["1,234,567", "1,250"], [1234567, 1250]),
        (["1.234.567", "1.250"], [1234567, 1250]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1.250", "3.000"], [1.25, 3]),
        (["1 234,5", "1\u00a0234", "1\u202f234\u202f567"], [1234.5, 1234, 1234567]),
        (["1'234.5", "1\u2019234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["\u22123", "(4.5)", "6-", "- 7", "'8"], [-3, -4.5, -6, -7, 8]),
        (["$1,200.50", "-$3", "$-4", "($5)", "6"], [1200.5, -3, -4, -5, 6]),
        (["12,50 €", "€3"], [12.5, 3]),
        (["4 stars", "1 Star", "4,5 stars", "3"], [4, 1, 4.5, 3]),
        (["7/10", "8.5 / 10", "9 out of 10", "2 out of 10 stars"], [7, 8.5, 9, 2]),
        (["7%", "12,5 %", "0"], [0.07, 0.125, 0]),
        (["\uff11\uff12", "\u0663\u066b\u0665", "\u200e4"], [12, 3.5, 4]),
        (["", " ", "NA", "n/a", "#N/A", "NaN", "NULL", "None", "-", "\u2014", "."], [NAN] * 11),
    ],
)
def test_numbers_as_people_type_them(cells, values):
    np.testing.assert_array_equal(read(*cells), values)


@given(st.lists(st.floats(-1e100, 1e100), max_size=5))
def test_what_python_writes_is_read_exactly(values):
    assert read(*map(repr, values)).tolist() == values


@pytest.mark.parametrize(
    "cells", [["7", "1,250"], ["980", "1.250"], ["2,5", "1,250", "3.5"], ["", "1,250", "2,500"]]
)
def test_an_ambiguous_number_names_its_document(cells):
    with pytest.raises(LdaError, match=r"in document d1 is ambiguous: it could be 1.25 or 1250"):
        read(*cells)


def test_a_guess_at_decimals_is_told(caplog):
    read("1.250", "0.500")
    read("1.250", "2.500", mark="point")
    assert not caplog.text
    assert read("1.250", "2.500").tolist() == [1.25, 2.5]
    assert "'1.250' in document d0, and they were read as decimals" in caplog.text


def test_a_mark_settles_only_what_the_column_leaves_open():
    assert read("1,250", "7", mark="comma").tolist() == [1.25, 7]
    assert read("1,250", "7", mark="point").tolist() == [1250, 7]
    assert read("1.250", "2.500", mark="comma").tolist() == [1250, 2500]
    assert read("1.250", "2.5", mark="comma").tolist() == [1.25, 2.5]


@pytest.mark.parametrize(
    "cell",
    ["good", "inf", "#DIV/0!", "3-4", "4/5/6", "1.2.3", "1,23,4", "3 4", "--3", "1_000", "9" * 999],
)
def test_a_stray_cell_names_its_document(cell):
    with pytest.raises(LdaError, match=r"the price '.*' in document d1 is not a number"):
        read("1", cell, "2")


def test_a_number_too_large_to_square_is_refused():
    with pytest.raises(LdaError, match="'1e999' in document d0 is too large"):
        read("1e999")


@pytest.mark.parametrize("cells", [["5%", "5"], ["$5", "5 €"], ["4/5", "4"], ["4/5", "7/10"]])
def test_mixed_units_are_refused(cells):
    with pytest.raises(LdaError, match=r"document d0 is not in the unit of .* document d1"):
        read(*cells)
