"""A text as the grounding checks read it: clauses, their words, and which of those are denied."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memgit.dream.dreamer import words
from memgit.language.prose import without_asides, without_markup
from memgit.language.terms import terms
from memgit.memory.identity import CJK
from memgit.patterns import regex

_SENTENCE_END = regex(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|(?<=[。！？\n])")
_CLAUSE_END = regex(
    r"(?i)[,;](?!\d)|[，；、]|\s[-–]\s|—|\s(?:and|but|so|because|while|whereas|pero|porque|y)\s"
)
_BRACKETS = regex(r"[(（]([^()（）]*)[)）]")
_SWITCH = regex(
    r"(?i)(\b(?:switch|mov|migrat|chang|renam|upgrad|updat|rais|lower)\w*\b[^,;]{0,80}?)\bfrom (\S+) (to .*)"
)
_LETTER = rf"[^\W{CJK}]"
_WORD = regex(
    rf"[{CJK}]+|(?:(?<![\w/])(?:~?/|\.{{1,2}}/?|--?|[$€£]))?{_LETTER}+(?:(?:[-./:@'\\+=?&#]+|(?<=\d),(?=\d{{3}})){_LETTER}+)*%?|->|[→✅❌⏳<>≤≥]"
)
_EXACT = regex(r"^[-.~]|/|\w[.@\\_]\w\w|[^\W\d][-.]?\d|^[✅❌⏳<>≤≥]")
_NUMBER = regex(r"[$€£]?(?:(?<!\w)-)?\d+(?:[.:/-]\d+)*%?")
_ARTICLES = frozenset(("a", "an", "the"))


@dataclass(frozen=True)
class Word:
    written: str
    key: str
    """Its stem; for a number, a path or an address, the whole of it."""
    is_content: bool
    is_denied: bool = False

    @property
    def kind(self) -> str | None:
        """What sort of value it is, if it is one."""
        if not self.is_content:
            return None
        if _NUMBER.fullmatch(self.key):
            return "number"
        return "path" if _EXACT.search(self.key) else "name" if self.written[0].isupper() else None


Clause = tuple[Word, ...]


class Passage:
    def __init__(self, *texts: str) -> None:
        text = without_markup(without_asides("\n".join(texts))).replace("’", "'")
        self.sentences = [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]

    @cached_property
    def clauses(self) -> list[Clause]:
        parts = (part for sentence in self.sentences for part in _CLAUSE_END.split(_spelt_out(sentence)))
        return [clause for part in parts if (clause := _read_clause(part))]

    @cached_property
    def content(self) -> dict[str, Word]:
        """The words that carry its meaning, in order."""
        return {word.key: word for clause in self.clauses for word in clause if word.is_content}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """What another text may take from it: its content words, and the words inside its paths."""
        inner = (term for word in self.content.values() if word.kind == "path" for term in terms(word.key))
        return frozenset(self.content).union(term for term in inner if term.isalpha())

    @cached_property
    def affirmed(self) -> frozenset[str]:
        return keys(word for clause in self.clauses for word in clause if not word.is_denied)

    @cached_property
    def denials(self) -> list[Clause]:
        """The content words that each negation covers."""
        covered = (tuple(w for w in clause if w.is_content and w.is_denied) for clause in self.clauses)
        return [denial for denial in covered if denial]

    @cached_property
    def denied(self) -> frozenset[str]:
        return keys(word for denial in self.denials for word in denial)


def keys(some: Iterable[Word]) -> frozenset[str]:
    return frozenset(word.key for word in some if word.is_content)


def _spelt_out(sentence: str) -> str:
    """A switch denies its old value, and a negation in brackets ends with them."""
    sentence = _BRACKETS.sub(
        lambda found: f", {found[1]}, " if words.NEGATING.search(found[1]) else found[0], sentence
    )
    return _SWITCH.sub(r"\1\3, not \2", sentence)


def _read_clause(text: str) -> Clause:
    opening, *rest = words.NEGATING.split(text)
    covered = _read_words(" ".join(rest), is_denied=True)
    # In "Force-pushing is not allowed", what is denied comes first.
    return *_read_words(opening, is_denied=bool(rest) and not keys(covered)), *covered


def _read_words(text: str, *, is_denied: bool) -> Clause:
    return tuple(
        Word(written, key, is_content, is_denied)
        for written in _WORD.findall(text)
        for key, is_content in _keys_of(written)
    )


def _keys_of(written: str) -> list[tuple[str, bool]]:
    lower = written.casefold().removesuffix("'s")
    if lower in _ARTICLES:
        return []
    if lower in ("→", "->"):
        return [("to", False)]
    if lower in words.QUALIFYING or (_EXACT.search(lower) and not _NUMBER.match(lower)):
        return [(lower, True)]
    # `30s` and `30 s` are the same, and `3.11` is not `11.3`.
    pieces = re.split(f"({_NUMBER.pattern})", re.sub(r"(?<=\d),(?=\d)", "", lower))
    found: list[tuple[str, bool]] = []
    for position, piece in enumerate(pieces):
        is_whole = position % 2 or piece in words.QUALIFYING
        found += [(piece, True)] if is_whole else [(t, t not in words.LINKING) for t in terms(piece)]
    return found or [(lower, False)]
