"""What is true only for a while: tasks, statuses, versions and counts."""

import re

from memgit.language import lexicon
from memgit.language.genre import is_standing_rule
from memgit.language.prose import clause_around, is_past_tense
from memgit.language.reading import Reading, Tense
from memgit.language.roles import is_signpost
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import length
from memgit.memory.kinds import is_status_heading, is_task, is_to_do_heading
from memgit.patterns import regex

_VERSION = regex(
    r"""(?ix) (?<![\w./-])(?<!>=)(?<!>=\ ) (?: v\d+(?:\.\d+)+ | \d+\.\d+\.\d+ (?![.\d]*\d) ) (?!\+)
    | (?:\bversi(?:on|ón|ão)|版本) (?:\W{1,5}|\ is\ )? v?\d
    | \b(?:(?:runs?|running|is|are)(?:\ on)?|uses?|pinned\ to)
      \ (?-i:[A-Z])[\w.+#]*\ v?\d{1,2}(?:\.\d+)*\b(?![:%+])"""
)
_COUNT = regex(
    r"""(?ix) (?<![\w.:/-]) \d[\d,.]{0,15}k?\+?\ (?:(?P<first>[a-z]+)\ )?(?P<noun>[a-z]+)\b
    | \b(?:count|total|balance|headcount|coverage)(?::|\ is)\ \W?\d"""
)
_UNSETTLED = lexicon.PENDING | lexicon.INACTIVE
_LIVE = _UNSETTLED | lexicon.ACTIVE
_FIXED = lexicon.CONDITIONS | lexicon.MONTHS | lexicon.STANDING
_LONGEST = 30
"""In a longer entry, a passing value is a detail, and the rest may well hold."""


def is_passing(entry: Entry) -> bool:
    """Whether an operational entry is a task or a status. A task file also holds notes, links and lessons."""
    if is_task(entry.text):
        return True
    reading = Reading(entry)
    if entry.shape == Shape.CODE or lexicon.ALWAYS.opens(reading.body) or is_signpost(entry):
        return False
    if entry.shape != Shape.PARAGRAPH and any(map(is_to_do_heading, entry.context[-1:])):
        return True
    is_preamble = entry.shape == Shape.PARAGRAPH and [heading.level for heading in entry.headings] == [1]
    is_listed = not is_preamble and all(map(is_status_heading, entry.context[-1:]))
    if _is_a_status(reading) or (is_listed and changeable_value(entry)):
        return True
    if reading.field:
        return is_listed and _UNSETTLED.occurs_in(reading.field.value)
    return (is_listed or reading.is_pending) and reading.tense != Tense.PAST and not is_standing_rule(entry)


def changeable_value(entry: Entry) -> str | None:
    """Which kind of passing value the entry is about, if any. A rule or a past event does not pass."""
    reading = Reading(entry)
    if length(reading.words) > _LONGEST or lexicon.COMMANDS.opens(reading.body) or reading.is_history:
        return None
    if _is_a_status(reading):
        return "status"
    counts = (found for found in _COUNT.finditer(reading.text) if _counts_what_changes(found))
    for kind, matches in (("version", _VERSION.finditer(reading.text)), ("count", counts)):
        for found in matches:
            before, after = clause_around(reading.text, *found.span())
            if not (_FIXED.occurs_in(f"{before} {found[0]} {after[:12]}") or is_past_tense(before)):
                return kind
    return None


def _is_a_status(reading: Reading) -> bool:
    prose = re.sub(r'`[^`]*`|"[^"]*"', "", reading.entry.text)  # A quoted state is named, not reported.
    if _FIXED.occurs_in(prose.partition(",")[0]) or is_signpost(reading.entry):
        return False
    if reading.field and reading.field.name.lower() in lexicon.STATUS_LABELS:
        return _LIVE.occurs_in(prose)
    stalled = re.search(
        r"(?i)\b(?:is|are|still) (pending|blocked|paused|on hold|down|broken|waiting)\b", prose
    )
    return bool(stalled) or lexicon.FOR_THE_MOMENT.occurs_in(prose)


def _counts_what_changes(found: re.Match[str]) -> bool:
    words = [word.lower() for word in (found["first"], found["noun"]) if word]
    return not words or any(word in lexicon.COUNTED or word[:-1] in lexicon.COUNTED for word in words)
