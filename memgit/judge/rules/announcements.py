"""Entries that report a change in prose: "Switched X from A to B", "Removed X"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memgit.judge.rules import vocabulary
from memgit.judge.rules.fields import core_value
from memgit.language.reading import Reading
from memgit.language.terms import topic_terms
from memgit.memory.entry import Shape
from memgit.memory.identity import normalise
from memgit.patterns import regex

_CHANGED = (
    "(?:switched|changed|moved|migrated|upgraded|downgraded|updated|bumped|raised|lowered|increased|decreased"
    "|reduced|renamed|rescheduled|swapped|shortened|extended|set|cut|went|shifted|flipped|reassigned)"
)
_REMOVED = (
    "(?:removed|dropped|retired|decommissioned|uninstalled|deleted|discontinued|cancell?ed|shut down|sunset)"
)
_CUE = regex(rf"\b(?:{_CHANGED}|{_REMOVED}|replace[ds]|now|stopped|longer|took)\b|→|->|改|换")
_DOER = r"(?:(?:we|i|(?-i:[A-Z]\w+))(?:'ve| have| has)? )?(?:(?:just|finally|also|today) )?"
_BEEN = r"(?: (?:was|were|is|are|has|have|got))?(?: (?:been|now|just))*"
_THING, _OLD, _NEW = (f"(?P<{name}>.{{1,60}}?)" for name in ("thing", "old", "new"))
_AS_THING = f"(?: (?:for|as) {_THING})?"
_PLACE = "(?: from (?P<place>.{1,40}))?"
_SWITCHES = (
    (_CHANGED, rf"{_DOER}{_CHANGED}(?: over)? from {_OLD} to {_NEW}{_AS_THING}"),
    (_CHANGED, rf"{_DOER}{_CHANGED} {_THING}(?: from {_OLD})?(?: back| over)? to {_NEW}"),
    (_CHANGED, rf"{_DOER}{_CHANGED} {_THING} to {_NEW} from {_OLD}"),
    (
        "replaced|swapped",
        rf"{_DOER}(?:replaced|swapped) {_OLD} (?:with|by|for) {_NEW}{_AS_THING}",
    ),
    (_CHANGED, rf"{_THING}:?{_BEEN} {_CHANGED}(?: from {_OLD})?(?: back| over)? to {_NEW}"),
    ("→|->", rf"(?:{_CHANGED} )?{_THING}(?: {_CHANGED})?(?::| from) {_OLD} (?:→|->) {_NEW}"),
    ("→|->", rf"{_CHANGED} {_THING} (?P<old>\S+) (?:→|->) {_NEW}"),
    (
        "dropped|retired",
        rf"{_DOER}(?:dropped|retired) {_OLD} (?:in favou?r of|for) {_NEW}{_AS_THING}",
    ),
    ("replace|took", rf"{_NEW} (?:replaces|(?:has )?replaced|took over from) {_OLD} (?:for|as) {_THING}"),
    (" now", rf"{_THING}(?::| is| are) now {_NEW}(?: instead of {_OLD})?"),
    (" now", rf"{_THING} (?:is|are) {_NEW} now(?: instead of {_OLD})?"),
    (" now", rf"{_THING} now uses? {_NEW} instead of {_OLD}"),
    ("改|换", rf"(?:已?[把将])?{_THING}已?(?:[从由]{_OLD})?(?:改为|改成|切换[到为]|换成|更换为){_NEW}"),
)
_REMOVALS = (
    (
        f"{_REMOVED}|stopped|longer",
        rf"{_DOER}(?:{_REMOVED}|stopped using|no longer use) (?!from ){_THING}{_PLACE}",
    ),
    (_REMOVED, rf"{_THING}:?{_BEEN} {_REMOVED}{_PLACE}"),
)
_REMARK = regex(
    r"""\s(?:because|since|so|after|due\ to|today|yesterday|this\ (?:morning|week)|last\ \w+|as\ it|as\ of
        |for\ good|entirely|completely|permanently|(?:in|on)\ (?:v?\d|the\ \w+\ release))\b.*
    |\s[(—–].*|\s-\s.*|[;,，。]\s?(?!\d).*|\.(?:\s.*)?$|!.*""",
    re.IGNORECASE | re.VERBOSE,
)
_CLAUSE_END = regex(r"(?:[.;:]|, so|, and| [-–—]) ")
_FORMERLY = regex(
    r"(?i)(?:,| \(|;) ?(?:was|not|previously|formerly|instead of|(?:up|down) from) ([^,;()]{1,40}?)[.)]*$"
)
_KINDS_OF_THING = vocabulary.stems("feature support integration option old legacy entire")
_ANY_PLACE = vocabulary.KINDS_OF_SUBJECT | vocabulary.stems("product codebase repository ui")
_QUALIFIERS = vocabulary.stems("default server service setting version")
_LONGEST = 40
_LONGEST_TARGET = 20


class Switch(NamedTuple):
    thing: frozenset[str]
    old: str
    """Empty where the entry does not say."""
    new: str


class Removal(NamedTuple):
    thing: frozenset[str]
    place: frozenset[str]


def read_announcement(claim: Reading) -> Switch | Removal | None:
    if claim.entry.shape == Shape.ROW or len(claim.words) > _LONGEST or not _CUE.search(claim.body.lower()):
        return None
    if not claim.is_asserted or len(re.findall("→|->", claim.body)) > 1:
        return None
    # The news may follow its cause, or a prefix that names its subject.
    for start in [0, *(found.end() for found in _CLAUSE_END.finditer(claim.body))][:3]:
        if told := _read_clause(claim.body[start:]):
            prefix = claim.body[:start]
            is_subject = len(prefix.split()) <= 3 and isinstance(told, Switch)
            return told._replace(thing=told.thing | topic_terms(prefix)) if is_subject else told
    return None


def _read_clause(text: str) -> Switch | Removal | None:
    sentence = _REMARK.sub("", text)
    if not _CUE.search(sentence.lower()) or re.search(
        r"(?i)\b(?:not|never|nothing|almost|nearly|partly)\b|n't\b", sentence
    ):
        return None
    matches = list(_matching(_SWITCHES, sentence))
    if found := max(matches, key=lambda match: bool(match["old"]), default=None):
        formerly = _FORMERLY.match(text, len(sentence))
        old = found["old"] or (formerly[1] if formerly else "")
        return Switch(topic_terms(found["thing"] or ""), old.strip(), found["new"].strip())
    for found in _matching(_REMOVALS, sentence):
        # "Cancelled orders have no invoice" reports no removal.
        if not re.search(r"(?i)\b(?:is|are|has|have|no)\b", found["thing"]):
            return Removal(
                topic_terms(found["thing"]) - _KINDS_OF_THING, topic_terms(found["place"] or "") - _ANY_PLACE
            )
    return None


def _matching(forms: Sequence[tuple[str, str]], sentence: str) -> Iterator[re.Match[str]]:
    """A form is compiled only for a sentence that has its cue, since most recalls need none."""
    for cue, form in forms:
        if re.search(cue, sentence, re.IGNORECASE) and (found := re.fullmatch(form, sentence, re.IGNORECASE)):
            yield found


def switch_outdates(switch: Switch, teller: Reading, older: Reading) -> bool:
    if len(older.words) > _LONGEST_TARGET or _has(older.body, switch.new) or older.is_negative:
        return False
    # A wide row is part of a catalogue, and an arrow also means "leads to".
    if not older.slot and (older.entry.shape == Shape.ROW or re.search("→|->", teller.body)):
        return False
    if not switch.old:
        return fills_the_slot(switch, teller, older)
    if not _has(older.field.value if older.field else older.body, switch.old) or is_elsewhere(teller, older):
        return False
    if switch.thing:
        unmatched = switch.thing - topic_terms(switch.old) - older.setting
        # Labels drift: "the default model" is still `Model: A`, when A is the old value.
        has_drifted = older.slot is not None and older.slot.label <= switch.thing and unmatched <= _QUALIFIERS
        return not unmatched or has_drifted
    # "Switched from npm to pnpm" names no thing, so the old value must be all that the entry says.
    is_all = older.field is not None and core_value(older.field.value) == core_value(switch.old)
    return is_all and not switch.old[0].isdigit()


def switch_agrees(switch: Switch, other: Reading) -> bool:
    """Whether `other` already gives the new value."""
    is_named = bool(switch.thing or other.field)
    return is_named and switch.thing <= other.setting and _has(other.body, switch.new)


def removal_outdates(removal: Removal, teller: Reading, older: Reading) -> bool:
    """The older entry must be about the removed thing, not merely mention it."""
    thing = removal.thing
    if not thing or not thing <= older.terms or not removal.place <= older.setting:
        return False
    if len(thing) == 1 and not thing <= teller.specifics:
        return False
    if older.is_negative or is_elsewhere(teller, older) or len(older.words) > _LONGEST_TARGET:
        return False
    if re.search(r",| and | or ", older.body):
        return False
    opening = topic_terms(" ".join(older.words[: len(thing) + 1]))
    return thing <= opening or len(thing) * 2 >= len(older.terms)


def _has(text: str, value: str) -> bool:
    wanted = " ".join(core_value(value))
    return bool(wanted) and f" {wanted} " in re.sub(r" v(?=\d)", " ", f" {normalise(text)} ")


def is_elsewhere(teller: Reading, older: Reading) -> bool:
    """A change under Staging says nothing of an entry under Production."""
    about = older.subject or older.scope
    return bool(teller.subject and about) and not (teller.setting & about or older.setting & teller.subject)


def fills_the_slot(switch: Switch, teller: Reading, older: Reading) -> bool:
    """With no old value to go by, the thing must be exactly what the older entry gives a value for."""
    slot = older.slot
    if not slot or not switch.thing or len(core_value(switch.new)) > 4 or is_elsewhere(teller, older):
        return False
    label, head = slot.label, slot.head
    if head in vocabulary.MANY_VALUES or not switch.thing <= label | older.subject | older.scope:
        return False
    told = switch.thing | teller.subject
    if len(label) == 1 and head in vocabulary.NEEDS_A_SUBJECT:
        return label <= told and bool(about := older.subject or older.scope) and about <= told
    return label <= told or (len(label) > 1 and label - {head} <= switch.thing)
