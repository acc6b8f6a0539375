"""pLSA and MAP LDA: one estimate of θ and φ, without or with pseudo-counts."""

from collections.abc import Mapping
from typing import ClassVar

from lda_cli.arrays import Array, Floats
from lda_cli.models.base import Model
from lda_cli.models.em import MapSettings
from lda_cli.models.em.estep import EStep
from lda_cli.models.em.mode import ModeSearch
from lda_cli.models.em.models import MapModel, PlsaModel
from lda_cli.models.em.trainer import EmTrainer
from lda_cli.models.gibbs import GibbsSettings
from lda_cli.models.proportions import normalised
from lda_cli.models.trainer import Settings, Task
from lda_cli.models.warm_up import Start

WORD_SMOOTHING = 0.01
"""Stands in for a pseudo-count of zero in the saved topics, so that no new text is impossible."""


class PlsaTrainer(EmTrainer[Settings]):
    MODEL: ClassVar[type[PlsaModel]] = PlsaModel

    def __init__(self, task: Task[Settings]) -> None:
        self._estep = EStep(task.documents, task.workers)
        super().__init__(task, GibbsSettings())

    def pseudo_counts(self) -> tuple[float, float]:
        """For each topic of a document, and each word of a topic."""
        return 0, 0

    def begin(self, start: Start) -> None:
        counts = self._estep.counts_under(start.proportions, start.model.topic_words)
        self.search = ModeSearch(self._estep, *(each[:, : self.task.topics] for each in counts))

    def improve(self) -> float:
        return self.search.step(*self.pseudo_counts()) / len(self.task.documents.tokens)

    def em_state(self) -> dict[str, Array]:
        return self.search.state()

    def restore_em(self, state: Mapping[str, Array]) -> None:
        self.search = ModeSearch.restored(self._estep, state)

    def model(self) -> Model:
        task, phi = self.task, self.search.phi
        topic_words = normalised(phi.counts.T, phi.pseudo_count or WORD_SMOOTHING)
        return self.MODEL.smoothed_for(topic_words, task.settings, task.documents, task.workers)

    def document_topics(self, rows: slice) -> Floats:
        return self.search.theta.weights[rows, : self.task.topics].copy()


class MapTrainer(PlsaTrainer[MapSettings]):
    OBJECTIVE: ClassVar[str] = "log-posterior per token"
    MODEL: ClassVar[type[PlsaModel]] = MapModel

    def pseudo_counts(self) -> tuple[float, float]:
        return self.task.settings.topic_pseudocount, self.task.settings.word_pseudocount
