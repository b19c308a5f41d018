"""Text without its markup and asides, the clause around a span, and its tense."""

import re
from collections.abc import Sequence

from memgit.language import lexicon
from memgit.patterns import regex

_ASIDE = r"(?s)~~.{1,2000}?~~|<!--.{0,2000}?-->"
_CLAUSE_END = r"(?<!\be\.g)(?<!\bi\.e)[.!?;][*_)]*(?:\s|$)|[。！？；]|\n\s*\n"
_REACH = 300
_PAST_ENDING = regex(r"""(?ix)
    \b\w{3,}(?:ó|aron|ieron|ou)\b
    | \b(?<!\bis\ )(?<!\bare\ )(?<!\bbe\ )(?<!\bget\ )(?<!\bgets\ )(?<!\bnot\ )(?<!\bthe\ )(?<!\ba\ )(?<!-)
      (?!scheduled|planned|expected|booked|unfinished|hundred)[a-z]{2,}(?<!e)ed\b""")
_DECORATION = regex(
    r"""^(?:\[[ xX]\]|\[?\d\d?:\d\d(?: ?[AP]M)?(?: [A-Z]{2,4})?\]?|[^\w"'(\[~$./<>=#@-]|- )+"""
)
_MARKER = regex(r"(?:([^\W\d][\w -]{1,20}?)(?: \([^)]*\))?|\d{4}-\d\d-\d\d)\s*(?:[:：]|\s[-–—]\s)\s*")
_STRAIGHT_QUOTES = tuple(zip("‘’ʼ“”", "'''\"\"", strict=True))


def without_markup(text: str) -> str:
    """Without emphasis or code marks, and with straight quotes."""
    text = text.replace("*", "").replace("`", "")
    for curly, straight in () if text.isascii() else _STRAIGHT_QUOTES:
        text = text.replace(curly, straight)
    return re.sub(r"(?<!\w)__|__(?!\w)", "", text) if "__" in text else text


def plain(text: str) -> str:
    """Without markup, nor the signs, time of day or marker such as `Decision:` that open it."""
    body = _DECORATION.sub("", without_markup(text))
    marker = _MARKER.match(body)
    if marker and (not marker[1] or marker[1].lower() in lexicon.MARKERS):
        return _DECORATION.sub("", body[marker.end() :])
    return body


def blanked(pattern: str, text: str) -> str:
    """`text` with spaces in place of each match, so that offsets and lines stay."""
    return re.sub(pattern, lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def without_asides(text: str) -> str:
    """`text` with struck-through words and comments blanked: their writer no longer asserts them."""
    return blanked(_ASIDE, text) if "~~" in text or "<!--" in text else text


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    """The words before and after a span, as far as its sentence or a semicolon."""
    before = re.split(_CLAUSE_END.replace("|$", ""), text[max(0, start - _REACH) : start])[-1]
    after = re.split(_CLAUSE_END, text[end : end + _REACH], maxsplit=1)[0]
    return re.sub(r"\s+", " ", before), re.sub(r"\s+", " ", after)


def is_past_tense(clause: str) -> bool:
    """Whether `clause` tells of something that happened."""
    return lexicon.PAST_VERBS.occurs_in(clause) or bool(_PAST_ENDING.search(clause))


def is_doer(words: Sequence[str]) -> bool:
    """Whether the words before a past verb only say who did it, as against "should have" or "almost"."""
    if len(words) != 1:
        return not words
    word = words[0].lower().removesuffix("'ve")
    is_a_name = words[0].istitle() and word not in lexicon.STOP_WORDS
    return word in ("we", "i", "he", "she", "they") or (is_a_name and word not in lexicon.QUALIFYING)
