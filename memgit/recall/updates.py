"""Which hit has the later word. Being unsure is cheap here: the older one stays, one place down."""

import re
from collections.abc import Collection, Iterator, Mapping

from memgit.judge.rules.outdating import hints_at_done, says_done, states_one_value
from memgit.judge.rules.relations import Relations
from memgit.judge.rules.subjects import is_elsewhere
from memgit.language import lexicon
from memgit.language.reading import Reading
from memgit.language.terms import stems, topic_terms
from memgit.language.values import NAMING, shape_of
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.recall.question import LIGHT_TERMS, synonyms
from memgit.recall.relevance import Match

_WHOLE_QUESTION = 0.9
_LONGEST_VALUE = 4
_LONGEST_WITH_A_DOER = 10
_CALLED_NEW = regex(r"(?i)\bnew (\w+(?: \w+)?)")


def leads(entry: Entry, match: Match) -> Iterator[frozenset[str]]:
    """Terms by which to seek what updates a hit. That need not have the question's words."""
    fact = Reading(entry)
    if stated := fact.assignment:
        yield frozenset([stated.head, *sorted(fact.subject)[:1]])
    if not match.is_turn and match.names and 0 < len(value := _answer(fact, match)) <= _LONGEST_VALUE:
        yield match.names | value


def later_words(
    entry: Entry, matches: Mapping[Entry, Match], others: Collection[Entry], relations: Relations
) -> Iterator[Entry]:
    """The newer entries that should be read before `entry`, among the `others`."""
    match = matches[entry]
    if match.in_period:
        return
    if replacement := relations.replacement(entry):
        yield replacement.newer
    if match.is_turn:
        return
    older = relations.reading(entry)
    for other in relations.candidates(entry):
        if (
            other in matches
            and matches[other].terms >= match.terms
            and _is_so(relations.reading(other), older)
        ):
            yield other
    for other in dict.fromkeys(others):
        its = matches.get(other)
        is_apart = its and (its.is_turn or its.terms.isdisjoint(match.terms))
        if not is_apart and relations.day(other) > relations.day(entry):
            newer = relations.reading(other)
            told = newer.terms_in_context | (its.terms if its else set())
            if _updates(newer, told, older, match) and _is_so(newer, older):
                yield other


def _updates(newer: Reading, told: frozenset[str], older: Reading, match: Match) -> bool:
    """Whether `newer`, which has the terms `told`, is news on the same point, however loosely it is put."""
    asked, named = match.terms - LIGHT_TERMS, match.names & older.terms
    point = asked - match.names
    if asked.isdisjoint(told) or not named <= told:
        return False
    if older.is_pending and hints_at_done(newer):
        return bool(point & told) and (says_done(newer) or len(point & told) * 2 >= len(point))
    if is_elsewhere(newer, older) and not named & newer.terms:
        return False
    has_its_subject = bool(match.names) and match.names <= told
    if _gives_the_value(newer, older, match):
        return has_its_subject or (len(asked) > 1 and asked <= told)
    answer = _answer(older, match)
    names_the_old = (answer & older.specifics or answer) & newer.terms  # More than its unit, that is.
    if names_the_old and (newer.is_news or "new" in newer.words):
        return len(asked - told) <= 1 or (has_its_subject and answer <= newer.terms)
    if not (newer.is_news or asked & topic_terms(" ".join(_CALLED_NEW.findall(newer.body)))):
        return False
    if has_its_subject and _measures(older) & _measures(newer):
        return True
    # With only the subject in common, any news about it would pass.
    is_on_a_point = bool(point) or match.coverage >= _WHOLE_QUESTION
    return len(asked) > 1 and asked <= told and is_on_a_point


def _gives_the_value(newer: Reading, older: Reading, match: Match) -> bool:
    """Whether its label is what the question asks for, or what the older entry speaks of."""
    field = newer.assignment if states_one_value(newer) and newer.field else None
    # In "Mailer: no news", what looks like a label is the subject.
    if not field or field.head in match.names - stems(lexicon.SINGLE_VALUED):
        return False
    labels = {older.field.head} if older.field else older.terms & stems(lexicon.SINGLE_VALUED)
    return not (match.terms - LIGHT_TERMS | labels).isdisjoint([field.head, *synonyms(field.head)])


def _is_so(newer: Reading, older: Reading) -> bool:
    """False for a plan or a task, and for news of Noor's brother where `older` is about Noor."""
    owned = topic_terms(" ".join(re.findall(r"['’]s (\w+)", newer.body)))
    return newer.is_asserted and not newer.is_pending and not owned & stems(lexicon.RELATIVES) - older.terms


def _measures(fact: Reading) -> set[str]:
    """The kinds of value in it that tell what it is about, such as a clock time or a sum of money."""
    kinds = {kind for word in fact.body.split() for kind in shape_of(word.strip(".,;()"))}
    return kinds - {"number"} - (NAMING - {"address"})


def _answer(fact: Reading, match: Match) -> frozenset[str]:
    """What a hit adds to the question: its value, else its names and numbers, else who it is about."""
    doer = fact.words[:1] if len(fact.words) <= _LONGEST_WITH_A_DOER else []
    readings = (
        topic_terms(fact.assignment.value if fact.assignment else ""),
        fact.specifics,
        topic_terms(" ".join(doer)),
    )
    return next(filter(None, (terms - match.terms - fact.subject for terms in readings)), frozenset())
