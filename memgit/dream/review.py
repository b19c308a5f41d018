"""`memgit review`: opening the waiting dream, and committing the owner's answers to its changes."""

import posixpath
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from memgit.dream.amendments import moved, reworded
from memgit.dream.branch import BRANCH, build_commits
from memgit.dream.change import Change
from memgit.dream.draft import DraftPlan
from memgit.dream.plan import Plan, plan_dream
from memgit.dream.run import dream_branch, write_dream
from memgit.dream.saved import load_changes, replan
from memgit.dream.verify import objection
from memgit.errors import InputError, ServiceError
from memgit.memory.refusals import Refusal
from memgit.repo.branches import fast_forward, has_foreign_commits, move_branch
from memgit.repo.commits import signed_if_wanted
from memgit.repo.repository import Repository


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
    draft = DraftPlan.start(plan.inputs)
    for change in made.values():
        draft.add(change)
    for change in (change for change in taken if change.id not in made):
        revised = _revised(plan, change, answers)
        if problem := objection(plan.inputs, draft, revised):
            raise InputError(f"Change {change.id} cannot be made like that: {problem}. Nothing was applied.")
        draft.add(revised)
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


_BLOCK = 4096
_SPARE_BYTES = 1 << 20


@dataclass(frozen=True)
class Reviewed:
    commit: str | None
    accepted: tuple[Change, ...]
    refused: tuple[Change, ...]
    undecided: tuple[Change, ...]
    refused_files: tuple[str, ...] = ()

    def describe(self) -> Iterator[str]:
        outcome = {"accepted": self.accepted, "refused": self.refused, "undecided": self.undecided}
        yield ", ".join(f"{len(changes)} {name}" for name, changes in outcome.items()) + "."
        for path in self.refused_files:
            yield f"Dreams now leave {path} alone. `memgit refusals --withdraw` takes that back."
        if self.commit:
            yield "Committed on your branch. `memgit restore` brings back what was removed."

    def as_json(self) -> dict[str, object]:
        return {
            "commit": self.commit,
            "accepted": [change.id for change in self.accepted],
            "refused": [change.id for change in self.refused],
            "undecided": [change.id for change in self.undecided],
            "refused_files": list(self.refused_files),
        }


def open_review(repository: Repository) -> Plan:
    """The last dream as it applies to HEAD or, if none is waiting, a new one that asks no model."""
    if repository.operation_in_progress:
        raise InputError(
            f"A {repository.operation_in_progress} is in progress. Finish or abort it, then review."
        )
    tip = repository.find(f"refs/heads/{BRANCH}")
    saved = load_changes(repository, tip) if tip else None
    if not saved or not repository.find(saved[0]):
        return plan_dream(repository)
    return replan(repository, "HEAD", *saved)


def require_committed(plan: Plan, changes: Collection[Change]) -> None:
    """Applying would mix with uncommitted edits to the same files."""
    paths = [f":(literal){path}" for path in plan.files(list(changes))]
    if dirty := plan.memory.repository.uncommitted(paths) if paths else []:
        raise InputError(f"{', '.join(dirty)} has uncommitted changes. Commit them, then review again.")


def apply_answers(plan: Plan, answers: Answers) -> Reviewed:
    """Commit on the checked-out branch. The inbox is folded along with any accepted change."""
    accepted, barred = accepted_changes(plan, answers), answers.barred_files
    rest = [change for change in plan.reviewable if change.id not in answers.taken]
    if accepted:
        accepted += [change for change in rest if change.op == "count" and change.id not in answers.refuse]
    refused = [c for c in rest if c.op != "count" and (c.id in answers.refuse or c.files & barred)]
    undecided = [change for change in rest if change not in accepted and change not in refused]
    # What falls with its file gets no refusal of its own, so that withdrawing the file's brings it back.
    refusals = [change.refusal(plan.memory.today) for change in refused if change.id in answers.refuse]
    refusals += [Refusal.of_file(path, plan.memory.today) for path in sorted(barred)]
    repository = plan.memory.repository
    require_committed(plan, accepted)
    with dream_branch(repository) as old:
        tip = build_commits(plan, accepted, refusals)
        if tip:
            _require_room(plan, accepted, refusals)
            tip = signed_if_wanted(repository, plan.base, tip)
            fast_forward(repository, tip)
            if old and not has_foreign_commits(repository, tip, old):
                move_branch(repository, BRANCH, None, old)
    if tip and undecided:
        write_dream(replan(repository, "HEAD", plan.base, undecided))
    return Reviewed(tip, tuple(accepted), tuple(refused), tuple(undecided), tuple(sorted(barred)))


def _require_room(plan: Plan, accepted: Sequence[Change], refusals: Sequence[Refusal]) -> None:
    """Git writes a checkout file by file, so a disk that filled up would leave it half done."""
    repository, sizes = plan.memory.repository, [len(data or b"") for data in plan.files(accepted).values()]
    index = repository.git_dir / "index"
    needed = sum(sizes) + (len(sizes) + len(refusals)) * _BLOCK + index.stat().st_size + _SPARE_BYTES
    if shutil.disk_usage(repository.root).free < needed:
        raise ServiceError(
            f"The disk of {repository.root} is nearly full, so nothing was applied. "
            f"Free {needed // 1024:,} KB, then review again."
        )
