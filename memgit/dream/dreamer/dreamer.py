"""A model's part in a dream: which model, how its budget is spent, and the report of what it was sent."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial, reduce
from typing import Self

from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.consultation import Consultation, Rehearsal
from memgit.dream.input import DreamInput
from memgit.judge.agenda import Agenda
from memgit.judge.asking import Asker, proposals_in
from memgit.judge.journal import Coverage, Journal
from memgit.judge.lines import audited_lines
from memgit.judge.models import (
    FIRST_BUDGET,
    LARGEST_BRIEF,
    NIGHTLY_BUDGET,
    SMALLEST_BRIEF,
    Model,
    ModelError,
)
from memgit.language.genre import is_taken_as_true
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import counted, warn

Meter = Callable[[int], AbstractContextManager[Callable[[int], object]]]
"""Shows progress. Given a total, it yields a function to call with each amount that is done."""

_FOLLOW_UP_SHARE = 0.15
_LEAST_FOLLOW_UP = 8_000
_TEACHING_SHARE = 0.15


@dataclass(frozen=True)
class Sent:
    """What a dream sent to its model, and what is left for later nights."""

    model: str
    prompts: int = 0
    failed: int = 0
    characters: int = 0
    budget: int = 0
    audited: int = 0
    """Curated lines."""
    mined: int = 0
    """Log lines."""
    reviewed: int = 0
    """Planned changes."""
    taught: int = 0
    """Entries and sections whose questions it was asked for."""
    left: int = 0
    """Curated and log lines that the budget did not reach, or whose prompt failed."""

    def __str__(self) -> str:
        when = "the next dream" if self.failed else "later dreams, or for a larger --budget"
        left = f" {counted(self.left, 'line is', 'lines are')} left for {when}."
        if not self.prompts:
            cause = "" if self.failed else ", since memory has nothing new"
            return f"Sent nothing to {self.model}{cause}.{left if self.left else ''}"
        judged = (
            f" It audited {counted(self.audited, 'line')}, mined {counted(self.mined, 'log line')} "
            f"and reviewed {counted(self.reviewed, 'planned change')}."
        )
        rows = counted(self.taught, "entry or section", "entries and sections")
        taught = f" For recall, it was asked which questions {rows} can answer."
        return (
            f"Sent {self.model} {counted(self.prompts, 'prompt')}, {self.characters:,} characters "
            f"(budget {self.budget:,})."
            + judged * bool(self.audited or self.mined or self.reviewed)
            + taught * bool(self.taught)
            + left * bool(self.left)
        )


@dataclass(frozen=True)
class Unexamined:
    """How many entries and logs only the rules have examined, in a dream with no model."""

    entries: int
    logs: int

    @classmethod
    def of(cls, memory: Memory, journal: Journal) -> Self | None:
        """Count what the journal lacks. Returns None if a model has been through it all."""
        logs = [document for document in memory.documents.values() if document.kind == Kind.LOG]
        if journal.known:
            entries = sum(entry.id not in journal.judged for entry in audited_lines(memory))
            logs = [log for log in logs if any(journal.unread(log))]
        else:  # No model has been here, and a rough count saves a search of every file for secrets.
            entries = sum(len(d.entries) for d in memory.documents.values() if is_taken_as_true(memory, d))
        return cls(entries, len(logs)) if entries or logs else None

    def __str__(self) -> str:
        parts = [counted(self.entries, "entry", "entries")] * bool(self.entries)
        parts += [counted(self.logs, "log")] * bool(self.logs)
        return (
            f"No model has judged {' and '.join(parts)} yet, and the rules alone find little. "
            "To let your agent judge, add --agent claude-code (or codex, gemini, openclaw)."
        )


@dataclass(frozen=True)
class OfferedBrief:
    """A brief for someone else to answer."""

    text: str
    unread: int
    """How many tasks it sets."""
    has_more: bool


@dataclass(frozen=True)
class Dreamer:
    """Where a dream gets a model's proposals: from a `model`, or from an `answer` that was written before.

    With neither, a dream still brings back the proposals that wait.
    """

    model: Model | None = None
    answer: str | None = None
    """What a model made of the last `brief`."""
    brief_size: int | None = None
    budget: int | None = None
    """The most characters to send. If it is given, they are sent even when memory has nothing new."""
    reread: bool = False
    """Whether to forget what has been read and judged."""
    is_trial: bool = False
    """Whether `answer` is only being tried out, and must leave no trace."""
    only_teaches: bool = False
    """Whether it asks only for the questions that memory answers, and does so even if nothing is new."""
    meter: Meter = lambda _: nullcontext(lambda _: None)
    saves_each_answer: bool = True
    """Whether answers are stored as they come. If not, a dream that is broken off asks the same again."""

    @property
    def is_in_use(self) -> bool:
        return self.model is not None or self.answer is not None

    def open(self, inputs: DreamInput, draft: DraftPlan, rehearse: Rehearsal) -> Consultation:
        """Start this dream's consultation from the clone's journal."""
        journal = Journal.load(inputs.memory.repository)
        if self.reread:
            journal = Journal(offered=journal.offered, waiting=journal.waiting, questions=journal.questions)
        return Consultation(inputs, draft, journal, rehearse)

    def brief(self, consultation: Consultation) -> OfferedBrief:
        """Write the next brief, and note what it holds. That counts as read once its answer comes back."""
        size = self.brief_size or NIGHTLY_BUDGET
        if self.only_teaches:
            agenda = consultation.teaching_agenda()
            brief = consultation.teacher.write(agenda, size, size)
        else:
            consultation.note_news()
            agenda = consultation.agenda()
            brief = consultation.briefer.write(agenda, size, size)
        consultation.journal.offered = brief.covers.coverage
        consultation.save()
        return OfferedBrief(brief.text, len(brief.covers), has_more=len(agenda) > len(brief.covers))

    def consult(self, consultation: Consultation) -> Sent | None:
        """Take in the answer, or ask the model. Returns what was sent, if there is a model."""
        if self.answer is None:
            ask = self._teach if self.only_teaches else self._ask
            return ask(self.model, consultation) if self.model else None
        try:
            consultation.take_answer(consultation.journal.offered, proposals_in(self.answer))
        except ModelError as error:
            warn("The dream went on without the model: %s", error)
        else:
            consultation.follow_mends()
            consultation.journal.offered = Coverage()
        return None

    def _teach(self, model: Model, consultation: Consultation) -> Sent:
        teaching = consultation.teaching_agenda()
        budget = FIRST_BUDGET if self.budget is None else self.budget
        with self.meter(min(budget, teaching.cost)) as advance:
            asker = Asker(model, self.brief_size or LARGEST_BRIEF, advance)
            self._send(asker, consultation, teaching, budget)
        return _report(asker, budget, left=len(teaching) - sum(map(len, asker.answered)))

    def _ask(self, model: Model, consultation: Consultation) -> Sent:
        """Ask in four rounds: what is due, what those mends may outdate, proofreading, and teaching."""
        consultation.note_news()
        journal = consultation.journal
        if not (budget := journal.owed if self.budget is None else self.budget):
            journal.owed = 0
            return Sent(_name_of(model), left=journal.left)
        agenda, teaching = consultation.agenda(), consultation.teaching_agenda()
        if not (agenda or teaching):
            journal.owed = journal.left = 0
            return Sent(_name_of(model))
        for_follow_up, for_teaching = _kept_for_follow_up(budget), _kept_for_teaching(budget, teaching)
        with self.meter(min(budget, agenda.cost + teaching.cost)) as advance:
            asker = Asker(model, self.brief_size or LARGEST_BRIEF, advance)
            send = partial(self._send, asker, consultation)
            send(agenda, budget - for_follow_up - for_teaching)
            if consultation.follow_mends():
                reopened = Agenda(consultation.scheduler.reopened())
                send(reopened, budget - for_teaching - _needed_for(consultation.proofreading_agenda()))
            proofreading = consultation.proofreading_agenda()
            send(proofreading, min(budget, asker.spent + _needed_for(proofreading)))
            if not asker.failures:
                send(teaching, budget)
        journal.owed = max(journal.owed - asker.answered_characters, NIGHTLY_BUDGET) if asker.failures else 0
        unanswered = reduce(Agenda.without, asker.answered, agenda)
        journal.left = len(unanswered.audited) + len(unanswered.logs)
        return _report(asker, budget, left=journal.left)

    def _send(self, asker: Asker, consultation: Consultation, agenda: Agenda, budget: int) -> None:
        """Ask about `agenda` until `budget` is spent. Each answer is saved at once, as it was paid for."""
        if not agenda:
            return
        briefer = consultation.teacher if agenda.teaching else consultation.briefer
        for brief, proposals in asker.ask(briefer, agenda, budget):
            consultation.take_answer(brief.covers.coverage, proposals)
            if self.saves_each_answer:
                consultation.save()


def _report(asker: Asker, budget: int, left: int) -> Sent:
    asker.warn_of_failures()
    return Sent(
        _name_of(asker.model),
        prompts=asker.prompts,
        failed=len(asker.failures),
        characters=asker.characters,
        budget=budget,
        audited=len({entry for part in asker.answered for entry in part.audited}),
        mined=sum(len(part.logs) for part in asker.answered),
        reviewed=sum(len(part.reviews) for part in asker.answered),
        taught=sum(len(part.teaching) for part in asker.answered),
        left=left,
    )


def _kept_for_follow_up(budget: int) -> int:
    """The part of `budget` for proofreading, and for the lines that the first answers turn out to outdate."""
    return max(int(budget * _FOLLOW_UP_SHARE), _LEAST_FOLLOW_UP) if budget >= NIGHTLY_BUDGET else 0


def _kept_for_teaching(budget: int, teaching: Agenda) -> int:
    """The part of `budget` for teaching, besides what the rest leaves. A first night needs all to audit."""
    has_a_share = NIGHTLY_BUDGET <= budget < FIRST_BUDGET and teaching
    return min(int(budget * _TEACHING_SHARE), _needed_for(teaching)) if has_a_share else 0


def _needed_for(agenda: Agenda) -> int:
    """The characters that it takes to ask about `agenda`, with room for the instructions."""
    return agenda.cost + SMALLEST_BRIEF


def _name_of(model: Model) -> str:
    """A name for the model that is safe to show. A program's own function might have a key in its `str`."""
    return str(model) if type(model).__module__.startswith("memgit.") else "the model"
