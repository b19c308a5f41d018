"""Signing a dream's commits.

A signature counts only if its key is the committer's, so a signed commit cannot name memgit as its committer.
Its message ends with its own tree instead. A person who amends it changes the tree, and so breaks that seal.
"""

from typing import NamedTuple

from memgit.repo.commits import AUTHOR_EMAIL, sign_as_user, signs_commits
from memgit.repo.repository import Repository

_SEAL = "Memgit-Tree: "


class Sealed(NamedTuple):
    """A commit of memgit's, ready for someone else to make."""

    tree: str
    message: str


def sealed_commits(repository: Repository, base: str, tip: str) -> list[Sealed]:
    """Those from `base` to `tip`, oldest first."""
    rows = repository.fields(
        "log", "-z", "--reverse", "--no-show-signature", "--format=%T%B", f"{base}..{tip}"
    )
    width = len(repository.resolve(tip))
    return [Sealed(row[:width], f"{row[width:].rstrip()}\n\n{_SEAL}{row[:width]}\n") for row in rows]


def signed_if_wanted(repository: Repository, base: str, tip: str) -> str:
    """The same commits signed with the user's key, if `commit.gpgSign` is set and that works. Else `tip`."""
    if not signs_commits(repository):
        return tip
    parent = base
    for commit in sealed_commits(repository, base, tip):
        if not (signed := sign_as_user(repository, commit.tree, parent, commit.message)):
            return tip
        parent = signed
    return parent


def is_unsealed(repository: Repository, commit: str) -> bool:
    """Whether memgit is its committer, so that nobody has signed it."""
    return repository.text("log", "-1", "--no-show-signature", "--format=%ce", commit) == AUTHOR_EMAIL


def is_memgits(repository: Repository, commit: str) -> bool:
    """Whether memgit made it, signed or not, and nobody has amended it."""
    tree, *message = repository.text("log", "-1", "--no-show-signature", "--format=%T%n%B", commit).split(
        "\n"
    )
    return is_unsealed(repository, commit) or message[-1:] == [_SEAL + tree]
