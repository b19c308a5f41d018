"""A log line in words that stand on their own. Nothing is added but its subject, reason and date."""

import re
import textwrap
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from memgit.dream.mining.cues import opening
from memgit.dream.mining.marking import is_remembered
from memgit.dream.promotion.subjects import heading_subject, is_a_name
from memgit.language import lexicon
from memgit.language.dates import find_relative_dates
from memgit.language.labels import is_bare_marker, marker_of, read_lead
from memgit.language.reading import Reading
from memgit.language.redaction import holds_secret
from memgit.language.terms import topic_terms
from memgit.lazy import regex
from memgit.memory.document import Document

_MOST_NESTED_LINES = 8
_NEEDS_NO_REASON = 12
_LONGEST_REASON = 200
_DECORATION = regex(r"^(?:[^\x00-\u2bff]\ufe0f?(?<![\u2e80-\uffef])|[✅⚠⭐✓✔]\ufe0f?|\s)+")
_NUMBERED = regex(r"^(\**)(?:\d+\.|[A-Z]{1,4}-?[\d-]+:(?!\*))\s+")
_FIRST_PERSON = regex(r"\b(?:I|[Mm]y|me)\b")
_NAME = regex(r"(?<=[\w,] )[A-Z]\w*[a-z]|\b\w*[a-z][A-Z]")
_NEVER_A_NAME = lexicon.STOP_WORDS | lexicon.ORDERS | lexicon.INSTRUCTIONS | lexicon.LINKING


@dataclass(frozen=True)
class Phrase:
    text: str
    bare: str
    """The text without a label such as `Lesson:`."""
    subject: str = ""
    """Empty if the text names its own."""
    nested: tuple[str, ...] = ()
    """The lines of a list that the text introduces, or its reason."""
    is_adrift: bool = False
    """Whether it stood under a subject that it does not name, and that could not come along."""

    def attributed(self) -> Self:
        """In an agent's memory, "I" is the agent."""
        quoted = f'The user said: "{self.text}"'
        return replace(self, text=quoted, bare=quoted) if _FIRST_PERSON.search(self.text) else self

    def replacing(self, old: str, new: str) -> Self:
        return replace(self, text=self.text.replace(old, new), bare=self.bare.replace(old, new))


def phrase(reading: Reading, written: date, log: Document | None = None) -> Phrase | None:
    """None if it would mean nothing away from its log."""
    lead, nested = reading.lead, _nested(reading, log)
    if nested is None or lead.label.lower() in lexicon.REASON_HEADINGS:
        return None
    thing = heading_subject(reading) if _lacks_a_subject(reading) else ""
    subject = thing if is_a_name(thing) else ""
    if log and not is_remembered(reading) and _leans_on_its_log(reading, subject):
        return None
    text = _tidy(lead.whole, written)
    bare = _capitalised(_tidy(lead.rest, written)) if is_bare_marker(lead.label) else text
    is_adrift = thing != subject or bool(log and not subject and _is_cut_out(reading, log))
    return Phrase(bare if is_remembered(reading) else text, bare, subject, nested, is_adrift)


def _is_cut_out(reading: Reading, log: Document) -> bool:
    """Whether it is one of several lines on a matter which its own words, code aside, do not name."""
    entry, nearest = reading.entry, "".join(reading.titles[:1])
    if reading.lead.label or is_bare_marker(nearest) or marker_of(nearest) == "preference":
        return False
    matter = topic_terms(heading_subject(reading))
    if not matter or not matter.isdisjoint(topic_terms(reading.own_words)):
        return False
    return any(other.headings == entry.headings and other.line != entry.line for other in log.entries)


def _leans_on_its_log(reading: Reading, subject: str) -> bool:
    first, label = opening(reading), reading.lead.label
    if lexicon.POINTERS.occurs_in(reading.own_words):
        return True
    if lexicon.PRONOUNS.opens(first):
        return not (subject and first.lower().startswith(("it ", "its ")))
    return bool(label) and not (subject or marker_of(label) or reading.entry.stands_alone)


def _lacks_a_subject(reading: Reading) -> bool:
    if lexicon.PRONOUNS.opens(opening(reading)):
        return True
    # A preference is about the user, whatever they were working on when they voiced it.
    is_a_preference = "preference" in map(marker_of, (reading.lead.label, *reading.titles[:1]))
    names_it = not topic_terms(heading_subject(reading)).isdisjoint(reading.terms)
    has_a_name = _NAME.search(re.sub(r"`[^`]*`|[(（].*?[)）]", "", reading.lead.rest))
    return not (is_remembered(reading) or is_a_preference or names_it or has_a_name)


def _nested(reading: Reading, log: Document | None) -> tuple[str, ...] | None:
    """None if it introduces something that cannot come along."""
    entry, text = reading.entry, reading.lead.whole
    is_a_title = entry.has_children and bool(re.fullmatch(r"\*\*[^*]+\*\*", text))
    if not (is_a_title or text.rstrip("*").endswith((":", "："))):
        return _reason_beside(reading, log) if log and reading.length < _NEEDS_NO_REASON else ()
    if not log or not entry.has_children or entry.block_end - entry.end_line > _MOST_NESTED_LINES:
        return None
    if marker_of(text):  # Its items are judged one by one.
        return None
    return tuple(textwrap.dedent(log.markdown(entry.end_line + 1, entry.block_end)).strip("\n").split("\n"))


def _reason_beside(reading: Reading, log: Document) -> tuple[str, ...]:
    """A decision record gives a few words, and then `Rationale:` on the next line."""
    line = reading.entry.block_end + 1
    for entry in log.between(line, line):
        is_brief = entry.line == entry.block_end and len(entry.text) <= _LONGEST_REASON
        is_a_reason = read_lead(entry.text).label.lower() in lexicon.REASON_HEADINGS
        if is_brief and is_a_reason and not holds_secret(log, line, line):
            return (f"- {entry.text}",)
    return ()


def _tidy(text: str, written: date) -> str:
    text = _NUMBERED.sub(r"\1", _DECORATION.sub("", text)).strip()
    for found in reversed(find_relative_dates(text, written)):
        if found.wording:
            text = text[: found.start] + found.wording + text[found.end :]
    return text


def _capitalised(text: str) -> str:
    """Only where the first word is plainly no name: `pnpm` must stay as it is."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0] in _NEVER_A_NAME else text
