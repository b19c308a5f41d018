"""Whether two entries speak of the same thing."""

import posixpath
import re
from enum import IntEnum

from memgit.language import lexicon
from memgit.language.labels import is_single_valued
from memgit.language.reading import Reading
from memgit.language.terms import stems, topic_terms
from memgit.language.values import values_agree
from memgit.lazy import regex
from memgit.memory.kinds import Kind

_LISTS_THINGS = regex(r"(?i)[ _-](?:and|or|vs\.?|versus|y|e)[ _-]|[&+,/、和与と]")


class Fit(IntEnum):
    """How surely two assignments name the same thing."""

    NONE = 0
    POSSIBLE = 1
    IF_UNIQUE = 2
    """One leaves its subject out, and means the other's unless memory has more such things."""
    EXACT = 3


def same_subject(first: Reading, second: Reading) -> bool:
    """Whether two entries that are worded alike are about the same thing.

    `Restart after each deploy` under Mailer and under Importer are two facts.
    """
    if first.entry.header != second.entry.header or _are_of_two_projects(first, second):
        return False
    about = [reading.subject or reading.scope for reading in (first, second)]
    if first.field or not (first.entry.stands_alone and second.entry.stands_alone):
        scopes_agree = first.scope <= second.scope or second.scope <= first.scope
        subjects_agree = first.subject == second.subject or about[0] == about[1]
        return subjects_agree and scopes_agree and (bool(about[0]) or _may_be_one_thing(first, second))
    has_a_name = any(not term.isdigit() for term in first.specifics)
    names_its_own = has_a_name or not first.terms.isdisjoint(about[0] | about[1])
    return about[0] <= about[1] or about[1] <= about[0] or names_its_own


def is_elsewhere(newer: Reading, older: Reading) -> bool:
    """Whether the two stand under unrelated subjects, as under Staging and under Production."""
    about = older.subject or older.scope
    if not (newer.subject and about):
        return False
    return about.isdisjoint(newer.terms_in_context) and newer.subject.isdisjoint(older.terms_in_context)


def fit(first: Reading, second: Reading) -> Fit:
    """Return how surely their assignments name one thing, as `Staging host` and `Host` under Staging do."""
    ours, theirs = first.assignment, second.assignment
    if not (ours and theirs and ours.name and theirs.name):
        return Fit.NONE
    if (first.scope and second.scope and first.scope != second.scope) or _are_of_two_projects(first, second):
        return Fit.NONE
    if ours.name != theirs.name and (_is_under_several(first, second) or _is_under_several(second, first)):
        return Fit.NONE
    if ours.head == theirs.head and _have_one_name(first, second):
        return Fit.EXACT if _names_enough(first) or _names_enough(second) else _fit_of_bare(first, second)
    return max(_fit_of_vaguer(first, second), _fit_of_vaguer(second, first))


def _are_of_two_projects(first: Reading, second: Reading) -> bool:
    return len({first.entry.project, second.entry.project} - {""}) > 1


def _is_under_several(reading: Reading, other: Reading) -> bool:
    """Whether a title over it names several things, of which only the label of `other` picks one.

    Under "Staging and production", `Production host` is neither `Staging host` nor `Host`.
    """
    own, others, around = _name(reading), _name(other), reading.subject | reading.scope
    if not (picked := (others - own) & around):
        return False
    titles = (*reading.entry.context, posixpath.basename(reading.entry.path))
    naming = (title for title in titles if picked & topic_terms(re.sub("[-_/.]", " ", title)))
    return bool((own - others) & around) or any(map(_LISTS_THINGS.search, naming))


def _name(reading: Reading) -> frozenset[str]:
    return reading.assignment.name if reading.assignment else frozenset()


def _have_one_name(first: Reading, second: Reading) -> bool:
    ours, theirs = _name(first) | first.subject, _name(second) | second.subject
    return ours == theirs or ours | first.scope == theirs | second.scope


def _names_enough(reading: Reading) -> bool:
    return len(_name(reading) | reading.subject | reading.scope) > 1


def _fit_of_bare(first: Reading, second: Reading) -> Fit:
    """Return the fit of two equal one-word labels under no subject.

    `Editor` is the owner's, but `Port` may be anything's, as may any label in two logs.
    """
    in_logs = first.entry.file_kind == second.entry.file_kind == Kind.LOG
    is_anyones = in_logs or _name(first) <= stems(lexicon.NEEDING_A_SUBJECT)
    return Fit.POSSIBLE if is_anyones and not _names_as_old(first, second) else Fit.IF_UNIQUE


def _fit_of_vaguer(vague: Reading, placed: Reading) -> Fit:
    """Return the fit if `vague` names less than `placed`.

    All that it does name must be in the label, value or context of `placed`.
    """
    assert vague.assignment
    assert placed.assignment
    named, (label, head, value, *_) = vague.assignment.name, placed.assignment
    told = named | vague.subject | vague.scope
    if (unplaced := named - label - placed.subject - placed.scope) and not unplaced <= topic_terms(value):
        return Fit.NONE
    if is_elsewhere(vague, placed):
        return Fit.POSSIBLE if _names_as_old(vague, placed) else Fit.NONE
    unsaid = label - told
    if _names_as_old(vague, placed):  # "Moved CI from Drone to Birch" leaves out the label's `provider`.
        is_named = not unsaid or (unsaid == {head} and is_single_valued(head))
        is_within = vague.subject <= placed.terms_in_context or len(label & named) > 1
        return Fit.IF_UNIQUE if is_named and is_within else Fit.POSSIBLE
    if unsaid:
        return Fit.POSSIBLE if unsaid == {head} or head in named else Fit.NONE
    if placed.entry.file_kind == Kind.LOG or head != vague.assignment.head:
        return Fit.POSSIBLE
    if placed.nearest_subject and told == label | placed.nearest_subject:
        return Fit.IF_UNIQUE  # `Owner` under Mailer, for `Owner` under Services, Mailer.
    # `Default model` says what it is without a subject. Only a log leaves one out: a file's top is a subject.
    is_telling = len(label) > 1 and told == label and (is_single_valued(head) or vague.assignment.is_change)
    return Fit.IF_UNIQUE if is_telling and vague.entry.file_kind == Kind.LOG else Fit.POSSIBLE


def _names_as_old(newer: Reading, other: Reading) -> bool:
    """Whether `newer` names the value of `other` as the old one."""
    told, stated = newer.assignment, other.assignment
    return bool(told and stated and told.old and values_agree(told.old, stated.value))


def _may_be_one_thing(first: Reading, second: Reading) -> bool:
    """Whether two texts with no subject share a place, or have a label or enough words to tell by."""
    same_place = (first.entry.path, first.entry.headings) == (second.entry.path, second.entry.headings)
    return same_place or first.field is not None or len(first.terms) > 1
