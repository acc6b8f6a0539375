"""`similar`."""

from pathlib import Path
from typing import Any, Literal

from lda_cli.api.applying import optional_inputs, read_for_model
from lda_cli.api.configuring import ConfigSource, config_from, workers_for
from lda_cli.api.sources import Source
from lda_cli.config.config import Config
from lda_cli.corpus.reading import Inputs
from lda_cli.errors import UsageError
from lda_cli.evaluate.applied import applied
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import Workers, one_blas_thread
from lda_cli.similarity.queries import Place, Query, by_id, by_words, query_for
from lda_cli.similarity.ranking import nearest
from lda_cli.text.settings import InputSettings
from lda_cli.text.sources import is_pipe, shown


def similar(
    fitted: ModelFile,
    query: str | Path,
    source: Source | None = None,
    *,
    top: int = 10,
    by: Literal["id", "text"] | None = None,
    config: ConfigSource = None,
    **settings: Any,
) -> list[dict[str, Any]]:
    """The `top` documents nearest to `query`, among `source`'s or the training ones.

    A string is an id or a text. Only a `Path` is read, so a query from a stranger opens no file.
    """
    if top < 1:
        raise UsageError(f"--top cannot be {top}; give at least 1")
    config = config_from(config, settings)
    workers, inputs = workers_for(config), optional_inputs(fitted, source, config)
    places: list[Place] = [(fitted, None)]
    with one_blas_thread():
        if inputs:
            corpus, documents = read_for_model(fitted, inputs, workers)
            searched = applied(fitted, documents, corpus.hashes(workers), workers)
            places.insert(0, (searched, documents))
        if isinstance(query, Path):
            found = _file_query(query, places, config, workers)
        else:
            found = query_for(str(query), by, places, workers)
        return nearest(*places[0], found, top, workers)


def _file_query(path: Path, places: list[Place], config: Config, workers: Workers) -> Query:
    """The document of that id, or else all of the file as one text."""
    if not is_pipe(path) and (query := by_id(str(path), places)):
        return query
    searched, settings = places[0][0], InputSettings(encoding=config.values.get("encoding"))
    _, documents = read_for_model(searched, Inputs([path], settings, searched.text), workers)
    return by_words(documents.tokens.tolist(), shown(path), searched, workers)
