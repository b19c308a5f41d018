"""What a model is to look at: finding what is due, the most pressing first, and what a budget pays for."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, takewhile
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from memgit.judge.journal import Coverage, Journal, log_line_key
from memgit.judge.lines import CodeSource, audited_lines, day_of
from memgit.judge.rules.relations import Relations
from memgit.judge.verdicts import Outcome, Verdicts
from memgit.language.genre import is_loaded
from memgit.language.reading import Reading
from memgit.language.terms import terms
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.listing import link_targets
from memgit.memory.memory import Memory

if TYPE_CHECKING:
    from memgit.judge.evidence import Match

LONGEST_LINE = 3_000
ROW_OPENING = 20
"""About how many characters a row has before its text."""

# A task's cost is its own row, times this for the evidence and headings that come with it.
_AUDIT_COST, _MINING_COST = 2.2, 1.6
# The shares of a budget that pressing lines and reviews get when other tasks wait too.
_PRESSING_SHARE = 0.7
_REVIEWS_SHARE = 0.15


# A weaker match reopens no entry.
_RELEVANT_SHARE = 0.03
# How many entries one new line may reopen: by its own matches, and by theirs.
_MOST_NAMED, _MOST_REOPENED = 2, 6
_MOST_LEADS = 5
_MOST_IN_BACKLOG = 2_000
_MOST_WITH_OLD_VALUE = 10


class ReviewTask(NamedTuple):
    """A planned change, for a model to look over."""

    id: str
    summary: str
    """What it does and why, in words that are safe to send."""
    lines: tuple[Entry, ...]
    """What it rests on, and what it edits."""
    passage: tuple[Entry, ...] = ()
    """For proofreading the model's own mend: what it edits, and the lines that it must agree with."""
    marks: tuple[tuple[Entry, str], ...] = ()
    """For proofreading: each line that the mend edits, and what becomes of it."""


class TeachingTask(NamedTuple):
    """An entry or a section, for which a model is to write the questions that it answers."""

    key: str
    entry: Entry
    text: str
    """In words that are safe to send."""


_Task = TypeVar("_Task", Entry, ReviewTask, TeachingTask)


@dataclass(frozen=True)
class Agenda:
    """The tasks for a model, each kind in the order in which it should be asked."""

    audit: tuple[Entry, ...] = ()
    """Always-loaded lines, and others for which there is new evidence."""
    backlog: tuple[Entry, ...] = ()
    """Other curated lines that no model has judged."""
    reviews: tuple[ReviewTask, ...] = ()
    logs: tuple[Entry, ...] = ()
    """Unread lines, the newest log first."""
    teaching: tuple[TeachingTask, ...] = ()
    """These have briefs of their own, and never share an agenda with other tasks."""

    def __len__(self) -> int:
        return len(self.audit) + len(self.backlog) + len(self.reviews) + len(self.logs) + len(self.teaching)

    @property
    def audited(self) -> tuple[Entry, ...]:
        return (*self.audit, *self.backlog)

    @property
    def cost(self) -> int:
        """Roughly how many characters it takes to ask about all of it."""
        return _cost(self.audited) + _cost(self.reviews) + _cost(self.logs) + _cost(self.teaching)

    @property
    def coverage(self) -> Coverage:
        """Its tasks as the journal names them."""
        return Coverage(
            read=frozenset(map(log_line_key, self.logs)),
            judged=frozenset(entry.id for entry in self.audited),
            reviews=frozenset(review.id for review in self.reviews),
            taught=tuple(task.key for task in self.teaching),
        )

    def within(self, budget: int, spare: int = 0) -> "Agenda":
        """The part that `budget` pays for, with a share for each kind of task so that none starves another.

        `spare` characters are kept from the backlog and the older logs.
        """
        audit = first_within(self.audit, max(budget * _PRESSING_SHARE, budget - _cost(self.logs)))
        reviews = first_within(self.reviews, budget * (_REVIEWS_SHARE if self.audited or self.logs else 1))
        left = budget - _cost(audit) - _cost(reviews)
        newest_log = _cost(entry for entry in self.logs if entry.path == self.logs[0].path)
        newest_log, left = min(left, newest_log), left - spare
        logs = first_within(self.logs, max(newest_log, left / 2, left - _cost(self.backlog)))
        left -= _cost(logs)
        return Agenda(audit, first_within(self.backlog, left) if left > 0 else (), reviews, logs)

    def first(self, count: int) -> "Agenda":
        """Its first `count` tasks."""
        audit = self.audit[:count]
        backlog = self.backlog[: count - len(audit)]
        reviews = self.reviews[: count - len(audit) - len(backlog)]
        logs = self.logs[: count - len(audit) - len(backlog) - len(reviews)]
        return Agenda(audit, backlog, reviews, logs, self.teaching[:count])

    def without(self, other: "Agenda") -> "Agenda":
        done = {*other.audited, *other.reviews, *other.logs, *other.teaching}

        def rest(tasks: tuple[_Task, ...]) -> tuple[_Task, ...]:
            return tuple(task for task in tasks if task not in done)

        return Agenda(
            rest(self.audit), rest(self.backlog), rest(self.reviews), rest(self.logs), rest(self.teaching)
        )


