"""LDA by variational EM. The posteriors are γ = α + n for θ, and λ = β + C for φ."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats
from lda_cli.models.base import Model, as_floats
from lda_cli.models.em import VariationalSettings, dirichlet
from lda_cli.models.em.estep import EStep
from lda_cli.models.em.models import VariationalModel
from lda_cli.models.em.trainer import EmTrainer
from lda_cli.models.family import LEARNED, fixed_prior
from lda_cli.models.gibbs import GibbsSettings
from lda_cli.models.proportions import normalised
from lda_cli.models.tables import column_sums, padded, table
from lda_cli.models.trainer import Task
from lda_cli.models.warm_up import Start

DOCUMENT_STEPS = 2


class VariationalTrainer(EmTrainer[VariationalSettings]):
    OBJECTIVE: ClassVar[str] = "ELBO per token"

    def __init__(self, task: Task[VariationalSettings]) -> None:
        documents, settings = task.documents, task.settings
        self._estep, self._lengths = EStep(documents, task.workers), documents.lengths
        self._frequencies = task.vocabulary.frequencies
        super().__init__(task, GibbsSettings(alpha=settings.alpha, beta=settings.beta))

    def begin(self, start: Start) -> None:
        task, earlier = self.task, start.model.arrays
        sizes = task.topics, task.documents.n_words
        alpha = fixed_prior(task.settings.alpha, *sizes) or earlier["alpha"]
        self.alpha: Doubles = np.full(task.topics, alpha, np.float64)
        self.beta = fixed_prior(task.settings.beta, *sizes) or float(earlier["beta"])
        self._start_at(*self._estep.counts_under(start.proportions, start.model.topic_words))

    def improve(self) -> float:
        """Raises the ELBO over β and λ, then γ, then α."""
        settings, workers = self.task.settings, self.task.workers
        n, c, u, f = self.document_counts, self.word_counts, self._u, self._f
        totals = column_sums(c, workers)[: self.task.topics]
        if settings.beta == LEARNED:
            self.beta = dirichlet.better_beta(c, self.beta, totals, workers)
        bound = dirichlet.word_weights(c, self.beta, totals, self._frequencies, f, workers)
        self._estep.settle(u, f, self.alpha, n, DOCUMENT_STEPS)
        if settings.alpha == LEARNED:
            self.alpha = dirichlet.better_alpha(n, self.alpha, self._lengths, workers)
        bound += self._weigh_documents() + float(self._estep.word_counts(u, f, c).sum())
        return bound / len(self.task.documents.tokens)

    def em_state(self) -> dict[str, Array]:
        return {
            "document_counts": self.document_counts,
            "word_counts": self.word_counts,
            "priors": np.r_[self.alpha, self.beta],
        }

    def restore_em(self, state: Mapping[str, Array]) -> None:
        self.alpha, self.beta = state["priors"][:-1].copy(), float(state["priors"][-1])
        self._start_at(padded(state["document_counts"]), padded(state["word_counts"]))

    def model(self) -> Model:
        arrays: dict[str, Array | float] = {
            "topic_word": normalised(self.word_counts[:, : self.task.topics].T, self.beta),
            "alpha": self.alpha,
            "beta": self.beta,
        }
        return VariationalModel(as_floats(arrays), self.task.settings)

    def document_topics(self, rows: slice) -> Floats:
        return normalised(self.document_counts[rows, : self.task.topics], self.alpha)

    def _start_at(self, document_counts: Floats, word_counts: Floats) -> None:
        self.document_counts, self.word_counts = document_counts, word_counts
        self._u, self._f = table(*document_counts.shape), table(*word_counts.shape)
        self._weigh_documents()

    def _weigh_documents(self) -> float:
        return dirichlet.document_weights(
            self.document_counts, self.alpha, self._lengths, self._u, self.task.workers
        )
