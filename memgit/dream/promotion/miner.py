"""Picks the lines of a log that are worth keeping, by their markers and a classifier.

The classifier is a logistic regression on a line's wording and structure, and never on its topic. Scoring
needs only its weights, so scikit-learn is not imported.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from memgit import lexicon
from memgit.dream.promotion.cues import (
    first_clause,
    has_a_value,
    is_an_order,
    marker,
    tells_a_story,
    title_cues,
    wording_cues,
)
from memgit.language.genre import pasted_lines
from memgit.language.labels import is_bare_marker, marker_of
from memgit.language.prose import is_for_a_while, is_past_tense
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Shape
from memgit.memory.log_dates import is_dated_by_folder

SHIPPED = Path(__file__).with_name("weights.json")

_SIGNS = {
    "clock": r"\b\d\d?:\d\d\b",
    "date": r"\d{4}-\d\d-\d\d|\d月\d",
    "hash": r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b",
    "count": r"(?<![\w.:/-])\d[\d,]*\+? (?:[a-z]+ )?[a-z]+s\b|\b\d+/\d+\b|\d[个個件条]",
    "measure": r"\d ?(?:%|[KMGT]B\b|ms\b)",
    "numbered": r"#\d",
    "url": r"https?://",
    "host": r"\b\d+\.\d+\.\d+\.\d+\b|\w:\d{4,5}\b|\w@\w+\.",
    "absolute_path": r"(?<![\w/.:])(?:~|[A-Z]:)?[/\\][\w.-]+[/\\]",
    "file": r"\w\.[a-z]{2,4}\b",
    "code": r"`[^`]+`",
    "setting": r"`[^`]*(?:=|: | --)[^`]*`",
    "shouting": r"\b(?:NOT|NO|NEVER|ALWAYS|MUST|ONLY|ALL|BEFORE|FIRST)\b",
    "arrow": r"→|->",
    "equals": r" = ",
    "explanation": r"\w\W* [-–—] \W*\w",
    "aside": r"[(（][^)）]{8,}[)）]",
    "sentences": r"\w[.;] \w|[。；].",
    "tick": r"[✅✓✔]",
    "series": r",[^,]+,[^,]+,",
}
_HOLDS = {name: regex(pattern) for name, pattern in _SIGNS.items()}
_LONGEST_TITLE = 8
_LENGTHS = (3, 5, 8, 12, 20, 40)
_LONG_LIST = 8

_FEWEST_WORDS = 6
_SHORT_LOG = 20
_PARTICLE = len("live")
"""The shortest words for a state, such as `on` and `up`, mostly mean something else."""
_FIGURE = regex(r"\d ?%|\d/\d|\d{4}-\d\d-\d\d")
_LEAST_MARKED_SCORE = 0.65
_LASTING = {"order", "absolute", "obligation", "liking", "inability", "refusal", "announcement"}
_GENERAL = {"instruction", "condition", "contrast", "reason", "limit", "copula", "behaviour"}
_TELLING = (
    lexicon.ORDERS | lexicon.INNER_ORDERS | lexicon.ANNOUNCEMENTS | lexicon.LIKINGS | lexicon.OBLIGATIONS
)

_FEWEST_IN_A_STATEMENT = 3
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
_ENDS_AT_A_TIME = regex(r"""(?ix)
    \b(?:until|till)\s
      (?: \d | noon | midnight | next\b | [a-z]+day\b | the\ (?:\d|weekend|end\ of\ the\ (?:day|week|month)) )
    | \bfor\ (?:an?|\d+|one|two|three|a\ few)\ (?:min|minute|h|hr|hour|day|week)s? (?:$|[.,;:!]|\ [-–—(])""")
_A_NEED = regex(r"(?i)(?:^|[-—–,;:] )(?:needs?|should) ")
_PASSING = lexicon.MOMENTS | lexicon.TEMPORARY | lexicon.PENDING
_A_THRESHOLD = regex(r"(?i)\b(?:after|within|every|beyond|than) \d")
_BEFORE_AN_EMPTY_DAY = lexicon.ARTICLES | lexicon.ADDITIONS | lexicon.DIARY_HEADINGS
_BINDING = regex(r"(?i)\b(?:we will|should be|needs to)\b")
_A_CONDITION = lexicon.CONDITIONS | lexicon.QUALIFYING
_MAKES_A_HABIT = lexicon.ALWAYS | lexicon.ABSOLUTES | lexicon.FREQUENCIES | lexicon.CONDITIONS
_UNSETTLED = lexicon.HEDGES | lexicon.PLANS | lexicon.INTENTIONS


@dataclass(frozen=True)
class Classifier:
    threshold: float
    """The least score at which an unmarked line is promoted."""
    intercept: float
    weights: Mapping[str, float]

    def score(self, features: Iterable[str]) -> float:
        """How likely a line with these features is to be worth keeping, from 0 to 1."""
        logit = self.intercept + math.fsum(self.weights.get(name, 0) for name in features)
        return 1 / (1 + math.exp(-logit))

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


@dataclass(frozen=True)
class MinedLine:
    reading: Reading
    score: float
    marker: str | None
    """What its writer called it, such as `lesson`."""
    is_sure: bool
    """Whether a dream may take it without being asked for more."""


def mine(log: Document, classifier: Classifier, *, only_sure: bool = False) -> Iterator[MinedLine]:
    """The lines of `log` that are worth keeping: those marked so, and those that score well."""
    is_short, is_a_diary = len(log.entries) <= _SHORT_LOG, _is_a_diary(log)
    for reading, neighbours in own_lines(log) if is_a_diary or not only_sure else ():
        if (only_sure and not _may_be_sure(reading)) or is_unfit(reading):
            continue
        marked, score = marker(reading, neighbours), classifier.score(features(reading, neighbours))
        is_deliberate = bool(marked) and is_short and not _reports_a_state(reading)
        least = _LEAST_MARKED_SCORE if marked else classifier.threshold
        if not is_deliberate and (score < least or _is_a_slogan(reading)):
            continue
        is_sure = is_a_diary and _is_the_owners(reading) and (is_deliberate or _is_lasting(reading, marked))
        if is_sure or not only_sure:
            yield MinedLine(reading, score, marked, is_sure)


def sure_lines(log: Document) -> Iterator[MinedLine]:
    """The lines that a dream may take unasked. Cached, since each night reads the same recent logs."""
    for line, score, marked in log.cached(_sure_line_numbers):
        yield MinedLine(Reading(log.between(line, line)[0]), score, marked, is_sure=True)


def own_lines(log: Document) -> Iterator[tuple[Reading, int]]:
    """The entries that the log's writer wrote and did not paste, each with the length of its list."""
    pasted = pasted_lines(log)
    sizes = Counter((entry.headings, entry.parent) for entry in log.entries)
    return ((Reading(e), sizes[e.headings, e.parent]) for e in log.entries if e.line not in pasted)


@cache
def shipped_classifier() -> Classifier:
    return Classifier(**json.loads(SHIPPED.read_text(encoding="utf-8")))


def features(reading: Reading, neighbours: int) -> set[str]:
    """The names of the line's features. `neighbours` is the length of the list that it is in."""
    entry, lead = reading.entry, reading.lead
    traits = {
        "paragraph": entry.shape == Shape.PARAGRAPH,
        "nested": entry.parent and entry.parent.shape == Shape.ITEM,
        "introduced": entry.parent and entry.parent.shape != Shape.ITEM,
        "has_children": entry.has_children,
        "labelled": lead.label,
        "bold": lead.whole.startswith("**"),
        "stamped": lead.whole != entry.text,
        "in_long_list": neighbours > _LONG_LIST,
        "story": tells_a_story(reading),
    }
    return {
        *(f"says:{cue}" for cue in wording_cues(reading)),
        *(f"holds:{name}" for name, pattern in _HOLDS.items() if pattern.search(lead.whole)),
        *(f"words:over_{words}" for words in _LENGTHS if reading.length > words),
        *(f"shape:{name}" for name, holds in traits.items() if holds),
        *_title_features(reading),
    }


def is_unfit(reading: Reading) -> bool:
    """Whether the line is never kept, whatever its writer called it."""
    tests = (_is_no_statement, _is_an_empty_day, is_temporary, _is_tentative, _is_backstory)
    return any(test(reading) for test in tests)


def is_temporary(reading: Reading) -> bool:
    """Whether it holds only for now. `Never merge until the tests pass` holds for good."""
    told = reading.own_words
    if is_for_a_while(told):
        return True
    if is_an_order(first_clause(reading)):
        if _ENDS_AT_A_TIME.search(told) and not _MAKES_A_HABIT.occurs_in(told):
            return True
        told = re.sub(r"(?i)\buntil\b(?!.*\b(?:resolved|fixed|further notice)\b)", "", told)
    if (
        lexicon.UNDOING.occurs_in(told)
        and lexicon.CONDITIONS.occurs_in(told)
        and "order" not in wording_cues(reading)
    ):
        return True
    is_a_tally = lexicon.TALLIES.occurs_in(told) and not _A_THRESHOLD.search(told)
    is_a_step = _COUNT_SO_FAR.search(told) or _PART_OF_A_PLAN.search(told)
    return bool(is_a_tally or is_a_step or _PASSING.occurs_in(told) or _APPOINTMENT.match(reading.lead.rest))


def _sure_line_numbers(log: Document) -> list[tuple[int, float, str | None]]:
    mined = mine(log, shipped_classifier(), only_sure=True)
    return [(line.reading.entry.line, line.score, line.marker) for line in mined]


def _title_features(reading: Reading) -> Iterator[str]:
    yield from (f"label:{cue}" for cue in title_cues(reading.lead.label))
    for distance, title in enumerate(reading.titles[:2]):
        # A long title is a sentence about the day, in which `rule` or `setup` is only a passing word.
        place = "within" if distance or len(title.split()) > _LONGEST_TITLE else "under"
        yield from (f"{place}:{cue}" for cue in title_cues(title))


def _reports_a_state(reading: Reading) -> bool:
    """Whether it only tells how things are running. Nightly summaries file that under `Lessons`."""
    is_labelled = is_bare_marker(reading.lead.label)
    told = first_clause(reading) if is_labelled else reading.own_words
    has_a_state = any(len(state) > _PARTICLE for state in lexicon.ACTIVE.pattern.findall(told))
    is_an_account = not is_labelled and (len(reading.sentences) > 2 or bool(_FIGURE.search(told)))
    return (has_a_state or is_an_account) and not wording_cues(reading) & _LASTING


def _is_a_slogan(reading: Reading) -> bool:
    """Whether it is a few words with no label, number, path or code, as on a slide."""
    return reading.length < _FEWEST_WORDS and not (reading.lead.label or has_a_value(reading))


def _may_be_sure(reading: Reading) -> bool:
    """Whether it has a marker or a telling word. This quick test spares most lines the slow ones."""
    return any(map(marker_of, (reading.lead.label, *reading.titles[:1]))) or _TELLING.occurs_in(
        reading.entry.text
    )


def _is_a_diary(log: Document) -> bool:
    """Whether the log is a day's notes, and not a draft, report or plan with a date in its name."""
    names = re.sub(r"(?i)[-_/]|archive[ds]?", " ", log.path.rpartition("memory/")[2].removesuffix(".md"))
    return not (title_cues(names) & {"outside", "report", "plan"} or is_dated_by_folder(log.path))


def _is_the_owners(reading: Reading) -> bool:
    """Whether it stands under nothing that was read elsewhere or that a scheduler wrote."""
    for title in reading.titles:
        is_scheduled = "report" in title_cues(title) and lexicon.MACHINE_VOICES.occurs_in(title)
        if is_scheduled or "outside" in title_cues(title) or "@" in title:
            return False
    return bool(marker_of(reading.lead.label)) or "report" not in title_cues("".join(reading.titles[:1]))


def _is_lasting(reading: Reading, marked: str | None) -> bool:
    """Whether it is worded as a lasting fact. Long logs call many passing things lessons."""
    cues, label = wording_cues(reading), reading.lead.label
    is_a_story = tells_a_story(reading) and not lexicon.ANNOUNCEMENTS.opens(first_clause(reading))
    is_unfinished = any("plan" in title_cues(title) for title in reading.titles)
    is_a_diagnosis = title_cues(label) & {"problem", "reason"}
    if reading.length < _FEWEST_WORDS or is_a_story or is_unfinished or is_a_diagnosis:
        return False
    if reading.lead.rest.startswith(('"', "“")) or _reports_a_state(reading):
        return False
    if not marked:
        is_binding = "order" in cues or ("obligation" in cues and bool(cues & {"reason", "condition"}))
        return is_binding and "addressing" not in cues
    if marked == "preference" or cues & _LASTING:
        return True
    is_labelled = is_bare_marker(label) and bool(cues & _GENERAL)
    return marked != "decision" and (is_labelled or {"instruction", "contrast"} <= cues)


def _is_no_statement(reading: Reading) -> bool:
    """Whether it is code, a task, a question, a program's output, or too short or long to be one fact."""
    entry, lead = reading.entry, reading.lead
    is_a_field = lead.label and (reading.length > 1 or has_a_value(reading))
    return (
        entry.shape in (Shape.CODE, Shape.ROW)
        or entry.is_left_to_do
        or (reading.length < _FEWEST_IN_A_STATEMENT and not is_a_field)
        or len(lead.whole) > _MOST_CHARACTERS
        or "~~" in lead.whole
        or lead.whole.count("**") % 2 + lead.whole.count("`") % 2 > 0
        or lead.label.lower().partition(":")[0] in lexicon.MACHINE_VOICES
        or any(pattern.search(lead.whole) for pattern in (_QUESTION, _ESCAPE_CODE, _SIGNAL, _ALREADY_FILED))
    )


def _is_an_empty_day(reading: Reading) -> bool:
    """Whether it says that nothing happened."""
    first = first_clause(reading)
    if first.lower().startswith("no ") and (is_past_tense(first) or marker_of(first)):
        return True
    word, _, rest = first.lower().partition(" ")
    told = rest if word in _BEFORE_AN_EMPTY_DAY else first
    is_empty = lexicon.NOTHING_TO_TELL.opens(first) or lexicon.NOTHING_TO_TELL.opens(told)
    return is_empty and not wording_cues(reading) & {"obligation", "absolute"}


def _is_tentative(reading: Reading) -> bool:
    """Whether it is only an idea or a need. `Never X: it might Y` is neither."""
    first = first_clause(reading)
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
    """Whether it stands under `Why` in a report, and so tells how things were before a change."""
    is_under_why = "".join(reading.titles[:1]).lower() in lexicon.REASON_HEADINGS
    return is_under_why and not (marker_of(reading.lead.label) or is_an_order(first_clause(reading)))
