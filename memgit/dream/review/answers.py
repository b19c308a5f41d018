"""What the owner says about a dream, and the changes that follow from it."""

import posixpath
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from memgit.dream.change import Change
from memgit.dream.night import Night
from memgit.dream.plan import Plan
from memgit.dream.review.moving import moved
from memgit.dream.review.rewording import reworded
from memgit.dream.verify import objection
from memgit.errors import InputError


@dataclass(frozen=True)
class Answers:
    """Changes go by their ids. To reword or move one is to accept it."""

    accept: Collection[str] = ()
    refuse: Collection[str] = ()
    reword: Mapping[str, str] = field(default_factory=dict)
    move: Mapping[str, str] = field(default_factory=dict)
    """Each place is a file, or `FILE#HEADING`."""
    never: Collection[str] = ()
    """Files that no dream is to edit or promote from."""

    def __bool__(self) -> bool:
        return bool(self.taken or self.refuse or self.never)

    @property
    def taken(self) -> set[str]:
        return {*self.accept, *self.reword, *self.move}

    @property
    def barred_files(self) -> set[str]:
        return {posixpath.normpath(path) for path in self.never}


def accepted_changes(plan: Plan, answers: Answers) -> list[Change]:
    """The changes that are taken, as the owner revised them. Raises InputError unless all can be made."""
    _require_consistent(plan, answers)
    taken = [change for change in plan.reviewable if change.id in answers.taken]
    made = {change.id: change for change in taken if change.id not in {*answers.reword, *answers.move}}
    night = Night(plan.memory, plan.night.refusals, plan.night.statements.values(), plan.night.uncommitted)
    for change in made.values():
        night.accept(change)
    for change in (change for change in taken if change.id not in made):
        revised = _revised(plan, change, answers)
        if problem := objection(night, revised):
            raise InputError(f"Change {change.id} cannot be made like that: {problem}. Nothing was applied.")
        night.accept(revised)
        made[change.id] = revised
    return [made[change.id] for change in taken]


def _revised(plan: Plan, change: Change, answers: Answers) -> Change:
    revised = reworded(change, answers.reword[change.id]) if change.id in answers.reword else change
    return moved(plan, revised, answers.move[change.id]) if change.id in answers.move else revised


def _require_consistent(plan: Plan, answers: Answers) -> None:
    if unknown := sorted({*answers.taken, *answers.refuse} - {change.id for change in plan.reviewable}):
        raise InputError(f"The dream has no change {unknown[0]}. `memgit review --list` shows its changes.")
    if both := sorted(answers.taken.intersection(answers.refuse)):
        raise InputError(f"Change {both[0]} is both accepted and refused. Give it once.")
    files = {*plan.memory.documents, *(s.path for change in plan.reviewable for s in change.splices)}
    if unknown := sorted(answers.barred_files - files):
        raise InputError(
            f"{unknown[0]} is no committed memory file. Give its path from the repository's top."
        )
