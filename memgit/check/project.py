"""A repository's manifests as they are now, and what its commits have taken out of them."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import NamedTuple

from memgit.check.manifests import LOCK_FILES, Manifest, Name, is_manifest, pathspecs, read_manifest
from memgit.check.tree import Tree, describe_change
from memgit.judge.lines import CodeLine
from memgit.language.references import Target
from memgit.language.tooling import (
    spellings,
)
from memgit.lazy import regex
from memgit.memory.layout import Scope
from memgit.messages import one_line, shortened_list
from memgit.repo.changes import Uncommitted, literal_pathspec, readable_blobs
from memgit.repo.log import FileChange, mainline_commits

_MAX_BYTES = 500_000
_MAX_VERSIONS = 2_000
_MAX_PATHS = 200
_LONGEST_PROOF = 200
_SAMPLE = regex(r"(?i)(?:^|/)_*(?:examples?|samples?|demos?|fixtures?|testdata|templates?|third[-_]party)_*/")


class ManifestChange(NamedTuple):
    """One change that took a name out of a manifest, or gave it another value."""

    name: Name
    before: Manifest
    after: Manifest
    commit: str | None
    """None if it is not committed."""
    day: date

    @property
    def value(self) -> str:
        """The value that the name had before."""
        return self.before.declared[self.name]

    @property
    def when(self) -> str:
        return describe_change(self.commit, self.day)

    @property
    def added_names(self) -> list[str]:
        """The names of the same kind that the same change added."""
        kind = self.name[0]
        return [name for name in self.after.names(kind) if (kind, name) not in self.before.declared]


class Project:
    """The repository's manifests, and the changes to them. Without `reads_history`, only uncommitted ones."""

    def __init__(self, tree: Tree, *, reads_history: bool) -> None:
        self._tree, self._memory, self._reads_history = tree, tree.memory, reads_history

    @cached_property
    def manifests(self) -> dict[str, Manifest]:
        """The manifests by path, the shallowest first."""
        tracked = self._memory.snapshot.tracked(pathspecs())
        blobs = {p: blob.id for p, blob in tracked.items() if blob.is_file and is_manifest(p)}
        read = self._read(pair for pair in blobs.items() if pair[0] not in self._tree.deleted)
        manifests = {path: manifest for (path, _), manifest in read.items()}
        if self._tree.state is Uncommitted.WORKING_TREE:
            edited = Scope(files=tuple(change.path for change in self._edited_manifests if change.new))
            on_disk = self._memory.snapshot.read_scope(edited) if edited.files else {}
            manifests |= {path: read_manifest(path, data) for path, data in on_disk.items()}
        return dict(sorted(manifests.items(), key=lambda item: (item[0].count("/"), item[0])))

    def above(self, folder: str) -> list[Manifest]:
        """The manifests in `folder` and in those that hold it, the nearest first."""
        holding = (manifest for manifest in self.manifests.values() if lies_in(folder, manifest.folder))
        return sorted(holding, key=lambda manifest: -len(manifest.folder))

    def declaring(self, name: Name, folder: str) -> list[Manifest]:
        """The manifests that declare the name for `folder`: those in it or, if none, the nearest above."""
        inside = [m for m in self.manifests.values() if name in m.declared and is_part_of(m, folder)]
        above = [manifest for manifest in self.above(folder) if name in manifest.declared]
        return inside or [manifest for manifest in above if manifest.folder == above[0].folder]

    def may_have_more(self, manifest: Manifest) -> bool:
        """Whether the manifest, or a file that it includes, cannot be read and so may declare anything."""
        return not manifest.is_readable or any(path not in self.manifests for path in manifest.includes)

    @cached_property
    def packages(self) -> dict[str, str]:
        """The name of each present dependency, by each of its spellings."""
        names = {name for manifest in self.manifests.values() for name in manifest.names(Target.DEPENDENCY)}
        return {spelling: name for name in sorted(names) for spelling in spellings(name)}

    def packages_named(self, name: str) -> list[str]:
        """The present dependencies that a text may mean by `name`."""
        return sorted(self.packages[spelling] for spelling in spellings(name) & self.packages.keys())

    def proof_of_removal(self, change: ManifestChange, message: str, replacement: str = "") -> CodeLine:
        """`message` as evidence, at the manifest's line for the replacement or for what the change added."""
        if change.added_names and not replacement:
            message += f" The same change added {shortened_list(change.added_names)}."
        now = self.manifests.get(change.before.path)
        line = now.line_of(*[replacement] if replacement else change.added_names[:1])[0] if now else 1
        return CodeLine.of(change.before.path, line, message, change.day, change.commit, is_there=bool(now))

    @cached_property
    def changes(self) -> dict[Name, list[ManifestChange]]:
        """The changes that took out each name or gave it another value, the latest first."""
        found = defaultdict(list)
        for change in (*self.uncommitted_changes(), *self._committed_changes()):
            found[change.name].append(change)
        return dict(found)

    def uncommitted_changes(self) -> Iterator[ManifestChange]:
        old = self._read((change.path, change.old) for change in self._edited_manifests if change.old)
        for (path, _), before in old.items():
            yield from _changes_between(
                before, self.manifests.get(path, Manifest(path)), None, self._memory.today
            )

    def _committed_changes(self) -> Iterator[ManifestChange]:
        tip = self._memory.snapshot.commit
        if not (tip and self._reads_history):
            return
        # Git is ten times as quick with the paths as with patterns for them.
        folders = self._tree.deletions.folders
        lost = (posixpath.join(folder, name) for folder, names in folders.items() for name in names)
        known = {
            *self.manifests,
            *(change.path for change in self._edited_manifests),
            *filter(is_manifest, lost),
        }
        wanted = [*map(literal_pathspec, sorted(known))] if len(known) <= _MAX_PATHS else pathspecs()
        commits = mainline_commits(self._memory.repository, None, tip, wanted) if known else []
        edits = [(commit, c) for commit in reversed(commits) for c in commit.changes if _may_change_names(c)]
        del edits[_MAX_VERSIONS:]
        read = self._read((c.path, blob) for _, c in edits for blob in (c.old, c.new) if blob)
        for commit, (path, old, new) in edits:
            before, after = (read[path, blob] if blob else Manifest(path) for blob in (old, new))
            yield from _changes_between(before, after, commit.id, commit.day)

    @cached_property
    def _edited_manifests(self) -> Sequence[FileChange]:
        return [change for change in self._tree.changes if is_manifest(change.path)]

    def _read(self, versions: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Manifest]:
        """The manifest for each pair of a path and a blob id."""
        wanted = list(dict.fromkeys(versions))
        blobs = {blob for path, blob in wanted if posixpath.basename(path) not in LOCK_FILES}
        read = readable_blobs(self._memory.repository, blobs, _MAX_BYTES)
        contents = {blob: data for blob, data in read if len(data) < _MAX_BYTES}
        return {(path, blob): read_manifest(path, contents.get(blob)) for path, blob in wanted}


