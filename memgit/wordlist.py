"""The word lists of `lexicon.txt`. `language/lexicon.py` names all but those that `memory/` needs.

The file is not TOML because a parser would slow every recall. A list is split on first use.
"""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import filterfalse

from memgit.lazy import regex

_WORD = regex(r"\w/\w\b|\w+(?:['-]\w+)*")
_FIRST_SIGN = "\u2190"
"""Arrows, emoji, Chinese and Japanese lie from here on. None of them has spaces around it."""
_UNSPACED = regex(f"[^\0-{chr(ord(_FIRST_SIGN) - 1)}]")
_SHORTEST_UNACCENTED = 5
"""A shorter word without its accent is often another word: `é` and `e`."""


class WordList:
    """The lower-case words and phrases of the named sections, in all their languages. `|` joins two lists."""

    def __init__(self, *names: str) -> None:
        self._names = names

    def __or__(self, other: "WordList") -> "WordList":
        return WordList(*self._names, *other._names)

    def __iter__(self) -> Iterator[str]:
        return (phrase for group in self.groups for phrase in group)

    def __contains__(self, phrase: object) -> bool:
        return phrase in self.phrases

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """The forms or translations of each word, in the file's order. The main form comes first."""
        return [group for name in self._names for group in _groups(name)]

    @cached_property
    def phrases(self) -> frozenset[str]:
        return frozenset(self)

    @cached_property
    def first_forms(self) -> dict[str, str]:
        """Maps each phrase to the first of its group."""
        return {phrase: group[0] for group in self.groups for phrase in group}

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Maps each phrase to the position of its group, from 1, as `march` to 3."""
        return {phrase: number for number, group in enumerate(self.groups, 1) for phrase in group}

    def occurs_in(self, text: str) -> bool:
        """Whether `text` has one of the phrases, as whole words. It compiles no pattern."""
        words, starts, line = _words_of(text)
        if not self.phrases.isdisjoint(words):
            return True
        starts = starts & self._starts
        return bool(starts) and any(part in line for start in starts for part in self._parts_by_start[start])

    def opens(self, text: str) -> bool:
        """Whether `text` starts with one of the phrases."""
        return _words_of(text)[-1].startswith(self._openings)

    @cached_property
    def choice(self) -> str:
        """The source of a pattern for any of the phrases, longest first, without word boundaries."""
        return _choice(list(self))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """A pattern that finds the phrases as whole words, in any case."""
        spaced = _choice([phrase for phrase in self if not _is_unspaced(phrase)])
        unspaced = _choice([phrase for phrase in self if _is_unspaced(phrase)])
        return re.compile(rf"(?<![\w-]){spaced}(?![\w-]|'\w)|{unspaced}", re.IGNORECASE)

    @cached_property
    def _parts_by_start(self) -> dict[str, list[str]]:
        """The phrases that are not one word, spaced as `_words_of` would, by first word or character."""
        parts: dict[str, list[str]] = {}
        for phrase in self.phrases:
            if _is_unspaced(phrase):
                parts.setdefault(phrase[0], []).append(phrase)
            elif " " in phrase:
                parts.setdefault(phrase.partition(" ")[0], []).append(f" {phrase} ")
        return parts

    @cached_property
    def _starts(self) -> frozenset[str]:
        return frozenset(self._parts_by_start)

    @cached_property
    def _openings(self) -> tuple[str, ...]:
        return tuple(f" {phrase}" if _is_unspaced(phrase) else f" {phrase} " for phrase in self.phrases)


@cache
def _groups(name: str) -> list[tuple[str, ...]]:
    lines = (line[len("en ") :] for line in _sections()[name].splitlines() if line and line[0] != "#")
    items = (item for line in lines for item in line.split(", "))
    return [tuple(_forms(item)) if item.isascii() else _with_unaccented(_forms(item)) for item in items]


def _forms(item: str) -> list[str]:
    """Split an item at its slashes, unless a backslash escapes them."""
    return [item.replace("\\", "")] if "\\" in item else item.split("/")


@cache
def _sections() -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "lexicon.txt"), encoding="utf-8") as file:
        sections = (section.partition("]\n") for section in file.read().split("\n[")[1:])
    return {name: lines for name, _, lines in sections}


@lru_cache(maxsize=1 << 10)
def _words_of(text: str) -> tuple[set[str], set[str], str]:
    """Split `text` for matching.

    Return its words; its words and unspaced characters; and one line of the words between spaces, followed by
    its signs.
    """
    text = text.lower().replace("’", "'")
    words = _WORD.findall(text)
    distinct, line = set(words), f" {' '.join(words)} "
    if text.isascii():
        return distinct, distinct, line
    unspaced = _UNSPACED.findall(text)
    signs = "".join(filterfalse(str.isalnum, unspaced))
    return distinct, distinct.union(unspaced), line + signs


def _is_unspaced(phrase: str) -> bool:
    return phrase[0] >= _FIRST_SIGN


def _with_unaccented(phrases: list[str]) -> tuple[str, ...]:
    """Return the phrases, followed by the longer ones without their accents."""
    long = (phrase for phrase in phrases if len(phrase) >= _SHORTEST_UNACCENTED)
    accented = (phrase for phrase in long if not (phrase.isascii() or _is_unspaced(phrase)))
    bare = [unicodedata.normalize("NFD", phrase).encode("ascii", "ignore").decode() for phrase in accented]
    return (*phrases, *bare)


def _choice(phrases: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True))) or '(?!)'})"
