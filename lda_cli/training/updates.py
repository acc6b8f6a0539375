"""Continues an earlier model on today's corpus: `fit --from`."""

import logging
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from lda_cli.arrays import Array, Doubles, Floats, Strings, damaged, offsets_of
from lda_cli.config.catalog import SETTINGS
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.corpus.documents import Documents
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.errors import LdaError, UsageError
from lda_cli.model_file import ModelFile
from lda_cli.models.trainer import WarmStart
from lda_cli.parallel.workers import Workers
from lda_cli.settings import declared
from lda_cli.text.settings import InputSettings

log = logging.getLogger(__name__)


def inherited(config: Config, earlier: ModelFile) -> Config:
    """`config` with the settings that `earlier` fixes, and with its others as the defaults."""
    fixed: dict[str, Any] = {"name": earlier.family.name}
    vocabulary = earlier.settings("vocabulary", VocabularySettings)
    for section in earlier.text, vocabulary, earlier.model.settings:
        keys = [each.key for each in declared(type(section)) if each.recorded and not each.path]
        fixed |= {key: getattr(section, key) for key in keys}
    fixed["topics"] = earlier.header.topics
    _check_model_settings(earlier)
    for key, value in fixed.items():
        if config.values.get(key, value) != value:
            was = "its own list" if isinstance(value, tuple) else value
            was = "the default" if value is None else was
            flag = SETTINGS[key].flags[-1]
            if key in config.explicit or config.path is None:
                raise UsageError(
                    f"{flag} contradicts {earlier.source}, which has {was}; "
                    "leave it out, or fit afresh without --from"
                )
            log.warning(f"{config.path} gives another {key}, but {earlier.source} keeps {was}")
    fit = earlier.settings("fit", FitSettings)
    defaults = {"seed": fit.seed, "holdout": fit.holdout, "keep_fields": earlier.header.fields}
    read = earlier.settings("input", InputSettings)
    defaults |= {"lines": read.lines, "passage_words": read.passage_words}
    return replace(config, values=defaults | dict(config.values) | fixed)


def _check_model_settings(earlier: ModelFile) -> None:
    """A fit parses settings, such as a prior, that no other use of the model reads."""
    settings = earlier.model.settings
    for each in declared(type(settings)):
        if each.parse and isinstance(value := getattr(settings, each.key), str):
            try:
                each.parse(value)
            except ValueError:
                raise damaged(earlier.source, f"its setting {each.key} is not valid") from None


class Update:
    """Today's documents beside an earlier model's. A document is known by its content."""

    def __init__(self, earlier: ModelFile, documents: Documents, hashes: Array) -> None:
        self.earlier, self._documents, self._hashes = earlier, documents, hashes
        known, firsts = np.unique(earlier.hashes, return_index=True)
        places = np.searchsorted(known, hashes).clip(max=len(known) - 1)
        self._earlier_rows = np.where(known[places] == hashes, firsts[places], -1)
        self._gone = ~np.isin(earlier.hashes, hashes)

    def check_most_remain(self) -> None:
        gone = self._gone[self.earlier.lengths > 0]  # any empty document is like any other
        if 2 * gone.sum() > len(gone):
            raise LdaError(
                f"{gone.sum():,} of the {len(gone):,} documents in {self.earlier.source} are "
                "missing from the input or changed; give the whole corpus, read the same way, "
                "or --allow-missing if this is meant"
            )

    def changes_nothing(self, config: Config) -> bool:
        earlier, documents = self.earlier, self._documents
        fit = earlier.settings("fit", FitSettings)
        return (
            config.over(fit).recorded() == fit.recorded()
            and np.array_equal(earlier.hashes, self._hashes)
            and _same(earlier.ids, documents.ids)
            and earlier.fields.keys() == documents.fields.keys()
            and all(_same(earlier.fields[name], each) for name, each in documents.fields.items())
        )

    def warm_start(self, workers: Workers) -> WarmStart:
        proportions = partial(self._document_topics, workers)
        return WarmStart(self.earlier.model, proportions, self.earlier.header.names)

    def summary(self, topic_words: Floats) -> dict[str, Any]:
        """What the new model's header says of the update."""
        arrived = self._documents.ids.take(self._earlier_rows < 0)
        gone = self.earlier.ids.take(self._gone)
        changed = len(set(arrived) & set(gone))
        return {
            "new_documents": len(arrived) - changed,
            "changed_documents": changed,
            "removed_documents": len(gone) - changed,
            "new_words": topic_words.shape[1] - self.earlier.header.words,
            "moved": movement(self.earlier.model.topic_words, topic_words).round(4).tolist(),
        }

    def _document_topics(self, workers: Workers, rows: slice) -> Floats:
        earlier_rows = self._earlier_rows[rows]
        proportions = self.earlier.document_topics(earlier_rows)
        if (is_new := earlier_rows < 0).any():
            new, words = self._documents.take(rows).take(is_new), self.earlier.header.words
            known = new.tokens < words
            offsets = offsets_of(known)[new.offsets]
            new = replace(new, tokens=new.tokens[known], offsets=offsets, n_words=words)
            proportions[is_new] = self.earlier.model.infer(new, workers)
        return proportions


def movement(before: Floats, after: Floats) -> Doubles:
    """The share of each topic's weight that went to other words: 0 is none, and 1 is all."""

    def shares(weights: Floats) -> Doubles:
        padded = np.pad(weights.astype(np.float64), (0, after.shape[1] - len(weights)))
        return padded / (float(np.abs(padded).sum()) or 1)

    pairs = zip(before, after, strict=True)
    return np.array([np.abs(shares(old) - shares(new)).sum() / 2 for old, new in pairs])


def _same(first: Strings, second: Strings) -> bool:
    return np.array_equal(first.offsets, second.offsets) and np.array_equal(first.data, second.data)
