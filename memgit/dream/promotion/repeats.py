"""Whether something has been said already, in these words or others.

This is looser than the comparison that merges entries. A wrong merge loses a fact; a wrong match here only
leaves a line in its log, where recall still finds it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from memgit.language import lexicon
from memgit.language.reading import Reading
from memgit.language.terms import terms, topic_terms
from memgit.memory.identity import is_cjk

T = TypeVar("T")

_MOSTLY = 0.75
_LARGELY = 0.5
_FEWEST_IN_A_POINT = 5
_MOST_PER_TERM = 200
_MOST_COMPARED = 30


def repeats(new: Reading, known: Reading) -> bool:
    """Whether `known` says most of what `new` does."""
    if not (new.key_terms and known.key_terms) or opposes(new, known) or swaps_one_term(new, known):
        return False
    covered, covers = share(new, known), share(known, new)
    if covered == 1 and len(known.key_terms) > 2 * len(new.key_terms):
        return len(new.key_terms) > 2
    is_alike = covered >= _MOSTLY or (covers >= _MOSTLY and covered >= _LARGELY)
    return is_alike and not names_others(new, known)


def repeats_in_part(new: Reading, known: Reading) -> bool:
    """Whether `known` has most of its headline, or of what follows that, with the same names and numbers."""
    return any(
        len(part.key_terms) >= _FEWEST_IN_A_POINT
        and share(part, known) >= _MOSTLY
        and all(term in known.terms_in_context or is_cjk(term[0]) for term in part.specifics)
        and not swaps_one_term(part, known)
        for part in map(Reading, (new.lead.label, new.lead.rest))
    )


def overlaps(one: Reading, other: Reading) -> bool:
    """Whether they have two terms in common, and at least half of the shorter one's."""
    common = len(set(one.key_terms).intersection(other.key_terms))
    return common >= max(2, _LARGELY * min(len(one.key_terms), len(other.key_terms)))


def is_near(new: Reading, known: Reading) -> bool:
    """Whether they overlap, and are not plainly about two things."""
    is_another = swaps_one_term(new, known) or new.specifics - known.terms_in_context
    return overlaps(new, known) and not is_another


def opposes(one: Reading, other: Reading) -> bool:
    return one.key_terms == other.key_terms and is_denial(one) != is_denial(other)


def is_denial(reading: Reading) -> bool:
    return lexicon.DENYING.occurs_in(reading.body)


def swaps_one_term(one: Reading, other: Reading) -> bool:
    """Whether they differ in just one term, like one sentence about staging and about production."""
    own, others = terms(one.body), terms(other.body)
    if len(own) != len(others):
        own, others = list(one.key_terms), list(other.key_terms)
    swapped = [pair for pair in zip(own, others, strict=False) if pair[0] != pair[1]]
    return len(own) == len(others) and len(swapped) == 1 and one.key_terms != other.key_terms


def names_others(one: Reading, other: Reading) -> bool:
    """Whether each has a name or number that the other lacks, which makes them two facts."""
    return bool(_names(one) - other.terms_in_context and _names(other) - one.terms_in_context)


def _names(reading: Reading) -> frozenset[str]:
    """The names and numbers in it, counting its first word as a possible name."""
    return (reading.specifics | topic_terms(reading.body.partition(" ")[0])).intersection(reading.key_terms)


def share(said: Reading, within: Reading) -> float:
    """How much of the gist of `said` is in `within` or its context."""
    return len(within.terms_in_context.intersection(said.key_terms)) / len(said.key_terms)


class TermIndex(Generic[T]):
    """Finds what shares terms with a reading. A search meets a bounded number, so the work stays linear."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._holders: dict[str, list[int]] = defaultdict(list)

    def add(self, said: Iterable[str], item: T) -> None:
        for term in said:
            self._holders[term].append(len(self._items))
        self._items.append(item)

    def near(self, reading: Reading) -> list[T]:
        """The items that share most terms with `reading`. Of a common term, only the last added count."""
        shared = Counter(
            n for term in reading.key_terms for n in self._holders.get(term, ())[-_MOST_PER_TERM:]
        )
        least = min(2, len(reading.key_terms))
        return [self._items[n] for n, count in shared.most_common(_MOST_COMPARED) if count >= least]
