import logging

import click
import pytest
from rich.cells import cell_len

from lda_cli.cli.progress import counting_documents
from lda_cli.cli.tables import Screen, Styled, Table

ROWS = [
    {"id": "東京", "n": 5, "words": Styled([("one two three four", "red"), ("\n", ""), ("a", "")])},
    {"id": "[b]\x1b", "n": 1234, "words": "x" * 20},
]


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "26")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


def test_columns_line_up_in_a_file():
    assert Table(ROWS, note="A note.").drawn(Screen(False)).decode().splitlines() == [
        "id          n  words",
        "─" * 35,
        "東京        5  one two three four",
        "               a",
        "[b]\\x1b  1234  " + "x" * 20,
        "",
        "A note.",
    ]


def test_a_terminal_wraps_text_and_no_style_crosses_a_line(terminal):
    lines = Table(ROWS).drawn(Screen(True)).decode().splitlines()
    plain = list(map(click.unstyle, lines))
    assert [line.split()[-1] for line in plain[2:]] == ["two", "four", "a", "x" * 11, "x" * 9]
    assert max(map(cell_len, plain)) == 26
    assert [line.count("\x1b[31m") for line in lines[2:4]] == [2, 2]
    assert [line.count("\x1b[0m") for line in lines[2:4]] == [2, 2]


def test_no_color(terminal, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    assert b"\x1b" not in Table(ROWS).drawn(Screen(True))


def test_one_huge_cell_does_not_pad_every_row():
    rows = [{"id": "x" * size, "n": 1} for size in [100_000, *[1] * 100]]
    assert len(Table(rows).drawn(Screen(False))) < 120_000


@pytest.mark.parametrize("is_terminal", [True, False])
def test_documents_are_counted_on_a_terminal_alone(
    is_terminal, terminal, monkeypatch, capsys, caplog
):
    caplog.set_level(logging.INFO, "lda_cli")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setattr("lda_cli.cli.progress.SECONDS_UNSHOWN", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    with counting_documents(bar=True) as count:
        assert list(map(count, ["ab", "cde"])) == ["ab", "cde"]
    assert ("5 documents" in capsys.readouterr().err) == is_terminal
