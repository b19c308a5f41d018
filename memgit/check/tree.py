"""The repository's paths: which exist, which were deleted, and where those were moved to."""

import json
import os
import posixpath
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from memgit.errors import ServiceError
from memgit.files import write_atomically
from memgit.language.references import expand_braces
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Staged, WorkingTree
from memgit.repo.log import (
    FileChange,
    State,
    Uncommitted,
    changed_files,
    deletions,
    merge_base,
    renamed_files,
    tracked_paths,
)
from memgit.repo.objects import blob_id
from memgit.repo.repository import Repository

_CACHE_FILE = "deletions-1.json"
_MAX_STARS = 8
_MAX_COMPARED = 200
_MAX_HOPS = 20


class Deletion(NamedTuple):
    """The last deletion of a file, or of a file in a folder."""

    path: str
    commit: str | None
    """None if the deletion is not committed."""
    day: date
    is_folder: bool = False


class Tree:
    """The repository's files at the memory's snapshot, looked up in the ways that memory may name them.

    They include the tracked files that a sparse checkout lacks and, in a working tree, untracked ones.
    """

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    @property
    def state(self) -> State:
        """The commit, the index or the working tree: what to ask git about."""
        snapshot = self.memory.snapshot
        if isinstance(snapshot, WorkingTree):
            return Uncommitted.WORKING_TREE
        if isinstance(snapshot, Staged) or snapshot.commit is None:
            return Uncommitted.INDEX
        return snapshot.commit

    @cached_property
    def files(self) -> list[str]:
        tracked = tracked_paths(self.memory.repository, self.state)
        return sorted([*filterfalse(self.deleted.__contains__, tracked), *self.memory.versions])

    @cached_property
    def changes(self) -> list[FileChange]:
        """The changes that are not committed yet."""
        head = self.memory.snapshot.commit
        return [] if head == self.state else changed_files(self.memory.repository, head, self.state)

    @cached_property
    def deleted(self) -> set[str]:
        return {change.path for change in self.changes if not change.new}

    @cached_property
    def deletions(self) -> "Deletions":
        """Every deletion in history, and the uncommitted ones."""
        known = Deletions.at(self.memory.repository, self.memory.snapshot.commit)
        known.add(self.deleted, None, self.memory.today)
        return known

    def has(self, path: str) -> bool:
        """Whether `path` is a file or a folder, or lies behind a symlink or in a submodule."""
        ancestors = (path[: slash.start()] for slash in re.finditer("/|$", path))
        if any(self._first_from(place) == place for place in ancestors):
            return True
        if self.state is Uncommitted.WORKING_TREE and _has_content(self.memory.repository.root / path):
            return True
        return self._first_from(f"{path}/").startswith(f"{path}/")

    def ending_in(self, ending: str, within: str = "") -> list[str]:
        """The files and folders under `within` whose paths end so."""
        wanted, listing, found = f"/{posixpath.normpath(ending)}/", self._listing, dict[str, None]()
        position = listing.find(wanted)
        while position >= 0:
            found[listing[listing.rfind("\0", 0, position) + 2 : position + len(wanted) - 1]] = None
            position = listing.find(wanted, position + 1)
        return [path for path in found if not within or path.startswith(f"{within}/")]

    def has_page(self, name: str) -> bool:
        """Whether a wikilink to `name` finds a markdown file, by its name or by its frontmatter's."""
        return page_name(name) in self._pages

    def _first_from(self, path: str) -> str:
        """The first file that is `path` or sorts after it."""
        position = bisect_left(self.files, path)
        return self.files[position] if position < len(self.files) else ""

    @cached_property
    def _listing(self) -> str:
        """All paths as one text, which is quicker to search than a list."""
        return "\0/" + "/\0/".join(self.files) + "/"

    @cached_property
    def _pages(self) -> set[str]:
        titles = [document.frontmatter.field("name") for document in self.memory.documents.values()]
        return set(map(page_name, [*titles, *(path for path in self.files if path.endswith(".md"))]))


