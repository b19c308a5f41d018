"""Which entries can go stale: tasks, statuses, versions and counts, unless they are put off or closed."""

import posixpath
import re
from collections.abc import Iterator
from datetime import date
from itertools import filterfalse

from memgit import lexicon
from memgit.language.dates import end_of_month, find_times, is_settled
from memgit.language.genre import describes_a_file, is_standing_rule
from memgit.language.labels import titles_all_memory
from memgit.language.prose import clause_around, is_past_tense, plain
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import word_count
from memgit.memory.kinds import is_status_heading, is_task, is_to_do_heading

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
_STALLED = regex(r"(?i)\b(?:is|are|still) (?:pending|blocked|paused|on hold|down|broken|waiting)\b")
_UNSETTLED = lexicon.PENDING | lexicon.INACTIVE
_LIVE = _UNSETTLED | lexicon.ACTIVE
_FIXED = lexicon.CONDITIONS | lexicon.MONTHS | lexicon.STANDING
_MOST_WORDS = 30
"""In a longer entry, a changeable value is a detail, and the rest may well hold."""

_MONTH_NAME = regex(r"\b[A-Z][a-zà-ÿ]{2,8}\b(?!\.?,? ?\d)|\b[a-zà-ÿ]{4,10}\b(?!,? \d)")
_MONTH_NUMBER = regex(r"(?<![\d/.-])(1[0-2]|0?[1-9]) ?(?:[月월](?! ?\d)|/[0-3]?\d(?![\d/]))")
_QUARTER = regex(r"\bQ([1-4])\b(?! \d{4})")
_YEAR = regex(r"(?<![\w.:#/-])20\d\d(?![\w.:-])")
_MONTHS_JUST_GONE = 2
"""A month with no year lies ahead, unless it is among the last so many."""


def is_task_or_status(entry: Entry) -> bool:
    """Whether an operational entry is a task or a status, rather than a note, a link or a lesson."""
    if is_task(entry.text):
        return True
    reading = Reading(entry)
    if entry.shape == Shape.CODE or lexicon.ALWAYS.opens(reading.body) or describes_a_file(entry):
        return False
    if entry.shape != Shape.PARAGRAPH and any(map(is_to_do_heading, entry.context[-1:])):
        return True
    is_preamble = entry.shape == Shape.PARAGRAPH and [heading.level for heading in entry.headings] == [1]
    is_listed = not is_preamble and all(map(is_status_heading, entry.context[-1:]))
    if _is_a_status(reading) or (is_listed and changeable_value(entry)):
        return True
    if reading.field:
        return is_listed and _UNSETTLED.occurs_in(reading.field.value)
    return (is_listed or reading.is_pending) and not reading.is_past and not is_standing_rule(entry)


def changeable_value(entry: Entry) -> str | None:
    """Return "status", "version" or "count" if the entry is about such a value, which time may change.

    A rule or a past event has none.
    """
    reading = Reading(entry)
    if word_count(reading.words) > _MOST_WORDS or lexicon.COMMANDS.opens(reading.body) or reading.is_history:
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


def is_scheduled_later(entry: Entry, written: date, today: date) -> bool:
    """Whether the entry, a parent or a heading names a time that has not passed."""
    texts = (entry.text, *entry.context)
    return any(day >= today for text in texts for day in _days_named(text, written))


def is_only_a_goal(entry: Entry) -> bool:
    """Whether it is listed as a goal, an option or a prerequisite, which nobody has taken on.

    The nearest title that says either decides, so `Next steps` in a file of goals holds tasks.
    """
    name = re.sub(r"[-_]", " ", posixpath.basename(entry.path).removesuffix(".md"))
    for title in filterfalse(titles_all_memory, reversed((name, *entry.context))):
        if lexicon.GOAL_HEADINGS.occurs_in(title) or lexicon.PUT_OFF.occurs_in(title):
            return True
        if is_status_heading(title):
            break
    return False


def is_put_off(entry: Entry) -> bool:
    """Whether the entry itself says that it is not for now."""
    return lexicon.PUT_OFF.occurs_in(entry.text)


def is_closed(entry: Entry, document: Document) -> bool:
    """Whether a title above it, an item under it or a `Status:` beside it says that its matter is over."""
    below = (item.text for item in document.between(entry.end_line + 1, entry.block_end))
    beside = (e.text for e in document.entries if e.parent is entry.parent and e.headings == entry.headings)
    statuses = (text for text in beside if plain(text).partition(":")[0].lower() in lexicon.STATUS_LABELS)
    return any(map(is_settled, (*entry.context, *below, *statuses)))


def _is_a_status(reading: Reading) -> bool:
    prose = re.sub(r'`[^`]*`|"[^"]*"', "", reading.entry.text)  # A quoted state is named, not reported.
    if _FIXED.occurs_in(prose.partition(",")[0]) or describes_a_file(reading.entry):
        return False
    if reading.field and reading.field.name.lower() in lexicon.STATUS_LABELS:
        return _LIVE.occurs_in(prose)
    return bool(_STALLED.search(prose)) or lexicon.FOR_THE_MOMENT.occurs_in(prose)


def _counts_what_changes(found: re.Match[str]) -> bool:
    words = [word.lower() for word in (found["first"], found["noun"]) if word]
    return not words or any(word in lexicon.COUNTED or word[:-1] in lexicon.COUNTED for word in words)


def _days_named(text: str, written: date) -> Iterator[date]:
    """Yield the last day of each time that `text` may name, and the first day of each later year."""
    yield from (mention.date for mention in find_times(text, written))
    yield from (date(int(year), 1, 1) for year in _YEAR.findall(text) if int(year) > written.year)
    names = {word.lower() for word in _MONTH_NAME.findall(text)}
    months = [lexicon.MONTHS.numbers[name] for name in names if name in lexicon.MONTHS]
    months += [int(number) for number in _MONTH_NUMBER.findall(text)]
    months += [3 * int(quarter) for quarter in _QUARTER.findall(text)]
    for month in months:
        ahead = (month - written.month + _MONTHS_JUST_GONE) % 12 - _MONTHS_JUST_GONE
        year = written.year + (written.month - 1 + ahead) // 12
        yield end_of_month(year, month)
