"""Runs each fit, or finds it already done, and keeps the little that a comparison needs."""

import logging
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

import msgspec
import numpy as np

from lda_cli.arrays import Ints
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.errors import LdaError
from lda_cli.evaluate.perplexity import DocumentScores, Scorer, holdout_scores
from lda_cli.evaluate.words import SCORED_WORDS, top_words
from lda_cli.files.outputs import claim_output
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import Workers
from lda_cli.training.assembly import input_arrays, recorded_settings
from lda_cli.training.checkpoints import Checkpoint, remove_checkpoint
from lda_cli.training.loop import Watcher, train
from lda_cli.training.pauses import Pauses
from lda_cli.training.preparation import Prepared

log = logging.getLogger(__name__)


class Job(NamedTuple):
    family: str
    topics: int
    seed: int

    @property
    def file_name(self) -> str:
        return f"{self.family}-k{self.topics}-seed{self.seed}.model"


class Fit(NamedTuple):
    job: Job
    top_words: Ints
    """A row for each topic, of which a family may make fewer than were asked for."""
    coherence: float
    holdout: dict[str, Any]
    by_document: DocumentScores | None
    path: Path | None
    reused: bool


def run_job(
    job: Job,
    prepared: Prepared,
    config: Config,
    workers: Workers,
    folder: Path | None,
    watch: Watcher | None,
) -> Fit:
    config = config.updated(model=job.family, topics=job.topics, seed=job.seed)
    path = folder / job.file_name if folder else None
    with claim_output(path):
        earlier = _unchanged(path, job, prepared, config, workers) if path else None
        fitted = earlier or _fit(path, prepared, config, workers, watch)
    top = top_words(fitted.model.topic_words, SCORED_WORDS)
    holdout, by_document = fitted.header.holdout or {}, None
    if holdout and prepared.held_out:
        by_document = Scorer(fitted, workers).add(prepared.held_out)
    coherence = float(fitted.coherence.mean())
    return Fit(job, top, coherence, holdout, by_document, path, earlier is not None)


def _fit(
    path: Path | None, prepared: Prepared, config: Config, workers: Workers, watch: Watcher | None
) -> ModelFile:
    if path is None:
        return train(prepared, config, workers, watch)
    timing = FitSettings(checkpoint_every=config.values.get("checkpoint_every"))
    pauses = Pauses(Checkpoint(path, prepared, config, workers), timing, monotonic())
    fitted = train(prepared, config, workers, watch, pauses)
    fitted.save(path)
    remove_checkpoint(path)
    return fitted


def _unchanged(
    path: Path, job: Job, prepared: Prepared, config: Config, workers: Workers
) -> ModelFile | None:
    """The model at `path`, if it is whole and was fitted on these documents with these settings."""
    if not path.exists():
        return None
    try:
        fitted = ModelFile.open(path)
        stored = dict(fitted.arrays)  # which checks every checksum
    except LdaError as error:
        log.warning(f"{str(error).partition(';')[0]}; fitting it again")
        return None
    header, arrays = fitted.header, input_arrays(prepared)
    settings = recorded_settings(prepared, config, min(job.topics, header.topics))
    assert prepared.held_out is not None
    is_same = (
        (header.family, set(header.fields)) == (job.family, set(prepared.documents.fields))
        and header.settings == msgspec.json.decode(msgspec.json.encode(settings))
        and all(np.array_equal(stored.get(name, ()), array) for name, array in arrays.items())
        and header.holdout == holdout_scores(fitted, prepared.held_out, workers)
    )
    return fitted if is_same else None
