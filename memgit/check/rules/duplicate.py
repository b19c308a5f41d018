"""`duplicate`: a second copy of a fact, which will keep the old value when the first is updated.

A dream merges the copies that are needless by the same tests.
"""

import posixpath
from collections.abc import Hashable, Iterator
from datetime import date
from functools import lru_cache

from memgit import lexicon
from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.judge.rules.outdating import same_subject
from memgit.judge.rules.relations import Relations
from memgit.language.genre import describes_a_file, is_record
from memgit.language.prose import split_sentences
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind, is_task
from memgit.memory.layout import STABLE_NAMES
from memgit.memory.memory import Memory

_NARROWS = lexicon.CONDITIONS | lexicon.LIMITERS | lexicon.REVERSALS | lexicon.NEWS | lexicon.TEMPORARY
_MOST_SENTENCES = 4


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory

    def seniority(entry: Entry) -> tuple[bool, date, str, int]:
        return not memory.layout.is_always_loaded(entry.path), memory.written(entry), entry.path, entry.line

    for entry in inspection.facts:
        twins = (twin for twin in inspection.relations.duplicates(entry) if inspection.is_fact(twin))
        copies = [twin for twin in twins if is_needless_copy(memory, inspection.relations, entry, twin)]
        if copies and (first := min([entry, *copies], key=seniority)) is not entry:
            message = f"{quoted(memory, entry)} repeats {first.path}:{first.line}."
            yield Fault.of(entry, message, "Keep one of them.", first)
        elif fuller := _fuller_copy(memory, entry):
            message = f"{quoted(memory, entry)} repeats the start of {fuller.path}:{fuller.line}."
            yield Fault.of(entry, message, "Keep the longer one.", fuller)


def is_needless_copy(memory: Memory, relations: Relations, copy: Entry, kept: Entry) -> bool:
    """Whether no reader would miss `copy` while `kept`, which has the same wording, stays."""
    ours, theirs = relations.reading(copy), relations.reading(kept)
    if copy.kind != kept.kind or not same_subject(ours, theirs) or is_record(copy) or is_record(kept):
        return False
    if copy.has_children or copy.shape == Shape.CODE or memory.is_numbered(copy):
        return False
    if (copy.path, copy.headings, copy.parent) == (kept.path, kept.headings, kept.parent):
        is_prose = copy.shape == Shape.PARAGRAPH and not memory.documents[copy.path].delimiter
        return copy.stands_alone or not (is_prose or relations.is_among_like_items(copy))
    # Elsewhere, a nested line or a row is part of its own list, and a link serves the section that it is in.
    is_top_item = copy.shape == Shape.ITEM and not (copy.parent or kept.parent)
    if not is_top_item or describes_a_file(copy) or memory.is_numbered(kept):
        return False
    if copy.kind == Kind.OPERATIONAL and not is_task(copy.text):
        return False
    # What is said under two subjects is said of each.
    about = theirs.subject or theirs.scope
    if not (about <= ours.subject | ours.scope or about <= ours.terms):
        return False
    return copy.path == kept.path or not _are_read_apart(memory, copy, kept)


def _fuller_copy(memory: Memory, entry: Entry) -> Entry | None:
    """Return an item of the same list that opens with all that `entry` says, and does not narrow it."""
    document = memory.documents[entry.path]
    line = _fuller_lines(document).get(entry.line)
    return document.between(line, line)[0] if line and not memory.is_numbered(entry) else None


@lru_cache(maxsize=4096)
def _fuller_lines(document: Document) -> dict[int, int]:
    return dict(document.cached(_shortened_lines))


def _shortened_lines(document: Document) -> list[tuple[int, int]]:
    """Return the line of each entry that has a fuller copy, with the line of that copy."""
    listed = [e for e in document.entries if e.shape == Shape.ITEM or document.delimiter]
    fuller: dict[Hashable, Entry] = {}
    for entry in listed:
        sentences = split_sentences(entry.text)
        for count in range(1, min(len(sentences), _MOST_SENTENCES)):
            if normalise(rest := " ".join(sentences[count:])) and not _NARROWS.occurs_in(rest):
                opening = normalise(" ".join(sentences[:count]))
                fuller.setdefault((entry.headings, entry.parent, entry.project, opening), entry)
    pairs = ((e, fuller.get((e.headings, e.parent, e.project, normalise(e.text)))) for e in listed if fuller)
    return [
        (short.line, full.line)
        for short, full in pairs
        if full and short.stands_alone and not (short.has_children or is_task(short.text) or is_record(short))
    ]


def _are_read_apart(memory: Memory, copy: Entry, kept: Entry) -> bool:
    """Whether the file of `copy` is read without that of `kept`.

    An index sums up the files that it names. Another agent's file, a topic file or a loaded one is read
    alone.
    """
    own, other = (memory.documents[entry.path] for entry in (copy, kept))
    in_two_folders = posixpath.dirname(own.path) != posixpath.dirname(other.path)
    if in_two_folders and "agent-memory/" in own.path + other.path:
        return True
    if Kind.INSTRUCTION in (own.kind, other.kind) or own.is_topic_file or other.is_topic_file:
        return True
    name = posixpath.basename(own.path)
    return memory.layout.is_always_loaded(own.path) or name.lower() in STABLE_NAMES or name in other.text
