"""What the EM fits leave."""

from collections.abc import Mapping
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats, Spec
from lda_cli.corpus.documents import Documents
from lda_cli.models.admixture import Admixture, DirichletModel
from lda_cli.models.em import MapSettings
from lda_cli.models.em.estep import EStep
from lda_cli.models.family import ModelSettings
from lda_cli.models.proportions import normalised
from lda_cli.models.tables import padded, table
from lda_cli.parallel.workers import Workers

FOLDING_STEPS = 200
FOLDING_TOLERANCE = 3e-4
LEAST_PSEUDO_COUNT = 1e-6
SMOOTHINGS = 0.05, 0.1, 0.2, 0.4
UNSEEN = 2
"""Text that the topics were not fitted to is best smoothed about this many times as much."""
SAMPLED_DOCUMENTS = 200
SAMPLED_TOKENS = 1000


class VariationalModel(DirichletModel):
    SCHEMA: ClassVar[Mapping[str, Spec]] = {
        **DirichletModel.SCHEMA,
        "beta": Spec("", minimum=1e-30),
    }
    EXPORTED: ClassVar[tuple[str, ...]] = ("alpha", "beta")


class PlsaModel(Admixture):
    """A new document is folded in: its θ is fitted as the others' were, with φ frozen.

    The best fit to some words predicts the next ones badly, so for that θ is smoothed by `alpha`.
    """

    SCHEMA: ClassVar[Mapping[str, Spec]] = DirichletModel.SCHEMA

    @classmethod
    def smoothed_for(
        cls, topic_words: Floats, settings: ModelSettings, documents: Documents, workers: Workers
    ) -> Self:
        """Its `alpha` follows what best predicts half of each of some documents from the rest."""
        model = cls({"topic_word": topic_words}, settings)
        rows = range(0, len(documents), -(-len(documents) // SAMPLED_DOCUMENTS))
        observed, scored = (
            Documents.of(
                [documents[row][first:SAMPLED_TOKENS:2].tolist() for row in rows], documents.n_words
            )
            for first in (0, 1)
        )
        ones = np.ones(len(topic_words), np.float32)
        best = max(
            SMOOTHINGS,
            key=lambda count: model._predicted(count * ones, observed, scored, workers).sum(),
        )
        alpha = max(UNSEEN * best, model.pseudo_count) * ones
        return cls({"topic_word": topic_words, "alpha": alpha}, settings)

    @property
    def pseudo_count(self) -> float:
        return 0

    def infer(self, documents: Documents, workers: Workers) -> Floats:
        prior = np.full(len(self.topic_words), max(self.pseudo_count, LEAST_PSEUDO_COUNT))
        return self._folded_in(prior, documents, workers)

    def log_predictive(self, observed: Documents, scored: Documents, workers: Workers) -> Doubles:
        return self._predicted(self.arrays["alpha"], observed, scored, workers)

    def _predicted(
        self, alpha: Array, observed: Documents, scored: Documents, workers: Workers
    ) -> Doubles:
        proportions = self._folded_in(alpha, observed, workers)
        return self.frozen(workers).log_likelihoods(proportions, scored, workers)

    def _folded_in(self, prior: Array, documents: Documents, workers: Workers) -> Floats:
        counts = table(len(documents), len(prior))
        even = counts + padded(np.ones_like(prior))
        EStep(documents, workers).settle(
            even, self._by_word, prior, counts, FOLDING_STEPS, FOLDING_TOLERANCE, variational=False
        )
        return normalised(counts[:, : len(prior)], prior)

    @cached_property
    def _by_word(self) -> Floats:
        return padded(self.topic_words.T)


class MapModel(PlsaModel, DirichletModel):
    EXPORTED: ClassVar[tuple[str, ...]] = ("alpha",)
    settings: MapSettings

    @property
    def pseudo_count(self) -> float:
        return self.settings.topic_pseudocount
