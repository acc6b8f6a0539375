"""Work done ahead of its turn: in other threads, or in other processes where the GIL is held."""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """As `map`, with a few items in hand at a time."""
    if threads == 1:
        yield from map(work, items)
        return
    waiting: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > threads:
                yield waiting.popleft().result()
        yield from (each.result() for each in waiting)
    finally:
        # The garbage collector may end this in any thread, where waiting could deadlock.
        pool.shutdown(wait=False, cancel_futures=True)


class Processes:
    """A child for each thread that calls at once. Each ends when its input is closed.

    The standard pools would import the caller's script again, or fork beside running threads.
    """

    def __init__(self) -> None:
        self._idle: list[Any] = []

    def call(self, work: Callable[[Item], Result], item: Item) -> Result | None:
        """None if it fails for any reason; doing the work here will then say why."""
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            child = self._child()
            pickle.dump((work, item), child.stdin)
            child.stdin.flush()
            result: Result | None = pickle.load(child.stdout)
            self._idle.append(child)
            return result
        return None

    def _child(self) -> Any:
        from subprocess import DEVNULL, PIPE, Popen

        with suppress(IndexError):
            return self._idle.pop()
        paths = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-m", __name__]
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=paths)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().communicate()


def _serve() -> None:
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        work, item = pickle.load(sys.stdin.buffer)
        result = None
        with suppress(Exception):
            result = work(item)
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
