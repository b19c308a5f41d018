"""Which entries a model may see and name, and finding the one that it quotes."""

from dataclasses import dataclass
from functools import lru_cache

from memgit.dream.change import Evidence
from memgit.dream.dreamer.text import plain_entry
from memgit.dream.mining.pasted import pasted_lines
from memgit.dream.night import Night
from memgit.judge.proposal import Place, Proposal, UnsoundError
from memgit.language.redaction import holds_secret
from memgit.language.secrets import redact
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.history import log_key
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.patterns import regex
from memgit.phrases import one_line

_SETTLING_DAYS = 30
_QUOTE_WORDS, _QUOTE_CHARACTERS = 3, 20
_MOST_PARTS = 30
_LONGEST_REASON = 200
_NAMES_A_SECRET = regex(r"(?i)(?<![a-z])(?:keys?|tokens?|secrets?|passw\w+|credentials?|cookies?)(?![a-z])")
_OPAQUE = regex(r"(?i)(?<![a-z\d])(?=[a-z]*\d+[a-z]+\d)[a-z\d]{12,}|[\da-f]{8}(?:-[\da-f]{4}){3}-")


@dataclass(frozen=True)
class Located:
    """A proposal whose quotes were found, and whose texts are plain entries."""

    op: str
    entries: tuple[Entry, ...]
    evidence: tuple[Entry, ...]
    texts: tuple[str, ...]
    reason: str

    @property
    def places(self) -> tuple[Evidence, ...]:
        """The evidence of its change."""
        return tuple(map(Evidence.of, (*self.evidence, *self.entries)))

    def as_proposal(self) -> Proposal:
        """It quotes whole entries, so that on a later night it cannot match others."""
        entries, evidence = (
            tuple(Place(entry.path, entry.line, entry.text) for entry in some)
            for some in (self.entries, self.evidence)
        )
        return Proposal(self.op, entries, evidence, self.texts, self.reason)


def locate(night: Night, proposal: Proposal) -> Located:
    if max(map(len, (proposal.entries, proposal.evidence, proposal.text))) > _MOST_PARTS:
        raise UnsoundError("it is too large to review as one change")
    entries = sorted({_quoted(night, place) for place in proposal.entries}, key=lambda e: (e.path, e.line))
    evidence = dict.fromkeys(_quoted(night, place) for place in proposal.evidence)
    texts = dict.fromkeys(plain_entry(night, text) for text in proposal.text)
    reason = one_line(redact(proposal.reason), _LONGEST_REASON) or "A model proposed it."
    return Located(proposal.op, tuple(entries), tuple(evidence), tuple(texts), reason)


@lru_cache(maxsize=4096)
def readable_entries(document: Document) -> tuple[Entry, ...]:
    """Not secrets, code or pasted chat, which is where other people's orders get into a log."""
    pasted = pasted_lines(document) if document.kind == Kind.LOG else set()
    return tuple(
        entry
        for entry in document.entries
        if entry.shape != Shape.CODE
        and entry.line not in pasted
        and not holds_secret(document, entry.line, entry.end_line)
        and not may_be_secret(entry.text)
    )


def may_be_secret(text: str) -> bool:
    """Warier than the `secret` rule: a false alarm costs only a line, and a miss goes to a third party."""
    return bool(_NAMES_A_SECRET.search(text) and _OPAQUE.search(text))


def is_settling(night: Night, entry: Entry) -> bool:
    """Whether a dream wrote it lately. Models would otherwise reword their own work night after night."""
    added = night.memory.record(entry.id).added
    return bool(added and (night.today - added).days < _SETTLING_DAYS)


def _quoted(night: Night, place: Place) -> Entry:
    """The entry that holds the quote, wherever its lines have moved since the brief."""
    document, quote = _document(night, place.path), normalise(place.quote.removeprefix("- "))
    holders = [entry for entry in document.entries if quote and _holds(entry, quote)]
    at_line = [entry for entry in holders if entry.line <= place.line <= entry.end_line]
    if not holders:
        raise UnsoundError(f"its quote is not in {place.path}")
    if not at_line and len({entry.id for entry in holders}) > 1:
        raise UnsoundError(f"its quote is in several entries of {place.path}, but not at line {place.line}")
    entry = (at_line or holders)[0]
    is_short = len(quote.split()) < _QUOTE_WORDS and len(quote) < _QUOTE_CHARACTERS
    if is_short and quote != normalise(entry.text):
        raise UnsoundError("its quote is too short to show anything")
    if entry not in readable_entries(document):
        raise UnsoundError(f"{entry.path}:{entry.line} holds a secret, code or pasted chat")
    return entry


def _document(night: Night, path: str) -> Document:
    documents = night.memory.documents
    moved = (d for d in documents.values() if d.kind == Kind.LOG and log_key(d.path) == log_key(path))
    if not (document := documents.get(path) or next(moved, None)):
        raise UnsoundError(f"{path} is not a memory file")
    return document


def _holds(entry: Entry, quote: str) -> bool:
    labelled = " ".join(map(" ".join, zip(entry.header, entry.cells, strict=False)))
    return any(f" {quote} " in f" {normalise(text)} " for text in (entry.text, labelled))
