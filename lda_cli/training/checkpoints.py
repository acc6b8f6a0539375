"""A fit's saved progress: a hidden file beside its output."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec
from xxhash import xxh3_128

from lda_cli.arrays import Array
from lda_cli.config.config import Config
from lda_cli.errors import LdaError
from lda_cli.files.outputs import hidden_beside
from lda_cli.files.storage import Container, bytes_of, release_pages, write_container
from lda_cli.models.trainer import Trainer
from lda_cli.parallel.workers import Workers
from lda_cli.training.assembly import input_arrays, recorded_settings
from lda_cli.training.preparation import Prepared
from lda_cli.version import VERSION

log = logging.getLogger(__name__)
CHECKPOINT = "checkpoint"


class Origin(msgspec.Struct, frozen=True):
    """All that decides a fit's result. Threads and ranks do not."""

    release: str
    settings: str
    input: str

    def differences(self, other: "Origin") -> list[str]:
        causes = {
            "release": "another release",
            "settings": "other settings",
            "input": "other input",
        }
        return [text for key, text in causes.items() if getattr(self, key) != getattr(other, key)]


class Header(msgspec.Struct, frozen=True):
    origin: Origin
    iteration: Annotated[int, msgspec.Meta(ge=0, le=2**31)]
    trace: list[tuple[Annotated[int, msgspec.Meta(ge=0, le=2**31)], float]]


def remove_checkpoint(output: Path) -> None:
    hidden_beside(output, CHECKPOINT).unlink(missing_ok=True)


class Checkpoint:
    """Every rank makes the same calls."""

    def __init__(self, output: Path, prepared: Prepared, config: Config, workers: Workers) -> None:
        self.output, self.path = output, hidden_beside(output, CHECKPOINT)
        self._prepared, self._config, self._workers = prepared, config, workers

    @cached_property
    def origin(self) -> Origin:
        config = self._config
        recorded = recorded_settings(self._prepared, config, config.values.get("topics"))
        settings = msgspec.json.encode([config.family.name, recorded], order="sorted")
        return Origin(VERSION, _digest([settings]), _digest(map(bytes_of, self._input())))

    def save(self, trainer: Trainer[Any]) -> None:
        state = trainer.state()
        spread = {name: self._workers.collect(state[name]) for name in sorted(trainer.SPREAD)}
        header = Header(self.origin, trainer.iteration, trainer.trace)

        def finish_collecting() -> None:
            for runs in spread.values():
                deque(runs, 0)

        def write() -> None:
            try:
                write_container(self.output, CHECKPOINT, header, state | spread, CHECKPOINT)
            finally:
                finish_collecting()

        if self._workers.rank > 0:
            finish_collecting()
        self._workers.on_first_rank(write)

    def resume(self, new_trainer: Callable[[], Trainer[Any]]) -> Trainer[Any]:
        """A trainer where the checkpoint left off, or at the start if there is none to use."""
        workers = self._workers
        if workers.ranks > 1 and len(set(workers.gather(self.origin))) > 1:
            raise LdaError("the ranks read different input or settings; give all the same files")
        if not workers.on_first_rank(self.path.exists):
            return new_trainer()
        saved = self._open()
        flaws = [each for each in workers.gather(saved if isinstance(saved, str) else "") if each]
        if isinstance(saved, Container) and not flaws:
            if trainer := _restored(new_trainer(), saved):
                log.info(f"resuming from iteration {trainer.iteration:,}")
                return trainer
            flaws = ["is damaged"]
        log.warning(f"the checkpoint of {self.output} {flaws[0]}; starting afresh")
        return new_trainer()

    def _open(self) -> Container | str:
        """The checked file, or what is wrong with it."""
        try:
            saved = Container(self.path, CHECKPOINT)
            if differences := saved.header(Header).origin.differences(self.origin):
                return f"comes from {' and '.join(differences)}"
            saved.verify()
        except (LdaError, OSError):
            return "is damaged or cannot be read"
        return saved

    def _input(self) -> Iterator[Array]:
        prepared = self._prepared
        yield from (prepared.documents.offsets, *input_arrays(prepared).values())
        if prepared.update:
            yield from (prepared.update.earlier.hashes, prepared.update.earlier.model.topic_words)


def _restored(trainer: Trainer[Any], saved: Container) -> Trainer[Any] | None:
    header = saved.header(Header)
    trainer.iteration, trainer.trace = header.iteration, header.trace
    try:
        trainer.restore(saved)
    except (LdaError, LookupError, TypeError, ValueError):
        return None
    for array in saved.values():
        release_pages(array)
    return trainer


def _digest(pieces: Iterable[bytes | memoryview]) -> str:
    return xxh3_128(b"".join(xxh3_128(piece).digest() for piece in pieces)).hexdigest()
