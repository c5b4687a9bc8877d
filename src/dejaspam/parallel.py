"""Working on a stream with several cores, in its order and in bounded memory."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from itertools import islice
from threading import Thread
from typing import Any, TypeVar

from dejaspam.errors import DejaspamError

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_work: Callable[[Any], Any]  # A forked worker's job, which it inherits with all that the job uses.


def in_pool(
    pool: Executor, work: Callable[[_Item], _Result], items: Iterable[_Item], ahead: int
) -> Iterator[_Result]:
    """Like `map`. If the stream fails, the results of what it gave come out first."""
    items = iter(items)
    pending: deque[Future[_Result]] = deque()
    with pool:
        while True:
            try:
                item = next(items)
            except Exception as end:
                yield from (future.result() for future in pending)
                if isinstance(end, StopIteration):
                    return
                raise
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()


def in_processes(
    work: Callable[[_Item], _Result], items: Iterable[_Item], processes: int
) -> Iterator[_Result]:
    """The first item is done here, so a short stream forks nothing and workers start warm."""
    items = iter(items)
    yield from map(work, islice(items, 1 if processes > 1 else None))
    if processes > 1:
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"), _start, (work,))
        try:
            yield from in_pool(pool, _do, items, 4 * processes)
        except BrokenExecutor:
            raise DejaspamError("a worker process was killed, perhaps for want of memory") from None


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    os.nice(5)  # The parent, which feeds them all, goes first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
