"""Values that are true only for a while: versions, counts, readings and statuses."""

import re

from memgit.language.prose import clause_around, is_past_tense, without_asides
from memgit.patterns import regex

_COUNTED = r"""tests?|users?|customers?|clients?|employees?|people|staff|members?|engineers?|subscribers?
    |followers?|stars?|issues?|tickets?|bugs?|files?|records?|rows?|credits?|nodes?|servers?|seats?|repos?
    |jobs?|agents?|skills?|tables?|endpoints?|services?|orders?|accounts?|contacts?|documents?"""
_VALUES = {
    "status": r"""
        \b(?: in\ progress | under\ way | ongoing | currently | at\ the\ moment | right\ now | for\ now
            | not\ yet | temporarily | actualmente | atualmente | en\ curso | em\ andamento
            | (?:is|are|still)\ (?:pending|blocked|paused|on\ hold|down|broken|in\ beta|waiting) )\b
        | ^\W*(?:status|state|estado|状态)\W*[:：] | 目前 | 进行中 | 暂时 | 現在""",
    "version": r"""
        (?<![\w./-])(?<!>=)(?<!>=\ ) (?: v\d+(?:\.\d+)+ | \d+\.\d+\.\d+ (?![.\d]*\d) )
        | (?:\bversi(?:on|ón|ão)|版本) (?:\W{1,5}|\ is\ )? v?\d
        | \b(?:runs?|running|uses?|on|is|requires|pinned\ to)
          \ (?-i:[A-Z])[\w.+#]*\ v?\d{1,2}(?:\.\d+)*\b(?![:%])""",
    "count": rf"""
        (?<![\w.:/-]) \d[\d,.]{{0,15}}k?\+?\ (?:[a-z]+\ )?(?:{_COUNTED}|left|remaining|passing)\b
        (?!\ (?:per|a|max)\b)
        | \b(?:count|total|balance|headcount|coverage)\**(?::\**|\ is)\ \W?\d""",
}
_FIXED = regex(r"""(?ix)
    \b(?: never | always | must | at\ most | at\ least | up\ to | max(?:imum)? | limit | if | when | every
        | since | jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july? | aug(?:ust)?
        | sep(?:tember)? | oct(?:ober)? | nov(?:ember)? | dec(?:ember)? )\b""")


def changeable_value(text: str) -> str | None:
    """Which kind of passing value `text` states, if any. What happened once, or a rule, does not pass."""
    text = without_asides(text)
    for kind, pattern in _VALUES.items():
        for match in re.finditer(pattern, text, re.IGNORECASE | re.VERBOSE):
            before, _ = clause_around(text, *match.span())
            if not _FIXED.search(f"{before} {match[0]}") and (kind == "status" or not is_past_tense(before)):
                return kind
    return None
