"""Picks the lines of a log that are worth keeping."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from memgit.dream.mining.cues import has_a_value, opening, tells_a_story, title_cues, wording
from memgit.dream.mining.features import features
from memgit.dream.mining.fitness import is_unfit
from memgit.dream.mining.marking import marker
from memgit.dream.mining.model import Model, shipped_model
from memgit.language import lexicon
from memgit.language.labels import is_bare_marker, marker_of
from memgit.language.pasted import pasted_lines
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.log_dates import is_dated_by_folder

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


@dataclass(frozen=True)
class Find:
    reading: Reading
    score: float
    marker: str | None
    """What its writer called it, such as `lesson`."""
    is_sure: bool
    """Whether a dream may take it without being asked for more."""


def mine(log: Document, model: Model, *, only_sure: bool = False) -> Iterator[Find]:
    is_short, is_a_diary = len(log.entries) <= _SHORT_LOG, _is_a_diary(log)
    for reading, neighbours in own_lines(log) if is_a_diary or not only_sure else ():
        if (only_sure and not _may_be_sure(reading)) or is_unfit(reading):
            continue
        marked, score = marker(reading, neighbours), model.score(features(reading, neighbours))
        is_deliberate = bool(marked) and is_short and not _reports_a_state(reading)
        least = _LEAST_MARKED_SCORE if marked else model.threshold
        if not is_deliberate and (score < least or _is_a_slogan(reading)):
            continue
        is_sure = is_a_diary and _is_the_owners(reading) and (is_deliberate or _is_lasting(reading, marked))
        if is_sure or not only_sure:
            yield Find(reading, score, marked, is_sure)


def sure_finds(log: Document) -> Iterator[Find]:
    """What the shipped model is sure of. Each night asks this of the same recent logs, so it is cached."""
    for line, score, marked in log.cached(_sure_lines):
        yield Find(Reading(log.between(line, line)[0]), score, marked, is_sure=True)


def _sure_lines(log: Document) -> list[tuple[int, float, str | None]]:
    finds = mine(log, shipped_model(), only_sure=True)
    return [(find.reading.entry.line, find.score, find.marker) for find in finds]


def own_lines(log: Document) -> Iterator[tuple[Reading, int]]:
    """What the log's writer wrote, as against pasted, each with the length of the list that it is in."""
    pasted = pasted_lines(log)
    sizes = Counter((entry.headings, entry.parent) for entry in log.entries)
    return ((Reading(e), sizes[e.headings, e.parent]) for e in log.entries if e.line not in pasted)


def _reports_a_state(reading: Reading) -> bool:
    """A nightly summary files how things are running under `Lessons`, for want of any."""
    is_labelled = is_bare_marker(reading.lead.label)
    told = opening(reading) if is_labelled else reading.own_words
    has_a_state = any(len(state) > _PARTICLE for state in lexicon.ACTIVE.pattern.findall(told))
    is_an_account = not is_labelled and (len(reading.sentences) > 2 or bool(_FIGURE.search(told)))
    return (has_a_state or is_an_account) and not wording(reading) & _LASTING


def _is_a_slogan(reading: Reading) -> bool:
    """A few words with no label, number, path or code, as on a slide."""
    return reading.length < _FEWEST_WORDS and not (reading.lead.label or has_a_value(reading))


def _may_be_sure(reading: Reading) -> bool:
    """A quick test that spares most lines the rest."""
    return any(map(marker_of, (reading.lead.label, *reading.titles[:1]))) or _TELLING.occurs_in(
        reading.entry.text
    )


def _is_a_diary(log: Document) -> bool:
    """As against a draft, a report or a plan that has a date in its name."""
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
    """A long log calls many things lessons and decisions, so the line must also be worded as one."""
    cues, label = wording(reading), reading.lead.label
    is_a_story = tells_a_story(reading) and not lexicon.ANNOUNCEMENTS.opens(opening(reading))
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
