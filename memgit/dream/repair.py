"""`repair`: follow a renamed path or script, and turn a real "yesterday" into its date.

What else the code shows to be wrong, and the lines that an index lacks, are offered as suggestions.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from urllib.parse import quote

from memgit.check.finding import Fault
from memgit.check.repairs import Repair, repairable_faults, repairs_of
from memgit.check.rules.unindexed import find_unindexed
from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.removal import may_remove, removal
from memgit.language.references import find_references
from memgit.memory.document import Document
from memgit.memory.edits import Splice
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.messages import one_line

_SURE, _LIKELY, _POSSIBLE = 0.94, 0.7, 0.5
_MOST_WORDS = 20
"""A longer entry says more than that a thing is there, so it needs rewording rather than removal."""
_LONGEST_HOOK = 120


def propose(inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
    memory = inputs.memory
    # Nobody wants to review the paths in an old draft.
    entries = dict.fromkeys([*memory.entries(Kind.INSTRUCTION), *inputs.current_facts()])
    faults = repairable_faults(memory, [entry for entry in entries if not draft.edits(entry)])
    yield from (_repair(inputs, repair) for repair in repairs_of(memory, faults))
    yield from (_suggestion(inputs, repair) for repair in repairs_of(memory, faults, sure=False))
    yield from _removals(inputs, draft, faults)
    yield from (_listing(index, topic) for index, topic in find_unindexed(memory) if _has_room(inputs, index))


def _repair(inputs: DreamInput, repair: Repair) -> Change:
    entry = repair.entry
    return Change(
        op="repair",
        path=entry.path,
        before=inputs.memory.markdown(entry),
        after=repair.markdown,
        reason=repair.reason,
        evidence=_evidence(repair.faults),
        subjects=(entry.id,),
        splices=(Splice.replacing(entry, repair.markdown),),
        confidence=_SURE,
        evidence_day=inputs.day(entry),  # Mending its wording vouches for nothing, so it keeps its age.
        inherits=(entry.id,),
    )


def _suggestion(inputs: DreamInput, repair: Repair) -> Change:
    """An unsure repair as a suggestion.

    If the code proves the entry wrong it is a `supersede`, so that the old text goes to the archive.
    """
    change = replace(_repair(inputs, repair), confidence=_LIKELY, suggested=True)
    days = [fault.proof.day for fault in repair.faults if fault.proof]
    if not days:
        return change
    return replace(
        change, op="supersede", evidence_day=max(inputs.day(repair.entry), *days), news_day=max(days)
    )


def _removals(inputs: DreamInput, draft: DraftPlan, faults: Sequence[Fault]) -> Iterator[Change]:
    """Suggestions to archive the entries that only point at something which is gone."""
    by_entry: dict[Entry, list[Fault]] = defaultdict(list)
    for fault in faults:
        if fault.entry and fault.gone:
            by_entry[fault.entry].append(fault)
    for entry, losses in by_entry.items():
        gone = {fault.gone for fault in losses}
        is_whole = _says_nothing_else(entry, gone) and not _is_part_of_more(inputs, entry, gone)
        if is_whole and may_remove(inputs, draft, "expire", entry):
            reason = " ".join(dict.fromkeys(fault.message for fault in losses))
            change = removal(inputs.memory, "expire", [entry], reason, _POSSIBLE)
            if not inputs.memory.is_numbered(entry):
                yield replace(change, evidence=_evidence(losses), suggested=True)


def _says_nothing_else(entry: Entry, gone: set[str]) -> bool:
    """Whether it is one short sentence, all of whose names are gone."""
    names = {reference.name for reference in find_references(entry.text)}
    spans = re.findall(r"`([^`]+)`", entry.text)
    is_short = len(entry.text.split()) <= _MOST_WORDS and not re.search(r"[.;!?] +\w|\n", entry.text)
    is_alone = names <= gone and spans and all(any(name in span for name in gone) for span in spans)
    return bool(is_short and is_alone) and entry.shape != Shape.CODE and not entry.has_children


def _is_part_of_more(inputs: DreamInput, entry: Entry, gone: set[str]) -> bool:
    """Whether it is a detail of an item, or one of several mentions of what is gone.

    Removing it alone would hide the clue that the rest is stale too.
    """
    others = (other for other in inputs.memory.documents[entry.path].entries if other is not entry)
    is_a_detail = entry.parent is not None and entry.parent.shape == Shape.ITEM
    return is_a_detail or any(name in other.text for other in others for name in gone)


def _evidence(faults: Sequence[Fault]) -> tuple[Evidence, ...]:
    """The lines of the faults, then those of the code that prove them."""
    proofs = (fault.proof for fault in faults if fault.proof and fault.proof.is_there)
    shown = (Evidence(proof.path, proof.line, proof.text) for proof in proofs)
    return tuple(dict.fromkeys([*(Evidence(fault.path, fault.line) for fault in faults), *shown]))


def _has_room(inputs: DreamInput, index: Document) -> bool:
    usage = inputs.memory.usage(index)
    return inputs.config.rules["unindexed"] != "off" and not (usage and usage.first_dropped_line)


def _listing(index: Document, topic: Document) -> Change:
    """A suggestion to list the topic file in the index, after its last link."""
    name = posixpath.basename(topic.path)
    title = topic.frontmatter.field("name") or next((h.title for h in topic.headings), name)
    hook = one_line(topic.frontmatter.field("description").lstrip(">|-+"), _LONGEST_HOOK)
    line = f"- [{re.sub(r'[][]', '', title)}]({quote(name)})" + f" — {hook}" * bool(hook)
    items = [
        entry for entry in index.entries if entry.shape == Shape.ITEM and re.search(r"\][(\]]", entry.text)
    ]
    end = max((item.block_end for item in items), default=len(index.lines))
    return Change(
        op="repair",
        path=index.path,
        before=None,
        after=line,
        reason=f"The index never names {topic.path}.",
        evidence=(Evidence(topic.path, topic.entries[0].line),),
        splices=(Splice.after(index.path, end, line, () if items else ("",)),),
        confidence=_POSSIBLE,
        suggested=True,
    )
