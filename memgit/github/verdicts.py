"""What people have said no to on GitHub, and the repository does not record yet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from memgit.github.ballot import Ballot, Box, Role
from memgit.github.client import GitHub, PullRequest
from memgit.memory.refusals import Refusal


@dataclass(frozen=True)
class Verdict:
    refusal: Refusal
    pull: PullRequest


def unrecorded(github: GitHub, pulls: Iterable[PullRequest], stored: Iterable[Refusal]) -> list[Verdict]:
    """Each unticked change, and each ticked box of a pull request that a person closed. Never a count."""
    settled = {refusal.id: refusal.withdrawn or refusal.day for refusal in stored}

    def is_news(box: Box) -> bool:
        refusal = box.refusal
        return refusal.op != "count" and (refusal.id not in settled or settled[refusal.id] < refusal.day)

    def refused_in(pull: PullRequest) -> Iterator[Box]:
        boxes = [*filter(is_news, Ballot.of(pull).boxes)]
        is_dismissed = not (pull.is_open or pull.is_merged) and any(box.is_ticked for box in boxes)
        refuses_all = is_dismissed and not github.closed_by_bot(pull.number)
        return (box for box in boxes if (refuses_all if box.is_ticked else _says_no(box, pull)))

    latest = {box.refusal.id: Verdict(box.refusal, pull) for pull in pulls for box in refused_in(pull)}
    return list(latest.values())


def _says_no(unticked: Box, pull: PullRequest) -> bool:
    """Leaving a suggestion refuses nothing, unless a merge made it all the same and it must be undone."""
    return unticked.role == Role.CHANGE or (unticked.role == Role.TAKEN and pull.is_merged)
