"""The one fit loop."""

import logging
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any, NamedTuple

from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.model_file import ModelFile
from lda_cli.models.trainer import Task, Trainer
from lda_cli.parallel.workers import Workers, one_blas_thread
from lda_cli.training.assembly import Finished, assemble
from lda_cli.training.memory import check_memory
from lda_cli.training.pauses import Pauses
from lda_cli.training.preparation import Prepared, topics_for

log = logging.getLogger(__name__)


class Progress(NamedTuple):
    iteration: int
    planned: int | None
    tokens: int
    objective_name: str
    objective: float | None


Watcher = Callable[[Progress], None]


def train(
    prepared: Prepared,
    config: Config,
    workers: Workers,
    watch: Watcher | None = None,
    pauses: Pauses | None = None,
) -> ModelFile:
    """Only on the first rank does the result hold the documents' proportions."""
    family, fit = config.family, config.over(FitSettings())
    task = Task(
        prepared.documents,
        prepared.vocabulary,
        config.over(family.settings()),
        topics_for(prepared.documents.offsets, config),
        fit.iterations,
        fit.seed,
        workers,
        prepared.update.warm_start(workers) if prepared.update else None,
    )
    if task.topics > len(task.documents) > 1:
        log.info(f"{task.topics:,} topics are more than {len(task.documents):,} documents can show")
    new_trainer = partial(family.trainer, task)  # imported first, so that its BLAS is held too
    check_memory(family, task)
    with one_blas_thread():
        finished = _run(new_trainer, prepared.share, watch, pauses)
        return assemble(finished, prepared, config, workers)


def _run(
    new_trainer: Callable[[], Trainer[Any]],
    share: slice,
    watch: Watcher | None,
    pauses: Pauses | None,
) -> Finished:
    trainer = pauses.checkpoint.resume(new_trainer) if pauses else new_trainer()
    with pauses.holding_signals() if pauses else nullcontext():
        reason = trainer.stop_reason()
        while reason is None:
            trainer.advance()
            reason = trainer.stop_reason()
            if watch:
                watch(_progress(trainer))
            if pauses:
                pauses.after_step(trainer, is_last=reason is not None)
    return Finished.of(trainer, reason, share)


def _progress(trainer: Trainer[Any]) -> Progress:
    objective = trainer.trace[-1][1] if trainer.trace else None
    tokens = int(trainer.task.documents.offsets[-1])
    return Progress(
        trainer.iteration, trainer.planned_iterations(), tokens, trainer.OBJECTIVE, objective
    )
