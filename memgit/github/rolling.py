"""The one rolling pull request: read what GitHub holds, decide what the branch should offer, publish that.

A run keeps no state of its own. One that is killed, or loses a race, is made good by starting again.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from memgit import markup
from memgit.dream.branch import BRANCH
from memgit.dream.change import Change
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.dreamer.sharing import shared_journal
from memgit.dream.night import Night
from memgit.dream.plan import Plan, plan_dream
from memgit.dream.reading import read_night
from memgit.dream.refusals import Refusal, read_refusals
from memgit.dream.run import Dream
from memgit.dream.saved import moved_onto
from memgit.github.ballot import Box, signed, with_notice
from memgit.github.body import TITLE_PREFIX, Body, title
from memgit.github.client import PullRequest
from memgit.github.connection import connect
from memgit.github.offer import Offer
from memgit.github.runner import is_pull_event
from memgit.github.situation import Situation
from memgit.github.transport import DuplicateError, GitHubError
from memgit.github.undo import propose_undoing
from memgit.github.verdicts import unrecorded
from memgit.memory.events import Event
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Revision
from memgit.repo.remote import BranchMovedError
from memgit.repo.repository import Repository

Status = Literal["opened", "updated", "unchanged", "closed", "paused", "waiting", "quiet", "dry-run"]

_ROUNDS = 4
_COUNTS_WAIT_DAYS = 7
_ROOM = markup.BODY_LIMIT - 1_000  # The rest is for the closing mark and a notice of pause.
_PAUSED = (
    f"**Updates are paused**, because someone other than memgit committed to `{BRANCH}` and memgit never "
    "overwrites a person's work. Unticking does not change the branch meanwhile. To resume, merge this pull "
    "request or delete the branch."
)
_NOTHING_LEFT = "memgit closed this, because the memory no longer needs these changes. Nothing was refused."
_NEWS: dict[Status, str] = {
    "opened": "Opened {url}",
    "updated": "Updated {url}",
    "unchanged": "Nothing new for {url}",
    "closed": "Nothing is left to change, so memgit closed {url}",
    "paused": f"Left {BRANCH} as it is.",
    "waiting": f"Only counts have changed. They wait until they are {_COUNTS_WAIT_DAYS} days old.",
    "quiet": "Nothing to change.",
    "dry-run": "Nothing was pushed. Run without --dry-run to open or update the pull request.",
}

logger = logging.getLogger(__name__)


class EditedMeanwhileError(GitHubError):
    """The pull request is no longer as it was read."""


@dataclass(frozen=True)
class Published:
    status: Status
    dream: Dream
    pull: PullRequest | None = None
    text: str = ""
    """memgit's part of the body."""

    @property
    def news(self) -> str:
        return _NEWS[self.status].format(url=self.pull.url if self.pull else "")

    def as_json(self) -> dict[str, Any]:
        pull = self.pull and {"number": self.pull.number, "url": self.pull.url}
        return self.dream.as_json() | {"status": self.status, "pull_request": pull}


@dataclass(frozen=True)
class Wishes:
    limit: int | None = None
    statements: Sequence[Event] = ()
    dry_run: bool = False
    dreamer: Dreamer = field(default_factory=Dreamer)


def publish_dream(repository: Repository, wishes: Wishes) -> Published:
    """Bring the pull request up to date with its base branch and with what people said in it.

    In a workflow that a pull request started, it only takes unticked changes off the branch.
    """
    with connect(repository) as (remote, github), shared_journal(remote, dry_run=wishes.dry_run):
        for _ in range(_ROUNDS - 1):
            try:
                return _Round(Situation.read(remote, github), wishes).run()
            except (BranchMovedError, DuplicateError, EditedMeanwhileError):
                logger.warning("The branch or its pull request changed during this run, so it starts again.")
        return _Round(Situation.read(remote, github), wishes).run()


