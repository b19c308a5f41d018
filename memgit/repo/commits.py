"""Building and signing commits, without running a hook, moving a branch or touching the user's files.

A signature counts only if its key is the committer's, so a signed commit cannot name memgit as its committer.
Its message ends with the id of its own tree instead, which stops matching once a person amends the commit.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from memgit import clock
from memgit.errors import GitError
from memgit.messages import warn
from memgit.repo.filters import Filters
from memgit.repo.log import format_commit
from memgit.repo.objects import REGULAR_FILE, Blob, committed_files, empty_tree, store_blobs, tree_with
from memgit.repo.repository import FATAL, Repository

AUTHOR_NAME = "memgit"
_AUTHOR_EMAIL = "memgit@memgit.invalid"
_ROLES = ("AUTHOR", "COMMITTER")
_TREE_TRAILER = "Memgit-Tree: "


class CommitToSign(NamedTuple):
    """The tree and message of a commit of memgit's, for the user or GitHub to make again and sign."""

    tree: str
    message: str


def commit_files(
    repository: Repository, parent: str | None, files: Mapping[str, bytes | None], message: str
) -> str:
    """Make a commit by memgit on `parent` that writes `files` (None deletes one), and return its id."""
    start = parent or empty_tree(repository)
    modes = {path: blob.mode for path, blob in committed_files(repository, start).items()}
    written = {path: data for path, data in files.items() if data is not None}
    if parent:
        ids = Filters(repository, parent).store(written)
    else:  # No checkout ever holds such a commit, so no filter would be undone.
        ids = dict(zip(written, store_blobs(repository, *written.values()), strict=True))
    blobs = {path: Blob(modes.get(path, REGULAR_FILE), blob) for path, blob in ids.items()}
    tree = tree_with(repository, start, {path: blobs.get(path) for path in files})
    return _commit(repository, tree, [parent] if parent else [], message, clock.now(), memgit_as=_ROLES)


def commit_as_user(
    repository: Repository, tree: str, parents: Sequence[str], message: str, at: datetime
) -> str:
    """Make a commit by the user, or by memgit if git knows of no user, and return its id."""
    unknown = [
        role
        for role in _ROLES
        if not repository.run("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT", ok=(0, FATAL))
    ]
    should_sign = not unknown and _signs_commits(repository)
    signed = _try_signing(repository, tree, parents, message, at, memgit_as=()) if should_sign else None
    return signed or _commit(repository, tree, parents, message, at, memgit_as=unknown)


def commits_to_sign(repository: Repository, base: str, tip: str) -> list[CommitToSign]:
    """Return the commits after `base` up to `tip`, oldest first, each with its tree's id as a trailer."""
    rows = repository.fields(
        "log", "-z", "--reverse", "--no-show-signature", "--format=%T%B", f"{base}..{tip}"
    )
    width = len(repository.resolve(tip))
    return [
        CommitToSign(row[:width], f"{row[width:].rstrip()}\n\n{_TREE_TRAILER}{row[:width]}\n") for row in rows
    ]


def signed_if_wanted(repository: Repository, base: str, tip: str) -> str:
    """Make the commits after `base` again, signed with the user's key, and return the new tip.

    Return `tip` itself if `commit.gpgSign` is not set, or if signing fails.
    """
    if not _signs_commits(repository):
        return tip
    parent = base
    for tree, message in commits_to_sign(repository, base, tip):
        signed = _try_signing(repository, tree, [parent], message, clock.now(), memgit_as=["AUTHOR"])
        if not signed:
            return tip
        parent = signed
    return parent


def is_committed_by_memgit(repository: Repository, commit: str) -> bool:
    """Return whether memgit is its committer, which means that nobody has signed or amended it."""
    return format_commit(repository, commit, "%ce") == _AUTHOR_EMAIL


def is_made_by_memgit(repository: Repository, commit: str) -> bool:
    """Return whether memgit made it, signed or not, and nobody has amended it."""
    tree, *message = format_commit(repository, commit, "%T%n%B").split("\n")
    return is_committed_by_memgit(repository, commit) or message[-1:] == [_TREE_TRAILER + tree]


def _signs_commits(repository: Repository) -> bool:
    """Return whether the user has git sign commits. `commit-tree` does not look that up."""
    return repository.text("config", "--type=bool", "commit.gpgSign", ok=(0, 1, FATAL)) == "true"


def _try_signing(
    repository: Repository,
    tree: str,
    parents: Sequence[str],
    message: str,
    at: datetime,
    memgit_as: Sequence[str],
) -> str | None:
    """Make a signed commit and return its id. If git cannot sign, warn and return None."""
    try:
        return _commit(repository, tree, parents, message, at, memgit_as, "--gpg-sign")
    except GitError as error:
        warn("commit.gpgSign is set, but memgit's commit is unsigned. Check your signing key. %s", error)
        return None


def _commit(
    repository: Repository,
    tree: str,
    parents: Sequence[str],
    message: str,
    at: datetime,
    memgit_as: Sequence[str],
    *flags: str,
) -> str:
    """Make a commit and return its id. `memgit_as` has the roles in which it names memgit, not the user."""
    identity = {f"GIT_{role}_DATE": f"@{int(at.timestamp())} {at:%z}" for role in _ROLES}
    for role in memgit_as:
        identity |= {f"GIT_{role}_NAME": AUTHOR_NAME, f"GIT_{role}_EMAIL": _AUTHOR_EMAIL}
    parent_flags = [flag for parent in parents for flag in ("-p", parent)]
    command = ("commit-tree", *flags, tree, *parent_flags)
    return repository.with_environment(**identity).text(*command, stdin=message.encode())
