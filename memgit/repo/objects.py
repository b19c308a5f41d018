"""Reading and writing git's blobs and trees, without touching the user's files or index."""

import os
import subprocess
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from memgit.errors import GitError
from memgit.repo.repository import Repository, nul_terminated

REGULAR_FILE = "100644"
# This many ids fit in the smallest pipe, so asking never blocks while git waits for us to read.
_BATCH_SIZE = 60


class Blob(NamedTuple):
    """A file in a tree or in the index."""

    mode: str
    id: str

    @property
    def is_file(self) -> bool:
        """Whether it is a regular file, rather than a symlink or a submodule."""
        return self.mode.startswith("100")


TreeFiles = Mapping[str, Blob | None]
"""Files by path. None stands for a file that is not there."""
ReadBlob = Callable[[str], bytes | None]


def blob_id(data: bytes, like: str) -> str:
    """Return the id that git gives `data`, in the hash function that made the id `like`."""
    import hashlib  # Loading OpenSSL would slow a warm recall.

    algorithm = "sha256" if len(like) == 64 else "sha1"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def tree_of(repository: Repository, commit: str) -> str:
    return repository.text("rev-parse", f"{commit}^{{tree}}")


def empty_tree(repository: Repository) -> str:
    """Return the id of the tree with no files, which git knows without storing it."""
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
def blob_reader(repository: Repository, max_bytes: int) -> Iterator[ReadBlob]:
    """Yield a function from a blob's id to its first `max_bytes`, or to None if the clone lacks it."""
    with repository.start("cat-file", "--batch") as process:

        def read(blob: str) -> bytes | None:
            _request_blobs(process, [blob])
            return _receive_blob(process, blob, max_bytes)

        yield read


def read_blobs(repository: Repository, blobs: Sequence[str], max_bytes: int) -> list[bytes | None]:
    """Return what `blob_reader` would for each blob. Asking for many at once spares a wait for each."""
    contents = []
    with repository.start("cat-file", "--batch") as process:
        for start in range(0, len(blobs), _BATCH_SIZE):
            batch = blobs[start : start + _BATCH_SIZE]
            _request_blobs(process, batch)
            contents += [_receive_blob(process, blob, max_bytes) for blob in batch]
    return contents


def as_checked_out(repository: Repository, tree: str, paths: Collection[str]) -> dict[str, bytes]:
    """Return the bytes that a checkout of `tree` would write at `paths`."""
    if not paths:
        return {}
    with scratch_index(repository, tree) as (scratch, folder):
        scratch.run(
            "checkout-index", f"--prefix={folder}/files/", "-z", "--stdin", stdin=nul_terminated(paths)
        )
        return {path: (folder / "files" / path).read_bytes() for path in paths}


def store_blobs(repository: Repository, *contents: bytes) -> list[str]:
    """Store `contents` as they are, with one process for all, and return their ids."""
    with _temporary_files(contents) as files:
        listing = os.fsencode("".join(f"{file}\n" for file in files))
        return repository.text("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).split()


def tree_with(repository: Repository, start: str, files: TreeFiles) -> str:
    """Return the id of the tree of `start` with `files` put in or taken out."""
    with scratch_index(repository, start) as (scratch, _):
        scratch.run("update-index", "-z", "--index-info", stdin=index_rows(files, like=start))
        return scratch.text("write-tree", "--missing-ok")


def tree_from_disk(repository: Repository, start: str, paths: Collection[str], options: Sequence[str]) -> str:
    """Return the id of the tree of `start` with `paths` as `git add` would take them under `options`."""
    with scratch_index(repository, start) as (scratch, _):
        flags = ("--add", "--remove", "-z", "--stdin")
        scratch.run(
            *options, "-c", "core.safecrlf=false", "update-index", *flags, stdin=nul_terminated(paths)
        )
        return scratch.text("write-tree", "--missing-ok")


def merge_lines(repository: Repository, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return git's own three-way merge of a text file, or None if it is not clean."""
    with _temporary_files((ours, base, theirs)) as files:
        try:
            return repository.run("merge-file", "--stdout", *files)
        except GitError:
            return None


def index_rows(files: TreeFiles, like: str) -> bytes:
    """Return the input for `update-index -z --index-info`, in the hash function of the id `like`."""
    gone = Blob("0", "0" * len(like))
    return nul_terminated(f"{' '.join(blob or gone)}\t{path}" for path, blob in files.items())


@contextmanager
def scratch_index(repository: Repository, start: str) -> Iterator[tuple[Repository, Path]]:
    """Yield the repository with a temporary index that holds `start`, and a temporary folder."""
    with _temporary_folder() as folder:
        scratch = repository.with_environment(GIT_INDEX_FILE=f"{folder}/index")
        scratch.run("read-tree", start)
        yield scratch, Path(folder)


def _request_blobs(process: "subprocess.Popen[bytes]", blobs: Sequence[str]) -> None:
    assert process.stdin
    process.stdin.write("".join(f"{blob}\n" for blob in blobs).encode())
    process.stdin.flush()


def _receive_blob(process: "subprocess.Popen[bytes]", blob: str, max_bytes: int) -> bytes | None:
    assert process.stdout
    header = process.stdout.readline().split()
    if not header:
        raise GitError(f"git could not read object {blob}. Run `git fsck`, or fetch again.")
    if len(header) != 3:
        return None
    size = int(header[2])
    data = process.stdout.read(min(size, max_bytes))
    unread = size - len(data) + 1
    while unread and (skipped := process.stdout.read(min(unread, max_bytes))):
        unread -= len(skipped)
    return data


@contextmanager
def _temporary_files(contents: Sequence[bytes]) -> Iterator[list[str]]:
    with _temporary_folder() as folder:
        files = [f"{folder}/{number}" for number in range(len(contents))]
        for file, data in zip(files, contents, strict=True):
            Path(file).write_bytes(data)
        yield files


def _temporary_folder() -> AbstractContextManager[str]:
    import tempfile  # A warm recall writes nothing.

    return tempfile.TemporaryDirectory(prefix="memgit-")
