"""What a note is about, when only the titles above it say so."""

import re
from functools import lru_cache

from memgit.dream.mining import cues
from memgit.dream.mining.cues import MARKERS
from memgit.dream.mining.notes import Note
from memgit.language import lexicon
from memgit.language.prose import is_past_tense, without_markup
from memgit.language.terms import terms
from memgit.language.titles import without_stamp
from memgit.patterns import regex

_LONGEST = 6
_FRAMING = regex(
    r"(?i)[(（\[].*?(?:[)）\]]|$)"
    r"|^\W*(?:session|phase|step|part|fix|issue|bug|gap|journal(?: entry)?)\W*[\d+]*[a-z]?:(?!\d)"
    r"|[-–] ?\d\d?:\d\d(?: ?[ap]m)? \w+(?= \(|$)|\d\d?:\d\d(?: ?[ap]m)? \w+(?= [-–—] )"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?\b(?:, \d{4})?"
)
_PARTS = regex(r"\s[-–—|]\s|[:：]\s?")
_EDGES = regex(r"^[^\w@/.#]+|^\d+[.)]\s+|[^\w)]+$")
_DONE = regex(r" (?:Created|Added|Built|Installed|Updated|Deployed|Fixes|Completed?)$")
_DIARY = regex(r"(?i)\b(?:session|checkpoint|flush|distill|day|[ap]m|standup|morning|afternoon|evening|md)\b")
_OF_THE_DAY = frozenset(
    terms(
        """checkpoint standup meeting call chat conversation entry journal diary late overnight continued
        additional monday tuesday wednesday thursday friday saturday sunday week final main major initial
        full found applied established captured logged identified confirmed finalized complete events
        reminders highlights accomplishments operating durable standing user purpose content hoy dia diario
        sesion memoria hoje sessao 会话 记忆 日志 工作 今日 记录 日記 作業"""
    )
)
_ABOUT_THE_NOTES = {*MARKERS, "emphasis", "note", "fix", "problem"}


def subject_of(note: Note) -> str:
    """The nearest title that names a thing, without its stamps and filler. Empty if there is none."""
    thing = next(filter(None, map(named_thing, note.titles)), "")
    is_one_thing = cues.length(thing) <= _LONGEST and " + " not in thing and not _DIARY.search(thing)
    is_an_event = thing.rpartition(" ")[2].islower() and is_past_tense(thing)
    return thing if is_one_thing and not is_an_event and "plan" not in cues.title_cues(thing) else ""


@lru_cache(maxsize=1 << 12)
def named_thing(title: str) -> str:
    """`Kestrel importer` for `3. Kestrel importer fix (14:05) — DONE`, and nothing for `Key decisions`."""
    bare = without_stamp(_FRAMING.sub(" ", without_markup(title)))
    for part in _PARTS.split(bare):
        words = _EDGES.sub("", _EDGES.sub("", part.strip())).split()
        end = next((n for n in range(len(words)) if _turns_to_the_notes(words[n:])), len(words))
        if not _is_filler(thing := _DONE.sub("", " ".join(words[:end]))):
            return thing
        if not _is_filler(thing := _after_a_preposition(words[end:])):
            return thing
    return ""


def _turns_to_the_notes(words: list[str]) -> bool:
    """Whether these words open with `lessons`, `best practices`, `fixes` or the like."""
    openings = (words[0], " ".join(words[:2]))
    return any(not cues.load("titles").without(opening, _ABOUT_THE_NOTES) for opening in openings)


def _after_a_preposition(words: list[str]) -> str:
    """`Lessons from the move` is about the move."""
    found = re.search(r" (?:from|for|on|about|sobre|de|para) (.+)", " ".join(words))
    return found[1] if found else ""


def _general_lists() -> set[str]:
    """A title such as `Server` or `Database` does name a thing."""
    return set(cues.load("titles").names) - {"locator"}


def _is_filler(text: str) -> bool:
    rest = lexicon.GENERAL_WORDS.pattern.sub(" ", cues.load("titles").without(text, _general_lists()))
    return {term for term in terms(rest) if not term.isdigit()} <= _OF_THE_DAY
