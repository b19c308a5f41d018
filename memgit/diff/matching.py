"""Pairing the entries of two versions of a memory, to tell what became of each."""

from collections.abc import Container, Hashable, Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple

from memgit.judge.rules.relations import Relation, Relations, compare
from memgit.language.reading import Reading
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.matching import Matcher, pair_edited_entries
from memgit.memory.memory import Memory

Op = Literal["added", "removed", "reworded", "replaced", "moved"]

_LEAST_REWRITE_LIKENESS = 0.5


class Match(NamedTuple):
    """An entry's old and new version, and what happened to it. One that was added or removed has only one."""

    op: Op
    old: Entry | None
    new: Entry | None


def match_entries(before: Memory, after: Memory, skipped: Container[str] = ()) -> list[Match]:
    """A match for each entry that changed, leaving out the `skipped` files of `after`.

    Reformatting, reordering within a section and edits to frontmatter are no change.
    """
    old = _in_changed_files(before, after)
    new = [entry for entry in _in_changed_files(after, before) if entry.path not in skipped]
    matches: list[Match] = []
    # A log's line that reappears in curated memory was promoted, not moved.
    for in_logs in (False, True):
        sides = ([e for e in side if (e.file_kind == Kind.LOG) == in_logs] for side in (old, new))
        matches += match_versions(*sides)
    return matches


def match_versions(old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[Match]:
    """A match for each old entry that did not stay as it was, and for each new one."""
    old_sections, new_sections = set(map(_section, old)), set(map(_section, new))
    new_ids = {entry.id for entry in new}

    def stayed(was: Entry, now: Entry) -> bool:
        """Whether the entry is where it was, and only its heading or its parent was reworded."""
        if _section(was) == _section(now):
            return not was.parent or was.parent.id not in new_ids
        renamed = _section(was) not in new_sections and _section(now) not in old_sections
        return was.path == now.path and renamed

    matcher = Matcher(old, new)
    matcher.pair_equal(lambda entry: (_section(entry), entry.id))
    for was, now in (
        *matcher.pair_equal(lambda entry: (entry.path, entry.id)),
        *matcher.pair_equal(lambda entry: entry.id),
        *matcher.pair(_same_subject_pairs(matcher.old, matcher.new)),
        *pair_edited_entries(matcher),
        *matcher.pair_equal(_label_key),
        *matcher.pair_similar(lambda entry: Reading(entry).terms, _LEAST_REWRITE_LIKENESS, _section),
    ):
        op = _kind_of_edit(was, now)
        if op != "moved" or not stayed(was, now):
            yield Match(op, was, now)
    yield from (Match("removed", entry, None) for entry in matcher.old)
    yield from (Match("added", None, entry) for entry in matcher.new)


def _in_changed_files(memory: Memory, other: Memory) -> list[Entry]:
    return [
        entry
        for path, document in memory.documents.items()
        if path not in other.documents or other.documents[path].text != document.text
        for entry in document.entries
    ]


def _section(entry: Entry) -> tuple[str, ...]:
    return entry.path, *(normalise(heading.title) for heading in entry.headings)


def _kind_of_edit(old: Entry, new: Entry) -> Op:
    """Whether `new` moves, rewords or replaces `old`.

    When in doubt, a changed number, name or "not", or one word put for another, replaces the fact.
    """
    if normalise(old.text) == normalise(new.text):
        return "moved"
    was, now = Reading(old), Reading(new)
    relation = compare(was, now)
    if relation in (Relation.SAME, Relation.AGREES):
        return "reworded"
    is_swap = len(was.terms - now.terms) == len(now.terms - was.terms) == 1
    differs = is_swap or not was.specifics <= now.terms or was.is_negative != now.is_negative
    return "replaced" if differs or relation != Relation.UNRELATED else "reworded"


def _same_subject_pairs(old: list[Entry], new: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Pairs of an old and a new entry that give a value for the same thing, however few words they share."""
    if not (old and new):
        return
    arrived = set(new)
    relations = Relations(new, lambda entry: date.max if entry in arrived else date.min)
    for entry in old:
        yield from ((entry, successor) for successor in relations.agreeing(entry))
        if replacement := relations.replacement(entry):
            yield entry, replacement.newer
        is_labelled = relations.reading(entry).assignment
        yield from ((entry, successor) for successor in relations.candidates(entry) if is_labelled)


def _label_key(entry: Entry) -> Hashable:
    """A key that `Label: value` entries share if they have one label in one place. None for other entries."""
    field = Reading(entry).field
    return (_section(entry), entry.parents, field.label) if field else None
