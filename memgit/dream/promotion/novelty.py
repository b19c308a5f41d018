"""Whether a candidate is new. Not if memory says it, a person rejected it, or a later log overtook it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from memgit.dream.change import Change
from memgit.dream.input import DreamInput
from memgit.dream.mining.cues import marker, tells_a_story, wording_cues
from memgit.dream.promotion.candidates import Candidate
from memgit.dream.promotion.phrasing import heading_subject
from memgit.dream.promotion.repeats import (
    TermIndex,
    is_denial,
    is_near,
    names_others,
    opposes,
    overlaps,
    repeats,
    repeats_in_part,
    share,
    swaps_one_term,
)
from memgit.language import lexicon
from memgit.language.genre import is_fact_list
from memgit.language.labels import marker_of
from memgit.language.reading import Reading
from memgit.language.tasks import is_under_done_heading
from memgit.language.terms import topic_terms
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.history import Removal
from memgit.memory.kinds import Kind, is_task
from memgit.memory.text import READ_BYTES, TextFile
from memgit.repo.objects import blob_reader

# How much of a candidate's terms another line must share in order to count against it.
_SHARE_OF_A_LATER_LINE = 0.2
_SHARE_OF_A_REJECTED_LINE = 0.4
_SHARE_OF_A_RIVAL = 0.6
_SHARE_OF_A_DENIAL = 0.6

_DELETION_HOLDS = timedelta(days=365)
_CHOICES = ("decision", "rule", "preference", "remember")
_UNDOING = lexicon.ENDING | lexicon.REVERSALS
_MOVING_ON = lexicon.CHANGING | lexicon.DONE | lexicon.NOW


class KnownFacts:
    """What must not be promoted, because memory says it already or a person deleted or refused it."""

    def __init__(
        self, inputs: DreamInput, planned: Sequence[Change], candidates: Sequence[Candidate]
    ) -> None:
        self._inputs = inputs
        self._updates = set(_updates(inputs, planned))
        self._said = TermIndex[Entry]()
        for document in filter(_speaks_for_memory, inputs.memory.documents.values()):
            for entry in document.entries:
                self._said.add(topic_terms(entry.text), entry)
        self._refused = {s: r.day for r in inputs.refusals.standing if r.op == "promote" for s in r.subjects}
        self._rejected = TermIndex[tuple[Reading, date]]()
        since = min((candidate.day for candidate in candidates), default=inputs.today) - _DELETION_HOLDS
        for text, day in (*_refused(inputs), *_deleted(inputs, since)):
            reading = Reading(text)
            self._rejected.add(reading.key_terms, (reading, day))
        # The source of an earlier promotion stands for it, however it has been reworded since.
        for candidate in candidates:
            if self._is_in_memory(candidate.entry):
                self.add(candidate)

    def covers(self, candidate: Candidate) -> bool:
        """Whether memory has the candidate, in any words, or a person rejected it."""
        entry, reading = candidate.entry, candidate.reading
        return (
            self._is_in_memory(entry)
            or self._is_rejected(candidate)
            or any(repeats(reading, Reading(known)) for known in self._said.near(reading))
            or any(other.file_kind != Kind.LOG for other in self._inputs.relations.agreeing(entry))
        )

    def has_rival(self, candidate: Candidate) -> bool:
        """Whether memory treats the same matter. Rules cannot tell whether the two would agree."""
        reading, is_a_decision = candidate.reading, candidate.marker == "decision"
        for known in map(Reading, self._said.near(reading)):
            is_decided = "decision" in map(marker_of, (known.lead.label, *known.titles[:1]))
            if opposes(reading, known) or (is_a_decision and is_decided and overlaps(reading, known)):
                return True
            if not self._inputs.is_limit_given and repeats_in_part(Reading(candidate.phrase.bare), known):
                return True
            if not self._inputs.is_limit_given and candidate.is_mined and is_near(reading, known):
                return True
            common = len(set(reading.key_terms).intersection(known.key_terms))
            is_another = swaps_one_term(reading, known) and not is_a_decision
            if common >= max(3, _SHARE_OF_A_RIVAL * len(reading.key_terms)) and not (
                is_another or names_others(reading, known)
            ):
                return True
        return False

    def add(self, candidate: Candidate) -> None:
        self._said.add(candidate.reading.key_terms, candidate.reading.entry)

    def _is_in_memory(self, entry: Entry) -> bool:
        memory = self._inputs.memory
        return entry in self._updates or memory.tally.current_id(entry.id) in memory.history.origins

    def _is_rejected(self, candidate: Candidate) -> bool:
        """Whether a person deleted or refused it, and neither the owner nor a later log has repeated it."""
        history, entry_id = self._inputs.memory.history, candidate.entry.id
        ids = (entry_id, history.successors.get(entry_id, ""))
        days = [removal.day for i in ids if (removal := history.removals.get(i))]
        if own := [*days, *filter(None, [self._refused.get(entry_id)])]:
            return candidate.day <= max(own)
        return any(
            _says_the_same(candidate.reading, rejected)
            and not (candidate.is_the_owners and candidate.day > day)
            for rejected, day in self._rejected.near(candidate.reading)
        )


def _says_the_same(new: Reading, rejected: Reading) -> bool:
    """Whether it is much like a rejected line. This is looser than `repeats`, to spare the owner."""
    is_another = opposes(new, rejected) or (new.specifics - rejected.terms and rejected.specifics - new.terms)
    # Agents delete hundreds of short lines, and one of them has two words of almost any fact.
    shared = len(set(new.key_terms).intersection(rejected.key_terms))
    is_alike = overlaps(new, rejected) and shared >= _SHARE_OF_A_REJECTED_LINE * max(
        len(new.key_terms), len(rejected.key_terms)
    )
    return repeats(new, rejected) or (is_alike and not is_another)


def _speaks_for_memory(document: Document) -> bool:
    """Whether the file holds instructions, facts or lessons, as a draft or a report does not."""
    if not document.kind.is_curated:
        return document.kind == Kind.INSTRUCTION
    name = document.path.rpartition("/")[2].removesuffix(".md").replace("-", " ").replace("_", " ")
    return bool(marker_of(name)) or is_fact_list(document)


def _updates(inputs: DreamInput, planned: Sequence[Change]) -> Iterator[Entry]:
    """Log lines with a new value for an entry. Writing it in place is `supersede`'s work, or was refused."""
    leaving = {subject for change in planned if not change.after for subject in change.subjects}
    leaving -= {subject for change in planned if change.after for subject in change.subjects}
    for entry in inputs.facts():
        if entry.id not in leaving and (found := inputs.relations.replacement(entry)):
            yield found.newer


