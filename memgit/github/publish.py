"""`memgit dream --pr`: keeping the one rolling pull request up to date.

A run reads what GitHub holds, decides what the branch should offer, and publishes that. It keeps no state
of its own, so one that is killed, or loses a race, is made good by starting again.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from memgit import markup
from memgit.dream.branch import BRANCH, Dream
from memgit.dream.change import Change
from memgit.dream.draft import DraftPlan
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.input import DreamInput, read_input
from memgit.dream.plan import Plan, moved_onto, plan_dream
from memgit.errors import GitError
from memgit.github.body import TITLE_PREFIX, Body, title
from memgit.github.checklist import (
    Checkbox,
    SuggestionBoxes,
    unrecorded_refusals,
    with_end_marker,
    with_notice,
    with_suggestions_taken,
)
from memgit.github.client import GitHub, PullRequest, connect
from memgit.github.state import Offer, RemoteState
from memgit.github.transport import DuplicateError, GitHubError, is_pull_event
from memgit.github.undo import propose_undoing
from memgit.judge.journal import shared_journal
from memgit.memory.memory import Memory
from memgit.memory.records import Event
from memgit.memory.refusals import Refusal, read_refusals
from memgit.memory.snapshot import Revision
from memgit.messages import warn
from memgit.repo.commits import commits_to_sign, is_committed_by_memgit, signed_if_wanted
from memgit.repo.objects import tree_of
from memgit.repo.remote import BranchMovedError, Remote
from memgit.repo.repository import Repository

Outcome = Literal["opened", "updated", "unchanged", "closed", "paused", "waiting", "quiet", "dry-run"]

_COUNTS_WAIT_DAYS = 7
"""Citation counts alone are worth a pull request only when the oldest is this old."""

_NEWS: dict[Outcome, str] = {
    "opened": "Opened {url}",
    "updated": "Updated {url}",
    "unchanged": "Nothing new for {url}",
    "closed": "Nothing is left to change, so memgit closed {url}",
    "paused": f"Left {BRANCH} as it is.",
    "waiting": f"Only counts have changed. They wait until they are {_COUNTS_WAIT_DAYS} days old.",
    "quiet": "Nothing to change.",
    "dry-run": "Nothing was pushed. Run without --dry-run to open or update the pull request.",
}

_MOST_ATTEMPTS = 4
_ROOM = markup.BODY_LIMIT - 1_000  # The rest is for the end marker and a notice of pause.
_PAUSED = (
    f"**Updates are paused**, because someone other than memgit committed to `{BRANCH}` and memgit never "
    "overwrites a person's work. Unticking does not change the branch meanwhile. To resume, merge this pull "
    "request, or delete the branch, which closes it and refuses nothing."
)
_NOTHING_LEFT = "memgit closed this, because the memory no longer needs these changes. Nothing was refused."


@dataclass(frozen=True)
class PublishOptions:
    """The options of `dream --pr`."""

    limit: int | None = None
    statements: Sequence[Event] = ()
    dry_run: bool = False
    dreamer: Dreamer = field(default_factory=Dreamer)
    sign_commits: bool = False
    """Whether GitHub is to make the commits, and so sign them."""


@dataclass(frozen=True)
class Published:
    """How a run of `dream --pr` ended."""

    status: Outcome
    dream: Dream
    pull: PullRequest | None = None
    text: str = ""
    """memgit's part of the body."""

    @property
    def news(self) -> str:
        """One sentence that tells the user the outcome."""
        return _NEWS[self.status].format(url=self.pull.url if self.pull else "")

    def as_json(self) -> dict[str, Any]:
        pull = self.pull and {"number": self.pull.number, "url": self.pull.url}
        return self.dream.as_json() | {"status": self.status, "pull_request": pull}


class _ConcurrentEditError(GitHubError):
    """The pull request is no longer as it was read."""


