"""One night's dealings with a model: what it is asked, what it answers, and what is remembered of that."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from memgit.dream.change import Change
from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.rulings import as_draft, as_ruling, is_reviewed, verdicts_on
from memgit.dream.dreamer.screening import Screening
from memgit.dream.input import DreamInput
from memgit.dream.render import edited_documents
from memgit.judge.agenda import Agenda
from memgit.judge.brief import Briefer
from memgit.judge.caseload import Scheduler
from memgit.judge.journal import Coverage, Journal, log_line_key
from memgit.judge.lines import all_lines
from memgit.judge.models.model import FIRST_BUDGET, NIGHTLY_BUDGET
from memgit.judge.proposal import LocatedProposal, Proposal, UnsoundError
from memgit.judge.teaching import Teacher, questions_in
from memgit.judge.verdicts import OUTDATING, Outcome, Verdicts
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.messages import warn

Rehearsal = Callable[[Screening], Sequence[Change]]
"""Gives what the dream would hold if no model said anything more, the surest first."""

_MOST_PROPOSALS = 300
_MOST_RULINGS = 50


class Consultation:
    def __init__(
        self,
        inputs: DreamInput,
        draft: DraftPlan,
        journal: Journal,
        rehearse: Rehearsal,
        saves_each_answer: bool,
    ) -> None:
        self._inputs, self._draft, self.journal, self._rehearse = inputs, draft, journal, rehearse
        self.saves_each_answer = saves_each_answer
        self.screening = Screening(inputs, draft, journal.waiting)
        draft.syllabus.learn(journal.questions)
        self._mends: list[tuple[LocatedProposal, Change, Coverage]] = []
        self._drafted: set[str] = set()

    @cached_property
    def scheduler(self) -> Scheduler:
        inputs, draft = self._inputs, self._draft
        return Scheduler(
            inputs.memory, self.journal, draft.verdicts, inputs.relations, inputs.refusals.files, inputs.code
        )

    @cached_property
    def briefer(self) -> Briefer:
        return Briefer(self._inputs.memory, self.scheduler)

    @cached_property
    def teacher(self) -> Teacher:
        return Teacher(self._inputs.memory, self._draft.syllabus.documents)

    def lessons(self) -> Agenda:
        """What recall has not been taught."""
        is_wanted = "teach" not in self._inputs.config.dream.skip
        return self.teacher.agenda(self._draft.syllabus.taught) if is_wanted else Agenda()

    def note_news(self) -> None:
        """Find what has come since the last dream with a model, and how much may be sent for it."""
        journal = self.journal
        news = [line for line in self._lines if line.id not in journal.known]
        if not news:
            return
        logs = {line.path for line in news if line.file_kind == Kind.LOG}
        earned = min(FIRST_BUDGET, NIGHTLY_BUDGET * max(len(logs), 1)) if journal.known else FIRST_BUDGET
        self.scheduler.note_news({line.id for line in news})
        journal.owed = max(journal.owed, earned)
        journal.known |= {line.id for line in news}

    def agenda(self) -> Agenda:
        due = filter(self._needs_review, self._planned.values())
        rulings = filter(None, (as_ruling(self._inputs, change) for change in due))
        return self.scheduler.agenda([*rulings][:_MOST_RULINGS])

    def take(self, coverage: Coverage, answered: Sequence[object]) -> None:
        """Take in the answer to one brief."""
        if len(answered) > _MOST_PROPOSALS:
            warn("Only the first %d of the model's proposals were read.", _MOST_PROPOSALS)
        proposals = [*filter(None, map(self._parsed, answered[:_MOST_PROPOSALS]))]
        if coverage.taught:
            self._draft.syllabus.learn(
                questions_in((p for p in proposals if p.op == "teach"), coverage.taught)
            )
            return
        self._take_review(coverage, [proposal for proposal in proposals if proposal.op == "veto"])
        for proposal in (proposal for proposal in proposals if proposal.op not in ("veto", "teach")):
            if (passed := self.screening.add(proposal, coverage.rulings)) and proposal.op in OUTDATING:
                self._take_mend(*passed, coverage)
        journal = self.journal
        journal.read |= coverage.read
        journal.judged |= coverage.judged
        journal.leads = {entry: ids for entry, ids in journal.leads.items() if entry not in coverage.judged}

    def drafts(self) -> Agenda:
        """Tonight's mends, for proofreading. Those of one passage stand together."""
        drafts = [change for change in self.screening.edits() if change.id in self._drafted]
        drafts.sort(key=lambda change: (change.path, change.splices[0].line))
        self._planned.update((change.id, change) for change in drafts)
        return Agenda(rulings=tuple(filter(None, (as_draft(self._inputs, change) for change in drafts))))

    def follow_mends(self) -> bool:
        """Reopen the other lines that tonight's mends may outdate. Returns whether there are any."""
        before = dict(self.journal.leads)
        standing = {subject for change in self.screening.edits() for subject in change.subjects}
        for located, change, coverage in self._mends:
            for entry in (entry for entry in located.entries if entry.id in standing):
                self.scheduler.note_mend(entry, change.after or "", located.evidence, coverage.judged)
        self._mends.clear()
        return self.journal.leads != before

    def is_unreviewed_promotion(self, change: Change) -> bool:
        is_the_rules = change.op == "promote" and not change.by_model
        return is_the_rules and self._needs_review(change) and bool(as_ruling(self._inputs, change))

    def save(self) -> None:
        self.journal.waiting = self.screening.waiting
        self.journal.questions = self._draft.syllabus.pending
        self.journal.save(self._inputs.memory.repository)
        self._draft.verdicts.save(self._inputs.memory.repository)

    def close(self) -> None:
        """Forget the lines that memory has lost. Those that the dream writes count as known and judged."""
        inputs, draft, journal = self._inputs, self._draft, self.journal
        if journal == Journal() and not (self.screening.waiting or draft.syllabus.pending):
            return
        present = {line.id for line in self._lines}
        edited = edited_documents(inputs.memory, draft.changes).values()
        written = {line.id for document in edited for line in all_lines(document)} - present
        journal.read &= set(map(log_line_key, self._lines))
        journal.judged = (journal.judged & present) | written
        journal.known = ((journal.known & present) | written) if journal.known else set()
        journal.leads = {entry: ids for entry, ids in journal.leads.items() if entry in present}
        draft.verdicts = Verdicts(
            v for v in draft.verdicts if v.entry in present and (v.rests_on_code or v.evidence in present)
        )
        self.save()

    @cached_property
    def _lines(self) -> list[Entry]:
        documents = self._inputs.memory.documents.values()
        return [*(line for document in documents for line in all_lines(document)), *self._inputs.code.lines]

    @cached_property
    def _planned(self) -> dict[str, Change]:
        return {change.id: change for change in self._rehearse(self.screening)}

    def _needs_review(self, change: Change) -> bool:
        """A model looks once at what the rules propose, and again at its own mend if there is news."""
        if change.by_model:
            return any(subject in self.journal.leads for subject in change.subjects)
        return not is_reviewed(self._inputs, self._draft.verdicts, change)

    def _parsed(self, data: object) -> Proposal | None:
        try:
            return Proposal.from_data(data)
        except UnsoundError as error:
            self.screening.drop(None, error)
            return None

    def _take_review(self, coverage: Coverage, vetoes: Sequence[Proposal]) -> None:
        vetoed = {change_id: veto for veto in vetoes for change_id in veto.text}
        for change_id in sorted({*coverage.rulings, *vetoed}):
            change, veto = self._planned.get(change_id), vetoed.get(change_id)
            if change and veto:
                self._remember(change, Outcome.VETOED, veto.reason)
                self.screening.withdraw(change.subjects if change.by_model else ())
                self.screening.note_veto(change, veto.reason)
            elif change and not is_reviewed(self._inputs, self._draft.verdicts, change):
                self._remember(change, Outcome.UPHELD)
            elif veto:
                self.screening.drop(veto, UnsoundError("the dream has no change with that id"))

    def _take_mend(self, located: LocatedProposal, change: Change, coverage: Coverage) -> None:
        # A mend in an instruction file is always a suggestion, however sure it is.
        is_instruction = located.entries[0].file_kind == Kind.INSTRUCTION
        is_sure = located.proposal.is_sure and (is_instruction or not change.suggested)
        verdicts = self._draft.verdicts
        for earlier in [verdict for subject in change.subjects for verdict in verdicts.outdating(subject)]:
            verdicts.add(replace(earlier, outcome=Outcome.VETOED, day=self._inputs.today))
        self._remember(change, Outcome.SURE if is_sure else Outcome.LIKELY, change.reason)
        self._mends.append((located, change, coverage))
        self._drafted.add(change.id)

    def _remember(self, change: Change, outcome: Outcome, reason: str = "") -> None:
        for verdict in verdicts_on(self._inputs, change, outcome, reason):
            self._draft.verdicts.add(verdict)
