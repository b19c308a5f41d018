"""Two `label: value` entries that give one thing different values."""

import re
from functools import lru_cache

from memgit.judge.rules import vocabulary
from memgit.language.labels import Field
from memgit.language.reading import Reading
from memgit.memory.identity import length, normalise
from memgit.memory.kinds import Kind
from memgit.patterns import regex

_LONGEST_VALUE = 8
_LONGEST_PLAIN_VALUE = 5
_LONGEST_WITH_REMARK = 120
_NAMES_CODE = regex(r"/|\.[a-z]{1,4}$|\(\)")
_DATED = regex(r"\d{4}-\d\d-\d\d \d\d:")
_REMARK = vocabulary.pattern(
    r"""\s[(（]|\s[-–—]\s|[;；（]|\.\s|,\ (?:not|was|per)\ |\ these\ days|\ from\ (?:today|now)\b
    |,?\ (?:replac(?:es|ing)|previously|formerly|instead\ of|(?:up|down)\ from|as\ of)\b"""
)
_BOUNDS = vocabulary.stems("threshold limit timeout interval retention tier")
_PLURAL = regex(r"^\w+[^sui]s$")


def comparable_field(claim: Reading) -> Field | None:
    """Its field, if that holds one short value and is neither a reading nor one of many."""
    field = claim.slot
    if not field or field.head in vocabulary.MANY_VALUES or field.head.isdigit():
        return None
    # Under an unfamiliar label, a longer value is a description, and a thing can have many of those.
    longest = _LONGEST_VALUE if field.head in vocabulary.ONE_VALUE else _LONGEST_PLAIN_VALUE
    is_short = 0 < length(core_value(field.value)) <= longest and len(field.value) <= _LONGEST_WITH_REMARK
    is_plural = _PLURAL.search(field.name) and not field.value[0].isdigit()
    if not is_short or is_plural or claim.entry.has_children or _NAMES_CODE.search(field.name):
        return None
    if claim.entry.file_kind == Kind.LOG and _is_reading(claim, field):
        return None
    return field if claim.is_asserted else None


@lru_cache(maxsize=1 << 12)
def core_value(value: str) -> tuple[str, ...]:
    """A value's words, without the remark that follows it."""
    words = normalise(_REMARK.split(value)[0]).split()
    return tuple(re.sub(r"^v(?=\d)", "", word) for word in words if word not in ("now", "the", "a", "✅"))


def same_slot(first: Reading, second: Reading) -> bool:
    """Whether the two fields name one thing: `Staging host` and `Host` under Staging do."""
    assert first.slot
    assert second.slot
    if first.slot.head != second.slot.head:
        return False
    if first.scope and second.scope and first.scope != second.scope:
        return False
    names = [claim.subject | field.label for claim, field in ((first, first.slot), (second, second.slot))]
    if names[0] != names[1] and names[0] | first.scope != names[1] | second.scope:
        return False
    in_logs = first.entry.file_kind == second.entry.file_kind == Kind.LOG
    has_subject = max(map(len, names)) > 1 or bool(first.scope and second.scope)
    return has_subject or not (in_logs or first.slot.head in vocabulary.NEEDS_A_SUBJECT)


def fits_without_subject(first: Reading, second: Reading) -> bool:
    """`Default model: B`, under no subject, may be about the one curated entry that has that label."""
    assert first.slot
    assert second.slot
    telling = vocabulary.ONE_VALUE - vocabulary.NEEDS_A_SUBJECT
    if first.slot.label != second.slot.label or not (len(first.slot.label) > 1 or first.slot.head in telling):
        return False
    return any(
        _is_unplaced(one) and other.entry.file_kind != Kind.LOG
        for one, other in ((first, second), (second, first))
    )


def fits_within(first: Reading, second: Reading) -> bool:
    """`Owner` under Mailer may be about the one curated `Owner` under Services, Mailer."""
    vague, placed = sorted((first, second), key=lambda claim: len(claim.subject))
    assert vague.slot
    assert placed.slot
    if vague.scope and placed.scope and vague.scope != placed.scope:
        return False
    if (
        placed.entry.file_kind == Kind.LOG
        or not placed.nearest_subject
        or vague.slot.head != placed.slot.head
    ):
        return False
    return vague.slot.label | (vague.subject or vague.scope) == placed.slot.label | placed.nearest_subject


def _is_unplaced(claim: Reading) -> bool:
    return not (claim.subject or claim.scope)


def are_alike(first: str, second: str) -> bool:
    """A timestamp is no rival to a word, whatever their labels."""
    return bool(_DATED.match(first)) == bool(_DATED.match(second))


def values_agree(first: str, second: str) -> bool:
    """A value agrees with a fuller form of itself."""
    ours, theirs = (" ".join(core_value(value)).replace("/", " ") for value in (first, second))
    shorter, longer = sorted((set(ours.split()), set(theirs.split())), key=len)
    return shorter <= longer and not (longer - shorter) & vocabulary.NEGATIONS


def _is_reading(claim: Reading, field: Field) -> bool:
    # "Free delivery threshold" and "Alert threshold: 80%" only look like measurements.
    texts = claim.entry.context[-1:] if field.head in _BOUNDS else (claim.body, *claim.entry.context[-1:])
    if any(map(vocabulary.READING.search, texts)):
        return True
    return field.head not in vocabulary.ONE_VALUE and bool(
        re.match(r"[~$€£]?\d[\d.,]*(?:$|[ °/])", field.value)
    )
