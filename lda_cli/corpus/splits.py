"""Which documents to hold out."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.passes import selected
from lda_cli.errors import LdaError
from lda_cli.kernels import _words
from lda_cli.text.gathering import gathered


def held_out(corpus: Corpus, share: float, seed: int) -> NDArray[np.bool_]:
    """About `share` of the documents. A parent's passages stay together."""
    keys = _words.hash_strings(corpus.parents.data, corpus.parents.offsets, seed)
    ordered = np.sort(keys)
    parents = ordered[np.r_[True, ordered[1:] != ordered[:-1]][: len(keys)]]
    if len(parents) < 2:
        raise LdaError("a single document cannot be split to hold some out; give more documents")
    count = min(max(round(share * len(parents)), 1), len(parents) - 1)
    return np.asarray(keys < parents[count])


def without(corpus: Corpus, held: NDArray[np.bool_]) -> Corpus:
    """The other documents, to learn a vocabulary from and to encode. Their tokens are shared."""
    rows = np.flatnonzero(~held)
    if len(rows) == 1:  # a fit may cut it into passages
        return corpus.take(rows)
    documents, parents = selected(corpus.documents, rows), gathered(corpus.parents, rows)
    return replace(corpus, documents=documents, parents=parents)
