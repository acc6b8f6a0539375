"""The threads of this process and the ranks of its job, behind one interface."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from lda_cli.arrays import Array, Longs
from lda_cli.parallel.limits import usable_cpus

Item = TypeVar("Item")
Result = TypeVar("Result")
VALUES_AT_ONCE = 1 << 20


class Workers:
    """Threads on a single rank. `parallel.mpi` overrides what is exchanged between ranks."""

    rank = 0
    ranks = 1
    is_distributed = False

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or usable_cpus()

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`work` on each item, in parallel where it releases the GIL; results in order."""
        pending = list(enumerate(items))[::-1]
        results: list[Any] = [None] * len(pending)

        def drain() -> None:
            try:
                for index, item in iter(lambda: _popped(pending), None):
                    results[index] = work(item)
            finally:
                pending.clear()

        # The caller works too, so a small job never waits for a thread to wake.
        helpers = [self._pool.submit(drain) for _ in range(min(self.threads, len(pending)) - 1)]
        try:
            drain()
        finally:
            for helper in helpers:
                if not helper.cancel():
                    helper.result()
        return results

    def sum_over_ranks(self, array: Array) -> None:
        """Replaces an integer array by its sum over all ranks."""

    def gather(self, value: Item) -> list[Item]:
        """Every rank's value, in rank order, on every rank."""
        return [value]

    def pass_along(self, outgoing: Array, incoming: Array) -> None:
        """Sends `outgoing` to the rank before this one, and fills `incoming` from the next."""

    def collect(self, run: Array) -> Iterator[Array]:
        """Every rank's `run` in turn on the first rank, and none on the others.

        All ranks must exhaust it.
        """
        yield run

    def on_first_rank(self, work: Callable[[], Result]) -> Result:
        """Runs `work` once for the whole job. Every rank gets its result, or its `LdaError`."""
        return work()

    def sum_on_machine(self, number: int) -> int:
        """The sum of `number` over the ranks that share this one's memory."""
        return number

    def use_at_most(self, ranks: int) -> None:
        """Leaves the job to its first `ranks` ranks. On the others it does not return."""

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.threads - 1)


def _popped(stack: list[Item]) -> Item | None:
    try:
        return stack.pop()
    except IndexError:
        return None


def chunks(offsets: Longs, size: int) -> list[slice]:
    """Runs of the pieces that `offsets` delimits, each about `size` items, or one larger piece."""
    weights = offsets + np.arange(len(offsets))  # so that empty pieces count too
    cuts = np.searchsorted(weights, np.arange(weights[0], weights[-1], size))
    return [slice(a, b) for a, b in pairwise([*cuts.tolist(), len(offsets) - 1]) if a < b]


def row_runs(rows: int, width: int, values: int | None = None) -> list[slice]:
    """Runs of a table's rows, each of at most `values` values, or one wider row."""
    step = max((values or VALUES_AT_ONCE) // width, 1)
    return [slice(start, min(start + step, rows)) for start in range(0, rows, step)]


def one_blas_thread() -> AbstractContextManager[object]:
    """Threaded BLAS changes bits with the thread count. This holds the libraries loaded so far."""
    from threadpoolctl import threadpool_limits

    limit: AbstractContextManager[object] = threadpool_limits(1, "blas")
    return limit
