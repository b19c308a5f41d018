"""Finds the word lists of titles.toml and wording.toml in a text."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from memgit.memory import identity
from memgit.memory.identity import CJK
from memgit.patterns import regex

MARKERS = ("preference", "lesson", "decision", "rule", "remember")
"""The lists of titles.toml that say a line is to be kept."""

_LITERAL = regex(r'`[^`]*`|https?://\S+|"[^"]*"|“[^”]*”')
_ACCENT = regex("(?<=[a-z])[\u0300-\u036f]+|['’*]")
_CLAUSE_BREAK = regex(r"[.,;:!?](?:\s|$)|[(。、，；：！？—–→|]|\s-+\s")
_WORD = regex(rf"[{CJK}]|[^\W{CJK}]+(?:[./][^\W{CJK}]+)*")


class _Phrase(NamedTuple):
    name: str
    words: list[str]
    must_open: bool
    must_close: bool

    def stands_at(self, clause: list[str], at: int) -> bool:
        end = at + len(self.words)
        closes = all(word.isdigit() for word in clause[end:]) if self.must_close else True
        return clause[at:end] == self.words and closes and not (self.must_open and at)


class Cues:
    """Named lists of phrases, each list in several languages."""

    def __init__(self, lists: dict[str, dict[str, str]]) -> None:
        self.names = tuple(lists)
        self._by_first_word: dict[str, list[_Phrase]] = defaultdict(list)
        for name, languages in lists.items():
            for phrase in ",".join(languages.values()).split(","):
                words = _WORD.findall(_fold(phrase))
                self._by_first_word[words[0]].append(_Phrase(name, words, "^" in phrase, "$" in phrase))

    def find(self, text: str) -> frozenset[str]:
        """The names of the lists that have a phrase in `text`, outside code, quotes and addresses."""
        return frozenset(name for clause in clauses(text) for name, _ in self._matches(clause))

    def without(self, text: str, lists: Container[str]) -> str:
        """The words of `text` that are in no phrase of those lists."""
        kept = []
        for clause in clauses(text):
            taken = {at for name, span in self._matches(clause) if name in lists for at in span}
            kept += [word for at, word in enumerate(clause) if at not in taken]
        return " ".join(kept)

    def _matches(self, clause: list[str]) -> Iterator[tuple[str, range]]:
        for at, word in enumerate(clause):
            for phrase in self._by_first_word.get(word, ()):
                if phrase.stands_at(clause, at):
                    yield phrase.name, range(at, at + len(phrase.words))


@lru_cache(maxsize=64)  # Several rules read one note in turn.
def clauses(text: str) -> tuple[list[str], ...]:
    """The words of each clause, without case or accents. A Chinese or Japanese character is a word."""
    return tuple(filter(None, map(_WORD.findall, _CLAUSE_BREAK.split(_fold(_LITERAL.sub(" _ ", text))))))


@lru_cache(maxsize=64)
def first_clause(text: str) -> str:
    return next((part for part in _CLAUSE_BREAK.split(_LITERAL.sub(" _ ", text)) if _WORD.search(part)), "")


def length(text: str) -> float:
    """In words, of which a Chinese or Japanese character is half."""
    return sum(map(identity.length, clauses(text)))


@lru_cache(maxsize=1 << 12)
def title_cues(title: str) -> frozenset[str]:
    """Open decisions are no decisions: in a title, a plan outweighs whatever else it names."""
    found = load("titles").find(title)
    return frozenset({"plan"}) if "plan" in found else found


@lru_cache(maxsize=1 << 12)
def title_length(title: str) -> float:
    """Without what it has in brackets."""
    return length(re.split("[(（]", title)[0])


@lru_cache(maxsize=64)
def wording_cues(text: str) -> frozenset[str]:
    return load("wording").find(text)


@cache
def load(name: str) -> Cues:
    return Cues(tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8")))


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower().replace("'", "").replace("*", "")
    folded = _ACCENT.sub("", unicodedata.normalize("NFD", text.casefold()))
    return unicodedata.normalize("NFC", folded)
