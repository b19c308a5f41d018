"""Quoting a change's evidence, so that the owner can decide without opening a file."""

from dataclasses import replace

from memgit.dream.change import Change, Evidence
from memgit.dream.input import DreamInput
from memgit.language.secrets import REDACTED, holds_secret, redact
from memgit.memory.edits import bullet_of
from memgit.memory.entry import Shape
from memgit.memory.identity import normalise
from memgit.messages import one_line

LONGEST_QUOTE = 300
_LONGEST_CONTEXT = 60


def with_quotes(inputs: DreamInput, change: Change) -> Change:
    """`change` with a quote for each place: its own or else the memory's, without secrets, and cut short."""
    topic = set(normalise(change.after or change.before or "").split())
    evidence = (
        replace(
            place,
            quote=_excerpt(redact(place.quote or _written_at(inputs, place)), topic),
            context=_context(inputs, place),
        )
        for place in change.evidence
    )
    return replace(change, evidence=tuple(evidence))


def _written_at(inputs: DreamInput, place: Evidence) -> str:
    """The line, or all of a wrapped paragraph or item that starts on it."""
    document = inputs.memory.documents.get(place.path)
    if not document:
        return next((entry.text for entry in inputs.statements if entry.path == place.path), "")
    starting = [e for e in document.between(place.line, place.line) if e.line == place.line]
    end_line = starting[0].end_line if starting and starting[0].shape != Shape.CODE else place.line
    if holds_secret(document, place.line, end_line):
        return REDACTED
    markdown = document.markdown(place.line, end_line)
    return markdown.removeprefix(bullet_of(markdown))


def _context(inputs: DreamInput, place: Evidence) -> tuple[str, ...]:
    document = inputs.memory.documents.get(place.path)
    entries = document.between(place.line, place.line) if document else []
    if not entries or entries[0].stands_alone:
        return ()
    parts = (*entries[0].subject, " | ".join(entries[0].header))
    return tuple(one_line(redact(part), _LONGEST_CONTEXT) for part in parts if part)


def _excerpt(text: str, topic: set[str]) -> str:
    """`text` on one line. Of a long one, the earliest stretch that shares most words with `topic`."""
    line = one_line(text)
    if len(line) <= LONGEST_QUOTE:
        return line
    starts = [line.rfind(" ", 0, near) + 1 for near in range(0, len(line), LONGEST_QUOTE // 3)]
    stretches = [one_line("…" * bool(n) + line[n : n + 2 * LONGEST_QUOTE], LONGEST_QUOTE) for n in starts]
    return max(stretches, key=lambda stretch: len(topic.intersection(normalise(stretch).split())))
