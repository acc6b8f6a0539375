"""`similar`."""

from pathlib import Path
from typing import Any, Literal

from lda_cli.api.applying import optional_inputs, read_for_model
from lda_cli.api.sources import ConfigSource, Source, config_from, workers_for
from lda_cli.arrays import Ints
from lda_cli.corpus.reading import Inputs
from lda_cli.errors import UsageError
from lda_cli.evaluate.applied import applied
from lda_cli.model_file import ModelFile
from lda_cli.parallel.workers import one_blas_thread
from lda_cli.similarity.queries import Place, query_for
from lda_cli.similarity.ranking import nearest
from lda_cli.text.settings import InputSettings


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
    """The `top` documents nearest to an id, text or file, among `source`'s or the training ones."""
    if top < 1:
        raise UsageError(f"--top cannot be {top}; give at least 1")
    config = config_from(config, settings)
    workers, inputs = workers_for(config), optional_inputs(fitted, source, config)
    as_one_text = InputSettings(encoding=config.values.get("encoding"))

    def words_in(file: str) -> Ints:
        return read_for_model(fitted, Inputs([file], as_one_text, fitted.text), workers)[1].tokens

    places: list[Place] = [(fitted, None)]
    with one_blas_thread():
        if inputs:
            corpus, documents = read_for_model(fitted, inputs, workers)
            searched = applied(fitted, documents, corpus.hashes(workers), workers)
            places.insert(0, (searched, documents))
        return nearest(
            *places[0], query_for(str(query), by, places, words_in, workers), top, workers
        )