class Scheduler:
    """Finds what is due: lines that no model has judged, and those for which new evidence has come.

    It notes in `journal` which entries are reopened, that is, must be judged again.
    """

    def __init__(
        self,
        memory: Memory,
        journal: Journal,
        verdicts: Verdicts,
        rules: Relations,
        refused_files: Collection[str],
        code: CodeSource,
    ) -> None:
        from memgit.judge.evidence import EvidenceSearch  # A dream with no model need not wait for SciPy.

        self._memory, self._journal, self._verdicts = memory, journal, verdicts
        self._refused_files, self._code = refused_files, code
        self.search, self._rules = EvidenceSearch(memory), rules

    def note_news(self, news: Collection[str]) -> None:
        """Reopen the judged entries on which the lines with these ids bear most."""
        judged = [entry for entry in self._audited if entry.id in self._journal.judged]
        for entry in judged:
            self._reopen(entry, [line.id for line in self._code.on(entry) if line.id in news])
        found: dict[str, list[tuple[float, Entry]]] = defaultdict(list)
        for entry, matches in self.search.matches(judged).items():
            for line_id in self._rule_candidates(entry):
                found[line_id].append((_RELEVANT_SHARE, entry))
            for match in (m for m in matches if m.line.id in news and _is_relevant(m, entry)):
                found[match.line.id].append((match.share, entry))
        # Among many entries alike, the one that a line names stands out only from the line's side.
        lines = [line for line in self.search.lines if line.id in news] if judged else []
        audited = set(judged)
        for line, matches in self.search.matches(lines).items():
            named = [match.line for match in matches if match.line in audited and _is_relevant(match, line)]
            likeliest = [entry for _, entry in sorted(found[line.id], key=lambda pair: -pair[0])]
            for entry in (*named[:_MOST_NAMED], *likeliest[:_MOST_REOPENED]):
                self._reopen(entry, [line.id])

    def note_mend(self, entry: Entry, text: str, evidence: Sequence[Entry], seen: Collection[str]) -> None:
        """Reopen the lines that the same change may outdate, other than those that were `seen` beside it."""
        old, new = Reading(entry.text), Reading(text)
        stale = {key for key, word in old.content.items() if word.kind and key not in new.content}
        others = [other for other in self._audited if other.id not in seen and other.id != entry.id]
        shared = {o: old.vocabulary & self._vocabularies[o] for o in others if stale & self._vocabularies[o]}
        # A number alone is in too many lines to mean the same thing.
        alike = [other for other, keys in shared.items() if not all(key[0].isdigit() for key in keys)]
        alike.sort(key=lambda other: -len(shared[other]))
        summaries = [other for other in others if _summarises(other, entry.path)]
        for other in summaries + alike[:_MOST_WITH_OLD_VALUE]:
            is_mended = any(v.outcome in (Outcome.SURE, Outcome.LIKELY) for v in self._verdicts.on(other.id))
            if other not in evidence and not is_mended:
                self._reopen(other, [line.id for line in evidence])

    def agenda(self, reviews: Iterable[ReviewTask]) -> Agenda:
        """All that is due, the most pressing first."""
        journal, memory = self._journal, self._memory
        unjudged = [e for e in self._audited if e.id not in journal.judged and e.id not in journal.leads]
        loaded = [entry for entry in unjudged if is_loaded(memory, entry.path)]
        others = [entry for entry in unjudged if not is_loaded(memory, entry.path)]
        logs = [
            d for d in memory.documents.values() if d.kind == Kind.LOG and d.path not in self._refused_files
        ]
        logs.sort(key=lambda log: (memory.log_day(log.path), log.path), reverse=True)
        unread = (entry for log in logs for entry in journal.unread(log))
        reopened = self.reopened()
        pressing = [entry for entry in reopened if is_loaded(memory, entry.path)]
        audit = dict.fromkeys([*pressing, *loaded, *reopened])
        return Agenda(tuple(audit), self._likeliest_first(others), tuple(reviews), tuple(unread))

    def reopened(self) -> tuple[Entry, ...]:
        """The entries with new evidence, the strongest first."""
        leads = self._journal.leads
        matches = self.search.matches([entry for entry in self._audited if entry.id in leads])

        def strength(entry: Entry) -> float:
            shares = (match.share for match in matches[entry] if match.line.id in leads[entry.id])
            return max(shares, default=_RELEVANT_SHARE)

        return tuple(sorted(matches, key=strength, reverse=True))

    def shown_with(self, entry: Entry) -> list[Entry]:
        """The lines to show with the entry whatever the search finds: code, news and earlier evidence."""
        ids = [*self._journal.leads.get(entry.id, ()), *(v.evidence for v in self._verdicts.on(entry.id))]
        lines = [self._by_id[one] for one in (*ids, *self._rule_candidates(entry)) if one in self._by_id]
        return [*self._code.on(entry), *lines]

    def _rule_candidates(self, entry: Entry) -> list[str]:
        """The id of the line that the rules think likeliest to outdate the entry, if there is one."""
        return [other.id for other in self._rules.candidates(entry)[:1]]

    @cached_property
    def _by_id(self) -> dict[str, Entry]:
        return {line.id: line for line in self.search.lines}

    def _reopen(self, entry: Entry, evidence_ids: Sequence[str]) -> None:
        if evidence_ids:
            ids = [*evidence_ids, *self._journal.leads.get(entry.id, ())]
            self._journal.leads[entry.id] = list(dict.fromkeys(ids))[:_MOST_LEADS]

    @cached_property
    def _audited(self) -> list[Entry]:
        return [entry for entry in audited_lines(self._memory) if entry.path not in self._refused_files]

    @cached_property
    def _vocabularies(self) -> dict[Entry, frozenset[str]]:
        return {entry: Reading(entry.text).vocabulary for entry in self._audited}

    def _likeliest_first(self, entries: Sequence[Entry]) -> tuple[Entry, ...]:
        """The first of the entries, the likeliest to be outdated first.

        A section's lines stay together, so that they share their headings and evidence.
        """
        summaries_first = sorted(entries, key=lambda entry: entry.shape != Shape.DESCRIPTION)
        sections = defaultdict(list)
        for entry, matches in self.search.matches(summaries_first[:_MOST_IN_BACKLOG]).items():
            day = day_of(self._memory, entry)
            best = max((m.score for m in matches if day_of(self._memory, m.line) >= day), default=0)
            sections[entry.path, entry.headings, entry.shape == Shape.DESCRIPTION].append((entry, best))
        ranked = sorted(sections.values(), key=lambda some: -_likelihood(some))
        return tuple(entry for some in ranked for entry, _ in some)


