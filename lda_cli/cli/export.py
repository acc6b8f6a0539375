"""`lda export`."""

from pathlib import Path

import click

from lda_cli.cli.options import PATH, command_with, model_argument
from lda_cli.cli.output import names_option
from lda_cli.config.config import Config
from lda_cli.export.formats import CORPORA, FORMATS, chosen_format


@command_with("threads", "input", "text", "vocabulary")
@model_argument
@click.argument("inputs", metavar="[INPUT...]", nargs=-1, type=PATH)
@click.option("-o", "--output", required=True, type=PATH, metavar="PATH", help="Write here.")
@click.option("--format", "kind", metavar="|".join(FORMATS), help="Default: from the -o suffix.")
@click.option("--part", metavar="NAME", help="Write just this file of csv or mallet, to -o.")
@names_option
def command(
    model_path: Path,
    inputs: tuple[Path, ...],
    output: Path,
    kind: str | None,
    part: str | None,
    names: Path | None,
    config: Config,
) -> None:
    """Write a model or corpus in another tool's format.

    The documents are INPUT's, or else those that the model was fitted on.

    \b
    npz       NumPy arrays, in one file
    csv       a folder: topics, topic-words, doc-topics
    mallet    a folder: topic-keys, doc-topics, topic-word-weights,
              word-topic-counts and, with INPUT, state and instances
    pyldavis  the arguments of pyLDAvis.prepare, as JSON or (by suffix) npz
    ldac, uci, mm
              INPUT's word counts as LDA-C, UCI or Matrix Market, beside PATH.vocab
              and PATH.ids. Without MODEL, the words are those that a fit would keep.

    \b
    Examples:
      lda export m.model -o m.npz
      lda export m.model texts/ --format mallet -o mallet/
      lda export m.model --format csv --part doc-topics -o proportions.csv
      lda export texts/ -o corpus.mm
    """
    from lda_cli.api.exporting import export
    from lda_cli.api.topic_model import load
    from lda_cli.files.storage import Container, is_container

    is_model = is_container(model_path) and Container(model_path).kind == "model"
    if chosen_format(kind, output) in CORPORA and not is_model:
        fitted, inputs = None, (model_path, *inputs)
    else:
        fitted = load(model_path)
    export(fitted, output, inputs or None, format=kind, part=part, names=names, config=config)
