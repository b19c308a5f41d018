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
from memgit.repo.commits import commit_as_user
from memgit.repo.filters import FileReader, Filters, file_reader, locked_filter_message
from memgit.repo.log import changed_files, renamed_files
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
_PERSONAL_FILE = "claude.local.md"

_BY_HAND = "Merge it yourself, with `git pull`"


class Draft(NamedTuple):
    """A commit that is on no branch yet, and the files that it changes."""

    commit: str
    files: TreeFiles


class Targets(NamedTuple):
    """The commits that a sync ends on: `here` for the checkout, and `there` for the remote."""

    here: str
    there: str
    holds_back: bool = False
    """Whether `there` leaves out local commits, because they change more than memory."""


def draft_commit(snapshot: Snapshot, synced: SyncedFiles, guard: Guard) -> Draft | None:
    """Commit the uncommitted memory on no branch. Return None if there is none."""
    repository, head = snapshot.repository, snapshot.commit
    changed = set(filter(synced.covers, repository.uncommitted(synced.pathspecs)))
    # An ignored one is a file that the user has just taken out of git with `git rm --cached`.
    changed -= repository.ignored(changed)
    for path, name in (locked := snapshot.filters.locked(sorted(changed))).items():
        warn_skipped(path, locked_filter_message(name))
    if not (paths := sorted(changed - locked.keys())):
        return None
    start = head or empty_tree(repository)
    before = committed_files(repository, start, synced.pathspecs)
    # A file caught in the middle of a rewrite would be committed cut short, and its entries' ages reset.
    wait_for_quiet([repository.root / path for path in paths if synced.is_memory(path)])
    present = _committable(snapshot, paths, before)
    deleted = [path for path in paths if path in before and not os.path.lexists(repository.root / path)]
    replaced = {path: before[path].id for path in paths if path in before}
    if problems := [*guard.uncommitted(replaced, present)]:
        raise SyncStoppedError.because(*problems)
    tree = tree_from_disk(repository, start, [*present, *deleted], snapshot.filters.strict_options(present))
    after = committed_files(repository, tree, synced.pathspecs)
    if not (files := {path: after.get(path) for path in paths if after.get(path) != before.get(path)}):
        return None
    parents = [head] if head else []
    commit = commit_as_user(repository, tree, parents, _message(files, synced), clock.now())
    if problems := [*guard.wipes(head, commit)]:
        raise SyncStoppedError.because(*problems)
    return Draft(commit, files)


def plan_targets(
    repository: Repository, synced: SyncedFiles, local: str, remote: str, upstream: Upstream
) -> Targets:
    """Merge the commits `local` and `remote`, so that the remote gets memory and nothing else."""
    base = _merge_base(repository, local, remote, upstream)
    if base == local:
        return Targets(remote, remote)
    tree = local if base == remote else _merge_trees(repository, synced, base, local, remote)

    def merge_commit(tree: str, ours: str, theirs: str) -> str:
        # Ours is the first parent, as after `git pull`, so each entry keeps the commit that dates it.
        return commit_as_user(
            repository, f"{tree}^{{tree}}", [ours, theirs], f"Merge {upstream}\n", clock.now()
        )

    if is_only_memory(repository, synced, local, remote, base):
        merged = local if base == remote else merge_commit(tree, local, remote)
        return Targets(merged, merged)
    there = _memory_commits(repository, synced, base, local)
    if there == base:
        there = remote
    elif base != remote:
        there = merge_commit(_with_memory_of(repository, synced, remote, tree) or remote, there, remote)
    here = local if log.contains(repository, local, there) else merge_commit(tree, local, there)
    return Targets(here, there, holds_back=True)


def is_only_memory(
    repository: Repository,
    synced: SyncedFiles,
    local: str,
    remote: str | None = None,
    base: str | None = None,
) -> bool:
    """Return whether pushing `local` would publish nothing but memory."""
    changes = [
        change for commit in log.commits_only_in(repository, local, remote) for change in commit.changes
    ]
    return all(synced.covers(c.path) for c in (*changes, *changed_files(repository, base, local)))


def _committable(snapshot: Snapshot, paths: list[str], committed: Mapping[str, Blob]) -> dict[str, bytes]:
    """Read the files at `paths` that may be committed: regular ones that can be searched for secrets.

    A CLAUDE.local.md is personal, and is left out unless git has it already.
    """
    wanted = tuple(path for path in paths if path in committed or not path.lower().endswith(_PERSONAL_FILE))
    files = {}
    for path, data in snapshot.read_scope(Scope(files=wanted)).items():
        try:
            files[path] = Document(path, data).file.data
        except UnreadableError as error:
            warn_skipped(path, error)
    return files


def _message(files: TreeFiles, synced: SyncedFiles) -> str:
    names = [defused(path) for path in files if synced.is_memory(path)]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [f"and {len(names) - _MOST_NAMED} more"]
    return "\n".join(["Update memory", "", *names, ""]) if names else "Update memgit's records\n"


