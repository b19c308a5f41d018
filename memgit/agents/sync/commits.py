"""Builds the commits of a sync: the local changes, and their merge with the remote's.

No branch moves here, and no file in the checkout changes.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from memgit import clock
from memgit.agents.sync.files import SyncedFiles, SyncStoppedError
from memgit.agents.sync.guard import Guard
from memgit.agents.sync.markdown import CannotMergeError, changed_side
from memgit.agents.sync.updating import wait_for_quiet
from memgit.markup import defused
from memgit.memory.document import Document
from memgit.memory.layout import Scope
from memgit.memory.snapshot import Snapshot
from memgit.memory.text import MAX_FILE_BYTES, READ_BYTES, UnreadableError, warn_skipped
from memgit.repo import log
from memgit.repo.branches import Upstream, holds_withdrawn_commits
from memgit.repo.changes import changed_files, renamed_files
from memgit.repo.commits import commit_as_user
from memgit.repo.filters import FileReader, Filters, file_reader, locked_filter_message
from memgit.repo.objects import (
    REGULAR_FILE,
    Blob,
    TreeFiles,
    committed_files,
    empty_tree,
    merge_lines,
    tree_from_disk,
    tree_with,
)
from memgit.repo.repository import Repository

_MOST_NAMED = 20
_PERSONAL = "claude.local.md"


class Draft(NamedTuple):
    commit: str
    files: TreeFiles


def draft_commit(snapshot: Snapshot, contents: SyncedFiles, guard: Guard) -> Draft | None:
    """None if memory is as it was committed."""
    repository, head = snapshot.repository, snapshot.commit
    changed = set(filter(contents.covers, repository.uncommitted(contents.pathspecs)))
    # An ignored one is a file that the user has just taken out of git with `git rm --cached`.
    changed -= repository.ignored(changed)
    for path, name in (locked := snapshot.filters.locked(sorted(changed))).items():
        warn_skipped(path, locked_filter_message(name))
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
    tree = tree_from_disk(repository, start, [*present, *deleted], snapshot.filters.strict_options(present))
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


def _message(files: TreeFiles, contents: SyncedFiles) -> str:
    names = [defused(path) for path in files if contents.is_memory(path)]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED} more"]
    return "\n".join(["Update memory", "", *names, ""]) if names else "Update memgit's records\n"


class Targets(NamedTuple):
    """The commits for the checkout, `here`, and for the remote, `there`."""

    here: str
    there: str
    holds_back: bool = False
    """Whether `there` leaves out local commits, because they change more than memory."""


def plan_targets(
    repository: Repository, contents: SyncedFiles, local: str, remote: str, upstream: Upstream
) -> Targets:
    base = _base(repository, local, remote, upstream)
    if base == local:
        return Targets(remote, remote)
    tree = local if base == remote else _merge_trees(repository, contents, base, local, remote)

    def join(tree: str, ours: str, theirs: str) -> str:
        # Ours is the first parent, as after `git pull`, so each entry keeps the commit that dates it.
        return commit_as_user(
            repository, f"{tree}^{{tree}}", [ours, theirs], f"Merge {upstream}\n", clock.now()
        )

    if is_only_memory(repository, contents, local, remote, base):
        merged = local if base == remote else join(tree, local, remote)
        return Targets(merged, merged)
    there = _memory_commits(repository, contents, base, local)
    if there == base:
        there = remote
    elif base != remote:
        there = join(_with_memory_of(repository, contents, remote, tree) or remote, there, remote)
    here = local if log.contains(repository, local, there) else join(tree, local, there)
    return Targets(here, there, holds_back=True)


def is_only_memory(
    repository: Repository,
    contents: SyncedFiles,
    local: str,
    remote: str | None = None,
    base: str | None = None,
) -> bool:
    """Whether pushing `local` would publish nothing but memory."""
    changes = [
        change for commit in log.commits_only_in(repository, local, remote) for change in commit.changes
    ]
    return all(contents.covers(c.path) for c in (*changes, *changed_files(repository, base, local)))


def _base(repository: Repository, local: str, remote: str, upstream: Upstream) -> str:
    if holds_withdrawn_commits(repository, local, upstream):
        raise SyncStoppedError.because(
            [
                f"The history of {upstream} was rewritten, and a push would bring back what was taken out. "
                f"Commit your changes, then run `git rebase --fork-point {upstream}`."
            ]
        )
    if base := log.merge_base(repository, local, remote):
        return base
    if repository.find("HEAD") is None:  # A clone of a repository that was still empty.
        return empty_tree(repository)
    raise SyncStoppedError.because(
        [f"This branch and {upstream} share no history. Check the address that `git remote -v` shows."]
    )


def _memory_commits(repository: Repository, contents: SyncedFiles, base: str, local: str) -> str:
    """The memory of each local commit as a commit of its own on `base`, dated as its original is."""
    tip = base
    for commit, written in log.mainline_descendants(repository, base, local):
        if tree := _with_memory_of(repository, contents, tip, commit):
            tip = commit_as_user(repository, tree, [tip], "Update memory\n", written)
    return tip


def _with_memory_of(repository: Repository, contents: SyncedFiles, start: str, source: str) -> str | None:
    """None if the memory of `start` is that of `source` already."""
    paths = [
        change.path for change in changed_files(repository, start, source) if contents.covers(change.path)
    ]
    if not paths:
        return None
    files = committed_files(repository, source, contents.pathspecs)
    return tree_with(repository, start, {path: files.get(path) for path in paths})


_BY_HAND = "Merge it yourself, with `git pull`"


def _merge_trees(repository: Repository, contents: SyncedFiles, base: str, ours: str, theirs: str) -> str:
    sides = old, own, other = [committed_files(repository, commit) for commit in (base, ours, theirs)]
    before = dict(own)
    for commit, mover, stayer in ((ours, own, other), (theirs, other, own)):
        # Agents file old logs away, while a dream writes counts into them under their old names.
        for source, target in _renames(repository, base, commit, old, mover, stayer):
            old[target], stayer[target] = old.pop(source), stayer.pop(source)
    merged, problems, filters = {}, [], Filters(repository, theirs)
    with file_reader(repository, READ_BYTES) as read:
        for path in sorted({*before, *own, *other}):
            try:
                merged[path] = _merge_file(
                    repository, contents, filters, read, path, *(s.get(path) for s in sides)
                )
            except CannotMergeError as error:
                problems.append(f"{path}: {error}.")
    if problems := problems or [*_files_that_are_folders(merged)]:
        raise SyncStoppedError.because(problems)
    return tree_with(repository, ours, {p: blob for p, blob in merged.items() if blob != before.get(p)})


def _renames(
    repository: Repository, base: str, commit: str, *sides: Mapping[str, Blob]
) -> list[tuple[str, str]]:
    """Those that `commit` made of files that the other side has changed."""
    old, mover, stayer = sides
    sources = [path for path in old if path not in mover and stayer.get(path, old[path]) != old[path]]
    targets = [path for path in mover if path not in old and path not in stayer]
    if not (sources and targets):
        return []
    return [*renamed_files(repository, base, commit, sources + targets).items()]


def _merge_file(
    repository: Repository,
    contents: SyncedFiles,
    filters: Filters,
    read: FileReader,
    path: str,
    *sides: Blob | None,
) -> Blob | None:
    base, ours, theirs = sides
    if base in (ours, theirs) or ours == theirs:
        return changed_side(base, ours, theirs)
    if not all(blob.is_file for blob in sides if blob):
        raise CannotMergeError(f"Both sides changed it, and it is a link or a submodule. {_BY_HAND}")
    if name := filters.locked([path]).get(path):
        raise CannotMergeError(f"Both sides changed it, and {locked_filter_message(name)}")
    old, own, other = (_content(read, path, blob) if blob else None for blob in sides)
    if contents.covers(path):
        data = contents.merge(path, old, own, other)
    else:
        data = _merge_as_git_does(repository, old, own, other)
    mode = changed_side(*(blob.mode if blob else REGULAR_FILE for blob in sides))
    return None if data is None else Blob(mode, filters.store({path: data})[path])


def _merge_as_git_does(
    repository: Repository, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> bytes:
    is_deleted = ours is None or theirs is None
    merged = None if is_deleted else merge_lines(repository, base or b"", ours or b"", theirs or b"")
    if merged is None:
        raise CannotMergeError(f"Both sides changed it, and it is not memory. {_BY_HAND}")
    return merged


def _content(read: FileReader, path: str, blob: Blob) -> bytes:
    data = read(path, blob.id)
    if data is None or len(data) > MAX_FILE_BYTES:
        raise CannotMergeError(f"Both sides changed it, and it is too large or not in this clone. {_BY_HAND}")
    return data


def _files_that_are_folders(files: Mapping[str, Blob | None]) -> Iterator[str]:
    folders = {str(folder) for path, blob in files.items() if blob for folder in PurePosixPath(path).parents}
    for path in sorted(folders):
        if files.get(path):
            yield f"{path}: It is a file on one side and a folder on the other. Rename yours."
