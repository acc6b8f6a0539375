"""CSV tables for a spreadsheet."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np

from lda_cli.arrays import Array, Strings
from lda_cli.evaluate.words import top_words
from lda_cli.export.subject import Subject
from lda_cli.files.cells import csv_cell, field_headings
from lda_cli.kernels._decimals import formatted_rows
from lda_cli.models.base import Predicts
from lda_cli.parallel.workers import row_runs

TOP_WORDS = 20


def lines(starts: Iterable[str], numbers: Array, separator: str) -> list[memoryview]:
    """Each of `starts`, followed by its row of `numbers`."""
    labels = Strings.of(["", *[separator] * numbers.shape[1], "\n"])
    cells = np.empty((len(numbers), 0), np.int64), np.ascontiguousarray(numbers, np.float32)
    return [formatted_rows(Strings.of(starts), *cells, Strings.blank(len(numbers)), labels)]


def write_topics(subject: Subject, file: BinaryIO) -> None:
    fitted, model = subject.fitted, subject.fitted.model
    scores: dict[str, Array] = {"share": fitted.shares, "coherence": fitted.coherence}
    if isinstance(model, Predicts):
        headings = [f"coefficient_{each}" for each in model.classes] or ["coefficient"]
        scores |= dict(zip(headings, np.atleast_2d(model.coefficients), strict=True))
    words = fitted.vocabulary.words
    starts = (
        _joined([str(topic), subject.names.get(topic, ""), " ".join(words.take(top))])
        for topic, top in enumerate(top_words(model.topic_words, TOP_WORDS))
    )
    file.write(f"{_joined(['id', 'name', 'words', *scores])}\n".encode())
    file.writelines(lines(starts, np.column_stack(list(scores.values())), ","))


def write_topic_words(subject: Subject, file: BinaryIO) -> None:
    vocabulary, weights = subject.fitted.vocabulary, subject.fitted.model.topic_words
    file.write(_header(["word", "tokens"], len(weights)))
    for rows in row_runs(len(vocabulary), len(weights)):
        cells = zip(vocabulary.words[rows], map(str, vocabulary.frequencies[rows]), strict=True)
        file.writelines(lines(map(_joined, cells), weights[:, rows].T, ","))


def write_document_topics(subject: Subject, file: BinaryIO) -> None:
    fields, lengths, topics = subject.fields, subject.lengths, subject.fitted.header.topics
    taken = {"id", "tokens", *(f"topic_{topic}" for topic in range(topics))}
    file.write(_header(["id", "tokens", *field_headings(fields, taken)], topics))
    for rows, proportions in subject.proportions():
        columns = [subject.ids[rows], map(str, lengths[rows])]
        cells = zip(*columns, *(values[rows] for values in fields.values()), strict=True)
        file.writelines(lines(map(_joined, cells), proportions, ","))


def _header(leading: Sequence[str], topics: int) -> bytes:
    return f"{_joined([*leading, *(f'topic_{topic}' for topic in range(topics))])}\n".encode()


def _joined(cells: Iterable[str]) -> str:
    return ",".join(map(csv_cell, cells))
