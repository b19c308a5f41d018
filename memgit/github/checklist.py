"""The checkboxes in a pull request's body, and the refusals and taken suggestions that they stand for."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum
from typing import Self

from memgit import markup
from memgit.dream.change import OPS
from memgit.dream.plan import Plan
from memgit.github.client import Account, GitHub, PullRequest
from memgit.lazy import regex
from memgit.memory.refusals import Refusal, Refusals
from memgit.messages import warn

_BOX = regex(
    r"^\s*[-*+] +\[(?P<tick>[ xX])\] (?P<text>.*) <!-- memgit:(?P<role>change|suggestion|taken) "
    r"(?P<id>\w+) (?P<op>\w+) (?P<day>\d{4}-\d\d-\d\d)(?P<subjects>(?: \w+)*) -->",
    re.MULTILINE,
)
_END = regex(r"^<!-- memgit:dream (?P<commit>[0-9a-f]{40,64})(?: (?P<opener>\S+))? -->", re.MULTILINE)
_NOTICE = regex(r"^> .*\n> .* <!-- memgit:(?:paused|notice) -->\s*", re.MULTILINE)
_QUOTE = regex(r"(`+) ?(.+?) ?\1(?!`)")

# Each of these makes GitHub close a pull request at once, in the name of whoever did it.
_CLOSING_EVENTS = ("head_ref_deleted", "base_ref_deleted", "head_ref_force_pushed")
_SAME_MOMENT = timedelta(seconds=2)


class Role(StrEnum):
    """What a box stood for when memgit last wrote it."""

    CHANGE = "change"
    SUGGESTION = "suggestion"
    """A suggestion that is not on the branch."""
    TAKEN = "taken"
    """A suggestion that is on the branch, because it was ticked."""


@dataclass(frozen=True)
class Checkbox:
    """One change's line in the body. A hidden comment in it holds the refusal that unticking it makes."""

    is_ticked: bool
    text: str
    refusal: Refusal
    role: Role = Role.CHANGE

    @property
    def name(self) -> str:
        """The id of its change, or "count" for any count, since a count's id changes with every citation."""
        return "count" if self.refusal.op == "count" else self.refusal.id

    @property
    def line(self) -> str:
        refusal = self.refusal
        mark = " ".join([refusal.id, refusal.op, str(refusal.day), *refusal.subjects])
        return f"- [{'x' if self.is_ticked else ' '}] {self.text} <!-- memgit:{self.role} {mark} -->"


@dataclass(frozen=True)
class Checklist:
    """The part of a pull request's body that memgit reads back."""

    boxes: tuple[Checkbox, ...] = ()
    commit: str | None = None
    """The tip of the branch that the body describes."""
    appendix: str = ""
    """What people and other bots wrote below memgit's part."""

    @classmethod
    def of(cls, pull: PullRequest) -> Self:
        """Read the body of `pull`. Its boxes count only if memgit wrote them: anyone can paste some in."""
        end = _END.search(pull.body)
        if not end:
            return cls(appendix=_without_notice(pull.body).strip())
        appendix = pull.body[end.end() :].strip()
        if (end["opener"] or "") != _opener_name(pull.author):
            return cls(appendix=appendix)
        boxes = filter(None, map(_parse_checkbox, _BOX.finditer(pull.body[: end.start()])))
        return cls(tuple(boxes), end["commit"], appendix)

    @property
    def unticked(self) -> list[Checkbox]:
        """The boxes of the refused changes. An unticked suggestion is not refused."""
        return [box for box in self.boxes if box.role == Role.CHANGE and not box.is_ticked]


@dataclass(frozen=True)
class PullRefusal:
    """A refusal, and the pull request in which it was made."""

    refusal: Refusal
    pull: PullRequest


class SuggestionBoxes:
    """What `pulls`, oldest first, say about suggestions. The last box of each suggestion counts."""

    def __init__(self, pulls: Iterable[PullRequest]) -> None:
        latest = {box.refusal.id: (box, pull) for pull in pulls for box in Checklist.of(pull).boxes}
        boxes = [(box, pull) for box, pull in latest.values() if box.role != Role.CHANGE]
        self.ticked = {box.refusal.id: pull for box, pull in boxes if _awaits_merging(box, pull)}
        """The pull request in which each suggestion was ticked, by its id, until a merge makes it."""
        self._open = {box.refusal.id for box, pull in boxes if pull.is_open}
        self._passed_over = Refusals(box.refusal for box, pull in boxes if not pull.is_open)

    def applied_to(self, plan: Plan) -> Plan:
        """`plan` with the ticked suggestions made. It offers the open pull request's, and any new ones."""
        plan = with_suggestions_taken(plan, self.ticked)
        kept = [change for change in plan.all_suggestions if change.id in self._open]
        new = [
            change
            for change in plan.all_suggestions
            if change.id not in self._open and not change.is_refused_by(self._passed_over)
        ]
        return plan.offering([*kept, *new])


