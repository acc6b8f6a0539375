"""Shows how work is going: a bar on a terminal, plain lines with -v, and nothing from cron."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.status import Status

    from lda_cli.training.loop import Progress, Watcher

log = logging.getLogger(__name__)
SECONDS_BETWEEN_LINES = 1.0
SECONDS_UNSHOWN = 0.5

Batch = TypeVar("Batch", bound=Sized)


class _Meter:
    """Measures the rate from the first iteration that it sees, which a resumed fit starts late."""

    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None

    def describe(self, progress: "Progress") -> str:
        now, parts = time.monotonic(), []
        if self._first is None or progress.iteration <= self._first[1]:
            self._first = now, progress.iteration
        elif seconds := now - self._first[0]:
            rate = (progress.iteration - self._first[1]) * progress.tokens / seconds
            parts.append(f"{rate / 1e6:.3g}M tokens/s")
        if progress.objective is not None:
            parts.append(f"{progress.objective_name} {progress.objective:.4f}")
        return ", ".join(parts)


@contextmanager
def fit_progress() -> Iterator["Watcher | None"]:
    if log.isEnabledFor(logging.DEBUG):
        yield _lines()
    elif sys.stderr.isatty():
        with _bar() as watch:
            yield watch
    else:
        yield None


@contextmanager
def counting_documents(bar: bool) -> Iterator[Callable[[Batch], Batch]]:
    """Gives a function that counts a batch and passes it on. A short run shows nothing."""
    started, documents = time.monotonic(), 0
    due = SECONDS_UNSHOWN
    status: Status | None = None

    def count(batch: Batch) -> Batch:
        nonlocal documents, due, status
        documents, seconds = documents + len(batch), time.monotonic() - started
        if seconds < due:
            return batch
        text = f"{documents:,} documents, {documents / seconds:,.0f} a second"
        if log.isEnabledFor(logging.DEBUG):
            due = seconds + SECONDS_BETWEEN_LINES
            log.debug(text)
        elif status:
            status.update(text)
        elif bar and sys.stderr.isatty():
            from rich.console import Console

            status = stack.enter_context(Console(stderr=True).status(text))
        return batch

    with ExitStack() as stack:
        yield count


def _lines() -> "Watcher":
    meter, shown = _Meter(), -SECONDS_BETWEEN_LINES

    def watch(progress: "Progress") -> None:
        nonlocal shown
        if (
            time.monotonic() - shown >= SECONDS_BETWEEN_LINES
            or progress.iteration == progress.planned
        ):
            shown = time.monotonic()
            log.debug(f"iteration {progress.iteration}: {meter.describe(progress)}".rstrip(": "))

    return watch


@contextmanager
def _bar() -> Iterator["Watcher"]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.BarColumn(bar_width=16),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(compact=True),
        bars.TextColumn("{task.description}"),
    )
    meter = _Meter()
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, refresh_per_second=5) as bar:
        task = bar.add_task("reading", total=None)
        yield lambda progress: bar.update(
            task,
            completed=progress.iteration,
            total=progress.planned,
            description=meter.describe(progress),
        )
