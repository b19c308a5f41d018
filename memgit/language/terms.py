"""Text as terms: stemmed words without accents, and character n-grams for Chinese, Japanese and Korean."""

import re
import threading
import unicodedata
from collections.abc import Set
from functools import cache, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple, Self

import Stemmer

from memgit import lexicon
from memgit.lazy import regex
from memgit.lexicon import WordList
from memgit.memory.identity import is_cjk, stands_alone

_LONGEST_TERM = 80
_ASCII_WORD = regex(r"[A-Za-z0-9]+")
_COMPOUND = regex(r"(?<![a-z0-9])[a-z0-9]++(?:[-_./:][a-z0-9]++)+")
_CAMEL_PART = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_CONTRACTION = regex(r"['’](?:s|t|d|m|ll|re|ve)\b", re.IGNORECASE)
_ACCENT = regex("[\u0300-\u036f]")
_STOP_WORDS = lexicon.STOP_WORDS.phrases
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ı": "i"})
_stemmers = threading.local()

_LONG_SUBJECT = 5
_MOST_OTHER_TERMS = 3


def terms(text: str) -> list[str]:
    """Return the stemmed content words of `text`, in order."""
    return [term for chunk in text.split() for term in _analyse(chunk)[0]]


def extra_terms(text: str) -> list[str]:
    """Return terms that sharpen a match but are not needed for one: paths, camelCase parts, bigrams."""
    return [term for chunk in text.split() for term in _analyse(chunk)[1]]


def topic_terms(text: str) -> frozenset[str]:
    """Return the terms of `text` with synonyms made one, so that `Primary model` is `Default model`."""
    found = terms(text)
    return frozenset(map(_synonyms().get, found, found)) - {"current"}


def topic_term(term: str) -> str:
    """Return the one term that stands for `term` and its synonyms."""
    return _synonyms().get(term, term)


@cache
def stems(words: WordList) -> frozenset[str]:
    """Return the terms that a list's single words make."""
    single = [word for word in words if " " not in word]
    characters = (character for word in single if is_cjk(word[0]) for character in word)
    return frozenset(map(stem, single)).union(characters)


def is_irregular(word: str) -> bool:
    """Whether a lower-case word is an irregular form of another, as `went` is of `go`."""
    return lexicon.IRREGULAR_FORMS.first_forms.get(word, word) != word


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Return the stem of a word, which must be in lower case."""
    if not hasattr(_stemmers, "english"):  # A stemmer must not be shared between threads.
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(lexicon.IRREGULAR_FORMS.first_forms.get(word, word)))


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    unaccented = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", unaccented).translate(_UNDECOMPOSED)


@cache
def _synonyms() -> dict[str, str]:
    return {stem(word): stem(first) for word, first in lexicon.SYNONYMS.first_forms.items()}


@cache
def _unspaced_stop_words() -> re.Pattern[str]:
    return re.compile(lexicon.UNSPACED_STOP_WORDS.choice)


@lru_cache(maxsize=1 << 17)
def _analyse(chunk: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the terms and the extra terms of a run of characters without spaces."""
    # Most chunks are one plain word.
    if chunk.isascii() and chunk.isalpha() and chunk[1:].islower() and len(chunk) <= _LONGEST_TERM:
        return () if chunk.lower() in _STOP_WORDS else (stem(chunk.lower()),), ()
    chunk = _CONTRACTION.sub("", chunk.replace("\\n", " "))
    words = _ASCII_WORD.findall(chunk) if chunk.isascii() else _unicode_words(chunk)
    main: list[str] = []
    extra = [re.sub("[-_./:]", "_", found) for found in _COMPOUND.findall(chunk.lower())]
    for word in words:
        lower = word.casefold()
        if is_cjk(word[0]):
            main += word
            extra += map("".join, pairwise(word))
        elif lower not in _STOP_WORDS:
            main.append(stem(lower))
            if word[1:] != lower[1:] and word.isascii() and len(parts := _CAMEL_PART.findall(word)) > 1:
                extra += (stem(part.lower()) for part in parts if part.lower() not in _STOP_WORDS)
    main += (sign for name, sign in (("c++", "cpp"), ("c#", "csharp")) if name in chunk.lower())
    return _without_overlong(main), _without_overlong(extra)


def _without_overlong(found: list[str]) -> tuple[str, ...]:
    return tuple(term for term in found if len(term) <= _LONGEST_TERM)


def _unicode_words(chunk: str) -> list[str]:
    folded = without_accents(chunk)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    folded = _unspaced_stop_words().sub(" ", folded)
    words = re.findall(r"(?:[^\W_]|[\u0900-\u0eff])+", folded)
    return ["".join(run) for word in words for _, run in groupby(word, is_cjk)]


class OldValue(NamedTuple):
    """The terms that a mend took out of an entry, by which older lines that still give its value are known.

    Each part is terms between spaces, as it is stored.
    """

    old: str
    new: str
    subject: str

    @classmethod
    def between(cls, before: str, after: str, heading: str = "") -> Self | None:
        """None if the mend took nothing out. With no `after`, all that the entry said is the old value."""
        was, now = all_terms(before), all_terms(after)
        title = "" if stands_alone(before) else heading
        subject = set(terms(before)) & now | set(terms(title))
        parts = (was - now, now - was, subject)
        return cls(*(" ".join(sorted(part)) for part in parts)) if parts[0] else None

    def is_given_by(self, text: Set[str], context: Set[str]) -> bool:
        """Whether a line with these terms gives it for the same subject, and does not tell of the change."""
        old, new, subject = (set(part.split()) for part in self)
        if not old <= text or (new and new <= text):
            return False
        told, telling = {*text, *context}, subject - stems(lexicon.EVERYDAY_WORDS)
        if len(telling) > 1:
            return len(telling & told) >= 2 + (len(telling) >= _LONG_SUBJECT)
        # A name alone is no subject: "Dana was born in Berlin" does not say where Dana lives.
        says_little_else = len(text - old - subject) <= _MOST_OTHER_TERMS and len(old | subject) > 1
        return subject <= told and (len(subject) > 1 or says_little_else)


def all_terms(text: str) -> set[str]:
    return {*terms(text), *extra_terms(text)}