@dataclass
class Deletions:
    """Every path that a commit has deleted. It is cached, since a large history takes a while to read."""

    tip: str | None = None
    commits: list[tuple[str | None, str]] = field(default_factory=list)
    folders: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each folder, the names that it lost, each with its position in `commits`."""

    @classmethod
    def at(cls, repository: Repository, tip: str | None) -> "Deletions":
        """The deletions up to the commit `tip`."""
        if tip is None:
            return cls()
        known = cls._cached(repository)
        if known.tip == tip:
            return known
        if known.tip and merge_base(repository, known.tip, tip) != known.tip:
            known = cls()
        for commit, day, paths in deletions(repository, known.tip, tip):
            known.add(paths, commit, day)
        known.tip = tip
        if not repository.is_shallow:  # Its past grows with a fetch.
            with suppress(ServiceError):
                write_atomically(repository.cache_dir / _CACHE_FILE, json.dumps(vars(known)).encode())
        return known

    def add(self, paths: Collection[str], commit: str | None, day: date) -> None:
        self.commits.append((commit, day.isoformat()))
        for path in paths:
            folder, _, name = path.rpartition("/")
            self.folders.setdefault(folder, {})[name] = len(self.commits) - 1

    def file(self, path: str) -> Deletion | None:
        folder, _, name = path.rpartition("/")
        position = self.folders.get(folder, {}).get(name)
        return None if position is None else self._deletion(path, position)

    def folder(self, path: str) -> Deletion | None:
        return next(iter(self._folders_among({path})), None)

    def files_named(self, names: set[str]) -> list[Deletion]:
        return [
            self._deletion(posixpath.join(folder, name), lost[name])
            for folder, lost in self.folders.items()
            for name in sorted(names.intersection(lost))
        ]

    def names(self) -> set[str]:
        return set().union(*self.folders.values())

    def among(self, paths: set[str]) -> dict[str, Deletion]:
        """The deletions of those of `paths` that were files or folders."""
        found = [*self._folders_among(paths), *filter(None, map(self.file, paths))] if paths else []
        return {deletion.path: deletion for deletion in found}

    def matching(self, patterns: Sequence[str]) -> list[Deletion]:
        """The files that the patterns match, in the order of their deletion."""
        lost = {posixpath.join(f, name): n for f, names in self.folders.items() for name, n in names.items()}
        matched = sorted(matching(patterns, lost), key=lost.__getitem__)
        return [self._deletion(path, lost[path]) for path in matched]

    def _folders_among(self, paths: set[str]) -> list[Deletion]:
        """Those of `paths` that are folders which lost a file, at any depth."""
        latest: dict[str, int] = {}
        tops = {path.partition("/")[0] for path in paths}
        for folder, lost in self.folders.items():
            while folder and folder.partition("/")[0] in tops:
                if folder in paths:
                    latest[folder] = max(latest.get(folder, 0), *lost.values())
                folder = folder.rpartition("/")[0]
        return [self._deletion(path, position)._replace(is_folder=True) for path, position in latest.items()]

    def _deletion(self, path: str, position: int) -> Deletion:
        commit, day = self.commits[position]
        return Deletion(path, commit, date.fromisoformat(day))

    @classmethod
    def _cached(cls, repository: Repository) -> "Deletions":
        try:
            return cls(**json.loads((repository.cache_dir / _CACHE_FILE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()


class Renames:
    """Where deleted files and folders were moved to."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self._deletions = tree, tree.deletions
        self._by_commit: dict[str | None, _CommitRenames] = {}

    def present_path(self, deletion: Deletion) -> str | None:
        """Where a deleted file or folder is now, if it was renamed to a path that is still there."""
        return next(filter(self._tree.has, self._destinations(deletion)), None)

    def pattern(self, written: str, deleted: Sequence[Deletion]) -> str | None:
        """The pattern, rewritten for the folder to which all of its last files went."""
        start = posixpath.dirname(re.split(r"[*{]", posixpath.normpath(written))[0])
        last = [deletion for deletion in deleted if deletion.commit == deleted[-1].commit][:_MAX_COMPARED]
        moved = {deletion.path: self.present_path(deletion) or "" for deletion in last}
        tails = {new: "/" + old.partition(f"{start}/")[2] for old, new in moved.items()}
        folders = {new.removesuffix(tail) if new.endswith(tail) else "" for new, tail in tails.items()}
        if len(folders) > 1 or not (folder := folders.pop()):
            return None
        return folder + posixpath.normpath(written).removeprefix(start)

    def _destinations(self, deletion: Deletion) -> Iterator[str]:
        """The paths that a deleted file or folder was renamed to, one after another."""
        for _ in range(_MAX_HOPS):
            renames = self._renames_in(deletion.commit)
            path = renames.folder(deletion.path) if deletion.is_folder else renames.file(deletion.path)
            if not path:
                return
            yield path
            later = self._deletions.folder(path) if deletion.is_folder else self._deletions.file(path)
            if not later or later.commit == deletion.commit:
                return
            deletion = later

    def _renames_in(self, commit: str | None) -> "_CommitRenames":
        if commit not in self._by_commit:
            repository, state = self._tree.memory.repository, commit or self._tree.state
            base = f"{commit}^" if commit else "HEAD"
            changes = changed_files(repository, base, state) if commit else self._tree.changes
            self._by_commit[commit] = _CommitRenames(repository, base, state, changes)
        return self._by_commit[commit]


