"""Values and their shapes: `587` and `25` have one, `Postgres` another, and `fix the bug` none."""

import re
from functools import lru_cache

from memgit.language import lexicon
from memgit.language.terms import stem
from memgit.lazy import regex
from memgit.memory.identity import is_cjk, normalise

ValueShape = tuple[str, ...]

NAMING = frozenset(("name", "word", "identifier", "address", "path"))
"""The parts of a shape that name a thing, as opposed to those that measure one."""

_TOKEN = regex(
    r"""(?x) (?P<date> \d{4}-\d\d-\d\d )
    | (?P<clock> \d\d?(?::\d\d|(?=[AaPp][Mm]))(?:[AaPp][Mm])? )
    | (?P<address> \w+://\S+ | [\w.+-]+@[\w.-]+ | \d+(?:\.\d+){3}(?::\d+)?
        | [a-z][\w-]*(?:\.[a-z][\w-]*)+(?::\d+)? )
    | (?P<version> v\d+(?:\.\d+)*(?:-\w+)? | \d+\.\d+\.\d+(?:-\w+)? )
    | (?P<number> (?P<sign>[$€£¥])? -?\d+(?:[.,]\d+)* (?:st|nd|rd|th|k)? (?P<unit>[^\d\s./:-]*) )
    | (?P<path> (?:~|\.{1,2})?/\S+ | \S+/ | \S+/\S+\.[a-z]{1,4} )
    | (?P<identifier> [#@]?[^\W_]+(?:[-_./:+@][^\W_]+)+ | [#@]\w+ | [^\W\d]+\d\w* )"""
)
_RATE = regex(r"(?<![\w/.-])([$€£]?[\d.,]+(?: ?[A-Za-z]+)?)/(?=[a-z]+$)")
_JOINING = frozenset("at on of every am pm".split())
_NO_NAME = lexicon.STOP_WORDS | lexicon.STATES | lexicon.QUALITIES | lexicon.ENDING | lexicon.DENYING
_DESCRIBES = regex(r"\w{3}(?:ed|ing|able|ible|ful|less|ous|ish|ly|ad[oa]|id[oa])$")
_MOST_TOKENS = 5
_SHORTEST_ABBREVIATION = 6
_LONGEST_UNSPACED_NAME = 4


@lru_cache(maxsize=1 << 14)
def shape_of(value: str) -> ValueShape:
    """Return the kinds of a value's parts, such as a weekday and then a time. Empty if it is no value."""
    tokens = (_RATE.sub(r"\1 per ", value) if "/" in value else value).split()
    if not 0 < len(tokens) <= _MOST_TOKENS or value.lower() in _NO_NAME:
        return ()
    kinds: list[str] = []
    for token in tokens:
        last = kinds[-1] if kinds else ""
        kind = _kind_of(token)
        if last and (token == "per" or last.endswith(" per")):
            kinds[-1] += f" {stem(token.lower())}"
        elif last and (token.lower() in _JOINING or (last == "clock" and token.isupper())):
            continue
        elif last == "number" and (measure := _measure(token, kind)):
            kinds[-1] = measure
        elif not kind or (kind == "word" and len(tokens) > 1):
            return ()
        elif not kind == last == "name":
            kinds.append(kind)
    return tuple(kinds)


def have_one_shape(first: str, second: str) -> bool:
    """Whether both are values, and of the same shape."""
    return bool(shape_of(first)) and comparable(shape_of(first)) == comparable(shape_of(second))


def comparable(shape: ValueShape) -> ValueShape:
    """Return `shape` with versions counted as numbers, since one may be written `18` or `22.1.0`."""
    return tuple("number" if kind == "version" else kind for kind in shape)


def is_naming(value: str) -> bool:
    """Whether the value names a thing, rather than measuring one."""
    return not NAMING.isdisjoint(shape_of(value))


