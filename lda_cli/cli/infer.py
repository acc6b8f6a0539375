"""`lda infer`."""

from pathlib import Path

import click

from lda_cli.cli.options import command_with, inputs_argument, model_argument
from lda_cli.cli.output import (
    chosen_format,
    destination,
    is_terminal,
    names_option,
    output_options,
)
from lda_cli.cli.progress import counting_documents
from lda_cli.cli.tables import Screen
from lda_cli.config.config import Config
from lda_cli.files.outputs import claim_output


@command_with("input", "threads", "seed", hidden=("text",))
@model_argument
@inputs_argument
@click.option("--words", is_flag=True, help="Give each token's topic too.")
@click.option("--shard", metavar="I/N", help="Take every Nth document, from the Ith; I is 1 to N.")
@names_option
@output_options
def command(
    model_path: Path,
    inputs: tuple[Path, ...],
    words: bool,
    shard: str | None,
    names: Path | None,
    output: Path | None,
    output_format: str | None,
    config: Config,
) -> None:
    """Give documents their topic proportions: a row each, in input order.

    INPUT is a folder, a file, a corpus file, or - for standard input. Words that the model does
    not know are skipped and counted.

    \b
    Examples:
      lda infer m.model new/ -o proportions.csv
      lda infer m.model letter.txt --words
      tail -f posts.txt | lda infer m.model - --lines --format jsonl
    """
    from lda_cli.api.configuring import workers_for
    from lda_cli.api.topic_model import load
    from lda_cli.cli.inference_views import InferenceRows, InferenceTables

    kind = chosen_format(output_format, output)
    with claim_output(output, filter(None, [model_path, *inputs, names, *config.files])):
        fitted = load(model_path)
        known_names = fitted.names(names)
        config = config.reading(names)
        batches = fitted.infer_batches(inputs, words=words, shard=shard, config=config)
        with destination(output) as file, counting_documents(bar=not is_terminal(output)) as count:
            batches = map(count, batches)
            if kind == "table":
                screen = Screen(is_terminal(output))
                InferenceTables(fitted, known_names, screen).write(batches, file)
            else:
                InferenceRows(fitted, file, kind, workers_for(config)).write(batches)
