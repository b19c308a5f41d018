"""Tasks: whether one is open or finished, and whether another entry reports it done."""

from itertools import chain, pairwise

from memgit.language.claims import Claim, topic_terms, without_markup
from memgit.language.english import BASE_FORMS
from memgit.language.terms import stem
from memgit.language.vocabulary import pattern, stems
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind, is_status_heading, is_task
from memgit.patterns import regex

_FINISHED = pattern(
    r"""\[x\]|\W{0,3}(?:[✅✔✓☑]|(?:done|completed|finished)\s*[:：—–-])|~~.*~~\W*(?:$|done|[✅✔✓])
    |.*(?:[✅✔✓]|\(done\)|[—–-]\ done|\|\ done)\W*$"""
)
_UNFINISHED = pattern(
    r"""\[\ \]|[⏳🚧❌☐]|n't\b
    |\b(?:not|never|todo|start(?:ed|ing)|began|begun|block\w*|partial\w*|partly|half|halfway|pending|waiting
        |awaiting|fail\w*|in\ progress|wip|almost|nearly|postponed|deferred|still|remain\w*|except|but
        |no\ (?:answer|reply|response|luck)|voicemail|(?:his|her|their)\ own
        |most|some|first\ \w+\ of|\d+\ of)\b"""
)
_DONE_HEADING = pattern(
    r"\b(?:done|completed?|finished|shipped|accomplish\w*|resolved|what\ works|hecho|conclu[ií]d\w*)\b|完成"
)
_REMARK = regex(r"\s[(—–]|\s-\s|;\s|\.\s|, (?:and |which |so )|\s(?:because|before|by|this|last)\s")
_SAYS_DONE = stems("finished completed successfully finally today")
_INTENT = pattern(
    r"""^(?:(?:\w+\ ){0,2}?(?:needs?|ha(?:ve|s)|promised|remember|forget|asked(?:\ \w+)?|want(?:s|ed)?)\ to
        |(?:don['’]t|do\ not)\ forget\ to|remind\ \w+\ to
        |next:|(?:still\ )?(?:owes?|waiting\ (?:on|for)))\ """
)
_NOT_YET = pattern(r"\b(?:not\ (?:yet\ )?(?:started|done)|not\ yet|pending|outstanding|in\ progress)\W*$")
_CLOSED = pattern(
    r"\b(?:done|finished|completed?|resolved|sorted|cross(?:ed)?\ off|closed\ out|wrapped\ up)\b"
)


def is_finished(entry: Entry) -> bool:
    """Whether it is marked as done."""
    text = without_markup(entry.text)
    return entry.shape != Shape.CODE and not text.startswith("[ ]") and bool(_FINISHED.match(text))


def is_under_done_heading(entry: Entry) -> bool:
    return any(_DONE_HEADING.search(title) for title in entry.context)


def is_open_task(claim: Claim) -> bool:
    """A task file also holds notes and links, which are not tasks."""
    entry = claim.entry
    if entry.kind != Kind.OPERATIONAL or entry.shape != Shape.ITEM or is_finished(entry):
        return False
    if is_task(entry.text) or _INTENT.match(claim.body):
        return True
    is_listed = not entry.context[1:] or is_status_heading(entry.context[-1])
    return is_listed and not (claim.field or is_under_done_heading(entry) or entry.text[0] in "[`")


def is_pending(claim: Claim) -> bool:
    """An open task, or prose that reads like one. "Need to pass --force" may be a lasting fact instead."""
    is_worded = _INTENT.match(claim.body) or _NOT_YET.search(claim.body)
    return is_open_task(claim) or (bool(is_worded) and not is_finished(claim.entry))


def hints_at_done(claim: Claim) -> bool:
    """Looser than `may_report_done`: a deed or a word such as "finished", anywhere in the entry."""
    if is_pending(claim) or _is_unfinished(claim) or not claim.is_asserted:
        return False
    return may_report_done(claim) or says_done(claim) or any(map(_is_past, claim.words))


def says_done(claim: Claim) -> bool:
    return is_finished(claim.entry) or bool(_CLOSED.search(claim.body))


def may_report_done(claim: Claim) -> bool:
    entry = claim.entry
    if not claim.words or entry.shape == Shape.CODE or (is_task(entry.text) and not is_finished(entry)):
        return False
    is_told = entry.file_kind == Kind.LOG and (
        bool(_deed(claim)) or _is_past(claim.words[-1]) or any(map(_DONE_HEADING.search, entry.context[-1:]))
    )
    return (is_told or is_finished(entry)) and not _is_unfinished(claim) and claim.is_asserted


def reports_done(report: Claim, task: Claim) -> bool:
    """The report must have every word of the task, and little else before its first remark."""
    wanted, told = _gist(task), _gist(report)
    if len(wanted) < 2 or not wanted <= report.terms or report.entry.parent is task.entry:
        return False
    # "Reviewed the plan to migrate the wiki" has the words of "Migrate the wiki", under another verb.
    deed = _deed(report)
    if deed and deed not in wanted | _SAYS_DONE | {"do"}:
        return False
    return len(told - wanted) <= max(2, len(wanted) // 2)


def _is_unfinished(claim: Claim) -> bool:
    return bool(_UNFINISHED.search(claim.entry.text) or _INTENT.match(claim.body))


def _deed(claim: Claim) -> str | None:
    """The stem of the past verb that opens it, or of its passive: "The screens have been translated"."""
    passives = (verb for helper, verb in pairwise(claim.words) if helper in ("been", "was", "were", "got"))
    return next((stem(word) for word in chain(claim.words[:2], passives) if _is_past(word)), None)


def _is_past(word: str) -> bool:
    return word.endswith("ed") or word in BASE_FORMS or word in ("done", "complete")


def _gist(claim: Claim) -> frozenset[str]:
    return topic_terms(_REMARK.split(_INTENT.sub("", claim.body))[0]) - _SAYS_DONE
