"""A model applied to new documents, a batch at a time."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from lda_cli.arrays import Floats, Ints, Longs, Strings
from lda_cli.corpus.corpus import Corpus
from lda_cli.evaluate.tokens import token_topics
from lda_cli.model_file import ModelFile
from lda_cli.models.base import Predicts
from lda_cli.parallel.workers import Workers, row_runs

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inference:
    """What a model says about some documents, in their order."""

    ids: Strings
    tokens: Longs
    """Each document's tokens that the model knows."""
    unknown: Longs
    proportions: Floats
    """D×K. Rows sum to 1, unless the family gives signed coordinates."""
    fields: dict[str, Strings]
    predictions: Sequence[float | str] | None = None
    words: Ints | None = None
    """If asked for: every known token as its number in the vocabulary, beside its topic."""

    def __len__(self) -> int:
        return len(self.ids)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self.proportions, dtype, copy=copy)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        predictions = [part.predictions for part in parts if part.predictions is not None]
        words = [part.words for part in parts if part.words is not None]
        return cls(
            Strings.joined([part.ids for part in parts]),
            np.concatenate([part.tokens for part in parts]),
            np.concatenate([part.unknown for part in parts]),
            np.concatenate([part.proportions for part in parts]),
            {name: Strings.joined([p.fields[name] for p in parts]) for name in parts[0].fields},
            list(chain.from_iterable(predictions)) if predictions else None,
            np.concatenate(words) if words else None,
        )


def infer_batches(
    fitted: ModelFile,
    batches: Iterable[Corpus],
    workers: Workers,
    fields: Sequence[str] = (),
    words: bool = False,
) -> Iterator[Inference]:
    """Results of bounded size, at least one for each batch, with the named `fields`."""
    model = fitted.model
    known = skipped = 0
    for corpus in batches:
        encoded, unknown = fitted.vocabulary.encode(corpus, workers)
        known, skipped = known + len(encoded.tokens), skipped + int(unknown.sum())
        for rows in row_runs(len(encoded), fitted.header.topics) or [slice(0, 0)]:
            documents, predictions, labelled = encoded.take(rows), None, None
            proportions = model.infer(documents, workers)
            if isinstance(model, Predicts):
                predictions = model.predict(documents, proportions)
            if words:
                topics = token_topics(model, documents, workers, proportions)
                labelled = np.column_stack([documents.tokens, topics])
            kept = {name: documents.fields[name] for name in fields}
            counts = documents.lengths, unknown[rows]
            yield Inference(documents.ids, *counts, proportions, kept, predictions, labelled)
    warn_if_mostly_unknown(known, skipped)


def warn_if_mostly_unknown(known: int, unknown: int) -> None:
    if unknown > known:
        log.warning(
            f"{unknown / (known + unknown):.0%} of the words ({unknown:,} of {known + unknown:,}) "
            "are unknown to the model and were skipped; check that the text is like that which "
            "it was fitted on"
        )