class _CommitRenames:
    """The renames of one commit. Git's detection over a whole tree is slow, and fails in partial clones."""

    def __init__(self, repository: Repository, base: str, state: State, changes: list[FileChange]) -> None:
        self._repository, self._base, self._state = repository, base, state
        self._deleted = {change.path: change.old for change in changes if change.old and not change.new}
        self._added: dict[str, list[str]] = defaultdict(list)
        for change in changes:
            if change.new and not change.old:
                self._added[change.new].append(change.path)
        self.file, self.folder = cache(self._file), cache(self._folder)

    def _folder(self, path: str) -> str | None:
        """The folder to which most of its files went under the same names."""
        inside = [old for old in self._deleted if old.startswith(f"{path}/")][:_MAX_COMPARED]
        tails = {old: old[len(path) :] for old in inside}
        folders = Counter(
            new.removesuffix(tail)
            for old, tail in tails.items()
            if (new := self.file(old) or "").endswith(tail)
        )
        return next((folder for folder, files in folders.most_common(1) if files * 2 > len(inside)), None)

    def _file(self, path: str) -> str | None:
        """The added file with the deleted one's content or, failing that, the one that git finds similar."""
        if path not in self._deleted:
            return None
        blob, name = self._deleted[path], posixpath.basename(path)
        if copies := self._added.get(blob):
            namesakes = [copy for copy in copies if posixpath.basename(copy) == name]
            likely = namesakes or ([] if blob == blob_id(b"", blob) else copies)
            return likely[0] if len(likely) == 1 else None
        moved = set(self._deleted.values())
        new_files = [new for added, paths in self._added.items() if added not in moved for new in paths]
        for ending in (f"/{name}", posixpath.splitext(name)[1]):
            candidates = [new for new in new_files if f"/{new}".endswith(ending)]
            if not 0 < len(candidates) <= _MAX_COMPARED:
                continue
            if found := renamed_files(self._repository, self._base, self._state, [path, *candidates]):
                return found.get(path)
        return None


def describe_change(commit: str | None, day: date) -> str:
    """When something happened, such as "in 1a2b3c4 on 2026-03-01" or, with no commit, "in this change"."""
    return f"in {commit[:7]} on {day}" if commit else "in this change"


def matching(patterns: Sequence[str], paths: Iterable[str]) -> list[str]:
    """Those of `paths` that a pattern matches, itself or by a folder. Brackets are letters, as in routes."""
    from pathspec import GitIgnoreSpec  # Few commits touch an entry with a pattern.

    globs = [glob for pattern in patterns for glob in expand_braces(pattern)]
    globs = [glob for glob in globs if glob.count("*") <= _MAX_STARS]
    spec = GitIgnoreSpec.from_lines("/" + re.sub(r"([\[\]?\\])", r"\\\1", glob) for glob in globs)
    parts = {max(re.split(r"/?\*+/?", glob), key=len) for glob in globs}
    likely = dict.fromkeys(path for path in paths for part in parts if part in path)
    return list(filter(spec.match_file, likely))


def page_name(path: str) -> str:
    """A file's name as wikilinks match it: without its folder, case or kind of separator."""
    return re.sub("[-_ ]+", "-", posixpath.basename(path).lower().removesuffix(".md"))


def _has_content(place: Path) -> bool:
    """Whether it is a file, or a folder with a file in it. No clone will have an empty folder."""
    return any(files for _, _, files in os.walk(place)) if os.path.isdir(place) else os.path.lexists(place)
