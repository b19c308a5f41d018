"""Whether a later entry takes back a change or a report, or puts it in doubt."""

from memgit.judge.rules.subjects import fit, is_elsewhere
from memgit.language import lexicon
from memgit.language.reading import Reading
from memgit.language.tasks import TaskState
from memgit.language.terms import topic_terms
from memgit.language.values import have_one_shape, values_agree
from memgit.memory.kinds import Kind

_OUT_OF_USE = lexicon.ENDING | lexicon.INACTIVE


def unsettles(later: Reading, old: Reading, new: Reading) -> bool:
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
