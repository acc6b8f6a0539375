"""Bag-of-words corpora: LDA-C, UCI and Matrix Market, each with a file of its words."""

import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Literal

import numpy as np

from lda_cli.arrays import Array, Ints, Strings, offsets_of
from lda_cli.kernels import _intake
from lda_cli.parallel.workers import chunks
from lda_cli.text import limits
from lda_cli.text.ahead import in_order
from lda_cli.text.gathering import gathered
from lda_cli.text.lines import whole_lines
from lda_cli.text.streams import Stream, row_ids
from lda_cli.text.texts import Reading, Texts, Tokens, UnreadableError
from lda_cli.text.word_lists import read_lines

Bags = tuple[Array, Array, Array]
"""Some documents' offsets into their word numbers and counts."""
Lines = tuple[Ints, Ints]
"""Numbers, and how many of them each line has."""

_LDAC = re.compile(
    rb"(?:0\s*\n)*\d+(?:[ \t]+\d+:\d+)++"
    rb"(?:[ \t]*\r?\n(?:\d+(?:\s+\d+:|\s*\n|\s*\Z)|\s*\Z)|[\s\d:]*\Z)"
)
_UCI = re.compile(rb"(?:\d+[ \t]*(?:\r\n?|\n)){3}\d+[ \t]+\d+[ \t]+\d+\s")
MOST_EMPTY = 1_000_000
"""Documents with no entry, beyond one for each entry."""


def bag_format(head: bytes) -> str | None:
    if head[:14].lower() == b"%%matrixmarket":
        return "mm"
    if not head[:1].isdigit():
        return None
    return "uci" if _UCI.match(head) else "ldac" if _LDAC.match(head) else None


def vocabulary_beside(name: str, names: Container[str]) -> str | None:
    """The one of `names` that lists the words of the corpus called `name`."""
    plain = re.sub(r"\.(gz|bz2|xz)$", "", name)
    stem = plain.rpartition(".")[0] or plain
    usual = [f"{name}.vocab", f"{plain}.vocab", plain.replace("docword", "vocab")]
    usual += [f"{stem}{end}" for end in (".vocab", ".vocab.txt", ".tokens", "_vocab.txt")]
    usual += [f"vocab.{stem}.txt", "vocab.txt", "vocab.dat", "vocabulary.txt", "vocab"]
    return next((each for each in usual if each in names and each not in (name, plain)), None)


def read_bags(stream: Stream, reading: Reading, kind: str) -> Iterator[Texts]:
    if reading.settings.passage_words:
        raise UnreadableError(f"{stream.shown} has no word order to cut; drop --passage-words")
    words, names = Strings.of(_vocabulary(stream, reading)), Path(f"{stream.path}.ids")
    given = read_lines(names) if stream.path and names.is_file() else []
    lines, done = _numbers(stream, reading), 0
    bags = _ldac(lines, stream) if kind == "ldac" else [_matrix(lines, stream, kind, len(words))]
    for offsets, numbers, counts in bags:
        if numbers.size and numbers.max() >= len(words):
            raise _invalid(stream, f"it uses more words than the {len(words):,} in its vocabulary")
        ends = offsets_of(counts)[offsets]
        if np.diff(ends).max(initial=0) > limits.BAG_TOKENS:
            raise _invalid(stream, f"a document is over the limit of {limits.BAG_TOKENS:,} tokens")
        for rows in chunks(ends, 1 << 19):
            span = slice(offsets[rows.start], offsets[rows.stop])
            used, places = _renumbered(numbers[span], len(words))
            bounds = ends[rows.start : rows.stop + 1] - ends[rows.start]
            found = Tokens(gathered(words, used), np.repeat(places, counts[span]), bounds)
            ids = row_ids(stream, done, len(bounds) - 1)
            named = given[done : done + len(ids)]
            ids[: len(named)] = named
            naming: Literal["column", "row"] = "column" if given else "row"
            yield Texts(stream.shown, ids, [], naming, already_cut=True, tokens=found)
            done += len(ids)


def _renumbered(numbers: Array, size: int) -> tuple[Array, Array]:
    """The words in use, and each number's place among them."""
    is_used = np.zeros(size, bool)
    is_used[numbers] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1).take(numbers)


