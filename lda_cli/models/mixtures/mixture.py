"""Fits a mixture of unigrams by EM.

    r_dk ∝ π_k Π_w φ_kw^x_dw        π_k ∝ Σ_d r_dk        φ_kw ∝ β + Σ_d r_dk x_dw

The product makes r all or nothing, and plain EM then stops where it started. So a fit sets out
from LDA's proportions, and anneals: a document first weighs as a few words, and then as more.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from lda_cli.arrays import Array, Floats
from lda_cli.models.base import Model, as_floats
from lda_cli.models.em.dirichlet import best_beta
from lda_cli.models.em.trainer import EmTrainer
from lda_cli.models.family import fixed_prior
from lda_cli.models.gibbs import GibbsSettings
from lda_cli.models.mixtures import MixtureSettings
from lda_cli.models.mixtures.model import LEAST_WEIGHT, Components, MixtureModel
from lda_cli.models.products import Sparse
from lda_cli.models.tables import column_sums, padded
from lda_cli.models.trainer import Task
from lda_cli.models.warm_up import Start

ANNEALING_STEPS = 20
ANNEALING_BETA = 0.1
FIRST_LENGTH = 5
LEAST_POWER = 0.03
"""Topics that differ only slightly would merge if long documents were cut down to a few words."""


class MixtureTrainer(EmTrainer[MixtureSettings]):
    OBJECTIVE: ClassVar[str] = "log-posterior per token"

    def __init__(self, task: Task[MixtureSettings]) -> None:
        documents = task.documents
        self._by_document = Sparse.of_counts(documents)
        self._by_word = self._by_document.transposed(task.workers)
        self._fixed_beta = fixed_prior(task.settings.beta, task.topics, documents.n_words)
        self.beta = self._fixed_beta or ANNEALING_BETA
        asked = task.iterations or self.MOST_ITERATIONS
        self._annealing_steps = 0 if task.start else min(ANNEALING_STEPS, asked // 4)
        self._steps = 0
        super().__init__(task, GibbsSettings())

    def begin(self, start: Start) -> None:
        self.responsibilities = start.proportions[:, : self.task.topics]

    def improve(self) -> float | None:
        """An M-step and then an E-step, so the responsibilities are those of the model."""
        workers, topics = self.task.workers, self.task.topics
        counts = self._by_word.multiply(padded(self.responsibilities), workers)
        if self._steps == self._annealing_steps and self._fixed_beta is None:
            self.beta = best_beta(counts, topics, workers)
        totals = column_sums(counts, workers)[:topics] + self.beta * len(counts)
        self.phi: Floats = (counts[:, :topics] + self.beta) / totals.astype(np.float32)
        weights = self.responsibilities.mean(0, np.float64)
        self.weights: Floats = np.maximum(weights, LEAST_WEIGHT).astype(np.float32)

        components, powers = Components(self.weights, self.phi, workers), self._powers()
        self.responsibilities, logs = components.posterior(self._by_document, workers, powers)
        self._steps += 1
        if powers is not None:
            return None
        log_prior = self.beta * np.log(self.phi).sum(dtype=np.float64)
        total = logs.sum() + self.task.vocabulary.frequencies @ components.log_peaks + log_prior
        return float(total) / len(self.task.documents.tokens)

    def em_state(self) -> dict[str, Array]:
        return {
            "responsibilities": np.ascontiguousarray(self.responsibilities),
            "phi": self.phi,
            "weights": self.weights,
            "progress": np.array([self._steps, self.beta]),
        }

    def restore_em(self, state: Mapping[str, Array]) -> None:
        self.responsibilities = state["responsibilities"]
        self.phi, self.weights = state["phi"], state["weights"]
        self._steps, self.beta = int(state["progress"][0]), float(state["progress"][1])

    def model(self) -> Model:
        arrays = as_floats({"topic_word": self.phi.T, "weights": self.weights, "beta": self.beta})
        return MixtureModel(arrays, self.task.settings)

    def document_topics(self, rows: slice) -> Floats:
        return self.responsibilities[rows].copy()

    def _powers(self) -> Floats | None:
        if self._steps >= self._annealing_steps:
            return None
        first = np.clip(FIRST_LENGTH / np.maximum(self.task.documents.lengths, 1), LEAST_POWER, 1)
        powers: Floats = (first ** (1 - self._steps / self._annealing_steps)).astype(np.float32)
        return powers
