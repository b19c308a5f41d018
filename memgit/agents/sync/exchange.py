"""Working out which commit the checkout should end on, and which one the remote should."""

from typing import NamedTuple

from memgit import clock
from memgit.agents.sync.contents import Contents, SyncStoppedError
from memgit.agents.sync.merging import merge_trees
from memgit.repo import log, trees
from memgit.repo.changes import changed_files
from memgit.repo.checkout import Upstream, holds_withdrawn_commits
from memgit.repo.commits import commit_as_user
from memgit.repo.objects import committed_files, empty_tree
from memgit.repo.repository import Repository


class Exchange(NamedTuple):
    """The commits for the checkout, `here`, and for the remote, `there`."""

    here: str
    there: str
    holds_back: bool = False
    """Whether `there` leaves out local commits, because they change more than memory."""


def plan_exchange(
    repository: Repository, contents: Contents, local: str, remote: str, upstream: Upstream
) -> Exchange:
    base = _base(repository, local, remote, upstream)
    if base == local:
        return Exchange(remote, remote)
    tree = local if base == remote else merge_trees(repository, contents, base, local, remote)

    def join(tree: str, ours: str, theirs: str) -> str:
        # Ours is the first parent, as after `git pull`, so each entry keeps the commit that dates it.
        return commit_as_user(
            repository, f"{tree}^{{tree}}", [ours, theirs], f"Merge {upstream}\n", clock.now()
        )

    if is_only_memory(repository, contents, local, remote, base):
        merged = local if base == remote else join(tree, local, remote)
        return Exchange(merged, merged)
    there = _memory_commits(repository, contents, base, local)
    if there == base:
        there = remote
    elif base != remote:
        there = join(_with_memory_of(repository, contents, remote, tree) or remote, there, remote)
    here = local if log.contains(repository, local, there) else join(tree, local, there)
    return Exchange(here, there, holds_back=True)


def is_only_memory(
    repository: Repository, contents: Contents, local: str, remote: str | None = None, base: str | None = None
) -> bool:
    """Whether pushing `local` would publish nothing but memory."""
    changes = [change for commit in log.only_in(repository, local, remote) for change in commit.changes]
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


def _memory_commits(repository: Repository, contents: Contents, base: str, local: str) -> str:
    """The memory of each local commit as a commit of its own on `base`, dated as its original is."""
    tip = base
    for commit, written in log.steps_from(repository, base, local):
        if tree := _with_memory_of(repository, contents, tip, commit):
            tip = commit_as_user(repository, tree, [tip], "Update memory\n", written)
    return tip


def _with_memory_of(repository: Repository, contents: Contents, start: str, source: str) -> str | None:
    """None if the memory of `start` is that of `source` already."""
    paths = [
        change.path for change in changed_files(repository, start, source) if contents.covers(change.path)
    ]
    if not paths:
        return None
    files = committed_files(repository, source, contents.pathspecs)
    return trees.tree_with(repository, start, {path: files.get(path) for path in paths})
