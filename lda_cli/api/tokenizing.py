"""`tokenize`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from lda_cli.api.configuring import ConfigSource, config_from, workers_for
from lda_cli.api.sources import Source, inputs_for
from lda_cli.config.catalog import families_using
from lda_cli.config.config import Config
from lda_cli.corpus.corpus import Corpus
from lda_cli.corpus.corpus_file import save_corpus
from lda_cli.corpus.reading import read_corpus
from lda_cli.corpus.rules import check_merging
from lda_cli.corpus.settings import VocabularySettings
from lda_cli.errors import LdaError
from lda_cli.files.kinds import check_kind
from lda_cli.files.outputs import claim_output
from lda_cli.text.settings import InputSettings
from lda_cli.text.texts import matching

FIELD_SETTINGS = ("time", "response")
"""The model settings that name a field."""


def tokenize(
    source: Source,
    output: str | Path | None = None,
    *,
    config: ConfigSource = None,
    **settings: Any,
) -> Corpus:
    """Reads text into a corpus, and saves it to `output` if given. Settings go by key."""
    config = config_from(config, settings)
    check_merging(config.over(VocabularySettings()))
    for_models = [name for key in FIELD_SETTINGS if (name := config.values.get(key))]
    kept = config.over(InputSettings()).keep_fields
    # A config may name a field for a family that it does not choose.
    required = {*kept, *(config.values[key] for key in FIELD_SETTINGS if _is_used(key, config))}
    inputs = inputs_for(source, config, for_models)
    inputs = replace(inputs, excused_fields=tuple(set(for_models) - required))
    with claim_output(None if output is None else Path(output), [*inputs.paths, *config.files]):
        check_kind(None if output is None else Path(output), "corpus")
        corpus = read_corpus(inputs, workers_for(config))
        if not corpus.documents.tokens.size:
            raise LdaError("the documents hold no words; check the input and the text settings")
        found = corpus.documents.fields.keys() & for_models
        spare = tuple(sorted(name for name in found if matching(name, kept) is None))
        corpus = replace(corpus, vocabulary=config.over(corpus.vocabulary), spare_fields=spare)
        if output is not None:
            save_corpus(corpus, Path(output))
    return corpus


def _is_used(key: str, config: Config) -> bool:
    chosen = key in config.explicit or config.family.name in families_using(key)
    return chosen and key in config.values
