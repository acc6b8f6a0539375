"""`lda info`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from lda_cli.cli.options import PATH, command_with
from lda_cli.cli.output import chosen_format, output_options, write_rows
from lda_cli.config.config import Config


@command_with("threads")
@click.argument("path", metavar="FILE", type=PATH)
@click.option("--top", default=20, type=click.IntRange(1), metavar="N", help="Words to list.")
@output_options
def command(
    path: Path, top: int, output: Path | None, output_format: str | None, config: Config
) -> None:
    """Show what a model or corpus file holds, and check every byte of it.

    For a corpus, it also shows what a fit would keep and drop.

    \b
    Examples:
      lda info texts.corpus
      lda info m.model --format json
    """
    from lda_cli.api.configuring import workers_for
    from lda_cli.api.describing import describe
    from lda_cli.files.outputs import claim_output

    with claim_output(output, [path, *config.files]):
        facts, kind = describe(path, top, workers_for(config)), chosen_format(output_format, output)
        shown = facts | {"commonest_words": [each["word"] for each in facts["commonest_words"]]}
        rows = [{"key": key, "value": value} for key, value in _flattened(shown, kind == "table")]
        write_rows([facts] if kind == "jsonl" else rows, output, kind, whole=facts)


def _flattened(facts: Mapping[Any, Any], for_people: bool) -> Iterator[tuple[str, str]]:
    """Without what is empty or left to its default."""
    for key, value in facts.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", text) for inner, text in _flattened(value, for_people))
        elif value is not None and value not in ([], ()):
            yield str(key), _spelt(value, for_people)


def _spelt(value: Any, for_people: bool) -> str:
    if isinstance(value, list | tuple):
        return " ".join(_spelt(each, for_people) for each in value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6g}"
    return f"{value:,}" if for_people and isinstance(value, int) else str(value)