def _merge_base(repository: Repository, local: str, remote: str, upstream: Upstream) -> str:
    """Return the base for merging the two commits, or stop if their histories must not be merged."""
    if holds_withdrawn_commits(repository, local, upstream):
        raise SyncStoppedError.because(
            f"The history of {upstream} was rewritten, and a push would bring back what was taken out. "
            f"Commit your changes, then run `git rebase --fork-point {upstream}`."
        )
    if base := log.merge_base(repository, local, remote):
        return base
    if repository.find("HEAD") is None:  # A clone of a repository that was still empty.
        return empty_tree(repository)
    raise SyncStoppedError.because(
        f"This branch and {upstream} share no history. Check the address that `git remote -v` shows."
    )


def _memory_commits(repository: Repository, synced: SyncedFiles, base: str, local: str) -> str:
    """Replay on `base` only the memory of each local commit, with its date. Return the last commit."""
    tip = base
    for commit, written in log.mainline_descendants(repository, base, local):
        if tree := _with_memory_of(repository, synced, tip, commit):
            tip = commit_as_user(repository, tree, [tip], "Update memory\n", written)
    return tip


def _with_memory_of(repository: Repository, synced: SyncedFiles, start: str, source: str) -> str | None:
    """Return the tree of `start` with the memory of `source`, or None if it has that memory already."""
    paths = [change.path for change in changed_files(repository, start, source) if synced.covers(change.path)]
    if not paths:
        return None
    files = committed_files(repository, source, synced.pathspecs)
    return tree_with(repository, start, {path: files.get(path) for path in paths})


def _merge_trees(repository: Repository, synced: SyncedFiles, base: str, ours: str, theirs: str) -> str:
    """Merge two commits file by file and return the tree, or stop with every conflict."""
    sides = old, own, other = [committed_files(repository, commit) for commit in (base, ours, theirs)]
    before = dict(own)
    for commit, renamer, editor in ((ours, own, other), (theirs, other, own)):
        # Agents file old logs away, while a dream writes counts into them under their old names.
        for source, target in _renames(repository, base, commit, old, renamer, editor):
            old[target], editor[target] = old.pop(source), editor.pop(source)
    merged, problems, filters = {}, [], Filters(repository, theirs)
    with file_reader(repository, READ_BYTES) as read:
        for path in sorted({*before, *own, *other}):
            try:
                merged[path] = _merge_file(
                    repository, synced, filters, read, path, *(s.get(path) for s in sides)
                )
            except CannotMergeError as error:
                problems.append(f"{path}: {error}.")
    if problems := problems or [*_files_that_are_folders(merged)]:
        raise SyncStoppedError.because(*problems)
    return tree_with(repository, ours, {p: blob for p, blob in merged.items() if blob != before.get(p)})


def _renames(
    repository: Repository, base: str, commit: str, *sides: Mapping[str, Blob]
) -> list[tuple[str, str]]:
    """Return the old and new path of each file that `commit` renamed and the other side changed."""
    old, renamer, editor = sides
    sources = [path for path in old if path not in renamer and editor.get(path, old[path]) != old[path]]
    targets = [path for path in renamer if path not in old and path not in editor]
    if not (sources and targets):
        return []
    return [*renamed_files(repository, base, commit, sources + targets).items()]


def _merge_file(
    repository: Repository,
    synced: SyncedFiles,
    filters: Filters,
    read: FileReader,
    path: str,
    *sides: Blob | None,
) -> Blob | None:
    """Merge the base, our and their version of a file, and store the result. None stands for no file."""
    base, ours, theirs = sides
    if base in (ours, theirs) or ours == theirs:
        return changed_side(base, ours, theirs)
    if not all(blob.is_file for blob in sides if blob):
        raise CannotMergeError(f"Both sides changed it, and it is a link or a submodule. {_BY_HAND}")
    if name := filters.locked([path]).get(path):
        raise CannotMergeError(f"Both sides changed it, and {locked_filter_message(name)}")
    old, own, other = (_read_whole(read, path, blob) if blob else None for blob in sides)
    if synced.covers(path):
        data = synced.merge(path, old, own, other)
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


def _read_whole(read: FileReader, path: str, blob: Blob) -> bytes:
    data = read(path, blob.id)
    if data is None or len(data) > MAX_FILE_BYTES:
        raise CannotMergeError(f"Both sides changed it, and it is too large or not in this clone. {_BY_HAND}")
    return data


def _files_that_are_folders(files: Mapping[str, Blob | None]) -> Iterator[str]:
    """Describe each path that the merge would need both as a file and as a folder."""
    folders = {str(folder) for path, blob in files.items() if blob for folder in PurePosixPath(path).parents}
    for path in sorted(folders):
        if files.get(path):
            yield f"{path}: It is a file on one side and a folder on the other. Rename yours."
