"""Listing and reading files in commits and in the index."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from memgit.errors import GitError
from memgit.repo.repository import Repository

ReadBlob = Callable[[str], bytes | None]

REGULAR_FILE = "100644"

# This many ids fit in the smallest pipe, so asking never blocks while git waits for us to read.
_PIPEFUL = 60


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


def tree_of(repository: Repository, commit: str) -> str:
    return repository.text("rev-parse", f"{commit}^{{tree}}")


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
    with _cat_file(repository) as process:

        def read(blob: str) -> bytes | None:
            _ask(process, [blob])
            return _answer(process, blob, most)

        yield read


def read_blobs(repository: Repository, blobs: Sequence[str], most: int) -> list[bytes | None]:
    """As `blob_reader`, but asking for many at once, which spares a wait for each."""
    contents = []
    with _cat_file(repository) as process:
        for start in range(0, len(blobs), _PIPEFUL):
            batch = blobs[start : start + _PIPEFUL]
            _ask(process, batch)
            contents += [_answer(process, blob, most) for blob in batch]
    return contents


def _ask(process: "subprocess.Popen[bytes]", blobs: Sequence[str]) -> None:
    assert process.stdin
    process.stdin.write("".join(f"{blob}\n" for blob in blobs).encode())
    process.stdin.flush()


def _cat_file(repository: Repository) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["git", "cat-file", "--batch"],
        cwd=repository.root,
        env=repository.environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )


def _answer(process: "subprocess.Popen[bytes]", blob: str, most: int) -> bytes | None:
    assert process.stdout
    header = process.stdout.readline().split()
    if not header:
        raise GitError(f"git could not read object {blob}. Run `git fsck`, or fetch again.")
    if len(header) != 3:
        return None
    size = int(header[2])
    data = process.stdout.read(min(size, most))
    unread = size - len(data) + 1
    while unread and (skipped := process.stdout.read(min(unread, most))):
        unread -= len(skipped)
    return data
