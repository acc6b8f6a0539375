"""Runs one job through the command line, through the Python functions, and in each peer."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import ModuleType

from benchmarks.corpora import CACHE
from benchmarks.harness import Process, run_lda, run_process, show

FOLDER = CACHE / "matrix"
PATIENCE = 3
"""A peer is stopped once it has taken this many times as long as lda, and `LEAST_LIMIT`."""
LEAST_LIMIT = 3.5
OURS = "lda"


@dataclass(frozen=True)
class Job:
    arguments: Sequence[object]
    python: str | None
    peers: Mapping[str, tuple[object, ...]] | None
    """Their command lines: empty if no other tool does the job, and None if it is not raced."""
    score: Callable[[str], str] | None = None
    """The quality of what `OURS` or a peer has left."""
    routine: bool = True
    """Whether its peers are worth their time in every run."""


def peer_command(module: ModuleType, *arguments: object) -> tuple[object, ...]:
    return sys.executable, "-W", "ignore", "-m", module.__name__, *arguments


@dataclass
class Race:
    alone: bool = False
    thorough: bool = False
    patient: bool = False
    _runs: dict[tuple, tuple[Process, float | None]] = field(default_factory=dict)

    def run(self, case: str, job: Job) -> None:
        def described(name: str, process: Process) -> str:
            score = f", {job.score(name)}" if job.score else ""
            return f"{process.seconds:.2f} s, {process.peak_mib:.0f} MiB{score}"

        ours = run_lda(*job.arguments)
        figures, ratios = {OURS: described(OURS, ours)}, []
        if job.python:
            script = f"import lda_cli; from pathlib import PosixPath; lda_cli.{job.python}"
            python = run_process(sys.executable, "-c", script)
            figures["Python"] = f"{python.seconds:.2f} s, {python.peak_mib:.0f} MiB"
        raced = not self.alone and (job.routine or self.thorough)
        for name, command in job.peers.items() if job.peers and raced else ():
            theirs, limit = self._peer(command, ours.seconds)
            stopped = math.isinf(theirs.seconds)
            figures[name] = f"over {limit:.1f} s" if stopped else described(name, theirs)
            ratios.append(((limit if stopped else theirs.seconds) / ours.seconds, stopped))
        if ratios:
            ratio, stopped = min(ratios)
            figures["ratio"] = f"{'over ' * stopped}{ratio:.1f}x"
        elif job.peers == {}:
            figures["no"] = "peer"
        show(case, **figures)

    def _peer(self, command: tuple, ours: float) -> tuple[Process, float | None]:
        """A peer of several jobs runs once."""
        if command not in self._runs:
            limit = None if self.patient else max(PATIENCE * ours, LEAST_LIMIT)
            self._runs[command] = run_process(*command, limit=limit), limit
        return self._runs[command]
