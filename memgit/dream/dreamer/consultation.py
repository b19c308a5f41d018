"""One dream's exchange with a model: what it is asked, what it answers, and what is remembered of that."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, takewhile
from operator import eq

from memgit.dream.change import Change
from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.screening import Screening
from memgit.dream.input import DreamInput
from memgit.dream.render import edited_documents
from memgit.judge.agenda import Agenda, ReviewTask, Scheduler, row_length
from memgit.judge.brief import Briefer
from memgit.judge.journal import Coverage, Journal, log_line_key
from memgit.judge.lines import all_lines, is_sendable, sendable_lines
from memgit.judge.models import FIRST_BUDGET, NIGHTLY_BUDGET
from memgit.judge.proposal import LocatedProposal, Proposal, UnsoundError
from memgit.judge.teaching import Teacher, questions_in
from memgit.judge.verdicts import OUTDATING, Outcome, Verdict, Verdicts
from memgit.language.reading import Reading
from memgit.language.secrets import redact
from memgit.language.terms import OldValue
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.messages import one_line, warn

# `prune` and `demote` go by counts and sizes, on which a model has nothing to add.
_REVIEWED_OPS = ("supersede", "expire", "merge", "repair", "promote")
_LONGEST_TEXT = 500
_LONGEST_PASSAGE = 2_000
_MOST_PROPOSALS = 300
_MOST_REVIEWS = 50

Rehearsal = Callable[[Screening], Sequence[Change]]
"""Gives what the dream would hold if no model said anything more, the surest first."""


class Consultation:
    """Sets a model's tasks and takes in its answers, keeping the journal and the verdicts up to date.

    A mend is a `supersede` or an `expire` that the model proposes.
    """

    def __init__(self, inputs: DreamInput, draft: DraftPlan, journal: Journal, rehearse: Rehearsal) -> None:
        self._inputs, self._draft, self.journal, self._rehearse = inputs, draft, journal, rehearse
        self.screening = Screening(inputs, draft, journal.waiting)
        draft.questions.learn(journal.questions)
        self._unfollowed_mends: list[tuple[LocatedProposal, Change, Coverage]] = []
        self._new_mend_ids: set[str] = set()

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
        return Teacher(self._inputs.memory, self._draft.questions.documents)

    def teaching_agenda(self) -> Agenda:
        """The entries and sections for which recall has no questions yet."""
        is_wanted = "teach" not in self._inputs.config.dream.skip
        return self.teacher.agenda(self._draft.questions.taught) if is_wanted else Agenda()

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
        """The lines to audit, the planned changes to review and the logs to mine."""
        due = filter(self._needs_review, self._planned.values())
        reviews = filter(None, (_review_task(self._inputs, change) for change in due))
        return self.scheduler.agenda([*reviews][:_MOST_REVIEWS])

    def take_answer(self, coverage: Coverage, answered: Sequence[object]) -> None:
        """Take in the answer to one brief."""
        if len(answered) > _MOST_PROPOSALS:
            warn("Only the first %d of the model's proposals were read.", _MOST_PROPOSALS)
        proposals = [*filter(None, map(self._parsed, answered[:_MOST_PROPOSALS]))]
        if coverage.taught:
            teaching = (proposal for proposal in proposals if proposal.op == "teach")
            self._draft.questions.learn(questions_in(teaching, coverage.taught))
            return
        self._take_review(coverage, [proposal for proposal in proposals if proposal.op == "veto"])
        for proposal in (proposal for proposal in proposals if proposal.op not in ("veto", "teach")):
            if (passed := self.screening.add(proposal, coverage.reviews)) and proposal.op in OUTDATING:
                self._take_mend(*passed, coverage)
        journal = self.journal
        journal.read |= coverage.read
        journal.judged |= coverage.judged
        journal.leads = {entry: ids for entry, ids in journal.leads.items() if entry not in coverage.judged}

    def proofreading_agenda(self) -> Agenda:
        """This dream's mends, for the model to read again. Those of one passage stand together."""
        mends = [change for change in self.screening.edits() if change.id in self._new_mend_ids]
        mends.sort(key=lambda change: (change.path, change.splices[0].line))
        self._planned.update((change.id, change) for change in mends)
        return Agenda(
            reviews=tuple(filter(None, (_proofreading_task(self._inputs, change) for change in mends)))
        )

    def follow_mends(self) -> bool:
        """Reopen the other lines that tonight's mends may outdate. Returns whether there are any."""
        before = dict(self.journal.leads)
        standing = {subject for change in self.screening.edits() for subject in change.subjects}
        for located, change, coverage in self._unfollowed_mends:
            for entry in (entry for entry in located.entries if entry.id in standing):
                self.scheduler.note_mend(entry, change.after or "", located.evidence, coverage.judged)
        self._unfollowed_mends.clear()
        return self.journal.leads != before

    def is_unreviewed_promotion(self, change: Change) -> bool:
        is_the_rules = change.op == "promote" and not change.by_model
        return is_the_rules and self._needs_review(change) and bool(_review_task(self._inputs, change))

    def save(self) -> None:
        self.journal.waiting = self.screening.waiting
        self.journal.questions = self._draft.questions.pending
        self.journal.save(self._inputs.memory.repository)
        self._draft.verdicts.save(self._inputs.memory.repository)

    def close(self) -> None:
        """Save, without the lines that memory has lost. Those that the dream writes count as judged."""
        inputs, draft, journal = self._inputs, self._draft, self.journal
        if journal == Journal() and not (self.screening.waiting or draft.questions.pending):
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
        """Every line of memory, and those of the code that bear on it."""
        documents = self._inputs.memory.documents.values()
        return [*(line for document in documents for line in all_lines(document)), *self._inputs.code.lines]

    @cached_property
    def _planned(self) -> dict[str, Change]:
        """The changes that the model may veto, by id."""
        return {change.id: change for change in self._rehearse(self.screening)}

    def _needs_review(self, change: Change) -> bool:
        """Whether the change is the rules' and never reviewed, or the model's and has new evidence."""
        if change.by_model:
            return any(subject in self.journal.leads for subject in change.subjects)
        return not self._is_reviewed(change)

    def _parsed(self, data: object) -> Proposal | None:
        """The proposal, or None if it is dropped for its form."""
        try:
            return Proposal.from_data(data)
        except UnsoundError as error:
            self.screening.drop(None, error)
            return None

    def _take_review(self, coverage: Coverage, vetoes: Sequence[Proposal]) -> None:
        """Remember each planned change that the brief showed as upheld, unless the answer vetoes it."""
        vetoed = {change_id: veto for veto in vetoes for change_id in veto.text}
        for change_id in sorted({*coverage.reviews, *vetoed}):
            change, veto = self._planned.get(change_id), vetoed.get(change_id)
            if change and veto:
                self._remember(change, Outcome.VETOED, veto.reason)
                self.screening.withdraw(change.subjects if change.by_model else ())
                self.screening.note_veto(change, veto.reason)
            elif change and not self._is_reviewed(change):
                self._remember(change, Outcome.UPHELD)
            elif veto:
                self.screening.drop(veto, UnsoundError("the dream has no change with that id"))

    def _take_mend(self, located: LocatedProposal, change: Change, coverage: Coverage) -> None:
        """Remember a mend as the verdict on its entries, in place of any earlier one."""
        # A mend in an instruction file is always a suggestion, however sure it is.
        is_instruction = located.entries[0].file_kind == Kind.INSTRUCTION
        is_sure = located.proposal.is_sure and (is_instruction or not change.suggested)
        verdicts = self._draft.verdicts
        for earlier in [verdict for subject in change.subjects for verdict in verdicts.outdating(subject)]:
            verdicts.add(replace(earlier, outcome=Outcome.VETOED, day=self._inputs.today))
        self._remember(change, Outcome.SURE if is_sure else Outcome.LIKELY, change.reason)
        self._unfollowed_mends.append((located, change, coverage))
        self._new_mend_ids.add(change.id)

    def _remember(self, change: Change, outcome: Outcome, reason: str = "") -> None:
        """Add a verdict for each entry that the change edits or promotes, if its evidence has an id."""
        inputs, op = self._inputs, change.op
        if not (evidence := inputs.evidence_id(change)):
            return
        day = change.newest_evidence or inputs.today
        old_value = _old_value(inputs, change) if op == "supersede" and outcome == Outcome.SURE else None
        is_code = change.evidence[0].path not in inputs.memory.documents
        for subject in change.subjects:
            verdict = Verdict(op, subject, evidence, outcome, inputs.today, day, reason, old_value, is_code)
            self._draft.verdicts.add(verdict)

    def _is_reviewed(self, change: Change) -> bool:
        evidence = self._inputs.evidence_id(change)
        return all(self._draft.verdicts.outcome(change.op, subject, evidence) for subject in change.subjects)


