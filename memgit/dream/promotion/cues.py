"""Cues to how long a log line will matter: its kinds of wording, and what its writer called it."""

from functools import lru_cache

from memgit import lexicon
from memgit.language.labels import marker_of
from memgit.language.prose import is_past_tense, plain
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.sources.remember import MARKER

ANYWHERE = {
    "order": lexicon.INNER_ORDERS,
    "absolute": lexicon.ABSOLUTES,
    "obligation": lexicon.OBLIGATIONS,
    "inability": lexicon.INABILITIES,
    "refusal": lexicon.REFUSALS,
    "liking": lexicon.LIKINGS,
    "limit": lexicon.LIMITERS,
    "reason": lexicon.REASONS,
    "condition": lexicon.CONDITIONS,
    "standing_choice": lexicon.STANDING_CHOICES,
    "recurrence": lexicon.FREQUENCIES,
    "negation": lexicon.NEGATIONS,
    "copula": lexicon.COPULAS,
    "behaviour": lexicon.BEHAVIOURS,
    "change": lexicon.CHANGING | lexicon.NOW,
    "past": lexicon.PAST_VERBS,
    "done": lexicon.DONE,
    "addressing": lexicon.ADDRESSING,
    "praise": lexicon.PRAISE,
}
OPENING_A_CLAUSE = {
    "order": lexicon.ORDERS,
    "announcement": lexicon.ANNOUNCEMENTS,
    "instruction": lexicon.INSTRUCTIONS,
    "contrast": lexicon.NEGATIONS,
    "chore": lexicon.CHORES,
}
IN_A_TITLE = {
    "setup": lexicon.SETUP_HEADINGS,
    "setting": lexicon.SINGLE_VALUED,
    "reason": lexicon.REASON_HEADINGS,
    "problem": lexicon.PROBLEM_HEADINGS,
    "plan": lexicon.PLAN_HEADINGS,
    "report": lexicon.REPORT_HEADINGS,
    "activity": lexicon.ACTIVITY_HEADINGS,
    "outside": lexicon.OUTSIDE_HEADINGS,
} | lexicon.KEEPING_MARKERS

_PAUSE = regex(r"[.,;:!?](?:\s|$)|[(。、，；：！？—–→|]|\s-+>?\s")
_DESCRIBES = regex(r"(?i)(?:always|never) (?:\W?\d|[a-z]+[^sau\W]s$)")
_PASSIVE = regex(r"\b(?:is|are|be) (?:(?:not|always|never|now|\w+ly) )?\w+")

_LONGEST_LIST = 10
_NOT_KEPT = {"activity", "report", "outside", "problem", "reason"}


@lru_cache(maxsize=64)  # Several rules ask of one line in turn.
def wording_cues(reading: Reading) -> frozenset[str]:
    """The names of the kinds of wording that the line uses, such as `order` or `reason`."""
    found = {name for name, words in ANYWHERE.items() if words.occurs_in(reading.own_words)}
    for clause in _PAUSE.split(reading.own_words):
        opened = {name for name, words in OPENING_A_CLAUSE.items() if words.opens(clause)}
        found |= opened if is_an_order(clause) else opened - {"order"}
    return frozenset(found)


@lru_cache(maxsize=1 << 12)
def title_cues(title: str) -> frozenset[str]:
    """The names of the kinds of section that a title or label announces, such as `lesson` or `plan`."""
    if marker := marker_of(title):
        return frozenset({marker})
    return frozenset(name for name, words in IN_A_TITLE.items() if words.occurs_in(title))


def is_an_order(clause: str) -> bool:
    """Whether the clause is an order, as `Never check` is and `Never checked` or `Always fails` is not."""
    if not lexicon.ORDERS.opens(clause) or lexicon.FALSE_ORDERS.opens(clause):
        return False
    start = " ".join(clause.split()[:2])
    return not (is_past_tense(start) or _DESCRIBES.match(start))


def has_a_value(reading: Reading) -> bool:
    """Whether it holds a number, path, address or piece of code."""
    return any(character.isdigit() or character in "`=/@" for character in reading.lead.whole)


def first_clause(reading: Reading) -> str:
    """The first clause of its own words, after any label."""
    label = plain(reading.lead.label)
    rest = reading.own_words.replace(label, "", 1) if label else reading.own_words
    return next((part for part in _PAUSE.split(rest) if any(map(str.isalnum, part))), "").strip()


def tells_a_story(reading: Reading) -> bool:
    """Whether it opens with something that happened."""
    return is_past_tense(_PASSIVE.sub("", " ".join(first_clause(reading).split()[:4])))


def is_remembered(reading: Reading) -> bool:
    """Whether it has the label that `memgit remember` writes."""
    return reading.entry.text.startswith(MARKER)


def marker(reading: Reading, neighbours: int = 1) -> str | None:
    """What its writer called it, such as `lesson`: by its label, its first words, or its list's title."""
    if named := marker_of(reading.lead.label):
        return named
    if title_cues(reading.lead.label) & _NOT_KEPT or lexicon.ADDRESSING.opens(first_clause(reading)):
        return None
    above = marker_of(reading.titles[0]) if reading.titles else None
    if named := _by_opening(reading):
        return above or named
    return above if neighbours <= _LONGEST_LIST and not _is_a_deed(reading) else None


def _by_opening(reading: Reading) -> str | None:
    first = first_clause(reading)
    if is_an_order(first) or is_an_order(reading.lead.label):
        return "rule"
    if lexicon.ANNOUNCEMENTS.opens(first):
        return "remember"
    if lexicon.INNER_ORDERS.occurs_in(first):
        return "rule"
    words = first.removeprefix("The ").split()
    is_somebodys = len(words) > 2 and (words[0].istitle() or words[0] == "user")
    return "preference" if is_somebodys and words[1] in lexicon.LIKINGS else None


def _is_a_deed(reading: Reading) -> bool:
    """Whether it only tells what was done or will be, as agents list even under `Decisions`."""
    cues = wording_cues(reading)
    is_a_switch = lexicon.CHANGING.opens(first_clause(reading)) and (
        cues & {"reason", "refusal"} or " for all " in reading.own_words
    )
    is_a_chore = lexicon.CHORES.opens(first_clause(reading)) and not cues & {
        "absolute",
        "condition",
        "reason",
    }
    return not is_a_switch and (tells_a_story(reading) or is_a_chore or "praise" in cues)
