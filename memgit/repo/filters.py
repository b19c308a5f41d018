"""Files that git stores through a filter, such as Git LFS or git-crypt. Their blobs are not their content."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from memgit.errors import GitError, InputError
from memgit.repo.objects import ReadBlob, blob_reader, scratch_index, store_blobs
from memgit.repo.repository import Repository

_NO_DRIVER = ("unspecified", "unset", "set", "")
_ATTRIBUTE_FILES = ":(glob)**/.gitattributes"


class Filters:
    """By the attributes of the checkout and of `commit`. A file is filtered if either says so."""

    def __init__(self, repository: Repository, commit: str | None = None) -> None:
        self._repository, self._commit = repository, commit
        self._here: dict[str, str | None] = {}
        self._there: dict[str, str | None] = {}

    def of(self, paths: Iterable[str]) -> dict[str, str]:
        """Those of `paths` that are filtered, each with the name of its filter."""
        wanted = [*paths]
        if unknown := [path for path in wanted if path not in self._here]:
            self._here |= _drivers(self._repository, unknown)
            if self._commit and any(path.startswith(self._folders_that_differ) for path in unknown):
                with scratch_index(self._repository, self._commit) as (scratch, _):
                    self._there |= _drivers(scratch, unknown, "--cached")
        return {path: name for path in wanted if (name := self._here[path] or self._there.get(path))}

    def locked(self, paths: Iterable[str]) -> dict[str, str]:
        """Those whose filter this checkout cannot run, so that git would store them as plain text."""
        filtered = self.of(paths)
        return {path: name for path, name in filtered.items() if self._here[path] not in self._set_up}

    def read(self, path: str, blob: str, most: int) -> bytes | None:
        """The first `most` bytes of a filtered file, or None if its filter fails."""
        # A process for each, since `cat-file --batch` gives the size from before the filter.
        unattended = self._repository.with_environment(GIT_TERMINAL_PROMPT="0")
        try:
            return unattended.run("cat-file", "--filters", f"--path={path}", blob)[:most]
        except GitError:
            return None

    def store(self, files: dict[str, bytes]) -> dict[str, str]:
        """The id of each file's blob, made through its filter if it has one."""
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
        """Git's options to give up if a filter of `paths` fails, rather than store plain text."""
        names = sorted(set(self.of(paths).values()))
        return [part for name in names for part in ("-c", f"filter.{name}.required=true")]

    @cached_property
    def _folders_that_differ(self) -> tuple[str, ...]:
        """Those whose attributes are not the commit's, each with its last slash."""
        command = ("diff-index", "--name-only", "-z", str(self._commit), "--", _ATTRIBUTE_FILES)
        return tuple(path.removesuffix(".gitattributes") for path in self._repository.fields(*command))

    @cached_property
    def _set_up(self) -> set[str]:
        pattern = r"^filter\..*\.(clean|process)$"
        rows = (
            row.partition("\n")
            for row in self._repository.fields("config", "-z", "--get-regexp", pattern, ok=(0, 1))
        )
        return {key.removeprefix("filter.").rpartition(".")[0] for key, _, command in rows if command}


class FileReader:
    """Reads versions of files as a checkout would give them."""

    def __init__(
        self, filters: Filters, read: ReadBlob, attributes: "subprocess.Popen[bytes]", most: int
    ) -> None:
        self._filters, self._read, self._attributes, self._most = filters, read, attributes, most
        self._is_filtered: dict[str, bool] = {}

    def __call__(self, path: str, blob: str) -> bytes | None:
        """The first bytes of `path` at `blob`, or None if the clone lacks them or the filter fails."""
        if path not in self._is_filtered:
            self._is_filtered[path] = self._driver(path) not in _NO_DRIVER
        return self._filters.read(path, blob, self._most) if self._is_filtered[path] else self._read(blob)

    @property
    def met_locked_files(self) -> bool:
        return bool(self._filters.locked(path for path, found in self._is_filtered.items() if found))

    def _driver(self, path: str) -> str:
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
def file_reader(repository: Repository, most: int) -> Iterator[FileReader]:
    """Two processes serve all the files that have no filter. It gives the first `most` bytes of each."""
    with (
        blob_reader(repository, most) as read,
        subprocess.Popen(
            ["git", "check-attr", "-z", "--stdin", "filter"],
            bufsize=0,
            cwd=repository.root,
            env={**repository.environment, "GIT_FLUSH": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as attributes,
    ):
        yield FileReader(Filters(repository), read, attributes, most)


def locked_filter_message(name: str) -> str:
    """The cause and the remedy, for a file whose filter this checkout cannot run."""
    return (
        f"it belongs under the git filter `{name}`, which is not set up for it here. "
        "Pull the latest .gitattributes, and unlock the repository or install the filter"
    )


def _drivers(repository: Repository, paths: list[str], *flags: str) -> dict[str, str | None]:
    listing = os.fsencode("".join(f"{path}\0" for path in paths))
    answer = repository.run("check-attr", "-z", "--stdin", *flags, "filter", stdin=listing)
    names = os.fsdecode(answer).split("\0")[2::3]
    return {path: None if name in _NO_DRIVER else name for path, name in zip(paths, names, strict=True)}
