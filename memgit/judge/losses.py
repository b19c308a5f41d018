"""Checking that the rest of a line survives a model's edit. What is `told` in the evidence may go."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from memgit.judge.grounding import gained_words, listing
from memgit.language.clauses import Clause, Sentence, keys
from memgit.language.reading import Reading


def lost_sentence(old: str, text: str, told: Collection[str]) -> str | None:
    """A sentence that goes, though nothing takes its place."""
    before, after = Reading(old), Reading(text)
    return _lost(_apart(before.sentences, after), _apart(after.sentences, before), told)


def lost_clause(old: str, text: str, told: Collection[str]) -> str | None:
    before, after = Reading(old), Reading(text)
    return _lost(_apart(before.clauses, after), _apart(after.clauses, before), told)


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


def _apart(parts: Sequence[Clause | Sentence], other: Reading) -> list[Clause | Sentence]:
    """Those of which `other` has next to nothing."""
    return [part for part in parts if 3 * len(keys(part.words) & other.vocabulary) < len(keys(part.words))]


def _lost(
    gone: Sequence[Clause | Sentence], come: Sequence[Clause | Sentence], told: Collection[str]
) -> str | None:
    untold = [part for part in gone if keys(part.words).isdisjoint(told)]
    words = (word for part in untold for word in part.words if word.is_content)
    return f"it leaves out {listing(words)}" if len(untold) > len(come) else None
