"""Sharing the reading of a large memory among the machine's cores."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from memgit.messages import warnings_shown_by

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_SHARING = 300_000
"""Fewer characters are read in about a second."""
_MOST_WORKERS = 4
_ITEMS_PER_TASK = 16

_jobs: list[Callable[[int], object]] = []
"""Filled only in a worker."""


def is_worth_forking(characters: int) -> bool:
    """Outside Linux, or beside another thread, a forked process may hang."""
    if characters < _WORTH_SHARING or sys.platform != "linux":
        return False
    from multiprocessing import current_process  # A warm run never comes this far.

    if current_process().daemon:  # It may have no children.
        return False
    return threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


@contextmanager
def parallel_map(read: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Iterator[Result | None]]:
    """What `read` gives for each item, from forked workers that start at once and give no warnings.

    If the workers fail, the rest is None, and the caller reads those items itself.
    """
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor  # A warm run needs neither.
    from multiprocessing import get_context

    def results(found: Iterator[Result]) -> Iterator[Result | None]:
        with suppress(BrokenExecutor):
            yield from found
        while True:
            yield None

    pool = None
    found: Iterator[Result] = iter(())
    try:
        with suppress(OSError, NotImplementedError, BrokenExecutor):
            workers = min(_MOST_WORKERS, len(os.sched_getaffinity(0)))
            pool = ProcessPoolExecutor(workers, get_context("fork"), _start, (lambda n: read(items[n]),))
            found = pool.map(_work, range(len(items)), chunksize=_ITEMS_PER_TASK)
        yield results(found)
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _start(job: Callable[[int], object]) -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does."""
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