def publish_dream(repository: Repository, options: PublishOptions) -> Published:
    """Bring the pull request up to date with its base branch and with what people said in it.

    In a workflow that a pull request started, it only makes the branch follow the boxes.
    """
    with connect(repository) as (remote, github), shared_journal(remote, dry_run=options.dry_run):
        for _ in range(_MOST_ATTEMPTS - 1):
            try:
                return _Attempt(RemoteState.read(remote, github), options).run()
            except (BranchMovedError, DuplicateError, _ConcurrentEditError):
                warn("The branch or its pull request changed during this run, so it starts again.")
        return _Attempt(RemoteState.read(remote, github), options).run()


class _Attempt:
    """One attempt to publish, from one reading of GitHub."""

    def __init__(self, state: RemoteState, options: PublishOptions) -> None:
        self._state, self._options = state, options
        self._github, self._pull = state.github, state.pull
        self._repository = state.remote.repository
        self._suggestions = SuggestionBoxes(state.pulls)

    def run(self) -> Published:
        checklist, offer = self._state.checklist, self._state.offer
        if self._state.is_taken_over():
            return self._pause()
        if not is_pull_event():
            plan, refusals = self._dream(self._options.dreamer)
            return self._publish(plan, refusals, checklist.unticked)
        if not checklist.boxes:
            return Published("quiet", Dream(BRANCH, None, ()))
        if offer:
            return self._follow_boxes(offer)
        # The remote has lost the offer, so dream without a model and keep only what has a box.
        plan, refusals = self._dream(Dreamer())
        return self._publish(_only(plan, checklist.boxes), refusals, checklist.unticked)

    def _dream(self, dreamer: Dreamer) -> tuple[Plan, list[Refusal]]:
        """Plan a new dream on the base branch. Also gives the refusals that its branch must record."""
        state, options = self._state, self._options
        stored = read_refusals(Revision(self._repository, state.base))
        unrecorded = unrecorded_refusals(self._github, state.pulls, stored)
        refusals = [found.refusal for found in unrecorded]
        plan = plan_dream(
            self._repository,
            state.base,
            limit=options.limit,
            refusals=refusals,
            statements=options.statements,
            first=[partial(propose_undoing, state, unrecorded), self._ticked_suggestions],
            extra=[self._still_in_review],
            dreamer=dreamer,
        )
        return self._suggestions.applied_to(_without(plan, state.checklist.unticked)), refusals

    def _ticked_suggestions(self, inputs: DreamInput, _: DraftPlan) -> Iterator[Change]:
        """Propose the ticked suggestions as they read when they were ticked, whatever a model says now."""
        ticked = self._suggestions.ticked
        for pull in dict.fromkeys(ticked.values()):
            if offer := self._state.offer_in(pull):
                taken = [change for change in offer.all_changes if ticked.get(change.id) == pull]
                yield from moved_onto(inputs.memory, offer.base, taken)

    def _still_in_review(self, inputs: DreamInput, _: DraftPlan) -> Iterator[Change]:
        """Propose the open pull request's suggestions and model's changes again.

        A model may not say the same twice, and what awaits review should not come and go.
        """
        if self._pull and (offer := self._state.offer):
            waiting = [change for change in offer.all_changes if change.by_model or change.suggested]
            yield from moved_onto(inputs.memory, offer.base, waiting)

    def _follow_boxes(self, offer: Offer) -> Published:
        """Publish the offer again on its own base, less the unticked changes, plus the ticked ones."""
        assert self._state.tip
        boxes, unticked = self._state.checklist.boxes, self._state.checklist.unticked
        refused = [box for box in boxes if box in unticked or box.refusal.id in offer.refusals]
        recorded = read_refusals(Revision(self._repository, self._state.tip))
        refusals = {refusal.id: refusal for refusal in recorded if refusal.id in offer.refusals}
        refusals |= {box.refusal.id: box.refusal for box in refused if box.refusal.op != "count"}
        inputs = read_input(self._repository, offer.base)
        plan = Plan(inputs, offer.changes, has_more=offer.has_more, suggestions=offer.suggestions)
        plan = with_suggestions_taken(_without(plan, refused), self._suggestions.ticked)
        return self._publish(plan, list(refusals.values()), refused)

    def _publish(self, plan: Plan, refusals: list[Refusal], refused: Sequence[Checkbox]) -> Published:
        """Push `plan`, and open or update its pull request, if anything in it is worth one."""
        # Earlier pull requests' refusals can wait for the next change, but this one's must be mergeable.
        has_refused = {box.refusal.id for box in refused} & {refusal.id for refusal in refusals}
        if not (has_refused or plan.suggestions or any(_is_due(change, plan) for change in plan.changes)):
            return self._offer_nothing(plan)
        if self._options.dry_run:
            return Published("dry-run", Dream.of(plan), self._pull)
        plan, offer, tip, text = self._compose(plan, refusals, refused)
        state = self._state
        if tip != state.tip or (self._options.sign_commits and is_committed_by_memgit(self._repository, tip)):
            tip = self._signed(offer.base, tip)
            state.remote.push(tip, BRANCH, expected=state.tip)
        state.offers.save(tip, offer)
        pull = self._write_pull(title(offer), text, tip)
        is_unchanged = (tip, offer) == (state.tip, state.offer)
        status: Outcome = "opened" if not self._pull else "unchanged" if is_unchanged else "updated"
        return Published(status, Dream.of(plan, tip), pull, text)

    def _write_pull(self, heading: str, text: str, tip: str) -> PullRequest:
        """Open the pull request if none is open, and update its body. A title that a person gave it stays."""
        state, pull = self._state, self._pull
        if not pull:
            body = with_end_marker(text, tip, None, "")
            pull = self._github.open_pull(title=heading, body=body, head=BRANCH, base=state.base_branch)
        fields = {"title": heading} if pull.title.startswith(TITLE_PREFIX) else {}
        self._edit(pull, body=with_end_marker(text, tip, pull.author, state.checklist.appendix), **fields)
        return pull

    def _signed(self, base: str, tip: str) -> str:
        if self._options.sign_commits:
            return _signed_by_github(self._state.remote, self._github, base, tip)
        return signed_if_wanted(self._repository, base, tip)

    def _compose(
        self, plan: Plan, refusals: list[Refusal], refused: Sequence[Checkbox]
    ) -> tuple[Plan, Offer, str, str]:
        """As much of `plan` as the body has room for, with its offer, commit and text."""
        state, room = self._state, _ROOM - markup.size(self._state.checklist.appendix)
        while True:
            offer = Offer.of(plan, refusals)
            if state.offer and state.tip and offer.has_same_branch_as(state.offer):
                offer, tip = replace(state.offer, suggestions=offer.suggestions), state.tip
                plan = replace(plan, changes=offer.changes, has_more=offer.has_more)
            else:
                tip = offer.commit(plan, refusals)
            before, after = (Memory(Revision(self._repository, commit)) for commit in (offer.base, tip))
            text = Body(self._github.settings, offer, before, after, refused).text(room)
            if markup.size(text) <= room:
                return plan, offer, tip, text
            plan = _shortened(plan, max(room, 0) / markup.size(text))

    def _offer_nothing(self, plan: Plan) -> Published:
        """End a run that has nothing worth offering, and close memgit's pull request if one is open."""
        dream = replace(Dream.of(plan), changes=())
        if not (self._pull and self._state.checklist.commit) or self._options.dry_run:
            return Published("waiting" if plan.changes else "quiet", dream)
        # The boxes go, so that closing it, perhaps with a person's token, refuses nothing.
        body = f"{_NOTHING_LEFT}\n\n{self._state.checklist.appendix}".strip()
        self._edit(self._pull, body=body, state="closed")
        return Published("closed", dream, self._pull)

    def _pause(self) -> Published:
        """Leave a branch that holds a person's commit alone, and say so in its pull request."""
        warn(
            "The dream is paused: %s has a commit that is not memgit's. Merge it, or delete the branch.",
            BRANCH,
        )
        pull = self._pull or next(reversed(self._state.pulls), None)
        if pull and not self._options.dry_run:
            self._edit(pull, body=with_notice(pull, _PAUSED))
        return Published("paused", Dream(BRANCH, None, ()), self._pull, _PAUSED)

    def _edit(self, pull: PullRequest, **fields: str) -> None:
        """Set the fields of `pull` if they differ. Raises if someone has edited it since it was read."""
        if all(getattr(pull, name, "").strip() == value for name, value in fields.items()):
            return
        # GitHub has no conditional edit, so look again: a box may have been unticked while we dreamt.
        listed = self._github.pulls_from(BRANCH, "open" if pull.is_open else "closed")
        if (pull.number, pull.body) not in [(other.number, other.body) for other in listed]:
            raise _ConcurrentEditError(
                f"Pull request {pull.number} keeps being edited. Run this again later."
            )
        self._github.edit_pull(pull.number, **fields)


