"""Building trees and commits of the user's own, away from the working tree and the index."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from memgit.errors import GitError
from memgit.repo.commits import AUTHOR_EMAIL, AUTHOR_NAME
from memgit.repo.objects import Blob
from memgit.repo.repository import Repository

Files = Mapping[str, Blob | None]
"""None stands for a file that is not there."""


def empty_tree(repository: Repository) -> str:
    return _line(repository, "hash-object", "-w", "-t", "tree", "--stdin")


def store(repository: Repository, data: bytes) -> str:
    return _line(repository, "hash-object", "-w", "--no-filters", "--stdin", stdin=data)


def tree_with(repository: Repository, start: str, files: Files) -> str:
    """The tree of `start` with `files` put in or taken out."""
    with _scratch_index(repository, start) as (scratch, _):
        scratch.run("update-index", "-z", "--index-info", stdin=index_rows(files, like=start))
        return _line(scratch, "write-tree", "--missing-ok")


def tree_from_disk(repository: Repository, start: str, paths: Collection[str]) -> str:
    """The tree of `start` with `paths` as `git add` would take them, line ends and filters included."""
    with _scratch_index(repository, start) as (scratch, _):
        flags = ("--add", "--remove", "-z", "--stdin")
        scratch.run("-c", "core.safecrlf=false", "update-index", *flags, stdin=_listing(paths))
        return _line(scratch, "write-tree", "--missing-ok")


def as_checked_out(repository: Repository, tree: str, paths: Collection[str]) -> dict[str, bytes]:
    """The bytes that a checkout of `tree` would write at `paths`."""
    if not paths:
        return {}
    with _scratch_index(repository, tree) as (scratch, folder):
        scratch.run("checkout-index", f"--prefix={folder}/files/", "-z", "--stdin", stdin=_listing(paths))
        return {path: (folder / "files" / path).read_bytes() for path in paths}


def merge_lines(repository: Repository, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Git's own merge of a text file, or None if it is not clean."""
    with tempfile.TemporaryDirectory(prefix="memgit-") as folder:
        sides = {f"{folder}/{n}": data for n, data in enumerate((ours, base, theirs))}
        for file, data in sides.items():
            Path(file).write_bytes(data)
        try:
            return repository.run("merge-file", "--stdout", *sides)
        except GitError:
            return None


def commit_tree(repository: Repository, tree: str, parents: Sequence[str], message: str, at: datetime) -> str:
    """A commit by the user, or by memgit if git knows of none. It runs no hook and moves no branch."""
    settings = {}
    for role in ("AUTHOR", "COMMITTER"):
        settings[f"GIT_{role}_DATE"] = f"@{int(at.timestamp())} {at:%z}"
        if not repository.run("-c", "user.useConfigOnly=true", "var", f"GIT_{role}_IDENT", ok=(0, 128)):
            settings |= {f"GIT_{role}_NAME": AUTHOR_NAME, f"GIT_{role}_EMAIL": AUTHOR_EMAIL}
    links = [flag for parent in parents for flag in ("-p", parent)]
    return _line(_with(repository, settings), "commit-tree", tree, *links, stdin=message.encode())


def index_rows(files: Files, like: str) -> bytes:
    """Input for `update-index -z --index-info`, in the hash function that made the id `like`."""
    gone = Blob("0", "0" * len(like))
    return _listing([f"{' '.join(blob or gone)}\t{path}" for path, blob in files.items()])


@contextmanager
def _scratch_index(repository: Repository, start: str) -> Iterator[tuple[Repository, Path]]:
    with tempfile.TemporaryDirectory(prefix="memgit-") as folder:
        scratch = _with(repository, {"GIT_INDEX_FILE": f"{folder}/index"})
        scratch.run("read-tree", start)
        yield scratch, Path(folder)


def _with(repository: Repository, settings: Mapping[str, str]) -> Repository:
    return replace(repository, environment={**repository.environment, **settings})


def _listing(rows: Collection[str]) -> bytes:
    return os.fsencode("".join(f"{row}\0" for row in rows))


def _line(repository: Repository, *args: str, stdin: bytes = b"") -> str:
    return repository.run(*args, stdin=stdin).decode().strip()
