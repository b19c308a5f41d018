"""A repository's files at one moment: in the working tree, the index or a commit."""

import json
import os
import posixpath
import stat
import time
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TYPE_CHECKING

from memgit.errors import ServiceError
from memgit.memory.config import CONFIG_FILE
from memgit.memory.layout import BOOKKEEPING, QUESTIONS, SKILLS_LOCK, Scope, agents_scope
from memgit.memory.text import MAX_FILE_BYTES, READ_BYTES, warn_skipped
from memgit.repo.objects import REGULAR_FILE, Blob, blob_id, committed_files, read_blobs, staged_files
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.repo.filters import Filters

_USUAL_SCOPE = agents_scope()._replace(
    deep=(*agents_scope().deep, *BOOKKEEPING.deep, *QUESTIONS.deep),
    files=(*agents_scope().files, CONFIG_FILE, SKILLS_LOCK, *BOOKKEEPING.files),
)
_FIND_CACHE_FILE = "tracked.json"
_SKIPPED_FOLDERS = (".git", "node_modules", ".venv")
# File times tick coarsely, so a file this young could change again and keep its time.
_SETTLING_NS = 50_000_000


class Snapshot(ABC):
    """The files of a repository at one moment, to list and to read."""

    def __init__(self, repository: Repository, commit: str | None, *, public: bool) -> None:
        self.repository = repository
        self.commit = commit
        """The commit whose history leads up to these files; None before the first."""
        self.public = public
        """Whether its memory may be quoted in a commit, a pull request, a page or a model's brief."""

    @cached_property
    def filters(self) -> "Filters":
        from memgit.repo.filters import Filters  # A warm recall needs none.

        return Filters(self.repository, self.commit)

    def withheld(self, paths: Iterable[str]) -> dict[str, str]:
        """Return those of `paths` that it must not show, each with the git filter that may encrypt it."""
        return self.filters.of(paths) if self.public else {}

    @abstractmethod
    def list(self, scope: Scope) -> dict[str, str]:
        """Return the regular files in `scope`, each with a version that changes when its content does."""

    @abstractmethod
    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Return the content of files that `list` gave. An unreadable one is left out, with a warning."""

    @abstractmethod
    def tracked(self, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
        """Return everything that git tracks here, memory or not."""

    def find(self, patterns: tuple[str, ...]) -> Sequence[str]:
        """Return the tracked paths that match, as for `Scope.tracked`. It is quick enough for any command."""
        return Scope(tracked=patterns).among(self.tracked(patterns))

    def read_scope(self, scope: Scope) -> dict[str, bytes]:
        return self.read(sorted(self.list(scope)))


class _StoredInGit(Snapshot):
    """A snapshot whose files are git's blobs."""

    def __init__(self, repository: Repository, commit: str | None, *, public: bool) -> None:
        super().__init__(repository, commit, public=public)
        self._blobs: dict[str, str] = {}

    @cached_property
    def _usual_files(self) -> dict[str, Blob]:
        """The files of all the usual scopes, listed once: each listing is a pass over an index or tree."""
        return self.tracked(_USUAL_SCOPE.wide_pathspecs)

    def _tracked_in(self, scope: Scope) -> dict[str, Blob]:
        if set(scope.wide_pathspecs) <= set(_USUAL_SCOPE.wide_pathspecs):
            return {path: self._usual_files[path] for path in scope.among(self._usual_files)}
        return self.tracked(scope.pathspecs)

    def find(self, patterns: tuple[str, ...]) -> Sequence[str]:
        return [*self._tracked_in(Scope(tracked=patterns))]

    def list(self, scope: Scope) -> dict[str, str]:
        files = self._tracked_in(scope)
        found = {path: blob.id for path, blob in files.items() if blob.is_file}
        self._blobs |= found
        return found

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        contents: dict[str, bytes] = {}
        if not (wanted := [*paths]):
            return contents
        blobs, filtered = [self._blobs[path] for path in wanted], self.filters.of(wanted)
        for path, data in zip(wanted, read_blobs(self.repository, blobs, READ_BYTES), strict=True):
            if path in filtered and (data := self.filters.read(path, self._blobs[path], READ_BYTES)) is None:
                warn_skipped(
                    path, f"its git filter `{filtered[path]}` failed. Check that it can be checked out"
                )
            elif data is None:
                warn_skipped(path, "this clone lacks its content. Run `git fetch --refetch`")
            else:
                contents[path] = data
        return contents


