"""Checking that a model's text keeps each "not", "maybe", "some", "only" and "if" that governs its words."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import dropwhile, takewhile

from memgit.judge.grounding import Sources, gained_words, listing
from memgit.language import lexicon
from memgit.language.prose import Clause, Sentence, Word, blanked, keys
from memgit.language.reading import Reading

_QUALIFIERS = (lexicon.NEGATIONS, lexicon.HEDGES, lexicon.PARTIAL, lexicon.LIMITERS)
# A text may say the same in other words: "disabled" for "not in use", or "before" for "only after".
_ANY_DENIAL = lexicon.DENYING | lexicon.LIMITERS | lexicon.ENDING | lexicon.INACTIVE | lexicon.PENDING
_ANY_DOUBT = lexicon.HEDGES | lexicon.CONDITIONS | lexicon.PLANS
_ANY_LIMIT = lexicon.LIMITERS | lexicon.CONDITIONS | lexicon.SUBORDINATORS


def dropped_from_evidence(text: str, sources: Sources, old: str = "") -> str | None:
    """A qualifier that governs what `text` takes from `sources` beyond the `old` line, and that it lacks."""
    new, source = Reading(text), sources.stated
    taken = keys(gained_words(new, Reading(old))) & source.content.keys()
    denied = _taken_from([*map(_denied, source.clauses)], source, new, taken)
    if denied and not (new.denials or _ANY_DENIAL.occurs_in(new.text)):
        return f"the evidence denies {listing(denied)}, and the text does not"
    doubts = [[word for word in sentence.words if word.is_hedged] for sentence in source.sentences]
    doubted = _taken_from(doubts, source, new, taken, reaches_far=True)
    if doubted and not (new.is_hedged or _ANY_DOUBT.occurs_in(new.text)):
        return f"the evidence is unsure of {listing(doubted)}, and the text is not"
    partial = _taken_from([*map(_said_of_some, source.clauses)], source, new, taken, reaches_far=True)
    if partial and not lexicon.PARTIAL.occurs_in(new.text):
        return f"the evidence says {listing(partial)} only of some, and the text does not"
    limited = () if _ANY_LIMIT.occurs_in(new.text) else source.sentences
    return next(filter(None, (_widened(new, sentence, taken) for sentence in limited)), None)


def dropped_from_line(old: str, text: str, told: Collection[str] = ()) -> str | None:
    """A qualifier that `text` drops from a clause of `old` that it keeps.

    That may be the very part that is stale, if the rest of the clause is `told` of and keeps its values.
    """
    before, after = Reading(old), Reading(text)
    for words in _QUALIFIERS:
        is_any_lost = len(words.pattern.findall(after.text)) < len(words.pattern.findall(before.text))
        for clause in (c for c in before.clauses if is_any_lost and words.pattern.search(c.text)):
            said = _keys_in(words.pattern.sub(" ", clause.text))
            heir = max(after.clauses, key=lambda other: len(said & keys(other.words)), default=clause)
            kept = said & keys(heir.words)
            if words.pattern.search(heir.text) or 2 * len(kept) < max(len(said), 1):
                continue
            is_revalued = _has_other_value(clause, after, said) and _has_other_value(heir, before)
            if is_revalued or kept.isdisjoint(told):
                return f'it leaves out "{words.pattern.findall(clause.text)[0]}"'
    return None


def added_negation(text: str, sources: Sources) -> str | None:
    is_denied = sources.stated.denials or _ANY_DENIAL.occurs_in(sources.whole.text)
    if Reading(text).is_negative and not is_denied:
        return "the text denies something, and the evidence does not"
    return None


def _has_other_value(clause: Clause, other: Reading, among: Collection[str] | None = None) -> bool:
    values = (word.key for word in clause.words if word.kind and (among is None or word.key in among))
    return any(key not in other.content for key in values)


def _denied(clause: Clause) -> list[Word]:
    """In "no errors since the move", the move is not denied."""
    covered = (word for word in clause.words if word.is_denied)
    return [*takewhile(lambda word: word.written.lower() not in lexicon.SUBORDINATORS, covered)]


def _said_of_some(clause: Clause) -> list[Word]:
    return [*dropwhile(lambda word: word.key not in lexicon.PARTIAL, clause.words)][1:]


def _taken_from(
    scopes: Sequence[Sequence[Word]],
    source: Reading,
    new: Reading,
    taken: Collection[str],
    *,
    reaches_far: bool = False,
) -> list[Word]:
    """The `taken` words of a qualifier's scope, if `new` has its first word or most of it.

    For a qualifier that `reaches_far`, it is enough that nothing is taken from elsewhere.
    """
    inside = Counter(word.key for scope in scopes for word in scope)
    outright = Counter(word.key for clause in source.clauses for word in clause.words) - inside
    for scope in scopes:
        only_here = [word for word in scope if word.is_content and word.key not in outright]
        used = [word for word in only_here if word.key in taken]
        is_most = 2 * len(keys(only_here) & new.content.keys()) >= len(keys(only_here))
        if used and (used[0] is only_here[0] or is_most or (reaches_far and keys(used).issuperset(taken))):
            return used
    return []


def _widened(new: Reading, sentence: Sentence, taken: Collection[str]) -> str | None:
    """Most of what the sentence claims, without its "only", "unless" or "if" and what that brings."""
    for clause in sentence.clauses:
        said = blanked(r"\([^()]*\)", clause.text)  # One in brackets governs nothing outside them.
        if limiter := lexicon.LIMITERS.pattern.search(said):
            limit = said[limiter.end() :].strip(" .。")
            claim = (_keys_in(said[: limiter.start()]) or _keys_in(limit)) if limit else frozenset()
        elif limiter := lexicon.CONDITIONS.pattern.search(said):
            condition = _keys_in(said[limiter.end() :])
            claim = keys(sentence.words) - condition if condition.isdisjoint(new.content) else frozenset()
        if limiter and not claim.isdisjoint(taken) and 2 * len(claim & new.content.keys()) > len(claim):
            return f'it leaves out "{limiter[0]}"'
    return None


def _keys_in(text: str) -> frozenset[str]:
    return frozenset(Reading(text).content)