def _review_task(inputs: DreamInput, change: Change) -> ReviewTask | None:
    """The change as a model reviews it. None if no model may see it, as for one from a transcript."""
    memory = inputs.memory
    lines = [inputs.line_of(place) for place in change.evidence]
    shown = (*lines, *_edited_lines(inputs, change))
    is_safe = all(line and is_sendable(memory.documents.get(line.path), line) for line in shown)
    if change.op not in _REVIEWED_OPS or not is_safe:
        return None
    texts = [f"{side}: {one_line(text, _LONGEST_TEXT)}" for side, text in _before_and_after(change) if text]
    evidence = ", ".join(f"{place.path}:{place.line}" for place in change.evidence[:3])
    summary = " | ".join(
        [f"{change.op} in {change.path}", *texts, f"why: {change.reason}", f"see: {evidence}"]
    )
    return ReviewTask(change.id, one_line(redact(summary)), tuple(filter(None, lines)))


def _proofreading_task(inputs: DreamInput, change: Change) -> ReviewTask | None:
    """A model's own mend as it proofreads it: within the passage that it must fit."""
    review, edited = _review_task(inputs, change), _edited_lines(inputs, change)
    if not review:
        return None
    outcome = f"makes it: {_before_and_after(change)[1][1]}" if change.after else "removes it"
    document = inputs.memory.documents[change.path]
    passage = (
        *edited,
        *_nearby_lines(document, edited),
        *_lines_with_old_value(document, edited, change.after or ""),
    )
    marks = tuple((line, outcome) for line in edited)
    return review._replace(passage=tuple(dict.fromkeys(passage)), marks=marks)


