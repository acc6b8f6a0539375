"""Users' text as a cell of a table: it cannot move a column, drive a terminal or be a formula."""

import re
from collections.abc import Container, Iterable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_BREAKS = re.compile(r'\s|^"')
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?", re.ASCII)


def printable(text: str) -> str:
    """`text` with tabs, line breaks and other control characters spelt out, as in `\\t`."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def unbroken(text: str) -> str:
    """`text` as one field of a line that is split on white space: a space is `\\u0020`."""
    return _BREAKS.sub(lambda found: f"\\u{ord(found[0]):04x}", printable(text))


def tsv_cell(text: str) -> str:
    text = printable(text)
    # Readers take a leading quote to open a quoted cell, which would swallow the next ones.
    return _quoted(text) if text.startswith('"') else text


def saved_tsv_cell(text: str) -> str:
    """For a file, which a spreadsheet may open."""
    return tsv_cell(_no_formula(printable(text)))


def csv_cell(text: str) -> str:
    text = _no_formula(printable(text))
    return _quoted(text) if any(mark in text for mark in ',;"') else text


def field_headings(fields: Iterable[str], columns: Container[str]) -> list[str]:
    """The fields' names, with `field_` before any that is one of a table's own `columns`."""
    return [f"field_{name}" if name in columns else name for name in fields]


def _no_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
