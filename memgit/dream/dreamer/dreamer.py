"""A model's part in a dream: which model, how its budget is spent, and the report of what it was sent."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.consultation import Consultation, Rehearsal
from memgit.dream.input import DreamInput
from memgit.judge.agenda import Agenda
from memgit.judge.asking import Asker, proposals_in
from memgit.judge.journal import Coverage, Journal, log_line_key
from memgit.judge.lines import audited_lines, mined_lines
from memgit.judge.models.model import (
    DEFAULT_SIZE,
    FIRST_BUDGET,
    NIGHTLY_BUDGET,
    SMALLEST_SIZE,
    Model,
    ModelError,
)
from memgit.language.genre import is_taken_as_true
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import counted, warn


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
    left: int = 0
    """Lines of either kind that the budget did not reach, or whose prompt failed."""
    taught: int = 0
    """Entries and sections whose questions it was asked for."""

    def __str__(self) -> str:
        left = f" {counted(self.left, 'line waits', 'lines wait')} for nights with news, or for --budget."
        if not self.prompts:
            return f"Sent nothing to {self.model}, since memory has nothing new.{left if self.left else ''}"
        judged = (
            f" It audited {counted(self.audited, 'line')}, mined {counted(self.mined, 'log line')} "
            f"and reviewed {counted(self.reviewed, 'planned change')}."
        )
        rows = counted(self.taught, "entry or section", "entries and sections")
        taught = f" It was asked for the questions of {rows}."
        return (
            f"Sent {self.model} {counted(self.prompts, 'prompt')}, {self.characters:,} characters "
            f"(budget {self.budget:,})."
            + judged * bool(self.audited or self.mined or self.reviewed)
            + taught * bool(self.taught)
            + left * bool(self.left)
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "prompts": self.prompts,
            "failed": self.failed,
            "characters": self.characters,
            "budget": self.budget,
            "audited": self.audited,
            "mined": self.mined,
            "reviewed": self.reviewed,
            "taught": self.taught,
            "left": self.left,
        }


@dataclass(frozen=True)
class Unexamined:
    entries: int
    logs: int

    @classmethod
    def of(cls, memory: Memory, journal: Journal) -> Self | None:
        """None if a model has been through it all."""
        logs = [document for document in memory.documents.values() if document.kind == Kind.LOG]
        if journal.known:
            entries = sum(entry.id not in journal.judged for entry in audited_lines(memory))
            logs = [
                log
                for log in logs
                if any(log_line_key(line) not in journal.read for line in mined_lines(log))
            ]
        else:  # No model has been here, and a rough count saves a search of every file for secrets.
            entries = sum(len(d.entries) for d in memory.documents.values() if is_taken_as_true(memory, d))
        return cls(entries, len(logs)) if entries or logs else None

    def __str__(self) -> str:
        parts = [counted(self.entries, "entry", "entries")] * bool(self.entries)
        parts += [counted(self.logs, "log")] * bool(self.logs)
        return (
            f"With no model, only the rules examined {' and '.join(parts)}. To let your agent judge too, "
            "add --agent claude-code (or codex, gemini, openclaw)."
        )


Meter = Callable[[int], AbstractContextManager[Callable[[int], object]]]
"""Given a total, it yields a function to call with each amount that is done."""

# Kept for proofreading, and for the lines that the first answers turn out to outdate.
_FOLLOW_UP_SHARE = 0.15
_LEAST_FOLLOW_UP = 8_000
# Kept for teaching, which also gets what the other jobs leave. A first night needs it all to audit.
_TEACHING_SHARE = 0.15


@contextmanager
def _no_meter(_: int) -> Iterator[Callable[[int], object]]:
    yield lambda _: None


@dataclass(frozen=True)
class OfferedBrief:
    """A brief for someone else to answer."""

    text: str
    unread: int
    has_more: bool


@dataclass(frozen=True)
class Dreamer:
    """With no model or answer, a dream still brings back the proposals that wait."""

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
    meter: Meter = _no_meter
    saves_each_answer: bool = True
    """If not, a dream that is broken off leaves no trace, and so asks the same again."""

    @property
    def is_in_use(self) -> bool:
        return self.model is not None or self.answer is not None

    def open(self, inputs: DreamInput, draft: DraftPlan, rehearse: Rehearsal) -> Consultation:
        journal = Journal.load(inputs.memory.repository)
        if self.reread:
            journal = Journal(offered=journal.offered, waiting=journal.waiting, questions=journal.questions)
        return Consultation(inputs, draft, journal, rehearse, self.saves_each_answer)

    def brief(self, consultation: Consultation) -> OfferedBrief:
        """It counts as read once its answer comes back."""
        size = self.brief_size or NIGHTLY_BUDGET
        if self.only_teaches:
            agenda = consultation.lessons()
            brief = consultation.teacher.write(agenda, size, size)
        else:
            consultation.note_news()
            agenda = consultation.agenda()
            brief = consultation.briefer.write(agenda, size, size)
        consultation.journal.offered = _coverage(brief.covers)
        consultation.save()
        return OfferedBrief(brief.text, len(brief.covers), has_more=len(agenda) > len(brief.covers))

    def consult(self, consultation: Consultation) -> Sent | None:
        """Take in the answer, or ask the model. Returns what was sent, if there is a model."""
        if self.answer is None:
            ask = self._teach if self.only_teaches else self._ask
            return ask(self.model, consultation) if self.model else None
        try:
            consultation.take(consultation.journal.offered, proposals_in(self.answer))
        except ModelError as error:
            warn("The dream went on without the model: %s", error)
        else:
            consultation.follow_mends()
            consultation.journal.offered = Coverage()
        return None

    def _teach(self, model: Model, consultation: Consultation) -> Sent:
        lessons, budget = consultation.lessons(), FIRST_BUDGET if self.budget is None else self.budget
        with self.meter(min(budget, lessons.cost)) as advance:
            asker = Asker(model, self.brief_size or DEFAULT_SIZE, advance)
            answered = [*_put(asker, consultation, lessons, budget)]
        return _report(model, asker, budget, answered, left=len(lessons) - sum(map(len, answered)))

    def _ask(self, model: Model, consultation: Consultation) -> Sent:
        consultation.note_news()
        journal = consultation.journal
        budget = journal.owed if self.budget is None else self.budget
        agenda, lessons = (consultation.agenda(), consultation.lessons()) if budget else (Agenda(), Agenda())
        if not (agenda or lessons):
            journal.owed, journal.left = 0, 0 if budget else journal.left
            return Sent(_name_of(model), left=journal.left)
        kept_back = max(int(budget * _FOLLOW_UP_SHARE), _LEAST_FOLLOW_UP) if budget >= NIGHTLY_BUDGET else 0
        has_a_share = NIGHTLY_BUDGET <= budget < FIRST_BUDGET and lessons
        for_teaching = min(int(budget * _TEACHING_SHARE), lessons.cost + SMALLEST_SIZE) if has_a_share else 0
        with self.meter(min(budget, agenda.cost + lessons.cost)) as advance:
            asker = Asker(model, self.brief_size or DEFAULT_SIZE, advance)
            answered = [*_put(asker, consultation, agenda, budget - kept_back - for_teaching)]
            if consultation.follow_mends():
                reopened = Agenda(consultation.scheduler.reopened())
                room = budget - for_teaching - _to_proofread(consultation.drafts())
                answered += _put(asker, consultation, reopened, room)
            drafts = consultation.drafts()
            answered += _put(asker, consultation, drafts, min(budget, asker.spent + _to_proofread(drafts)))
            if not asker.failures:
                answered += _put(asker, consultation, lessons, budget)
        journal.owed = max(journal.owed - asker.answered, NIGHTLY_BUDGET) if asker.failures else 0
        for part in answered:
            agenda = agenda.without(part)
        journal.left = len(replace(agenda, rulings=()))
        return _report(model, asker, budget, answered, left=journal.left)


def _report(model: Model, asker: Asker, budget: int, answered: Sequence[Agenda], left: int) -> Sent:
    asker.warn_of_failures()
    return Sent(
        _name_of(model),
        prompts=asker.prompts,
        failed=len(asker.failures),
        characters=asker.characters,
        budget=budget,
        audited=len({entry for part in answered for entry in part.audited}),
        mined=sum(len(part.logs) for part in answered),
        reviewed=sum(len(part.rulings) for part in answered),
        taught=sum(len(part.lessons) for part in answered),
        left=left,
    )


def _put(asker: Asker, consultation: Consultation, agenda: Agenda, budget: int) -> Iterator[Agenda]:
    """The parts of `agenda` that were answered. Each is saved at once, since it has been paid for."""
    if not agenda:
        return
    briefer = consultation.teacher if agenda.lessons else consultation.briefer
    for brief, proposals in asker.ask(briefer, agenda, budget):
        consultation.take(_coverage(brief.covers), proposals)
        if consultation.saves_each_answer:
            consultation.save()
        yield brief.covers


def _to_proofread(drafts: Agenda) -> int:
    return drafts.cost + SMALLEST_SIZE


def _name_of(model: Model) -> str:
    """A program's own function might show a key in its `str`."""
    return str(model) if type(model).__module__.startswith("memgit.") else "the model"


def _coverage(agenda: Agenda) -> Coverage:
    return Coverage(
        read=frozenset(map(log_line_key, agenda.logs)),
        judged=frozenset(entry.id for entry in agenda.audited),
        rulings=frozenset(ruling.id for ruling in agenda.rulings),
        taught=tuple(lesson.key for lesson in agenda.lessons),
    )
