"""Whether a later entry surely outdates an earlier one, with a new value or a report that its task is done.

Anything less sure is for a model or the owner to judge.
"""

import re
from itertools import chain, pairwise

from memgit.judge.rules.subjects import fit, is_elsewhere
from memgit.language import lexicon
from memgit.language.assignments import Assignment
from memgit.language.genre import is_record, is_sample
from memgit.language.labels import is_single_valued, subject_terms
from memgit.language.prose import is_bare_subject
from memgit.language.reading import Reading
from memgit.language.tasks import TaskState, is_done_heading, is_finished, without_intention
from memgit.language.terms import stem, stems, topic_terms
from memgit.language.values import NAMING, have_one_shape, is_naming, shape_of, values_agree, with_value
from memgit.lazy import regex
from memgit.memory.entry import Shape
from memgit.memory.kinds import Kind, is_task

_QUALIFIES = lexicon.CONDITIONS | lexicon.LIMITERS | lexicon.PARTIAL | lexicon.ADDITIONS
_UNDOES = lexicon.NEGATIONS | lexicon.REVERSALS | lexicon.PENDING | lexicon.INACTIVE | lexicon.UNFINISHED
_CONFIRMS = lexicon.CHANGING | lexicon.DONE | lexicon.ACTIVE | lexicon.STAMPS
_NAMES_CODE = r"/|\.[a-z]{1,4}$|\(\)"
_DOINGS = lexicon.UPKEEP | lexicon.CHORES | lexicon.COMMANDS


def new_value(older: Reading, newer: Reading) -> str | None:
    """What the value of `older` becomes, given that both name one thing. None unless that is beyond doubt."""
    old, new = older.assignment, newer.assignment
    if not (old and new and may_be_replaced(older) and _settles_it(newer, new)):
        return None
    if _may_be_anothers(older, newer, new):
        return None
    value = _stated_value(old, new, newer)
    return _with_prefix_of(old.value, value) if value else None


def _may_be_anothers(older: Reading, newer: Reading, new: Assignment) -> bool:
    """Whether `newer` may tell of someone else's thing, as "Acme switched the database to MySQL" does."""
    titles = [title for title in newer.titles if title not in older.titles]
    if any(
        lexicon.OUTSIDE_HEADINGS.occurs_in(title) and not subject_terms(title) & older.setting
        for title in titles
    ):
        return True
    before = newer.body.partition(new.value)[0]
    if lexicon.THIRD_PERSONS.occurs_in(before) and not lexicon.THIRD_PERSONS.occurs_in(older.body):
        return True
    opening = lexicon.NEWS.pattern.split(before)[0] if new.is_event else ""
    named = {term for term in topic_terms(opening) if term.isascii() and term.isalpha()} - stems(
        lexicon.LINKING
    )
    return not (lexicon.FIRST_PERSONS.occurs_in(opening) or named <= new.name | older.setting)


def _with_prefix_of(old: str, new: str) -> str | None:
    """`acme/tern-2` for `acme/tern-1` and `tern-2`. None for `wren-2`, which may be another maker's."""
    starts = [0, *(found.end() for found in re.finditer("[/:]", old))]
    lacking = len(starts) - len(re.split("[/:]", new))
    if lacking <= 0 or "identifier" not in shape_of(old):
        return new
    prefix, rest = old[: starts[lacking]], old[starts[lacking] :]
    old_family, new_family = (re.split(r"[\W\d_]", name.lower())[0] for name in (rest, new))
    return prefix + new if old_family and old_family == new_family else None


def _stated_value(old: Assignment, new: Assignment, newer: Reading) -> str | None:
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


def states_one_value(reading: Reading) -> bool:
    """Whether it gives a thing a single plain value, and without reserve."""
    stated = reading.assignment
    if not stated or not shape_of(stated.value) or not reading.is_asserted or reading.entry.has_children:
        return False
    if stated.head in stems(lexicon.MANY_VALUED) or stated.head.isdigit() or reading.entry.is_left_to_do:
        return False
    if reading.field and re.search(_NAMES_CODE, reading.field.name):
        return False
    return not (_lists_another(stated) or is_sample(reading.entry))


def may_be_replaced(older: Reading) -> bool:
    """An account of a moment stays true. A log's line counts all the same, for recall and promotion."""
    if not (old := older.assignment):
        return False
    is_an_account = older.entry.file_kind != Kind.LOG and (
        old.is_event or older.is_history or is_record(older.entry)
    )
    return states_one_value(older) and not is_an_account and not _QUALIFIES.occurs_in(old.remark)


def _settles_it(newer: Reading, new: Assignment) -> bool:
    if not states_one_value(newer) or (newer.entry.file_kind != Kind.LOG and is_record(newer.entry)):
        return False
    if not all(word in newer.entry.text for word in new.value.split()):
        return False  # Its `*` is no markup, as in a glob.
    is_restricted = _QUALIFIES.occurs_in(newer.body) or "❌" in newer.entry.text
    return not is_restricted and _is_harmless(new.remark)


