"""Fits that begin as plain LDA: the Gibbs sampler finds better topics than EM does, and sooner."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, NamedTuple, cast

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats
from lda_cli.models.base import Model
from lda_cli.models.em.rough import sampler_start
from lda_cli.models.gibbs import GibbsSettings
from lda_cli.models.gibbs.lda import GibbsTrainer
from lda_cli.models.tables import runs_of, table
from lda_cli.models.trainer import Settings, Task, Trainer

STEPS = 30
SWEEPS_PER_STEP = 10
MOST_SWEEPS_PER_STEP = 40
LEAST_WEIGHT = 1e-15


class Start(NamedTuple):
    """The model from which EM sets out: plain LDA, or an earlier fit of the same family."""

    model: Model
    proportions: Floats
    """As a table."""


class WarmedTrainer(Trainer[Settings]):
    """Its first steps are sweeps of LDA, unless it continues a model; the others are EM steps."""

    STARTS_ROUGH: ClassVar[bool] = False
    """Whether the sweeps set out from rough topics, and not at random."""
    proportions: Floats
    """Those of the training documents, which `model` infers as it would for new ones."""

    def __init__(self, task: Task[Settings], priors: GibbsSettings) -> None:
        super().__init__(task)
        self._priors = priors
        self._warm_steps = 0 if task.start else min(STEPS, -(-(task.iterations or 2 * STEPS) // 2))
        if task.start:
            self._begin_from(task.start.model, task.start.document_topics, len(task.documents))

    @abstractmethod
    def begin(self, start: Start) -> None:
        """Sets up all that `improve`, `model` and `em_state` use."""

    @abstractmethod
    def improve(self) -> float | None:
        """An EM step. Returns the objective, if it was measured."""

    @abstractmethod
    def em_state(self) -> dict[str, Array]: ...

    @abstractmethod
    def restore_em(self, state: Mapping[str, Array]) -> None: ...

    def sampled_task(self) -> Task[Settings]:
        """The documents of the warm-up, which are then those of its `Start`."""
        return self.task

    def sweep(self, sampler: GibbsTrainer) -> None:
        sampler.advance()

    def step(self) -> float | None:
        if self.iteration >= self._warm_steps:
            return self.improve()
        for _ in range(self._sweeps_per_step):
            self.sweep(self._sampler)
        if self.iteration + 1 < self._warm_steps:
            return None
        sampler = self._sampler
        self._begin_from(sampler.model(), sampler.document_topics, len(sampler.task.documents))
        del self._sampler, sampler
        return self.improve()

    def state(self) -> dict[str, Array]:
        if self.iteration >= self._warm_steps:
            return self.em_state()
        trace: Doubles = np.array(self._sampler.trace, np.float64).reshape(-1, 2)
        return {**self._sampler.state(), "sampler_trace": trace}

    def restore(self, state: Mapping[str, Array]) -> None:
        if "sampler_trace" not in state:
            self._warm_steps = 0
            self.restore_em(state)
            return
        self._sampler.iteration = self.iteration * self._sweeps_per_step
        self._sampler.trace = [(int(at), value) for at, value in state["sampler_trace"].tolist()]
        self._sampler.restore(state)

    def document_topics(self, rows: slice) -> Floats:
        return self.proportions[rows]

    @property
    def _sweeps_per_step(self) -> int:
        return min(STEPS * SWEEPS_PER_STEP // self._warm_steps, MOST_SWEEPS_PER_STEP)

    @cached_property
    def _sampler(self) -> GibbsTrainer:
        sweeps = self._warm_steps * self._sweeps_per_step
        task = cast(Task[GibbsSettings], self.sampled_task())
        if self.STARTS_ROUGH:
            task = replace(task, start=sampler_start(task))
        return GibbsTrainer(replace(task, settings=self._priors, iterations=sweeps))

    def _begin_from(
        self, model: Model, document_topics: Callable[[slice], Floats], documents: int
    ) -> None:
        proportions = table(documents, self.task.topics)
        for rows in runs_of(proportions):
            proportions[rows, : self.task.topics] = document_topics(rows)
        self.begin(Start(model, proportions))


def extended(topic_words: Floats, words: int) -> Floats:
    """Positive K×V weights, with columns for new words, each as rare as the topic's rarest."""
    topic_words = topic_words.clip(LEAST_WEIGHT)
    new = np.repeat(topic_words.min(1, keepdims=True), words - topic_words.shape[1], axis=1)
    return np.concatenate([topic_words, new], axis=1)