def _refused(inputs: DreamInput) -> Iterator[tuple[str, date]]:
    """Each refused promotion as it was offered, and as its log has it."""
    for refusal in (refusal for refusal in inputs.refusals.standing if refusal.op == "promote"):
        yield from ((line, refusal.day) for line in (refusal.text or refusal.summary).splitlines())
        yield from ((text, refusal.day) for text in _logged(inputs, refusal.subjects))


def _deleted(inputs: DreamInput, since: date) -> Iterator[tuple[str, date]]:
    """Each entry that left memory for good, read back from git, and any log line that it came from."""
    memory, history = inputs.memory, inputs.memory.history
    by_blob: dict[str, list[Removal]] = defaultdict(list)
    withheld = memory.snapshot.withheld({removal.path for removal in history.removals.values()})
    for entry_id, removal in history.removals.items():
        document = memory.documents.get(removal.path)
        is_gone = removal.day >= since and memory.tally.current_id(entry_id) not in history.origins
        if is_gone and removal.path not in withheld and (not document or _speaks_for_memory(document)):
            by_blob[removal.blob].append(removal)
            yield from ((text, removal.day) for text in _logged(inputs, memory.record(entry_id).was))
    with blob_reader(memory.repository, READ_BYTES) as read:
        for blob, removals in by_blob.items():
            lines = TextFile(read(blob) or b"").lines
            texts = ((" ".join(lines[gone.line - 1 : gone.end_line]), gone.day) for gone in removals)
            # Finishing a task rejects nothing.
            yield from ((text, day) for text, day in texts if not is_task(text.lstrip("-*+ ")))


