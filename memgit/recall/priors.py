"""How likely an entry is to be the answer, whatever the question. docs/benchmarks.md has the method."""

from memgit.index.schema import LABEL
from memgit.language import lexicon
from memgit.memory.entry import Entry, Shape

_SHAPES = {Shape.PARAGRAPH: 0.8, Shape.CODE: 0.85}
_SHORT_TERMS, _SHORT = 3, 0.85
_OPENS_A_SECTION = 1.2
_HAS_A_NUMBER = 1.3
_HAS_A_LABEL = 1.15
_TELLS_OF_A_CHANGE = 1.2
_PER_HEADING, _USUAL_DEPTH = 0.85, 2
_HALF_CROWDED = 200


def crowding(size: int) -> float:
    """From 0 to 1. In a memory of few entries nothing matches by chance, so the words alone decide."""
    return size / (size + _HALF_CROWDED)


def entry_prior(entry: Entry, terms: int, *, opens_a_section: bool) -> float:
    """For a note of that many `terms`. An answer tends to be a specific point near the top of its outline."""
    prior = _SHAPES.get(entry.shape, 1) * _PER_HEADING ** max(0, len(entry.headings) - _USUAL_DEPTH)
    for factor, holds in (
        (_SHORT, terms <= _SHORT_TERMS),
        (_OPENS_A_SECTION, opens_a_section),
        (_HAS_A_NUMBER, any(digit in entry.text for digit in "0123456789")),
        (_HAS_A_LABEL, LABEL.match(entry.text)),
        (_TELLS_OF_A_CHANGE, "→" in entry.text or lexicon.NEWS.occurs_in(entry.text)),
    ):
        prior *= factor if holds else 1
    return prior


def recency_prior(later_matches: int) -> float:
    """The more that has been written on a point since, the less likely an entry is to be the last word."""
    return float((1 + later_matches / 2) ** -0.3)
