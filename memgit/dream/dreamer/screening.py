"""Keeping those of a model's proposals that pass and fit together, and saying why the rest are dropped."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from memgit.dream.change import Change, Dropped
from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.changes import Promoter, edit_as_change, evidence_of, require_promotable
from memgit.dream.input import DreamInput
from memgit.dream.removal import emptied_headings
from memgit.dream.verify import objection
from memgit.judge.proposal import LocatedProposal, Proposal, UnsoundError, locate
from memgit.language.secrets import redact
from memgit.memory.entry import Entry
from memgit.messages import one_line

_LONGEST_SHOWN = 200


class Screening:
    """The proposals that have passed, and the reasons for those that have not.

    One that has been `waiting` since an earlier dream is dropped in silence, since most were merged.
    """

    def __init__(self, inputs: DreamInput, draft: DraftPlan, waiting: Iterable[Proposal]) -> None:
        self._inputs, self._draft = inputs, draft
        self.dropped: list[Dropped] = []
        self._edits: dict[LocatedProposal, Change] = {}
        self._promotions: dict[tuple[Entry, ...], LocatedProposal] = {}
        """By their first evidence."""
        self._new_sources: set[tuple[Entry, ...]] = set()
        for proposal in waiting:
            with suppress(UnsoundError):
                self._admit(locate(inputs.memory, proposal, inputs.code))

    @property
    def waiting(self) -> list[Proposal]:
        """The proposals to bring back in later dreams, until they are merged or refused."""
        return [located.proposal for located in (*self._edits, *self._promotions.values())]

    def add(self, proposal: Proposal, shown: Collection[str] = ()) -> tuple[LocatedProposal, Change] | None:
        """Take in a new proposal, which may replace a change whose id it was `shown`.

        Returns it with its change, if it is an edit that passes.
        """
        try:
            located = locate(self._inputs.memory, proposal, self._inputs.code)
            located = self._with_rest_of_section(located)
            self._admit(located, shown)
        except UnsoundError as error:
            self.drop(proposal, error)
            return None
        self._new_sources.add(located.evidence[:1])
        return (located, self._edits[located]) if located in self._edits else None

    def drop(self, proposal: Proposal | None, error: UnsoundError) -> None:
        """Note for the owner why a proposal is not used. `proposal` is None if it could not be read."""
        named = (*proposal.entries, *proposal.evidence) if proposal else ()
        path, line = (_safe_to_show(named[0].path), named[0].line or None) if named else ("memory", None)
        op = proposal.op if proposal else "change"
        self.dropped.append(Dropped(op, path, _safe_to_show(str(error)), line))

    def note_veto(self, change: Change, reason: str) -> None:
        why = _safe_to_show(f"the model vetoed it ({reason.rstrip('.')})")
        subject = change.evidence[0] if change.op == "promote" else change.splices[0]
        self.dropped.append(Dropped(change.op, subject.path, why, subject.line))

    def withdraw(self, entry_ids: Iterable[str]) -> None:
        """Forget the edits of those entries."""
        gone = set(entry_ids)
        self._edits = {located: c for located, c in self._edits.items() if gone.isdisjoint(c.subjects)}

    def edits(self) -> Iterable[Change]:
        """The model's edits. They go before the rules': of two mends for a line, the model's knows more."""
        return self._edits.values()

    def promotions(self, inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
        """Propose the model's promotions. This goes after the rules, so as to know what they have added."""
        promoter = Promoter(inputs, draft, [*self._promotions.values()])
        # An open pull request brings its own changes back.
        in_review = {change.evidence for change in draft.changes if change.by_model}
        for source, located in [*self._promotions.items()]:
            if evidence_of(located) in in_review:
                continue
            try:
                change = promoter.promote(located)
                if problem := objection(inputs, draft, change):
                    raise UnsoundError(problem)
                yield change
            except UnsoundError as error:
                del self._promotions[source]
                if source in self._new_sources:
                    self.drop(located.proposal, error)

    def _with_rest_of_section(self, located: LocatedProposal) -> LocatedProposal:
        """Join an expiry with others if together they empty a section, so that its heading can go too."""
        if located.proposal.op != "expire" or not located.entries:
            return located
        sections = {(entry.path, entry.headings) for entry in located.entries}
        others = [
            other
            for other in self._edits
            if other.proposal.op == "expire"
            and any((entry.path, entry.headings) in sections for entry in other.entries)
        ]
        joined = reduce(_joined, [*others, located])
        if not emptied_headings(self._inputs.memory.documents[joined.entries[0].path], joined.entries):
            return located
        if objection(self._inputs, self._draft, edit_as_change(self._inputs, joined)):
            return located
        self._edits = {other: its for other, its in self._edits.items() if other not in others}
        return joined

    def _admit(self, located: LocatedProposal, shown: Collection[str] = ()) -> None:
        """Keep the proposal, in place of any that yield to it. Raises UnsoundError if it does not pass."""
        if located.proposal.op == "promote":
            require_promotable(self._inputs, located)
            # A paragraph may hold several facts, and its promotion is one change.
            source = located.evidence[:1]
            self._promotions[source] = _joined(self._promotions.get(source, located), located)
            return
        change = edit_as_change(self._inputs, located)
        if problem := objection(self._inputs, self._draft, change):
            raise UnsoundError(problem)
        rivals = {other: its for other, its in self._edits.items() if _clash(change, its)}
        staying = [
            its
            for its in rivals.values()
            if its.id not in (change.id, *shown) and not _yields_to(its, change)
        ]
        if any(not set(change.subjects) <= set(its.subjects) for its in staying):
            raise UnsoundError("another change edits the same lines")
        if staying:  # Two briefs showed the line, and each answer mended it.
            return
        self._edits = {other: its for other, its in self._edits.items() if other not in rivals}
        self._edits[located] = change


def _joined(first: LocatedProposal, second: LocatedProposal) -> LocatedProposal:
    """Two proposals of one op as one."""
    quoted = zip(
        first.evidence + second.evidence, first.proposal.evidence + second.proposal.evidence, strict=True
    )
    evidence = dict(quoted)
    named = zip(first.entries + second.entries, first.proposal.entries + second.proposal.entries, strict=True)
    entries = dict(sorted(named, key=lambda pair: pair[0].line))
    proposal = replace(
        first.proposal,
        entries=tuple(entries.values()),
        evidence=tuple(evidence.values()),
        text=tuple(dict.fromkeys(first.proposal.text + second.proposal.text)),
        is_sure=first.proposal.is_sure and second.proposal.is_sure,
    )
    return LocatedProposal(proposal, tuple(entries), tuple(evidence))


def _clash(first: Change, second: Change) -> bool:
    """Whether two changes edit the same lines, or one removes the entry that the other's merge keeps."""
    pairs = ((first, second), (second, first))
    uses = any(one.keeper in other.subjects and one.keeper != other.keeper for one, other in pairs)
    return uses or any(own.overlaps(theirs) for own in first.splices for theirs in second.splices)


def _yields_to(old: Change, new: Change) -> bool:
    """Whether `new` takes the place of `old`: it mends all its lines, on later evidence or more surely."""
    if not (old.evidence_day and new.evidence_day and set(old.subjects) <= set(new.subjects)):
        return False
    return (new.evidence_day, new.confidence) > (old.evidence_day, old.confidence)


def _safe_to_show(text: str) -> str:
    return one_line(redact(text), _LONGEST_SHOWN)
