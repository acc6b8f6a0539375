"""The documents of a folder, a file or standard input."""

import os
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from lda_cli.errors import LdaError
from lda_cli.files.own import starts_as_output
from lda_cli.text.bags import read_bags
from lda_cli.text.decoding import NotTextError
from lda_cli.text.fields import add_path_fields
from lda_cli.text.formats import PROSE, TABLES, format_of
from lda_cli.text.memory import Held, read_held
from lda_cli.text.streams import COMPRESSED, HEAD_BYTES, READ_ERRORS, Stream
from lda_cli.text.tables import table_texts
from lda_cli.text.texts import Reading, Texts, UnreadableError
from lda_cli.text.walk import portable, unreadable, walk

STANDARD_INPUT = "-"
Input = str | Path | Held


def shown(source: Input) -> str:
    """What messages call an input."""
    return "standard input" if str(source) == STANDARD_INPUT else str(Path(str(source)))


def is_pipe(source: Input) -> bool:
    """Whether an input may pause, and can be read only once."""
    if isinstance(source, Held):
        return False
    return str(source) == STANDARD_INPUT or not (Path(source).is_file() or Path(source).is_dir())


def read_source(source: Input, reading: Reading) -> Iterator[Texts]:
    path = Path(str(source))
    if isinstance(source, Held):
        yield from read_held(source, reading)
    elif str(source) == STANDARD_INPUT:
        yield from _guarded(_standard_input(reading), "stdin", shown(source), reading, False)
    elif path.is_dir():
        for found in walk(str(path), reading):
            if isinstance(found, UnreadableError):
                _give_up(found, reading)
            else:
                yield from _guarded(_file(*found, reading, True), *found, reading)
    elif path.exists():
        name = portable(path.name)
        yield from _guarded(_file(name, str(path), reading, False), name, str(path), reading, False)
    else:
        raise LdaError(f"{path} does not exist; give a folder, a file, or - for standard input")


def _standard_input(reading: Reading) -> Iterator[Texts]:
    if sys.stdin is None:
        raise LdaError("standard input is closed; give a folder or a file")
    file = sys.stdin.buffer
    live = reading.live and not file.seekable()
    yield from _read(Stream("stdin", shown(STANDARD_INPUT), file, piped=True, live=live), reading)


def _file(name: str, path: str, reading: Reading, found: bool) -> Iterator[Texts]:
    piped = not found and not Path(path).is_file()
    with (found and _small_file(path)) or Path(path).open("rb") as file:
        live = piped and reading.live and not file.seekable()
        yield from _read(Stream(name, path, file, path, found, piped, live), reading)


def _small_file(path: str) -> BytesIO | None:
    """Most files in a folder are small, and opening one in the usual way costs more than this."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        content = os.read(descriptor, HEAD_BYTES)
        return None if os.read(descriptor, 1) else BytesIO(content)
    finally:
        os.close(descriptor)


def _guarded(
    read: Iterator[Texts], name: str, shown: str, reading: Reading, found: bool = True
) -> Iterator[Texts]:
    """Turns a failure to read one file into an error that names it, or else goes on without it."""
    last = None
    try:
        for last in read:
            yield last
    except (UnreadableError, *READ_ERRORS) as error:
        cause = error if isinstance(error, UnreadableError) else unreadable(shown, error)
        if not (found or reading.settings.skip_unreadable):
            raise LdaError(str(cause)) from None
        _give_up(cause, reading, "the rest of a file" if last else "a file")
        if last and last.unfinished:
            yield Texts(shown, [name], [b""])


def _give_up(error: UnreadableError, reading: Reading, what: str = "a file") -> None:
    if not reading.settings.skip_unreadable:
        raise LdaError(f"{error}, or pass over it with --skip-unreadable") from None
    reading.unreadable.append(f"{what}: {error}")


def _read(stream: Stream, reading: Reading) -> Iterator[Texts]:
    while stream.head.startswith(COMPRESSED):
        stream = stream.decompressed()
    if stream.found and starts_as_output(stream.head):
        return
    kind = format_of(stream, reading.settings)
    if kind in ("zip", "tar"):
        yield from _members(stream, reading, kind)
        return
    try:
        for texts in _documents(stream, reading, kind):
            if reading.fields:
                add_path_fields(texts, stream, reading)
            yield texts
    except NotTextError:
        if not stream.found:
            raise UnreadableError(
                f"{stream.shown} is not text; give documents or a table, or name its --encoding"
            ) from None
        reading.skipped["binary"].append(stream.name)


def _documents(stream: Stream, reading: Reading, kind: str) -> Iterator[Texts]:
    if kind in PROSE:
        return PROSE[kind](stream, reading)
    if kind in TABLES:
        return table_texts(TABLES[kind](stream, reading), stream, reading)
    if kind == "binary":
        raise NotTextError
    if kind == "container":
        raise LdaError(f"{stream.shown} is a corpus or model file; give its own path, unpacked")
    if kind == "unsupported":
        raise UnreadableError(
            f"{stream.shown} is in a format that lda does not read; "
            "save it as text, DOCX or PDF, or unpack it"
        )
    return read_bags(stream, reading, kind)


def _members(stream: Stream, reading: Reading, kind: str) -> Iterator[Texts]:
    from tarfile import TarError
    from zipfile import BadZipFile

    from lda_cli.text.archives import Opener, members

    def member(name: str, shown: str, opener: Opener) -> Iterator[Texts]:
        try:
            with opener() as file:
                inner = Stream(
                    name, shown, file, found=True, depth=stream.depth + 1, budget=stream.budget
                )
                yield from _read(inner, reading)
        except (BadZipFile, TarError) as error:
            raise unreadable(shown, error) from None

    for path, opener in members(stream, reading, kind):
        name, shown = f"{stream.name}/{path}", f"{stream.shown}/{path}"
        yield from _guarded(member(name, shown, opener), name, shown, reading)
