"""How often a topic's top words share a document."""

import numpy as np

from lda_cli.arrays import Doubles, Floats, Ints, Longs
from lda_cli.corpus.documents import Documents
from lda_cli.evaluate.words import SCORED_WORDS, largest
from lda_cli.kernels import _cooccurrence
from lda_cli.parallel.workers import Workers, chunks


def coherence(topic_words: Floats, documents: Documents, workers: Workers) -> Doubles:
    """Each topic's mean NPMI over the pairs of its ten top words, in every rank's documents."""
    top = np.array(workers.map(lambda row: largest(row, SCORED_WORDS), topic_words), np.int32)
    pairs = pair_counts(top, documents, workers)
    workers.sum_over_ranks(pairs)
    return mean_npmi(pairs, sum(workers.gather(len(documents))))


def pair_counts(top: Ints, documents: Documents, workers: Workers) -> Longs:
    """[k, i, j], for j ≤ i: the documents that hold both words i and j of `top[k]`."""
    slots, listed = np.zeros(documents.n_words, np.int32), np.flatnonzero(np.bincount(top.ravel()))
    slots[listed] = np.arange(1, len(listed) + 1)
    top_slots = slots[top]

    def count(rows: slice) -> Longs:
        pairs = np.zeros((*top.shape, top.shape[1]), np.int64)
        offsets = documents.offsets[rows.start : rows.stop + 1]
        _cooccurrence.count_pairs(offsets, documents.tokens, slots, top_slots, pairs)
        return pairs

    # Whole numbers add up the same in any grouping, so each thread takes one run.
    size = (len(documents.tokens) + len(documents)) // workers.threads + 1
    return sum(workers.map(count, chunks(documents.offsets, size)), count(slice(0, 0)))


def mean_npmi(pairs: Longs, documents: int) -> Doubles:
    """A pair that never meets scores −1, and one that is in every document 1."""
    if pairs.shape[1] < 2:
        return np.zeros(len(pairs))
    i, j = np.tril_indices(pairs.shape[1], -1)
    both, one, other = (pairs[:, a, b] / documents for a, b in ((i, j), (i, i), (j, j)))
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(both / (one * other)) / -np.log(both)
    npmi = np.select([both == 0, both == 1], [-1.0, 1.0], npmi)
    # Rounded, so that the last bit of a logarithm cannot reach the model file.
    scores: Doubles = npmi.mean(1).round(7)
    return scores
