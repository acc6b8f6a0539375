"""Writes an output so that a reader sees the old file or the new one, never a part."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from xxhash import xxh3_64_hexdigest

from lda_cli.errors import LdaError, UsageError
from lda_cli.files.locks import locked

LONGEST_STEM = 120
"""Bytes of an output's name that its hidden files repeat, well within any file system's limit."""
MOST_LINKS = 40
FIXES = {
    errno.ENOSPC: "free some space or choose another place",
    errno.EDQUOT: "free some space or choose another place",
    errno.ENAMETOOLONG: "choose a shorter name",
}


def is_stream(path: Path) -> bool:
    """Whether `path` is `-`, an open descriptor, a device or a pipe, to be written straight to."""
    if str(path) == "-" or _descriptor(path) is not None:
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def hidden_beside(path: Path, role: str) -> Path:
    """`.NAME.role`, beside the file that `path` leads to."""
    target = _target(path)
    name = os.fsencode(target.name)
    stem = target.name if len(name) <= LONGEST_STEM else xxh3_64_hexdigest(name)
    return target.with_name(f".{stem}.{role}")


def check_output(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Fails now, before the work, if `path` cannot be written or is one of the inputs."""
    with claim_output(path, inputs):
        pass


@contextmanager
def claim_output(path: Path | None, inputs: Iterable[str | Path] = ()) -> Iterator[None]:
    """Checks `path` as `check_output` does, and keeps other runs from writing it meanwhile."""
    with ExitStack() as stack:
        if path is not None and str(path) != "-":
            with explained(path):
                if path.is_file() and any(_is_read(path, Path(source)) for source in inputs):
                    raise UsageError(
                        f"{path} is an input, so it cannot be the output; choose another name"
                    )
                if is_stream(path):
                    path.stat()  # a descriptor may not be open
                else:
                    _check_place(path)
                    stack.enter_context(locked(hidden_beside(path, "lock")))
                    hidden_beside(path, "partial").unlink(missing_ok=True)  # a killed run's
        yield


@contextmanager
def open_output(path: Path, role: str | None = None) -> Iterator[BinaryIO]:
    """With a `role`, writes that hidden file beside `path`, for the same readers as `path`."""
    with claim_output(path), ExitStack() as stack:
        with explained(path):
            opened = _stream(path) if is_stream(path) else _replacing(path, role)
            file = stack.enter_context(opened)
        try:
            yield file
        except OSError as error:
            if error.filename is not None:  # an input's, read while the output is open
                raise
            with explained(path):
                raise
        with explained(path):
            stack.close()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure to write `path` into its cause and fix."""
    try:
        yield
    except BrokenPipeError:
        raise
    except BlockingIOError:
        raise LdaError(
            f"another run is writing {path}; wait for it to end, or choose another output"
        ) from None
    except OSError as error:
        fix = FIXES.get(error.errno or 0, "choose another place")
        shown = "standard output" if str(path) == "-" else path
        raise LdaError(f"cannot write {shown}: {error.strerror or error}; {fix}") from error


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _descriptor(path: Path) -> int | None:
    """1 for /dev/stdout, which must not be taken for the file that the shell opened for it."""
    for _ in range(MOST_LINKS):
        if path.name.isdecimal() and _target(path.parent) == _target(Path("/dev/fd")):
            return int(path.name)
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP), str(path))


def _check_place(path: Path) -> None:
    folder = _target(path).parent
    if path.is_dir():
        raise LdaError(f"{path} is a folder; give -o the name of a file")
    if not folder.is_dir():
        named = folder if path.is_symlink() else path.parent
        raise LdaError(f"cannot write {path}: the folder {named} does not exist; create it")
    if not os.access(folder, os.W_OK):
        raise LdaError(f"cannot write {path}: its folder is read-only; choose another")


def _is_read(path: Path, source: Path) -> bool:
    """Whether reading `source` reads the existing file `path`."""
    source = Path("/dev/stdin") if str(source) == "-" else source
    if not source.is_dir():
        return source.exists() and path.samefile(source)
    from lda_cli.files.own import written_by_lda  # it is built on this module

    return not written_by_lda(path) and _walk_reaches(_target(path), source, set())


def _walk_reaches(target: Path, start: Path, seen: set[Path]) -> bool:
    """Whether `target` is at or under `start`, or a link under it, and not hidden."""
    if (start := _target(start)) in seen:
        return False
    seen.add(start)
    if target.is_relative_to(start):
        return not any(part.startswith(".") for part in target.relative_to(start).parts)
    entries = (Path(folder, name) for folder, *names in os.walk(start) for name in chain(*names))
    return any(_walk_reaches(target, link, seen) for link in filter(Path.is_symlink, entries))


@contextmanager
def _stream(path: Path) -> Iterator[BinaryIO]:
    if str(path) == "-":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        descriptor = _descriptor(path)
        opened = path.open("wb") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")
        with _closing(opened) as file:
            yield file


@contextmanager
def _closing(file: BinaryIO) -> Iterator[BinaryIO]:
    """After a failure, closing must not hide it by failing to flush."""
    try:
        yield file
        file.close()
    finally:
        with suppress(OSError):
            file.close()


@contextmanager
def _replacing(path: Path, role: str | None) -> Iterator[BinaryIO]:
    old, partial = _target(path), hidden_beside(path, "partial")
    replaces = old.exists()
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with _closing(
            os.fdopen(os.open(partial, flags, 0o600 if replaces else 0o666), "wb")
        ) as file:
            if replaces:
                _copy_access(old, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(hidden_beside(path, role) if role else old)
    finally:
        with suppress(OSError):
            partial.unlink()


def _copy_access(old: Path, new: Path) -> None:
    """The owner, group, mode and access list, as far as we may and the file system has them."""
    import shutil

    status = old.stat()
    for owner in (-1, status.st_uid):
        with suppress(OSError):
            os.chown(new, owner, status.st_gid)
    with suppress(OSError):
        shutil.copystat(old, new)
        os.utime(new)
        if new.stat().st_gid != status.st_gid:  # our own group gets no more than anyone has
            new.chmod(status.st_mode & 0o707 | (status.st_mode & 0o007) << 3)
