"""Reading and writing git's blobs and trees, without touching the user's files or index."""

import os
import subprocess
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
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


TreeFiles = Mapping[str, Blob | None]
"""Files by path. None stands for a file that is not there."""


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
    with _temporary_folder() as folder:
        scratch = repository.with_environment(GIT_INDEX_FILE=f"{folder}/index")
        scratch.run("read-tree", start)
        yield scratch, Path(folder)


@contextmanager
def _as_files(contents: Sequence[bytes]) -> Iterator[list[str]]:
    with _temporary_folder() as folder:
        files = [f"{folder}/{number}" for number in range(len(contents))]
        for file, data in zip(files, contents, strict=True):
            Path(file).write_bytes(data)
        yield files


def _listing(rows: Collection[str]) -> bytes:
    return os.fsencode("".join(f"{row}\0" for row in rows))


def _temporary_folder() -> AbstractContextManager[str]:
    import tempfile  # A warm recall writes nothing.

    return tempfile.TemporaryDirectory(prefix="memgit-")
