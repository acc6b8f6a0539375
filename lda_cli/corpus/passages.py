"""Cuts long documents into passages, which know their parent and keep its fields."""

from dataclasses import replace

import numpy as np

from lda_cli.arrays import Array, Longs, Strings, offsets_of
from lda_cli.corpus.corpus import Corpus
from lda_cli.kernels import _words
from lda_cli.parallel.workers import Workers
from lda_cli.text.gathering import gathered


def passage_bounds(offsets: Longs, size: int) -> tuple[Longs, Longs, Longs]:
    """The passages' offsets, and each one's document and its number there, from 0.

    A document's passages are equally long, so that none is a scrap.
    """
    lengths = np.diff(offsets)
    counts = np.maximum((2 * lengths + size) // (2 * size), 1)
    rows = np.repeat(np.arange(len(lengths)), counts)
    numbers = np.arange(len(rows)) - offsets_of(counts)[rows]
    starts = offsets[rows] + lengths[rows] * numbers // counts[rows]
    return np.r_[starts, offsets[-1]], rows, numbers


def passage_id(parent: str, number: int) -> str:
    return f"{parent}#{number + 1}"


def in_passages(corpus: Corpus, size: int) -> Corpus:
    documents = corpus.documents
    offsets, rows, numbers = passage_bounds(documents.offsets, size)
    parents = gathered(documents.ids, rows)
    ids = Strings.of(map(passage_id, parents, numbers.tolist()))
    fields = {name: gathered(values, rows) for name, values in documents.fields.items()}
    passages = replace(documents, offsets=offsets, ids=ids, fields=fields)
    return replace(corpus, documents=passages, parents=parents, passage_words=size)


def among(corpus: Corpus, hashes: Array, size: int | None, workers: Workers) -> Array:
    """Whether each document has text with one of the sorted `hashes`, however either was cut.

    They are those of whole documents, or of passages of `size` words.
    """

    def known(offsets: Longs) -> Array:
        own = replace(corpus, documents=replace(corpus.documents, offsets=offsets)).hashes(workers)
        return np.asarray(hashes.take(np.searchsorted(hashes, own), mode="clip") == own)

    found = known(corpus.documents.offsets)
    if corpus.passage_words == size or not len(corpus):
        return found
    parents = _words.hash_strings(corpus.parents.data, corpus.parents.offsets)
    is_first = np.r_[True, parents[1:] != parents[:-1]]
    whole = corpus.documents.offsets[np.r_[is_first, True]]
    offsets, rows, _ = passage_bounds(whole, size or 1 << 60)
    wholly = np.bincount(rows, ~known(offsets)) == 0
    return np.asarray(found | wholly[np.cumsum(is_first) - 1])
