"""Planning a dream: read, propose, verify, and keep the surest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from memgit.dream import demote, expire, merge, promote, prune, repair, supersede
from memgit.dream.change import OPS, Change, Dropped
from memgit.dream.count import propose_count
from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.dreamer import Dreamer, OfferedBrief, Sent, Unexamined
from memgit.dream.dreamer.screening import Screening
from memgit.dream.input import DreamInput, read_input
from memgit.dream.quotes import with_quotes
from memgit.dream.render import render
from memgit.dream.verify import objection
from memgit.judge.preload import ReadingProgress, preloading
from memgit.memory.memory import Memory
from memgit.memory.records import Event
from memgit.memory.refusals import Refusal
from memgit.repo.repository import Repository

Proposer = Callable[[DreamInput, DraftPlan], Iterable[Change]]
"""Proposes changes that fit with the draft. It adds none to the draft: the planner does, once they pass."""

# Earlier ones get first claim on an entry. `demote` is last, because it weighs what the others leave.
_RULES: tuple[Proposer, ...] = (
    supersede.propose,
    expire.propose,
    merge.propose,
    repair.propose,
    promote.propose,
)
_LAST_RULES: tuple[Proposer, ...] = (prune.propose, demote.propose)


@dataclass(frozen=True)
class Plan:
    inputs: DreamInput
    changes: tuple[Change, ...]
    dropped: tuple[Dropped, ...] = ()
    has_more: bool = False
    """Whether the limit left changes for another night."""
    suggestions: tuple[Change, ...] = ()
    """Offered and not made, the surest first. Any of them can be made along with any of the changes."""
    held_back: tuple[Change, ...] = ()
    """Suggestions that are past the limit, or were offered before."""
    sent: Sent | None = None
    """What went to a model, if one is in use."""
    unexamined: Unexamined | None = None
    """What no model has looked at, if none is in use."""

    @property
    def memory(self) -> Memory:
        return self.inputs.memory

    @property
    def base(self) -> str:
        assert self.memory.snapshot.commit
        return self.memory.snapshot.commit

    @property
    def all_suggestions(self) -> list[Change]:
        return _surest_first((*self.suggestions, *self.held_back))

    @property
    def reviewable(self) -> list[Change]:
        """Its changes, then all its suggestions."""
        return [*self.changes, *self.all_suggestions]

    def offering(self, due: Iterable[Change]) -> "Plan":
        """The plan with the first of `due` as its suggestions, up to the limit, and the rest held back."""
        chosen, waiting = [*due][: self.inputs.limit], self.all_suggestions
        return replace(
            self,
            suggestions=tuple(change for change in waiting if change in chosen),
            held_back=tuple(change for change in waiting if change not in chosen),
        )

    def files(self, changes: Sequence[Change], refusals: Iterable[Refusal] = ()) -> dict[str, bytes | None]:
        """What any of its changes write, taken together. `refusals` add to the stored ones."""
        refused = self.inputs.refusals.files | {refusal.file for refusal in refusals}
        return render(self.memory, changes, self.inputs.uncommitted | refused)


def plan_dream(
    repository: Repository,
    revision: str = "HEAD",
    *,
    limit: int | None = None,
    refusals: Iterable[Refusal] = (),
    statements: Iterable[Event] = (),
    first: Sequence[Proposer] = (),
    extra: Sequence[Proposer] = (),
    dreamer: Dreamer | None = None,
    watch: Callable[[DreamInput, Sequence[Proposer]], Iterable[Proposer]] = lambda _, proposers: proposers,
    watch_reading: ReadingProgress = iter,
) -> Plan:
    """Read `revision` and plan a dream on it.

    `refusals` and `statements` add to the stored ones, and the `first` and `extra` proposers to the rules.
    """
    inputs = read_input(repository, revision, refusals, statements, limit)
    draft = DraftPlan.start(inputs)
    dreamer = replace(dreamer or Dreamer(), only_teaches=limit == 0)
    with preloading(inputs.memory, watch_reading):
        consultation = dreamer.open(inputs, draft, partial(_rehearse, inputs, draft))
        sent, screening = dreamer.consult(consultation), consultation.screening
        proposers = (*first, _fixed(screening.edits()), *_RULES, *extra, screening.promotions, *_LAST_RULES)
        plan = plan_with(inputs, draft, watch(inputs, proposers))
    if not dreamer.is_trial:
        consultation.close()
    # With a model that works, what the rules would promote waits until it has looked at it.
    held = [*filter(consultation.is_unreviewed_promotion, plan.changes)] if sent and not sent.failed else []
    changes = tuple(change for change in plan.changes if change not in held)
    unexamined = None if dreamer.is_in_use else Unexamined.of(inputs.memory, consultation.journal)
    dropped = (*screening.dropped, *plan.dropped)
    return replace(plan, changes=changes, dropped=dropped, sent=sent, unexamined=unexamined)


def write_brief(repository: Repository, dreamer: Dreamer) -> OfferedBrief:
    """The next brief, for a model that answers in its own time."""
    inputs = read_input(repository, "HEAD")
    draft = DraftPlan.start(inputs)
    with preloading(inputs.memory):
        return dreamer.brief(dreamer.open(inputs, draft, partial(_rehearse, inputs, draft)))


def _rehearse(inputs: DreamInput, draft: DraftPlan, screening: Screening) -> list[Change]:
    """What the dream would hold if no model said anything more, the surest first."""
    trial = DraftPlan(draft.verdicts, draft.questions)
    plan_with(inputs, trial, (_fixed(screening.edits()), *_RULES))
    return _surest_first(trial.changes)


def _fixed(changes: Iterable[Change]) -> Proposer:
    return lambda _inputs, _draft: changes


def plan_with(inputs: DreamInput, draft: DraftPlan, proposers: Iterable[Proposer]) -> Plan:
    """Run the proposers in turn, add what passes the verifier to `draft`, and keep the surest.

    Suggestions are verified last, so that one that waits never stands in the way of a change.
    """
    dropped: list[Dropped] = []
    suggested: list[list[Change]] = []
    limit = inputs.limit
    for proposer in proposers:
        changes = list(proposer(inputs, draft))
        suggested.append([change for change in changes if change.suggested])
        dropped += _admit(inputs, draft, [change for change in changes if not change.suggested], limit + 1)
    for changes in suggested:
        dropped += _admit(inputs, draft, changes, room=len(changes))
    made = _surest_first(change for change in draft.changes if not change.suggested)
    chosen = sorted(made[:limit], key=lambda change: OPS.index(change.op))
    count = propose_count(inputs.memory, inputs.uncommitted, draft.questions)
    suggestions = _surest_first(change for change in draft.changes if change.suggested)
    return Plan(
        inputs,
        changes=(*chosen, *filter(None, [count])),
        dropped=tuple(dropped),
        has_more=draft.has_more or len(made) > limit,
        suggestions=tuple(suggestions[:limit]),
        held_back=tuple(suggestions[limit:]),
    )


def _admit(inputs: DreamInput, draft: DraftPlan, changes: Iterable[Change], room: int) -> list[Dropped]:
    """Add at most `room` changes that pass the verifier to the draft. Returns a model's failed ones."""
    dropped = []
    for change in _surest_first(_fused(changes)):
        if change in draft:
            continue
        if problem := objection(inputs, draft, change):
            dropped += [Dropped(change.op, change.path, problem)] * change.by_model
            continue
        draft.add(with_quotes(inputs, change))
        if not (room := room - 1):
            break
    return dropped


def _fused(changes: Iterable[Change]) -> list[Change]:
    """The changes, with those of one id joined. Copies of an entry in one file share their id."""
    by_id: dict[str, Change] = {}
    for change in changes:
        first = by_id.setdefault(change.id, change)
        overlaps = any(a.overlaps(b) for a in first.splices for b in change.splices)
        if first.before and change.before and not overlaps:
            by_id[change.id] = replace(
                first,
                before=f"{first.before}\n{change.before}",
                splices=first.splices + change.splices,
                evidence=tuple(dict.fromkeys(first.evidence + change.evidence)),
            )
    return list(by_id.values())


def _surest_first(changes: Iterable[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: -change.confidence)
