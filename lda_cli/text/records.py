"""Tables of JSON records: one on each line, or all in an array or an object."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

import msgspec

from lda_cli.text.lines import line_parts, whole_lines
from lda_cli.text.streams import Stream
from lda_cli.text.tables import BODY_NAMES, TEXT_NAMES, Rows, cell_text
from lda_cli.text.texts import Reading, UnreadableError, folded

DEEPEST = 6
"""How far records and their fields are looked for inside objects."""
MOST_NESTED = 100
"""The objects in one object whose fields are columns; past that, its keys are likely ids."""
_GAP = re.compile(r"(?:\s+|```\w*)*+")  # with the fence of a chat's answer
_PARSER = json.JSONDecoder(strict=False)


def json_rows(stream: Stream, reading: Reading) -> Iterator[Rows]:
    """Any layout, whatever the file is called."""
    start = stream.start().lstrip()
    first_line = start.partition(b"\n")[0].rstrip()
    is_record = start.startswith(b"{") and (first_line.endswith(b"}") or b"\n" not in start)
    if is_record or (
        start.startswith(b'["') and start[len(first_line) :].lstrip().startswith(b"[")
    ):
        chunks = _lines(whole_lines(stream, reading), stream)
    else:
        chunks = _Values((part.decode() for part in line_parts(stream, reading)), stream).chunks()
    first = next(chunks, [])
    if len(first) == 1 and start.startswith(b"{") and (inner := _wrapped(first[0], reading)):
        following = next(filter(None, chunks), [])
        first = first + following if following else inner
    return map(record_rows, chain([first], chunks))


def _wrapped(value: dict[str, Any], reading: Reading) -> list[Any] | None:
    """The records in an object, unless it is itself one."""
    wanted = [folded(name).partition(".")[0] for name in reading.settings.text_column or ["text"]]
    if any(isinstance(each, str) and folded(name) in wanted for name, each in value.items()):
        return None
    for _ in range(DEEPEST):
        if (records := records_of(value)) is not None:
            return records
        # A wrapper, such as {"data": [...], "next": 2}, has nearly all that it holds in one place.
        name = max(value, key=lambda name: _size(value[name]), default="")
        inner = value.get(name)
        if isinstance(inner, list) and inner:
            is_plural = isinstance(inner[0], dict) or folded(name).endswith(("s", "data"))
            if not is_plural or _has_own_text(value, inner[0]):
                return None
            lists = (each for each in value.values() if each is inner or _is_like(each, inner))
            return list(chain.from_iterable(lists))
        if not isinstance(inner, dict):
            break
        value = inner
    return None


def _is_like(other: Any, records: list[Any]) -> bool:
    """Whether a wrapper has more of the same records, as "test" beside "train"."""
    if not (isinstance(other, list) and other and type(other[0]) is type(records[0]) is dict):
        return False
    shared = {key: None for key in other[0] if key in records[0]}
    return len(shared) == len(other[0]) == len(records[0]) or _has_text_name(shared)


def _size(value: Any) -> int:
    """About its length as text."""
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    if isinstance(value, list):
        return len(value) * sum(map(_size, value[:20])) // max(len(value[:20]), 1)
    return len(str(value))


def _has_own_text(value: dict[str, Any], item: Any) -> bool:
    """Whether an object is a document, and its list only something like its authors."""
    texts = {folded(name): each for name, each in value.items() if isinstance(each, str)}
    is_long = any(len(texts.get(name, "")) > 200 for name in TEXT_NAMES)
    item_has_text = isinstance(item, dict) and _has_text_name(item)
    return bool(texts.keys() & BODY_NAMES) or (is_long and not item_has_text)


def records_of(table: Mapping[Any, Any]) -> list[Any] | None:
    """Of a mapping that holds whole columns, or rows under their names, or documents by id."""
    values = list(table.values())
    if isinstance(names := table.get("columns"), list) and isinstance(table.get("data"), list):
        rows = (row if isinstance(row, list) else [row] for row in table["data"])
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    if len(values) < 2 and not _has_text_name(table):
        return None
    if all(isinstance(each, list) and len(each) == len(values[0]) > 1 for each in values):
        if not any(isinstance(each[0], dict) for each in values):
            return [dict(zip(table, row, strict=True)) for row in zip(*values, strict=True)]
    elif all(isinstance(each, dict) and each.keys() & values[0].keys() for each in values):
        is_numbered = all(str(key).isdecimal() for key in values[0])
        if is_numbered or _has_text_name(table):
            return [{name: each.get(key) for name, each in table.items()} for key in values[0]]
        return [{"id": key} | each for key, each in table.items()]
    elif all(isinstance(each, str) for each in values) and all(map(_is_id, map(str, table))):
        return [{"id": key, "text": each} for key, each in table.items()]
    return None


def _has_text_name(table: Mapping[Any, Any]) -> bool:
    return any(folded(str(name)) in TEXT_NAMES for name in table)


def _is_id(key: str) -> bool:
    return re.search(r"[\d./]", key) is not None


def _lines(parts: Iterator[bytes], stream: Stream) -> Iterator[list[Any]]:
    decoder, done = msgspec.json.Decoder(), 0
    for part in parts:
        try:
            yield decoder.decode_lines(part)
        except (msgspec.DecodeError, RecursionError):
            # Python's parser also takes NaN and half a surrogate pair, and says where it fails.
            yield from _Values(iter([part.decode()]), stream, done).chunks()
        done += part.count(b"\n")


class _Values:
    """JSON values one after another, or the items of arrays, with only a part in memory."""

    def __init__(self, parts: Iterator[str], stream: Stream, lines: int = 0) -> None:
        self._parts, self._stream, self._lines = parts, stream, lines
        self._in_array = self._closed = False

    def chunks(self) -> Iterator[list[Any]]:
        waiting: list[str] = []
        size = tried = 0
        for part in chain(filter(None, self._parts), [""]):
            waiting.append(part)
            self._stream.check_size(size := size + len(part), "has a record of")
            if part and size < 2 * tried and size > 1 << 16:
                continue
            text = "".join(waiting)
            values, used = self._parse(text, final=not part)
            self._lines += text.count("\n", 0, used)
            waiting = [text[used:]]
            size = tried = len(waiting[0])
            if values:
                yield values
        if self._in_array:
            raise self._invalid(0, "the array is not closed")

    def _parse(self, text: str, final: bool) -> tuple[list[Any], int]:
        values, at = [], 0
        while (at := _GAP.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if self._closed:
                raise self._invalid(text.count("\n", 0, at), "more follows the array of records")
            if text[at] in (",]" if self._in_array else "["):
                self._in_array, self._closed, at = text[at] != "]", text[at] == "]", at + 1
                continue
            try:
                value, at = _PARSER.raw_decode(text, at)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos > len(text) - 16
                if cut_short and not final:
                    break
                raise self._invalid(error.lineno - 1, error.msg.removesuffix(" at")) from None
            except (RecursionError, ValueError):
                raise self._invalid(text.count("\n", 0, at), "too deep or too large") from None
            values.append(value)
        return values, at

    def _invalid(self, line: int, cause: str) -> UnreadableError:
        return UnreadableError(
            f"{self._stream.shown}, line {self._lines + line + 1:,}: this is not JSON "
            f"({cause.lower()}); correct it"
        )


def record_rows(values: list[Any]) -> Rows:
    records = [value if isinstance(value, dict) else {"text": value} for value in values]
    columns = dict(_columns(records, "", DEEPEST))

    def column(name: str) -> list[str]:
        holders, key = columns[name]
        cells = (holder.get(key) for holder in holders)
        return [cell if type(cell) is str else cell_text(cell) for cell in cells]

    return Rows(list(columns), len(records), column, False)


def _columns(records: list[Any], prefix: str, depth: int) -> Iterator[tuple[str, tuple[Any, Any]]]:
    """Each name, such as user.city, with the objects that hold it and its key in them."""
    kinds = {(key, type(value)) for record in records for key, value in record.items()}
    keys = dict.fromkeys(chain.from_iterable(records))
    nested = set([key for key in keys if depth and (key, dict) in kinds][:MOST_NESTED])
    for key in keys:
        if (key, str) in kinds or key not in nested:
            yield f"{prefix}{key}", (records, key)
        if key in nested:
            inner = [each if type(each := record.get(key)) is dict else {} for record in records]
            yield from _columns(inner, f"{prefix}{key}.", depth - 1)
