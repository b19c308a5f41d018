"""A log line in words that stand on their own. Nothing is added but its subject, reason and date."""

import re
import textwrap
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import Self

from memgit import lexicon
from memgit.dream.promotion.cues import first_clause, is_remembered
from memgit.language.dates import find_relative_dates
from memgit.language.labels import is_bare_marker, marker_of, read_lead, without_filler, without_stamp
from memgit.language.prose import is_past_tense, without_markup
from memgit.language.reading import Reading
from memgit.language.secrets import holds_secret
from memgit.language.terms import topic_terms
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.identity import normalise, word_count

_MOST_NESTED_LINES = 8
_NEEDS_NO_REASON = 12
_LONGEST_REASON = 200
_DECORATION = regex(r"^(?:[^\x00-\u2bff]\ufe0f?(?<![\u2e80-\uffef])|[✅⚠⭐✓✔]\ufe0f?|\s)+")
_NUMBERED = regex(r"^(\**)(?:\d+\.|[A-Z]{1,4}-?[\d-]+:(?!\*))\s+")
_FIRST_PERSON = regex(r"\b(?:I|[Mm]y|me)\b")
_PROPER_NAME = regex(r"(?<=[\w,] )[A-Z]\w*[a-z]|\b\w*[a-z][A-Z]")
_ONE_OF_SEVERAL = regex(
    r"(?i)\bthe (?:(?:[\w-]+ ){1,2}ones?|(?:first|second|third|last|other) (?:option|choice|version|idea))$"
)
_NEVER_A_NAME = lexicon.STOP_WORDS | lexicon.ORDERS | lexicon.INSTRUCTIONS | lexicon.LINKING

_LONGEST_NAME = 4
_FRAMING = regex(
    r"(?i)[(（\[].*?(?:[)）\]]|$)"
    r"|^\W*(?:session|phase|step|part|fix|issue|bug|gap|journal(?: entry)?)\W*[\d+]*[a-z]?:(?!\d)"
    r"|[-–] ?\d\d?:\d\d(?: ?[ap]m)? \w+(?= \(|$)|\d\d?:\d\d(?: ?[ap]m)? \w+(?= [-–—] )"
    r"|(?:\d{4}年)?\d\d?月\d\d?[日号]"
)
_PARTS = regex(r"\s[-–—|]\s|[:：]\s?")
_EDGES = regex(r"^[^\w@/.#]+|^\d+[.)]\s+|[^\w)]+$")
_OF_A_TIME = lexicon.DIARY_HEADINGS | lexicon.PLAN_HEADINGS | lexicon.WEEKDAYS | lexicon.TIMES_OF_DAY
_OF_NO_THING = (
    lexicon.SEVERITIES
    | lexicon.ACTIVITY_HEADINGS
    | lexicon.PROBLEM_HEADINGS
    | lexicon.REPORT_HEADINGS
    | lexicon.SETUP_HEADINGS
)


@dataclass(frozen=True)
class Phrase:
    text: str
    bare: str
    """The text without a label such as `Lesson:`."""
    subject: str = ""
    """Empty if the text names its own."""
    nested: tuple[str, ...] = ()
    """The lines of a list that the text introduces, or its reason."""
    lost_its_subject: bool = False
    """Whether it stood under a subject that it does not name, and that could not come along."""

    def attributed(self) -> Self:
        """The phrase as a quote of the user if it says "I", which in memory would mean the agent."""
        quoted = f'The user said: "{self.text}"'
        return replace(self, text=quoted, bare=quoted) if _FIRST_PERSON.search(self.text) else self

    def replacing(self, old: str, new: str) -> Self:
        return replace(self, text=self.text.replace(old, new), bare=self.bare.replace(old, new))


def phrase(reading: Reading, written: date, log: Document | None = None) -> Phrase | None:
    """The line in words that stand alone, or None if it would mean nothing away from its log."""
    lead, nested = reading.lead, _nested(reading, log)
    if nested is None or lead.label.lower() in lexicon.REASON_HEADINGS:
        return None
    thing = heading_subject(reading) if _lacks_a_subject(reading) else ""
    subject = thing if _is_a_name(thing) else ""
    if log and not is_remembered(reading) and _needs_its_log(reading, subject):
        return None
    text = _tidy(lead.whole, written)
    bare = _capitalised(_tidy(lead.rest, written)) if is_bare_marker(lead.label) else text
    lost_its_subject = thing != subject or bool(log and not subject and _is_cut_out(reading, log))
    return Phrase(bare if is_remembered(reading) else text, bare, subject, nested, lost_its_subject)


