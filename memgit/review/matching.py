"""Telling what became of each entry between two versions of a memory."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterator
from datetime import date
from functools import partial
from typing import Literal, NamedTuple

from memgit.judge.rules.compare import Fact, Relation, compare_facts
from memgit.judge.rules.relations import Relations
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.lineage import pair_edits
from memgit.memory.memory import Memory

Op = Literal["added", "removed", "reworded", "replaced", "moved"]

_REWRITE = 0.5
_MOST_COMPARED = 100


class Match(NamedTuple):
    op: Op
    old: Entry | None
    new: Entry | None


def match_entries(before: Memory, after: Memory, skipped: Container[str] = ()) -> list[Match]:
    """What changed. Reformatting, reordering within a section and frontmatter are no change."""
    old = _in_changed_files(before, after)
    new = [entry for entry in _in_changed_files(after, before) if entry.path not in skipped]
    matches: list[Match] = []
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
        self._new_ids = {entry.id for entry in new}

    def matches(self) -> Iterator[Match]:
        self._take_equal(lambda entry: (_section(entry), entry.id))
        for key in (lambda entry: (entry.path, entry.id), lambda entry: entry.id):
            yield from (Match("moved", *pair) for pair in self._take_equal(key) if not self._stayed(*pair))
        for pair_up in (_related, pair_edits, _rewritten):
            for old, new in self._take(list(pair_up(self._old, self._new))):
                op = _kind_of_edit(old, new)
                if op != "moved" or not self._stayed(old, new):
                    yield Match(op, old, new)
        yield from (Match("removed", old, None) for old in self._old)
        yield from (Match("added", None, new) for new in self._new)

    def _stayed(self, old: Entry, new: Entry) -> bool:
        """Whether the entry is where it was, and only its heading or its parent was reworded."""
        if _section(old) == _section(new):
            return not old.parent or old.parent.id not in self._new_ids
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
    """When in doubt, a changed number, name or "not", or one word put for another, is a changed fact."""
    if normalise(old.text) == normalise(new.text):
        return "moved"
    was, now = Fact(old), Fact(new)
    relation = compare_facts(was, now).relation
    if relation in (Relation.SAME, Relation.AGREES):
        return "reworded"
    is_swap = len(was.terms - now.terms) == len(now.terms - was.terms) == 1
    differs = is_swap or not was.specifics <= now.terms or was.is_negative != now.is_negative
    return "replaced" if differs or relation != Relation.UNRELATED else "reworded"


def _related(old: list[Entry], new: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Pairs that share few words, but give a value for the same thing."""
    if not (old and new):
        return
    arrived, taken = set(new), set[Entry]()
    relations = Relations(new, lambda entry: date.max if entry in arrived else date.min)
    for entry in old:
        replacement = relations.replacement(entry)
        heirs = [*relations.agreeing(entry), *([replacement.newer] if replacement else [])]
        if heir := next((heir for heir in heirs if heir not in taken), None):
            taken.add(heir)
            yield entry, heir


def _rewritten(old: list[Entry], new: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Pairs in one section that have the same label, or half of their terms in common."""
    sections = defaultdict(list)
    for entry in new if old else ():
        sections[_section(entry)].append(Fact(entry))
    for was in map(Fact, old):
        nearby = sections[_section(was.entry)]
        best = max(nearby[:_MOST_COMPARED], key=partial(_likeness, was), default=None)
        if best and _likeness(was, best) >= _REWRITE:
            nearby.remove(best)
            yield was.entry, best.entry


def _likeness(was: Fact, now: Fact) -> float:
    has_same_label = was.field and now.field and was.field.label == now.field.label
    if has_same_label and was.entry.parents == now.entry.parents:
        return 1
    return len(was.terms & now.terms) / (len(was.terms | now.terms) or 1)
