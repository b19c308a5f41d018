"""The kinds of memory, and the wording that marks an entry as a task or a status."""

from enum import StrEnum
from functools import lru_cache
from itertools import takewhile

from memgit.lazy import regex
from memgit.memory.identity import normalise
from memgit.wordlist import WordList


class Kind(StrEnum):
    INSTRUCTION = "instruction"
    STABLE = "stable"
    OPERATIONAL = "operational"
    LOG = "log"

    @property
    def is_curated(self) -> bool:
        return self in (Kind.STABLE, Kind.OPERATIONAL)


_TASK = regex(r"\[[ xX]\](?:\s|$)|\W{0,3}(?:[⏳🚧☐⬜]|(?:TODO|WIP|To-?do)\**\s*[:：]|TODO\b)")
_ASIDE = regex(r"[(（].*|\s[-–—]\s.*|^\W*\d+[.)]|\bas of\b.*|\d{4}-\d\d-\d\d|[✅⏳❌]")
_TELLS_OF_THE_PAST = regex(r"(?i)\W*\w+ (?:heard|got|had|\w+ed)\b")
_LONGEST_TITLE = 100
_TO_DO_HEADINGS, _CURRENT_TO_DOS = WordList("to-do headings"), WordList("current to-dos")
_STATUS_HEADINGS, _CURRENT_STATES = WordList("status headings"), WordList("current states")
_CURRENT, _CHECKLIST_HEADINGS = WordList("current"), WordList("checklist headings")
_ALWAYS, _PREFERENCES = WordList("always"), WordList("preferences")


def is_lasting(text: str) -> bool:
    """Whether it is a standing rule or a preference, which is no status wherever it stands."""
    is_a_rule = _ALWAYS.opens(text) and not _TELLS_OF_THE_PAST.match(text)
    return (is_a_rule or _PREFERENCES.occurs_in(text)) and not is_task(text)


def is_task(text: str) -> bool:
    """✅ alone makes no task: in a list of facts it means "yes" as often as "done"."""
    return bool(_TASK.match(text))


@lru_cache(maxsize=1 << 12)
def is_status_heading(title: str) -> bool:
    return is_to_do_heading(title) or _is_titled(title, _STATUS_HEADINGS, _CURRENT_STATES)


@lru_cache(maxsize=1 << 12)
def is_to_do_heading(title: str) -> bool:
    return _is_titled(title, _TO_DO_HEADINGS, _CURRENT_TO_DOS)


def _is_titled(title: str, headings: WordList, when_current: WordList) -> bool:
    """`when_current` holds the titles that count only after a word such as "current"."""
    words = normalise(_ASIDE.sub("", title)).split() if len(title) < _LONGEST_TITLE else []
    if " ".join(words) in headings or "".join(words) in headings:
        return True
    ends = range(1, len(list(takewhile(_CURRENT.__contains__, words))) + 1)
    return any(" ".join(words[end:]) in when_current for end in ends)


@lru_cache(maxsize=1 << 12)
def is_checklist_heading(title: str) -> bool:
    """A checklist's boxes are steps to repeat, not tasks to finish."""
    return _CHECKLIST_HEADINGS.occurs_in(title)
