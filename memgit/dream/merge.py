"""`merge`: keep one of several entries that say the same."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from memgit.dream.change import Change, Evidence
from memgit.dream.night import Night
from memgit.judge.rules.sameness import Wording, same_subject
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind, is_task
from memgit.memory.layout import is_index

_CONFIDENCE = 0.92
_MOST_KEEPERS = 20


def propose(night: Night) -> Iterator[Change]:
    keeper_of: dict[Entry, Entry] = {}
    keepers: dict[Wording, list[Entry]] = defaultdict(list)
    for entry in sorted(night.facts(), key=lambda entry: keeping_order(night, entry)):
        if night.is_edited(entry) or entry.shape == Shape.CODE:
            continue
        alike = keepers[night.relations.fact(entry).wording]
        keeper = next((other for other in alike[:_MOST_KEEPERS] if _is_redundant(night, entry, other)), None)
        if keeper:
            keeper_of[entry] = keeper
        else:
            alike.append(entry)
    groups = defaultdict(list)
    for entry, keeper in keeper_of.items():
        groups[keeper, entry.path].append(entry)
    for (keeper, _), copies in groups.items():
        change = night.removal("merge", copies, f"{keeper.path}:{keeper.line} says the same.", _CONFIDENCE)
        evidence = (Evidence.of(keeper), *map(Evidence.of, copies))
        yield replace(change, evidence=evidence, keeper=keeper.id, inherits=change.subjects)


def keeping_order(night: Night, entry: Entry) -> tuple[object, ...]:
    """First comes the copy most worth keeping: pinned, always loaded, and the earliest in its file."""
    is_loaded = night.memory.layout.is_always_loaded(entry.path)
    is_pinned = night.memory.record(entry.id).pinned
    return not is_pinned, not is_loaded, is_index(entry.path), entry.path, not entry.has_children, entry.line


def _is_redundant(night: Night, entry: Entry, keeper: Entry) -> bool:
    if (
        not same_subject(night.relations.fact(entry), night.relations.fact(keeper))
        or entry.kind != keeper.kind
    ):
        return False
    if entry.has_children or night.memory.is_numbered(entry) or not night.may_remove("merge", entry):
        return False
    if (entry.path, entry.headings, entry.parent) == (keeper.path, keeper.headings, keeper.parent):
        return entry.shape != Shape.PARAGRAPH or entry.stands_alone
    # Elsewhere, a nested line or a row is part of its own list.
    if entry.shape != Shape.ITEM or entry.parent or keeper.parent or _belongs_where_it_is(entry):
        return False
    if entry.kind == Kind.OPERATIONAL and not is_task(entry.text):
        return False
    return entry.path == keeper.path or not _repeats_by_design(night, entry, keeper)


def _belongs_where_it_is(entry: Entry) -> bool:
    """A link serves the section that it stands in, and a dated section is a record of that day."""
    is_link = re.match(r"[*`]*(?:\[\[|\[[^\]]+\]\(|\S+\.md\b)", entry.text)
    return bool(is_link) or any(re.search(r"20\d\d", heading.title) for heading in entry.headings)


def _repeats_by_design(night: Night, entry: Entry, keeper: Entry) -> bool:
    """An index sums up the topic files that it names, and each of Claude Code's files is read on its own."""
    own, other = (night.memory.documents[e.path] for e in (entry, keeper))
    if ".claude/agent-memory/" in own.path + other.path and posixpath.dirname(own.path) != posixpath.dirname(
        other.path
    ):
        return True  # Two agents' memories.
    return own.is_topic_file or other.is_topic_file or posixpath.basename(own.path) in other.text
