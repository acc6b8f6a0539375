"""`lda tokenize`."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cli.cli.options import PATH, command_with, inputs_argument
from lda_cli.config.config import Config

if TYPE_CHECKING:
    from lda_cli.corpus.corpus import Corpus
    from lda_cli.corpus.vocabulary import Vocabulary
    from lda_cli.parallel.workers import Workers

log = logging.getLogger(__name__)


@command_with("input", "text", "vocabulary", "threads", "time", "response")
@inputs_argument
@click.option("-o", "--output", type=PATH, metavar="FILE", help="The corpus file.")
@click.option(
    "--print", "prints", is_flag=True, help="Print each id, a tab, and the tokens a fit would see."
)
def command(inputs: tuple[Path, ...], output: Path | None, prints: bool, config: Config) -> None:
    """Turn text into a corpus file, to read it only once.

    The file holds every token. The vocabulary settings become the defaults of a fit to it.

    \b
    Examples:
      lda tokenize texts/ -o texts.corpus
      lda tokenize reviews.csv --keep-field stars --phrases -o reviews.corpus
      lda tokenize texts/ --print | head
    """
    if output is None and not prints:
        raise click.UsageError("give -o FILE for a corpus file, or --print to see the tokens")
    from lda_cli.api.configuring import workers_for
    from lda_cli.api.tokenizing import tokenize
    from lda_cli.corpus.summary import kept_and_dropped
    from lda_cli.corpus.vocabulary import choose_vocabulary
    from lda_cli.files.folders import record_exports

    corpus, workers = tokenize(inputs, output, config=config), workers_for(config)
    if prints or log.isEnabledFor(logging.INFO):
        choice = choose_vocabulary(corpus, corpus.vocabulary, workers)
        if prints:
            _print_tokens(corpus, choice.vocabulary, workers)
            record_exports([Path("/dev/stdout").resolve()], inputs)
        _describe(corpus, kept_and_dropped(corpus, choice))


def _print_tokens(corpus: "Corpus", vocabulary: "Vocabulary", workers: "Workers") -> None:
    from lda_cli.corpus.summary import kept_tokens
    from lda_cli.files.cells import printable, tsv_cell
    from lda_cli.files.outputs import open_output

    with open_output(Path("-")) as file:
        for name, words in kept_tokens(corpus, vocabulary, workers):
            file.write(f"{tsv_cell(name)}\t{printable(' '.join(words))}\n".encode())


def _describe(corpus: "Corpus", summary: dict[str, Any]) -> None:
    def amount(group: dict[str, Any]) -> str:
        return f"{group['tokens']:,} tokens of {group['words']:,} words"

    read = {"tokens": len(corpus.documents.tokens), "words": len(corpus.words)}
    unit = "passages" if corpus.passage_words else "documents"
    languages = ", ".join(summary["languages"]) or "no language"
    log.info(f"Read {len(corpus):,} {unit}: {amount(read)}.")
    log.info(f"A fit keeps {amount(summary['kept'])}.")
    reasons = {
        "stop_words": f"as stop words ({languages}), numbers or too short",
        "rare": f"in fewer than {summary['min_documents']:,} documents",
        "common": f"in more than {summary['max_documents']:,} documents",
        "over_cap": "past --max-words",
    }
    for name, group in summary["dropped"].items():
        if group["words"]:
            log.info(f"It drops {amount(group)} {reasons[name]}: {' '.join(group['examples'])}")
