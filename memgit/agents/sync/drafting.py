"""Turning what the agent has written since the last commit into a commit that no branch has yet."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from memgit import clock
from memgit.agents.sync.contents import Contents, SyncStoppedError
from memgit.agents.sync.guard import Guard
from memgit.agents.sync.live import wait_for_quiet
from memgit.markup import defused
from memgit.memory.document import Document
from memgit.memory.layout import Scope
from memgit.memory.limits import UnreadableError, warn_skipped
from memgit.memory.snapshot import Snapshot
from memgit.repo import trees
from memgit.repo.commits import commit_as_user
from memgit.repo.filters import locked_out
from memgit.repo.objects import Blob, committed_files, empty_tree

_MOST_NAMED = 20
_PERSONAL = "claude.local.md"


class Draft(NamedTuple):
    commit: str
    files: trees.Files


def draft_commit(snapshot: Snapshot, contents: Contents, guard: Guard) -> Draft | None:
    """None if memory is as it was committed."""
    repository, head = snapshot.repository, snapshot.commit
    changed = set(filter(contents.covers, repository.uncommitted(contents.pathspecs)))
    # An ignored one is a file that the user has just taken out of git with `git rm --cached`.
    changed -= repository.ignored(changed)
    for path, name in (locked := snapshot.filters.locked(sorted(changed))).items():
        warn_skipped(path, locked_out(name))
    if not (paths := sorted(changed - locked.keys())):
        return None
    start = head or empty_tree(repository)
    before = committed_files(repository, start, contents.pathspecs)
    # A file caught in the middle of a rewrite would be committed cut short, and its entries born anew.
    wait_for_quiet([repository.root / path for path in paths if contents.is_memory(path)])
    present = _readable(snapshot, paths, before)
    deleted = [path for path in paths if path in before and not os.path.lexists(repository.root / path)]
    replaced = {path: before[path].id for path in paths if path in before}
    if problems := [*guard.uncommitted(replaced, present)]:
        raise SyncStoppedError.because(problems)
    tree = trees.tree_from_disk(repository, start, [*present, *deleted], snapshot.filters.insisting(present))
    after = committed_files(repository, tree, contents.pathspecs)
    if not (files := {path: after.get(path) for path in paths if after.get(path) != before.get(path)}):
        return None
    parents = [head] if head else []
    commit = commit_as_user(repository, tree, parents, _message(files, contents), clock.now())
    if problems := [*guard.wipes(head, commit)]:
        raise SyncStoppedError.because(problems)
    return Draft(commit, files)


def _readable(snapshot: Snapshot, paths: list[str], committed: Mapping[str, Blob]) -> dict[str, bytes]:
    """Regular files that can be searched for secrets. One that is personal by name is never added."""
    wanted = tuple(path for path in paths if path in committed or not path.lower().endswith(_PERSONAL))
    files = {}
    for path, data in snapshot.read_scope(Scope(files=wanted)).items():
        try:
            files[path] = Document(path, data).file.data
        except UnreadableError as error:
            warn_skipped(path, error)
    return files


def _message(files: trees.Files, contents: Contents) -> str:
    names = [defused(path) for path in files if contents.is_memory(path)]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED} more"]
    return "\n".join(["Update memory", "", *names, ""]) if names else "Update memgit's records\n"
