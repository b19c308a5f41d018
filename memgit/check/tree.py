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
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from memgit.errors import ServiceError
from memgit.files import write_atomically
from memgit.language.references import expand_braces
from memgit.lazy import regex
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Staged, WorkingTree
from memgit.repo.changes import State, Uncommitted, changed_files, deletions, renamed_files, tracked_paths
from memgit.repo.log import FileChange, merge_base
from memgit.repo.objects import blob_id
from memgit.repo.repository import Repository

_CACHE = "deletions-1.json"
_MOST_STARS = 8


class Deletion(NamedTuple):
    """The last deletion of a file, or of a file in a folder."""

    path: str
    commit: str | None
    """None if the deletion is not committed."""
    day: date
    is_folder: bool = False


def matching(patterns: Sequence[str], paths: Iterable[str]) -> list[str]:
    """Those of `paths` that a pattern matches, itself or by a folder. Brackets are letters, as in routes."""
    from pathspec import GitIgnoreSpec  # Few commits touch an entry with a pattern.

    globs = [
        glob for pattern in patterns for glob in expand_braces(pattern) if glob.count("*") <= _MOST_STARS
    ]
    spec = GitIgnoreSpec.from_lines("/" + re.sub(r"([\[\]?\\])", r"\\\1", glob) for glob in globs)
    parts = {max(re.split(r"/?\*+/?", glob), key=len) for glob in globs}
    likely = dict.fromkeys(path for path in paths for part in parts if part in path)
    return list(filter(spec.match_file, likely))