class Revision(_StoredInGit):
    """The files of a commit."""

    commit: str

    def __init__(self, repository: Repository, revision: str = "HEAD", *, public: bool = True) -> None:
        super().__init__(repository, repository.resolve(revision), public=public)

    def tracked(self, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
        return committed_files(self.repository, self.commit, pathspecs)


class Staged(_StoredInGit):
    """The files in git's index."""

    def __init__(self, repository: Repository) -> None:
        super().__init__(repository, repository.find("HEAD"), public=False)

    def tracked(self, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
        return staged_files(self.repository, pathspecs)


class Overlay(Snapshot):
    """Another snapshot with some files written or, where the content is None, deleted."""

    def __init__(self, base: Snapshot, files: Mapping[str, bytes | None]) -> None:
        super().__init__(base.repository, base.commit, public=base.public)
        self.filters = base.filters
        self._base, self._files = base, files

    def list(self, scope: Scope) -> dict[str, str]:
        kept = {path: version for path, version in self._base.list(scope).items() if path not in self._files}
        return kept | {path: self._written[path].id for path in scope.among(self._written)}

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        wanted = [*paths]
        written = {path: data for path in wanted if (data := self._files.get(path)) is not None}
        return self._base.read(path for path in wanted if path not in self._files) | written

    def tracked(self, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
        kept = {path: blob for path, blob in self._base.tracked(pathspecs).items() if path not in self._files}
        return kept | self._written

    @cached_property
    def _written(self) -> dict[str, Blob]:
        like = self.commit or ""
        written = {path: data for path, data in self._files.items() if data is not None}
        return {path: Blob(REGULAR_FILE, blob_id(data, like)) for path, data in written.items()}


class WorkingTree(Snapshot):
    """The files on disk, even untracked and ignored ones.

    It never follows a symlink or enters another repository.
    """

    def __init__(self, repository: Repository, *, public: bool = False) -> None:
        super().__init__(repository, repository.find("HEAD"), public=public)
        self._root = str(repository.root)

    def list(self, scope: Scope) -> dict[str, str]:
        # As in git's listings, a folder matches in any case and a file only in its own, on any disk.
        names = _DiskNames(self._root)
        shallow, deep = names.in_any_case(scope.shallow), names.in_any_case(scope.deep)
        files = filter(names.is_exact, scope.files)
        candidates = [path for path in (*files, *deep) if path and self._is_direct(path)]
        for folder in filter(self._is_direct, shallow):
            candidates += [path for path in self._walk(folder, deep=False) if path.lower().endswith(".md")]
        for folder in filter(self._is_direct, deep):
            candidates += self._walk(folder, deep=True)
        if scope.tracked:
            has_no_symlink = cache(self._has_no_symlink)
            candidates += (path for path in self.find(scope.tracked) if has_no_symlink(os.path.dirname(path)))
        return {path: version for path in candidates if (version := self._version(path))}

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        contents = {}
        for path in paths:
            try:
                with open(f"{self._root}/{path}", "rb") as stream:
                    size = os.fstat(stream.fileno()).st_size
                    contents[path] = stream.read(READ_BYTES if size > MAX_FILE_BYTES else -1)
            except FileNotFoundError:
                continue  # Deleted since it was listed.
            except OSError as error:
                warn_skipped(path, f"{error.strerror}. Check its permissions")
        return contents

    def tracked(self, pathspecs: Sequence[str] = ()) -> dict[str, Blob]:
        return staged_files(self.repository, pathspecs)

    def find(self, patterns: tuple[str, ...]) -> Sequence[str]:
        """Return the matching paths, from a cache that holds until git's index changes.

        Git reads all of a large index to answer.
        """
        repository, key = self.repository, "\0".join(patterns)
        try:
            status = os.stat(repository.environment.get("GIT_INDEX_FILE") or repository.git_dir / "index")
        except OSError:
            return []
        version = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        file, found = repository.cache_dir / _FIND_CACHE_FILE, dict[str, Sequence[str]]()
        with suppress(OSError, ValueError, TypeError):
            cached_version, stored = json.loads(file.read_bytes())
            found |= stored if cached_version == version else {}
        if key not in found:
            from memgit.files import write_atomically

            found[key] = super().find(patterns)
            with suppress(ServiceError):
                write_atomically(file, json.dumps([version, found]).encode())
        return found[key]

    def _has_no_symlink(self, folder: str) -> bool:
        """Return what `_is_direct` does, but with no warning, and quickly for many folders."""
        if not folder:
            return True
        return not os.path.islink(f"{self._root}/{folder}") and self._has_no_symlink(os.path.dirname(folder))

    def _is_direct(self, path: str) -> bool:
        """Return whether `path` is reached without a symlink. Warn if one leads outside the repository."""
        full = os.path.normpath(f"{self._root}/{path}")
        real = os.path.realpath(full)
        if not (real + os.sep).startswith(self._root + os.sep):
            warn_skipped(path, "it is a link that leads outside the repository. Move the real file in")
            return False
        return real == full

    def _walk(self, folder: str, *, deep: bool) -> Iterator[str]:
        try:
            children = [*os.scandir(f"{self._root}/{folder}")]
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            warn_skipped(folder, f"{error.strerror}. Check its permissions")
            return
        for child in children:
            path = f"{folder}/{child.name}" if folder else child.name
            if child.is_symlink():
                if path.lower().endswith(".md"):
                    self._is_direct(path)
            elif not child.is_dir():
                yield path
            elif deep and child.name not in _SKIPPED_FOLDERS and not os.path.lexists(f"{child.path}/.git"):
                yield from self._walk(path, deep=True)

    def _version(self, path: str) -> str | None:
        """Return a text that changes when the file does, or None if it is not a regular file."""
        try:
            status = os.lstat(f"{self._root}/{path}")
        except (OSError, ValueError):
            return None
        if not stat.S_ISREG(status.st_mode):
            return None
        now = time.time_ns()
        unsettled = f" {now}" if 0 <= now - status.st_ctime_ns < _SETTLING_NS else ""
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}{unsettled}"


class _DiskNames:
    """Tells how paths are spelt on disk, which opening them cannot, since some disks ignore case.

    It reads each folder once, so keep it for one listing only.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._folders: dict[str, dict[str, list[str]]] = {}

    def in_any_case(self, paths: Iterable[str]) -> list[str]:
        """Return the paths that exist and differ from one of `paths` in case at most."""
        return [found for path in paths for found in self._matching(path)]

    def is_exact(self, path: str) -> bool:
        return _nfc(path) in map(_nfc, self._matching(path))

    def _matching(self, path: str) -> list[str]:
        found = [""]
        for part in filter(None, _nfc(path).lower().split("/")):
            found = [posixpath.join(folder, name) for folder in found for name in self._names(folder, part)]
        return found

    def _names(self, folder: str, lower: str) -> list[str]:
        if folder not in self._folders:
            self._folders[folder] = {}
            with suppress(OSError):
                for name in sorted(os.listdir(f"{self._root}/{folder}")):
                    self._folders[folder].setdefault(_nfc(name).lower(), []).append(name)
        return self._folders[folder].get(lower, [])


def _nfc(name: str) -> str:
    """Return the name with its accents composed. macOS also finds it if they are stored in another form."""
    return unicodedata.normalize("NFC", name)
