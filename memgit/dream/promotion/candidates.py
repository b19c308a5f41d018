"""What might be promoted: what the owner said, cited lines, and lines mined from recent logs."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property

from memgit import lexicon
from memgit.dream.input import DreamInput
from memgit.dream.promotion.cues import (
    first_clause,
    has_a_value,
    is_remembered,
    marker,
    tells_a_story,
    wording_cues,
)
from memgit.dream.promotion.miner import (
    MinedLine,
    is_temporary,
    is_unfit,
    mine,
    own_lines,
    shipped_classifier,
    sure_lines,
)
from memgit.dream.promotion.phrasing import Phrase, phrase
from memgit.language.reading import Reading, is_finished, is_under_done_heading
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.sources.remember import MARKER

_RECENT = timedelta(days=30)
"""How old a recent log may be. It counts from the newest log, so that an idle memory has some too."""
_MOST_RECENT_LOGS = 100

# A promotion ranks below the surest corrections, since a wrong fact does more harm than a missing one.
_OWNERS = 0.9
_CITED = 0.89
_SURE = (0.7, 0.88)
_UNSURE = (0.4, 0.7)
_BOILERPLATE_LOGS = 3
_CITED_OFTEN = 3

_COMMAND_OR_PATH = regex(r"`[^`]+`|(?<!\S)(?:--?|~?/)[a-z]|[A-Za-z]{2}[._][A-Za-z]{2}|\w/\w+/")
# A lone digit before a word only counts things, as in "2 mistakes".
_FIGURE = regex(r"\d[\d.:,]*\d|\d(?![\d ])\w|\d ?[%°]|[A-Za-z$€£]\d")
_NAME = regex(r"(?<=[\w,] )[A-Z]\w*[a-z]|[a-z][A-Z]|(?<=[a-z] )[A-Z]{2,5}s?\b|^[A-Z]{2,5} [a-z]")
_NAME_IN_UNSPACED_TEXT = regex(
    r"[\u3040-\u9fff] ?[A-Za-z]{2}|[A-Za-z]{2} ?[\u3040-\u9fff]|[\u30a1-\u30fc]{3}"
)
_STRESS = regex(r"\b[A-Z]{2,}\b")
_STRESSED_WORDS = lexicon.STOP_WORDS | lexicon.ABSOLUTES | lexicon.ORDERS
_OPENING_WORDS = 4
"""Enough to reach the subject of a statement, or the object of an order."""


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    phrase: Phrase
    marker: str | None
    reason: str
    confidence: float
    day: date
    is_the_owners: bool = False
    """Whether the owner said it, or asked for it to be remembered."""
    is_mined: bool = False
    """Whether only its wording speaks for it."""

    @cached_property
    def reading(self) -> Reading:
        """The reading of the text that would be written."""
        return Reading(f"{self.phrase.subject} {self.phrase.bare}".strip())


def candidates(inputs: DreamInput) -> list[Candidate]:
    """All that might be promoted, the surest first, and of equals the newest."""
    logs = [document for document in inputs.memory.documents.values() if document.kind == Kind.LOG]
    found = [*_statements(inputs), *_remembered(inputs, logs), *_cited(inputs), *_mined(inputs, logs)]
    found = [candidate for candidate in found if candidate.entry.path not in inputs.refusals.files]
    found.sort(key=lambda c: (-c.confidence, -c.day.toordinal(), c.entry.path, c.entry.line))
    surest: dict[Entry, Candidate] = {}
    return [candidate for candidate in found if surest.setdefault(candidate.entry, candidate) is candidate]


def kind_of(reading: Reading) -> str | None:
    """The kind of heading that it belongs under: by what its writer called it, or else by its wording."""
    called, cues = marker(reading), wording_cues(reading)
    if called not in (None, "remember"):
        return called
    if "liking" in cues:
        return "preference"
    if "order" in cues:
        return "rule"
    sorts = (
        sort for sort, names in lexicon.KEEPING_MARKERS.items() if names.occurs_in(first_clause(reading))
    )
    return next(sorts, called) if called else None


def _statements(inputs: DreamInput) -> Iterator[Candidate]:
    for entry, event in inputs.statements.items():
        reading = Reading(entry)
        if worded := phrase(reading, event.day):
            kind, reason = kind_of(reading) or "rule", f"The user said so on {event.day}."
            yield Candidate(entry, worded.attributed(), kind, reason, _OWNERS, event.day, is_the_owners=True)


def _remembered(inputs: DreamInput, logs: list[Document]) -> Iterator[Candidate]:
    for log in (log for log in logs if f"- {MARKER}" in log.text):
        for reading, _ in own_lines(log):
            is_asked = is_remembered(reading) and not is_temporary(Reading(first_clause(reading)))
            if is_asked and (found := _candidate(inputs, reading, "Marked to be remembered", _OWNERS)):
                yield replace(found, is_the_owners=True)


def _cited(inputs: DreamInput) -> Iterator[Candidate]:
    memory = inputs.memory
    for entry_id in sorted(memory.tally.ids):
        citations = memory.record(entry_id).citations
        times = "once" if citations == 1 else f"{citations} times"
        for entry in memory.by_id.get(entry_id, ()) if citations else ():
            reading = Reading(_in_prose(entry))
            if entry.file_kind == Kind.LOG and _is_worth_its_citations(reading, citations):
                confidence = _CITED - 0.01 / citations
                if found := _candidate(inputs, reading, f"Cited {times}, but written only", confidence):
                    yield replace(found, entry=entry)


def _mined(inputs: DreamInput, logs: list[Document]) -> Iterator[Candidate]:
    """The sure lines of recent logs. Given a limit, also older logs and less sure lines."""
    days = {log.path: inputs.memory.log_day(log.path) for log in logs}
    newest = max(days.values(), default=inputs.today)
    by_age = sorted(logs, key=lambda log: days[log.path], reverse=True)
    recent = {log for log in by_age[:_MOST_RECENT_LOGS] if newest - days[log.path] <= _RECENT}
    if inputs.is_limit_given:
        mined = [line for log in logs for line in mine(log, shipped_classifier())]
    else:
        mined = [line for log in logs if log in recent for line in sure_lines(log)]
    # A scheduler writes the same words every day, and a person does not.
    written = {(line.reading.body, days[line.reading.entry.path]) for line in mined}
    copies = Counter(words for words, _ in written)
    for line in mined:
        if copies[line.reading.body] >= _BOILERPLATE_LOGS or is_remembered(line.reading):
            continue
        if found := _candidate(inputs, line.reading, _reason(line), 0):
            age = (newest - days[found.entry.path]) / _RECENT
            is_sure = line.is_sure and age <= 1 and _stands_alone(found)
            least, most = _SURE if is_sure else _UNSURE
            merit = line.score * (1 - min(age, 1) / 4)
            if is_sure or inputs.is_limit_given:
                yield replace(found, confidence=round(least + (most - least) * merit, 4), is_mined=True)


def _stands_alone(candidate: Candidate) -> bool:
    """Whether its own words say what it is about. A preference is about the user."""
    is_specific = candidate.marker == "preference" or _is_concrete(candidate.phrase.bare)
    return is_specific and not candidate.phrase.lost_its_subject


def _reason(line: MinedLine) -> str:
    if not line.marker:
        return "Worded as a lasting fact"
    return "Reads as worth keeping" if line.marker == "remember" else f"Reads as a {line.marker}"


def _candidate(inputs: DreamInput, reading: Reading, reason: str, confidence: float) -> Candidate | None:
    entry, memory = reading.entry, inputs.memory
    written = memory.log_day(entry.path)
    if not (worded := phrase(reading, written, memory.documents[entry.path])):
        return None
    reason = f"{reason} in the log of {written}."
    return Candidate(entry, worded, kind_of(reading), reason, confidence, memory.last_confirmed(entry))


def _is_worth_its_citations(reading: Reading, citations: int) -> bool:
    """Whether a cited line will matter again. Agents also cite the day's measurements and errands."""
    entry = reading.entry
    is_a_chore = (is_finished(entry) or is_under_done_heading(entry)) and not has_a_value(reading)
    if is_unfit(reading) or reading.is_pending or is_a_chore:
        return False
    is_of_its_day = (
        tells_a_story(reading) or "%" in entry.text or lexicon.MEASUREMENTS.occurs_in(reading.body)
    )
    return citations >= _CITED_OFTEN or bool(marker(reading)) or not is_of_its_day


def _in_prose(entry: Entry) -> Entry:
    """A table row with its column names, which it needs away from its table. Anything else as it is."""
    if entry.shape != Shape.ROW:
        return entry
    text = "; ".join(f"{name}: {cell}" for name, cell in zip(entry.header, entry.cells, strict=False) if cell)
    return replace(entry, text=text, shape=Shape.ITEM, header=(), cells=())


def _is_concrete(text: str) -> bool:
    """Whether it has a name, path, command or figure, or opens on a particular thing: "oil the belt"."""
    reading = Reading(text)
    calm = _STRESS.sub(_unstressed, reading.body)
    return bool(
        _COMMAND_OR_PATH.search(text)
        or any(pattern.search(calm) for pattern in (_FIGURE, _NAME, _NAME_IN_UNSPACED_TEXT))
        or any(word in lexicon.DEFINITE_ARTICLES for word in reading.words[:_OPENING_WORDS])
    )


def _unstressed(capitals: re.Match[str]) -> str:
    """The word in lower case if its capitals are only stress: `NOT` is no name, as `DNS` is."""
    word = capitals[0].lower()
    return word if word in _STRESSED_WORDS else capitals[0]
