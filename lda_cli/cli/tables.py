"""Tables for people to read. They are laid out here, since rich takes 0.3 ms over each row."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from lda_cli.files.cells import printable

Row = Mapping[str, Any]
GAP = "  "
NARROWEST = 8
WIDEST = 100
"""In a file nothing is wrapped, and a cell that is wider than this sticks out."""
# From the 256 colours: told apart easily, and legible on dark and light backgrounds.
TOPIC_COLOURS = (33, 208, 34, 197, 135, 37, 136, 205, 64, 69, 166, 30)
_STYLE_CODE = re.compile("\x1b\\[[0-9;]*m")
_WORD = re.compile("[^ ]+")


class Styled(list[tuple[str, str]]):
    """A cell made of pieces of text, each with its style. A piece "\\n" starts a new line."""


def topic_style(topic: int) -> str:
    return f"color({TOPIC_COLOURS[topic % len(TOPIC_COLOURS)]})"


def cell_text(value: Any, digits: int) -> str:
    if type(value) is int:  # by far the commonest
        return str(value)
    if isinstance(value, float):
        return f"{value:.{digits}g}" if abs(value) < 10 ** (digits - 1) else f"{value:.1f}"
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class Screen:
    """Where text is drawn: a terminal has a width and styles, and a file or a pipe neither."""

    def __init__(self, on_terminal: bool) -> None:
        self.width: int | None = None
        self._console = None
        self._templates: dict[str, str] = {}
        if on_terminal:
            from rich.console import Console

            console = Console(force_terminal=True)
            self.width = console.width
            self._console = None if os.environ.get("NO_COLOR") else console

    def painted(self, content: str | Styled) -> str:
        """Users' text stays text: it is never read as markup or as control codes."""
        if isinstance(content, str):
            return printable(content)
        return "".join([t if t == "\n" else self._styled(printable(t), s) for t, s in content])

    def paragraphs(self, contents: Iterable[str | Styled]) -> bytes:
        return _encoded(
            line for each in contents for line in _lines(self.painted(each), self.width)
        )

    def _styled(self, text: str, style: str) -> str:
        """Word by word, so that a line may break at any space."""
        if not (self._console and style):
            return text
        if style not in self._templates:
            with self._console.capture() as captured:
                self._console.print("{}", style=style, end="", highlight=False)
            self._templates[style] = captured.get()
        template = self._templates[style]
        return _WORD.sub(lambda word: template.format(word[0]), text)


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]
    formats: Mapping[str, str] = field(default_factory=dict)
    """How to format the numbers in a column, such as `.1%`."""
    note: str = ""
    widths: Mapping[str, int] = field(default_factory=dict)
    """The least widths, so that tables written one after another line up."""
    header: bool = True

    def drawn(self, screen: Screen) -> bytes:
        names = list(self.rows[0]) if self.rows else []
        numeric = [any(isinstance(row[name], int | float) for row in self.rows) for name in names]
        rows = [
            [screen.painted(self._cell(name, row[name])) for name in names] for row in self.rows
        ]
        if self.header:
            rows.insert(0, [screen.painted(Styled([(name, "bold")])) for name in names])
        widths = [
            max(self.widths.get(name, 0), *map(_width, "\n".join(column).split("\n")))
            for name, column in zip(names, zip(*rows, strict=True), strict=True)
        ]
        if screen.width:
            _narrow(widths, numeric, screen.width)
        else:
            widths = [min(width, WIDEST) for width in widths]
        lines = [_side_by_side(row, widths, numeric, bool(screen.width)) for row in rows]
        if self.header and names:
            lines.insert(1, ["─" * (sum(widths) + len(GAP) * (len(widths) - 1))])
        note = screen.paragraphs(["", Styled([(self.note, "dim")])]) if self.note else b""
        return _encoded(line for row in lines for line in row) + note

    def _cell(self, name: str, value: Any) -> str | Styled:
        if isinstance(value, int | float) and name in self.formats:
            return format(value, self.formats[name])
        return value if isinstance(value, Styled) else cell_text(value, 3)


def _narrow(widths: list[int], numeric: list[bool], room: int) -> None:
    """Takes from the widest columns of text until the table fits. Numbers are never broken."""
    texts = [column for column, is_number in enumerate(numeric) if not is_number]
    for column in texts:
        widths[column] = min(widths[column], max(room, NARROWEST))
    for _ in range(sum(widths) + len(GAP) * (len(widths) - 1) - room if texts else 0):
        widest = max(texts, key=widths.__getitem__)
        widths[widest] -= widths[widest] > NARROWEST


def _side_by_side(
    cells: list[str], widths: list[int], numeric: list[bool], wraps: bool
) -> list[str]:
    columns = []
    for cell, width, is_number in zip(cells, widths, numeric, strict=True):
        lines = _lines(cell, width if wraps else None)
        padded = [(" " * (width - _width(line)), line) for line in lines]
        columns.append([pad + line if is_number else line + pad for pad, line in padded])
    return [
        GAP.join([part or " " * width for part, width in zip(parts, widths, strict=True)])
        for parts in zip_longest(*columns)
    ]


def _lines(text: str, width: int | None) -> list[str]:
    """Breaks at spaces, and inside a word that is too wide, which then loses its style."""
    lines = []
    for line in text.split("\n"):
        if width is None or _width(line) <= width:
            lines.append(line)
            continue
        from rich.cells import chop_cells

        room = -1
        for word in line.split(" "):
            if (size := _width(word)) < room:
                lines[-1] += " " + word
                room -= size + 1
            else:
                lines += chop_cells(_STYLE_CODE.sub("", word), width) if size > width else [word]
                room = width - _width(lines[-1])
    return lines


def _width(line: str) -> int:
    plain = _STYLE_CODE.sub("", line) if "\x1b" in line else line
    if plain.isascii():
        return len(plain)
    from rich.cells import cell_len

    return cell_len(plain)


def _encoded(lines: Iterable[str]) -> bytes:
    return "".join([f"{line.rstrip()}\n" for line in lines]).encode()
