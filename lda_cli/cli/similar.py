"""`lda similar`."""

from os.path import isfile
from pathlib import Path
from typing import Literal

import click

from lda_cli.cli.options import PATH, command_with, model_argument
from lda_cli.cli.output import output_options, write_rows
from lda_cli.config.config import Config
from lda_cli.errors import LdaError


@command_with("threads", "input", hidden=("text",))
@model_argument
@click.argument("query")
@click.argument("inputs", metavar="[INPUT...]", nargs=-1, type=PATH)
@click.option(
    "--top", default=10, type=click.IntRange(1), metavar="N", help="Documents to list. Default: 10."
)
@click.option("--id", "by", flag_value="id", help="QUERY is an id.")
@click.option("--text", "by", flag_value="text", help="QUERY is a text, even if it is also an id.")
@output_options
def command(
    model_path: Path,
    query: str,
    inputs: tuple[Path, ...],
    top: int,
    by: Literal["id", "text"] | None,
    output: Path | None,
    output_format: str | None,
    config: Config,
) -> None:
    """Find the documents nearest to an id or a text.

    QUERY is a document's id, a text in quotes, a file, or - for standard input. The documents are
    INPUT's, or else those that the model was fitted on. The distance is Hellinger's between
    proportions, or 1 - cosine between signed coordinates.

    \b
    Examples:
      lda similar m.model 1933/speech.txt
      lda similar m.model "tariffs on imported steel" --top 20
      lda similar m.model draft.docx
    """
    from lda_cli.api.searching import similar
    from lda_cli.api.topic_model import load
    from lda_cli.files.outputs import claim_output

    fitted = load(model_path)
    if inputs and str(inputs[0]).isalpha() and not inputs[0].exists():
        raise LdaError(f"{inputs[0]} does not exist; if it is part of the text, put that in quotes")
    with claim_output(output, [model_path, *inputs, *config.files]):
        sought = Path(query) if _is_file(query, by) else query
        rows = similar(fitted, sought, inputs or None, top=top, by=by, config=config)
        write_rows(rows, output, output_format)


def _is_file(query: str, by: str | None) -> bool:
    """A bare word is a text, whatever files there are."""
    if query == "-":
        return by != "id"
    return by is None and not query.isalnum() and isfile(query)  # noqa: PTH113, as texts are long
