"""Replacing a file that an agent, which takes no lock, may be writing at the same moment."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from memgit.errors import ServiceError
from memgit.files import replace_if_unchanged

Merge = Callable[[bytes | None, bytes | None, bytes | None], bytes | None]

QUIET_SECONDS = 0.3
_MOST_WAITS = 10
_MOST_TRIES = 50
_BETWEEN_OPEN_AND_WRITE = 0.02


def wait_for_quiet(files: Sequence[Path | int]) -> None:
    """Wait until nobody has just written to these paths or descriptors, but not for ever."""
    for _ in range(_MOST_WAITS):
        written = 0.0
        for file in files:
            with suppress(OSError):
                written = max(written, os.stat(file).st_mtime)
        if not 0 <= time.time() - written < QUIET_SECONDS:
            return
        time.sleep(QUIET_SECONDS)


def update_live(file: Path, old: bytes | None, new: bytes | None, merge: Merge) -> None:
    """Carry the change from `old` to `new` into `file`, whatever it holds by now. None is no file."""
    for _ in range(_MOST_TRIES):
        with ExitStack() as stack:
            stream = _opened(file, stack)
            seen = stream.read() if stream else None
            wanted = merge(old, seen, new)
            if wanted == seen:
                return
            if stream and os.name == "nt":
                stream.close()  # Windows cannot replace an open file.
            if not replace_if_unchanged(file, seen, wanted):
                continue
            late = _last_words(stream) if stream and not stream.closed and file.suffix == ".md" else seen
        if late != seen:
            update_live(file, seen, late, merge)
        return
    raise ServiceError(
        f"{file} is being written without a pause, so it lacks the remote's changes so far. Nothing is lost. "
        "When the agent is idle, run `memgit sync` again to finish."
    )


def _opened(file: Path, stack: ExitStack) -> BinaryIO | None:
    try:
        return stack.enter_context(file.open("rb", buffering=0))
    except FileNotFoundError:
        return None


def _last_words(stream: BinaryIO) -> bytes:
    """Whoever opened the file before the swap writes to the old one, which only we can still read."""
    time.sleep(_BETWEEN_OPEN_AND_WRITE)
    wait_for_quiet([stream.fileno()])
    stream.seek(0)
    return stream.read()
