"""The passage of a document that has the most of a topic, with each word's topic."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lda_cli.arrays import Array, Floats, Longs
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.reading import Inputs, read_texts
from lda_cli.evaluate.tokens import token_topics
from lda_cli.files.cells import printable
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import Workers

PASSAGE_CHARACTERS = 440
CONTEXT_CHARACTERS = 130
CHARACTERS_IN_ALL = 4_000_000
"""Shared among the top documents, so that only the start of a very long one is searched."""
_SENTENCE_END = re.compile(r"([.!?؟।]['\"”’)]?(?=\s)|[。！？])\s*")


class Marked(NamedTuple):
    """A document's text, and the characters and the topic of each word that the model knows."""

    text: str
    starts: Array
    stops: Array
    topics: Array


Marker = Callable[[Longs, Floats], Sequence[Marked]]
"""Marks the documents in these rows, which ascend, given their proportions."""


def marker(fitted: ModelFile, inputs: Inputs, corpus: Corpus, workers: Workers) -> Marker:
    """Marks the raw text where the inputs can give it again, and else the corpus's tokens."""
    words = list(corpus.words)

    def mark(rows: Longs, proportions: Floats) -> list[Marked]:
        chosen = corpus.documents.take(rows)
        raw = read_texts(inputs, list(chosen.ids), workers.threads)
        most = max(CHARACTERS_IN_ALL // len(rows), 1000)
        texts = [
            (raw.get(name) or " ".join([words[word] for word in chosen[row][:most].tolist()]))[
                :most
            ]
            for row, name in enumerate(chosen.ids)
        ]
        located = [
            np.array(fitted.vocabulary.locate(text, fitted.text), np.int64).reshape(-1, 3)
            for text in texts
        ]
        known = Documents.of([each[:, 2].tolist() for each in located], fitted.header.words)
        known = replace(known, ids=chosen.ids, fields=chosen.fields)
        topics = np.split(
            token_topics(fitted.model, known, workers, proportions), known.offsets[1:-1]
        )
        return [
            Marked(text, each[:, 0], each[:, 1], own)
            for text, each, own in zip(texts, located, topics, strict=True)
        ]

    return mark


def passage(marked: Marked, topic: int) -> list[str | tuple[str, int]]:
    """Plain text, and (word, topic) pairs, from where the topic's words are thickest."""
    text, starts, stops, topics = marked
    if len(starts) == 0:
        return []
    ends = np.searchsorted(stops, starts + PASSAGE_CHARACTERS, side="right")
    running = np.r_[0, np.cumsum(topics == topic)]
    first = int(np.argmax(running[ends] - running[:-1]))
    last = max(int(ends[first]), first + 1)
    begin, end = _widened(text, int(starts[first]), int(stops[last - 1]))
    pieces: list[str | tuple[str, int]] = []
    at = begin
    for token in np.flatnonzero((starts >= begin) & (stops <= end)).tolist():
        start, stop = int(starts[token]), int(stops[token])
        pieces += [_tidied(text[at:start]), (_tidied(text[start:stop]), int(topics[token]))]
        at = stop
    pieces[0] = f"{'… ' * (begin > 0)}{pieces[0]}"
    return [*pieces, _tidied(text[at:end]) + " …" * bool(text[end:].strip())]


def _widened(text: str, start: int, stop: int) -> tuple[int, int]:
    """Out to the ends of the sentences, where those are near."""
    reach = max(start - CONTEXT_CHARACTERS, 0)
    earlier = [found.end() for found in _SENTENCE_END.finditer(text, reach, start)]
    later = _SENTENCE_END.search(text, stop, stop + CONTEXT_CHARACTERS)
    last = len(text) if len(text) <= stop + CONTEXT_CHARACTERS else stop
    return max(earlier, default=start if reach else 0), later.end(1) if later else last


def _tidied(text: str) -> str:
    return text if text.isalpha() or text == " " else printable(re.sub(r"\s+", " ", text))