def _without(plan: Plan, refused: Sequence[Checkbox]) -> Plan:
    """`plan` without the changes of the `refused` boxes."""
    names = {box.name for box in refused}
    return replace(plan, changes=tuple(c for c in plan.changes if not {c.id, c.op} & names))


def _only(plan: Plan, boxes: Sequence[Checkbox]) -> Plan:
    """`plan` with only the changes and suggestions that have one of `boxes`."""
    names = {box.name for box in boxes}
    changes = tuple(change for change in plan.changes if {change.id, change.op} & names)
    return replace(plan, changes=changes).offering(c for c in plan.suggestions if c.id in names)


def _shortened(plan: Plan, share: float) -> Plan:
    """`plan` cut to about `share` of its boxes. Suggestions go first, then the least sure changes."""
    boxes = len(plan.changes) + len(plan.suggestions)
    if boxes <= 1:
        raise GitHubError("The pull request's body is full. Merge or close it, then run this again.")
    fitting = max(1, int(boxes * share))
    if fitting >= len(plan.changes):
        return plan.offering(plan.suggestions[: fitting - len(plan.changes)])
    kept = sorted(plan.changes, key=lambda change: (not change.suggested, -change.confidence))[:fitting]
    return replace(plan.offering(()), changes=tuple(c for c in plan.changes if c in kept), has_more=True)


