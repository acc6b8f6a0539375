"""`lda select`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cli.cli.options import PATH, command_with, inputs_argument
from lda_cli.cli.output import chosen_format, format_option, write_rows
from lda_cli.cli.progress import fit_progress
from lda_cli.cli.tables import Styled, Table
from lda_cli.config.config import Config
from lda_cli.errors import UsageError
from lda_cli.files.outputs import claim_output, is_stream

if TYPE_CHECKING:
    from lda_cli.api.selecting import Selection

TABLE_SUFFIXES = (".tsv", ".csv", ".json", ".jsonl", ".ndjson", ".txt")
FORMATS = {
    **dict.fromkeys(["perplexity", "±"], ",.1f"),
    **dict.fromkeys(["coherence", "r2"], ".3f"),
    **dict.fromkeys(["stability", "accuracy"], ".0%"),
}


@command_with(
    *("model", "fit", "input", "text", "vocabulary"),
    without=("topics", "name", "max_time"),
)
@inputs_argument
@click.option(
    "-k",
    "--topics",
    multiple=True,
    metavar="K,...",
    help="The topic counts to try. Default: four, around what suits the corpus's size.",
)
@click.option("--model", multiple=True, metavar="NAME,...", help="The families. Default: lda.")
@click.option(
    "--seeds",
    default="3",
    metavar="N",
    help="How many seeds to try, counting from --seed, or a list such as 1,2,3. Default: 3.",
)
@click.option(
    "-o",
    "--output",
    type=PATH,
    metavar="PATH",
    help="A folder to keep the models in and take them from, or a file such as scores.csv.",
)
@click.option("--plot", type=PATH, metavar="FILE", help="Draw the scores, as .png or .svg.")
@click.option("--shard", metavar="I/N", help="Run every Nth fit, from the Ith; I is 1 to N.")
@format_option
def command(
    inputs: tuple[Path, ...],
    seeds: str,
    output: Path | None,
    output_format: str | None,
    config: Config,
    **choices: Any,
) -> None:
    """Compare topic counts and model families, and recommend one.

    Every fit uses the same vocabulary, and is scored on the same held-out tenth of the documents.

    \b
    Examples:
      lda select texts/ -k 10,20,50
      lda select texts/ -k 10,20,50,100 --model lda,plsa -o models/ --plot scores.png
    """
    from lda_cli.api.selecting import select

    if counts := [path for path in inputs if str(path).isdecimal() and not path.exists()]:
        raise UsageError(f"{counts[0]} is no file; put commas between the counts: -k 10,20,50")
    folder = None
    if output and output.suffix.lower() in (".png", ".svg") and not choices["plot"]:
        choices["plot"], output = output, None
    elif output and not is_stream(output) and output.suffix.lower() not in TABLE_SUFFIXES:
        chosen_format(None, output)  # which refuses scores.xlsx
        folder, output = output, None
    kind = chosen_format(output_format, output)
    with claim_output(output, [*inputs, *config.files]):
        with fit_progress() as watch:
            selection = select(
                inputs, folder, seeds=_seeds(seeds), config=config, watch=watch, **choices
            )
        rows = [
            row | {"reason": selection.reason if row["recommended"] else None}
            for row in selection.results
        ]
        write_rows(rows, output, kind, asdict(selection), lambda: _table(selection))


def _seeds(typed: str) -> int | list[int]:
    try:
        return [int(part) for part in typed.split(",") if part] if "," in typed else int(typed)
    except ValueError:
        raise UsageError(f"--seeds cannot be {typed!r}; give a count, or a list: 1,2,3") from None


def _table(selection: "Selection") -> Table:
    hidden = ("seeds", "best_seed", "file", "recommended")
    rows = [
        {"": Styled([("→", "bold green")] * row["recommended"])}
        | {
            "±" if name == "standard_error" else name: value
            for name, value in row.items()
            if name not in hidden and any(each[name] is not None for each in selection.results)
        }
        for row in selection.results
    ]
    note = f"{selection.reason.capitalize()}."
    if best := selection.recommended:
        kept = f" Its best fit is {best['file']}." if best["file"] else ""
        note = f"Recommended: {best['model']} with K = {best['topics']:,}. {note}{kept}"
    return Table(rows, FORMATS, note)