def proof_of_value(
    manifest: Manifest, name: str, value: str, change: ManifestChange | None = None
) -> CodeLine:
    """The manifest's line for the name, as evidence. If no line shows both name and value, one is made."""
    line, text = manifest.line_of(name, value.lstrip("^>="))
    if name.lower() not in text.lower() or value.lstrip("^>=") not in text or len(text) > _LONGEST_PROOF:
        text = one_line(f"{name}: {value}", _LONGEST_PROOF)
    day, commit = (change.day, change.commit) if change else (date.min, None)
    return CodeLine.of(manifest.path, line, text, day, commit, is_there=True)


def lies_in(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def is_part_of(manifest: Manifest, folder: str) -> bool:
    """Whether the manifest lies in `folder`, and is not that of an example or a fixture there."""
    return lies_in(manifest.path, folder) and not _SAMPLE.search(manifest.path[len(folder) :])


def _may_change_names(change: FileChange) -> bool:
    is_relocked = change.new and posixpath.basename(change.path) in LOCK_FILES
    return bool(change.old) and not is_relocked and is_manifest(change.path)


def _changes_between(
    before: Manifest, after: Manifest, commit: str | None, day: date
) -> Iterator[ManifestChange]:
    for name, value in before.declared.items() if after.is_readable else ():
        if after.declared.get(name) != value:
            yield ManifestChange(name, before, after, commit, day)
