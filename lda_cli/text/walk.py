"""The files under a folder, in an order that is the same on every system."""

import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from lda_cli.files.folders import exported_files
from lda_cli.files.own import is_hidden_output, written_by_lda
from lda_cli.text.bags import bag_format, vocabulary_beside
from lda_cli.text.streams import Stream
from lda_cli.text.texts import Reading, UnreadableError

_SYSTEM_FILES = ("thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r", "$recycle.bin")


def is_hidden(name: str) -> bool:
    """Also what systems and editors leave beside a user's files."""
    return name.startswith((".", "~$")) or name.endswith("~") or name.lower() in _SYSTEM_FILES


def portable(name: str) -> str:
    """A file's name as every system and locale would spell it."""
    if name.isascii():
        return name
    encoded = name.encode("utf-8", "surrogateescape")
    return unicodedata.normalize("NFC", encoded.decode("utf-8", "backslashreplace"))


def walk(root: str, reading: Reading) -> Iterator[tuple[str, str]]:
    """Each file's name relative to `root`, and its path."""
    left_out = {inode for _, inode in reading.left_out}
    real_root, seen = os.path.realpath(root), {identity(root)}
    stack = [(_listed(root, reading), "")]
    while stack:
        entries, prefix = stack[-1]
        for name, entry in entries:
            try:
                if is_hidden(name):
                    if not (is_hidden_output(name) or (entry.is_file() and _is_own(entry.path))):
                        reading.skipped["hidden"].append(prefix + name)
                elif entry.is_file():
                    suspect = entry.is_symlink() or entry.inode() in left_out
                    if not (suspect and identity(entry.path) in reading.left_out):
                        yield prefix + name, entry.path
                elif not entry.is_dir():
                    entry.stat()
                    reading.skipped["pipe or device"].append(prefix + name)
                elif identity(entry.path) in seen or _leads_back(entry, real_root):
                    reading.skipped["link loop"].append(prefix + name)
                else:
                    seen.add(identity(entry.path))
                    stack.append((_listed(entry.path, reading), f"{prefix}{name}/"))
                    break
            except OSError as error:
                if isinstance(error, PermissionError) or not entry.is_symlink():
                    reading.give_up(unreadable(entry.path, error))
                else:
                    reading.skipped["broken link"].append(prefix + name)
        else:
            stack.pop()


def identity(path: str | Path | int) -> tuple[int, int]:
    status = os.stat(path)  # noqa: PTH116
    return status.st_dev, status.st_ino


def unreadable(shown: str, error: Exception) -> UnreadableError:
    cause = getattr(error, "strerror", None) or str(error)
    cause = "its parts are nested too deep" if isinstance(error, RecursionError) else cause
    fixes: dict[type, str] = {
        PermissionError: "change its permissions",
        FileNotFoundError: "check the path",
    }
    fix = fixes.get(type(error), "replace it")
    return UnreadableError(f"cannot read {shown}: {cause}; {fix}")


def _is_own(path: str) -> bool:
    return os.access(path, os.R_OK) and written_by_lda(Path(path))


def _leads_back(entry: os.DirEntry[str], real_root: str) -> bool:
    """Whether a link leads to a folder above the root, or to one that the walk reaches anyway."""
    if not entry.is_symlink():
        return False
    target = Path(os.path.realpath(entry.path))
    if target.is_relative_to(real_root):
        return not any(map(is_hidden, target.relative_to(real_root).parts))
    return Path(real_root).is_relative_to(target)


def _listed(folder: str, reading: Reading) -> Iterator[tuple[str, os.DirEntry[str]]]:
    try:
        with os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError as error:
        reading.give_up(unreadable(folder, error))
        return iter([])
    is_export = "/.lda-" in "/".join(["", *entries])
    for name in [*_companions(entries), *(exported_files(Path(folder)) if is_export else ())]:
        entries.pop(name, None)
    names = sorted(zip(map(portable, entries), entries, strict=True))
    return iter([(name, entries[own]) for name, own in names])


def _companions(entries: dict[str, os.DirEntry[str]]) -> list[str]:
    """The lists of words and ids that belong to the folder's bag-of-words corpora."""
    found = []
    if "vocab" in (names := "/".join(entries)) or ".tokens" in names:
        for name, entry in entries.items():
            if words := vocabulary_beside(name, entries):
                with suppress(Exception):  # reading it in its turn will say what is wrong
                    if entry.is_file() and _is_bag(entry.path):
                        found += [words, f"{name}.ids", f"{name}.index"]
    return found


def _is_bag(path: str) -> bool:
    with Path(path).open("rb") as file:
        return bag_format(Stream(path, path, file).decompressed().head) is not None
