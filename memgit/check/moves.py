"""Where a file or folder that left its place went, if it was renamed rather than deleted."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

from memgit.check.graveyard import Grave, Graveyard
from memgit.check.tree import Tree
from memgit.repo.changes import State, changed_files, similar_files
from memgit.repo.log import FileChange
from memgit.repo.objects import blob_id
from memgit.repo.repository import Repository

_MOST_COMPARED = 200
_MOST_HOPS = 20


class Moves:
    def __init__(self, tree: Tree, graveyard: Graveyard) -> None:
        self._tree, self._graveyard = tree, graveyard
        self._steps: dict[str | None, _Step] = {}

    def trail(self, grave: Grave) -> Iterator[str]:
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

    def _step(self, commit: str | None) -> "_Step":
        if commit not in self._steps:
            repository, state = self._tree.memory.repository, commit or self._tree.state
            base = f"{commit}^" if commit else "HEAD"
            changes = changed_files(repository, base, state) if commit else self._tree.changes
            self._steps[commit] = _Step(repository, base, state, changes)
        return self._steps[commit]


class _Step:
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
                found := similar_files(self._repository, self._base, self._state, [path, *rivals])
            ):
                return found.get(path)
        return None
