"""Between iterations: saves a checkpoint when one is due, and stops for a signal or the clock."""

import logging
import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import numpy as np

from lda_cli.config.fit import FitSettings
from lda_cli.errors import LdaError, UnfinishedError
from lda_cli.models.trainer import Trainer
from lda_cli.training.checkpoints import Checkpoint

log = logging.getLogger(__name__)

SIGNALS = signal.SIGTERM, signal.SIGINT, signal.SIGHUP
DEFAULT_INTERVAL = 60.0
WORK_PER_SAVE = 20
"""By default, at least this many times as long is spent fitting as saving."""
REPEAT_SECONDS = 2.0
"""`timeout` and launchers deliver one signal twice; a later one means that the user won't wait."""
EXIT_SECONDS = 0.5
"""Allowed for Python to start and to exit, which the clock here does not see."""


class Pauses:
    def __init__(self, checkpoint: Checkpoint, settings: FitSettings, started: float) -> None:
        self.checkpoint, self._settings, self._started = checkpoint, settings, started
        self._saved_at = self._step_started = started
        self._slowest_step = self._slowest_save = self._setup = 0.0
        self._signal: tuple[signal.Signals, float] | None = None
        self._save_failed = False

    @contextmanager
    def holding_signals(self) -> Iterator[None]:
        """A signal waits for the checkpoint, and then goes to the handler that it was meant for."""
        is_main = threading.current_thread() is threading.main_thread()
        taken = [
            n for n in SIGNALS if is_main and signal.getsignal(n) not in (signal.SIG_IGN, None)
        ]
        handlers = {number: signal.signal(number, self._note) for number in taken}
        self._step_started = monotonic()
        self._setup = self._step_started - self._started
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
            if self._signal:
                signal.raise_signal(self._signal[0])

    def after_step(self, trainer: Trainer[Any], is_last: bool) -> None:
        now = monotonic()
        self._slowest_step = max(self._slowest_step, now - self._step_started)
        received = self._signal and self._signal[0]
        # Ranks have their own clocks and signals, and must all do the same.
        votes = np.array(
            [self._is_due(now), self._is_late(now, is_last), *(n == received for n in SIGNALS)],
            np.int64,
        )
        trainer.task.workers.sum_over_ranks(votes)
        due, late, *signalled = votes.tolist()
        where = f"at iteration {trainer.iteration:,}"
        resume = "progress is saved; run the same command again to go on"
        if any(signalled):
            self._signal = SIGNALS[np.argmax(signalled)], now
            if self._try_saving(trainer):
                log.warning(f"stopped by {self._signal[0].name} {where}; {resume}")
            raise UnfinishedError(f"stopped by {self._signal[0].name} {where}")
        if late:
            self.checkpoint.save(trainer)
            self._warn_of_slow_setup()
            raise UnfinishedError(f"stopped for --max-time {where}; {resume}")
        if due:
            self._try_saving(trainer)
        self._step_started = monotonic()

    def _note(self, number: int, _: object) -> None:
        if self._signal is None:
            self._signal = signal.Signals(number), monotonic()
        elif monotonic() - self._signal[1] > REPEAT_SECONDS:
            raise UnfinishedError("stopped by a second signal, with no new checkpoint")

    def _is_due(self, now: float) -> bool:
        interval = self._settings.checkpoint_every
        if interval is None:
            interval = max(DEFAULT_INTERVAL, WORK_PER_SAVE * self._slowest_save)
        return now - self._saved_at >= interval

    def _is_late(self, now: float, is_last: bool) -> bool:
        """Whether more work and a save might overrun. Until one is timed, a save is guessed at."""
        if (limit := self._settings.max_time) is None:
            return False
        # Writing the model takes about as long as getting ready did.
        work = 2 * self._slowest_step + is_last * self._setup
        save = 2 * (self._slowest_save or self._slowest_step)
        spare = min(EXIT_SECONDS + 0.02 * limit, limit / 2, 60)
        return now + work + save + spare > self._started + limit

    def _try_saving(self, trainer: Trainer[Any]) -> bool:
        """A failure does not end the fit: there may be room again by the time that it is done."""
        began = monotonic()
        try:
            self.checkpoint.save(trainer)
        except LdaError as error:
            if self._signal or not self._save_failed:
                log.warning(f"no checkpoint was saved: {error}")
            self._save_failed = True
        else:
            log.debug(f"saved a checkpoint at iteration {trainer.iteration:,}")
            self._save_failed = False
        self._saved_at = monotonic()
        self._slowest_save = max(self._slowest_save, self._saved_at - began)
        return not self._save_failed

    def _warn_of_slow_setup(self) -> None:
        if self._setup > max((self._settings.max_time or math.inf) / 2, 1):
            log.warning(
                f"reading and getting ready took {self._setup:.0f} s of --max-time; "
                "allow more, or fit a corpus file from `lda tokenize`"
            )