@lru_cache(maxsize=1 << 14)
def value_words(value: str) -> tuple[str, ...]:
    """Return a value's words, however they are spaced or marked: `v2` is `2`, and `30s` is `30 s`."""
    spaced = re.sub(r"(?<![\w.-])v(?=\d)|(?<=\d),(?=\d{3})", "", normalise(value))
    return tuple(re.sub(r"(?<![\w.-])([\d.]+)(?=[^\W\d]+\b)", r"\1 ", spaced).replace("/", " ").split())


def in_plain_notation(text: str) -> str:
    """Write numbers and times in one way: `4pm` as `16:00`, `8k` as `8000`, `four` as `4`."""

    def clock(found: re.Match[str]) -> str:
        return f"{int(found[1]) % 12 + 12 * (found[3] in 'Pp')}:{found[2] or '00'}"

    text = re.sub(r"(?<![\w:.])(\d\d?)(?::(\d\d))? ?([AaPp])[Mm]\b", clock, text)
    text = re.sub(r"(?<![\w:.-])0(?=\d:\d\d)", "", text)
    text = re.sub(r"(?<![\w.-])(\d+(?:\.\d)?)[Kk]\b", lambda found: f"{float(found[1]) * 1000:.0f}", text)
    # "One" is as often a pronoun.
    digits = {word: str(number) for number, word in enumerate(lexicon.NUMBERS, 1) if number > 1}
    return lexicon.NUMBERS.pattern.sub(lambda found: digits.get(found[0].lower(), found[0]), text)


def values_agree(first: str, second: str) -> bool:
    """Whether the values are equal, or one is a fuller form of the other, as `Node 18` is of `18`."""
    short, long = sorted((first.lower(), second.lower()), key=len)
    if long.isalpha() and len(short) >= _SHORTEST_ABBREVIATION and long.startswith(short):
        return True
    shorter, longer = sorted((set(value_words(first)), set(value_words(second))), key=len)
    return bool(shorter) and shorter <= longer and not any(w in lexicon.NEGATIONS for w in longer - shorter)


def with_value(text: str, old: str, new: str) -> str | None:
    """Return `text` with `new` in place of `old`. None unless `old` stands in it once, as a whole."""
    spelt = r"\s+".join(map(re.escape, old.split()))
    whole = rf"(?<![A-Za-z0-9_])(?<![A-Za-z0-9][-./:,]){spelt}(?![A-Za-z0-9_]|[-./:,][A-Za-z0-9])"
    found = list(re.finditer(whole, text))
    return text[: found[0].start()] + new + text[found[0].end() :] if len(found) == 1 else None


@lru_cache(maxsize=1 << 15)
def _kind_of(token: str) -> str | None:
    lower = token.lower()
    for kind, words in (("weekday", lexicon.WEEKDAYS), ("frequency", lexicon.FREQUENCIES)):
        if lower in words:
            return kind
    if lower in lexicon.NUMBERS:
        return "number"
    if token.isalpha():
        return "month" if token.istitle() and lower in lexicon.MONTHS else _kind_of_word(token)
    if not (found := _TOKEN.fullmatch(token)) or lower in _NO_NAME or lower == "n/a":
        return None
    if found.lastgroup == "number" and (unit := found["sign"] or found["unit"]):
        return lexicon.UNITS.first_forms.get(unit.lower(), f"number of {unit.lower()}")
    # `up-to-date` is a phrase, and no identifier.
    is_a_phrase = _DESCRIBES.search(lower) or any(part in lexicon.STOP_WORDS for part in lower.split("-"))
    return None if is_a_phrase and token.replace("-", "").isalpha() else found.lastgroup


def _kind_of_word(word: str) -> str | None:
    if word.lower() in _NO_NAME or _DESCRIBES.search(word.lower()):
        return None
    if is_cjk(word[0]):  # Nothing marks a name there, so only a short word may be one.
        return "word" if len(word) <= _LONGEST_UNSPACED_NAME and not _NO_NAME.occurs_in(word) else None
    return "word" if word.islower() else "name"


def _measure(token: str, kind: str | None) -> str | None:
    """Return what the number before `token` measures or counts."""
    unit = lexicon.UNITS.first_forms.get(token.lower())
    return unit or (f"number of {stem(token)}" if kind == "word" else None)
