"""Whether a later entry surely outdates an earlier one.

It must speak of the same thing, and give a new value or report that the task is done. Anything less sure is
for a model or the owner to judge.
"""

import posixpath
import re
from enum import IntEnum
from itertools import chain, pairwise

from memgit import lexicon
from memgit.language.genre import is_record, is_sample
from memgit.language.labels import is_single_valued, subject_terms
from memgit.language.prose import is_bare_subject
from memgit.language.reading import Reading, TaskState, is_done_heading, is_finished, without_intention
from memgit.language.terms import is_irregular, stem, stems, topic_terms
from memgit.language.values import (
    NAMING,
    Assignment,
    have_one_shape,
    is_naming,
    shape_of,
    values_agree,
    with_value,
)
from memgit.lazy import regex
from memgit.memory.entry import Shape
from memgit.memory.kinds import Kind, is_task

_LISTS_THINGS = regex(r"(?i)[ _-](?:and|or|vs\.?|versus|y|e)[ _-]|[&+,/、和与と]")


_QUALIFIES = lexicon.CONDITIONS | lexicon.LIMITERS | lexicon.PARTIAL | lexicon.ADDITIONS
_UNDOES = lexicon.NEGATIONS | lexicon.REVERSALS | lexicon.PENDING | lexicon.INACTIVE | lexicon.UNFINISHED
_CONFIRMS = lexicon.CHANGING | lexicon.DONE | lexicon.ACTIVE | lexicon.STAMPS
_NAMES_CODE = r"/|\.[a-z]{1,4}$|\(\)"
_ACTIONS = lexicon.UPKEEP | lexicon.CHORES | lexicon.COMMANDS

_REMARK = regex(r"\s[(—–]|\s-\s|;\s|\.\s|, (?:and |which |so )|\s(?:because|before|by|this|last)\s")
_PART = regex(r"\[ \]|❌|\b(?:first \w+|\d+) of\b")
_SHORT_OF_DONE = (
    lexicon.NEGATIONS | lexicon.PENDING | lexicon.PARTIAL | lexicon.UNFINISHED | lexicon.REVERSALS
)
_FILLER_TERMS = frozenset(map(stem, ("successfully", "finally", "today")))

_OUT_OF_USE = lexicon.ENDING | lexicon.INACTIVE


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


def new_value(older: Reading, newer: Reading) -> str | None:
    """Return what the value of `older` becomes, given that both name one thing. None if in any doubt."""
    old, new = older.assignment, newer.assignment
    if not (old and new and may_be_replaced(older) and _is_conclusive(newer, new)):
        return None
    if _may_be_someone_elses(older, newer, new):
        return None
    value = _stated_value(old, new, newer)
    return _with_prefix_of(old.value, value) if value else None


def states_one_value(reading: Reading) -> bool:
    """Whether the entry gives a thing a single plain value, without reservation."""
    stated = reading.assignment
    if not stated or not shape_of(stated.value) or not reading.is_asserted or reading.entry.has_children:
        return False
    if stated.head in stems(lexicon.MANY_VALUED) or stated.head.isdigit() or reading.entry.is_left_to_do:
        return False
    if reading.field and re.search(_NAMES_CODE, reading.field.name):
        return False
    return not (_lists_another(stated) or is_sample(reading.entry))


def may_be_replaced(older: Reading) -> bool:
    """Whether the entry states a value that a newer one could replace.

    An account of one moment stays true. A log's line counts all the same, for recall and promotion.
    """
    if not (old := older.assignment):
        return False
    if older.entry.file_kind != Kind.LOG and (old.is_event or older.is_history or is_record(older.entry)):
        return False
    return states_one_value(older) and not _QUALIFIES.occurs_in(old.remark)


def hints_at_done(reading: Reading) -> bool:
    """Whether a past verb or a word such as "finished" stands anywhere in the entry.

    This is looser than `may_report_done`.
    """
    if reading.is_pending or _falls_short(reading) or not reading.is_asserted:
        return False
    return may_report_done(reading) or says_done(reading) or any(map(_is_past, reading.words))


def says_done(reading: Reading) -> bool:
    """Whether the entry is ticked off, or has a word such as "done"."""
    return reading.task == TaskState.DONE or lexicon.DONE.occurs_in(reading.body)


def may_report_done(reading: Reading) -> bool:
    """Whether the entry has the form of a report that some task is wholly done."""
    entry, is_ticked = reading.entry, is_finished(reading.entry)
    if not reading.words or entry.shape == Shape.CODE or (is_task(entry.text) and not is_ticked):
        return False
    is_told = entry.file_kind == Kind.LOG and (
        bool(_past_verb(reading))
        or _is_past(reading.words[-1])
        or any(map(is_done_heading, entry.context[-1:]))
    )
    return (is_told or is_ticked) and not _falls_short(reading) and reading.is_asserted