def _old_value(inputs: DreamInput, change: Change) -> OldValue | None:
    titles = [heading.title for line in _edited_lines(inputs, change)[:1] for heading in line.headings]
    return OldValue.between(change.before or "", change.after or "", "".join(titles[-1:]))


def _edited_lines(inputs: DreamInput, change: Change) -> list[Entry]:
    return [
        line
        for splice in change.splices
        if splice.removes
        for line in all_lines(inputs.memory.documents[splice.path])
        if line.line <= splice.end_line and splice.line <= line.end_line
    ]


def _nearby_lines(document: Document, edited: Sequence[Entry]) -> list[Entry]:
    """The lines in the sections of the `edited` lines, or in long sections the nearest."""
    titles = {line.line for line in edited if line.shape == Shape.HEADING}
    titles |= {line.headings[-1].line for line in edited if line.headings and line.shape != Shape.HEADING}
    section = [
        line
        for line in sendable_lines(document)
        if any(heading.line in titles for heading in line.headings) or not (titles or line.headings)
    ]
    section.sort(key=lambda line: min(abs(line.line - own.line) for own in edited))
    return _lines_within(section, _LONGEST_PASSAGE)


def _lines_with_old_value(document: Document, edited: Sequence[Entry], after: str) -> list[Entry]:
    """The file's other lines that have a name or value which the new text gives up."""
    kept = Reading(after).vocabulary
    words = (word for line in edited for word in Reading(line.text).content.values())
    lost = {word.key for word in words if word.kind and not word.key.isdigit()} - kept if after else set()
    others = (line for line in sendable_lines(document) if lost and line not in edited)
    return _lines_within(
        [line for line in others if lost & Reading(line.text).vocabulary], _LONGEST_PASSAGE // 2
    )


def _lines_within(lines: Sequence[Entry], characters: int) -> list[Entry]:
    """The first of the lines that fit in so many characters."""
    totals = accumulate(map(row_length, lines))
    return [line for line, total in zip(lines, totals, strict=True) if total <= characters]


def _before_and_after(change: Change) -> list[tuple[str, str]]:
    """The change's old and new text, each with its label. Long ones begin near where they differ."""
    before, after = change.before or "", change.after or ""
    shared = sum(takewhile(bool, map(eq, before, after)))
    if len(before) > _LONGEST_TEXT and (start := shared - _LONGEST_TEXT // 4) > 0:
        before, after = f"…{before[start:]}", f"…{after[start:]}"
    return [("removes", before), ("writes", after)]
