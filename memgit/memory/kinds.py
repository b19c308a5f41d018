"""The kinds of memory, and the wording that marks an entry as a task or a status."""

from enum import StrEnum
from functools import lru_cache
from itertools import takewhile

from memgit import lexicon
from memgit.lazy import regex
from memgit.lexicon import WordList
from memgit.memory.identity import normalise

_TASK = regex(r"\[[ xX]\](?:\s|$)|\W{0,3}(?:[⏳🚧☐⬜]|(?:TODO|WIP|To-?do)\**\s*[:：]|TODO\b)")
_TITLE_DECORATION = regex(r"[(（].*|\s[-–—]\s.*|^\W*\d+[.)]|\bas of\b.*|\d{4}-\d\d-\d\d|[✅⏳❌]")
_PAST_TENSE = regex(r"(?i)\W*\w+ (?:heard|got|had|\w+ed)\b")
_MAX_TITLE_LENGTH = 100


class Kind(StrEnum):
    """The kind of a file or entry, which sets how fast it decays and what a dream may do to it."""

    INSTRUCTION = "instruction"
    STABLE = "stable"
    OPERATIONAL = "operational"
    LOG = "log"

    @property
    def is_curated(self) -> bool:
        """Whether a dream may rewrite it."""
        return self in (Kind.STABLE, Kind.OPERATIONAL)


def is_task(text: str) -> bool:
    """Return whether `text` opens with a task's mark. ✅ is none: it means "yes" as often as "done"."""
    return bool(_TASK.match(text))


def is_lasting(text: str) -> bool:
    """Return whether `text` is a standing rule or a preference, which is not a status under any heading."""
    is_a_rule = lexicon.ALWAYS.opens(text) and not _PAST_TENSE.match(text)
    return (is_a_rule or lexicon.PREFERENCES.occurs_in(text)) and not is_task(text)


@lru_cache(maxsize=1 << 12)
def is_status_heading(title: str) -> bool:
    return is_to_do_heading(title) or _is_titled(title, lexicon.STATUS_HEADINGS, lexicon.CURRENT_STATES)


@lru_cache(maxsize=1 << 12)
def is_to_do_heading(title: str) -> bool:
    return _is_titled(title, lexicon.TO_DO_HEADINGS, lexicon.CURRENT_TO_DOS)


@lru_cache(maxsize=1 << 12)
def is_checklist_heading(title: str) -> bool:
    """Return whether `title` heads a checklist, whose boxes are steps to repeat, not tasks to finish."""
    return lexicon.CHECKLIST_HEADINGS.occurs_in(title)


def _is_titled(title: str, headings: WordList, when_current: WordList) -> bool:
    """Return whether `title` is in `headings`, or is in `when_current` after a word such as "current"."""
    words = normalise(_TITLE_DECORATION.sub("", title)).split() if len(title) < _MAX_TITLE_LENGTH else []
    if " ".join(words) in headings or "".join(words) in headings:
        return True
    ends = range(1, len(list(takewhile(lexicon.CURRENT.__contains__, words))) + 1)
    return any(" ".join(words[end:]) in when_current for end in ends)
