"""The members of zip and tar archives, read in place."""

import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from io import BufferedReader
from typing import IO

from lda_cli.text.streams import Rewound, Stream, broken
from lda_cli.text.texts import Reading, UnreadableError
from lda_cli.text.walk import is_hidden, portable

Opener = Callable[[], AbstractContextManager[IO[bytes]]]


def members(stream: Stream, reading: Reading, kind: str) -> Iterator[tuple[str, Opener]]:
    """Each file's path inside the archive, and how to open it until the next is asked for."""
    try:
        for path, opener in (_zip_members if kind == "zip" else _tar_members)(stream):
            parts = [part for part in portable(path).split("/") if part not in ("", ".", "..")]
            name = "/".join(parts)
            if any(map(is_hidden, parts)):
                reading.skipped["hidden"].append(f"{stream.name}/{name}")
            elif opener is None:
                reading.skipped["link or device"].append(f"{stream.name}/{name}")
            else:
                yield name, opener
    except (zipfile.BadZipFile, tarfile.TarError, ValueError, NotImplementedError) as error:
        raise broken(stream, kind, error) from None


def _zip_members(stream: Stream) -> Iterator[tuple[str, Opener | None]]:
    budget = stream.allowance()

    def opened(member: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(member)
        except (RuntimeError, zipfile.BadZipFile) as error:
            cause = "it needs a password" if member.flag_bits & 1 else error
            raise UnreadableError(
                f"cannot read {stream.shown}/{member.filename}: {cause}; unpack the archive"
            ) from None

    with stream.seekable() as file, zipfile.ZipFile(file) as archive:
        files = [member for member in archive.infolist() if not member.is_dir()]
        budget.packed += 0 if stream.depth else file.seek(0, 2)
        # Refuse by what it declares before reading any; the members are charged as they are read.
        declared = sum(member.file_size for member in files)
        budget.spend(declared)
        budget.spend(-declared)
        for member in sorted(files, key=lambda each: portable(each.filename).split("/")):
            is_link = member.external_attr >> 28 == 0o12
            yield member.filename, None if is_link else partial(opened, member)


def _tar_members(stream: Stream) -> Iterator[tuple[str, Opener | None]]:
    """In their stored order, since a compressed archive can only be read forwards."""
    stream.allowance()
    with tarfile.open(fileobj=BufferedReader(Rewound(stream)), mode="r|", encoding="utf-8") as tar:
        while member := tar.next():
            tar.members.clear()  # type: ignore[attr-defined]
            if member.isfile():
                yield member.name, partial(tar.extractfile, member)  # type: ignore[misc]
            elif not member.isdir():
                yield member.name, None
        # tarfile takes an archive that stops short for one that has ended.
        if tar.fileobj.tell() < tar.offset + tarfile.BLOCKSIZE:
            raise tarfile.ReadError("it is cut short")
