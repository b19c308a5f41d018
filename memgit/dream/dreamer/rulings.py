"""Planned changes as a model reviews them, and as its verdicts name them."""

from collections.abc import Iterator
from itertools import takewhile
from operator import eq

from memgit.dream.change import Change
from memgit.dream.night import Night
from memgit.judge.agenda import Ruling
from memgit.judge.lines import is_sendable, line_at
from memgit.judge.verdicts import Outcome, Verdict
from memgit.language.secrets import redact
from memgit.phrases import one_line

# `prune` and `demote` go by counts and sizes, on which a model has nothing to add.
_REVIEWED = ("supersede", "expire", "merge", "repair", "promote")
_LONGEST_TEXT = 500


def as_ruling(night: Night, change: Change) -> Ruling | None:
    """None for a change that no model may see, such as one from a transcript."""
    memory = night.memory
    lines = [line_at(memory, place.path, place.line) for place in change.evidence]
    touched = [
        entry
        for splice in change.splices
        if splice.removes
        for entry in memory.documents[splice.path].between(splice.line, splice.end_line)
    ]
    is_safe = all(line and is_sendable(memory.documents[line.path], line) for line in (*lines, *touched))
    if change.op not in _REVIEWED or not is_safe:
        return None
    texts = [f"{side}: {one_line(text, _LONGEST_TEXT)}" for side, text in _sides(change) if text]
    evidence = ", ".join(f"{place.path}:{place.line}" for place in change.evidence[:3])
    summary = " | ".join(
        [f"{change.op} in {change.path}", *texts, f"why: {change.reason}", f"see: {evidence}"]
    )
    return Ruling(change.id, one_line(redact(summary)), tuple(filter(None, lines)))


def verdicts_on(night: Night, change: Change, outcome: Outcome, reason: str = "") -> Iterator[Verdict]:
    """One for each entry that it edits or promotes."""
    if evidence := night.evidence_id(change):
        day = change.newest_evidence or night.today
        for subject in change.subjects:
            yield Verdict(change.op, subject, evidence, outcome, night.today, day, reason)


def is_reviewed(night: Night, change: Change) -> bool:
    evidence = night.evidence_id(change)
    return all(night.verdicts.outcome(change.op, subject, evidence) for subject in change.subjects)


def _sides(change: Change) -> list[tuple[str, str]]:
    """Two long texts are shown from near where they part."""
    before, after = change.before or "", change.after or ""
    shared = sum(takewhile(bool, map(eq, before, after)))
    if len(before) > _LONGEST_TEXT and (start := shared - _LONGEST_TEXT // 4) > 0:
        before, after = f"…{before[start:]}", f"…{after[start:]}"
    return [("removes", before), ("writes", after)]
