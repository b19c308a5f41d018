"""Reading a large memory in parallel, in forked processes."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import Any, TypeVar

from memgit.messages import warnings_shown_by

Item = TypeVar("Item")
Result = TypeVar("Result")

_MIN_CHARACTERS = 300_000
"""Fewer characters are read in about a second, which is not worth forking for."""
_MAX_WORKERS = 4
_ITEMS_PER_TASK = 16

_jobs: list[Callable[[int], object]] = []
"""In a worker, the one function that reads an item by its number. Empty in the parent."""


def is_worth_forking(characters: int) -> bool:
    """Return whether workers would read this much text faster, and can be forked safely.

    Outside Linux, or beside another thread, a forked process may hang.
    """
    if characters < _MIN_CHARACTERS or sys.platform != "linux":
        return False
    from multiprocessing import current_process  # A warm run never comes this far.

    if current_process().daemon:  # It may have no children.
        return False
    return threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


@contextmanager
def parallel_map(read: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Iterator[Result | None]]:
    """Start workers, and yield an iterator over what `read` returns for each item. They give no warnings.

    If the workers fail, the remaining results are None, and the caller reads those items itself.
    """
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor  # A warm run needs neither.
    from multiprocessing import get_context

    def results(found: Iterator[Result]) -> Iterator[Result | None]:
        with suppress(BrokenExecutor):
            yield from found
        yield from repeat(None)

    pool = None
    found: Iterator[Result] = iter(())
    try:
        with suppress(OSError, NotImplementedError, BrokenExecutor):
            workers = min(_MAX_WORKERS, len(os.sched_getaffinity(0)))
            pool = ProcessPoolExecutor(workers, get_context("fork"), _start, (lambda n: read(items[n]),))
            found = pool.map(_work, range(len(items)), chunksize=_ITEMS_PER_TASK)
        yield results(found)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _start(job: Callable[[int], object]) -> None:
    """Set up a worker, so that it leaves Ctrl-C to its parent and ends when the parent does."""
    import signal
    from multiprocessing import connection, parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            connection.wait([parent.sentinel])
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    _jobs.append(job)


def _work(number: int) -> Any:
    with warnings_shown_by(lambda _: None):
        return _jobs[0](number)