class _Round:
    def __init__(self, now: Situation, wishes: Wishes) -> None:
        self._now, self._wishes = now, wishes
        self._github, self._repository, self._pull = now.github, now.remote.repository, now.pull

    def run(self) -> Published:
        now = self._now
        if now.is_taken_over():
            return self._pause()
        if not is_pull_event():
            return self._settle(*self._dream(), now.ballot.unticked)
        if not (self._pull and now.offer):
            return Published("quiet", Dream(BRANCH, None, ()))
        refused = [
            box for box in now.ballot.boxes if not box.is_ticked or box.refusal.id in now.offer.refusals
        ]
        return self._settle(*self._remove_from(now.offer, refused), refused)

    def _dream(self) -> tuple[Plan, list[Refusal]]:
        now, wishes = self._now, self._wishes
        verdicts = unrecorded(self._github, now.pulls, read_refusals(Revision(self._repository, now.base)))
        refusals = [verdict.refusal for verdict in verdicts]
        plan = plan_dream(
            self._repository,
            now.base,
            limit=wishes.limit,
            refusals=refusals,
            statements=wishes.statements,
            first=[partial(propose_undoing, now.remote, verdicts)],
            extra=[self._earlier_by_model, wishes.dreamer],
        )
        return _without(plan, now.ballot.unticked), refusals

    def _earlier_by_model(self, night: Night) -> list[Change]:
        """A model may not say the same twice, and what awaits review should not come and go."""
        offer = self._now.offer
        if not (self._pull and offer):
            return []
        return [*moved_onto(night.memory, offer.base, [c for c in offer.changes if c.by_model])]

    def _remove_from(self, offer: Offer, refused: Sequence[Box]) -> tuple[Plan, list[Refusal]]:
        """The branch as it is, on the base that it has, less the unticked changes."""
        assert self._now.tip
        recorded = read_refusals(Revision(self._repository, self._now.tip))
        refusals = {refusal.id: refusal for refusal in recorded if refusal.id in offer.refusals}
        refusals |= {box.refusal.id: box.refusal for box in refused if box.refusal.op != "count"}
        plan = Plan(read_night(self._repository, offer.base), offer.changes, has_more=offer.has_more)
        return _without(plan, refused), list(refusals.values())

    def _settle(self, plan: Plan, refusals: list[Refusal], refused: Sequence[Box]) -> Published:
        # Refusals from earlier pull requests can wait for company; this one's must be able to merge.
        has_refused = {box.refusal.id for box in refused} & {refusal.id for refusal in refusals}
        if not has_refused and not any(_is_due(change, plan) for change in plan.changes):
            return self._rest(plan)
        if self._wishes.dry_run:
            return Published("dry-run", Dream.of(plan), self._pull)
        offer, tip, text = self._compose(plan, refusals, refused)
        is_new = tip != self._now.tip
        if is_new:
            self._now.remote.push(tip, BRANCH, expected=self._now.tip)
        status: Status = "updated" if is_new else "unchanged"
        pull, heading = self._pull, title(offer.changes)
        if not pull:
            body = signed(text, tip, None, "")
            pull = self._github.open_pull(title=heading, body=body, head=BRANCH, base=self._now.base_branch)
            status = "opened"
        fields = {"title": heading} if pull.title.startswith(TITLE_PREFIX) else {}
        self._edit(pull, body=signed(text, tip, pull.author, self._now.ballot.appendix), **fields)
        return Published(status, Dream(BRANCH, tip, offer.changes, plan.dropped, offer.has_more), pull, text)

    def _compose(self, plan: Plan, refusals: list[Refusal], refused: Sequence[Box]) -> tuple[Offer, str, str]:
        """The offer, its commit and its text. A change needs its box, so those that do not fit wait."""
        now, room = self._now, _ROOM - markup.size(self._now.ballot.appendix)
        while True:
            offer = Offer.of(plan, refusals)
            if now.offer and now.tip and offer.repeats(now.offer):
                offer, tip = now.offer, now.tip
            else:
                tip = offer.commit(plan, refusals)
            before, after = (Memory(Revision(self._repository, commit)) for commit in (offer.base, tip))
            text = Body(self._github.settings, offer, before, after, refused).text(room)
            if markup.size(text) <= room:
                return offer, tip, text
            if len(plan.changes) <= 1:
                raise GitHubError("The pull request's body is full. Merge or close it, then run this again.")
            fitting = max(1, len(plan.changes) * max(room, 0) // markup.size(text))
            surest = sorted(plan.changes, key=lambda change: -change.confidence)[:fitting]
            plan = replace(plan, changes=tuple(c for c in plan.changes if c in surest), has_more=True)

    def _rest(self, plan: Plan) -> Published:
        dream = replace(Dream.of(plan), changes=())
        if not (self._pull and self._now.ballot.commit) or self._wishes.dry_run:
            return Published("waiting" if plan.changes else "quiet", dream)
        # The boxes go, so that closing it, perhaps with a person's token, refuses nothing.
        body = f"{_NOTHING_LEFT}\n\n{self._now.ballot.appendix}".strip()
        self._edit(self._pull, body=body, state="closed")
        return Published("closed", dream, self._pull)

    def _pause(self) -> Published:
        logger.warning(
            "The dream is paused: %s has a commit that is not memgit's. Merge it, or delete the branch.",
            BRANCH,
        )
        pull = self._pull or next(reversed(self._now.pulls), None)
        if pull and not self._wishes.dry_run:
            self._edit(pull, body=with_notice(pull.body, _PAUSED))
        return Published("paused", Dream(BRANCH, None, ()), self._pull, _PAUSED)

    def _edit(self, pull: PullRequest, **fields: str) -> None:
        if all(getattr(pull, name, "").strip() == value for name, value in fields.items()):
            return
        # GitHub has no conditional edit, so look again: a box may have been unticked while we dreamt.
        listed = self._github.pulls_from(BRANCH, "open" if pull.is_open else "closed")
        if (pull.number, pull.body) not in [(other.number, other.body) for other in listed]:
            raise EditedMeanwhileError(
                f"Pull request {pull.number} keeps being edited. Run this again later."
            )
        self._github.edit_pull(pull.number, **fields)


def _without(plan: Plan, refused: Sequence[Box]) -> Plan:
    """A count's id changes with every citation, so an unticked count stands for any."""
    names = {"count" if box.refusal.op == "count" else box.refusal.id for box in refused}
    return replace(plan, changes=tuple(c for c in plan.changes if not {c.id, c.op} & names))


def _is_due(change: Change, plan: Plan) -> bool:
    today = plan.memory.today
    return change.op != "count" or (today - (change.evidence_day or today)).days >= _COUNTS_WAIT_DAYS
