"""The part of a pull request's body that memgit reads back: the boxes, and the marks around them."""

import re
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Self

from memgit import markup
from memgit.github.client import Account, PullRequest
from memgit.memory.refusals import Refusal
from memgit.patterns import regex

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
class Box:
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
class Ballot:
    boxes: tuple[Box, ...] = ()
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
        boxes = filter(None, map(_box, _BOX.finditer(pull.body[: end.start()])))
        return cls(tuple(boxes), end["commit"], appendix)

    @property
    def unticked(self) -> list[Box]:
        """The refused changes. An unticked suggestion is not one."""
        return [box for box in self.boxes if box.role == Role.CHANGE and not box.is_ticked]


def signed(text: str, commit: str, author: Account | None, appendix: str) -> str:
    """A whole body. `author` opened the pull request, and is None until it is open."""
    mark = f"{commit} {_opener(author) if author else ''}".strip()
    return f"{text}\n\n<!-- memgit:dream {mark} -->\n\n{appendix}".strip()


def with_notice(pull: PullRequest, notice: str) -> str:
    """Its body under `notice`. A notice that comes after the closing does not count as a pause."""
    mark = "paused" if pull.is_open or was_paused(pull) else "notice"
    return f"> [!WARNING]\n> {notice} <!-- memgit:{mark} -->\n\n{without_notice(pull.body)}".strip()


def was_paused(pull: PullRequest) -> bool:
    """Whether it was paused while open. Its notice then said to delete the branch, which closes it."""
    found = _NOTICE.search(pull.body)
    return bool(found and "<!-- memgit:paused -->" in found[0])


def without_notice(body: str) -> str:
    return _NOTICE.sub("", body)


def _opener(author: Account) -> str:
    """A pull request in a person's name is memgit's only if memgit, using their token, has named them."""
    return "" if author.is_bot else author.login


def _box(found: re.Match[str]) -> Box | None:
    try:
        day = date.fromisoformat(found["day"])
    except ValueError:
        return None
    quote = _QUOTE.search(found["text"])
    summary = quote[2].replace(markup.ZERO_WIDTH_SPACE, "") if quote else ""
    text = summary if found["op"] == "promote" else ""
    refusal = Refusal(found["id"], found["op"], tuple(found["subjects"].split()), day, summary, text=text)
    return Box(found["tick"] != " ", found["text"], refusal, Role(found["role"]))
