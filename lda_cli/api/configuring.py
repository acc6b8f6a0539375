"""What the functions take as settings."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.parallel.workers import Workers

ConfigSource = Config | str | Path | Mapping[str, Any] | None


def config_from(config: ConfigSource, settings: dict[str, Any]) -> Config:
    """With the words of any stop-word files among its values, since no output records a path."""
    config = (config if isinstance(config, Config) else Config.load(config)).updated(**settings)
    if files := config.values.get("stop_words_file"):
        from lda_cli.text.word_lists import read_words

        found = {word for file in files for word in read_words(Path(file))}
        words = tuple(sorted(found.union(config.values.get("stop_words", ()))))
        config = dataclasses.replace(config, values={**config.values, "stop_words": words})
    return config


def workers_for(config: Config) -> Workers:
    return Workers(config.over(FitSettings()).threads)
