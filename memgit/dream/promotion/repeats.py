"""Whether something has been said already, in these words or others.

This is looser than the comparison that merges entries. A wrong merge loses a fact; a wrong match here only
leaves a line in its log, where recall still finds it.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from memgit.language.reading import Reading
from memgit.language.terms import terms
from memgit.patterns import regex

T = TypeVar("T")

_MOSTLY = 0.75
_LARGELY = 0.5
_RAREST_TERMS = 4
_MOST_PER_TERM = 50
_UNSAID = frozenset(
    terms(
        """always never every each ever sure make need remember lesson learned decision decided agreed rule
        first instead rather use user said siempre nunca sempre cada debe deve 必须 一定要"""
    )
)
_SPECIFIC = regex(r"[A-Z\d][A-Za-z\d]*")
_REFUSES = regex(r"(?i)\b(?:instead|rather than|avoid|cannot|can't)\b")


@dataclass(frozen=True)
class Gist:
    said: tuple[str, ...]
    """Its terms in order, less those that only give it force."""
    setting: frozenset[str]
    """Those, with the terms of its context."""
    specifics: frozenset[str]
    """The terms that may be names or numbers."""
    is_negative: bool

    @classmethod
    def of(cls, claim: Reading) -> "Gist":
        said = tuple(dict.fromkeys(term for term in terms(claim.body) if term not in _UNSAID))
        negative = claim.is_negative or bool(_REFUSES.search(claim.body))
        specifics = frozenset(terms(" ".join(_SPECIFIC.findall(claim.body)))) - _UNSAID
        return cls(said, claim.setting.union(said), specifics, negative)

    def repeats(self, known: "Gist") -> bool:
        if not (self.said and known.said) or self.opposes(known) or self._swaps_one_term(known):
            return False
        covered = len(known.setting.intersection(self.said)) / len(self.said)
        if covered == 1 and len(known.said) > 2 * len(self.said):
            return len(self.said) > 2
        covers = len(self.setting.intersection(known.said)) / len(known.said)
        # Each having a name or number that the other lacks makes them two facts.
        differ = self.specifics - known.setting and known.specifics - self.setting
        return not differ and (covered >= _MOSTLY or (covers >= _MOSTLY and covered >= _LARGELY))

    def opposes(self, other: "Gist") -> bool:
        return self.is_negative != other.is_negative and self.said == other.said

    def _swaps_one_term(self, other: "Gist") -> bool:
        """The same sentence about staging and about production."""
        same_length = len(self.said) == len(other.said)
        return same_length and sum(a != b for a, b in zip(self.said, other.said, strict=True)) == 1


class Said(Generic[T]):
    """Gists with their sources. A search meets a bounded number of them, so the work stays linear."""

    def __init__(self) -> None:
        self._holders: dict[str, list[tuple[Gist, T]]] = defaultdict(list)

    def add(self, gist: Gist, source: T) -> None:
        for term in gist.said:
            self._holders[term].append((gist, source))

    def sources(self, gist: Gist) -> Iterator[T]:
        """Those of the gists that `gist` repeats."""
        return (source for known, source in self._near(gist) if gist.repeats(known))

    def opposites(self, gist: Gist) -> Iterator[T]:
        return (source for known, source in self._near(gist) if gist.opposes(known))

    def _near(self, gist: Gist) -> Iterator[tuple[Gist, T]]:
        holders = sorted(filter(None, map(self._holders.get, gist.said)), key=len)
        for some in holders[:_RAREST_TERMS]:
            yield from some[-_MOST_PER_TERM:]
