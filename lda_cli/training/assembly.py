"""Makes the model file from a finished trainer."""

from typing import Any, NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from lda_cli.arrays import Array, Doubles, Longs
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.evaluate.coherence import coherence
from lda_cli.evaluate.perplexity import holdout_scores
from lda_cli.model_file import Header, ModelFile, compact
from lda_cli.models.base import Model
from lda_cli.models.trainer import Trainer
from lda_cli.parallel.workers import Workers, row_runs
from lda_cli.training.preparation import Prepared

VALUES_AT_ONCE = 1 << 17
TOKEN_PARTS = 1 << 20
"""Shares are summed in whole parts of a token, so the order of the sum changes no bit."""


class Finished(NamedTuple):
    """All that is wanted of a trainer, whose tables can then be freed."""

    model: Model
    document_arrays: dict[str, Array]
    shares: Doubles
    names: dict[int, str]
    trace: list[tuple[int, float]]
    iterations: int
    stop_reason: str

    @classmethod
    def of(cls, trainer: Trainer[Any], stop_reason: str, share: slice) -> Self:
        model = trainer.model()
        arrays, shares = _document_arrays(trainer, share, len(model.topic_words), model.SIGNED)
        names = trainer.topic_names()
        return cls(model, arrays, shares, names, trainer.trace, trainer.iteration, stop_reason)


def assemble(finished: Finished, prepared: Prepared, config: Config, workers: Workers) -> ModelFile:
    model, arrays, shares, names, trace, iterations, stop_reason = finished
    documents, update = prepared.documents, prepared.update
    # A continued fit keeps its topic numbers; a fresh one numbers them by falling share.
    order = np.arange(len(shares)) if update else np.argsort(-shares, kind="stable")
    model, numbers = model.renumbered(order), np.argsort(order)
    _renumber(arrays, order)
    arrays |= {
        "shares": shares[order],
        "coherence": coherence(model.topic_words, documents.take(prepared.share), workers),
        "trace_iterations": np.array([iteration for iteration, _ in trace], np.int64),
        "trace_objective": np.array([objective for _, objective in trace], np.float64),
        "lengths": documents.lengths,
        **{f"model.{name}": array for name, array in model.arrays.items()},
        **input_arrays(prepared),
    }
    names = {int(numbers[topic]): name for topic, name in names.items()}
    header = Header(
        family=config.family.name,
        topics=len(shares),
        words=documents.n_words,
        documents=len(documents),
        tokens=int(documents.offsets[-1]),
        settings=recorded_settings(prepared, config, len(shares)),
        fields=tuple(sorted(documents.fields)),
        iterations=iterations,
        stop_reason=stop_reason,
        objective=config.family.trainer.OBJECTIVE,
        names=update.earlier.header.names | names if update else names,
        update=update.summary(model.topic_words) if update else None,
    )
    if prepared.held_out is not None and workers.rank == 0:
        scores = holdout_scores(ModelFile(header, arrays), prepared.held_out, workers)
        header = replace(header, holdout=scores)
    return ModelFile(header, arrays)


def recorded_settings(
    prepared: Prepared, config: Config, topics: int | None
) -> dict[str, dict[str, Any]]:
    """With `input_arrays`, all that decides a family's result."""
    return {
        **({"input": prepared.input} if prepared.input else {}),
        "text": prepared.text.recorded(),
        "vocabulary": prepared.vocabulary_settings.recorded(),
        "model": replace(config.over(config.family.settings()), topics=topics).recorded(),
        "fit": config.over(FitSettings()).recorded(),
    }


def input_arrays(prepared: Prepared) -> dict[str, Array]:
    """What a model file keeps of its documents and words."""
    documents = prepared.documents
    arrays = {"hashes": prepared.hashes, **prepared.vocabulary.arrays()}
    for name, values in sorted(documents.fields.items()):
        arrays |= values.arrays(f"field.{name}")
    return arrays | documents.ids.arrays("ids")


def _document_arrays(
    trainer: Trainer[Any], share: slice, topics: int, signed: bool
) -> tuple[dict[str, Array], Doubles]:
    """The training documents' compact proportions, and each topic's share."""
    workers, offsets = trainer.task.workers, trainer.task.documents.offsets
    # The first rank has room for the others' documents after its own.
    size = len(offsets) - 1 if workers.rank == 0 else share.stop - share.start
    arrays = {
        name: np.empty((size, row.shape[1]), row.dtype)
        for name, row in compact(np.zeros((1, topics), np.float32), signed).items()
    }

    def summarise(rows: slice) -> Longs:
        start, stop = share.start + rows.start, share.start + rows.stop
        values = trainer.document_topics(slice(start, stop))
        for name, part in compact(values, signed).items():
            arrays[name][rows] = part
        weights = np.diff(offsets[start : stop + 1])[:, None] * float(TOKEN_PARTS)
        tokens: Longs = np.rint(np.abs(values) * weights).astype(np.int64).sum(0)
        return tokens

    runs = row_runs(share.stop - share.start, topics, VALUES_AT_ONCE)
    tokens = sum(workers.map(summarise, runs), np.zeros(topics, np.int64))
    workers.sum_over_ranks(tokens)
    for array in arrays.values():
        filled = 0
        for run in workers.collect(array[: share.stop - share.start]):
            array[filled : (filled := filled + len(run))] = run
    shares = trainer.shares()
    return arrays, tokens / tokens.sum() if shares is None else shares


def _renumber(arrays: dict[str, Array], order: Longs) -> None:
    """In place, as these are a large corpus's largest arrays."""
    values, numbers = arrays["document_values"], np.argsort(order).astype(np.uint16)
    for rows in row_runs(len(values), values.shape[1], VALUES_AT_ONCE):
        if (topics := arrays.get("document_topics")) is None:
            values[rows] = values[rows].take(order, axis=1)
        else:
            topics[rows] = numbers[topics[rows]]
