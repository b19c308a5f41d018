"""`promote`: put a durable line from a log or a transcript into curated memory."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memgit.check.inspection import Inspection
from memgit.check.rules.dead_reference import find_dead_paths
from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.promotion.candidates import Candidate, candidates
from memgit.dream.promotion.novelty import KnownFacts, LaterLogs
from memgit.dream.promotion.placement import Placement, Placer
from memgit.lazy import regex
from memgit.memory.edits import Splice
from memgit.memory.entry import Entry, comments_in, extent, split_annotations
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

MOST_A_NIGHT = 5
"""The most promotions that the rules make, unless the dream was given a limit."""

# The verifier may drop a few, and the plan must learn whether there is more than its limit.
_SPARE = 20

_RELATIVE_LINK = regex(r"(?<=\]\()(?![a-z]+:|[#/<])[^)\s]+")


def propose(inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
    made = sum(change.op == "promote" and not change.by_model for change in draft.changes)
    room = inputs.limit + _SPARE if inputs.is_limit_given else MOST_A_NIGHT - made
    placer = Placer(inputs, draft)
    for candidate in worth_promoting(inputs, draft.changes):
        if room <= 0:
            draft.has_more = True
            return
        if placement := placer.place(candidate):
            room -= not inputs.holds_secret(candidate.entry)
            yield promotion(inputs, candidate, placement)


def worth_promoting(inputs: DreamInput, planned: Sequence[Change] = ()) -> Iterator[Candidate]:
    """The candidates that still hold and that memory lacks, each fact once, the surest first."""
    if "promote" in inputs.config.dream.skip or not (found := candidates(inputs)):
        return
    found = _with_live_paths(inputs.memory, found)
    known = KnownFacts(inputs, planned, found)
    if not (found := [candidate for candidate in found if not known.covers(candidate)]):
        return
    later_logs = LaterLogs(inputs, since=min(candidate.day for candidate in found))
    for candidate in found:
        # Asked again, since tonight's earlier picks have joined it.
        if known.covers(candidate) or (not candidate.is_the_owners and known.has_rival(candidate)):
            continue
        if inputs.relations.replacement(candidate.entry) or later_logs.overtakes(candidate):
            continue
        # The verifier drops one with a secret, which must not silence a wording without.
        if not inputs.holds_secret(candidate.entry):
            known.add(candidate)
        yield candidate


def promotion(inputs: DreamInput, candidate: Candidate, placement: Placement) -> Change:
    entry = candidate.entry
    text = _with_annotations(inputs, entry, with_links_from(entry.path, placement[0]))
    return Change(
        op="promote",
        path=text.path,
        before=None,
        after=text.text,
        reason=candidate.reason,
        evidence=(Evidence.of(entry),),
        subjects=(entry.id,),
        splices=(text, *placement[1:]),
        confidence=candidate.confidence,
        evidence_day=candidate.day,
        inherits=(entry.id,),
        deletes=(entry.path,) if entry.path.startswith(".memgit/") else (),
    )


def _with_annotations(inputs: DreamInput, source: Entry, splice: Splice) -> Splice:
    """The splice, its first line ending in the reference and the comments that `source` has in its log."""
    if not (log := inputs.memory.documents.get(source.path)):
        return splice
    comments = comments_in(log.markdown(*extent(log.lines, replace(source, last_child_line=0))))
    wanted = (split_annotations(source.text)[1].strip(), *comments)
    ending = "".join(f" {annotation}" for annotation in wanted if annotation not in splice.text)
    lines = [*splice.lines]
    lines[lines.index(splice.text.partition("\n")[0])] += ending
    return replace(splice, lines=tuple(lines))


def _with_live_paths(memory: Memory, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates with moved paths updated, and without those that name a deleted file."""
    # Each is checked as the fact that it would become: in a log, a dead path is only history.
    by_entry = {replace(c.entry, file_kind=Kind.STABLE, headings=(), parent=None): c for c in candidates}
    inspection = Inspection(memory, entries=[entry for entry in by_entry if entry.path in memory.documents])
    for dead in find_dead_paths(inspection):
        entry, name = dead.mention.entry, dead.mention.reference.name
        if (
            entry in by_entry
            and dead.moved_to
            and not dead.is_archived
            and dead.deletion
            and dead.deletion.path == name
        ):
            by_entry[entry] = replace(
                by_entry[entry], phrase=by_entry[entry].phrase.replacing(name, dead.moved_to)
            )
        else:
            by_entry.pop(entry, None)
    return list(by_entry.values())


def with_links_from(source: str, splice: Splice) -> Splice:
    """The splice, with links that were relative to `source` made relative to its own file."""

    def rebased(link: re.Match[str]) -> str:
        target = posixpath.join("/", posixpath.dirname(source), link[0])
        return posixpath.relpath(target, posixpath.join("/", posixpath.dirname(splice.path)))

    return replace(splice, lines=tuple(_RELATIVE_LINK.sub(rebased, line) for line in splice.lines))