def _logged(inputs: DreamInput, ids: Sequence[str]) -> Iterator[str]:
    return (entry.text for entry_id in ids for entry in inputs.memory.by_id.get(entry_id, ())[:1])


class LaterLogs:
    """Finds the later log lines that may have overtaken a candidate. In doubt, they have."""

    def __init__(self, inputs: DreamInput, since: date) -> None:
        memory = inputs.memory
        self._mentions = TermIndex[tuple[Entry, date]]()
        self._last_decided: dict[frozenset[str], date] = defaultdict(lambda: date.min)
        logs = [(memory.log_day(d.path), d) for d in memory.documents.values() if d.kind == Kind.LOG]
        lines = [(entry, day) for day, log in logs if day >= since for entry in log.entries]
        lines += [(entry, event.day) for entry, event in inputs.statements.items()]
        for entry, day in sorted(lines, key=lambda line: line[1]):
            self._mentions.add(topic_terms(entry.text), (entry, day))
            if _is_a_decision(entry) and (subject := _subject(entry)):
                self._last_decided[subject] = day

    def overtakes(self, candidate: Candidate) -> bool:
        source, day = candidate.entry, candidate.day
        if candidate.marker == "decision" and self._last_decided[_subject(source)] > day:
            return True
        return any(
            _overtakes(Reading(entry), candidate, is_same_day=written == day)
            for entry, written in self._mentions.near(candidate.reading)
            if (written, entry.path, entry.line) > (day, source.path, source.block_end)
        )


def _overtakes(later: Reading, candidate: Candidate, *, is_same_day: bool) -> bool:
    """Whether a later line denies, undoes or moves on from the candidate."""
    earlier = candidate.reading
    if opposes(earlier, later):
        return True
    if not overlaps(earlier, later) or share(earlier, later) < _SHARE_OF_A_LATER_LINE:
        return False
    called = marker(later)
    if called and repeats(later, earlier) and not lexicon.NEWS.occurs_in(later.body):
        return False
    if _UNDOING.occurs_in(later.body) and not _UNDOING.occurs_in(earlier.body):
        return True
    # What was done on the day that a rule was made is what the rule asks for.
    is_a_rule = candidate.marker in ("rule", "preference") or "order" in wording_cues(earlier)
    is_a_deed = not called and (tells_a_story(later) or is_under_done_heading(later.entry))
    has_moved_on = _MOVING_ON.occurs_in(later.text) or (is_a_deed and not is_a_rule)
    if has_moved_on and not (is_same_day and is_a_rule):
        return True
    is_listed_beside = is_same_day and later.entry.headings == candidate.entry.headings
    if called in _CHOICES and candidate.marker in _CHOICES:
        return not is_listed_beside or called == "decision"
    is_turned = is_denial(later) != is_denial(earlier) and share(earlier, later) >= _SHARE_OF_A_DENIAL
    return not is_listed_beside and (is_turned or (not called and swaps_one_term(earlier, later)))


def _is_a_decision(entry: Entry) -> bool:
    is_listed = "decision" in map(marker_of, entry.context[-1:])
    return (is_listed or lexicon.DECISION_MARKERS.occurs_in(entry.text[:30])) and marker(
        Reading(entry)
    ) is not None


def _subject(entry: Entry) -> frozenset[str]:
    return topic_terms(heading_subject(Reading(entry)))
