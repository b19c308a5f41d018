"""A query as terms to look for, and the period that it asks about."""

import re
from collections import defaultdict
from collections.abc import Mapping, Set
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from memgit import lexicon
from memgit.language.terms import extra_terms, stem, stems, terms
from memgit.lazy import regex
from memgit.memory.identity import is_cjk

_MAX_CHARACTERS = 20_000
_LONG_PROMPT = 9
_SENTENCE_BREAK = r"[.!?;:]\s|[\n。！？]| [-–—] "
_CLAUSE_BREAK = rf"{_SENTENCE_BREAK}|[,，(]|\b(?:but|so|because|and I|which|what|where|whether)\b"
_MONTHS = [names[0] for names in lexicon.MONTHS.groups]
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS)
_NTH = r"(\d\d?)(?:st|nd|rd|th)?"
_WRITTEN_DATE = regex(rf"(?ai)\b(?:{_NTH} (?:of )?)?({_MONTH})\b\.?(?: {_NTH}\b)?(?:,? ?(20\d\d)\b)?")
_DAYS_BACK = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (7, 0),
    "last week": (14, 1),
    "last month": (62, 7),
}
_ASKING = frozenset(terms(" ".join(lexicon.ASKING)))

LIGHT_TERMS = stems(lexicon.EVERYDAY_WORDS)
"""Everyday words, which say little of what a question is about."""


class Period(NamedTuple):
    """The days that a question asks about. "In May" names them for every year."""

    first: date
    last: date
    every_year: bool = False

    def holds(self, day: date, slack: timedelta) -> bool:
        """Whether the day is in the period or at most `slack` after it, since a log tells of earlier days."""
        shift = timedelta(days=round((day - self.first).days // 365.25 * 365.25) if self.every_year else 0)
        return self.first <= day - shift <= self.last + slack


class Question(NamedTuple):
    """One wording of a question, analysed."""

    needed: tuple[str, ...]
    """The terms that say what is asked. A hit is judged by how much of them it covers."""
    helpful: tuple[str, ...]
    """Terms that raise a score, but whose absence means nothing."""
    clauses: tuple[frozenset[str], ...]
    """The needed terms of each sentence, when there are several."""
    period: Period | None
    names: frozenset[str]
    """The terms that are capitalised inside a sentence."""
    pairs: Mapping[str, Set[str]]
    """For each character of an unspaced script, the pairs that it stands in."""


def read_question(query: str, today: date) -> Question:
    query = query[:_MAX_CHARACTERS]
    period, undated = _find_period(query, today)
    everything = terms(query)
    needed = dict.fromkeys([t for t in terms(undated) if t not in _ASKING] or everything)
    helpful = dict.fromkeys(t for t in (*everything, *extra_terms(query)) if t not in needed)
    breaks = _CLAUSE_BREAK if len(needed) >= _LONG_PROMPT else _SENTENCE_BREAK
    parts = [frozenset(terms(part)) & needed.keys() for part in re.split(breaks, undated)]
    clauses = tuple(frozenset(part) for part in parts if part)
    names = frozenset(terms(" ".join(re.findall(r"(?<=[\w,] )[A-Z][a-z]\w*", undated))))
    pairs = defaultdict(set)
    for pair in (term for term in helpful if len(term) == 2 and is_cjk(term[0])):
        pairs[pair[0]].add(pair)
        pairs[pair[1]].add(pair)
    return Question(tuple(needed), tuple(helpful), clauses if len(clauses) > 1 else (), period, names, pairs)


def synonyms(term: str) -> frozenset[str]:
    """The terms that the lexicon lists as meaning the same as `term`."""
    return frozenset().union(*(group for group in _synonym_groups() if term in group)) - {term}


@cache
def _synonym_groups() -> list[frozenset[str]]:
    return [frozenset(map(stem, group)) for group in lexicon.LIKE_WORDS.groups]


def _find_period(query: str, today: date) -> tuple[Period | None, str]:
    """The period, and the query without the words that name it."""
    if found := re.search(r"\b(20\d\d)-(\d\d)(?:-(\d\d))?\b", query):
        period = _period(int(found[1]), int(found[2]), found[3], today)
    elif found := next(filter(_is_a_date, _WRITTEN_DATE.finditer(query)), None):
        month = [name[:3] for name in _MONTHS].index(found[2][:3].lower()) + 1
        period = _period(int(found[4] or 0), month, found[1] or found[3], today)
    elif found := re.search(r"(?i)\b(?:in|during) (20\d\d)\b", query):
        period = Period(date(int(found[1]), 1, 1), date(int(found[1]), 12, 31))
    elif found := re.search(rf"(?ai)\b(?:{'|'.join(_DAYS_BACK)})\b", query):
        first, last = _DAYS_BACK[found[0].lower()]
        period = Period(today - timedelta(days=first), today - timedelta(days=last))
    if not found or not period:
        return None, query
    return period, query[: found.start()] + query[found.end() :]


def _is_a_date(found: re.Match[str]) -> bool:
    """Whether a month's name is meant as one. "May" and "Jan" are only beside a number or after "in"."""
    follows_in = found.string[: found.start()].lower().endswith(("in ", "during ", "of ", "since "))
    return bool(found[1] or found[3] or found[4]) or (follows_in and found[2].lower() in _MONTHS)


def _period(year: int, month: int, day: str | None, today: date) -> Period | None:
    try:
        first = date(year or today.year, month, int(day or 1))
    except ValueError:
        return None
    last = first if day else (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    return Period(first, last, every_year=not year)
