"""Files that git stores through a filter, such as Git LFS or git-crypt. Their blobs are not their content."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from memgit.errors import GitError, InputError
from memgit.repo.objects import ReadBlob, blob_reader, scratch_index, store_blobs
from memgit.repo.repository import Repository, nul_terminated

_NO_FILTER = ("unspecified", "unset", "set", "")
_ATTRIBUTE_FILES = ":(glob)**/.gitattributes"


class Filters:
    """Tells which files are filtered, by the attributes of the checkout or else of `commit`."""

    def __init__(self, repository: Repository, commit: str | None = None) -> None:
        self._repository, self._commit = repository, commit
        self._in_checkout: dict[str, str | None] = {}
        self._in_commit: dict[str, str | None] = {}

    def of(self, paths: Iterable[str]) -> dict[str, str]:
        """Return those of `paths` that are filtered, each with the name of its filter."""
        wanted = [*paths]
        if unknown := [path for path in wanted if path not in self._in_checkout]:
            self._in_checkout |= _filter_names(self._repository, unknown)
            if self._commit and any(path.startswith(self._folders_that_differ) for path in unknown):
                with scratch_index(self._repository, self._commit) as (scratch, _):
                    self._in_commit |= _filter_names(scratch, unknown, "--cached")
        names = {path: self._in_checkout[path] or self._in_commit.get(path) for path in wanted}
        return {path: name for path, name in names.items() if name}

    def locked(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the filtered paths whose filter is not set up here, which git would store as plain text."""
        filtered = self.of(paths)
        return {
            path: name for path, name in filtered.items() if self._in_checkout[path] not in self._configured
        }

    def read(self, path: str, blob: str, max_bytes: int) -> bytes | None:
        """Return the first `max_bytes` of a filtered file, or None if its filter fails."""
        # A process for each, since `cat-file --batch` gives the size from before the filter.
        unattended = self._repository.with_environment(GIT_TERMINAL_PROMPT="0")
        try:
            return unattended.run("cat-file", "--filters", f"--path={path}", blob)[:max_bytes]
        except GitError:
            return None

    def store(self, files: dict[str, bytes]) -> dict[str, str]:
        """Store each file, through its filter if it has one, and return the ids of the blobs."""
        for path, name in self.locked(files).items():
            raise InputError(f"Cannot write {path}: {locked_filter_message(name)}.")
        filtered = self.of(files)
        plain = [path for path in files if path not in filtered]
        blobs = dict(zip(plain, store_blobs(self._repository, *map(files.__getitem__, plain)), strict=True))
        for path in filtered:
            command = ("hash-object", "-w", f"--path={path}", "--stdin")
            blobs[path] = self._repository.text(*self.strict_options([path]), *command, stdin=files[path])
        return blobs

    def strict_options(self, paths: Iterable[str]) -> list[str]:
        """Return the options that make git fail, rather than store plain text, if a filter fails."""
        names = sorted(set(self.of(paths).values()))
        return [part for name in names for part in ("-c", f"filter.{name}.required=true")]

    @cached_property
    def _folders_that_differ(self) -> tuple[str, ...]:
        """The folders whose .gitattributes is not the commit's, each with its last slash."""
        command = ("diff-index", "--name-only", "-z", str(self._commit), "--", _ATTRIBUTE_FILES)
        return tuple(path.removesuffix(".gitattributes") for path in self._repository.fields(*command))

    @cached_property
    def _configured(self) -> set[str]:
        """The names of the filters that git's config gives a command for."""
        pattern = r"^filter\..*\.(clean|process)$"
        rows = (
            row.partition("\n")
            for row in self._repository.fields("config", "-z", "--get-regexp", pattern, ok=(0, 1))
        )
        return {key.removeprefix("filter.").rpartition(".")[0] for key, _, command in rows if command}


class FileReader:
    """Reads versions of files as a checkout would give them."""

    def __init__(
        self, filters: Filters, read: ReadBlob, attributes: "subprocess.Popen[bytes]", max_bytes: int
    ) -> None:
        self._filters, self._read, self._attributes, self._max_bytes = filters, read, attributes, max_bytes
        self._is_filtered: dict[str, bool] = {}

    def __call__(self, path: str, blob: str) -> bytes | None:
        """Return the content of `path` at `blob`, or None if the clone lacks it or its filter fails."""
        if path not in self._is_filtered:
            self._is_filtered[path] = self._filter_attribute(path) not in _NO_FILTER
        if self._is_filtered[path]:
            return self._filters.read(path, blob, self._max_bytes)
        return self._read(blob)

    @property
    def met_locked_files(self) -> bool:
        """Whether it was asked for a file whose filter is not set up here."""
        return bool(self._filters.locked(path for path, found in self._is_filtered.items() if found))

    def _filter_attribute(self, path: str) -> str:
        process = self._attributes
        assert process.stdin
        assert process.stdout
        process.stdin.write(os.fsencode(path) + b"\0")
        answer = b""
        while answer.count(b"\0") < 3:
            if not (more := process.stdout.read(4096)):
                raise GitError(f"git could not read the attributes of {path}. Check .gitattributes.")
            answer += more
        return os.fsdecode(answer.split(b"\0")[2])


@contextmanager
def file_reader(repository: Repository, max_bytes: int) -> Iterator[FileReader]:
    """Yield a reader of the first `max_bytes` of files. Two processes serve all that have no filter."""
    unbuffered = repository.with_environment(GIT_FLUSH="1")
    with (
        blob_reader(repository, max_bytes) as read,
        unbuffered.start("check-attr", "-z", "--stdin", "filter", bufsize=0) as attributes,
    ):
        yield FileReader(Filters(repository), read, attributes, max_bytes)


def locked_filter_message(name: str) -> str:
    """Return the cause and the remedy, for a file whose filter this checkout cannot run."""
    return (
        f"it belongs under the git filter `{name}`, which is not set up for it here. "
        "Pull the latest .gitattributes, and unlock the repository or install the filter"
    )


def _filter_names(repository: Repository, paths: list[str], *flags: str) -> dict[str, str | None]:
    answer = repository.run("check-attr", "-z", "--stdin", *flags, "filter", stdin=nul_terminated(paths))
    names = os.fsdecode(answer).split("\0")[2::3]
    return {path: None if name in _NO_FILTER else name for path, name in zip(paths, names, strict=True)}
