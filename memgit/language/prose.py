"""Running text: its plain form without markup, and its sentences, clauses, words and tense."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from memgit import lexicon
from memgit.language.terms import stems, terms
from memgit.lazy import regex
from memgit.memory.identity import CJK

_ASIDE = r"(?s)~~.{1,2000}?~~|<!--.{0,2000}?-->"
_CLAUSE_END = r"(?<!\be\.g)(?<!\bi\.e)[.!?;][*_)]*(?:\s|$)|[。！？；]|\n\s*\n"
_BULLET = regex(r"^\s*(?:[-*+•]|\d+[.)])\s+")
_LONGEST_CLAUSE = 300
_PAST_ENDING = regex(r"""(?ix)
    \b\w{3,}(?:ó|aron|ieron|ou)\b
    | \b(?<!\bis\ )(?<!\bare\ )(?<!\bbe\ )(?<!\bget\ )(?<!\bgets\ )(?<!\bnot\ )(?<!\bthe\ )(?<!\ba\ )(?<!-)
      (?!scheduled|planned|expected|booked|unfinished|hundred)[a-z]{2,}(?<!e)ed\b""")
# "For the next day" is left out: it mostly names what a routine prepares for.
_SPAN_FROM_NOW = regex(r"""(?ix)
    \b(?:for|over|during)\ (?:the\ (?:next|coming|rest\ of\ the)|another)
    (?!(?<=next)\ (?:day|night|morning)\b) \ (?:[\w-]+\ ){0,3}?
    (?:min|minute|h|hr|hour|morning|afternoon|evening|night|day|week|weekend|month)s?\b""")
_DECORATION = regex(
    r"""^(?:\[[ xX]\]|\[?\d\d?:\d\d(?: ?[AP]M)?(?: [A-Z]{2,4})?\]?|[^\w"'(\[~$./<>=#@-]|- )+"""
)
_MARKER = regex(r"(?:([^\W\d][\w -]{1,20}?)(?: \([^)]*\))?|\d{4}-\d\d-\d\d)\s*(?:[:：]|\s[-–—]\s)\s*")
_STRAIGHT_QUOTES = tuple(zip("‘’ʼ“”", "'''\"\"", strict=True))

_SENTENCE_END = regex(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)\s+|(?<=[。！？\n])")
_PAUSE = r"[,;](?!\d)|[，；、]|\s[-–]\s|—"
_BRACKETS = regex(r"[(（]([^()（）]*)[)）]")
_LETTER = rf"[^\W{CJK}]"
_WORD = regex(
    rf"""[{CJK}]+ | -> | [→✅❌⏳<>≤≥]
    | (?:(?<![\w/])(?:~?/|\.{{1,2}}/?|--?|[$€£]))? {_LETTER}+
      (?:(?:[-./:@'\\+=?&\#]+|(?<=\d),(?=\d{{3}})){_LETTER}+)* %?""",
    re.VERBOSE,
)
_EXACT = regex(r"^[-.~]|/|\w[.@\\_]\w\w|[^\W\d][-.]?\d|^[✅❌⏳<>≤≥]")
_NUMBER = regex(r"[$€£]?(?:(?<!\w)-)?\d+(?:[.:/-]\d+)*%?")
_VERSION = regex(r"v\d+(?:\.\d+)*|\d+\.\d+\.\d+")


class Word(NamedTuple):
    """A word of a clause, and how the clause qualifies it."""

    written: str
    key: str
    """What it is compared by: its stem, or the whole of a number, a path or an address."""
    is_content: bool
    is_denied: bool = False
    """Whether a negation covers it."""
    is_hedged: bool = False
    """Whether it is only asked or thought possible."""

    @property
    def kind(self) -> Literal["version", "number", "path", "name"] | None:
        """What sort of value it is, if it is one. A path is anything that must be spelt exactly."""
        if not self.is_content:
            return None
        if _VERSION.fullmatch(self.key):
            return "version"
        if _NUMBER.fullmatch(self.key):
            return "number"
        return "path" if _EXACT.search(self.key) else "name" if self.written[0].isupper() else None


class Clause(NamedTuple):
    text: str
    words: tuple[Word, ...]


class Sentence(NamedTuple):
    clauses: tuple[Clause, ...]

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for clause in self.clauses for word in clause.words)


def without_markup(text: str) -> str:
    """Return `text` without emphasis or code marks, and with straight quotes."""
    text = text.replace("*", "").replace("`", "")
    for curly, straight in () if text.isascii() else _STRAIGHT_QUOTES:
        text = text.replace(curly, straight)
    return re.sub(r"(?<!\w)__|__(?!\w)", "", text) if "__" in text else text


def without_bullet(text: str) -> str:
    return _BULLET.sub("", text)


def plain(text: str) -> str:
    """Return `text` without markup, and without opening signs, time of day or marker such as `Decision:`."""
    body = _DECORATION.sub("", without_markup(text))
    marker = _MARKER.match(body)
    if marker and (not marker[1] or marker[1].lower() in lexicon.MARKERS):
        return _DECORATION.sub("", body[marker.end() :])
    return body


