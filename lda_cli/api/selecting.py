"""`select`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from lda_cli.api.configuring import ConfigSource, config_from, workers_for
from lda_cli.api.sources import Source, inputs_for
from lda_cli.config.catalog import SETTINGS
from lda_cli.config.config import Config
from lda_cli.config.fit import FitSettings
from lda_cli.config.values import checked_value
from lda_cli.corpus.reading import read_corpus
from lda_cli.errors import LdaError, UsageError
from lda_cli.files.outputs import check_output
from lda_cli.models.registry import FAMILIES
from lda_cli.parallel.shards import Shard
from lda_cli.selection.comparison import Row, compared, recommended
from lda_cli.selection.fits import Fit, Job, run_job
from lda_cli.selection.plot import check_plot, draw
from lda_cli.training.loop import Watcher
from lda_cli.training.preparation import prepare, topics_for

log = logging.getLogger(__name__)
DEFAULT_HOLDOUT = 0.1
DEFAULT_SEEDS = 3
MOST_SEEDS = 100


@dataclass(frozen=True)
class Selection:
    results: list[Row]
    """A row for each family and topic count."""
    recommended: Row | None
    """One of those rows; a shard, which sees only some of the fits, recommends none."""
    reason: str
    fitted: int
    reused: int


def select(
    source: Source,
    folder: str | Path | None = None,
    *,
    topics: int | str | Iterable[int | str] = (),
    model: str | Iterable[str] = (),
    seeds: int | Sequence[int] = DEFAULT_SEEDS,
    plot: str | Path | None = None,
    shard: str | None = None,
    config: ConfigSource = None,
    watch: Watcher | None = None,
    **settings: Any,
) -> Selection:
    """Fits each family in `model` with each count of `topics` and each seed, and compares them.

    `seeds` is a list, or how many to try. Models are kept in `folder`, and used again from there.
    """
    topics = settings.pop("k", topics)
    config, part = _holding_out(config_from(config, settings)), Shard.parse(shard)
    families = _listed("name", model) or [config.family.name]
    counts = _listed("topics", topics) or _listed("topics", config.values.get("topics") or ())
    seed_list = _seeds(config, seeds)
    config.check_flags_apply(families)
    if part.total > 1 and (plot or not folder):
        raise UsageError(
            "--shard leaves its models for a last run without --shard to compare and plot; "
            "give it -o FOLDER and no --plot"
        )
    fields = [config.over(FAMILIES[name].settings()).training_fields() for name in families]
    inputs = inputs_for(source, config, [field for some in fields for field in some])
    folder, plot = Path(folder) if folder else None, Path(plot) if plot else None
    _check_outputs(folder, plot, [*inputs.paths, *config.files])
    workers = workers_for(config)
    prepared = prepare(read_corpus(inputs, workers), config, workers)
    counts = counts or _counts_around(topics_for(prepared.documents.offsets, config))
    # In order of cost, so that shards, which take the jobs in turn, get about equal work.
    jobs = [Job(*each) for each in product(families, sorted(counts), seed_list)]
    if folder:
        folder.mkdir(exist_ok=True)
    own, fits = part.own(len(jobs)), []
    for index in own:
        fits.append(run_job(jobs[index], prepared, config, workers, folder, watch))
        log.info(f"[{len(fits)}/{len(own)}] {_described(fits[-1])}")
    selection = _selection(fits, families, part)
    if plot:
        draw(selection.results, plot)
    return selection


def _holding_out(config: Config) -> Config:
    if "holdout" in config.explicit and not config.values["holdout"]:
        raise UsageError("--holdout cannot be 0, since the models are scored on it; give 0.1")
    return config.updated(holdout=config.values.get("holdout") or DEFAULT_HOLDOUT)


def _listed(key: str, typed: Any) -> list[Any]:
    """Several values of one setting, in a list or between commas, each checked as if alone."""
    items = typed if isinstance(typed, Iterable) and not isinstance(typed, str) else [typed]
    parts = " ".join(map(str, items)).replace(",", " ").split()
    checked = [checked_value(SETTINGS[key], part, SETTINGS[key].flags[-1]) for part in parts]
    return list(dict.fromkeys(value for value in checked if value is not None))


def _seeds(config: Config, seeds: int | Sequence[int]) -> list[int]:
    first = config.over(FitSettings()).seed
    count = seeds if isinstance(seeds, int) else len(seeds)
    if not 1 <= count <= MOST_SEEDS:
        raise UsageError(f"--seeds cannot be {count}; give how many to try, from 1 to {MOST_SEEDS}")
    return _listed("seed", range(first, first + seeds) if isinstance(seeds, int) else seeds)


def _check_outputs(folder: Path | None, plot: Path | None, inputs: Sequence[str | Path]) -> None:
    is_new = folder is not None and not folder.exists()
    if folder and is_new:
        check_output(folder)
    elif folder and not folder.is_dir():
        raise LdaError(f"{folder} is a file; give -o a folder for the models, or a .csv or .json")
    if plot:
        check_plot(plot)
        if not (folder and is_new and plot.resolve().parent == folder.resolve()):
            check_output(plot, inputs)


def _counts_around(topics: int) -> list[int]:
    return list({max(topics // 2, 2), topics, 2 * topics, 4 * topics})


def _described(fit: Fit) -> str:
    score = f"perplexity {fit.holdout['perplexity']:,.1f}, " if fit.holdout else ""
    return (
        f"{fit.job.family}, K = {len(fit.top_words)}, seed {fit.job.seed}: {score}"
        f"coherence {fit.coherence:.3f}{' (already fitted)' * fit.reused}"
    )


def _selection(fits: Sequence[Fit], families: Sequence[str], part: Shard) -> Selection:
    rows, reused = compared(fits, families), sum(fit.reused for fit in fits)
    chosen, reason = None, "when every shard is done, run again without --shard to compare them all"
    if part.total == 1:
        chosen, reason = recommended(rows, fits)
    for row in rows:
        row["recommended"] = row is chosen
    return Selection(rows, chosen, reason, len(fits) - reused, reused)
