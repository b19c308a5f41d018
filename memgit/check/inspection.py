"""One run of the rules over a memory: which files to look at, and the work that rules share."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from memgit.check.ignores import Ignores
from memgit.facts.claims import plain
from memgit.facts.prose import is_past_tense
from memgit.facts.references import Reference, find_references, is_excused, is_under_excuse
from memgit.facts.relations import Relations
from memgit.facts.tasks import is_finished
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Staged, WorkingTree
from memgit.repo.changes import State, Uncommitted, changed_files
from memgit.repo.log import FileChange


class Pointer(NamedTuple):
    """A reference in an entry. Its span counts in `markdown`, the entry as written."""

    entry: Entry
    markdown: str
    reference: Reference

    @property
    def line(self) -> int:
        return self.entry.line + self.markdown.count("\n", 0, self.reference.start)

    @property
    def is_excused(self) -> bool:
        return (
            is_excused(self.markdown, self.reference) or is_under_excuse(self.entry.context) or self._is_deed
        )

    @property
    def _is_deed(self) -> bool:
        """Whether the entry is finished work, such as "✅ Wrote `a.py`": history, like a log."""
        return is_finished(self.entry) and is_past_tense(" ".join(plain(self.entry.text).split()[:1]))


class Inspection:
    """Given `changes`, what one commit does, it must be quick, and leaves out what needs all of history."""

    def __init__(
        self, memory: Memory, paths: Collection[str] | None = None, changes: list[FileChange] | None = None
    ) -> None:
        self.memory = memory
        self.documents = [d for path, d in memory.documents.items() if paths is None or path in paths]
        self.one_commit = changes is not None
        self._changes = changes
        self._ignores: dict[str, Ignores] = {}

    @property
    def state(self) -> State:
        """What to ask git about, for files that are not memory."""
        snapshot = self.memory.snapshot
        if isinstance(snapshot, WorkingTree):
            return Uncommitted.WORKING_TREE
        if isinstance(snapshot, Staged) or snapshot.commit is None:
            return Uncommitted.INDEX
        return snapshot.commit

    @cached_property
    def deleted(self) -> list[str]:
        """The files whose deletion is not committed yet."""
        head, changes = self.memory.snapshot.commit, self._changes
        if changes is None and head not in (None, self.state):
            changes = changed_files(self.memory.repository, head, self.state)
        return [change.path for change in changes or () if not change.new]

    @cached_property
    def entries(self) -> list[Entry]:
        """The entries that an agent takes as true now. Logs are history."""
        return [entry for d in self.documents if d.kind != Kind.LOG for entry in d.entries]

    def statements(self, *kinds: Kind) -> Iterator[Entry]:
        """The entries of prose in files of these kinds."""
        return (entry for entry in self.entries if entry.file_kind in kinds and entry.shape != Shape.CODE)

    @cached_property
    def pointers(self) -> list[Pointer]:
        written = ((entry, self.memory.markdown(entry)) for entry in self.entries)
        return [Pointer(entry, text, found) for entry, text in written for found in find_references(text)]

    @cached_property
    def relations(self) -> Relations:
        """Logs take part as evidence."""
        return Relations((e for document in self.documents for e in document.entries), self.memory.vouched)

    def ignores(self, rule: str, path: str, line: int) -> bool:
        """Whether the config or a comment turns `rule` off there."""
        if path not in self._ignores:
            self._ignores[path] = Ignores(self.memory.documents[path])
        return self.memory.config.rules[rule] == "off" or self._ignores[path].cover(rule, line)
