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


class Role(StrEnum):
    """What a box stood for when memgit last wrote it."""

    CHANGE = "change"
    SUGGESTION = "suggestion"
    """Not on the branch."""
    TAKEN = "taken"
    """A suggestion that is on the branch, because it was ticked."""


@dataclass(frozen=True)
class Checkbox:
    """One change's line. It holds all of the refusal that saying no to it makes."""

    is_ticked: bool
    text: str
    refusal: Refusal
    role: Role = Role.CHANGE

    @property
    def name(self) -> str:
        """Its change's id. A count's id changes with every citation, so a count stands for any."""
        return "count" if self.refusal.op == "count" else self.refusal.id

    @property
    def line(self) -> str:
        refusal = self.refusal
        mark = " ".join([refusal.id, refusal.op, str(refusal.day), *refusal.subjects])
        return f"- [{'x' if self.is_ticked else ' '}] {self.text} <!-- memgit:{self.role} {mark} -->"


@dataclass(frozen=True)
class Checklist:
    boxes: tuple[Checkbox, ...] = ()
    commit: str | None = None
    """The tip that the body describes."""
    appendix: str = ""
    """What people and other bots wrote below memgit's part."""

    @classmethod
    def of(cls, pull: PullRequest) -> Self:
        """Without boxes unless memgit wrote them: anyone who can open a pull request can paste them in."""
        end = _END.search(pull.body)
        if not end:
            return cls(appendix=without_notice(pull.body).strip())
        appendix = pull.body[end.end() :].strip()
        if (end["opener"] or "") != _opener(pull.author):
            return cls(appendix=appendix)
        boxes = filter(None, map(_parse_checkbox, _BOX.finditer(pull.body[: end.start()])))
        return cls(tuple(boxes), end["commit"], appendix)

    @property
    def unticked(self) -> list[Checkbox]:
        """The refused changes. An unticked suggestion is not one."""
        return [box for box in self.boxes if box.role == Role.CHANGE and not box.is_ticked]


def with_end_marker(text: str, commit: str, author: Account | None, appendix: str) -> str:
    """A whole body. `author` opened the pull request, and is None until it is open."""
    mark = f"{commit} {_opener(author) if author else ''}".strip()
    return f"{text}\n\n<!-- memgit:dream {mark} -->\n\n{appendix}".strip()


def with_notice(pull: PullRequest, notice: str) -> str:
    """Its body under `notice`. A notice that comes after the closing does not count as a pause."""
    mark = "paused" if pull.is_open or _was_paused(pull) else "notice"
    return f"> [!WARNING]\n> {notice} <!-- memgit:{mark} -->\n\n{without_notice(pull.body)}".strip()


def _was_paused(pull: PullRequest) -> bool:
    """Whether it was paused while open. Its notice then said to delete the branch, which closes it."""
    found = _NOTICE.search(pull.body)
    return bool(found and "<!-- memgit:paused -->" in found[0])


def without_notice(body: str) -> str:
    return _NOTICE.sub("", body)


def _opener(author: Account) -> str:
    """A pull request in a person's name is memgit's only if memgit, using their token, has named them."""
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


# Each of these makes GitHub close a pull request at once, in the name of whoever did it.
_CLOSING_EVENTS = ("head_ref_deleted", "base_ref_deleted", "head_ref_force_pushed")
_AT_ONCE = timedelta(seconds=2)


@dataclass(frozen=True)
class PullRefusal:
    refusal: Refusal
    pull: PullRequest


def unrecorded_refusals(
    github: GitHub, pulls: Sequence[PullRequest], stored: Iterable[Refusal]
) -> list[PullRefusal]:
    """Each unticked change, and each ticked box of a pull request that was turned down. Never a count."""
    settled = {refusal.id: refusal.withdrawn or refusal.day for refusal in stored}
    merged_in = {
        b.refusal.id: p.number for p in pulls if p.is_merged for b in Checklist.of(p).boxes if b.is_ticked
    }

    def is_news(box: Checkbox, pull: PullRequest) -> bool:
        refusal = box.refusal
        is_settled = refusal.id in settled and settled[refusal.id] >= refusal.day
        return not (refusal.op == "count" or is_settled or merged_in.get(refusal.id, 0) > pull.number)

    def refused_in(pull: PullRequest) -> Iterator[Checkbox]:
        boxes = [box for box in Checklist.of(pull).boxes if is_news(box, pull)]
        refuses_all = any(box.is_ticked for box in boxes) and _was_turned_down(github, pull)
        return (box for box in boxes if (refuses_all if box.is_ticked else _says_no(box, pull)))

    latest = {box.refusal.id: PullRefusal(box.refusal, pull) for pull in pulls for box in refused_in(pull)}
    return list(latest.values())


def _says_no(unticked: Checkbox, pull: PullRequest) -> bool:
    """Leaving a suggestion refuses nothing, unless a merge made it all the same and it must be undone."""
    return unticked.role == Role.CHANGE or (unticked.role == Role.TAKEN and pull.is_merged)


def _was_turned_down(github: GitHub, pull: PullRequest) -> bool:
    """Whether a person surely closed it to say no. A refusal lasts, so any doubt means that they did not."""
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
    events = github.events(pull.number)
    closings = [event.at for event in events if event.name == "closed"]
    return bool(closings) and any(
        event.name in _CLOSING_EVENTS and abs(event.at - max(closings)) <= _AT_ONCE for event in events
    )


class SuggestionBoxes:
    def __init__(self, pulls: Iterable[PullRequest]) -> None:
        """`pulls` come oldest first. The last box of a suggestion counts."""
        latest = {box.refusal.id: (box, pull) for pull in pulls for box in Checklist.of(pull).boxes}
        boxes = [(box, pull) for box, pull in latest.values() if box.role != Role.CHANGE]
        self.ticked = {box.refusal.id: pull for box, pull in boxes if _awaits_merging(box, pull)}
        """The pull request in which each was ticked, for those that no merge has made yet."""
        self._open = {box.refusal.id for box, pull in boxes if pull.is_open}
        self._passed_over = Refusals(box.refusal for box, pull in boxes if not pull.is_open)

    def applied_to(self, plan: Plan) -> Plan:
        """Makes the ticked ones, keeps the open pull request's, and adds those that no earlier one held."""
        plan = with_suggestions_taken(plan, self.ticked)
        kept = [change for change in plan.all_suggestions if change.id in self._open]
        new = [
            change
            for change in plan.all_suggestions
            if change.id not in self._open and not change.is_refused_by(self._passed_over)
        ]
        return plan.offering([*kept, *new])


def with_suggestions_taken(plan: Plan, ids: Collection[str]) -> Plan:
    """`plan`, with exactly those of its suggestions among its changes."""
    offered = plan.reviewable
    made = [change for change in offered if not change.suggested or change.id in ids]
    return replace(
        plan,
        changes=tuple(sorted(made, key=lambda change: OPS.index(change.op))),
        suggestions=tuple(change for change in offered if change not in made),
        held_back=(),
    )


def _awaits_merging(box: Checkbox, pull: PullRequest) -> bool:
    return box.is_ticked and not (pull.is_merged and box.role == Role.TAKEN)
