"""What k-means, soft k-means and the Gaussian mixture share."""

import logging
from abc import abstractmethod
from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from lda_cli.arrays import Array, Floats, Ints, Spec
from lda_cli.models.geometric.starts import first_partition
from lda_cli.models.geometric.vectors import Settings, VectorModel, VectorTrainer
from lda_cli.models.products import Sparse
from lda_cli.models.tables import padded, table
from lda_cli.models.trainer import Task
from lda_cli.parallel.workers import Workers

log = logging.getLogger(__name__)


def biases_of(values: Array, used: Array) -> Floats:
    """A term for each column of padded scores. Padding and unused clusters can never win."""
    biases: Floats = table(1, len(values))[0] - np.inf
    biases[: len(values)][used] = values[used]
    return biases


def centre_biases(centres: Floats, weights: Array) -> Floats:
    """With these added to x·μ, the largest score is the nearest centre's."""
    squares = np.einsum("ij,ij->j", centres, centres)[: len(weights)]
    return biases_of(-squares / 2, weights > 0)


class ClusterModel(VectorModel):
    """`topic_word` is each cluster's mean vector, scaled to sum to 1."""

    SCHEMA: ClassVar[Mapping[str, Spec]] = {
        **VectorModel.SCHEMA,
        "topic_word": Spec("KV", minimum=0),
        "weights": Spec("K", minimum=0),
    }

    def place(self, vectors: Sparse, workers: Workers) -> Floats:
        weights = self.arrays["weights"]
        memberships, known = self.memberships(vectors, workers)
        memberships[~known, : len(weights)] = weights
        return memberships[:, : len(weights)]

    @abstractmethod
    def memberships(self, vectors: Sparse, workers: Workers) -> tuple[Floats, Array]:
        """A padded row for each document, and whether the model can tell anything about it."""


class ClusterTrainer(VectorTrainer[Settings]):
    @classmethod
    def memory_needed(cls, task: Task[Settings]) -> int:
        return super().memory_needed(task) + 24 * task.topics * (
            task.documents.n_words + task.topics
        )

    def has_levelled_off(self) -> bool:
        # These objectives can end near zero, so their change is not measured as a share of them.
        return len(self.trace) >= 3 and self.trace[-1][1] - self.trace[-3][1] < self.TOLERANCE

    def first_labels(self, points: Sparse, documents: Array) -> Ints:
        """A cluster, or −1, for each of `points`. They stand for the `documents` that are true."""
        task = self.task
        if task.start:
            return np.asarray(self.first_memberships(points, documents).argmax(1), np.int32)
        return first_partition(points, task.topics, task.seed, task.workers)

    def first_memberships(self, points: Sparse, documents: Array) -> Floats:
        """The same as padded rows, which stay soft if an earlier model's were."""
        if self.task.start:
            return padded(self.task.start.document_topics(slice(0, len(documents)))[documents])
        labels = self.first_labels(points, documents)
        memberships = table(len(points), self.task.topics)
        memberships[labels >= 0, labels[labels >= 0]] = 1
        return memberships

    def described(self, sums: Floats, weights: Array, **arrays: Array | float) -> dict[str, Array]:
        """A model's arrays, given V×K multiples of the clusters' mean vectors."""
        words = np.array(sums[:, : len(weights)].T, order="C")
        unused = ~words.any(1)
        if unused.any():
            used = len(weights) - unused.sum()
            log.warning(
                f"the documents fill only {used} of the {len(weights)} clusters, so the others "
                f"are empty; use -k {used}"
            )
            words[unused] = words.sum(0)
        words /= words.sum(1, keepdims=True)
        return self.saved(topic_word=words, weights=weights / weights.sum(), **arrays)
