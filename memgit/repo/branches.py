"""Moving the dream's branch, and taking it into the user's."""

from memgit.errors import InputError
from memgit.repo.commits import AUTHOR_EMAIL
from memgit.repo.gitpython import execute
from memgit.repo.repository import HEADS, Repository


def move_branch(repository: Repository, branch: str, commit: str | None, expected: str | None) -> None:
    """Point `branch` at `commit` (None deletes it), unless it has moved from `expected` meanwhile."""
    ref = HEADS + branch
    if f"branch {ref}" in execute(repository, "worktree", "list", "--porcelain").splitlines():
        raise InputError(f"Branch {branch} is checked out. Switch to your own branch, then run this again.")
    move = [ref, commit] if commit else ["-d", ref]
    execute(repository, "update-ref", "--create-reflog", "-m", "memgit", *move, expected or "")


def has_foreign_commits(repository: Repository, base: str, tip: str) -> bool:
    """Whether someone else made or amended `tip`, and `base` lacks it.

    memgit never commits on top of a person's work on its branch, and after history is rewritten the commits
    under its own would look like such work. So only the tip counts.
    """
    committer = execute(repository, "log", "-1", "--no-show-signature", "--format=%ce", f"{base}..{tip}")
    return committer not in ("", AUTHOR_EMAIL)


def fast_forward(repository: Repository, commit: str) -> None:
    """Move the checked-out branch and its files to `commit`. Git refuses to overwrite uncommitted work."""
    execute(repository, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
