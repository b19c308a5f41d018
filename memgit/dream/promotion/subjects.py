"""What a note is about, when only the titles above it say so."""

import re
from functools import lru_cache

from memgit.dream.mining import cues
from memgit.dream.mining.notes import Note
from memgit.facts import vocabulary
from memgit.facts.claims import without_markup
from memgit.facts.terms import terms

_LONGEST = 6
_THINGS = ("locator",)
_FRAMING = re.compile(
    r"(?i)[(（\[].*?(?:[)）\]]|$)"
    r"|^\W*(?:session|phase|step|part|fix|issue|bug|gap|journal(?: entry)?)\W*[\d+]*[a-z]?:"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]* \d\d?\b(?:, \d{4})?"
)
_PARTS = re.compile(r"\s[-–—|]\s|[:：]\s?")
_EDGES = re.compile(r"^[^\w@/.#]+|^\d+[.)]\s+|[^\w)]+$")
_OF_THE_DAY = frozenset(
    terms(
        """checkpoint standup meeting call chat conversation entry journal diary late overnight continued
        additional monday tuesday wednesday thursday friday saturday sunday week final main major
        new recent found made applied established captured logged identified confirmed finalized
        complete fixed details events highlights accomplishments operating durable standing user hoy
        dia diario sesion memoria hoje sessao 会话 记忆 日志 工作 今日 记录 日記 作業"""
    )
)


def subject_of(note: Note) -> str:
    """The nearest title that names a thing, without its stamps and filler. Empty if there is none."""
    return next(filter(None, map(named_thing, note.titles)), "")


@lru_cache(maxsize=1 << 12)
def named_thing(title: str) -> str:
    """`Kestrel importer` for `3. Kestrel importer fixes (14:05) — DONE`, and nothing for `Key decisions`."""
    bare = vocabulary.STAMP.sub(" ", _FRAMING.sub(" ", without_markup(title)))
    for part in _PARTS.split(bare):
        words = _EDGES.sub("", _EDGES.sub("", part.strip())).split()
        while words and _is_filler(words[-1]):
            words.pop()
        if words:
            thing = " ".join(words)
            return thing if cues.length(thing) <= _LONGEST and " + " not in thing else ""
    return ""


def _is_filler(word: str) -> bool:
    named = {term for term in terms(cues.load("titles").without(word, _THINGS)) if not term.isdigit()}
    return named <= _OF_THE_DAY | vocabulary.GENERAL_SUBJECTS
