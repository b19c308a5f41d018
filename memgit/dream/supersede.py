"""`supersede`: give a fact the value that a newer entry has surely put in its place."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from memgit.check.rules.duplicate import is_needless_copy
from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.merge import keeping_order, loses_annotations
from memgit.dream.promotion.style import link_target
from memgit.dream.removal import may_remove, removal
from memgit.judge.rules.relations import Replacement
from memgit.language.reading import Reading
from memgit.language.terms import topic_terms
from memgit.language.values import Assignment, is_naming, with_value
from memgit.memory.document import Document
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Entry, split_annotations
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index

_CONFIDENCE = 0.95


def propose(inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
    replaced = {
        entry: found for entry in inputs.current_facts() if (found := inputs.relations.replacement(entry))
    }
    written: list[Entry] = []
    for entry in sorted(replaced, key=lambda entry: keeping_order(inputs, entry)):
        found, fact = replaced[entry], inputs.relations.reading(entry)
        old = fact.liking or fact.assignment
        if not (old and found.value and (updated := _updated(entry, old, found.value))):
            continue
        if not may_remove(inputs, draft, "supersede", entry, inputs.day(found.newer)):
            continue
        if _would_go_next(inputs, updated, found, written) or _is_saved_anew(inputs, entry, old, found.newer):
            yield _archiving(inputs, entry, found)
        elif change := _rewriting(inputs, entry, old, found):
            written.append(updated)
            yield _with_description(change, inputs.memory.documents[entry.path], old, found.value)
            pointers = (
                pointer for pointer in _index_lines(inputs, draft, entry, old) if pointer not in replaced
            )
            yield from filter(None, (_rewriting(inputs, pointer, old, found) for pointer in pointers))


def _updated(entry: Entry, old: Assignment, new: str) -> Entry | None:
    """The entry with the new value.

    None if it cannot be edited, or an aside may be about the old name, as in `Alder (from Birch, 8 GB)`.
    """
    aside = old.remark.strip().partition(". ")[0]
    if is_naming(old.value) and aside.startswith(("(", "-", "–", "—")) and re.search(r"[A-Z\d]", aside):
        return None
    statement, annotations = split_annotations(entry.text)
    text = with_value(statement, old.value, new)
    cells = tuple(with_value(cell, old.value, new) or cell for cell in entry.cells)
    return replace(entry, text=text + annotations, cells=cells) if text else None


def _would_go_next(inputs: DreamInput, updated: Entry, found: Replacement, written: list[Entry]) -> bool:
    """Whether the next dream would expire or merge the line, had this one rewritten it."""
    if updated.kind == Kind.OPERATIONAL and inputs.age(found.newer) >= inputs.config.days.expire_untouched:
        return True
    relations = inputs.relations
    alike = [
        other for other in written if relations.reading(other).wording == relations.reading(updated).wording
    ]
    alike += (
        o for o in relations.duplicates(updated) if o.file_kind.is_curated and not relations.replacement(o)
    )
    pairs = (
        sorted((updated, other), key=lambda e: keeping_order(inputs, e), reverse=True) for other in alike
    )
    return any(is_needless_copy(inputs.memory, relations, *pair) for pair in pairs)


def _is_saved_anew(inputs: DreamInput, entry: Entry, old: Assignment, newer: Entry) -> bool:
    """Whether an agent that only appends put the new value in the same list, and `entry` says no more."""
    document, stated = inputs.memory.documents[entry.path], inputs.relations.reading(newer).assignment
    is_in_one_list = (entry.path, entry.headings) == (newer.path, newer.headings)
    if not (is_in_one_list and (entry.is_saved or document.delimiter)):
        return False
    says_no_more = not (normalise(old.remark) or loses_annotations(inputs, entry, newer))
    return says_no_more and stated is not None and not stated.is_event and old.name <= stated.name


def _archiving(inputs: DreamInput, entry: Entry, found: Replacement) -> Change:
    day = inputs.day(found.newer)
    reason = f"Written on {inputs.day(entry)}; an entry of {day} says otherwise."
    change = removal(inputs.memory, "supersede", [entry], reason, _CONFIDENCE)
    return replace(change, evidence=(Evidence.of(found.newer), Evidence.of(entry)), evidence_day=day)


def _rewriting(inputs: DreamInput, entry: Entry, old: Assignment, found: Replacement) -> Change | None:
    """The change that edits only the value. None if that cannot be told from the rest of the line."""
    markdown = inputs.memory.markdown(entry)
    bullet = bullet_of(markdown)
    statement, annotations = split_annotations(markdown[len(bullet) :])
    if not (found.value and (text := with_value(statement, old.value, found.value))):
        return None
    after = bullet + text + annotations
    splices = (Splice.replacing(entry, after),)
    return replace(_archiving(inputs, entry, found), before=markdown, after=after, splices=splices)


def _with_description(change: Change, document: Document, old: Assignment, new: str) -> Change:
    """`change`, also updating the `description:` in the file's frontmatter if that repeats the old value."""
    for number, line in enumerate(document.frontmatter.lines, 1):
        is_outdated = line.startswith("description:") and _repeats(line, document, old)
        if is_outdated and (updated := with_value(line, old.value, new)):
            return replace(
                change,
                before=f"{line}\n{change.before}",
                after=f"{updated}\n{change.after}",
                splices=(*change.splices, Splice(document.path, number, number, (updated,))),
            )
    return change


def _index_lines(inputs: DreamInput, draft: DraftPlan, entry: Entry, old: Assignment) -> Iterator[Entry]:
    """The lines of indexes that link to the entry's file and repeat its value."""
    document, name = inputs.memory.documents[entry.path], posixpath.basename(entry.path)
    for index in (d for path, d in inputs.memory.documents.items() if is_index(path) and name in d.text):
        link = link_target(index, entry.path)
        for pointer in index.entries:
            is_linked = any(f"]({prefix}{link})" in pointer.text for prefix in ("", "./"))
            is_outdated = is_linked and _repeats(pointer.text, document, old)
            if is_outdated and may_remove(inputs, draft, "supersede", pointer):
                yield pointer


def _repeats(summary: str, document: Document, old: Assignment) -> bool:
    """Whether a summary of the file means this value: no other entry has it, or it names the thing."""
    if Reading(summary).is_history:
        return False
    holders = sum(with_value(entry.text, old.value, "?") is not None for entry in document.entries)
    is_distinct = len(old.value) > 2 and holders == 1
    return is_distinct or old.name <= topic_terms(summary)
