"""Documents as weighted vectors, and what the models of such vectors share."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, TypeVar

import numpy as np

from lda_cli.arrays import Array, Floats, Spec
from lda_cli.corpus.documents import Documents
from lda_cli.models.base import Model, as_floats
from lda_cli.models.geometric import VectorSettings
from lda_cli.models.products import Sparse
from lda_cli.models.trainer import Task, Trainer
from lda_cli.parallel.workers import Workers

Settings = TypeVar("Settings", bound=VectorSettings, covariant=True)


def weighted(counts: Sparse, idf: Floats, settings: VectorSettings, workers: Workers) -> Sparse:
    if not settings.unit_length:
        return counts
    if settings.weighting == "log-tfidf":
        damped = np.log(counts.values)
        damped += 1
        counts = replace(counts, values=damped)
    return counts.normalised(idf, workers)


class VectorModel(Model):
    SCHEMA: ClassVar[Mapping[str, Spec]] = {**Model.SCHEMA, "idf": Spec("V", minimum=0)}
    settings: VectorSettings

    def infer(self, documents: Documents, workers: Workers) -> Floats:
        vectors = weighted(Sparse.of_counts(documents), self.arrays["idf"], self.settings, workers)
        return np.ascontiguousarray(self.place(vectors, workers))

    @abstractmethod
    def place(self, vectors: Sparse, workers: Workers) -> Floats:
        """`infer` for documents that are weighted already."""


class VectorTrainer(Trainer[Settings]):
    def __init__(self, task: Task[Settings]) -> None:
        super().__init__(task)
        counts = Sparse.of_counts(task.documents)
        self.idf = np.ones(counts.width, np.float32)
        if task.settings.weighting != "counts":
            self.idf[:] = 1 + np.log((1 + len(counts)) / (1 + counts.column_sizes()))
        self.vectors = weighted(counts, self.idf, task.settings, task.workers)
        self.rows = self.vectors.without_empty_rows()
        """The documents that have words, which alone shape the fit."""

    @abstractmethod
    def estimate(self) -> VectorModel:
        """The model as it stands."""

    def model(self) -> VectorModel:
        return self._model

    def document_topics(self, rows: slice) -> Floats:
        return np.ascontiguousarray(self._model.place(self.vectors.take(rows), Workers(1)))

    @cached_property
    def _model(self) -> VectorModel:
        return self.estimate()

    def saved(self, **arrays: Array | float) -> dict[str, Array]:
        """`arrays` and the idf, as a model holds them."""
        return as_floats({**arrays, "idf": self.idf})
