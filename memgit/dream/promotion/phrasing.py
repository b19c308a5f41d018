"""A log line in words that stand on their own. Nothing is added but its subject, reason and date."""

import textwrap
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from memgit.dream.mining import cues
from memgit.dream.mining.features import opens_with
from memgit.dream.mining.markers import HASHTAG, names_a_marker
from memgit.dream.mining.notes import Note
from memgit.dream.promotion.subjects import subject_of
from memgit.language.lexicon import STOP_WORDS
from memgit.language.reading import Reading
from memgit.language.redaction import holds_secret
from memgit.language.relative_dates import find_relative_dates
from memgit.language.terms import topic_terms
from memgit.memory.document import Document
from memgit.memory.identity import stands_alone
from memgit.patterns import regex

_MOST_NESTED_LINES = 8
_NEEDS_NO_REASON = 12
_LONGEST_REASON = 200
_DECORATION = regex(r"^(?:[^\x00-\u2bff]\ufe0f?(?<![\u2e80-\uffef])|[✅❌⚠⭐✓✔]\ufe0f?|\s)+")
_NUMBERED = regex(r"^(\**)(?:\d+\.|[A-Z]{1,4}-?[\d-]+:(?!\*))\s+")
_REASON = regex(r"(?i)why|reason|rationale|motivo|原因|理由")
_CONTINUES = regex(rf"{_REASON.pattern}|effect|before|after|context|how to apply")
_FIRST_PERSON = regex(r"\b(?:I|[Mm]y|me)\b")
_OPENERS = STOP_WORDS.phrases | {"always", "never", "use", "keep", "avoid", "run", "every"}


@dataclass(frozen=True)
class Phrase:
    text: str
    bare: str
    """The text without a label such as `Lesson:`."""
    subject: str = ""
    """Empty if the text names its own."""
    nested: tuple[str, ...] = ()
    """The lines of a list that the text introduces, or its reason."""

    def attributed(self) -> Self:
        """In an agent's memory, "I" is the agent."""
        quoted = f'The user said: "{self.text}"'
        return replace(self, text=quoted, bare=quoted) if _FIRST_PERSON.search(self.text) else self

    def replacing(self, old: str, new: str) -> Self:
        return replace(self, text=self.text.replace(old, new), bare=self.bare.replace(old, new))


def phrase(note: Note, written: date, log: Document | None = None) -> Phrase | None:
    """None if it would mean nothing away from its log."""
    is_labelled = _is_only_a_marker(note.label)
    if _CONTINUES.fullmatch(note.label):
        return None
    subject = subject_of(note) if _lacks_a_subject(note) else ""
    if not subject and not is_labelled and log and not _stands_alone(note):
        return None
    nested = _nested(note, log)
    if nested is None:
        return None
    text = _tidy(note.text, written)
    bare = _capitalised(_tidy(note.body, written)) if is_labelled else text
    return Phrase(bare if note.is_remembered else text, bare, subject, nested)


def _is_only_a_marker(label: str) -> bool:
    return bool(cues.title_cues(label)) and not cues.load("titles").without(
        label, (*cues.MARKERS, "emphasis")
    )


def _stands_alone(note: Note) -> bool:
    if opens_with("pronoun", note):
        return False
    return (
        note.entry.stands_alone
        or bool(note.wording & {"standing_order", "announcement", "liking"})
        or not note.label
    )


def _lacks_a_subject(note: Note) -> bool:
    claim = Reading(note.entry)
    # A preference is about the user, whatever they were working on when they voiced it.
    is_preference = "preference" in map(names_a_marker, (note.label, *note.titles[:1]))
    if note.is_remembered or is_preference or not topic_terms(subject_of(note)).isdisjoint(claim.terms):
        return opens_with("pronoun", note)
    has_a_name = "`" in note.text or any(
        word[1:].islower() and word[0].isupper() for word in note.body.split()[1:]
    )
    return not (has_a_name and stands_alone(claim.body)) or opens_with("pronoun", note)


def _nested(note: Note, log: Document | None) -> tuple[str, ...] | None:
    """None if it introduces something that cannot come along."""
    entry = note.entry
    if not note.text.rstrip("*").endswith((":", "：")):
        return _reason_beside(note, log) if log and note.length < _NEEDS_NO_REASON else ()
    if not log or not entry.has_children or entry.block_end - entry.end_line > _MOST_NESTED_LINES:
        return None
    return tuple(textwrap.dedent(log.markdown(entry.end_line + 1, entry.block_end)).strip("\n").split("\n"))


def _reason_beside(note: Note, log: Document) -> tuple[str, ...]:
    """A decision record gives a few words, and then `Rationale:` on the next line."""
    line = note.entry.block_end + 1
    for entry in log.between(line, line):
        is_brief = entry.line == entry.block_end and len(entry.text) <= _LONGEST_REASON
        if is_brief and _REASON.fullmatch(Note(entry).label) and not holds_secret(log, line, line):
            return (f"- {entry.text}",)
    return ()


def _tidy(text: str, written: date) -> str:
    if (tag := HASHTAG.search(text)) and names_a_marker(tag[0].strip("# ")):
        text = text.replace(tag[0], "")
    text = _NUMBERED.sub(r"\1", _DECORATION.sub("", text)).strip()
    for found in reversed(find_relative_dates(text, written)):
        if found.wording:
            text = text[: found.start] + found.wording + text[found.end :]
    return text


def _capitalised(text: str) -> str:
    """Only where the first word is plainly no name: `pnpm` must stay as it is."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0] in _OPENERS else text
