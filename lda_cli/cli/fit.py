"""`lda fit`."""

import logging
import sys
from contextlib import nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lda_cli.cli.options import PATH, command_with, inputs_argument
from lda_cli.cli.progress import fit_progress
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings

if TYPE_CHECKING:
    from lda_cli.api.fitting import Job
    from lda_cli.model_file import Header
    from lda_cli.parallel.workers import Workers

log = logging.getLogger(__name__)
FAR = 0.5
"""A topic that moved more than this is hardly the one that its number or name stood for."""


@command_with("model", "fit", "input", "text", "vocabulary")
@inputs_argument
@click.option("-o", "--output", required=True, type=PATH, metavar="FILE", help="The model file.")
@click.option(
    "--from",
    "start_from",
    type=PATH,
    metavar="MODEL",
    help="Continue this model on the whole current corpus, with its settings and topic numbers.",
)
@click.option(
    "--allow-missing",
    is_flag=True,
    help="With --from: go on even if most of that model's documents are not in the input.",
)
@click.option("--mpi", is_flag=True, help="Fit across the ranks that mpiexec or srun started.")
def command(
    inputs: tuple[Path, ...],
    output: Path,
    start_from: Path | None,
    allow_missing: bool,
    mpi: bool,
    config: Config,
) -> None:
    """Fit a topic model to text.

    INPUT is a folder, a file, a corpus file, or - for standard input. A fit that was stopped
    resumes when the same command is run again.

    \b
    Examples:
      lda fit texts/ -o m.model
      lda fit reviews.csv -k 50 --holdout 0.1 -o m.model
      lda fit texts/ --from m.model -o m.model
      mpiexec -n 8 lda fit --mpi big.corpus --max-time 4h -o m.model
    """
    from lda_cli.api.configuring import config_from, workers_for
    from lda_cli.api.fitting import Job
    from lda_cli.parallel.mpi import ReportedElsewhereError, ranks

    job = Job(inputs, output, config_from(config, {}), start_from, allow_missing)
    threads = config.over(FitSettings()).threads
    try:
        with ranks(threads) if mpi else nullcontext(workers_for(config)) as workers:
            if workers.rank == 0:
                _fit_and_report(job, output, workers)
            else:
                logging.disable()  # the first rank says the same
                job.run(workers)
    except ReportedElsewhereError as error:
        click.get_current_context().exit(error.exit_code)


def _fit_and_report(job: "Job", output: Path, workers: "Workers") -> None:
    from lda_cli.files.outputs import is_stream

    with fit_progress() as watch:
        model, is_new = job.run(workers, watch)
    header = model.header
    if not is_new:
        log.info(f"nothing has changed since {job.start_from}, so there was nothing to fit")
        return
    log.info(
        f"{output}: {header.topics:,} topics of {header.words:,} words, from {header.documents:,} "
        f"documents. Stopped after {header.iterations:,} iterations: {header.stop_reason}."
    )
    if header.update:
        _report_update(header.update, header)
    if header.holdout:
        from lda_cli.cli.perplexity import write_scores

        with redirect_stdout(sys.stderr) if is_stream(output) else nullcontext():
            write_scores(header.holdout)
    elif job.config.over(FitSettings()).holdout:
        log.warning("--holdout gave no score, as this model cannot be tested on those documents")


def _report_update(update: dict[str, Any], header: "Header") -> None:
    log.info(
        "{new_documents:,} new, {changed_documents:,} changed and {removed_documents:,} removed "
        "documents; {new_words:,} new words.".format_map(update)
    )
    for topic, moved in enumerate(update["moved"]):
        name = f" ({header.names[topic]})" if topic in header.names else ""
        line = f"topic {topic}{name} moved {moved:.1%} of its weight"
        log.log(logging.WARNING if moved > FAR else logging.INFO, line)
