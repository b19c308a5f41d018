"""Telling what became of each entry between two versions of a memory."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from typing import Literal, NamedTuple

from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.lineage import pair_edits
from memgit.memory.memory import Memory

Op = Literal["added", "removed", "reworded", "replaced", "moved"]


class Match(NamedTuple):
    op: Op
    old: Entry | None
    new: Entry | None


def match_entries(before: Memory, after: Memory, skipped: Container[str] = ()) -> list[Match]:
    """What changed. Reformatting, reordering within a section and frontmatter are no change."""
    old = _in_changed_files(before, after)
    new = [entry for entry in _in_changed_files(after, before) if entry.path not in skipped]
    matches = []
    # A log's line that reappears in curated memory was promoted, not moved.
    for in_logs in (False, True):
        pool = _Pool(*([e for e in side if (e.file_kind == Kind.LOG) == in_logs] for side in (old, new)))
        matches += pool.matches()
    return matches


def _in_changed_files(memory: Memory, other: Memory) -> list[Entry]:
    return [
        entry
        for path, document in memory.documents.items()
        if path not in other.documents or other.documents[path].text != document.text
        for entry in document.entries
    ]


class _Pool:
    """The entries of both sides that are not matched yet."""

    def __init__(self, old: list[Entry], new: list[Entry]) -> None:
        self._old, self._new = old, new
        self._old_sections, self._new_sections = (set(map(_section, side)) for side in (old, new))

    def matches(self) -> Iterator[Match]:
        self._take_equal(lambda entry: (_section(entry), entry.id))
        for key in (lambda entry: (entry.path, entry.id), lambda entry: entry.id):
            yield from (Match("moved", *pair) for pair in self._take_equal(key) if not self._retitled(*pair))
        for old, new in self._take(pair_edits(self._old, self._new)):
            yield Match(_kind_of_edit(old, new), old, new)
        yield from (Match("removed", old, None) for old in self._old)
        yield from (Match("added", None, new) for new in self._new)

    def _retitled(self, old: Entry, new: Entry) -> bool:
        """Whether the entry stayed where it was, and only its heading was reworded."""
        renamed = _section(old) not in self._new_sections and _section(new) not in self._old_sections
        return old.path == new.path and renamed

    def _take_equal(self, key: Callable[[Entry], Hashable]) -> list[tuple[Entry, Entry]]:
        waiting = defaultdict(list)
        for entry in reversed(self._new):
            waiting[key(entry)].append(entry)
        return self._take([(old, twins.pop()) for old in self._old if (twins := waiting.get(key(old)))])

    def _take(self, pairs: list[tuple[Entry, Entry]]) -> list[tuple[Entry, Entry]]:
        taken = {entry for pair in pairs for entry in pair}
        self._old = [entry for entry in self._old if entry not in taken]
        self._new = [entry for entry in self._new if entry not in taken]
        return pairs


def _section(entry: Entry) -> tuple[str, ...]:
    return entry.path, *(normalise(heading.title) for heading in entry.headings)


def _kind_of_edit(old: Entry, new: Entry) -> Op:
    if normalise(old.text) == normalise(new.text):
        return "moved"
    return "reworded" if re.findall(r"\d+", old.text) == re.findall(r"\d+", new.text) else "replaced"
