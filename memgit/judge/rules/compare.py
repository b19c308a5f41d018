"""The one comparison of two entries, which recall, check, diff and the dream share."""

from enum import Enum, auto
from itertools import takewhile

from memgit.judge.rules import completion
from memgit.judge.rules.replacing import new_value
from memgit.judge.rules.subjects import Fit, fit, is_elsewhere, same_subject
from memgit.language import lexicon
from memgit.language.reading import Reading
from memgit.language.tasks import TaskState
from memgit.language.terms import stems, terms, topic_terms
from memgit.language.values import values_agree

_LONGEST_LOOK_ALIKE = 28
_LONGEST_DIFFERENCE = 8


class Relation(Enum):
    SAME = auto()
    """They say the same, so one of them is enough."""
    AGREES = auto()
    """They give one value for one thing, though one may say more."""
    REPLACES = auto()
    """The newer gives the same thing another value of the same shape."""
    FINISHES = auto()
    """The newer reports the older's task done."""
    MAY_REPLACE = auto()
    """The newer is the better answer, but only a reader can tell whether both hold."""
    UNRELATED = auto()


def compare(older: Reading, newer: Reading) -> Relation:
    """Of the two alone. `Relations` also weighs what the other entries say."""
    if older.task == TaskState.OPEN and completion.reports_done(newer, older):
        return Relation.FINISHES
    if older.wording == newer.wording:
        return Relation.SAME if same_subject(older, newer) else Relation.UNRELATED
    if newer.entry.is_left_to_do or not newer.is_asserted:
        return Relation.UNRELATED
    if (surety := fit(older, newer)) and older.assignment and newer.assignment:
        if values_agree(older.assignment.value, newer.assignment.value):
            return Relation.AGREES if surety > Fit.POSSIBLE else Relation.UNRELATED
        if surety > Fit.POSSIBLE and new_value(older, newer):
            return Relation.REPLACES
        if older.assignment.head not in stems(lexicon.MANY_VALUED):
            return Relation.MAY_REPLACE
    return (
        Relation.MAY_REPLACE if _look_alike(older, newer) or _is_news_of(older, newer) else Relation.UNRELATED
    )


def _look_alike(older: Reading, newer: Reading) -> bool:
    """Whether two sentences open alike, past their subject, and differ in one short stretch."""
    ours, theirs = ([w for w in reading.words if w not in lexicon.NOW] for reading in (older, newer))
    if older.field or newer.field or max(len(ours), len(theirs)) > _LONGEST_LOOK_ALIKE:
        return False
    opening = _shared_opening(ours, theirs)
    ours, theirs = ours[len(opening) :], theirs[len(opening) :]
    ending = _shared_opening(ours[::-1], theirs[::-1])
    has_its_verb = any(word in lexicon.COPULAS for word in opening)
    if not has_its_verb and any(word in lexicon.COPULAS for word in ours):
        return False
    is_short = max(len(ours), len(theirs)) - len(ending) <= _LONGEST_DIFFERENCE
    return is_short and len(terms(" ".join(opening))) + has_its_verb > 1 and same_subject(older, newer)


def _shared_opening(ours: list[str], theirs: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))]


def _is_news_of(older: Reading, newer: Reading) -> bool:
    """Whether `newer` tells of a change, and names the old value or most of what `older` says."""
    if not newer.is_news or is_elsewhere(newer, older) or newer.is_pending:
        return False
    if (stated := older.assignment) and (value := topic_terms(stated.value)) and value <= newer.terms:
        return stated.head in newer.terms or not any(map(str.isdigit, value))
    shared = older.terms & newer.terms
    return len(shared) > 1 and 2 * len(shared) >= max(len(older.terms), len(newer.terms) / 2)
