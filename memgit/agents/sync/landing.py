"""Bringing the checkout to a merged commit, while the agent may be writing and memgit may be killed.

Every step can be repeated, and a journal names the move until its last step, the branch, is done.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from memgit.agents.sync.contents import Contents
from memgit.agents.sync.live import update_live
from memgit.agents.sync.markdown import CannotMergeError
from memgit.errors import ServiceError
from memgit.files import inside, write_atomically
from memgit.repo import checkout, trees
from memgit.repo.locks import writing
from memgit.repo.objects import committed_files, empty_tree
from memgit.repo.repository import Repository

_JOURNAL = "memgit/sync-journal"


class Landing:
    """The move from the commit `old` (None before the first) to `new`."""

    def __init__(self, repository: Repository, contents: Contents, old: str | None, new: str) -> None:
        self._repository, self._contents, self._old, self._new = repository, contents, old, new
        self._start = old or empty_tree(repository)
        before, after = committed_files(repository, self._start), committed_files(repository, new)
        self._before, sparse = before, checkout.sparse_paths(repository)
        self.files = {p: after.get(p) for p in sorted({*before, *after}) if before.get(p) != after.get(p)}
        self._live = {
            path: blob
            for path, blob in self.files.items()
            if contents.covers(path)
            and path not in sparse
            and all(side.is_file for side in (before.get(path), blob) if side)
            and os.path.realpath(repository.root / path) == str(repository.root / path)
        }
        """The files that memgit writes itself. Git writes the others."""

    def obstacles(self) -> Iterator[str]:
        """Uncommitted work that the move would overwrite."""
        repository = self._repository
        others = self.files.keys() - self._live.keys()
        present = [path for path in self.files if os.path.lexists(repository.root / path)]
        untracked = {path for path in present if path not in self._before} | repository.ignored(present)
        dirty = others.intersection(repository.uncommitted([])) if others else set()
        for path in sorted(dirty | untracked):
            yield f"{path}: The remote changes it, and yours is not committed. Commit it, or move it away."

    def land(self, branch: str) -> None:
        journal = self._repository.git_dir / _JOURNAL
        write_atomically(journal, f"{branch} {self._old or '-'} {self._new}\n".encode())
        if others := {path: blob for path, blob in self.files.items() if path not in self._live}:
            halfway = trees.tree_with(self._repository, self._start, others)
            checkout.switch_trees(self._repository, self._start, halfway)
        with writing(self._repository):
            self._write_live()
        checkout.stage(self._repository, self._live, like=self._new)
        checkout.move_head(self._repository, branch, self._new, self._old)
        journal.unlink()

    def _write_live(self) -> None:
        repository = self._repository
        old = trees.as_checked_out(repository, self._start, [p for p in self._live if p in self._before])
        new = trees.as_checked_out(repository, self._new, [p for p, blob in self._live.items() if blob])
        # It is too late to stop for an entry that the agent has rewritten in this very moment.
        contents = replace(self._contents, keep_both=True)
        # What moves to a new file, or into the archive, arrives there before it leaves its place.
        for path in sorted(self._live, key=lambda path: (path in old, path not in new)):
            file = inside(repository.root, path)
            try:
                update_live(file, old.get(path), new.get(path), partial(contents.merge, path))
            except CannotMergeError as error:
                (repository.git_dir / _JOURNAL).unlink()
                raise ServiceError(
                    f"{path} changed during the sync, and is as you left it. {error}."
                ) from None


def finish_interrupted(repository: Repository, contents: Contents, branch: str) -> list[str] | None:
    """Complete a move that was cut short, if there is one, and give the files that it changed."""
    journal = repository.git_dir / _JOURNAL
    try:
        named, old, new = journal.read_text(encoding="utf-8").split()
    except (FileNotFoundError, ValueError):
        return None
    head = repository.find("HEAD")
    if (named, old) != (branch, head or "-") or not repository.find(new):
        journal.unlink()  # The branch has moved on, and an ordinary merge takes it from there.
        return None
    landing = Landing(repository, contents, head, new)
    landing.land(branch)
    return [*landing.files]
