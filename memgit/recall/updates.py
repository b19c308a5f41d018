"""Which newer entries may update a hit, and so should stand above it.

The tests are looser than the judge's, since a mistake is cheap: the older hit stays, one place down.
"""

import re
from collections.abc import Collection, Iterator, Mapping

from memgit import lexicon
from memgit.judge.rules.outdating import hints_at_done, is_elsewhere, says_done, states_one_value
from memgit.judge.rules.relations import Relations
from memgit.language.reading import Reading
from memgit.language.terms import stems, topic_terms
from memgit.language.values import NAMING, shape_of
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.recall.question import LIGHT_TERMS, synonyms
from memgit.recall.relevance import Match

_WHOLE_QUESTION = 0.9
_LONGEST_VALUE = 4
_LONGEST_ABOUT_ITS_FIRST_WORD = 10
_CALLED_NEW = regex(r"(?i)\bnew (\w+(?: \w+)?)")


def search_terms(entry: Entry, match: Match) -> Iterator[frozenset[str]]:
    """Sets of terms by which to look for what updates a hit, which need not have the question's words."""
    reading = Reading(entry)
    if stated := reading.assignment:
        yield frozenset([stated.head, *sorted(reading.subject)[:1]])
    if (
        not match.is_turn
        and match.names
        and 0 < len(value := _answer_terms(reading, match)) <= _LONGEST_VALUE
    ):
        yield match.names | value


def updating_entries(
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
        matches_as_much = other in matches and matches[other].terms >= match.terms
        if matches_as_much and _can_update(relations.reading(other), older):
            yield other
    for other in dict.fromkeys(others):
        other_match = matches.get(other)
        is_apart = other_match and (other_match.is_turn or other_match.terms.isdisjoint(match.terms))
        if not is_apart and relations.day(other) > relations.day(entry):
            newer = relations.reading(other)
            newer_terms = newer.terms_in_context | (other_match.terms if other_match else set())
            if _updates(newer, newer_terms, older, match) and _can_update(newer, older):
                yield other


def _updates(newer: Reading, newer_terms: frozenset[str], older: Reading, match: Match) -> bool:
    """Whether `newer` is news on the same point as `older`, however loosely it is put."""
    asked, named = match.terms - LIGHT_TERMS, match.names & older.terms
    point = asked - match.names
    if asked.isdisjoint(newer_terms) or not named <= newer_terms:
        return False
    if older.is_pending and hints_at_done(newer):
        shared = point & newer_terms
        return bool(shared) and (says_done(newer) or len(shared) * 2 >= len(point))
    if is_elsewhere(newer, older) and not named & newer.terms:
        return False
    has_its_subject = bool(match.names) and match.names <= newer_terms
    if _gives_the_value(newer, older, match):
        return has_its_subject or (len(asked) > 1 and asked <= newer_terms)
    answer = _answer_terms(older, match)
    names_the_old = (answer & older.specifics or answer) & newer.terms  # More than its unit, that is.
    if names_the_old and (newer.is_news or "new" in newer.words):
        return len(asked - newer_terms) <= 1 or (has_its_subject and answer <= newer.terms)
    if not (newer.is_news or asked & topic_terms(" ".join(_CALLED_NEW.findall(newer.body)))):
        return False
    if has_its_subject and _value_kinds(older) & _value_kinds(newer):
        return True
    # With only the subject in common, any news about it would pass.
    is_on_a_point = bool(point) or match.coverage >= _WHOLE_QUESTION
    return len(asked) > 1 and asked <= newer_terms and is_on_a_point


def _gives_the_value(newer: Reading, older: Reading, match: Match) -> bool:
    """Whether the newer entry's label is what the question asks for, or what the older one speaks of."""
    field = newer.assignment if states_one_value(newer) and newer.field else None
    # In "Mailer: no news", what looks like a label is the subject.
    if not field or field.head in match.names - stems(lexicon.SINGLE_VALUED):
        return False
    if not field.name - {field.head} <= match.terms | older.terms_in_context:
        return False  # `Email provider` says nothing of who hosts production.
    labels = {older.field.head} if older.field else older.terms & stems(lexicon.SINGLE_VALUED)
    return not (match.terms - LIGHT_TERMS | labels).isdisjoint([field.head, *synonyms(field.head)])


def _can_update(newer: Reading, older: Reading) -> bool:
    """Whether `newer` states a fact: no plan or task, nor news of Noor's brother if `older` is on Noor."""
    owned = topic_terms(" ".join(re.findall(r"['’]s (\w+)", newer.body)))
    return newer.is_asserted and not newer.is_pending and not owned & stems(lexicon.RELATIVES) - older.terms


def _value_kinds(reading: Reading) -> set[str]:
    """The kinds of value in the entry that tell what it is about, such as a clock time or a sum of money."""
    kinds = {kind for word in reading.body.split() for kind in shape_of(word.strip(".,;()"))}
    return kinds - {"number"} - (NAMING - {"address"})


def _answer_terms(reading: Reading, match: Match) -> frozenset[str]:
    """The terms that a hit adds to the question: its value, else its names and numbers, else who it is on."""
    first_word = reading.words[:1] if len(reading.words) <= _LONGEST_ABOUT_ITS_FIRST_WORD else []
    choices = (
        topic_terms(reading.assignment.value if reading.assignment else ""),
        reading.specifics,
        topic_terms(" ".join(first_word)),
    )
    return next(filter(None, (terms - match.terms - reading.subject for terms in choices)), frozenset())
