"""What people have said no to on GitHub, and the repository does not record yet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta

from memgit.github.ballot import Ballot, Box, Role, was_paused
from memgit.github.client import GitHub, PullRequest
from memgit.memory.refusals import Refusal
from memgit.notices import warn

# Each of these makes GitHub close a pull request at once, in the name of whoever did it.
_CLOSING_EVENTS = ("head_ref_deleted", "base_ref_deleted", "head_ref_force_pushed")
_AT_ONCE = timedelta(seconds=2)


@dataclass(frozen=True)
class Verdict:
    refusal: Refusal
    pull: PullRequest


def unrecorded(github: GitHub, pulls: Sequence[PullRequest], stored: Iterable[Refusal]) -> list[Verdict]:
    """Each unticked change, and each ticked box of a pull request that was turned down. Never a count."""
    settled = {refusal.id: refusal.withdrawn or refusal.day for refusal in stored}
    merged_in = {
        b.refusal.id: p.number for p in pulls if p.is_merged for b in Ballot.of(p).boxes if b.is_ticked
    }

    def is_news(box: Box, pull: PullRequest) -> bool:
        refusal = box.refusal
        is_settled = refusal.id in settled and settled[refusal.id] >= refusal.day
        return not (refusal.op == "count" or is_settled or merged_in.get(refusal.id, 0) > pull.number)

    def refused_in(pull: PullRequest) -> Iterator[Box]:
        boxes = [box for box in Ballot.of(pull).boxes if is_news(box, pull)]
        refuses_all = any(box.is_ticked for box in boxes) and _was_turned_down(github, pull)
        return (box for box in boxes if (refuses_all if box.is_ticked else _says_no(box, pull)))

    latest = {box.refusal.id: Verdict(box.refusal, pull) for pull in pulls for box in refused_in(pull)}
    return list(latest.values())


def _says_no(unticked: Box, pull: PullRequest) -> bool:
    """Leaving a suggestion refuses nothing, unless a merge made it all the same and it must be undone."""
    return unticked.role == Role.CHANGE or (unticked.role == Role.TAKEN and pull.is_merged)


def _was_turned_down(github: GitHub, pull: PullRequest) -> bool:
    """Whether a person surely closed it to say no. A refusal lasts, so any doubt means that they did not."""
    if pull.is_open or pull.is_merged or was_paused(pull):
        return False
    if not (closer := github.closer(pull.number)):
        warn(
            "GitHub does not say who closed pull request %d, so its changes do not count as refused. "
            "Grant the token `issues: read`, or untick the changes that you do not want.",
            pull.number,
        )
        return False
    return not closer.is_bot and not _closed_with_its_branch(github, pull)


def _closed_with_its_branch(github: GitHub, pull: PullRequest) -> bool:
    events = github.events(pull.number)
    closings = [event.at for event in events if event.name == "closed"]
    return bool(closings) and any(
        event.name in _CLOSING_EVENTS and abs(event.at - max(closings)) <= _AT_ONCE for event in events
    )
