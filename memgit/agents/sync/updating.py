"""Updates the checkout to a merged commit, while an agent may be writing and memgit may be killed.

Every step can be repeated, and a journal names the update until its last step, the branch, is done.
"""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from memgit.agents.sync.files import SyncedFiles
from memgit.agents.sync.markdown import CannotMergeError
from memgit.errors import ServiceError
from memgit.files import path_inside, replace_if_unchanged, write_atomically
from memgit.repo import branches
from memgit.repo.objects import as_checked_out, committed_files, empty_tree, tree_with
from memgit.repo.repository import Repository, write_lock

Merge = Callable[[bytes | None, bytes | None, bytes | None], bytes | None]

QUIET_SECONDS = 0.3
_MOST_WAITS = 10
_MOST_TRIES = 50
_OPEN_TO_WRITE_SECONDS = 0.02

_JOURNAL = "memgit/sync-journal"


class CheckoutUpdate:
    """The update of the files, index and branch from the commit `old` (None before the first) to `new`."""

    def __init__(self, repository: Repository, synced: SyncedFiles, old: str | None, new: str) -> None:
        self._repository, self._synced, self._old, self._new = repository, synced, old, new
        self._start = old or empty_tree(repository)
        before, after = committed_files(repository, self._start), committed_files(repository, new)
        self._before, sparse = before, branches.sparse_paths(repository)
        self.files = {p: after.get(p) for p in sorted({*before, *after}) if before.get(p) != after.get(p)}
        self._live = {
            path: blob
            for path, blob in self.files.items()
            if synced.covers(path)
            and path not in sparse
            and all(side.is_file for side in (before.get(path), blob) if side)
            and os.path.realpath(repository.root / path) == str(repository.root / path)
        }
        """The files that memgit writes itself. Git writes the others."""

    def obstacles(self) -> Iterator[str]:
        """Describe each uncommitted file that the update would overwrite."""
        repository = self._repository
        others = self.files.keys() - self._live.keys()
        present = [path for path in self.files if os.path.lexists(repository.root / path)]
        untracked = {path for path in present if path not in self._before} | repository.ignored(present)
        dirty = others.intersection(repository.uncommitted([])) if others else set()
        for path in sorted(dirty | untracked):
            yield f"{path}: The remote changes it, and yours is not committed. Commit it, or move it away."

    def apply(self, branch: str) -> None:
        """Make the update. If it is cut short, `finish_interrupted` completes it."""
        journal = self._repository.git_dir / _JOURNAL
        write_atomically(journal, f"{branch} {self._old or '-'} {self._new}\n".encode())
        if others := {path: blob for path, blob in self.files.items() if path not in self._live}:
            halfway = tree_with(self._repository, self._start, others)
            branches.switch_trees(self._repository, self._start, halfway)
        with write_lock(self._repository):
            self._write_live()
        branches.stage(self._repository, self._live, like=self._new)
        branches.move_head(self._repository, branch, self._new, self._old)
        journal.unlink()

    def _write_live(self) -> None:
        repository = self._repository
        old = as_checked_out(repository, self._start, [p for p in self._live if p in self._before])
        new = as_checked_out(repository, self._new, [p for p, blob in self._live.items() if blob])
        # It is too late to stop for an entry that the agent has rewritten in this very moment.
        synced = replace(self._synced, keep_both=True)
        # What moves to a new file, or into the archive, arrives there before it leaves its place.
        for path in sorted(self._live, key=lambda path: (path in old, path not in new)):
            file = path_inside(repository.root, path)
            try:
                update_live(file, old.get(path), new.get(path), partial(synced.merge, path))
            except CannotMergeError as error:
                (repository.git_dir / _JOURNAL).unlink()
                raise ServiceError(
                    f"{path} changed during the sync, and is as you left it. {error}."
                ) from None


def finish_interrupted(repository: Repository, synced: SyncedFiles, branch: str) -> list[str] | None:
    """Complete an update that was cut short, and return its files. Return None if there is none."""
    journal = repository.git_dir / _JOURNAL
    try:
        named, old, new = journal.read_text(encoding="utf-8").split()
    except (FileNotFoundError, ValueError):
        return None
    head = repository.find("HEAD")
    if (named, old) != (branch, head or "-") or not repository.find(new):
        journal.unlink()  # The branch has moved on, and an ordinary merge takes it from there.
        return None
    update = CheckoutUpdate(repository, synced, head, new)
    update.apply(branch)
    return [*update.files]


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
    """Merge the change from `old` to `new` into `file`, whatever it holds by now. None is no file.

    An agent takes no lock, and may be writing to the file at the same moment.
    """
    for _ in range(_MOST_TRIES):
        with ExitStack() as stack:
            stream = _open_if_present(file, stack)
            seen = stream.read() if stream else None
            wanted = merge(old, seen, new)
            if wanted == seen:
                return
            if stream and os.name == "nt":
                stream.close()  # Windows cannot replace an open file.
            if not replace_if_unchanged(file, seen, wanted):
                continue
            late = (
                _with_late_writes(stream) if stream and not stream.closed and file.suffix == ".md" else seen
            )
        if late != seen:
            update_live(file, seen, late, merge)
        return
    raise ServiceError(
        f"{file} is being written without a pause, so it is not updated yet. Nothing is lost. "
        "When the agent is idle, run the same command again to finish."
    )


def _open_if_present(file: Path, stack: ExitStack) -> BinaryIO | None:
    try:
        return stack.enter_context(file.open("rb", buffering=0))
    except FileNotFoundError:
        return None


def _with_late_writes(stream: BinaryIO) -> bytes:
    """Read the replaced file again, since a writer that opened it before the swap still writes to it."""
    time.sleep(_OPEN_TO_WRITE_SECONDS)
    wait_for_quiet([stream.fileno()])
    stream.seek(0)
    return stream.read()
