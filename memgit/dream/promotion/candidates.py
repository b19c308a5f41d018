"""What might be promoted: mined lines, cited lines and what users said in transcripts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from memgit.dream.mining.features import features
from memgit.dream.mining.markers import has_a_value, is_tentative, is_terse, is_unfit, names_a_marker
from memgit.dream.mining.miner import judge
from memgit.dream.mining.model import shipped_model
from memgit.dream.mining.notes import Note, read_notes
from memgit.dream.night import Night
from memgit.dream.promotion.phrasing import Phrase, phrase
from memgit.dream.promotion.repeats import Gist
from memgit.language.reading import Reading
from memgit.language.tasks import is_finished, is_under_done_heading
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

# A promotion ranks below the surest corrections, since a wrong fact does more harm than a missing one.
_MOST_CONFIDENT = 0.9
_MARKED_DOUBT = 1 / 3
_TERSE_DOUBT = 0.05
_CITED_DOUBT = 0.02
_LEAST_CITED_SCORE = 0.15
_CITED_OFTEN = 3
_FADING = (0.05, 0.5)
_FADING_BONUS = 0.02


@dataclass(frozen=True)
class Candidate:
    entry: Entry
    phrase: Phrase
    marker: str | None
    reason: str
    confidence: float
    day: date

    @cached_property
    def gist(self) -> Gist:
        text = f"{self.phrase.subject} {self.phrase.bare}".strip()
        return Gist.of(Reading(Entry(self.entry.path, 0, 0, text, file_kind=Kind.LOG)))


def candidates(night: Night) -> list[Candidate]:
    """Surest first, and of equals the newest."""
    found = [*_statements(night), *_log_lines(night)]
    return sorted(found, key=lambda c: (-c.confidence, -c.day.toordinal(), c.entry.path, c.entry.line))


def _statements(night: Night) -> Iterator[Candidate]:
    for entry, event in night.statements.items():
        note = Note(entry)
        if worded := phrase(note, event.day):
            marker = _kind(note, "rule")
            reason = f"The user said so on {event.day}."
            yield Candidate(entry, worded.attributed(), marker, reason, _MOST_CONFIDENT, event.day)


def _log_lines(night: Night) -> Iterator[Candidate]:
    memory = night.memory
    has_dreamt = any(record.added for record in memory.history.records.values())
    for log in (document for document in memory.documents.values() if document.kind == Kind.LOG):
        written = memory.log_day(log.path)
        bonus = _FADING_BONUS if has_dreamt and _is_fading(night, written) else 0
        for note in read_notes(log):
            if (verdict := _verdict(night, note)) and (worded := phrase(note.in_prose(), written, log)):
                marker, reason, doubt = verdict
                confidence = round(_MOST_CONFIDENT * (1 - doubt) + bonus, 4)
                reason = f"{reason} in the log of {written}."
                yield Candidate(
                    note.entry, worded, _kind(note, marker), reason, confidence, night.day(note.entry)
                )


def _verdict(night: Night, note: Note) -> tuple[str | None, str, float] | None:
    """Its marker, why it is a candidate, and how much doubt is left."""
    find = judge(note, shipped_model())
    citations = night.memory.record(note.entry.id).citations
    if citations and (find or _is_worth_its_citations(note.in_prose(), citations)):
        times = "once" if citations == 1 else f"{citations} times"
        return find.marker if find else None, f"Cited {times}, but written only", _CITED_DOUBT / citations
    if not find:
        return None
    if note.is_remembered:
        return find.marker, "Marked to be remembered", 0
    if find.marker:
        kind = "worth keeping" if find.marker == "remember" else f"a {find.marker}"
        return (
            find.marker,
            f"Marked as {kind}",
            (1 - find.score) * _MARKED_DOUBT + _TERSE_DOUBT * is_terse(note),
        )
    return None, "Worded as a lasting fact", 1 - find.score


def _kind(note: Note, marker: str | None) -> str | None:
    """Which heading it belongs under. What its writer called it comes before how it is worded."""
    if named := next(filter(None, map(names_a_marker, (note.label, *note.titles[:2]))), None):
        return named
    by_wording = {"liking": "preference", "standing_order": "rule"}
    worded = next((kind for cue, kind in by_wording.items() if cue in note.wording), None)
    return worded or ("decision" if marker == "remember" and "ruling" in note.wording else marker)


def _is_worth_its_citations(note: Note, citations: int) -> bool:
    """An agent also cites a reading or an errand, on the day that it is asked about one."""
    is_a_chore = (is_finished(note.entry) or is_under_done_heading(note.entry)) and not has_a_value(note)
    if is_unfit(note) or is_tentative(note) or Reading(note.entry).is_pending or is_a_chore:
        return False
    return citations >= _CITED_OFTEN or shipped_model().score(features(note)) >= _LEAST_CITED_SCORE


def _is_fading(night: Night, written: date) -> bool:
    """Whether recall has taken over half of what it will ever take from the log's score, but not all."""
    left = math.exp(-night.config.decay.log.rate * (night.today - written).days)
    return _FADING[0] <= left <= _FADING[1]