def reports_done(report: Reading, task: Reading) -> bool:
    """Whether `report` says that `task` is done.

    It must have every word of the task, and little else before its first remark.
    """
    wanted = needed_terms(task)
    if not wanted or not wanted <= report.terms or report.entry.parent is task.entry:
        return False
    if not may_report_done(report) or is_sample(report.entry) or _is_of_another_subject(report, task):
        return False
    # "Reviewed the plan to migrate the wiki" has the words of "Migrate the wiki", under another verb.
    verb = _past_verb(report)
    if verb and verb not in wanted | stems(lexicon.DONE) | {"do"}:
        return False
    if not (verb or says_done(report) or any(map(is_done_heading, report.entry.context[-1:]))):
        return False
    return len(_task_terms(report) - wanted) <= max(2, len(wanted) // 2)


def needed_terms(task: Reading) -> frozenset[str]:
    """Return the terms that any report of `task` must have. A task too short to be recognised has none."""
    return needed if len(needed := _task_terms(task)) > 1 else frozenset()


def may_take_back(later: Reading, old: Reading, new: Reading) -> bool:
    """Whether `later` may undo what `new` says of `old`: it reverses it, or brings another value."""
    if is_elsewhere(later, old) and is_elsewhere(later, new):
        return False
    was, now, said = old.assignment, new.assignment, later.assignment
    if old.task == TaskState.OPEN or not (was and now):
        is_on_it = 2 * len(old.terms & later.terms) > len(old.terms)
        is_open_again = is_on_it and (later.is_negative or later.is_pending)
        return later.entry.file_kind == Kind.LOG and (is_open_again or _reverses(later, new, is_on_it))
    if said and (fit(later, old) or fit(later, new)):
        if values_agree(said.value, now.value):
            return False
        if have_one_shape(said.value, now.value) or said.is_change:
            return True
    has_old, has_new = (topic_terms(value) <= later.terms for value in (was.value, now.value))
    is_on_it = has_old or has_new or was.head in later.terms
    if _reverses(later, new, is_on_it):
        return True
    is_in_doubt = later.is_negative or _OUT_OF_USE.occurs_in(later.body)
    if has_new:
        return is_in_doubt or (has_old and later.is_news)
    if is_in_doubt or not has_old:
        return False
    return was.head in later.terms or later.is_news or _share_a_section(later, new)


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


def _may_be_someone_elses(older: Reading, newer: Reading, new: Assignment) -> bool:
    """Whether `newer` may tell of someone else's thing, as "Acme switched the database to MySQL" does."""
    outside = filter(lexicon.OUTSIDE_HEADINGS.occurs_in, newer.titles)
    if any(
        title not in older.titles and not subject_terms(title) & older.terms_in_context for title in outside
    ):
        return True
    before = newer.body.partition(new.value)[0]
    if lexicon.THIRD_PERSONS.occurs_in(before) and not lexicon.THIRD_PERSONS.occurs_in(older.body):
        return True
    opening = lexicon.NEWS.pattern.split(before)[0] if new.is_event else ""
    opening_terms = topic_terms(opening) - stems(lexicon.LINKING)
    named = {term for term in opening_terms if term.isascii() and term.isalpha()}
    return not (lexicon.FIRST_PERSONS.occurs_in(opening) or named <= new.name | older.terms_in_context)


def _with_prefix_of(old: str, new: str) -> str | None:
    """Give `new` the prefix that `old` has, as `tern-2` gets `acme/` from `acme/tern-1`.

    Return None for `wren-2`, which may be another maker's.
    """
    starts = [0, *(found.end() for found in re.finditer("[/:]", old))]
    lacking = len(starts) - len(re.split("[/:]", new))
    if lacking <= 0 or "identifier" not in shape_of(old):
        return new
    prefix, rest = old[: starts[lacking]], old[starts[lacking] :]
    old_family, new_family = (re.split(r"[\W\d_]", name.lower())[0] for name in (rest, new))
    return prefix + new if old_family and old_family == new_family else None


def _stated_value(old: Assignment, new: Assignment, newer: Reading) -> str | None:
    """Return the value that `new` puts in place of `old`, if the two are of one kind."""
    if new.old and values_agree(new.old, old.value):
        if have_one_shape(old.value, new.value):
            return new.value
        is_alike = have_one_shape(new.old, new.value) or (_is_one_name(new.old) and _is_one_name(new.value))
        # The old value may be only a part, as "18" is of `Runtime: Node 18`.
        whole = with_value(old.value, new.old, new.value) if len(new.old) < len(old.value) else new.value
        return whole if is_alike else None
    if new.is_loose or not have_one_shape(old.value, new.value) or _may_be_a_remark(new, newer):
        return None
    return new.value if _holds_one_value(old, new, newer) else None


def _is_conclusive(newer: Reading, new: Assignment) -> bool:
    """Whether `newer` states its value firmly enough to replace another."""
    if not states_one_value(newer) or (newer.entry.file_kind != Kind.LOG and is_record(newer.entry)):
        return False
    if not all(word in newer.entry.text for word in new.value.split()):
        return False  # Its `*` is no markup, as in a glob.
    is_restricted = _QUALIFIES.occurs_in(newer.body) or "❌" in newer.entry.text
    return not is_restricted and _leaves_value_standing(new.remark)


def _leaves_value_standing(remark: str) -> bool:
    """Whether the rest of an entry leaves its value standing. Only a cause may tell of trouble."""
    if lexicon.REVERSALS.occurs_in(remark) or re.search(r"[.!。]\s*\w", re.sub(r"\w\.\w", "", remark)):
        return False
    rest = re.split(r"(?i)\b(?:because|since|due to|after)\b", remark)[0]
    if _UNDOES.occurs_in(rest) or re.search(r"\bto \d", rest):
        return False
    aside = "".join(re.findall(r"(?:[(（—–]| - )([^)]*)", rest))
    return not re.search(r"\b[a-z]{3}", aside) or _CONFIRMS.occurs_in(aside)


def _holds_one_value(old: Assignment, new: Assignment, newer: Reading) -> bool:
    """Whether the thing has one value at a time, as one with a familiar label does.

    Under any other label, a name may be one of many and a number one measurement of a series.
    """
    shape = shape_of(new.value)
    has_same_prefix = old.value.split()[:-1] == new.value.split()[:-1] != []  # As `Node 18` and `Node 22` do.
    if "version" in shape or (has_same_prefix and shape[-1] == "number"):
        return True
    if new.is_change:
        return is_single_valued(old.head) or not (is_naming(new.value) and newer.field)
    if _is_of_its_day(new, newer):
        return False
    if shape == ("word",):  # In `Editor: crash` it is a remark on the thing.
        is_an_attribute = len(new.name) > 1 or old.head in stems(lexicon.NEEDING_A_SUBJECT)
        return is_single_valued(old.head) and is_an_attribute
    return is_single_valued(old.head) or not (is_naming(new.value) or "date" in shape)


def _may_be_a_remark(new: Assignment, newer: Reading) -> bool:
    """Whether the value tells what befell the thing, as in a log's `Database: Restart`."""
    return _ACTIONS.opens(new.value) and newer.entry.file_kind == Kind.LOG and not new.is_event


def _is_of_its_day(new: Assignment, newer: Reading) -> bool:
    """Whether it is a log's measurement, or its note on one piece of work, such as `Branch: fix-door`."""
    if newer.entry.file_kind != Kind.LOG:
        return False
    is_measured = any(map(lexicon.MEASUREMENTS.occurs_in, (newer.body, *newer.entry.context[-1:])))
    if is_measured and not is_naming(new.value) and new.head not in stems(lexicon.BOUNDS):
        return True
    is_a_count = new.value.isdigit() and not is_single_valued(new.head)
    return len(new.name) == 1 and (is_a_count or new.head in stems(lexicon.OCCASIONAL))


def _is_one_name(value: str) -> bool:
    return bool(shape_of(value)) and shape_of(value)[0] in NAMING


def _lists_another(stated: Assignment) -> bool:
    """Whether another value of the same shape follows, as in `25, 465` or `Vim and Emacs`."""
    following = re.match(r"(?:[,，;] ?| and )(?:and )?([^,;.()]+?)(?:[,;.(]| and |$| for )", stated.remark)
    return following is not None and have_one_shape(stated.value, following[1].strip())


def _is_of_another_subject(report: Reading, task: Reading) -> bool:
    """Whether the report is of another subject: "Added tests" under Importer, for a task under Mailer."""
    return not task.entry.stands_alone and is_elsewhere(report, task)


def _falls_short(reading: Reading) -> bool:
    """Whether the entry says that its work is pending, partial or undone."""
    text = reading.entry.text
    return reading.is_pending or _SHORT_OF_DONE.occurs_in(text) or bool(_PART.search(text))


def _past_verb(reading: Reading) -> str | None:
    """Return the stem of the past verb that opens the entry, or of a passive: "It has been translated"."""
    words = reading.words
    passives = (verb for helper, verb in pairwise(words) if helper in ("been", "was", "were", "got"))
    opening = words[:2] if is_bare_subject(reading.body.split()[:1]) else words[:1]
    return next((stem(word) for word in chain(opening, passives) if _is_past(word)), None)


def _is_past(word: str) -> bool:
    return word.endswith("ed") or is_irregular(word) or word in lexicon.DONE


def _task_terms(reading: Reading) -> frozenset[str]:
    said = topic_terms(_REMARK.split(without_intention(reading.body))[0])
    return said - _FILLER_TERMS - {"finish", "complet"}


def _reverses(later: Reading, new: Reading, is_on_it: bool) -> bool:
    """Whether `later` reverses `new`. A bare "Reverted that" is about what stands above it."""
    return (is_on_it or _share_a_section(later, new)) and lexicon.REVERSALS.occurs_in(later.body)


def _share_a_section(later: Reading, new: Reading) -> bool:
    return (later.entry.path, later.entry.headings) == (new.entry.path, new.entry.headings)
