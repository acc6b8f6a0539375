"""k-means by Lloyd's steps on unit-length vectors."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar

import numpy as np

from lda_cli.arrays import Array, Floats, Ints, Spec
from lda_cli.kernels import _clusters
from lda_cli.models.geometric import VectorSettings
from lda_cli.models.geometric.clusters import ClusterModel, ClusterTrainer, centre_biases
from lda_cli.models.geometric.starts import ALIKE
from lda_cli.models.products import Sparse
from lda_cli.models.tables import padded, table
from lda_cli.models.trainer import Task
from lda_cli.parallel.workers import Workers

UNITS = 2.0**32
"""Sums are kept in whole numbers, so that moving a document in and out leaves no residue."""


def nearest(rows: Sparse, centres: Floats, biases: Floats, workers: Workers) -> tuple[Ints, Floats]:
    """Each unit-length row's nearest centre, and its squared distance from it."""
    labels, best = np.empty(len(rows), np.int32), np.empty(len(rows), np.float32)
    rows.map_products(
        centres,
        lambda run, scores: _clusters.choose_best(scores, biases, labels[run], best[run]),
        workers,
    )
    return labels, 1 - 2 * best


class KMeansModel(ClusterModel):
    SCHEMA: ClassVar[Mapping[str, Spec]] = {**ClusterModel.SCHEMA, "centres": Spec("KV")}
    EXPORTED: ClassVar[tuple[str, ...]] = ("centres", "weights", "idf")

    def memberships(self, vectors: Sparse, workers: Workers) -> tuple[Floats, Array]:
        labels, _ = nearest(vectors, *self.scorer, workers)
        memberships = table(len(vectors), len(self.topic_words))
        memberships[np.arange(len(vectors)), labels] = 1
        return memberships, np.diff(vectors.offsets) > 0

    @cached_property
    def scorer(self) -> tuple[Floats, Floats]:
        """The centres by word, and their biases."""
        centres = padded(self.arrays["centres"].T)
        return centres, centre_biases(centres, self.arrays["weights"])


class KMeansTrainer(ClusterTrainer[VectorSettings]):
    OBJECTIVE: ClassVar[str] = "negative mean squared distance"

    def __init__(self, task: Task[VectorSettings]) -> None:
        super().__init__(task)
        self.labels = np.full(len(self.rows), -1, np.int32)
        self.centres = table(self.rows.width, task.topics)
        self._sums = np.zeros((self.rows.width, task.topics), np.int64)
        self._move_to(self.first_labels(self.rows, task.documents.lengths > 0))

    def step(self) -> float:
        biases = centre_biases(self.centres, self.sizes)
        labels, distances = nearest(self.rows, self.centres, biases, self.task.workers)
        self._refill(labels, distances)
        self._move_to(labels)
        return -float(distances.mean(dtype=np.float64))

    def convergence(self) -> str | None:
        return "no document changed its cluster" if self.settled else super().convergence()

    def state(self) -> dict[str, Array]:
        return {"labels": self.labels, "settled": np.array(self.settled, np.uint8)}

    def restore(self, state: Mapping[str, Array]) -> None:
        labels = state["labels"]
        if labels.shape != self.labels.shape or not np.isin(labels, range(self.task.topics)).all():
            raise ValueError("the labels are not those of these documents and clusters")
        self._move_to(labels)
        self.settled = bool(state["settled"])

    def estimate(self) -> KMeansModel:
        centres = self.centres[:, : self.task.topics].T
        arrays = self.described(self.centres, self.sizes, centres=centres)
        return KMeansModel(arrays, self.task.settings)

    def _refill(self, labels: Ints, distances: Floats) -> None:
        """Gives each empty cluster one of the documents that lie farthest from their centres."""
        empty = np.flatnonzero(np.bincount(labels, minlength=self.task.topics) == 0)
        if empty.size:
            farthest = np.argsort(-distances, kind="stable")[: len(empty)]
            farthest = farthest[distances[farthest] > ALIKE]
            labels[farthest] = empty[: len(farthest)]

    def _move_to(self, labels: Ints) -> None:
        moved, rows = np.flatnonzero(labels != self.labels), self.rows
        _clusters.move_rows(
            rows.offsets, rows.columns, rows.values, moved, self.labels, labels, self._sums, UNITS
        )
        self.labels, self.settled = labels, not moved.size
        self.sizes = np.bincount(labels + 1, minlength=self.task.topics + 1)[1:]
        _clusters.scale_columns(self._sums, 1 / (UNITS * self.sizes.clip(1)), self.centres)