def unrecorded_refusals(
    github: GitHub, pulls: Sequence[PullRequest], stored: Iterable[Refusal]
) -> list[PullRefusal]:
    """The refusals that people made in `pulls`, and that are not among the `stored` ones.

    Unticking refuses a change, and closing a pull request refuses its ticked ones. A count is never refused.
    """
    recorded = {refusal.id: refusal.withdrawn or refusal.day for refusal in stored}
    merged_in = {
        b.refusal.id: p.number for p in pulls if p.is_merged for b in Checklist.of(p).boxes if b.is_ticked
    }

    def is_unrecorded(box: Checkbox, pull: PullRequest) -> bool:
        refusal = box.refusal
        is_recorded = refusal.id in recorded and recorded[refusal.id] >= refusal.day
        return not (refusal.op == "count" or is_recorded or merged_in.get(refusal.id, 0) > pull.number)

    def refused_in(pull: PullRequest) -> Iterator[Checkbox]:
        boxes = [box for box in Checklist.of(pull).boxes if is_unrecorded(box, pull)]
        refuses_all = any(box.is_ticked for box in boxes) and _was_turned_down(github, pull)
        return (box for box in boxes if (refuses_all if box.is_ticked else _refuses(box, pull)))

    latest = {box.refusal.id: PullRefusal(box.refusal, pull) for pull in pulls for box in refused_in(pull)}
    return list(latest.values())


def with_suggestions_taken(plan: Plan, ids: Collection[str]) -> Plan:
    """`plan`, with the suggestions in `ids` among its changes, and the others only offered."""
    offered = plan.reviewable
    made = [change for change in offered if not change.suggested or change.id in ids]
    return replace(
        plan,
        changes=tuple(sorted(made, key=lambda change: OPS.index(change.op))),
        suggestions=tuple(change for change in offered if change not in made),
        held_back=(),
    )


def with_end_marker(text: str, commit: str, author: Account | None, appendix: str) -> str:
    """A whole body: `text`, a hidden marker that names `commit`, then `appendix`.

    `author` opened the pull request, and is None until it is open.
    """
    mark = f"{commit} {_opener_name(author) if author else ''}".strip()
    return f"{text}\n\n<!-- memgit:dream {mark} -->\n\n{appendix}".strip()


def with_notice(pull: PullRequest, notice: str) -> str:
    """The body of `pull` under the warning `notice`, which marks a pause unless it follows the closing."""
    mark = "paused" if pull.is_open or _was_paused(pull) else "notice"
    return f"> [!WARNING]\n> {notice} <!-- memgit:{mark} -->\n\n{_without_notice(pull.body)}".strip()


def _was_paused(pull: PullRequest) -> bool:
    """Whether `pull` was paused while open. Its notice then said to delete the branch, which closes it."""
    found = _NOTICE.search(pull.body)
    return bool(found and "<!-- memgit:paused -->" in found[0])


def _without_notice(body: str) -> str:
    return _NOTICE.sub("", body)


def _opener_name(author: Account) -> str:
    """The login that the end marker must hold, or "" for a bot.

    A pull request in a person's name is memgit's only if memgit, using their token, has named them there.
    """
    return "" if author.is_bot else author.login


def _parse_checkbox(found: re.Match[str]) -> Checkbox | None:
    try:
        day = date.fromisoformat(found["day"])
    except ValueError:
        return None
    quote = _QUOTE.search(found["text"])
    summary = quote[2].replace(markup.ZERO_WIDTH_SPACE, "") if quote else ""
    text = summary if found["op"] == "promote" else ""
    refusal = Refusal(found["id"], found["op"], tuple(found["subjects"].split()), day, summary, text=text)
    return Checkbox(found["tick"] != " ", found["text"], refusal, Role(found["role"]))


def _refuses(unticked: Checkbox, pull: PullRequest) -> bool:
    """Whether an unticked box is a refusal. A suggestion's is one only if a merge made it all the same."""
    return unticked.role == Role.CHANGE or (unticked.role == Role.TAKEN and pull.is_merged)


def _was_turned_down(github: GitHub, pull: PullRequest) -> bool:
    """Whether a person surely closed `pull` to refuse it. A refusal lasts, so any doubt means no."""
    if pull.is_open or pull.is_merged or _was_paused(pull):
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
    """Whether GitHub closed `pull` because a branch of it was deleted or overwritten."""
    events = github.events(pull.number)
    closings = [event.at for event in events if event.name == "closed"]
    return bool(closings) and any(
        event.name in _CLOSING_EVENTS and abs(event.at - max(closings)) <= _SAME_MOMENT for event in events
    )


def _awaits_merging(box: Checkbox, pull: PullRequest) -> bool:
    """Whether a suggestion's box is ticked, and no merge has made the suggestion yet."""
    return box.is_ticked and not (pull.is_merged and box.role == Role.TAKEN)
