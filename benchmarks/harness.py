"""Timing, and the table that every suite prints."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")
TIMED_OUT = 124


class Process(NamedTuple):
    seconds: float
    peak_mib: float


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_process(*command: object, limit: float | None = None) -> Process:
    """A whole process, with its output thrown away. One stopped at `limit` seconds took forever."""
    # A child's peak memory starts at its parent's, so a small process stands in between.
    measure = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss,"
        " status)"
    )
    command = ("timeout", limit, *command) if limit else command
    printed = subprocess.check_output([sys.executable, "-S", "-c", measure, *map(str, command)])
    seconds, peak, status = map(float, printed.split())
    if limit and status == TIMED_OUT:
        seconds = math.inf
    elif status:
        raise subprocess.CalledProcessError(int(status), list(map(str, command)))
    return Process(seconds, peak / (2**20 if os.uname().sysname == "Darwin" else 2**10))


def run_lda(*arguments: object) -> Process:
    return run_process(sys.executable, "-m", "lda_cli", *arguments)


def show(job: str, **figures: object) -> None:
    """One line of results, printed as soon as it is known."""
    texts = (f"{value:.4g}" if isinstance(value, float) else value for value in figures.values())
    cells = (f"{name.replace('_', ' ')} {text}" for name, text in zip(figures, texts, strict=True))
    print(f"{job:<40}", " | ".join(cells), flush=True)


def wanted(case: str, filters: tuple[str, ...]) -> bool:
    """Whether every filter is one of the words of `case`."""
    return set(filters) <= set(case.split())
