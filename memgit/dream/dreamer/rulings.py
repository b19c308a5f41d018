"""Planned changes as a model reviews them, and as its verdicts name them."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from operator import eq

from memgit.dream.change import Change
from memgit.dream.input import DreamInput
from memgit.judge.agenda import ReviewTask, row_length
from memgit.judge.lines import all_lines, is_sendable, sendable_lines
from memgit.judge.verdicts import Outcome, Verdict, Verdicts
from memgit.language.old_values import OldValue
from memgit.language.reading import Reading
from memgit.language.secrets import redact
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.messages import one_line

# `prune` and `demote` go by counts and sizes, on which a model has nothing to add.
_REVIEWED = ("supersede", "expire", "merge", "repair", "promote")
_LONGEST_TEXT = 500
_LONGEST_PASSAGE = 2_000


def as_ruling(inputs: DreamInput, change: Change) -> ReviewTask | None:
    """None for a change that no model may see, such as one from a transcript."""
    memory = inputs.memory
    lines = [inputs.line_of(place) for place in change.evidence]
    shown = (*lines, *_edited_lines(inputs, change))
    is_safe = all(line and is_sendable(memory.documents.get(line.path), line) for line in shown)
    if change.op not in _REVIEWED or not is_safe:
        return None
    texts = [f"{side}: {one_line(text, _LONGEST_TEXT)}" for side, text in _sides(change) if text]
    evidence = ", ".join(f"{place.path}:{place.line}" for place in change.evidence[:3])
    summary = " | ".join(
        [f"{change.op} in {change.path}", *texts, f"why: {change.reason}", f"see: {evidence}"]
    )
    return ReviewTask(change.id, one_line(redact(summary)), tuple(filter(None, lines)))


def as_draft(inputs: DreamInput, change: Change) -> ReviewTask | None:
    """A model's own mend, with the passage that it must fit."""
    ruling, edited = as_ruling(inputs, change), _edited_lines(inputs, change)
    if not ruling:
        return None
    outcome = f"makes it: {_sides(change)[1][1]}" if change.after else "removes it"
    document = inputs.memory.documents[change.path]
    passage = (*edited, *_around(document, edited), *_echoes(document, edited, change.after or ""))
    return ruling._replace(
        passage=tuple(dict.fromkeys(passage)), marks=tuple((line, outcome) for line in edited)
    )


def verdicts_on(inputs: DreamInput, change: Change, outcome: Outcome, reason: str = "") -> Iterator[Verdict]:
    """One for each entry that it edits or promotes."""
    if evidence := inputs.evidence_id(change):
        day = change.newest_evidence or inputs.today
        old_value = (
            _old_value(inputs, change) if (change.op, outcome) == ("supersede", Outcome.SURE) else None
        )
        is_of_code = change.evidence[0].path not in inputs.memory.documents
        for subject in change.subjects:
            yield Verdict(
                change.op, subject, evidence, outcome, inputs.today, day, reason, old_value, is_of_code
            )


def is_reviewed(inputs: DreamInput, verdicts: Verdicts, change: Change) -> bool:
    evidence = inputs.evidence_id(change)
    return all(verdicts.outcome(change.op, subject, evidence) for subject in change.subjects)


def _old_value(inputs: DreamInput, change: Change) -> OldValue | None:
    titles = [heading.title for line in _edited_lines(inputs, change)[:1] for heading in line.headings]
    return OldValue.between(change.before or "", change.after or "", "".join(titles[-1:]))


def _edited_lines(inputs: DreamInput, change: Change) -> list[Entry]:
    return [
        line
        for splice in change.splices
        if splice.removes
        for line in all_lines(inputs.memory.documents[splice.path])
        if line.line <= splice.end_line and splice.line <= line.end_line
    ]


def _around(document: Document, edited: Sequence[Entry]) -> list[Entry]:
    """The rest of their sections, or of long ones the nearest lines."""
    titles = {line.line for line in edited if line.shape == Shape.HEADING}
    titles |= {line.headings[-1].line for line in edited if line.headings and line.shape != Shape.HEADING}
    section = [
        line
        for line in sendable_lines(document)
        if any(heading.line in titles for heading in line.headings) or not (titles or line.headings)
    ]
    section.sort(key=lambda line: min(abs(line.line - own.line) for own in edited))
    return _first(section, _LONGEST_PASSAGE)


def _echoes(document: Document, edited: Sequence[Entry], after: str) -> list[Entry]:
    """The file's other lines that have a name or value which the new text gives up."""
    kept = Reading(after).vocabulary
    words = (word for line in edited for word in Reading(line.text).content.values())
    lost = {word.key for word in words if word.kind and not word.key.isdigit()} - kept if after else set()
    others = (line for line in sendable_lines(document) if lost and line not in edited)
    return _first([line for line in others if lost & Reading(line.text).vocabulary], _LONGEST_PASSAGE // 2)


def _first(lines: Sequence[Entry], characters: int) -> list[Entry]:
    totals = accumulate(map(row_length, lines))
    return [line for line, total in zip(lines, totals, strict=True) if total <= characters]


def _sides(change: Change) -> list[tuple[str, str]]:
    """Two long texts are shown from near where they part."""
    before, after = change.before or "", change.after or ""
    shared = sum(takewhile(bool, map(eq, before, after)))
    if len(before) > _LONGEST_TEXT and (start := shared - _LONGEST_TEXT // 4) > 0:
        before, after = f"…{before[start:]}", f"…{after[start:]}"
    return [("removes", before), ("writes", after)]