def blanked(pattern: str, text: str) -> str:
    """Return `text` with spaces in place of each match, so that offsets and lines stay the same."""
    return re.sub(pattern, lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def without_asides(text: str) -> str:
    """Blank out struck-through words and comments, which their writer no longer asserts."""
    return blanked(_ASIDE, text) if "~~" in text or "<!--" in text else text


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    """Return the text before and after a span, as far as the ends of its sentence or a semicolon."""
    before = re.split(_CLAUSE_END.replace("|$", ""), text[max(0, start - _LONGEST_CLAUSE) : start])[-1]
    after = re.split(_CLAUSE_END, text[end : end + _LONGEST_CLAUSE], maxsplit=1)[0]
    return re.sub(r"\s+", " ", before), re.sub(r"\s+", " ", after)


def is_for_a_while(text: str) -> bool:
    """Whether `text` gives itself a span that starts now, such as "for the next two hours"."""
    return bool(_SPAN_FROM_NOW.search(text))


def is_past_tense(clause: str) -> bool:
    """Whether `clause` tells of something that happened."""
    return lexicon.PAST_VERBS.occurs_in(clause) or bool(_PAST_ENDING.search(clause))


def opens_in_past_tense(text: str) -> bool:
    """Whether the first word of `text` is a past verb, as in "Moved the kiln"."""
    return is_past_tense("".join(text.split()[:1]))


def is_bare_subject(words: Sequence[str]) -> bool:
    """Whether the words before a past verb only say who did it, unlike "should have" or "almost"."""
    if len(words) != 1:
        return not words
    word = words[0].lower().removesuffix("'ve")
    is_a_name = words[0].istitle() and word not in lexicon.STOP_WORDS
    return word in ("we", "i", "he", "she", "they") or (is_a_name and word not in lexicon.QUALIFYING)


def keys(words: Iterable[Word]) -> frozenset[str]:
    """Return the keys of the content words among `words`."""
    return frozenset(word.key for word in words if word.is_content)


def split_sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def read_sentence(text: str) -> Sentence:
    """Split a sentence into clauses and words.

    A hedge covers its own clause and those after it, and a question mark covers all of them.
    """
    is_hedged = bool(re.search(r"[?？]\W*$", text))
    clauses = []
    for part in re.split(rf"(?i){_PAUSE}|\s{lexicon.CONJUNCTIONS.choice}\s", _with_explicit_negations(text)):
        is_hedged = is_hedged or lexicon.HEDGES.occurs_in(re.sub(r"(?i)\bcould not\b", "not", part))
        if words := _read_clause(part):
            clauses.append(Clause(part.strip(), tuple(word._replace(is_hedged=is_hedged) for word in words)))
    return Sentence(tuple(clauses))


def _with_explicit_negations(sentence: str) -> str:
    """Make negations explicit: "moved from A to B" denies A, and a negation ends with its brackets."""
    sentence = _BRACKETS.sub(
        lambda found: f", {found[1]}, " if lexicon.DENYING.occurs_in(found[1]) else found[0], sentence
    )
    switch = re.search(r"(?i)([^,;]{0,100}?)\bfrom (\S+) (to .*)", sentence) if " from " in sentence else None
    if not switch or stems(lexicon.CHANGING).isdisjoint(set(terms(switch[1])) - {"go"}):
        return sentence
    return f"{sentence[: switch.end(1)]}{switch[3]}, not {switch[2]}"


def _read_clause(text: str) -> tuple[Word, ...]:
    """Return the words of a clause, marking those that a negation covers."""
    opening, *rest = lexicon.DENYING.pattern.split(text)
    covered = _read_words(" ".join(rest), is_denied=True)
    # In "Force-pushing is not allowed", what is denied comes first.
    return *_read_words(opening, is_denied=bool(rest) and not keys(covered)), *covered


def _read_words(text: str, *, is_denied: bool) -> tuple[Word, ...]:
    return tuple(
        Word(written, key, is_content, is_denied)
        for written in _WORD.findall(text)
        for key, is_content in _keys_of(written)
    )


def _keys_of(written: str) -> list[tuple[str, bool]]:
    """Return the keys that a written word gives, each with whether it is a content word."""
    lower = written.casefold().removesuffix("'s")
    if lower in lexicon.ARTICLES:
        return []
    if lower in ("→", "->"):
        return [("to", False)]
    if lower in lexicon.QUALIFYING or (_EXACT.search(lower) and not _NUMBER.match(lower)):
        return [(lower, True)]
    # `30s` and `30 s` are the same, and `3.11` is not `11.3`.
    pieces = re.split(f"({_NUMBER.pattern})", re.sub(r"(?<=\d),(?=\d)", "", lower))
    linking = stems(lexicon.LINKING)
    found: list[tuple[str, bool]] = []
    for position, piece in enumerate(pieces):
        is_whole = position % 2 or piece in lexicon.QUALIFYING
        found += [(piece, True)] if is_whole else [(term, term not in linking) for term in terms(piece)]
    return found or [(lower, False)]
