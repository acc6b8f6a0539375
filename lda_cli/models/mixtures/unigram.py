"""The smoothed unigram: p_w = (c_w + β) / (Σc + Vβ)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from lda_cli.arrays import Array, Floats
from lda_cli.models.base import Model, as_floats
from lda_cli.models.em.dirichlet import best_beta
from lda_cli.models.family import fixed_prior
from lda_cli.models.mixtures import MixtureSettings
from lda_cli.models.mixtures.model import MixtureModel
from lda_cli.models.proportions import normalised
from lda_cli.models.tables import padded
from lda_cli.models.trainer import Task, Trainer


class UnigramTrainer(Trainer[MixtureSettings]):
    """It has one topic, however many the task asks for."""

    def __init__(self, task: Task[MixtureSettings]) -> None:
        super().__init__(task)
        self._counts = task.vocabulary.frequencies
        self._beta = fixed_prior(task.settings.beta, 1, len(self._counts)) or best_beta(
            padded(self._counts[:, None]), 1, task.workers
        )
        self._topic_words = normalised(self._counts[None], self._beta)

    @classmethod
    def memory_needed(cls, task: Task[Any]) -> int:
        return 100 * task.documents.n_words

    def step(self) -> float:
        logs = np.log(self._topic_words[0], dtype=np.float64)
        return float(np.average(logs, weights=self._counts))

    def planned_iterations(self) -> int:
        return 1

    def stop_reason(self) -> str | None:
        return "one step is exact" if self.iteration else None

    def state(self) -> dict[str, Array]:
        return {}

    def restore(self, state: Mapping[str, Array]) -> None:
        """The counts are all the state there is."""

    def model(self) -> Model:
        arrays = as_floats(
            {"topic_word": self._topic_words, "weights": np.ones(1), "beta": self._beta}
        )
        return MixtureModel(arrays, self.task.settings)

    def document_topics(self, rows: slice) -> Floats:
        return np.ones((len(range(len(self.task.documents))[rows]), 1), np.float32)
