"""Local branches: the state of the checked-out one, and moving a branch, its index and its files."""

import subprocess
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

from memgit.errors import GitError, InputError
from memgit.repo.commits import is_made_by_memgit
from memgit.repo.log import contains
from memgit.repo.objects import TreeFiles, index_rows
from memgit.repo.repository import HEADS, Repository, run_with_gitpython, write_lock

_LOCK_RETRY_SECONDS = (0.1, 0.4, 1.5)


class Upstream(NamedTuple):
    remote: str
    branch: str

    def __str__(self) -> str:
        return f"{self.remote}/{self.branch}"


def current_branch(repository: Repository) -> str | None:
    """Return the name of the checked-out branch, or None if HEAD is detached."""
    return repository.text("symbolic-ref", "-q", "HEAD", ok=(0, 1)).removeprefix(HEADS) or None


def upstream_of(repository: Repository, branch: str) -> Upstream | None:
    """Return the remote branch that `branch` follows, or else its namesake on `origin` or the only remote."""
    remotes = repository.text("remote").split()
    remote = repository.text("config", f"branch.{branch}.remote", ok=(0, 1))
    followed = repository.text("config", f"branch.{branch}.merge", ok=(0, 1))
    if remote in remotes and followed.startswith(HEADS):
        return Upstream(remote, followed.removeprefix(HEADS))
    if len(remotes) == 1:
        return Upstream(remotes[0], branch)
    return Upstream("origin", branch) if "origin" in remotes else None


def holds_withdrawn_commits(repository: Repository, tip: str, upstream: Upstream) -> bool:
    """Return whether `tip` has commits that were once upstream, and that a forced push has taken off it."""
    tracking = f"refs/remotes/{upstream}"
    fork = repository.text("merge-base", "--fork-point", tracking, tip, ok=(0, 1))
    return bool(fork) and not contains(repository, tracking, fork)


def has_foreign_commits(repository: Repository, base: str, tip: str) -> bool:
    """Return whether someone else made or amended `tip`, and `base` lacks it.

    memgit never commits on top of a person's work on its branch, and after history is rewritten the commits
    under its own would look like such work. So only the tip counts.
    """
    return not (contains(repository, base, tip) or is_made_by_memgit(repository, tip))


def commits_being_merged(repository: Repository) -> list[str]:
    """Return the commits that a merge in progress is bringing in."""
    try:
        return (repository.git_dir / "MERGE_HEAD").read_text().split()
    except FileNotFoundError:
        # A merge with no conflict runs its hook before it writes that file, but names its heads to it.
        return [
            name.removeprefix("GITHEAD_") for name in repository.environment if name.startswith("GITHEAD_")
        ]


def is_committing(repository: Repository) -> bool:
    """Return whether `git commit` is running memgit as a hook. It names its index to its hooks."""
    return "GIT_INDEX_FILE" in repository.environment


def unmerged_paths(repository: Repository) -> list[str]:
    return sorted({row.split("\t", 1)[1] for row in repository.fields("ls-files", "--unmerged", "-z")})


def sparse_paths(repository: Repository) -> set[str]:
    """Return the tracked files that git was told not to keep on disk."""
    return {row[2:] for row in repository.fields("ls-files", "-t", "-z") if row.startswith("S")}


def stage(repository: Repository, files: TreeFiles, like: str) -> None:
    """Set these files in the index, and no others. `like` is any object id of this repository."""
    _run_detached(repository, "update-index", "-z", "--index-info", stdin=index_rows(files, like))
    _refresh_index(repository)


def switch_trees(repository: Repository, old: str, new: str) -> None:
    """Check out what differs between two trees. Git refuses to overwrite uncommitted work."""
    _refresh_index(repository)
    _run_detached(repository, "read-tree", "-m", "-u", "--no-recurse-submodules", old, new)


def move_head(repository: Repository, branch: str, commit: str, expected: str | None) -> None:
    """Point the checked-out `branch` at `commit`, unless someone else has moved it from `expected`."""
    _run_detached(repository, "update-ref", "-m", "memgit sync", HEADS + branch, commit, expected or "")


def move_branch(repository: Repository, branch: str, commit: str | None, expected: str | None) -> None:
    """Point a branch that is not checked out at `commit` (None deletes it), if it is still at `expected`."""
    ref = HEADS + branch
    if f"branch {ref}" in run_with_gitpython(repository, "worktree", "list", "--porcelain").splitlines():
        raise InputError(f"Branch {branch} is checked out. Switch to your own branch, then run this again.")
    if commit and not expected:
        _require_free_name(repository, branch)
    move = [ref, commit] if commit else ["-d", ref]
    run_with_gitpython(repository, "update-ref", "--create-reflog", "-m", "memgit", *move, expected or "")


def fast_forward(repository: Repository, commit: str) -> None:
    """Move the checked-out branch and its files to `commit`. Git refuses to overwrite uncommitted work."""
    # The user's options for merging others' work, such as --squash, would keep the branch from moving.
    no_options = ("-c", f"branch.{current_branch(repository)}.mergeOptions=")
    flags = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    with write_lock(repository):
        run_with_gitpython(repository, *no_options, "merge", *flags, commit)


def clear_stale_lock(repository: Repository, branch: str) -> None:
    """Remove the lock that a killed git left on `branch`. The caller knows that nobody is moving it."""
    with suppress(FileNotFoundError, NotADirectoryError):
        (repository.common_dir / f"{HEADS}{branch}.lock").unlink()


def _refresh_index(repository: Repository) -> None:
    _run_detached(repository, "status", "--porcelain", "-uno", "--ignore-submodules")


def _run_detached(repository: Repository, *args: str, stdin: bytes = b"") -> None:
    """Run a git command that takes a lock, trying again while another process holds that lock.

    It runs in a session of its own, so that it outlives a killed memgit and leaves no lock behind.
    """
    with tempfile.TemporaryFile() as request, tempfile.TemporaryFile() as stderr:
        request.write(stdin)
        for pause in (0, *_LOCK_RETRY_SECONDS):
            time.sleep(pause)
            request.seek(0)
            stderr.truncate(stderr.seek(0))
            status = subprocess.Popen(
                ["git", *args],
                cwd=repository.root,
                env={**repository.environment, "GIT_OPTIONAL_LOCKS": "1"},
                stdin=request,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,
            ).wait()
            if not status:
                return
            stderr.seek(0)
            if ".lock" not in (message := stderr.read().decode(errors="replace").strip()):
                break
    raise GitError(f"git {args[0]} failed in {repository.root}: {message}")


def _require_free_name(repository: Repository, branch: str) -> None:
    """Raise InputError if another branch's name is in the way: `a` and `a/b` cannot both exist."""
    top = HEADS + branch.partition("/")[0]
    for other in repository.text("for-each-ref", "--format=%(refname:lstrip=2)", top).splitlines():
        if branch.startswith(f"{other}/") or other.startswith(f"{branch}/"):
            raise InputError(
                f"Git cannot make branch {branch} while there is one named {other}. "
                f"Rename that one: git branch -m {other} NEW-NAME"
            )
