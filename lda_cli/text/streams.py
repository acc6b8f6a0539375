"""A file, an archive's member or a pipe, read once from start to end."""

import lzma
import select
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from io import RawIOBase
from pathlib import Path
from typing import IO, Any, Self

from lda_cli.errors import missing_extra
from lda_cli.text import limits
from lda_cli.text.texts import UnreadableError

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 20
PAUSE_SECONDS = 0.02
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)
_COMPRESSIONS = {
    b"\x1f\x8b\x08": "gzip",
    b"\xfd7zXZ\0": "lzma",
    **{b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)},
    **{b"BZh%d\x17rE8P" % level: "bz2" for level in range(1, 10)},
}
_COMPRESSED = tuple(_COMPRESSIONS)
_INNER_SUFFIXES = {"gz": "", "bz2": "", "xz": "", "tgz": "tar", "tbz2": "tar", "txz": "tar"}


def suffix_of(name: str) -> str:
    """In lower case, and under any compression's own: `a.CSV.gz` has `csv`."""
    parts = name.rpartition("/")[2].lower().split(".")[1:]
    while parts and _INNER_SUFFIXES.get(parts[-1]) == "":
        parts.pop()
    return _INNER_SUFFIXES.get(parts[-1], parts[-1]) if parts else ""


@dataclass
class Budget:
    """Holds all that is unpacked from one file to a multiple of that file's size."""

    source: str
    packed: int = 0
    unpacked: int = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        if self.unpacked > max(limits.FREE_BYTES, limits.EXPANSION * self.packed):
            raise UnreadableError(
                f"{self.source} expands to over {limits.EXPANSION:,} times its size, which is "
                "the limit; unpack it yourself if it is sound"
            )


@dataclass(slots=True)
class Stream:
    name: str
    """What its documents' ids are made from."""
    shown: str
    """What messages call it."""
    file: IO[bytes]
    path: str | None = None
    """The file on disk that it is, or was decompressed from."""
    found: bool = False
    """It was in a folder or an archive, and the user did not name it."""
    piped: bool = False
    live: bool = False
    depth: int = 0
    budget: Budget | None = None
    extracted: str | None = None
    """A PDF's text, if another process has found it."""
    head: bytes = field(init=False)
    whole_in_head: bool = field(init=False)

    def __post_init__(self) -> None:
        self.head = self.read(HEAD_BYTES)
        while self.live and b"\n" not in self.head and len(self.head) < HEAD_BYTES:
            if not (more := self.read(HEAD_BYTES)):
                break
            self.head += more
        self.whole_in_head = len(self.head) < HEAD_BYTES and not self.live

    def read(self, size: int) -> bytes:
        """`size` bytes, or fewer at the end or when live input pauses."""
        if self.live:
            data: bytes = self.file.read1(size)  # type: ignore[attr-defined]
            while 0 < len(data) < size and not self.depth and _has_more(self.file):
                if not (more := self.file.read1(size - len(data))):  # type: ignore[attr-defined]
                    break
                data += more
        else:
            data = self.file.read(size)
        if self.budget and self.depth:
            self.budget.spend(len(data))
        elif self.budget:
            self.budget.packed += len(data)
        return data

    def blocks(self) -> Iterator[bytes]:
        block = self.head
        while block:
            yield block
            block = b"" if self.whole_in_head else self.read(BLOCK_BYTES)

    def whole(self) -> bytes:
        if self.whole_in_head:
            return self.head
        parts, size = [], 0
        if self.path and not self.depth and not self.piped:
            self.check_size(Path(self.path).stat().st_size)
        for block in self.blocks():
            parts.append(block)
            self.check_size(size := size + len(block))
        return b"".join(parts)

    def check_size(self, size: int, what: str = "is", limit: int | None = None) -> None:
        if size > (limit := limit or limits.WHOLE_BYTES):
            raise UnreadableError(
                f"{self.shown} {what} over {limits.spelt(limit)}, which is the limit; split it"
            )

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The whole file again, for formats whose index is at the end."""
        if self.path and not self.depth and not self.piped:
            self.file.seek(0)
            yield self.file
            return
        from tempfile import SpooledTemporaryFile

        with SpooledTemporaryFile(32 * limits.MIB) as copy:
            for block in self.blocks():
                copy.write(block)
            copy.seek(0)
            yield copy

    def allowance(self) -> Budget:
        """What may be unpacked from this stream, which goes one level deeper."""
        if self.depth >= limits.NESTING:
            raise UnreadableError(
                f"{self.shown} is packed over {limits.NESTING} levels deep, which is the limit; "
                "unpack it"
            )
        if self.budget is None:
            self.budget = Budget(self.shown, len(self.head))
        return self.budget

    def decompressed(self) -> Self:
        """Itself, if it is not compressed."""
        if not self.head.startswith(_COMPRESSED):
            return self
        module = next(name for magic, name in _COMPRESSIONS.items() if self.head.startswith(magic))
        budget = self.allowance()
        inner = import_module(module).open(Rewound(self))
        return replace(self, file=inner, depth=self.depth + 1, budget=budget).decompressed()

    def start(self) -> bytes:
        """The head as it would be in ASCII, to know a format by."""
        return self.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")


class Rewound(RawIOBase):
    """A stream as a file that starts again at its first byte."""

    def __init__(self, stream: Stream) -> None:
        self._stream, self._waiting = stream, memoryview(stream.head)

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        if not self._waiting:
            self._waiting = memoryview(self._stream.read(HEAD_BYTES))
        size = min(len(target), len(self._waiting))
        target[:size], self._waiting = self._waiting[:size], self._waiting[size:]
        return size


def row_ids(stream: Stream, done: int, count: int) -> list[str]:
    name = stream.name
    return [f"{name}:{number}" for number in range(done + 1, done + count + 1)]


def broken(stream: Stream, kind: str, error: Exception) -> UnreadableError:
    cause = " ".join(str(error).split())[:200].rstrip(".")
    return UnreadableError(f"{stream.shown} cannot be read as a {kind} file ({cause}); replace it")


def needs_extra(extra: str, stream: Stream) -> UnreadableError:
    return UnreadableError(str(missing_extra(extra, f"reading {stream.shown}")))


def _has_more(file: IO[bytes]) -> bool:
    return bool(select.select([file], [], [], PAUSE_SECONDS)[0])
