"""The Gibbs chain, pulled by the response at one strength, and the regression that ends it."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from lda_cli.arrays import Array, Doubles, Longs, Strings
from lda_cli.models.gibbs.lda import GibbsTrainer
from lda_cli.models.gibbs.model import GibbsModel
from lda_cli.models.supervised import SupervisedSettings
from lda_cli.models.supervised.model import DECIMAL_MARKS, SupervisedModel
from lda_cli.models.supervised.pull import Pull
from lda_cli.models.supervised.regression import best_ridge, softmax_regression
from lda_cli.models.supervised.response import Response
from lda_cli.models.trainer import Task

REFIT_EVERY = 5
FORMING_SWEEPS = 50
MOST_REGRESSED = 30_000


class SupervisedSampler(GibbsTrainer):
    """Alternates sweeps, exact given η, with estimates of η. The task must give its iterations.

    A `strength` of None is estimated too, as the most likely one.
    """

    PLAIN: ClassVar[bool] = False

    def __init__(
        self, task: Task[SupervisedSettings], response: Response, strength: float | None
    ) -> None:
        super().__init__(task)
        self.response, self.strength = response, strength
        self.targets, self.mean, self.scale = response.standardised()
        self.pull = Pull(self.chain, self.targets, response.known, task.documents.lengths)
        self.forming = 0 if task.start else min(FORMING_SWEEPS, (task.iterations or 0) // 4)

    def step(self) -> float | None:
        # Fitted to topics that have yet to form, η would be noise.
        if self.iteration >= self.forming:
            if (self.iteration - self.forming) % REFIT_EVERY == 0:
                self.pull.set(self.pull.best_coefficients(), self.strength)
        elif self.iteration == 0 and self.strength is not None:
            self.pull.set(self._spread_coefficients(), self.strength)
        return super().step()

    def state(self) -> dict[str, Array]:
        return super().state() | self.pull.arrays

    def restore(self, state: Mapping[str, Array]) -> None:
        super().restore(state)
        for name, array in self.pull.arrays.items():
            array[...] = state[name]

    def model(self) -> SupervisedModel:
        """The coefficients are fitted to proportions inferred blind, as a new document's are."""
        task, estimates = self.task, self.estimates()
        rows = sample(self.response.known, task.seed)
        topics = GibbsModel(estimates, task.settings)
        proportions = topics.infer(task.documents.take(rows), task.workers).astype(float)
        if self.response.classes:
            coefficients = softmax_regression(proportions, self.response.take(rows).columns())
        else:
            coefficients = self.mean + self.scale * best_ridge(proportions, self.targets[rows])
        arrays = {
            "coefficients": np.ascontiguousarray(coefficients.T),
            "baseline": self.mean,
            "supervision": self.pull.arrays["supervision"],
            "decimal_mark": np.array(DECIMAL_MARKS.index(self.response.decimal_mark), np.uint8),
            **Strings.of(self.response.classes).arrays("classes"),
        }
        return SupervisedModel(estimates | arrays, task.settings)

    def _spread_coefficients(self) -> Doubles:
        """A topic for each class in turn, commonest first, or for each level of the number."""
        if not self.response.classes:
            return np.linspace(-3, 3, self.task.topics)[:, None]
        turns = np.resize(np.argsort(-self.mean, kind="stable"), self.task.topics)
        spread: Doubles = 1.5 * (np.eye(len(self.mean))[turns] - self.mean) / self.scale
        return spread


def sample(chosen: Array, seed: int) -> Longs:
    """The rows that are `chosen`, or as many of them as a regression needs."""
    return np.sort(np.random.default_rng(seed).permutation(np.flatnonzero(chosen))[:MOST_REGRESSED])
