"""Finds the pairs of words that go together."""

from typing import NamedTuple

import numpy as np

from lda_cli.arrays import Array, Ints, Longs
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.passes import RUN_TOKENS, runs_of
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.parallel.workers import chunks

LOW = (1 << 32) - 1


class Spellings(NamedTuple):
    """Each phrase's first and second word, as they were most often spelt together."""

    firsts: Longs
    seconds: Longs


def find_phrases(
    documents: Documents,
    terms: Ints,
    frequencies: Longs,
    ranks: Longs,
    settings: VocabularySettings,
) -> Spellings:
    """Neighbours whose normalised pointwise mutual information (Bouma 2009) is high enough.

    `terms` has each word's term, or a negative number; `frequencies` is by term. The lower of
    `ranks` settles a tie between spellings.
    """
    usable = terms >= 0
    usable[usable] = frequencies[terms[usable]] >= settings.phrase_count
    spelt, spelt_counts = _count_neighbours(documents, usable)
    firsts, seconds = spelt >> 32, spelt & LOW
    keys = terms[firsts].astype(np.int64) << 32 | terms[seconds]
    order = np.lexsort((ranks[seconds], ranks[firsts], -spelt_counts, keys))
    pairs, starts = np.unique(keys[order], return_index=True)
    counts = np.add.reduceat(spelt_counts[order], starts)
    total = max(int(frequencies.sum()), 1)
    chance = frequencies[pairs >> 32] / total * frequencies[pairs & LOW] / total
    scores = np.log(counts / total / chance) / -np.log(counts / total)
    good = (counts >= settings.phrase_count) & (scores >= settings.phrase_score)
    chosen = order[starts[good & (pairs >> 32 != pairs & LOW)]]
    return Spellings(firsts[chosen], seconds[chosen])


def _count_neighbours(documents: Documents, usable: Array) -> tuple[Longs, Longs]:
    """Each pair of usable words that are neighbours, as first << 32 | second, and how often."""
    parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for _, held, offsets in runs_of(documents, chunks(documents.offsets, RUN_TOKENS)):
        tokens = held[offsets[0] : offsets[-1]]
        follows = np.r_[usable[tokens], False]
        leads = follows[:-1].copy()
        follows[offsets - offsets[0]] = False
        places = np.flatnonzero(leads & follows[1:])
        pairs = tokens[places].astype(np.int64) << 32 | tokens[places + 1]
        parts.append(np.unique(pairs, return_counts=True))
        if sum(len(keys) for keys, _ in parts[1:]) > len(parts[0][0]):
            parts = [_merged(parts)]
    return _merged(parts)


def _merged(parts: list[tuple[Longs, Longs]]) -> tuple[Longs, Longs]:
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    return keys[order[starts]], np.add.reduceat(counts[order], starts)
