"""Reads new documents the way that a model's own were read."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from lda_cli.api.sources import Source, inputs_for
from lda_cli.config.config import Config
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.reading import Inputs, read_corpus
from lda_cli.evaluate.inference import warn_if_mostly_unknown
from lda_cli.model_file import ModelFile
from lda_cli.parallel.shards import Shard
from lda_cli.parallel.workers import Workers
from lda_cli.text.sources import is_pipe


def inputs_for_model(
    fitted: ModelFile, source: Source, config: Config, optional_fields: tuple[str, ...] = ()
) -> Inputs:
    needed = fitted.model.settings.inference_fields()
    inputs = inputs_for(source, config, needed, fitted)
    # A config's fields are those of the training text, and text in a pipe or a list has none.
    required = [*config.values["keep_fields"]] if "keep_fields" in config.explicit else []
    required += () if all(map(is_pipe, inputs.paths)) else needed
    excused = tuple(name for name in inputs.settings.keep_fields if name not in required)
    return replace(inputs, optional_fields=optional_fields, excused_fields=excused)


def optional_inputs(fitted: ModelFile, source: Source | None, config: Config) -> Inputs | None:
    """For a command that falls back on the training documents. The model's fields come along."""
    if source is None:
        return None
    return inputs_for_model(fitted, source, config, fitted.header.fields)


def read_for_model(fitted: ModelFile, inputs: Inputs, workers: Workers) -> tuple[Corpus, Documents]:
    """The corpus, and its documents in the model's words."""
    corpus = read_corpus(inputs, workers)
    documents, unknown = fitted.vocabulary.encode(corpus, workers)
    warn_if_mostly_unknown(len(documents.tokens), int(unknown.sum()))
    return corpus, documents


def files_read(fitted: ModelFile | None, inputs: Inputs | None, config: Config) -> list[str | Path]:
    """What an output must not replace."""
    return [*([fitted.source] if fitted else ()), *(inputs.paths if inputs else ()), *config.files]


def sharded(batches: Iterable[Corpus], shard: Shard) -> Iterator[Corpus]:
    earlier = 0
    for batch in batches:
        own = shard.own(len(batch), earlier)
        yield batch if shard.total == 1 else batch.take(np.arange(own.start, own.stop, own.step))
        earlier += len(batch)
