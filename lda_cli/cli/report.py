"""`lda report`."""

import logging
from pathlib import Path

import click

from lda_cli.cli.options import PATH, command_with, model_argument
from lda_cli.cli.output import names_option
from lda_cli.config.config import Config

log = logging.getLogger(__name__)


@command_with("threads", "input", hidden=("text",))
@model_argument
@click.argument("inputs", metavar="[INPUT...]", nargs=-1, type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="FILE", help="The HTML file.")
@names_option
@click.option("--title", metavar="TEXT", help="The page's heading. Default: names the model.")
def command(
    model_path: Path,
    inputs: tuple[Path, ...],
    output: Path,
    names: Path | None,
    title: str | None,
    config: Config,
) -> None:
    """Write an HTML page that works offline.

    It has every topic's words and top documents, a map, a search, and shares by field and over
    time. With INPUT it quotes those documents; without, it holds none of their text.

    \b
    Examples:
      lda report m.model -o report.html
      lda report m.model texts/ --names names.yaml -o report.html
    """
    from lda_cli.api.reporting import report
    from lda_cli.api.topic_model import load

    report(load(model_path), output, inputs or None, names=names, title=title, config=config)
    log.info(f"{output}: open it in a browser.")
