"""Two sentences that share a frame and differ in its value: "The call is on Monday" and "… on Thursday"."""

import re
from typing import NamedTuple

from memgit.judge.rules import vocabulary
from memgit.language.lexicon import MONTHS, STOP_WORDS, WEEKDAYS
from memgit.language.reading import Reading
from memgit.language.terms import stem, terms
from memgit.memory.entry import Shape
from memgit.memory.identity import space_out_cjk
from memgit.patterns import regex

_LONGEST_SENTENCE = 28
_LONGEST_VALUE = 8
_LONGEST_NAME = 4
_CHANGED = vocabulary.pattern(
    r""",?\ ?\b(?:now|nowadays|these\ days|from\ now\ on|going\ forward|as\ of\ today|instead|ahora|agora)\b
    (?!\ of),?|现在"""
)
_DENIAL = vocabulary.pattern(r"(?:,?\ instead\ of|,?\ rather\ than|,\ not|\ \(not)\ ([^,;()]+?)\)?(?=\.?$)")
_ENDED = vocabulary.pattern(r"\b(?:no\ longer|any\ ?more|(?:does|do)(?:\ not|n't))\b")
_WORD = regex(r"[$€£%]|\w+(?:[-.:/'@]\w+)*")
_COPULAS = frozenset("is are es son é são está 是 为".split())
_VERBS = _COPULAS | frozenset(
    """was were has have uses use runs run lives live works work listens costs takes starts ends opens closes
    expires renews happens meets goes go reports points defaults stays sits holds keeps allows requires needs
    prefers drives owns leads manages hosts serves deploys ships stores arrives leaves lasts times
    vive trabaja mora trabalha usa""".split()
)
_ONE_AT_A_TIME = vocabulary.pattern(
    r"""\b(?:lives?\ (?:in|at)|works?\ (?:at|for)|(?:based|located|hosted|headquartered)\ (?:in|on|at)
    |listens?\ on|reports?\ to|defaults?\ to|points?\ (?:to|at)|(?:set|pinned|married)\ to|(?:owned|led)\ by
    |(?:held|written|billed|priced|paid|handled|managed|run)\ (?:in|at|on|by)
    |(?:always|only)\ (?:\w+\ ){1,3}(?:in|on|at|to|by|with|through|via|from)
    |vive\ en|mora\ em|trabaja\ en|trabalha\ n[ao])$"""
)
_MANY_AT_A_TIME = vocabulary.pattern(
    r"""\b(?:also|too|as\ well|another|allergic|intolerant|likes?|loves?|enjoys?|hates?|knows?|speaks?
    |supports?|includes?|contains?|accepts?|can|has|have|owns|member|friends?|interested|available|compatible
    |installed|responsible|part|one\ of|an?\ \w+\ of)\b"""
)
_NUMBERS = frozenset(
    """one two three four five six seven eight nine ten eleven twelve noon midnight
    hourly daily nightly weekly fortnightly monthly quarterly yearly""".split()
)
_UNITS = frozenset("am pm utc second minute hour day week month year kb mb gb tb % $ € £".split())


class Sentence(NamedTuple):
    words: list[str]
    """In lower case, without words such as "now"."""
    names: frozenset[str]
    """Those that are capitalised or have a digit."""
    tells_of_change: bool
    denied: frozenset[str]
    """The words after a closing "not" or "instead of", which `words` leaves out."""

    @property
    def opening(self) -> tuple[str, ...]:
        """Its words up to the verb. Only sentences with one opening can share a frame."""
        verb = next((n for n, word in enumerate(self.words) if n and word in _VERBS), 1)
        return tuple(word for word in self.words[: verb + 1] if word not in ("the", "our"))


class Variation(NamedTuple):
    frame: list[str]
    """The words that both sentences open with."""
    old: list[str]
    new: list[str]


def read_sentence(claim: Reading) -> Sentence | None:
    """None unless the entry is one plain, short sentence."""
    if (
        claim.field
        or claim.entry.shape in (Shape.CODE, Shape.ROW)
        or not 3 <= len(claim.words) <= _LONGEST_SENTENCE
    ):
        return None
    denial = _DENIAL.search(claim.body)
    text, changes = _CHANGED.subn("", without_denial(claim.body) if denial else claim.body)
    written = _WORD.findall(space_out_cjk(text))
    denied = frozenset(_WORD.findall(denial[1].lower()) if denial else ())
    unusual = (word for word in written[1:] if not (word.isalpha() and word.islower()))
    names = frozenset(word.lower() for word in unusual if word != word.lower() or re.search(r"[\d./]", word))
    words = [word.lower() for word in written]
    return Sentence(words, names, bool(changes), denied) if len(words) > 2 else None