def first_within(tasks: Sequence[_Task], budget: float) -> tuple[_Task, ...]:
    """The first tasks that `budget` pays for. At least one, or a long line would block the rest for ever."""
    totals = takewhile(lambda total: total <= budget, accumulate(map(_cost_of, tasks)))
    return tuple(tasks[: max(1, sum(1 for _ in totals))])


def row_length(line: Entry) -> int:
    """About how many characters the line takes in a brief."""
    return min(len(line.text), LONGEST_LINE) + ROW_OPENING


def _cost(tasks: Iterable[Entry | ReviewTask | TeachingTask]) -> int:
    return sum(map(_cost_of, tasks))


def _cost_of(task: Entry | ReviewTask | TeachingTask) -> int:
    if isinstance(task, TeachingTask):
        return len(task.text) + ROW_OPENING
    if isinstance(task, ReviewTask):
        return int(_AUDIT_COST * len(task.summary)) + sum(map(row_length, task.passage))
    factor = _MINING_COST if task.file_kind == Kind.LOG else _AUDIT_COST
    return int(factor * row_length(task))


def _is_relevant(match: "Match", entry: Entry) -> bool:
    """Whether a match is strong enough to reopen the entry, and rests on more than a like heading."""
    about = terms(" ".join([entry.text, *entry.context[-1:] * (entry.file_kind != Kind.LOG)]))
    return match.share >= _RELEVANT_SHARE and not set(about).isdisjoint(terms(match.excerpt))


def _likelihood(scored: Sequence[tuple[Entry, float]]) -> float:
    """The mean score of a section's lines. A long line matches much, so its length counts against it."""
    return sum(score / (len(entry.text) + 40) ** 0.5 for entry, score in scored) / len(scored)


def _summarises(line: Entry, path: str) -> bool:
    """Whether the line is the description of the file at `path`, or links to it."""
    is_description = line.shape == Shape.DESCRIPTION and line.path == path
    return is_description or ("]" in line.text and path in link_targets(line.path, line.text))