@dataclass
class Deletions:
    tip: str | None = None
    commits: list[tuple[str | None, str]] = field(default_factory=list)
    folders: dict[str, dict[str, int]] = field(default_factory=dict)
    """For each folder, the names that it lost, each with its position in `commits`."""

    @classmethod
    def at(cls, repository: Repository, tip: str | None) -> "Deletions":
        if tip is None:
            return cls()
        graveyard = cls._cached(repository)
        if graveyard.tip == tip:
            return graveyard
        if graveyard.tip and merge_base(repository, graveyard.tip, tip) != graveyard.tip:
            graveyard = cls()
        for commit, day, paths in deletions(repository, graveyard.tip, tip):
            graveyard.bury(paths, commit, day)
        graveyard.tip = tip
        if not repository.is_shallow:  # Its past grows with a fetch.
            with suppress(ServiceError):
                write_atomically(repository.cache_dir / _CACHE, json.dumps(vars(graveyard)).encode())
        return graveyard

    def bury(self, paths: Collection[str], commit: str | None, day: date) -> None:
        self.commits.append((commit, day.isoformat()))
        for path in paths:
            folder, _, name = path.rpartition("/")
            self.folders.setdefault(folder, {})[name] = len(self.commits) - 1

    def file(self, path: str) -> Deletion | None:
        folder, _, name = path.rpartition("/")
        position = self.folders.get(folder, {}).get(name)
        return None if position is None else self._grave(path, position)

    def files_named(self, names: set[str]) -> list[Deletion]:
        return [
            self._grave(posixpath.join(folder, name), lost[name])
            for folder, lost in self.folders.items()
            for name in sorted(names.intersection(lost))
        ]

    def names(self) -> set[str]:
        return set().union(*self.folders.values())

    def among(self, paths: set[str]) -> dict[str, Deletion]:
        """Those of `paths` that were files or folders."""
        graves = [*self.folders_among(paths), *filter(None, map(self.file, paths))] if paths else []
        return {grave.path: grave for grave in graves}

    def matching(self, patterns: Sequence[str]) -> list[Deletion]:
        """The files that the patterns match, in the order of their deletion."""
        lost = {posixpath.join(f, name): n for f, names in self.folders.items() for name, n in names.items()}
        return [
            self._grave(path, lost[path]) for path in sorted(matching(patterns, lost), key=lost.__getitem__)
        ]

    def folders_among(self, paths: set[str]) -> list[Deletion]:
        """Those of `paths` that are folders which lost a file, at any depth."""
        latest: dict[str, int] = {}
        tops = {path.partition("/")[0] for path in paths}
        for folder, lost in self.folders.items():
            while folder and folder.partition("/")[0] in tops:
                if folder in paths:
                    latest[folder] = max(latest.get(folder, 0), *lost.values())
                folder = folder.rpartition("/")[0]
        return [self._grave(path, position)._replace(is_folder=True) for path, position in latest.items()]

    def _grave(self, path: str, position: int) -> Deletion:
        commit, day = self.commits[position]
        return Deletion(path, commit, date.fromisoformat(day))

    @classmethod
    def _cached(cls, repository: Repository) -> "Deletions":
        try:
            return cls(**json.loads((repository.cache_dir / _CACHE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()


def page_name(path: str) -> str:
    """A file's name as wikilinks match it: without its folder, case or kind of separator."""
    return re.sub("[-_ ]+", "-", posixpath.basename(path).lower().removesuffix(".md"))


def _holds_something(place: Path) -> bool:
    """A folder that lost its last file stays on disk, but no clone will have it."""
    return any(files for _, _, files in os.walk(place)) if os.path.isdir(place) else os.path.lexists(place)


class Tree:
    """A sparse checkout has tracked files that are not on disk, and a working tree has untracked ones."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    @property
    def state(self) -> State:
        """What to ask git about."""
        snapshot = self.memory.snapshot
        if isinstance(snapshot, WorkingTree):
            return Uncommitted.WORKING_TREE
        if isinstance(snapshot, Staged) or snapshot.commit is None:
            return Uncommitted.INDEX
        return snapshot.commit

    @cached_property
    def changes(self) -> list[FileChange]:
        """What is not committed yet."""
        head = self.memory.snapshot.commit
        return [] if head == self.state else changed_files(self.memory.repository, head, self.state)

    @cached_property
    def deleted(self) -> set[str]:
        return {change.path for change in self.changes if not change.new}

    @cached_property
    def graveyard(self) -> Deletions:
        graveyard = Deletions.at(self.memory.repository, self.memory.snapshot.commit)
        graveyard.bury(self.deleted, None, self.memory.today)
        return graveyard

    def has(self, path: str) -> bool:
        """Whether `path` is a file or a folder, or lies behind a symlink or in a submodule."""
        ancestors = (path[: slash.start()] for slash in re.finditer("/|$", path))
        if any(self._first_from(place) == place for place in ancestors):
            return True
        on_disk = self.state is Uncommitted.WORKING_TREE and _holds_something(
            self.memory.repository.root / path
        )
        return on_disk or self._first_from(f"{path}/").startswith(f"{path}/")

    def ending_in(self, ending: str, within: str = "") -> list[str]:
        """The files and folders under `within` whose paths end so."""
        wanted, listing, found = f"/{posixpath.normpath(ending)}/", self._listing, dict[str, None]()
        position = listing.find(wanted)
        while position >= 0:
            found[listing[listing.rfind("\0", 0, position) + 2 : position + len(wanted) - 1]] = None
            position = listing.find(wanted, position + 1)
        return [path for path in found if not within or path.startswith(f"{within}/")]

    def has_page(self, name: str) -> bool:
        return page_name(name) in self._pages

    def _first_from(self, path: str) -> str:
        position = bisect_left(self.files, path)
        return self.files[position] if position < len(self.files) else ""

    @cached_property
    def files(self) -> list[str]:
        tracked = tracked_paths(self.memory.repository, self.state)
        return sorted([*filterfalse(self.deleted.__contains__, tracked), *self.memory.versions])

    @cached_property
    def _listing(self) -> str:
        return "\0/" + "/\0/".join(self.files) + "/"

    @cached_property
    def _pages(self) -> set[str]:
        titles = [document.frontmatter.field("name") for document in self.memory.documents.values()]
        return set(map(page_name, [*titles, *(path for path in self.files if path.endswith(".md"))]))


_MOST_COMPARED = 200
_MOST_HOPS = 20
_MOST_ASTRAY = 2
_LIKE_ENDINGS = (
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts"),
    (".yml", ".yaml"),
    (".json", ".jsonc"),
    (".md", ".mdx", ".mdc"),
)
# Any folder may have these, so one in another folder is another file.
_COMMON_NAME = regex(
    r"(?i)(?:index|main|mod|lib|app|__\w+__|readme|skill|agents|claude|page|route|layout|package|types?"
    r"|utils?|config|settings|models?|tests?|conftest)\.\w+"
)


def find_near_miss(tree: Tree, places: Sequence[str]) -> str | None:
    """The one file or folder that is plainly meant: in a like spelling, or a folder or two away."""
    name = posixpath.basename(places[0])
    stem, ending = posixpath.splitext(name)
    endings = next((like for like in _LIKE_ENDINGS if ending in like), (ending,))
    stems = {stem, stem.lower(), stem.replace("-", "_"), stem.replace("_", "-")}
    respelt = {posixpath.join(posixpath.dirname(p), s + e) for p in places for s in stems for e in endings}
    found = sorted(filter(tree.has, respelt - set(places)))
    if not found:
        namesakes = tree.ending_in(name)
        is_distinct = bool(ending) and len(namesakes) == 1 and not _COMMON_NAME.fullmatch(name)
        found = [one for one in namesakes if any(_is_near(p, one, is_distinct=is_distinct) for p in places)]
    return found[0] if len(found) == 1 else None


def _is_near(written: str, real: str, *, is_distinct: bool) -> bool:
    """Whether it only leaves out folders or, if no other file has its name, mistakes some."""
    ours, theirs = written.split("/")[:-1], real.split("/")[:-1]
    shared = sum(block.size for block in SequenceMatcher(None, ours, theirs).get_matching_blocks())
    wrong, left_out = len(ours) - shared, len(theirs) - shared
    return shared > 0 and left_out <= _MOST_ASTRAY and wrong <= (_MOST_ASTRAY if is_distinct else 0)


class Renames:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._graveyard = tree, tree.graveyard
        self._steps: dict[str | None, _CommitRenames] = {}

    def trail(self, grave: Deletion) -> Iterator[str]:
        """The places that it was renamed to, one after another."""
        for _ in range(_MOST_HOPS):
            step = self._step(grave.commit)
            path = step.folder(grave.path) if grave.is_folder else step.file(grave.path)
            if not path:
                return
            yield path
            later = self._graveyard.folders_among({path}) if grave.is_folder else [self._graveyard.file(path)]
            if not later or not later[0] or later[0].commit == grave.commit:
                return
            grave = later[0]

    def pattern(self, written: str, graves: Sequence[Deletion]) -> str | None:
        """The pattern from the folder to which all of its last files went."""
        start = posixpath.dirname(re.split(r"[*{]", posixpath.normpath(written))[0])
        last = [grave for grave in graves if grave.commit == graves[-1].commit][:_MOST_COMPARED]
        moved = {grave.path: next(filter(self._tree.has, self.trail(grave)), "") for grave in last}
        tails = {new: "/" + old.partition(f"{start}/")[2] for old, new in moved.items()}
        homes = {new.removesuffix(tail) if new.endswith(tail) else "" for new, tail in tails.items()}
        if len(homes) > 1 or not (home := homes.pop()):
            return None
        return home + posixpath.normpath(written).removeprefix(start)

    def _step(self, commit: str | None) -> "_CommitRenames":
        if commit not in self._steps:
            repository, state = self._tree.memory.repository, commit or self._tree.state
            base = f"{commit}^" if commit else "HEAD"
            changes = changed_files(repository, base, state) if commit else self._tree.changes
            self._steps[commit] = _CommitRenames(repository, base, state, changes)
        return self._steps[commit]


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
        inside = [old for old in self._deleted if old.startswith(f"{path}/")][:_MOST_COMPARED]
        tails = {old: old[len(path) :] for old in inside}
        homes = Counter(
            new.removesuffix(tail)
            for old, tail in tails.items()
            if (new := self.file(old) or "").endswith(tail)
        )
        return next((home for home, files in homes.most_common(1) if files * 2 > len(inside)), None)

    def _file(self, path: str) -> str | None:
        if path not in self._deleted:
            return None
        blob, name = self._deleted[path], posixpath.basename(path)
        if copies := self._added.get(blob):
            namesakes = [copy for copy in copies if posixpath.basename(copy) == name]
            likely = namesakes or ([] if blob == blob_id(b"", blob) else copies)
            return likely[0] if len(likely) == 1 else None
        moved = set(self._deleted.values())
        fresh = [new for added, paths in self._added.items() if added not in moved for new in paths]
        for ending in (f"/{name}", posixpath.splitext(name)[1]):
            rivals = [new for new in fresh if f"/{new}".endswith(ending)]
            if 0 < len(rivals) <= _MOST_COMPARED and (
                found := renamed_files(self._repository, self._base, self._state, [path, *rivals])
            ):
                return found.get(path)
        return None
