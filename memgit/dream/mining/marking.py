"""What a line's writer called it: a lesson, a decision, a rule, a preference or something to remember."""

from memgit.dream.mining.cues import is_an_order, opening, tells_a_story, title_cues, wording
from memgit.language import lexicon
from memgit.language.labels import marker_of
from memgit.language.reading import Reading
from memgit.sources.remember import MARKER

_LONGEST_LIST = 10
_NOT_KEPT = {"activity", "report", "outside", "problem", "reason"}


def is_remembered(reading: Reading) -> bool:
    """Whether it has the label that `memgit remember` writes."""
    return reading.entry.text.startswith(MARKER)


def marker(reading: Reading, neighbours: int = 1) -> str | None:
    """By its label or hashtag, its opening words, or the title above a list of at most ten."""
    if named := marker_of(reading.lead.label):
        return named
    if title_cues(reading.lead.label) & _NOT_KEPT or lexicon.ADDRESSING.opens(opening(reading)):
        return None
    above = marker_of(reading.titles[0]) if reading.titles else None
    if named := _by_opening(reading):
        return above or named
    return above if neighbours <= _LONGEST_LIST and not _is_a_deed(reading) else None


def _by_opening(reading: Reading) -> str | None:
    first = opening(reading)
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
    """Even under `Decisions`, agents list what they did that day, and what they will do next."""
    cues = wording(reading)
    is_a_switch = lexicon.CHANGING.opens(opening(reading)) and (
        cues & {"reason", "refusal"} or " for all " in reading.own_words
    )
    is_a_chore = lexicon.CHORES.opens(opening(reading)) and not cues & {"absolute", "condition", "reason"}
    return not is_a_switch and (tells_a_story(reading) or is_a_chore or "praise" in cues)