def _is_harmless(remark: str) -> bool:
    """Whether the rest of an entry leaves its value standing. Only a cause may tell of trouble."""
    if lexicon.REVERSALS.occurs_in(remark) or re.search(r"[.!。]\s*\w", re.sub(r"\w\.\w", "", remark)):
        return False
    rest = re.split(r"(?i)\b(?:because|since|due to|after)\b", remark)[0]
    if _UNDOES.occurs_in(rest) or re.search(r"\bto \d", rest):
        return False
    aside = "".join(re.findall(r"(?:[(（—–]| - )([^)]*)", rest))
    return not re.search(r"\b[a-z]{3}", aside) or _CONFIRMS.occurs_in(aside)


def _holds_one_value(old: Assignment, new: Assignment, newer: Reading) -> bool:
    """A familiar label does. Under any other, a name may be one of many and a number a passing reading."""
    shape = shape_of(new.value)
    if "version" in shape or (
        old.value.split()[:-1] == new.value.split()[:-1] != [] and shape[-1] == "number"
    ):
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
    """A log's `Database: Restart` tells what befell the thing, and names no other database."""
    is_a_doing = _DOINGS.opens(new.value)
    return is_a_doing and newer.entry.file_kind == Kind.LOG and not new.is_event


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
    """As `25, 465` and `Vim and Emacs` do."""
    following = re.match(r"(?:[,，;] ?| and )(?:and )?([^,;.()]+?)(?:[,;.(]| and |$| for )", stated.remark)
    return following is not None and have_one_shape(stated.value, following[1].strip())


_REMARK = regex(r"\s[(—–]|\s-\s|;\s|\.\s|, (?:and |which |so )|\s(?:because|before|by|this|last)\s")
_PART = regex(r"\[ \]|❌|\b(?:first \w+|\d+) of\b")
_SHORT_OF_DONE = (
    lexicon.NEGATIONS | lexicon.PENDING | lexicon.PARTIAL | lexicon.UNFINISHED | lexicon.REVERSALS
)
_FILLER_TERMS = frozenset(map(stem, ("successfully", "finally", "today")))


def hints_at_done(reading: Reading) -> bool:
    """Looser than `may_report_done`: a deed or a word such as "finished", anywhere in the entry."""
    if reading.is_pending or _falls_short(reading) or not reading.is_asserted:
        return False
    return may_report_done(reading) or says_done(reading) or any(map(_is_past, reading.words))


def says_done(reading: Reading) -> bool:
    return reading.task == TaskState.DONE or lexicon.DONE.occurs_in(reading.body)


def may_report_done(reading: Reading) -> bool:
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
    """The report must have every word of the task, and little else before its first remark."""
    wanted = needed_terms(task)
    if not wanted or not wanted <= report.terms or report.entry.parent is task.entry:
        return False
    if not may_report_done(report) or is_sample(report.entry) or _is_another_subjects(report, task):
        return False
    # "Reviewed the plan to migrate the wiki" has the words of "Migrate the wiki", under another verb.
    deed = _past_verb(report)
    if deed and deed not in wanted | stems(lexicon.DONE) | {"do"}:
        return False
    if not (deed or says_done(report) or any(map(is_done_heading, report.entry.context[-1:]))):
        return False
    return len(_task_terms(report) - wanted) <= max(2, len(wanted) // 2)


def needed_terms(task: Reading) -> frozenset[str]:
    """Those that any report of it must have. Empty for a task too short to be told from others."""
    return gist if len(gist := _task_terms(task)) > 1 else frozenset()


def _is_another_subjects(report: Reading, task: Reading) -> bool:
    """ "Add tests" under Mailer is not done by "Added tests" under Importer."""
    return not task.entry.stands_alone and is_elsewhere(report, task)


def _falls_short(reading: Reading) -> bool:
    text = reading.entry.text
    return reading.is_pending or _SHORT_OF_DONE.occurs_in(text) or bool(_PART.search(text))


def _past_verb(reading: Reading) -> str | None:
    """The stem of the past verb that opens it, or of its passive: "The screens have been translated"."""
    words = reading.words
    passives = (verb for helper, verb in pairwise(words) if helper in ("been", "was", "were", "got"))
    opening = words[:2] if is_bare_subject(reading.body.split()[:1]) else words[:1]
    return next((stem(word) for word in chain(opening, passives) if _is_past(word)), None)


def _is_past(word: str) -> bool:
    is_irregular = lexicon.IRREGULAR_FORMS.first_forms.get(word, word) != word
    return word.endswith("ed") or is_irregular or word in lexicon.DONE


def _task_terms(reading: Reading) -> frozenset[str]:
    said = topic_terms(_REMARK.split(without_intention(reading.body))[0])
    return said - _FILLER_TERMS - {"finish", "complet"}


_OUT_OF_USE = lexicon.ENDING | lexicon.INACTIVE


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
    return has_old and not is_in_doubt and (was.head in later.terms or later.is_news or _follows(later, new))


def _reverses(later: Reading, new: Reading, is_on_it: bool) -> bool:
    """A bare "Reverted that" is about what stands above it."""
    return (is_on_it or _follows(later, new)) and lexicon.REVERSALS.occurs_in(later.body)


def _follows(later: Reading, new: Reading) -> bool:
    return (later.entry.path, later.entry.headings) == (new.entry.path, new.entry.headings)
