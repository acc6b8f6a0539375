"""The documents of a folder, a file or standard input."""

import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from lda_cli.errors import LdaError
from lda_cli.files.own import is_empty_log, lists_tokens_of_its_neighbours, starts_as_output
from lda_cli.text.bags import read_bags
from lda_cli.text.fetching import fetched
from lda_cli.text.fields import add_path_fields
from lda_cli.text.formats import PROSE, TABLES, format_of
from lda_cli.text.memory import Held, read_held
from lda_cli.text.streams import READ_ERRORS, Stream
from lda_cli.text.tables import table_texts
from lda_cli.text.texts import NotTextError, Reading, Texts, UnreadableError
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


def missing(path: str | Path) -> LdaError:
    is_text = " " in str(path) and not re.search(r"/|\.\w+$", str(path))
    piping = " (pipe a text itself to -, or in Python put it in a list)" if is_text else ""
    return LdaError(
        f"{path} does not exist; give a folder, a file, or - for standard input{piping}"
    )


def read_source(source: Input, reading: Reading) -> Iterator[Texts]:
    if isinstance(source, Held):
        return read_held(source, reading)
    if str(source) == STANDARD_INPUT:
        return _guarded(_standard_input(reading), "stdin", shown(source), reading, False)
    path = Path(source)
    if path.is_dir():
        return _folder(str(path), reading)
    name = portable(path.name)
    return _guarded(_named_file(name, path, reading), name, str(path), reading, False)


def _standard_input(reading: Reading) -> Iterator[Texts]:
    if sys.stdin is None:
        raise LdaError("standard input is closed; give a folder or a file")
    file = sys.stdin.buffer
    live = reading.live and not file.seekable()
    yield from _read(Stream("stdin", shown(STANDARD_INPUT), file, piped=True, live=live), reading)


def _named_file(name: str, path: Path, reading: Reading) -> Iterator[Texts]:
    piped = not path.is_file()
    with path.open("rb") as file:
        live = piped and reading.live and not file.seekable()
        yield from _read(Stream(name, str(path), file, str(path), False, piped, live), reading)


def _folder(root: str, reading: Reading) -> Iterator[Texts]:
    for name, path, content, extracted in fetched(walk(root, reading), reading.threads):
        read = _found_file(name, path, content, extracted, reading)
        yield from _guarded(read, name, path, reading)


def _found_file(
    name: str, path: str, content: bytes | None, extracted: str | None, reading: Reading
) -> Iterator[Texts]:
    with Path(path).open("rb") if content is None else BytesIO(content) as file:
        stream = Stream(name, path, file, path, True, extracted=extracted)
        if not lists_tokens_of_its_neighbours(stream.head, name, path):
            yield from _read(stream, reading)


def _guarded(
    read: Iterator[Texts], name: str, shown: str, reading: Reading, found: bool = True
) -> Iterator[Texts]:
    """Turns a failure to read one file into an error that names it, or else goes on without it."""
    last = None
    try:
        for last in read:
            yield last
    except (UnreadableError, RecursionError, *READ_ERRORS) as error:
        cause = error if isinstance(error, UnreadableError) else unreadable(shown, error)
        if not (found or reading.settings.skip_unreadable):
            raise LdaError(str(cause)) from None
        reading.give_up(cause, "the rest of a file" if last else "a file")
        if last and last.unfinished:
            yield Texts(shown, [name], [b""])


def _read(stream: Stream, reading: Reading) -> Iterator[Texts]:
    stream = stream.decompressed()
    if stream.found and (starts_as_output(stream.head) or is_empty_log(stream.head, stream.name)):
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
    except NotTextError as error:
        if not stream.found:
            raise UnreadableError(
                f"{stream.shown} is not text; give documents or a table, or name its --encoding"
            ) from None
        reading.skipped[error.kind].append(stream.name)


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
