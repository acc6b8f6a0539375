"""What the readers share: the documents that they give, and the notes that they take."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from unicodedata import normalize

from lda_cli.arrays import Ints, Longs, Strings
from lda_cli.errors import LdaError
from lda_cli.text.settings import InputSettings

log = logging.getLogger(__name__)


class Tokens(NamedTuple):
    """Text d is the words numbered `tokens[offsets[d]:offsets[d + 1]]`. Words may repeat."""

    words: Strings
    tokens: Ints
    offsets: Longs


@dataclass(slots=True)
class Texts:
    """Some documents of one file, as UTF-8.

    A long one comes in parts: a last text with no id goes on as the first of the next Texts.
    """

    source: str
    ids: list[str]
    texts: list[bytes]
    naming: Literal["path", "row", "column"] = "path"
    fields: dict[str, list[str]] = field(default_factory=dict)
    already_cut: bool = False
    """The texts are tokens, with `tokenizer.SEPARATOR` between them."""
    tokens: Tokens | None = None
    """A bag-of-words corpus gives these, and no texts."""
    origin: str = ""
    """The input that the file is, or is in."""

    @property
    def unfinished(self) -> bool:
        return len(self.texts) > len(self.ids)


class UnreadableError(LdaError):
    """One file cannot be read; the user may choose to go on without it."""


class NotTextError(Exception):
    """A file holds no documents, so a folder's is passed over."""

    def __init__(self, kind: str = "binary") -> None:
        self.kind = kind


@dataclass
class Reading:
    """One pass over the inputs."""

    settings: InputSettings
    fields: tuple[str, ...] = ()
    """Those to keep wherever they are found."""
    required_fields: tuple[str, ...] = ()
    """Those that a table must have as columns, unless they are among `other_fields`."""
    other_fields: tuple[str, ...] = ()
    """All that the path or the metadata can give."""
    left_out: frozenset[tuple[int, int]] = frozenset()
    """The device and inode of each file that a folder walk passes over."""
    live: bool = False
    """Whether to take what a pipe has so far, and not wait for a full block."""
    usual_columns: tuple[str, ...] = ()
    """A model's columns of text, for the tables that have them."""
    threads: int = 1
    chosen_columns: tuple[str, ...] = ()
    """The columns that a table's text came from, if not its obvious one."""
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """The files that are not documents, by the reason."""
    unreadable: list[str] = field(default_factory=list)
    scans: list[str] = field(default_factory=list)
    garbled: dict[str, None] = field(default_factory=dict)
    encodings: Counter[str] = field(default_factory=Counter)

    def give_up(self, error: UnreadableError, what: str = "a file") -> None:
        if not self.settings.skip_unreadable:
            raise LdaError(f"{error}, or pass over it with --skip-unreadable") from None
        self.unreadable.append(f"{what}: {error}")

    def skipped_summary(self) -> str:
        kinds = [f"{len(names):,} {kind} ({few(names, 2)})" for kind, names in self.skipped.items()]
        return ", ".join(kinds)

    def report(self) -> None:
        if self.skipped:
            log.warning(f"skipped what is not a document: {self.skipped_summary()}")
        for cause in self.unreadable:
            log.warning(f"skipped {cause}")
        if self.scans:
            log.warning(f"no text in {few(self.scans)}; a scanned PDF needs OCR first")
        if self.garbled:
            log.warning(f"some bytes of {few(list(self.garbled))} are not text; give --encoding")
        if self.encodings:
            chosen = ", ".join(
                f"{name} ({count:,})" for name, count in self.encodings.most_common()
            )
            log.info(f"Text that is not UTF-8 was read as {chosen}; --encoding overrides this.")


def few(names: Sequence[str], shown: int = 3) -> str:
    listed = ", ".join(name if len(name) <= 200 else f"{name[:200]}..." for name in names[:shown])
    return listed + (f" and {len(names) - shown:,} more" if len(names) > shown else "")


def folded(name: str) -> str:
    """A field's name, whatever its letter case and spacing."""
    return " ".join(normalize("NFKC", name).casefold().replace("_", " ").split())


def matching(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that the user means by `name`."""
    names = list(names)
    wanted = folded(name)
    return name if name in names else next((each for each in names if folded(each) == wanted), None)


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "replace")
