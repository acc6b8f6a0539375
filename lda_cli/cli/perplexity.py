"""`lda perplexity`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cli.cli.options import command_with, inputs_argument, model_argument
from lda_cli.cli.output import (
    RowStream,
    chosen_format,
    destination,
    is_terminal,
    output_options,
    write_rows,
)
from lda_cli.cli.progress import counting_documents
from lda_cli.cli.tables import Row, Styled, Table
from lda_cli.config.config import Config
from lda_cli.files.outputs import claim_output

if TYPE_CHECKING:
    from lda_cli.evaluate.perplexity import DocumentScores, Method

METHODS = {
    "completion": "Half of each document's words, predicted from the other half.",
    "marginal": "Each whole document's probability, per word.",
}


@command_with("input", "threads", "seed", hidden=("text",))
@model_argument
@inputs_argument
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    default="completion",
    help="Predict half of each document from the other half (the default), or all of it.",
)
@click.option(
    "--particles", type=int, metavar="N", help="Samples for --method marginal. Default: 100."
)
@click.option("--per-document", is_flag=True, help="Write a row for each document.")
@output_options
def command(
    model_path: Path,
    inputs: tuple[Path, ...],
    method: "Method",
    particles: int | None,
    per_document: bool,
    output: Path | None,
    output_format: str | None,
    config: Config,
) -> None:
    """Score how well a model predicts unseen text. Lower is better.

    Scores compare across topic counts and families, given the same text and vocabulary.

    \b
    Examples:
      lda perplexity m.model held-out/
      lda perplexity m.model held-out/ --method marginal --format json
      lda perplexity m.model held-out/ --per-document -o scores.csv
    """
    from lda_cli.api.topic_model import load

    kind = chosen_format(output_format, output)
    with claim_output(output, [model_path, *inputs, *config.files]):
        fitted = load(model_path)

        def score(take: Callable[[list[Row]], object] | None = None) -> dict[str, Any]:
            def on_batch(scores: "DocumentScores") -> None:
                count(scores.ids)
                if take:
                    take(_rows(scores))

            with counting_documents(bar=not (take and is_terminal(output))) as count:
                return fitted.perplexity(
                    inputs, method=method, particles=particles, on_batch=on_batch, config=config
                )

        if not per_document:
            write_scores(score(), output, kind)
        elif kind == "table":
            rows: list[Row] = []
            note = f"In all: {score(rows.extend)['perplexity']:,.1f}."
            formats = {"log_likelihood": ",.1f", "perplexity": ",.1f"}
            write_rows(rows, output, kind, table=lambda: Table(rows, formats, note))
        else:
            with destination(output) as file:
                stream = RowStream(file, kind)
                score(stream.write)
                stream.finish()


def write_scores(
    scores: Mapping[str, Any], output: Path | None = None, output_format: str | None = None
) -> None:
    write_rows([scores], output, output_format, scores, lambda: _table(scores))


def _table(scores: Mapping[str, Any]) -> Table:
    rest = dict(scores)
    perplexity, error = rest.pop("perplexity"), rest.pop("standard_error")
    unigram, tokens, unknown = map(rest.pop, ("unigram_perplexity", "tokens", "unknown_tokens"))
    digits = ",.1f" if perplexity >= 100 else ".3f"
    spread = "" if error is None else f" ± {error:{digits}} (standard error)"
    gain = 1 - perplexity / unigram
    verdict = f"the model is {abs(gain):.0%} {'lower' if gain >= 0 else 'higher'}"
    lines = {
        "perplexity": Styled([(f"{perplexity:{digits}}", "bold"), (spread, "")]),
        "unigram baseline": f"{unigram:{digits}}; {verdict}",
        "documents": f"{rest.pop('documents'):,}",
        "tokens": f"{tokens:,} known, {rest.pop('scored_tokens'):,} scored",
        "unknown tokens": f"{unknown:,} ({unknown / (tokens + unknown):.1%}), skipped",
    }
    if seen := rest.pop("training_documents"):
        lines["seen in training"] = f"{seen:,} of the documents"
    particles, change = rest.pop("particles", None), rest.pop("change_when_doubled", None)
    if change:
        lines["particles"] = f"{particles:,}; the last doubling changed it by {change:+{digits}}"
    method = rest.pop("method")
    lines |= {name.replace("_", " "): f"{value:.4g}" for name, value in rest.items()}
    rows = [{"name": name, "value": value} for name, value in lines.items()]
    return Table(rows, note=f"{METHODS[method]} Lower is better.", header=False)


def _rows(scores: "DocumentScores") -> list[Row]:
    logs, perplexities = scores.log_likelihoods.round(6), scores.perplexities.round(6)
    columns = scores.tokens, scores.unknown, scores.scored, logs, perplexities, scores.trained_on
    return [
        {
            "id": name,
            "tokens": tokens,
            "unknown": unknown,
            "scored": scored,
            "log_likelihood": log,
            "perplexity": perplexity if scored else None,
            "in_training": int(seen),
        }
        for name, tokens, unknown, scored, log, perplexity, seen in zip(
            scores.ids, *(column.tolist() for column in columns), strict=True
        )
    ]
