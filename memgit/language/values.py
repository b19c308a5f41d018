"""Values, and the entries that give one thing one value: `Port: 587`, "Changed the port to 587".

A value is known by its shape: `587` and `25` have one, `Postgres` another, and `fix the bug` none.
"""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from memgit import lexicon
from memgit.language.labels import Field, head_of, is_single_valued
from memgit.language.prose import is_bare_subject, is_past_tense
from memgit.language.terms import stem, topic_terms
from memgit.lazy import regex
from memgit.memory.identity import is_cjk, normalise

ValueShape = tuple[str, ...]

NAMING = frozenset(("name", "word", "identifier", "address", "path"))
"""The parts of a shape that name a thing, as opposed to those that measure one."""

_VALUE_TOKEN = regex(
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


_REMARK = regex(
    r"""(?ix) [,;](?!\d) | [.!](?:\s|$) | [，；。！（] | \s[(\#^—–] | \s-\s | \s?[✅✔✓⚠]
    | (?<=\d)\sto\s[a-z]+\s(?:the|a|an|past)\b
    | \s(?:and|but|so|because|since|after|due\ to|instead\ of|rather\ than|today|yesterday|this\ morning)\b"""
)
_OLD_VALUE = regex(
    r"""(?ix) [,;(\s—–-]+
    (?:not|was|previously|formerly|replac(?:es|ing)|instead\ of|rather\ than|(?:up|down)\ from)
    \ ([^,;()]{1,40}?) (?:\)|[.,;](?:\s|$)|$)"""
)
# What follows a verb of change: " the port from 25 to 587", " the port: 25 → 587".
_CHANGE_IN_WORDS = regex(
    r"(?P<thing>.*?)(?: (?:from|de) (?P<old>.+?))?(?: back| over)? (?:to|para|a(?= \d)) (?P<new>.+?)"
    r"(?: from (?P<was>.+))?"
)
_CHANGE_WITH_ARROW = regex(r"(?P<thing>.*?)(?: from|:)? (?P<old>\S+) ?(?:→|->) ?(?P<new>.+)(?P<was>)")
_AS_THING = regex(
    r"""(?ix) (?P<doer>(?:\S+\ )?) (?:replaced|swapped|switched\ from) \ (?P<old>.+?) \ (?:with|by|for|to)
    \ (?P<new>.+?) \ (?:as|for) \ (?P<thing>.+)"""
)
_ARROW = regex(r"(.+?) ?(?:→|->) ?(.+)")
_INDEX_LINK = regex(r"^\[[^\]]+\]\([^)]+\)\s*[-–—:]\s*")
_OPENING_CLAUSE = regex(r"(?:[.;:]|, so|, and| [-–—]) ")
_COPULA = regex(r"(.+?) (?:is|are|es|é)(?: set to| actually)?")
_AUXILIARIES = frozenset("was were is are has have got been just also finally".split())
_PREPOSITIONS = frozenset("at on in to".split())
_TURNS_A_VALUE = lexicon.QUALIFYING.phrases | {"from", "for", "by", "with"}
_FEELINGS = lexicon.LIKING | lexicon.DISLIKING
_NARROWS = lexicon.CONDITIONS | lexicon.LIMITERS | lexicon.PARTIAL | lexicon.CONJUNCTIONS
_LONGEST_ENTRY = 400
_LONGEST_THING = 8
_LONGEST_VALUE = 5
_MOST_CLAUSES = 3


class Assignment(NamedTuple):
    """One value that an entry gives to one thing."""

    name: frozenset[str]
    """The terms of the thing that has the value."""
    head: str
    """The main term of the name: `port` in `Admin port`."""
    value: str
    """The value as written, without markup."""
    remark: str
    """All else that the entry says."""
    old: str = ""
    """The value that it says this one replaces."""
    is_change: bool = False
    """Whether its words say that the value is new."""
    is_event: bool = False
    """Whether it tells of the change, and not of how things stand."""
    is_loose: bool = False
    """Whether the value may be a place, a quality or one of many, unless `old` shows that it is not."""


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


def read_assignment(body: str, field: Field | None) -> Assignment | None:
    """Return the assignment that `body`, an entry's plain text, makes, if it makes one.

    A field's value may be any short text. Any other must have a shape.
    """
    if len(body) > _LONGEST_ENTRY:
        return None
    if lexicon.NEWS.occurs_in(body) and (event := _read_event(body)):
        return event
    if field:
        return _read_field(field)
    return _read_statement(_INDEX_LINK.sub("", body) if body.startswith("[") else body)


def read_liking(body: str) -> Assignment | None:
    """Read a like or dislike as an assignment, whose head is `likes` or `dislikes`.

    "Noor hates long calls" gives the name "Noor, about long calls" the value `hates`.
    """
    if not (_FEELINGS.occurs_in(body) and (found := _liking_pattern().fullmatch(body))):
        return None
    # All the words of what is liked count: "calls before noon" are not "calls after noon".
    who, what = topic_terms(found["who"]), found["what"].lower()
    is_liked = found["verb"] in lexicon.LIKING
    if not (who and topic_terms(what)) or (found["denial"] and not is_liked) or _NARROWS.occurs_in(body):
        return None
    stance = "likes" if is_liked and not found["denial"] else "dislikes"
    return Assignment(who | {f"about {what}"}, stance, found["feeling"], remark="")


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
    if not (found := _VALUE_TOKEN.fullmatch(token)) or lower in _NO_NAME or lower == "n/a":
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


@cache
def _liking_pattern() -> re.Pattern[str]:
    return re.compile(
        rf"""(?x) (?P<who>(?:The\ )?[Uu]ser|[A-Z]\w+(?:\ [A-Z]\w+)?) \ (?:(?:now|really|actually)\ )*
        (?P<feeling>(?P<denial>no\ longer\ |does\ not\ |doesn't\ )?(?P<verb>{_FEELINGS.choice}))
        \ (?P<what>[\w' -]+?) (?:\ (?:now|any\ ?more|these\ days))? [.!]?"""
    )


def _read_field(field: Field) -> Assignment | None:
    said, is_change = _without_now(field.value)
    value, remark = _split_remark(said)
    old, remark = _take_old_value(remark)
    if arrow := _ARROW.fullmatch(value):
        old, value = arrow.groups()
    value = _unquoted(value)
    if not value or len(value.split()) > _LONGEST_THING:
        return None
    is_loose = is_change and shape_of(value) == ("word",)
    return Assignment(field.label, field.head, value, remark, old, is_change or bool(old), is_loose=is_loose)


def _read_statement(body: str) -> Assignment | None:
    """Read a clause in the present tense that ends in a value."""
    opener, comma, rest = body.partition(", ")
    said, is_change = _without_now(rest if comma and opener.lower() in lexicon.LINKING else body)
    clause, remark = _split_remark(said)
    words = clause.split()
    starts = range(max(2, len(words) - _LONGEST_VALUE), len(words))
    start = next((n for n in starts if shape_of(_unquoted(" ".join(words[n:])))), None)
    if start is None or start > _LONGEST_THING + _LONGEST_VALUE:
        return None
    frame, value = " ".join(words[:start]), _unquoted(" ".join(words[start:]))
    copula = _COPULA.fullmatch(frame)
    shape = shape_of(value)
    if shape == ("word",) and not copula:  # Most sentences end here.
        return None
    head = head_of(re.split(" (?:of|for) ", copula[1])[0] if copula else frame)
    is_labelled = bool(copula) and is_single_valued(head)
    is_past = is_past_tense(frame) and not lexicon.COPULAS.occurs_in(frame)
    if (shape == ("word",) and not is_labelled) or lexicon.DENYING.occurs_in(frame) or is_past:
        return None
    name = topic_terms(copula[1] if copula else frame) | ({words[start - 1]} & _TURNS_A_VALUE)
    old, remark = _take_old_value(remark)
    is_loose = shape == ("word",) or not (is_labelled or (is_change and _has_one_value(frame, value)))
    return Assignment(name, head, value, remark, old, is_change or bool(old), is_loose=is_loose)


def _has_one_value(frame: str, value: str) -> bool:
    """Whether `frame` takes one value at a time, as a measure or "lives in" does.

    "Runs on Android" and "opens on Sunday" may add to other values.
    """
    if not re.search(r"\d", value):
        is_a_day = shape_of(value) == ("weekday",) and lexicon.COPULAS.occurs_in(frame)
        return is_a_day or lexicon.SOLE_RELATIONS.occurs_in(" ".join(frame.split()[-2:]))
    return shape_of(value)[0] not in ("name", "identifier") or lexicon.SOLE_RELATIONS.occurs_in(frame)


def _read_event(body: str) -> Assignment | None:
    """Read the report of a change. It may follow its cause, or a prefix that names its subject."""
    for start in [0, *(found.end() for found in _OPENING_CLAUSE.finditer(body))][:_MOST_CLAUSES]:
        clause, remark = _split_remark(body[start:])
        if not (parts := _parts_of_event(clause)):
            continue
        verb, thing, old, new = parts
        prefix = body[:start]
        if prefix.endswith(": ") and topic_terms(prefix):
            prefix, thing = "", f"{prefix} {thing}"
        if not old:
            old, remark = _take_old_value(remark)
        is_a_step = clause.lower().startswith("set ") and not is_past_tense(remark)  # Perhaps yet to take.
        is_loose = is_a_step or (verb in lexicon.MOVING and not re.search(r"\d|day\b", new))
        name, head = topic_terms(thing), head_of(re.split(" (?:of|for) ", thing)[0])
        said = Assignment(name, head, new, prefix + remark, _unquoted(old), is_loose=is_loose)
        return said._replace(is_change=True, is_event=True)
    return None


def _parts_of_event(clause: str) -> tuple[str, str, str, str] | None:
    """Return the verb, the thing, the old value if there is one, and the new value."""
    if found := _AS_THING.fullmatch(clause):
        clause = f"{found['doer']}changed {found['thing']} from {found['old']} to {found['new']}"
    words = _without_now(clause)[0].split()
    at = next((n for n, word in enumerate(words) if word.lower() in lexicon.CHANGING), None)
    if at is None:
        return None if clause.isascii() else _parts_of_unspaced_event(clause)
    before, after = [w for w in words[:at] if w.lower() not in _AUXILIARIES], " ".join(["", *words[at + 1 :]])
    found = _CHANGE_IN_WORDS.fullmatch(after) or _CHANGE_WITH_ARROW.fullmatch(after)
    if not found or lexicon.DENYING.occurs_in(clause) or not shape_of(new := _unquoted(found["new"])):
        return None
    if words[at].lower() == "set" and not lexicon.COPULAS.phrases.isdisjoint(words[:at]):
        return None  # "The port is set to 587" tells how things stand.
    if found["thing"] and not is_bare_subject(before):
        return None
    thing, old = found["thing"] or " ".join(before), found["old"] or found["was"] or ""
    return (words[at].lower(), thing, old, new) if len(thing.split()) <= _LONGEST_THING else None


def _parts_of_unspaced_event(clause: str) -> tuple[str, str, str, str] | None:
    verb = next((verb for verb in lexicon.REPLACING if not verb.isascii() and verb in clause), None)
    found = verb and re.fullmatch(rf"(?:已?[把将])?(.+?)已?(?:[从由](.+))?{verb}(.+?)了?", clause)
    if not (verb and found) or lexicon.DENYING.occurs_in(clause) or not shape_of(_unquoted(found[3])):
        return None
    return verb, found[1], found[2] or "", _unquoted(found[3])


def _split_remark(text: str) -> tuple[str, str]:
    """Split `text` at the end of its first clause."""
    ends = (found.start() for found in _REMARK.finditer(text) if not _opens_a_value(text, found))
    end = next(ends, len(text))
    return text[:end], text[end:]


def _opens_a_value(text: str, remark: re.Match[str]) -> bool:
    """Whether what looks like a `#` comment is the start of a value, as in "posts to #ops"."""
    if remark[0] != " #":
        return False
    previous = "".join(text[: remark.start()].split()[-1:])
    return previous in _PREPOSITIONS or previous in lexicon.COPULAS or previous == "from"


def _take_old_value(remark: str) -> tuple[str, str]:
    """Return the value after an opening ", not" or "(was", and the remark without it."""
    found = _OLD_VALUE.match(remark) if remark.strip(".") else None
    words = found[1].split() if found else []
    old = _unquoted(" ".join(words[1:] if words[:1] and words[0] in _PREPOSITIONS else words))
    return (old, remark[found.end() :]) if found and shape_of(old) else ("", remark)


def _without_now(text: str) -> tuple[str, bool]:
    """Return `text` without words such as "now", and whether it had any."""
    if not lexicon.NOW.occurs_in(text):
        return text, False
    return " ".join(lexicon.NOW.pattern.sub("", text).replace(" .", ".").lstrip(", ").split()), True


def _unquoted(value: str) -> str:
    return value.strip().removeprefix("[[").removesuffix("]]").strip("\"'")
