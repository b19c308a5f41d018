"""A model's part in a dream: which model, how much it may be sent, and the report of what it was."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace

from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.consultation import Consultation, Rehearsal
from memgit.dream.dreamer.report import Sent
from memgit.dream.input import DreamInput
from memgit.judge.agenda import Agenda
from memgit.judge.asking import Asker, proposals_in
from memgit.judge.journal import Coverage, Journal, log_line_key
from memgit.judge.models.model import (
    DEFAULT_SIZE,
    FIRST_BUDGET,
    NIGHTLY_BUDGET,
    SMALLEST_SIZE,
    Model,
    ModelError,
)
from memgit.messages import warn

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
class HandedBrief:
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

    def brief(self, consultation: Consultation) -> HandedBrief:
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
        return HandedBrief(brief.text, len(brief.covers), has_more=len(agenda) > len(brief.covers))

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
