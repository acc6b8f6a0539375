import numpy as np
import pytest

from lda_cli.arrays import Strings
from lda_cli.kernels._decimals import formatted_rows

pytestmark = pytest.mark.kernel


def spelt(values):
    column, blank = np.array(values, np.float32)[:, None], Strings.blank(len(values))
    counts = np.empty((len(values), 0), np.int64)
    return (
        bytes(formatted_rows(blank, counts, column, blank, Strings.of(["", "", " "])))
        .decode()
        .split()
    )


def test_cells_go_between_their_labels():
    counts, values = np.array([[0], [2**62]]), np.array([[0.5, 1], [2, 3]], np.float32)
    heads, tails, labels = map(Strings.of, (["é", ""], ["", "!"], ["<", " n=", ",", ";", ">"]))
    rows = formatted_rows(heads, counts, values, tails, labels)
    assert bytes(rows).decode() == f"<é n=0,0.5;1>< n={2**62},2;3!>"


def test_spelling():
    texts = "0 1 -1 0.5 0.1 100 1234567 0.0001234567 0.0000001 1.5e-08 -2.5e+10 1e+07 12.25"
    assert spelt(list(map(float, texts.split()))) == texts.split()
    assert spelt([0.99999997, -0.0, 1e-45]) == ["0.9999999", "0", "1.401298e-45"]


def test_every_magnitude_keeps_seven_digits():
    bits = np.random.default_rng(0).integers(1 << 32, size=20_000, dtype=np.uint32)
    powers = (10.0 ** np.arange(-44, 39)).astype(np.float32)
    values = np.r_[bits.view(np.float32), powers, np.nextafter(powers, np.float32(0))]
    values = values[np.isfinite(values)]
    expected = [float(f"{value:.7g}") for value in values.tolist()]
    # An exact half may round either way.
    off = np.array(list(map(float, spelt(values)))) != expected
    assert all(f"{value:.30e}"[8 + (value < 0) :].startswith("5000000") for value in values[off])
