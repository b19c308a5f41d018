"""What a model has been shown, and which of its proposals still wait. With it, nothing is asked twice."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from memgit.judge.proposal import Proposal, UnsoundError
from memgit.judge.verdicts import StoredState
from memgit.memory.entry import Entry
from memgit.memory.history import log_key
from memgit.memory.questions import Questions
from memgit.messages import warn

FILE = "dreamer.json"
FORMAT = 2

LogLineKey = tuple[str, str]
"""A log and the id of an entry in it."""


def log_line_key(entry: Entry) -> LogLineKey:
    """It holds when the log grows, gains frontmatter or moves to another folder."""
    return log_key(entry.path), entry.id


@dataclass(frozen=True)
class Coverage:
    """What one brief asks about. It counts as done once the answer comes back."""

    read: frozenset[LogLineKey] = frozenset()
    judged: frozenset[str] = frozenset()
    rulings: frozenset[str] = frozenset()
    taught: tuple[str, ...] = ()
    """The key of each row, in order."""


@dataclass
class Journal(StoredState):
    file = FILE

    read: set[LogLineKey] = field(default_factory=set)
    """The log lines that were mined."""
    judged: set[str] = field(default_factory=set)
    """The entries that were audited."""
    leads: dict[str, list[str]] = field(default_factory=dict)
    """For an audited entry, the evidence that has come since."""
    known: set[str] = field(default_factory=set)
    """Every line that memory had at the last dream with a model. The others are news."""
    owed: int = 0
    """How many characters may be sent for news that no dream has finished with."""
    left: int = 0
    """How many lines the last dream with a model did not reach."""
    offered: Coverage = Coverage()
    """What the last `--brief` held."""
    waiting: list[Proposal] = field(default_factory=list)
    """Proposals that passed, and are neither merged nor refused yet."""
    questions: Questions = field(default_factory=dict)
    """Those that the model has written, until a dream that holds them is merged."""

    @classmethod
    def parse(cls, data: bytes) -> Self:
        try:
            stored = json.loads(data)
            stored = _from_format_1(stored) if stored["format"] == 1 else stored
            if stored["format"] != FORMAT:
                raise ValueError
            offered = stored["offered"]
            return cls(
                read=_marks(stored["read"]),
                judged=set(stored["judged"].split()),
                leads={entry_id: ids.split() for entry_id, ids in stored["leads"].items()},
                known=set(stored["known"].split()),
                owed=int(stored["owed"]),
                left=int(stored["left"]),
                offered=Coverage(
                    frozenset(_marks(offered["read"])),
                    frozenset(offered["judged"].split()),
                    frozenset(offered["rulings"].split()),
                    tuple(offered.get("taught", "").split()),
                ),
                waiting=[*map(Proposal.from_data, stored["waiting"])],
                questions={key: str(words) for key, words in stored.get("questions", {}).items()},
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, UnsoundError):
            warn("The record of what the model has read is damaged, so it starts again.")
            return cls()

    def as_bytes(self) -> bytes:
        stored = {
            "format": FORMAT,
            "read": _by_file(self.read),
            "judged": _listed(self.judged),
            "leads": {entry_id: " ".join(ids) for entry_id, ids in sorted(self.leads.items())},
            "known": _listed(self.known),
            "owed": self.owed,
            "left": self.left,
            "offered": {
                "read": _by_file(self.offered.read),
                "judged": _listed(self.offered.judged),
                "rulings": _listed(self.offered.rulings),
                "taught": " ".join(self.offered.taught),
            },
            "waiting": [proposal.as_data() for proposal in self.waiting],
            "questions": dict(sorted(self.questions.items())),
        }
        return (json.dumps(stored, indent=1) + "\n").encode()

    def joined(self, other: "Journal") -> "Journal":
        """Two clones' journals as one. What is still to do is taken from the one that has seen more."""
        ahead = max(self, other, key=lambda journal: len(journal.read) + len(journal.judged))
        return Journal(
            read=self.read | other.read,
            judged=self.judged | other.judged,
            leads=ahead.leads,
            known=self.known | other.known,
            owed=ahead.owed if self.known and other.known else max(self.owed, other.owed),
            left=ahead.left,
            offered=self.offered,
            waiting=list(dict.fromkeys((*self.waiting, *other.waiting))),
            questions=other.questions | self.questions,
        )


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had no audit, so every entry is still to be judged."""
    offered = {"read": stored["offered"], "judged": "", "rulings": ""}
    no_audit = {"judged": "", "leads": {}, "known": "", "owed": 0, "left": 0}
    return stored | no_audit | {"format": FORMAT, "offered": offered}


def _listed(ids: Iterable[str]) -> str:
    return " ".join(sorted(ids))


def _by_file(marks: Iterable[LogLineKey]) -> dict[str, str]:
    ids = defaultdict(list)
    for file, entry_id in sorted(marks):
        ids[file].append(entry_id)
    return {file: " ".join(some) for file, some in ids.items()}


def _marks(by_file: dict[str, str]) -> set[LogLineKey]:
    return {(file, entry_id) for file, ids in by_file.items() for entry_id in ids.split()}
