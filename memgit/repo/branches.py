"""Moving the dream's branch, and taking it into the user's."""

from contextlib import suppress

from memgit.errors import InputError
from memgit.repo.checkout import current_branch
from memgit.repo.gitpython import execute
from memgit.repo.locks import writing
from memgit.repo.log import contains
from memgit.repo.repository import HEADS, Repository
from memgit.repo.signing import is_memgits


def move_branch(repository: Repository, branch: str, commit: str | None, expected: str | None) -> None:
    """Point `branch` at `commit` (None deletes it), unless it has moved from `expected` meanwhile."""
    ref = HEADS + branch
    if f"branch {ref}" in execute(repository, "worktree", "list", "--porcelain").splitlines():
        raise InputError(f"Branch {branch} is checked out. Switch to your own branch, then run this again.")
    if commit and not expected:
        _require_free_name(repository, branch)
    move = [ref, commit] if commit else ["-d", ref]
    execute(repository, "update-ref", "--create-reflog", "-m", "memgit", *move, expected or "")


def has_foreign_commits(repository: Repository, base: str, tip: str) -> bool:
    """Whether someone else made or amended `tip`, and `base` lacks it.

    memgit never commits on top of a person's work on its branch, and after history is rewritten the commits
    under its own would look like such work. So only the tip counts.
    """
    return not (contains(repository, base, tip) or is_memgits(repository, tip))


def fast_forward(repository: Repository, commit: str) -> None:
    """Move the checked-out branch and its files to `commit`. Git refuses to overwrite uncommitted work."""
    # The user's options for merging others' work, such as --squash, would keep the branch from moving.
    no_options = ("-c", f"branch.{current_branch(repository)}.mergeOptions=")
    flags = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    with writing(repository):
        execute(repository, *no_options, "merge", *flags, commit)


def clear_stale_lock(repository: Repository, branch: str) -> None:
    """Remove the lock that a killed git left on `branch`. The caller knows that nobody is moving it."""
    with suppress(FileNotFoundError, NotADirectoryError):
        (repository.common_dir / f"{HEADS}{branch}.lock").unlink()


def _require_free_name(repository: Repository, branch: str) -> None:
    """Git keeps branches like files, so `a` and `a/b` cannot both exist."""
    top = HEADS + branch.partition("/")[0]
    for other in repository.text("for-each-ref", "--format=%(refname:lstrip=2)", top).splitlines():
        if branch.startswith(f"{other}/") or other.startswith(f"{branch}/"):
            raise InputError(
                f"Git cannot make branch {branch} while there is one named {other}. "
                f"Rename that one: git branch -m {other} NEW-NAME"
            )