def _is_due(change: Change, plan: Plan) -> bool:
    """Whether `change` is worth a pull request now. Only recent counts are not."""
    today = plan.memory.today
    return change.op != "count" or (today - (change.evidence_day or today)).days >= _COUNTS_WAIT_DAYS


def _signed_by_github(remote: Remote, github: GitHub, base: str, tip: str) -> str:
    """Have GitHub make and sign the commits from `base` to `tip` anew, fetch them, and return their tip.

    The files travel by git, under a ref that is no branch, so each commit takes only one request.
    """
    repository, ref = remote.repository, f"refs/memgit/signing/{tip}"
    remote.overwrite_ref(ref, tip)
    try:
        parent, is_verified = base, True
        for commit in commits_to_sign(repository, base, tip):
            parent, is_verified = github.create_commit(commit.tree, parent, commit.message)
        github.move_ref(ref, parent)
        if remote.fetch_ref(ref) != parent or tree_of(repository, parent) != tree_of(repository, tip):
            raise GitHubError("GitHub's commits are not the dream's, so nothing was offered. Run this again.")
    finally:
        with suppress(GitError):
            remote.delete_ref(ref)
    if not is_verified:
        warn("GitHub did not sign the commits. It signs for a workflow's or an app's token, not a person's.")
    return parent
