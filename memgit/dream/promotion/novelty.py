"""Whether a candidate is new. Not if memory says it, a person rejected it, or a later log overtook it.

The comparisons here are looser than the one that merges entries. A wrong merge loses a fact; a wrong match
here only leaves a line in its log, where recall still finds it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import Generic, TypeVar

from memgit import lexicon
from memgit.dream.change import Change
from memgit.dream.input import DreamInput
from memgit.dream.promotion.candidates import Candidate
from memgit.dream.promotion.cues import marker, tells_a_story, wording_cues
from memgit.dream.promotion.phrasing import heading_subject
from memgit.language.genre import is_fact_list
from memgit.language.labels import marker_of
from memgit.language.reading import Reading, is_under_done_heading
from memgit.language.terms import terms, topic_terms
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.history import Removal
from memgit.memory.identity import is_cjk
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

T = TypeVar("T")

_MOSTLY = 0.75
_LARGELY = 0.5
_FEWEST_IN_A_POINT = 5
_MOST_PER_TERM = 200
_MOST_COMPARED = 30


class KnownFacts:
    """What must not be promoted, because memory says it already or a person deleted or refused it."""

    def __init__(
        self, inputs: DreamInput, planned: Sequence[Change], candidates: Sequence[Candidate]
    ) -> None:
        self._inputs = inputs
        self._updates = set(_updates(inputs, planned))
        self._said = _TermIndex[Entry]()
        for document in filter(_speaks_for_memory, inputs.memory.documents.values()):
            for entry in document.entries:
                self._said.add(topic_terms(entry.text), entry)
        self._refused = {s: r.day for r in inputs.refusals.standing if r.op == "promote" for s in r.subjects}
        self._rejected = _TermIndex[tuple[Reading, date]]()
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
            or any(_repeats(reading, Reading(known)) for known in self._said.near(reading))
            or any(other.file_kind != Kind.LOG for other in self._inputs.relations.agreeing(entry))
        )

    def has_rival(self, candidate: Candidate) -> bool:
        """Whether memory treats the same matter. Rules cannot tell whether the two would agree."""
        reading, is_a_decision = candidate.reading, candidate.marker == "decision"
        for known in map(Reading, self._said.near(reading)):
            is_decided = "decision" in map(marker_of, (known.lead.label, *known.titles[:1]))
            if _opposes(reading, known) or (is_a_decision and is_decided and _overlaps(reading, known)):
                return True
            if not self._inputs.is_limit_given and _repeats_in_part(Reading(candidate.phrase.bare), known):
                return True
            if not self._inputs.is_limit_given and candidate.is_mined and _is_near(reading, known):
                return True
            common = len(set(reading.key_terms).intersection(known.key_terms))
            is_another = _swaps_one_term(reading, known) and not is_a_decision
            if common >= max(3, _SHARE_OF_A_RIVAL * len(reading.key_terms)) and not (
                is_another or _names_others(reading, known)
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


class LaterLogs:
    """Finds the later log lines that may have overtaken a candidate. In doubt, they have."""

    def __init__(self, inputs: DreamInput, since: date) -> None:
        memory = inputs.memory
        self._mentions = _TermIndex[tuple[Entry, date]]()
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


class _TermIndex(Generic[T]):
    """Finds what shares terms with a reading. A search meets a bounded number, so the work stays linear."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._holders: dict[str, list[int]] = defaultdict(list)

    def add(self, said: Iterable[str], item: T) -> None:
        for term in said:
            self._holders[term].append(len(self._items))
        self._items.append(item)

    def near(self, reading: Reading) -> list[T]:
        """The items that share most terms with `reading`. Of a common term, only the last added count."""
        shared = Counter(
            n for term in reading.key_terms for n in self._holders.get(term, ())[-_MOST_PER_TERM:]
        )
        least = min(2, len(reading.key_terms))
        return [self._items[n] for n, count in shared.most_common(_MOST_COMPARED) if count >= least]


def _says_the_same(new: Reading, rejected: Reading) -> bool:
    """Whether it is much like a rejected line. This is looser than `_repeats`, to spare the owner."""
    is_another = _opposes(new, rejected) or (
        new.specifics - rejected.terms and rejected.specifics - new.terms
    )
    # Agents delete hundreds of short lines, and one of them has two words of almost any fact.
    shared = len(set(new.key_terms).intersection(rejected.key_terms))
    is_alike = _overlaps(new, rejected) and shared >= _SHARE_OF_A_REJECTED_LINE * max(
        len(new.key_terms), len(rejected.key_terms)
    )
    return _repeats(new, rejected) or (is_alike and not is_another)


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