def without_denial(text: str) -> str:
    """`text` without a closing ", not X" or "instead of X"."""
    return _DENIAL.sub("", text)


def variation(older: Sentence, newer: Sentence) -> Variation | None:
    """Where the two differ, if that is one short stretch after the verb."""
    old, new = (s.words[s.words[0] in ("the", "our") :] for s in (older, newer))
    shared = _common_length(old, new)
    tail = _common_length(old[shared:][::-1], new[shared:][::-1])
    frame, old_value, new_value = old[:shared], old[shared : len(old) - tail], new[shared : len(new) - tail]
    if shared < 2 or not (old_value or new_value) or max(len(old_value), len(new_value)) > _LONGEST_VALUE:
        return None
    may_have_a_verb = (shared > 2 or frame[-1].endswith("s")) and _COPULAS.isdisjoint(old[shared:])
    if _VERBS.isdisjoint(frame) and not may_have_a_verb:
        return None  # They differ in their subjects.
    if _is_a_condition(frame, old_value, new_value, old[len(old) - tail :]):
        return None
    return Variation(frame, old_value, new_value)


def replaces(older: Sentence, newer: Sentence, differing: Variation) -> bool:
    """Whether both values cannot hold at once. In doubt they can: a person may have two allergies."""
    frame, old, new = differing
    if old and new and newer.denied.issuperset(old):
        return True
    opening = " ".join(frame).removesuffix(" the")
    if (
        not (old and new)
        or _MANY_AT_A_TIME.search(f"{opening} {' '.join(new)}")
        or {"was", "were"} & {*frame}
    ):
        return False
    if _VERBS.isdisjoint(frame) and not newer.tells_of_change:
        return False
    if _is_quantity(old) and _is_quantity(new):
        return not vocabulary.READING.search(" ".join(newer.words)) or newer.tells_of_change
    if not (_is_value(old, older) and _is_value(new, newer)):
        return False
    is_named = not (older.names.isdisjoint(old) or newer.names.isdisjoint(new))
    is_definite = older.words[0] in ("the", "our", "my") or any(word.endswith("'s") for word in frame[:2])
    # A longer phrase after "is" describes the thing, and many descriptions can hold.
    is_a_title = is_definite and frame[-1] in _COPULAS and max(len(old), len(new)) <= _LONGEST_NAME
    fills_a_role = is_a_title and (is_named or stem(frame[-2]) in vocabulary.ONE_VALUE)
    is_parallel = is_named or frame[-1] not in _COPULAS
    return fills_a_role or bool(_ONE_AT_A_TIME.search(opening)) or (newer.tells_of_change and is_parallel)


def ended_statement(claim: Reading) -> tuple[str, ...] | None:
    """For "Mara no longer works at Northwind", the stems of what has stopped being true."""
    if not re.search("no longer|any ?more", claim.body.lower()) or not claim.is_asserted:
        return None
    return tuple(terms(_ENDED.sub("", claim.body)))


def _common_length(first: list[str], second: list[str]) -> int:
    pairs = zip(first, second, strict=False)
    return next((n for n, (a, b) in enumerate(pairs) if a != b), min(len(first), len(second)))


def _is_a_condition(frame: list[str], old: list[str], new: list[str], tail: list[str]) -> bool:
    """Whether they differ in the case that they cover: a limit for guests, and one for members."""
    cases = {"for", "when", "if", "unless", "during"}
    if not cases.isdisjoint((*old[1:], *new[1:])):
        return True
    return frame[-1] in cases and not tail and any(map(_is_number, frame[3:]))


def _is_number(word: str) -> bool:
    return word[0].isdigit() or word in _NUMBERS or word.removesuffix("s") in WEEKDAYS or word in MONTHS


def _is_quantity(words: list[str]) -> bool:
    others = [word for word in words if not _is_number(word)]
    return len(others) < len(words) and all(w in STOP_WORDS or w.removesuffix("s") in _UNITS for w in others)


def _is_value(words: list[str], sentence: Sentence) -> bool:
    ordinary = [word for word in words if word not in sentence.names and word not in STOP_WORDS]
    return len(ordinary) <= 2 and not vocabulary.NEGATIONS.intersection(words)
