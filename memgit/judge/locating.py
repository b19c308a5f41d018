"""Finding the lines that a proposal quotes."""

import re
from dataclasses import dataclass, replace

from memgit.judge.lines import Code, all_lines, is_sendable
from memgit.judge.proposal import Place, Proposal, UnsoundError
from memgit.judge.verdicts import OUTDATING
from memgit.language.secrets import redact
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.history import log_key
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import one_line

_QUOTE_WORDS, _QUOTE_CHARACTERS = 3, 20
_MOST_PARTS = 30
_LONGEST_REASON = 200
_NO_TEXT = regex(r"^\s*(?:[-*+•]|\d+[.)]|#+|description:)\s+|<!--.*?-->")


@dataclass(frozen=True)
class Located:
    proposal: Proposal
    """With each place as it is now, and with its id."""
    entries: tuple[Entry, ...]
    evidence: tuple[Entry, ...]


def locate(memory: Memory, proposal: Proposal, code: Code) -> Located:
    """Raises UnsoundError unless each quote is there. The code can only show that a line is outdated."""
    parts = (proposal.entries, proposal.evidence, proposal.text, proposal.edits)
    if max(map(len, parts)) > _MOST_PARTS:
        raise UnsoundError("it is too large to review as one change")
    entries = {_quoted(memory, place): place for place in proposal.entries}
    entries = dict(sorted(entries.items(), key=lambda item: (item[0].path, item[0].line)))
    evidence = {
        _quoted(memory, place, code if proposal.op in OUTDATING else None): place
        for place in proposal.evidence
    }
    reason = one_line(redact(proposal.reason), _LONGEST_REASON) or "A model proposed it."
    found = replace(proposal, entries=_places(entries), evidence=_places(evidence), reason=reason)
    return Located(found, tuple(entries), tuple(evidence))


def _places(quoted: dict[Entry, Place]) -> tuple[Place, ...]:
    return tuple(Place(entry.path, entry.line, place.quote, entry.id) for entry, place in quoted.items())


def _quoted(memory: Memory, place: Place, code: Code | None = None) -> Entry:
    """The line that holds the quote, wherever it has moved since the brief."""
    of_code = code.in_file(place.path) if code and place.path not in memory.documents else ()
    candidates = of_code or all_lines(_document(memory, place.path))
    # A brief shows a long line in parts, with an ellipsis for each gap.
    parts = [*filter(None, map(normalise, re.split(r"…|\.{3}", _NO_TEXT.sub("", place.quote))))]
    lines = [entry for entry in candidates if place.id in ("", entry.id)]
    holders = [entry for entry in lines if parts and _holds(entry, parts)]
    at_line = [entry for entry in holders if entry.line <= place.line <= entry.end_line]
    if not holders:
        raise UnsoundError(f"its quote is not in {place.path}")
    if not at_line and len({entry.id for entry in holders}) > 1:
        raise UnsoundError(f"its quote is in several entries of {place.path}, but not at line {place.line}")
    entry, quote = (at_line or holders)[0], " ".join(parts)
    is_short = len(quote.split()) < _QUOTE_WORDS and len(quote) < _QUOTE_CHARACTERS
    if is_short and not (at_line or place.id or quote == normalise(entry.text)):
        raise UnsoundError("its quote is too short to show anything")
    if not is_sendable(memory.documents.get(entry.path), entry):
        raise UnsoundError(f"{entry.path}:{entry.line} may hold a secret")
    return entry


def _document(memory: Memory, path: str) -> Document:
    moved = (d for d in memory.documents.values() if d.kind == Kind.LOG and log_key(d.path) == log_key(path))
    if not (document := memory.documents.get(path) or next(moved, None)):
        raise UnsoundError(f"{path} is not a memory file")
    return document


def _holds(entry: Entry, parts: list[str]) -> bool:
    labelled = " ".join(map(" ".join, zip(entry.header, entry.cells, strict=False)))
    texts = map(normalise, (entry.text, labelled))
    return any(all(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text) for part in parts) for text in texts)