def _vocabulary(stream: Stream, reading: Reading) -> list[str]:
    path = Path(reading.settings.vocabulary_file or "")
    if not path.name and stream.path and not stream.piped:
        corpus = Path(stream.path)
        beside = vocabulary_beside(corpus.name, {each.name for each in corpus.parent.iterdir()})
        path = corpus.with_name(beside) if beside else path
    if not path.name:
        raise UnreadableError(
            f"{stream.shown} is a bag-of-words corpus with no vocabulary beside it; "
            "give --vocabulary-file"
        )
    return [word or f"word_{n}" for n, word in enumerate(read_lines(path))]


def _invalid(stream: Stream, cause: str) -> UnreadableError:
    return UnreadableError(
        f"{stream.shown} is not a sound bag-of-words corpus: {cause}; correct it"
    )


def _numbers(stream: Stream, reading: Reading) -> Iterator[Lines]:
    def parsed(part: bytes) -> Lines | ValueError:
        try:
            return _intake.whole_numbers(part)
        except ValueError as error:
            return error

    done = 0
    for lines in in_order(
        parsed, whole_lines(stream, reading), 1 if stream.live else reading.threads
    ):
        if isinstance(lines, ValueError):
            line, word = lines.args
            cause = f"{word} is not a whole number from 0 to {2**31 - 1:,}"
            raise _invalid(stream, f"on line {done + line + 1:,}, {cause}")
        done += len(lines[1])
        yield lines


def _ldac(parts: Iterator[Lines], stream: Stream) -> Iterator[Bags]:
    done = 0
    for values, sizes in parts:
        filled = np.flatnonzero(sizes)
        firsts = offsets_of(sizes)[filled]
        if (wrong := 2 * values[firsts].astype(np.int64) + 1 != sizes[filled]).any():
            line = done + filled[wrong.argmax()] + 1
            raise _invalid(stream, f"line {line:,} is not N and then N pairs word:count")
        done += len(sizes)
        pairs = np.delete(values, firsts)
        yield offsets_of(values[firsts]), pairs[::2], pairs[1::2]


def _matrix(parts: Iterator[Lines], stream: Stream, kind: str, n_words: int) -> Bags:
    """Entries may come in any order, so they are all read first."""
    banner = re.findall(rb"[%a-z]+", stream.start().lower()[:100].partition(b"\n")[0])
    if kind == "mm" and (banner[2:3] != [b"coordinate"] or banner[4:5] != [b"general"]):
        raise _invalid(stream, "only a general matrix of coordinates holds word counts")
    values, sizes = map(np.concatenate, zip((np.zeros(0, np.int32),) * 2, *parts, strict=True))
    sizes, width = sizes[sizes > 0], 2 if b"pattern" in banner else 3
    header = np.searchsorted(np.cumsum(sizes[:3]), 3) + 1
    if sizes[:header].sum() != 3:
        raise _invalid(stream, "it does not start with its numbers of documents, words and entries")
    if (sizes[header:] != width).any():
        raise _invalid(stream, "an entry is not document, word and count")
    documents, columns, promised = values[:3].tolist()
    rows, numbers, *counted = values[3:].reshape(-1, width).T
    counts = counted[0] if counted else np.ones_like(rows)
    if documents == n_words != columns:
        documents, columns, rows, numbers = columns, documents, numbers, rows
    if promised != len(rows):
        raise _invalid(stream, f"it has {len(rows):,} entries, and its header says {promised:,}")
    if documents > len(rows) + MOST_EMPTY:
        raise _invalid(stream, f"over {MOST_EMPTY:,} of its documents are empty")
    if (rows[1:] < rows[:-1]).any():
        order = np.argsort(rows, kind="stable")
        rows, numbers, counts = rows[order], numbers[order], counts[order]
    numbers = numbers - 1
    if rows.size and (
        rows[0] < 1 or rows[-1] > documents or numbers.min() < 0 or numbers.max() >= columns
    ):
        raise _invalid(stream, f"an entry is outside 1 to {documents:,} by 1 to {columns:,}")
    return np.searchsorted(rows, np.arange(documents + 1, dtype=np.int32), "right"), numbers, counts
