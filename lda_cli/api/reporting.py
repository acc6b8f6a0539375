"""`report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from lda_cli.api.applying import files_read, optional_inputs, read_for_model
from lda_cli.api.configuring import ConfigSource, config_from, workers_for
from lda_cli.api.sources import Source
from lda_cli.errors import UsageError
from lda_cli.evaluate.applied import applied
from lda_cli.files.kinds import names_another_kind
from lda_cli.files.outputs import claim_output, open_output
from lda_cli.parallel.workers import one_blas_thread
from lda_cli.report.content import content
from lda_cli.report.passages import marker
from lda_cli.report.rendering import render
from lda_cli.text.settings import InputSettings

if TYPE_CHECKING:
    from lda_cli.api.topic_model import Names, TopicModel


def report(
    fitted: "TopicModel",
    output: str | Path,
    source: Source | None = None,
    *,
    names: "Names" = None,
    title: str | None = None,
    config: ConfigSource = None,
    **settings: Any,
) -> None:
    """Writes the HTML page. Only with `source` does it quote the documents."""
    config, output = config_from(config, settings).reading(names), Path(output)
    workers, named = workers_for(config), fitted.names(names)
    # The page shows documents of the size that the topics were learned from.
    cut = fitted.settings("input", InputSettings)
    config = config.with_defaults(lines=cut.lines, passage_words=cut.passage_words)
    inputs = optional_inputs(fitted, source, config)
    with claim_output(output, files_read(fitted, inputs, config)), one_blas_thread():
        if names_another_kind(output, "html"):
            raise UsageError(f"{output} cannot hold a web page; give -o a name that ends in .html")
        if inputs:
            corpus, documents = read_for_model(fitted, inputs, workers)
            shown = applied(fitted, documents, corpus.hashes(workers), workers)
            data = content(fitted, shown, named, marker(fitted, inputs, corpus, workers))
        else:
            data = content(fitted, fitted, named, None)
        with open_output(output) as file:
            file.write(render(data, title or f"Topics of {Path(fitted.source).name}"))
