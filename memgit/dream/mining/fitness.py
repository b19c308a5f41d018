"""The lines of a log that are never kept, whatever their writer called them."""

import re

from memgit.dream.mining.cues import has_a_value, is_an_order, opening, title_cues, wording
from memgit.language import lexicon
from memgit.language.labels import marker_of
from memgit.language.prose import is_past_tense
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.memory.entry import Shape

_FEWEST_WORDS = 3
_MOST_CHARACTERS = 400
_QUESTION = regex(r"[?？]|¿")
_ESCAPE_CODE = regex(r"[\x00-\x08\x0b-\x1f\x7f\ufffd]|\[\d[\d;]*m|\\(?:n|e\[|x1b|u001b|033)")
_SIGNAL = regex(r"HEARTBEAT_OK|NO_REPLY")
_ALREADY_FILED = regex(
    r"(?i:ed (?:in|into|to)|updated) [^.;]{0,40}?\b(?:MEMORY|AGENTS|SOUL|USER|TOOLS|CLAUDE)\.md"
)
_COUNT_SO_FAR = regex(
    r"(?i)(?:\d(?:st|nd|rd|th)|second|third|(?:four|fif|six|seven|eigh|nin|ten)th)"
    r" (?:\w+ )?(?:day|night|week)"
    r"|\d(?:st|nd|rd|th) (?:\w+ )?(?:time|run|attempt)|\b(?:day|run|attempt) #?\d"
    r"|\d\+ (?:hours|days|weeks)|\d \w+ now\b|第\s*\w{1,3}\s*[天次]"
)
_PART_OF_A_PLAN = regex(r"(?i)\b(?:phase|step|option|tier|batch|sprint|fase|paso) \d\b|(?<![\w&])#\d")
_APPOINTMENT = regex(r"(?i)(?:at )?\d\d?(?::\d\d| ?[ap]m)\b")
_A_NEED = regex(r"(?i)(?:^|[-—–,;:] )(?:needs?|should) ")
_PASSING = lexicon.MOMENTS | lexicon.TEMPORARY | lexicon.TALLIES | lexicon.PENDING
_BEFORE_AN_EMPTY_DAY = lexicon.ARTICLES | lexicon.ADDITIONS | lexicon.DIARY_HEADINGS
_BINDING = regex(r"(?i)\b(?:we will|should be|needs to)\b")
_A_CONDITION = lexicon.CONDITIONS | lexicon.QUALIFYING
_UNSETTLED = lexicon.HEDGES | lexicon.PLANS | lexicon.INTENTIONS


def is_unfit(reading: Reading) -> bool:
    tests = (_is_no_statement, _is_an_empty_day, is_passing, _is_tentative, _is_backstory)
    return any(test(reading) for test in tests)


def _is_no_statement(reading: Reading) -> bool:
    """Whether it is code, a task, a question, a program's output, or too short or long to be one fact."""
    entry, lead = reading.entry, reading.lead
    is_a_field = lead.label and (reading.length > 1 or has_a_value(reading))
    return (
        entry.shape in (Shape.CODE, Shape.ROW)
        or entry.is_left_to_do
        or (reading.length < _FEWEST_WORDS and not is_a_field)
        or len(lead.whole) > _MOST_CHARACTERS
        or "~~" in lead.whole
        or lead.whole.count("**") % 2 + lead.whole.count("`") % 2 > 0
        or lead.label.lower().partition(":")[0] in lexicon.MACHINE_VOICES
        or any(pattern.search(lead.whole) for pattern in (_QUESTION, _ESCAPE_CODE, _SIGNAL, _ALREADY_FILED))
    )


def is_passing(reading: Reading) -> bool:
    """Whether it holds only for now. `Never merge until the tests pass` holds for good."""
    told = reading.own_words
    if is_an_order(opening(reading)):
        told = re.sub(r"(?i)\buntil\b(?!.*\b(?:resolved|fixed|further notice)\b)", "", told)
    if (
        lexicon.UNDOING.occurs_in(told)
        and lexicon.CONDITIONS.occurs_in(told)
        and "order" not in wording(reading)
    ):
        return True
    return _PASSING.occurs_in(told) or bool(
        _COUNT_SO_FAR.search(told) or _PART_OF_A_PLAN.search(told) or _APPOINTMENT.match(reading.lead.rest)
    )


def _is_an_empty_day(reading: Reading) -> bool:
    first = opening(reading)
    if first.lower().startswith("no ") and (is_past_tense(first) or marker_of(first)):
        return True
    word, _, rest = first.lower().partition(" ")
    told = rest if word in _BEFORE_AN_EMPTY_DAY else first
    is_empty = lexicon.NOTHING_TO_TELL.opens(first) or lexicon.NOTHING_TO_TELL.opens(told)
    return is_empty and not wording(reading) & {"obligation", "absolute"}


def _is_tentative(reading: Reading) -> bool:
    """Whether it is only an idea or a need. `Never X: it might Y` is neither."""
    first = opening(reading)
    if _is_planned(reading):
        return True
    if lexicon.ORDERS.opens(first):
        return not is_an_order(first) or lexicon.HEDGES.occurs_in(first)
    told = re.sub(r"(?i)\bwon't\b", "", reading.own_words)
    called = marker_of(reading.lead.label) or marker_of("".join(reading.titles[:1]))
    # What would be a plan elsewhere binds as a decision or a rule, and as a lesson that gives its condition.
    if called in ("decision", "rule") or (called and _A_CONDITION.occurs_in(told)):
        told = _BINDING.sub("", told)
    return _UNSETTLED.occurs_in(told) or bool(_A_NEED.search(told))


def _is_planned(reading: Reading) -> bool:
    """Whether it stands under a plan, or in a file that is one and under nothing firmer."""
    label, titles = reading.lead.label, reading.titles
    if "plan" in title_cues(label):
        return True
    if not titles or marker_of(label) or marker_of(titles[0]):
        return False
    return "plan" in title_cues(titles[0]) | title_cues(titles[-1])


def _is_backstory(reading: Reading) -> bool:
    """What a write-up says under `Why` is how things stood before its change."""
    is_under_why = "".join(reading.titles[:1]).lower() in lexicon.REASON_HEADINGS
    return is_under_why and not (marker_of(reading.lead.label) or is_an_order(opening(reading)))
