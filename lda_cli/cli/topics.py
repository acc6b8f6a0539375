"""`lda topics`."""

from pathlib import Path
from typing import Any

import click

from lda_cli.cli.options import command_with, model_argument
from lda_cli.cli.output import DELIMITED, chosen_format, names_option, output_options, write_rows
from lda_cli.config.config import Config
from lda_cli.errors import UsageError
from lda_cli.files.outputs import claim_output

ORDERS = ("id", "share", "coherence", "exclusivity", "coefficient")


@command_with()
@model_argument
@click.option(
    "--top", default=10, type=click.IntRange(1), metavar="N", help="Words for each topic."
)
@click.option(
    "--rank",
    type=click.Choice(["probability", "relevance", "frex"], case_sensitive=False),
    default="probability",
    help="Relevance and FREX favour the words that set a topic apart. Default: probability.",
)
@click.option(
    "--balance",
    type=float,
    metavar="0..1",
    help="The weight of probability in those two. Default: 0.6 for relevance, 0.5 for FREX.",
)
@click.option(
    "--topic", "ids", multiple=True, metavar="ID,...", help="Show these topics and no others."
)
@click.option(
    "--sort",
    type=click.Choice(ORDERS, case_sensitive=False),
    help="Default: coefficient where there is one, except in JSON; else id.",
)
@click.option(
    "--documents",
    default=0,
    type=click.IntRange(0),
    metavar="N",
    help="List the N training documents with most of each topic.",
)
@click.option("--by", metavar="FIELD", help="Show the shares for each value of a kept field.")
@click.option("--at", metavar="TIME", help="Show dynamic topics as they are at this time.")
@click.option("--timeline", is_flag=True, help="Show dynamic topics in every slice of time.")
@click.option("--trends", is_flag=True, help="Show dynamic topics' rising and falling words.")
@names_option
@output_options
def command(
    model_path: Path,
    ids: tuple[str, ...],
    sort: str | None,
    by: str | None,
    output: Path | None,
    output_format: str | None,
    config: Config,
    **choices: Any,
) -> None:
    """Show a model's topics: their words, share, coherence and exclusivity.

    \b
    Examples:
      lda topics m.model
      lda topics m.model --rank frex --top 20 -o topics.csv
      lda topics m.model --topic 3,7 --documents 5
      lda topics m.model --by party
      lda topics dynamic.model --topic 0 --timeline
    """
    from lda_cli.api.topic_model import load
    from lda_cli.cli import topic_views as views

    kind = chosen_format(output_format, output)
    if by is not None and any(choices[key] for key in ("documents", "at", "timeline", "trends")):
        raise UsageError("--by makes a table of its own; ask for the rest in another call")
    with claim_output(output, filter(None, [model_path, choices["names"], *config.files])):
        fitted = load(model_path)
        topics = fitted.topics(ids=_numbers(ids), **choices)
        if sort is None and "coefficient" in topics[0] and not kind.startswith("json"):
            sort = "coefficient"
        topics = _sorted(topics, sort) if sort else topics
        if by is not None:
            view: views.View = views.ByField(fitted, topics, by)
        else:
            view = (views.Timeline if choices["timeline"] else views.View)(fitted, topics)
        rows = view.rows() if kind in DELIMITED else view.topics
        write_rows(rows, output, kind, {"topics": view.topics}, view.table)


def _numbers(typed: tuple[str, ...]) -> list[int]:
    parts = " ".join(typed).replace(",", " ").split()
    try:
        return [int(part.removeprefix("topic_")) for part in parts]
    except ValueError:
        raise UsageError(f"--topic cannot be {','.join(parts)}; give ids, as in 3,7") from None


def _sorted(topics: list[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    if key not in topics[0]:
        raise UsageError(f"these topics have no {key}; fit with --model slda --response FIELD")
    topics = sorted(topics, key=lambda topic: topic[key], reverse=key != "id")
    return sorted(topics, key=lambda t: t.get("class", "")) if key == "coefficient" else topics