def _overtakes(later: Reading, candidate: Candidate, *, is_same_day: bool) -> bool:
    """Whether a later line denies, undoes or moves on from the candidate."""
    earlier = candidate.reading
    if _opposes(earlier, later):
        return True
    if not _overlaps(earlier, later) or _covered_share(earlier, later) < _SHARE_OF_A_LATER_LINE:
        return False
    called = marker(later)
    if called and _repeats(later, earlier) and not lexicon.NEWS.occurs_in(later.body):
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
    is_turned = (
        _is_denial(later) != _is_denial(earlier) and _covered_share(earlier, later) >= _SHARE_OF_A_DENIAL
    )
    return not is_listed_beside and (is_turned or (not called and _swaps_one_term(earlier, later)))


def _is_a_decision(entry: Entry) -> bool:
    is_listed = "decision" in map(marker_of, entry.context[-1:])
    return (is_listed or lexicon.DECISION_MARKERS.occurs_in(entry.text[:30])) and marker(
        Reading(entry)
    ) is not None


def _subject(entry: Entry) -> frozenset[str]:
    return topic_terms(heading_subject(Reading(entry)))


def _repeats(new: Reading, known: Reading) -> bool:
    """Whether `known` says most of what `new` does."""
    if not (new.key_terms and known.key_terms) or _opposes(new, known) or _swaps_one_term(new, known):
        return False
    covered, covers = _covered_share(new, known), _covered_share(known, new)
    if covered == 1 and len(known.key_terms) > 2 * len(new.key_terms):
        return len(new.key_terms) > 2
    is_alike = covered >= _MOSTLY or (covers >= _MOSTLY and covered >= _LARGELY)
    return is_alike and not _names_others(new, known)


def _repeats_in_part(new: Reading, known: Reading) -> bool:
    """Whether `known` has most of its headline, or of what follows that, with the same names and numbers."""
    return any(
        len(part.key_terms) >= _FEWEST_IN_A_POINT
        and _covered_share(part, known) >= _MOSTLY
        and all(term in known.terms_in_context or is_cjk(term[0]) for term in part.specifics)
        and not _swaps_one_term(part, known)
        for part in map(Reading, (new.lead.label, new.lead.rest))
    )


def _overlaps(one: Reading, other: Reading) -> bool:
    """Whether they have two terms in common, and at least half of the shorter one's."""
    common = len(set(one.key_terms).intersection(other.key_terms))
    return common >= max(2, _LARGELY * min(len(one.key_terms), len(other.key_terms)))


def _is_near(new: Reading, known: Reading) -> bool:
    """Whether they overlap, and are not plainly about two things."""
    is_another = _swaps_one_term(new, known) or new.specifics - known.terms_in_context
    return _overlaps(new, known) and not is_another


def _opposes(one: Reading, other: Reading) -> bool:
    return one.key_terms == other.key_terms and _is_denial(one) != _is_denial(other)


def _is_denial(reading: Reading) -> bool:
    return lexicon.DENYING.occurs_in(reading.body)


def _swaps_one_term(one: Reading, other: Reading) -> bool:
    """Whether they differ in just one term, like one sentence about staging and about production."""
    own, others = terms(one.body), terms(other.body)
    if len(own) != len(others):
        own, others = list(one.key_terms), list(other.key_terms)
    swapped = [pair for pair in zip(own, others, strict=False) if pair[0] != pair[1]]
    return len(own) == len(others) and len(swapped) == 1 and one.key_terms != other.key_terms


def _names_others(one: Reading, other: Reading) -> bool:
    """Whether each has a name or number that the other lacks, which makes them two facts."""
    return bool(_names(one) - other.terms_in_context and _names(other) - one.terms_in_context)


def _names(reading: Reading) -> frozenset[str]:
    """The names and numbers in it, counting its first word as a possible name."""
    return (reading.specifics | topic_terms(reading.body.partition(" ")[0])).intersection(reading.key_terms)


def _covered_share(said: Reading, within: Reading) -> float:
    """How much of the gist of `said` is in `within` or its context."""
    return len(within.terms_in_context.intersection(said.key_terms)) / len(said.key_terms)
