"""Listing and reading files in commits and in the index."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from memgit.errors import GitError
from memgit.repo.repository import Repository

ReadBlob = Callable[[str], bytes | None]

REGULAR_FILE = "100644"


class Blob(NamedTuple):
    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        """False for symlinks and submodules."""
        return self.mode.startswith("100")


def blob_id(data: bytes, like: str) -> str:
    """The id that git gives `data`, in the hash function that made the id `like`."""
    import hashlib  # Loading OpenSSL would slow a warm recall.

    algorithm = "sha256" if len(like) == 64 else "sha1"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def empty_tree(repository: Repository) -> str:
    """Git knows this tree without storing it."""
    return repository.text("hash-object", "-t", "tree", "--stdin")


def committed_files(repository: Repository, commit: str, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
    # A diff against the empty tree, because ls-tree knows no glob or icase pathspecs.
    empty = empty_tree(repository)
    fields = repository.fields("diff-tree", "-r", "-z", "--no-renames", empty, commit, "--", *pathspecs)
    return {path: Blob(*row.split()[1:4:2]) for row, path in zip(fields[::2], fields[1::2], strict=True)}


def staged_files(repository: Repository, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
    files: dict[str, Blob] = {}
    for row in repository.fields("ls-files", "--stage", "-z", "--", *pathspecs):
        details, path = row.split("\t", 1)
        mode, blob, stage = details.split()
        if stage in ("0", "2"):  # Of a file in conflict, our side.
            files[path] = Blob(mode, blob)
    return files


@contextmanager
def blob_reader(repository: Repository, most: int) -> Iterator[ReadBlob]:
    """Gives a function from a blob's id to its first `most` bytes, or None if the clone lacks it."""
    with subprocess.Popen(
        ["git", "cat-file", "--batch"],
        cwd=repository.root,
        env=repository.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        requests, answers = process.stdin, process.stdout
        assert requests is not None
        assert answers is not None

        def read(blob: str) -> bytes | None:
            requests.write(blob.encode() + b"\n")
            requests.flush()
            header = answers.readline().split()
            if not header:
                raise GitError(f"git could not read object {blob}. Run `git fsck`, or fetch again.")
            if len(header) != 3:
                return None
            size = int(header[2])
            data = answers.read(min(size, most))
            unread = size - len(data) + 1
            while unread and (skipped := answers.read(min(unread, most))):
                unread -= len(skipped)
            return data

        yield read
