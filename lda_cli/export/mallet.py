"""MALLET's files. Estimates stand in for the counts and priors that a family does not have."""

from gzip import GzipFile
from typing import BinaryIO

import numpy as np

from lda_cli.arrays import Array, Doubles, Longs
from lda_cli.corpus.documents import Documents
from lda_cli.evaluate.tokens import token_topics
from lda_cli.evaluate.words import top_words
from lda_cli.export.subject import Subject
from lda_cli.export.tables import TOP_WORDS, lines
from lda_cli.files.cells import tsv_cell, unbroken
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import chunks, row_runs

MALLET_BETA = 0.01


def write_topic_keys(subject: Subject, file: BinaryIO) -> None:
    fitted = subject.fitted
    alpha, words = _alpha(fitted), fitted.vocabulary.words
    for topic, top in enumerate(top_words(fitted.model.topic_words, TOP_WORDS)):
        keys = " ".join(map(unbroken, words.take(top)))
        file.write(f"{topic}\t{alpha[topic]:.7g}\t{keys}\n".encode())


def write_document_topics(subject: Subject, file: BinaryIO) -> None:
    for rows, proportions in subject.proportions():
        ids = enumerate(subject.ids[rows], rows.start)
        file.writelines(lines((f"{row}\t{tsv_cell(name)}" for row, name in ids), proportions, "\t"))


def write_topic_word_weights(subject: Subject, file: BinaryIO) -> None:
    fitted, order = subject.fitted, _word_order(subject)
    words, arrays = _spellings(fitted, order), fitted.model.arrays
    for topic, probabilities in enumerate(fitted.model.topic_words):
        if "counts" in arrays:
            own = arrays["count_topics"] == topic
            weights = np.full(len(words), _beta(fitted))
            weights[arrays["count_words"][own]] += arrays["counts"][own]
        else:
            weights = probabilities * fitted.shares[topic] * fitted.header.tokens
        # Most of a topic's words have the same weight, which is spelt once.
        distinct, places = np.unique(weights[order], return_inverse=True)
        spelt = np.array([f"\t{weight:.10g}\n" for weight in distinct.tolist()], object)
        start, ends = f"{topic}\t", spelt[places].tolist()
        file.write("".join([start + w + end for w, end in zip(words, ends, strict=True)]).encode())


def write_word_topic_counts(subject: Subject, file: BinaryIO) -> None:
    fitted, order = subject.fitted, _word_order(subject)
    words = _spellings(fitted, order)
    for rows in row_runs(len(order), fitted.header.topics):
        counts = _counts(fitted, order[rows])
        for index, row in enumerate(counts, rows.start):
            used = np.flatnonzero(row)
            used = used[np.argsort(-row[used], kind="stable")]
            pairs = "".join(map(" {}:{}".format, used.tolist(), row[used].tolist()))
            file.write(f"{index} {words[index]}{pairs}\n".encode())


def write_state(subject: Subject, file: BinaryIO) -> None:
    fitted, order = subject.fitted, _word_order(subject)
    types = [f"{index} {word}" for index, word in enumerate(_spellings(fitted, order))]
    indexes, documents = np.argsort(order), _documents(subject)
    alpha = "".join(f"{value:.7g} " for value in _alpha(fitted))
    header = f"#doc source pos typeindex type topic\n#alpha : {alpha}\n#beta : {_beta(fitted)}\n"
    with GzipFile("", "wb", 1, file, mtime=0) as state:
        state.write(header.encode())
        for rows in chunks(documents.offsets, 1 << 18):
            run = documents.take(rows)
            topics = token_topics(fitted.model, run, subject.workers)
            for row, name in enumerate(run.ids):
                start = f"{rows.start + row} {unbroken(name) or 'NA'}"
                assigned = topics[run.offsets[row] : run.offsets[row + 1]].tolist()
                tokens = enumerate(zip(indexes[run[row]].tolist(), assigned, strict=True))
                text = "".join([f"{start} {at} {types[w]} {k}\n" for at, (w, k) in tokens])
                state.write(text.encode())


def write_instances(subject: Subject, file: BinaryIO) -> None:
    """The text for `mallet import-file`, which a restart needs beside the state."""
    documents = _documents(subject)
    words = np.array(list(map(unbroken, subject.fitted.vocabulary.words)), object)
    for row, name in enumerate(documents.ids):
        file.write(f"{unbroken(name) or 'NA'}\tX\t{' '.join(words[documents[row]])}\n".encode())


def _documents(subject: Subject) -> Documents:
    assert subject.documents is not None
    return subject.documents


def _word_order(subject: Subject) -> Longs:
    """MALLET numbers words as it first meets them, and refuses a state numbered otherwise."""
    size = subject.fitted.header.words
    if subject.documents is None:
        return np.arange(size)
    tokens = subject.documents.tokens
    first = np.full(size, len(tokens))
    for run in row_runs(len(tokens), 1):
        np.minimum.at(first, tokens[run], np.arange(run.start, run.stop))
    return np.argsort(first, kind="stable")


def _spellings(fitted: ModelFile, order: Longs) -> list[str]:
    return list(map(unbroken, fitted.vocabulary.words.take(order)))


def _counts(fitted: ModelFile, words: Longs) -> Array:
    """Words×K: the last sample's counts, or each word's tokens shared out among the topics."""
    arrays = fitted.model.arrays
    if "counts" in arrays:
        places = np.full(fitted.header.words, -1, np.int32)
        places[words] = np.arange(len(words))
        rows = places[arrays["count_words"]]
        counts = np.zeros((len(words), fitted.header.topics), np.int64)
        counts[rows[rows >= 0], arrays["count_topics"][rows >= 0]] = arrays["counts"][rows >= 0]
        return counts
    running = np.cumsum(fitted.model.topic_words[:, words].T * fitted.shares + 1e-300, axis=1)
    # Rounding the running totals keeps each word's sum.
    totals = np.rint(running / running[:, -1:] * fitted.vocabulary.frequencies[words, None])
    return np.diff(totals, prepend=0).astype(np.int64)


def _alpha(fitted: ModelFile) -> Doubles:
    alpha = fitted.model.arrays.get("alpha")
    is_prior = alpha is not None and alpha.shape == fitted.shares.shape
    return np.maximum(alpha if is_prior else fitted.shares, 1e-9, dtype=np.float64)  # type: ignore[arg-type]


def _beta(fitted: ModelFile) -> float:
    return float(f"{np.mean(fitted.model.arrays.get('beta', MALLET_BETA)):.7g}") or MALLET_BETA