def _is_cut_out(reading: Reading, log: Document) -> bool:
    """Whether it is one of several lines on a matter which its own words, code aside, do not name."""
    entry, nearest = reading.entry, "".join(reading.titles[:1])
    if reading.lead.label or is_bare_marker(nearest) or marker_of(nearest) == "preference":
        return False
    matter = topic_terms(heading_subject(reading))
    if not matter or not matter.isdisjoint(topic_terms(reading.own_words)):
        return False
    return any(other.headings == entry.headings and other.line != entry.line for other in log.entries)


def _needs_its_log(reading: Reading, subject: str) -> bool:
    first, label = first_clause(reading), reading.lead.label
    if lexicon.POINTERS.occurs_in(reading.own_words) or _ONE_OF_SEVERAL.search(first):
        return True
    if lexicon.PRONOUNS.opens(first):
        return not (subject and first.lower().startswith(("it ", "its ")))
    return bool(label) and not (subject or marker_of(label) or reading.entry.stands_alone)


def _lacks_a_subject(reading: Reading) -> bool:
    if lexicon.PRONOUNS.opens(first_clause(reading)):
        return True
    # A preference is about the user, whatever they were working on when they voiced it.
    is_a_preference = "preference" in map(marker_of, (reading.lead.label, *reading.titles[:1]))
    names_it = not topic_terms(heading_subject(reading)).isdisjoint(reading.terms)
    has_a_name = _PROPER_NAME.search(re.sub(r"`[^`]*`|[(（].*?[)）]", "", reading.lead.rest))
    return not (is_remembered(reading) or is_a_preference or names_it or has_a_name)


def _nested(reading: Reading, log: Document | None) -> tuple[str, ...] | None:
    """The lines that must come along with it. None if it introduces something that cannot."""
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
    """The `Rationale:` line that follows a short decision, if there is one."""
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
    """The text with a capital first letter, unless its first word may be a name such as `pnpm`."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0] in _NEVER_A_NAME else text


def heading_subject(reading: Reading) -> str:
    """The thing that the nearest title names, passing over titles that name none. It may be empty."""
    return next(filter(None, map(named_thing, reading.titles)), "")


def _is_a_name(thing: str) -> bool:
    """Whether it can stand before a line as its subject: it is one thing, and no event or time."""
    return (
        0 < word_count(normalise(thing).split()) <= _LONGEST_NAME
        and not re.search(r"[+&,→#\"]|\b\d+\b(?!\.)|\band\b|\.md", thing)
        and not is_past_tense(thing)
        and not _OF_A_TIME.occurs_in(thing)
    )


@lru_cache(maxsize=1 << 12)
def named_thing(title: str) -> str:
    """The thing that a title names: `Kiln importer` in `3. Kiln importer fix (14:05) — DONE`, or none."""
    for part in _PARTS.split(without_stamp(_FRAMING.sub(" ", without_markup(title)))):
        if re.search(r"\d", part):
            part = lexicon.MONTHS.pattern.sub(" ", re.sub(r"\b\d+(?:st|nd|rd|th)\b", " ", part))
        part = " ".join(_EDGES.sub("", _EDGES.sub("", part.strip())).split())
        # `Lessons from the move` is about the move.
        if (found := re.search(r" (?:from|for|on|about|sobre|de|para) ", part)) and marker_of(
            part[: found.start()]
        ):
            part = part[found.end() :]
        if without_filler(_OF_NO_THING.pattern.sub(" ", part)):
            return _without_its_sort(part)
    return ""


def _without_its_sort(title: str) -> str:
    """The title without the kind of note that it heads: `Kiln` for `Kiln lessons` or `Kiln fix`."""
    sorts = (*lexicon.KEEPING_MARKERS.values(), lexicon.PROBLEM_HEADINGS, lexicon.ACTIVITY_HEADINGS)
    starts = [found.start() for words in sorts if (found := words.pattern.search(title, 1))]
    thing = title[: min(starts, default=None)].strip()
    return thing if without_filler(lexicon.SEVERITIES.pattern.sub(" ", thing)) else title
