"""What the boxes of this and earlier pull requests say about suggestions."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from memgit.dream.change import OPS
from memgit.dream.plan import Plan
from memgit.github.ballot import Ballot, Box, Role
from memgit.github.client import PullRequest
from memgit.memory.refusals import Refusals


class SuggestionBoxes:
    def __init__(self, pulls: Iterable[PullRequest]) -> None:
        """`pulls` come oldest first. The last box of a suggestion counts."""
        latest = {box.refusal.id: (box, pull) for pull in pulls for box in Ballot.of(pull).boxes}
        boxes = [(box, pull) for box, pull in latest.values() if box.role != Role.CHANGE]
        self.ticked = {box.refusal.id: pull for box, pull in boxes if _awaits_merging(box, pull)}
        """The pull request in which each was ticked, for those that no merge has made yet."""
        self._open = {box.refusal.id for box, pull in boxes if pull.is_open}
        self._passed_over = Refusals(box.refusal for box, pull in boxes if not pull.is_open)

    def applied_to(self, plan: Plan) -> Plan:
        """Makes the ticked ones, keeps the open pull request's, and adds those that no earlier one held."""
        plan = taking(plan, self.ticked)
        kept = [change for change in plan.all_suggestions if change.id in self._open]
        new = [
            change
            for change in plan.all_suggestions
            if change.id not in self._open and not change.is_refused_by(self._passed_over)
        ]
        return plan.offering([*kept, *new])


def taking(plan: Plan, ids: Collection[str]) -> Plan:
    """`plan`, with exactly those of its suggestions among its changes."""
    offered = plan.reviewable
    made = [change for change in offered if not change.suggested or change.id in ids]
    return replace(
        plan,
        changes=tuple(sorted(made, key=lambda change: OPS.index(change.op))),
        suggestions=tuple(change for change in offered if change not in made),
        held_back=(),
    )


def _awaits_merging(box: Box, pull: PullRequest) -> bool:
    return box.is_ticked and not (pull.is_merged and box.role == Role.TAKEN)
