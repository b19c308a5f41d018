"""Checking that the rest of a line survives a model's edit. What is `told` in the evidence may go."""

from collections.abc import Collection
from itertools import pairwise

from memgit.judge.grounding import gained_words, listing
from memgit.language.prose import Clause, keys
from memgit.language.reading import Reading


def lost_clause(old: str, text: str, told: Collection[str]) -> str | None:
    """A clause that goes, though nothing takes its place."""
    before, after = Reading(old), Reading(text)
    gone = [clause for clause in _apart(before, after) if keys(clause.words).isdisjoint(told)]
    words = (word for clause in gone for word in clause.words if word.is_content)
    return f"it leaves out {listing(words)}" if len(gone) > len(_apart(after, before)) else None


def lost_words(old: str, text: str, told: Collection[str]) -> str | None:
    """More words go than are replaced."""
    before, after = Reading(old), Reading(text)
    gained = len(gained_words(after, before))
    gone = [word for word in gained_words(before, after) if word.key not in told]
    # A name of several words is one thing, and a word such as "old" may go with the value that it describes.
    pairs = (pair for clause in before.clauses for pair in pairwise(clause.words[1:]))
    tails = {second.key for first, second in pairs if first.kind == "name" and second.kind}
    things = [word for word in gone if word.key not in tails]
    if sum(bool(word.kind) for word in things) > gained or len(things) > gained + 1:
        return f"it leaves out {listing(gone)}"
    return None


def any_loss(old: str, text: str) -> str | None:
    """Where `text` is meant to say all that `old` does."""
    gone = gained_words(Reading(old), Reading(text))
    return f"it leaves out {listing(gone)}" if gone else None


def _apart(reading: Reading, other: Reading) -> list[Clause]:
    """Its clauses of which `other` has next to nothing."""
    return [c for c in reading.clauses if 3 * len(keys(c.words) & other.vocabulary) < len(keys(c.words))]
