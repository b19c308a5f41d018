"""Changes that take entries out of memory, and which entries may be taken."""

import re
from collections.abc import Sequence
from datetime import date

from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.memory.document import Document
from memgit.memory.edits import Splice, shares_its_lines
from memgit.memory.entry import Entry, extent
from memgit.memory.kinds import Kind, is_status_heading
from memgit.memory.memory import Memory


def may_remove(
    inputs: DreamInput, draft: DraftPlan, op: str, entry: Entry, evidence_day: date | None = None
) -> bool:
    """Whether the entry is not pinned, refused or edited already, and shares no line with a neighbour."""
    memory, refusals = inputs.memory, inputs.refusals
    document = memory.documents.get(entry.path)
    if document and shares_its_lines(document, entry):
        return False
    is_refused = refusals.forbid(op, [entry.id], evidence_day) or entry.path in refusals.files
    return not (memory.record(entry.id).pinned or is_refused or draft.edits(entry))


def removal(memory: Memory, op: str, entries: Sequence[Entry], reason: str, confidence: float) -> Change:
    """A change that archives entries of one file, what is nested in them, and the headings they empty."""
    document = memory.documents[entries[0].path]
    cuts = [extent(document.lines, entry) for entry in entries]
    if op not in ("supersede", "rewrite"):
        cuts += emptied_headings(document, entries)
    spans: list[list[int]] = []
    for line, end_line in sorted(cuts):
        if spans and not document.markdown(spans[-1][1] + 1, line - 1).strip():
            spans[-1][1] = max(spans[-1][1], end_line)
        else:
            spans.append([line, end_line])
    return Change(
        op=op,
        path=document.path,
        before="\n".join(document.markdown(*span) for span in spans),
        after=None,
        reason=reason,
        evidence=(Evidence(document.path, min(entry.line for entry in entries)),),
        subjects=tuple(entry.id for entry in entries),
        splices=tuple(_cutting(document, first, last) for first, last in spans),
        confidence=confidence,
    )


def emptied_headings(document: Document, entries: Sequence[Entry]) -> list[tuple[int, int]]:
    """The first and last line of each heading that would have nothing under it without `entries`.

    A file's title stays, and so does a heading for tasks or a status, which will be filled again.
    """
    if document.kind == Kind.OPERATIONAL:
        return []
    extents = (extent(document.lines, entry) for entry in entries)
    gone = {line for first, last in extents for line in range(first, last + 1)}
    spans = []
    for heading, end_line in reversed(document.sections):  # Inner ones first.
        under = range(heading.line + 1, end_line + 1)
        if heading.level == 1 or gone.isdisjoint(under) or is_status_heading(heading.title):
            continue
        if not any(document.lines[line - 1].strip(" \t-*_") for line in under if line not in gone):
            is_underlined = not document.lines[heading.line - 1].lstrip().startswith("#")
            spans.append((heading.line, heading.line + is_underlined))
            gone.add(heading.line)
    return spans


def _cutting(document: Document, first: int, last: int) -> Splice:
    """Takes those lines out, and leaves the lines around them as far apart as markdown needs."""
    above, below = (document.markdown(line, line) if line else "" for line in (first - 1, last + 1))
    if first > 1 and last < len(document.lines) and not (above + below).strip():
        return Splice(document.path, first, last + 1)  # The blank lines would be doubled.
    # Only a list that starts at 1 can follow text without a blank line.
    loses_its_start = re.match(r"\s*1[.)] ", document.lines[first - 1]) and re.match(r"\s*\d+[.)] ", below)
    return Splice(document.path, first, last, ("",) if loses_its_start and above.strip() else ())
