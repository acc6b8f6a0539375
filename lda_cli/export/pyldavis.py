"""The arguments of `pyLDAvis.prepare`, under their own names."""

from typing import BinaryIO

import msgspec
import numpy as np

from lda_cli.export.npz import Streamed, streamed, streamed_proportions, write_arrays
from lda_cli.export.subject import Subject
from lda_cli.parallel.workers import row_runs


def write_npz(subject: Subject, file: BinaryIO) -> None:
    write_arrays(file, _arguments(subject))


def write_json(subject: Subject, file: BinaryIO) -> None:
    for number, (name, array) in enumerate(_arguments(subject).items()):
        file.write(f'{"," if number else "{"}"{name}":['.encode())
        for count, piece in enumerate(array.pieces):
            file.write((b"," if count else b"") + msgspec.json.encode(piece.tolist())[1:-1])
        file.write(b"]")
    file.write(b"}\n")


def _arguments(subject: Subject) -> dict[str, Streamed]:
    weights, vocabulary = subject.fitted.model.topic_words, subject.fitted.vocabulary
    # pyLDAvis takes logarithms, and a zero would put NaN in its page.
    positive = (np.maximum(weights[rows], 1e-30) for rows in row_runs(*weights.shape))
    return {
        "topic_term_dists": Streamed("<f8", weights.shape, positive),
        "doc_topic_dists": streamed_proportions(subject),
        "doc_lengths": streamed(subject.lengths),
        "vocab": streamed(vocabulary.words),
        "term_frequency": streamed(vocabulary.frequencies),
    }
