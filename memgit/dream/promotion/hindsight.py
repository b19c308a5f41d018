"""Whether a later line of the logs has overtaken a candidate. In doubt, it has."""

from collections import defaultdict
from datetime import date

from memgit.dream.mining.cues import tells_a_story, wording
from memgit.dream.mining.marking import marker
from memgit.dream.night import Night
from memgit.dream.promotion.candidates import Candidate
from memgit.dream.promotion.repeats import (
    Mentions,
    is_denial,
    opposes,
    overlaps,
    repeats,
    share,
    swaps_one_term,
)
from memgit.dream.promotion.subjects import heading_subject
from memgit.language import lexicon
from memgit.language.labels import marker_of
from memgit.language.reading import Reading
from memgit.language.tasks import is_under_done_heading
from memgit.language.terms import topic_terms
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

_CHOICES = ("decision", "rule", "preference", "remember")
_TOUCHES = 0.2
_CLOSELY = 0.6
_UNDOING = lexicon.ENDING | lexicon.REVERSALS
_MOVING_ON = lexicon.CHANGING | lexicon.DONE | lexicon.NOW


class Hindsight:
    def __init__(self, night: Night, since: date) -> None:
        memory = night.memory
        self._mentions = Mentions[tuple[Entry, date]]()
        self._last_decided: dict[frozenset[str], date] = defaultdict(lambda: date.min)
        logs = [(memory.log_day(d.path), d) for d in memory.documents.values() if d.kind == Kind.LOG]
        lines = [(entry, day) for day, log in logs if day >= since for entry in log.entries]
        lines += [(entry, event.day) for entry, event in night.statements.items()]
        for entry, day in sorted(lines, key=lambda line: line[1]):
            self._mentions.add(topic_terms(entry.text), (entry, day))
            if _is_a_decision(entry) and (subject := _subject(entry)):
                self._last_decided[subject] = day

    def overtakes(self, candidate: Candidate) -> bool:
        source, day = candidate.entry, candidate.day
        if candidate.marker == "decision" and self._last_decided[_subject(source)] > day:
            return True
        return any(
            _unsettles(Reading(entry), candidate, is_same_day=written == day)
            for entry, written in self._mentions.near(candidate.reading)
            if (written, entry.path, entry.line) > (day, source.path, source.block_end)
        )


def _unsettles(later: Reading, candidate: Candidate, *, is_same_day: bool) -> bool:
    earlier = candidate.reading
    if opposes(earlier, later):
        return True
    if not overlaps(earlier, later) or share(earlier, later) < _TOUCHES:
        return False
    called = marker(later)
    if called and repeats(later, earlier) and not lexicon.NEWS.occurs_in(later.body):
        return False
    if _UNDOING.occurs_in(later.body) and not _UNDOING.occurs_in(earlier.body):
        return True
    # What was done on the day that a rule was made is what the rule asks for.
    is_a_rule = candidate.marker in ("rule", "preference") or "order" in wording(earlier)
    is_a_deed = not called and (tells_a_story(later) or is_under_done_heading(later.entry))
    has_moved_on = _MOVING_ON.occurs_in(later.text) or (is_a_deed and not is_a_rule)
    if has_moved_on and not (is_same_day and is_a_rule):
        return True
    is_listed_beside = is_same_day and later.entry.headings == candidate.entry.headings
    if called in _CHOICES and candidate.marker in _CHOICES:
        return not is_listed_beside or called == "decision"
    is_turned = is_denial(later) != is_denial(earlier) and share(earlier, later) >= _CLOSELY
    return not is_listed_beside and (is_turned or (not called and swaps_one_term(earlier, later)))


def _is_a_decision(entry: Entry) -> bool:
    is_listed = "decision" in map(marker_of, entry.context[-1:])
    return (is_listed or lexicon.DECISION_MARKERS.occurs_in(entry.text[:30])) and marker(
        Reading(entry)
    ) is not None


def _subject(entry: Entry) -> frozenset[str]:
    return topic_terms(heading_subject(Reading(entry)))
