"""What a line is about, when only the titles above it say so."""

import re
from functools import lru_cache

from memgit.language import lexicon
from memgit.language.labels import marker_of, without_filler, without_stamp
from memgit.language.prose import is_past_tense, without_markup
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.memory.identity import normalise, word_count

_LONGEST = 4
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


def heading_subject(reading: Reading) -> str:
    """What the nearest title that names anything names. Empty if none does."""
    return next(filter(None, map(named_thing, reading.titles)), "")


def is_a_name(thing: str) -> bool:
    """Whether it can stand before a line as its subject: it is one thing, and no event or time."""
    return (
        0 < word_count(normalise(thing).split()) <= _LONGEST
        and not re.search(r"[+&,→#\"]|\b\d+\b(?!\.)|\band\b|\.md", thing)
        and not is_past_tense(thing)
        and not _OF_A_TIME.occurs_in(thing)
    )


@lru_cache(maxsize=1 << 12)
def named_thing(title: str) -> str:
    """`Kestrel importer` for `3. Kestrel importer fix (14:05) — DONE`, and nothing for `Key decisions`."""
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
    """`Kiln` for `Kiln lessons learned` and for `Kiln fix`."""
    sorts = (*lexicon.KEEPING_MARKERS.values(), lexicon.PROBLEM_HEADINGS, lexicon.ACTIVITY_HEADINGS)
    starts = [found.start() for words in sorts if (found := words.pattern.search(title, 1))]
    thing = title[: min(starts, default=None)].strip()
    return thing if without_filler(lexicon.SEVERITIES.pattern.sub(" ", thing)) else title
