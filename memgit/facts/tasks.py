"""Tasks: whether one is open or finished, and whether another entry reports it done."""

import re

from memgit.facts.claims import Claim, topic_terms, without_markup
from memgit.facts.english import BASE_FORMS
from memgit.facts.terms import stem
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind

_FINISHED = re.compile(
    r"\[[xX]\]|\W{0,3}(?:[✅✔✓☑]|(?i:done|completed|finished)\s*[:：—–-])|~~.*~~|.*(?:[✅✔✓]\W*|\((?i:done)\)|[—–-] (?:DONE|[Dd]one))\W*$"
)
_UNFINISHED = re.compile(
    r"""(?ix)\[\ \]|[⏳🚧❌☐]|n't\b|\b(?:not|never|todo|start\w*|began|begun|block\w*|partial\w*|partly|half|halfway|pending
    |waiting|awaiting|fail\w*|in\ progress|wip|almost|nearly|draft\w*|postponed|deferred|still|remain\w*|except|but
    |discussed|scheduled|attempted|most|some|first\ \w+\ of)\b"""
)
_DONE_HEADING = re.compile(
    r"(?i)\b(?:done|completed?|finished|shipped|accomplish\w*|resolved|what works|hecho|conclu[ií]d\w*)\b|完成"
)
_SAYS_DONE = frozenset(map(stem, "finished completed successfully finally today".split()))


def is_finished(entry: Entry) -> bool:
    """Whether it is marked as done."""
    return entry.shape != Shape.CODE and bool(_FINISHED.match(without_markup(entry.text)))


def is_under_done_heading(entry: Entry) -> bool:
    return any(_DONE_HEADING.search(title) for title in entry.context)


def is_open_task(claim: Claim) -> bool:
    entry = claim.entry
    return entry.kind == Kind.OPERATIONAL and entry.shape == Shape.ITEM and not is_finished(entry)


def may_report_done(claim: Claim) -> bool:
    if not claim.words or claim.entry.shape == Shape.CODE:
        return False
    first = claim.words[claim.words[0] in ("we", "i") and len(claim.words) > 1]
    says_so = (
        first.endswith("ed")
        or first in BASE_FORMS
        or claim.words[-1] in ("done", "complete", "completed", "finished")
    )
    marked = says_so or is_finished(claim.entry) or is_under_done_heading(claim.entry)
    return marked and claim.is_asserted and not _UNFINISHED.search(claim.entry.text)


def reports_done(report: Claim, task: Claim) -> bool:
    """The report must have every word of the task, and little else before its first remark."""
    wanted = _gist(task)
    if len(wanted) < 2 or not wanted <= report.terms | report.subject:
        return False
    told = _gist(report)
    # "Reviewed the plan to migrate the wiki" has the words of "Migrate the wiki", under another verb.
    opening = topic_terms(" ".join(report.words[:3])) - _SAYS_DONE
    is_other_deed = report.words[0].endswith("ed") and stem(report.words[0]) not in _SAYS_DONE
    if is_other_deed and stem(report.words[0]) != stem(task.words[0]):
        return False
    return len(told - wanted) <= max(2, len(wanted) // 2) and bool(opening & wanted)


def _gist(claim: Claim) -> frozenset[str]:
    before_remark = re.split(r"\s[(—–]|\s-\s|[;,]\s|\.\s", claim.body)[0]
    return topic_terms(before_remark) - _SAYS_DONE
