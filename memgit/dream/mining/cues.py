"""The kinds of wording that tell how long a line will matter, by the names that the model knows them by."""

from functools import lru_cache

from memgit.language import lexicon
from memgit.language.labels import marker_of
from memgit.language.prose import is_past_tense, plain
from memgit.language.reading import Reading
from memgit.lazy import regex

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


@lru_cache(maxsize=64)  # Several rules ask of one line in turn.
def wording(reading: Reading) -> frozenset[str]:
    found = {name for name, words in ANYWHERE.items() if words.occurs_in(reading.own_words)}
    for clause in _PAUSE.split(reading.own_words):
        opened = {name for name, words in OPENING_A_CLAUSE.items() if words.opens(clause)}
        found |= opened if is_an_order(clause) else opened - {"order"}
    return frozenset(found)


@lru_cache(maxsize=1 << 12)
def title_cues(title: str) -> frozenset[str]:
    if marker := marker_of(title):
        return frozenset({marker})
    return frozenset(name for name, words in IN_A_TITLE.items() if words.occurs_in(title))


def is_an_order(clause: str) -> bool:
    """`Never check` is one. `Never checked`, `Always fails` and `Don't know` are not."""
    if not lexicon.ORDERS.opens(clause) or lexicon.FALSE_ORDERS.opens(clause):
        return False
    start = " ".join(clause.split()[:2])
    return not (is_past_tense(start) or _DESCRIBES.match(start))


def has_a_value(reading: Reading) -> bool:
    """A number, path, address or piece of code."""
    return any(character.isdigit() or character in "`=/@" for character in reading.lead.whole)


def opening(reading: Reading) -> str:
    """The first clause of its own words, after any label."""
    label = plain(reading.lead.label)
    rest = reading.own_words.replace(label, "", 1) if label else reading.own_words
    return next((part for part in _PAUSE.split(rest) if any(map(str.isalnum, part))), "").strip()


def tells_a_story(reading: Reading) -> bool:
    """Whether it opens with something that happened."""
    return is_past_tense(_PASSIVE.sub("", " ".join(opening(reading).split()[:4])))
