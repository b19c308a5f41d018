"""Building blobs and trees, away from the working tree and the index."""

import os
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from memgit.errors import GitError
from memgit.repo.objects import Blob
from memgit.repo.repository import Repository

TreeFiles = Mapping[str, Blob | None]
"""None stands for a file that is not there."""


def store_blobs(repository: Repository, *contents: bytes) -> list[str]:
    """The ids of `contents`, which one process stores however many they are."""
    with _as_files(contents) as files:
        listing = os.fsencode("".join(f"{file}\n" for file in files))
        return repository.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).split()


def tree_with(repository: Repository, start: str, files: TreeFiles) -> str:
    """The tree of `start` with `files` put in or taken out."""
    with scratch_index(repository, start) as (scratch, _):
        scratch.run("update-index", "-z", "--index-info", stdin=index_rows(files, like=start))
        return scratch.text("write-tree", "--missing-ok")


def tree_from_disk(repository: Repository, start: str, paths: Collection[str], options: Sequence[str]) -> str:
    """The tree of `start` with `paths` as `git add` would take them under git's `options`."""
    with scratch_index(repository, start) as (scratch, _):
        flags = ("--add", "--remove", "-z", "--stdin")
        scratch.run(*options, "-c", "core.safecrlf=false", "update-index", *flags, stdin=_listing(paths))
        return scratch.text("write-tree", "--missing-ok")


def as_checked_out(repository: Repository, tree: str, paths: Collection[str]) -> dict[str, bytes]:
    """The bytes that a checkout of `tree` would write at `paths`."""
    if not paths:
        return {}
    with scratch_index(repository, tree) as (scratch, folder):
        scratch.run("checkout-index", f"--prefix={folder}/files/", "-z", "--stdin", stdin=_listing(paths))
        return {path: (folder / "files" / path).read_bytes() for path in paths}


def merge_lines(repository: Repository, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Git's own merge of a text file, or None if it is not clean."""
    with _as_files((ours, base, theirs)) as files:
        try:
            return repository.run("merge-file", "--stdout", *files)
        except GitError:
            return None


def index_rows(files: TreeFiles, like: str) -> bytes:
    """Input for `update-index -z --index-info`, in the hash function that made the id `like`."""
    gone = Blob("0", "0" * len(like))
    return _listing([f"{' '.join(blob or gone)}\t{path}" for path, blob in files.items()])


@contextmanager
def scratch_index(repository: Repository, start: str) -> Iterator[tuple[Repository, Path]]:
    """The repository with an index of its own that holds `start`, and a folder that goes with it."""
    with tempfile.TemporaryDirectory(prefix="memgit-") as folder:
        scratch = repository.with_environment(GIT_INDEX_FILE=f"{folder}/index")
        scratch.run("read-tree", start)
        yield scratch, Path(folder)


@contextmanager
def _as_files(contents: Sequence[bytes]) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory(prefix="memgit-") as folder:
        files = [f"{folder}/{number}" for number in range(len(contents))]
        for file, data in zip(files, contents, strict=True):
            Path(file).write_bytes(data)
        yield files


def _listing(rows: Collection[str]) -> bytes:
    return os.fsencode("".join(f"{row}\0" for row in rows))
