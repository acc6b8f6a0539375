"""Fits any family to a split's word counts, with nothing read or saved."""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from benchmarks.corpora import split
from lda_cli.arrays import Strings, offsets_of
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.vocabulary import Vocabulary
from lda_cli.models.base import Model
from lda_cli.models.registry import FAMILIES
from lda_cli.models.trainer import Task, Trainer

BLAS = ThreadpoolController()


@cache
def counted(name: str) -> tuple[Documents, Vocabulary]:
    """Call it before timing a fit, since the peers are handed their counts too."""
    counts = split(name).train_counts
    tokens = np.repeat(counts.indices, counts.data).astype(np.int32)
    ids = Strings.of(map(str, range(counts.shape[0])))
    documents = Documents(tokens, offsets_of(counts.sum(1).A1), counts.shape[1], ids)
    assert documents.bag
    assert [family.trainer for family in FAMILIES.values()]  # which imports them
    return documents, Vocabulary(Strings.of(split(name).vocabulary), counts.sum(0).A1)


def fit(
    name: str, family: str, topics: int, seed: int = 0, iterations: int | None = None, **settings
) -> tuple[Trainer, Model]:
    task = Task(*counted(name), FAMILIES[family].settings(**settings), topics, iterations, seed)
    with BLAS.limit(limits=1, user_api="blas"):
        trainer = FAMILIES[family].trainer(task)
        while trainer.stop_reason() is None:
            trainer.advance()
        return trainer, trainer.model()
