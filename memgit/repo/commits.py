"""Building commits. None of this runs a hook, moves a branch, or touches the working tree or the index."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from memgit import clock
from memgit.errors import GitError
from memgit.notices import warn
from memgit.repo.filters import Filters
from memgit.repo.objects import REGULAR_FILE, Blob, committed_files, empty_tree
from memgit.repo.repository import FATAL, Repository
from memgit.repo.trees import store_blobs, tree_with

AUTHOR_NAME = "memgit"
AUTHOR_EMAIL = "memgit@memgit.invalid"

_ROLES = ("AUTHOR", "COMMITTER")


def commit_files(
    repository: Repository, parent: str | None, files: Mapping[str, bytes | None], message: str
) -> str:
    """A commit by memgit on `parent` that writes `files` (None deletes one)."""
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
    """A commit by the user, or by memgit if git knows of none."""
    unknown = [
        role
        for role in _ROLES
        if not repository.run("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT", ok=(0, FATAL))
    ]
    is_wanted = not unknown and signs_commits(repository)
    signed = _try_signing(repository, tree, parents, message, at, memgit_as=()) if is_wanted else None
    return signed or _commit(repository, tree, parents, message, at, memgit_as=unknown)


def signs_commits(repository: Repository) -> bool:
    """Whether the user has git sign commits. `commit-tree` does not look that up."""
    return repository.text("config", "--type=bool", "commit.gpgSign", ok=(0, 1, FATAL)) == "true"


def sign_as_user(repository: Repository, tree: str, parent: str, message: str) -> str | None:
    """A commit that memgit wrote and the user signs. None, with a warning, if git cannot sign."""
    return _try_signing(repository, tree, [parent], message, clock.now(), memgit_as=("AUTHOR",))


def _try_signing(
    repository: Repository,
    tree: str,
    parents: Sequence[str],
    message: str,
    at: datetime,
    memgit_as: Sequence[str],
) -> str | None:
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
    identity = {f"GIT_{role}_DATE": f"@{int(at.timestamp())} {at:%z}" for role in _ROLES}
    for role in memgit_as:
        identity |= {f"GIT_{role}_NAME": AUTHOR_NAME, f"GIT_{role}_EMAIL": AUTHOR_EMAIL}
    links = [flag for parent in parents for flag in ("-p", parent)]
    command = ("commit-tree", *flags, tree, *links)
    return repository.with_environment(**identity).text(*command, stdin=message.encode())
