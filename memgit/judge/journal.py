"""What a model has been shown and which of its proposals still wait, in this clone and on the remote.

With it, nothing is asked twice.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from memgit.errors import GitError
from memgit.judge.lines import mined_lines
from memgit.judge.proposal import Proposal
from memgit.judge.verdicts import StoredState, Verdicts
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.history import log_key
from memgit.memory.questions import Questions
from memgit.messages import warn
from memgit.repo.remote import Remote, RemoteFile

_FORMAT = 2

LogLineKey = tuple[str, str]
"""A log's key and the id of an entry in it."""

_State = TypeVar("_State", bound=StoredState)


@dataclass(frozen=True)
class Coverage:
    """What one brief asks about. It counts as done once the answer comes back."""

    read: frozenset[LogLineKey] = frozenset()
    judged: frozenset[str] = frozenset()
    reviews: frozenset[str] = frozenset()
    """The ids of the planned changes to review."""
    taught: tuple[str, ...] = ()
    """The key of each row, in order."""


@dataclass
class Journal(StoredState):
    """What a model has read and judged in this clone, and what it has left to do."""

    file = "dreamer.json"
    ref = "refs/memgit/dreamer"
    damage_warning = "The record of what the model has read is damaged, so it starts again."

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
    """The questions that the model has written for recall, until a dream that holds them is merged."""

    def unread(self, log: Document) -> Iterator[Entry]:
        """The lines of the log that are still to be mined."""
        return (entry for entry in mined_lines(log) if log_line_key(entry) not in self.read)

    def joined(self, other: Self) -> Self:
        """Two clones' journals as one. What is still to do is taken from the one that has seen more."""
        ahead = max(self, other, key=lambda journal: len(journal.read) + len(journal.judged))
        return type(self)(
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

    @classmethod
    def _from_json(cls, stored: dict[str, Any]) -> Self:
        stored = _from_format_1(stored) if stored["format"] == 1 else stored
        if stored["format"] != _FORMAT:
            raise ValueError
        offered = stored["offered"]
        return cls(
            read=_log_line_keys(stored["read"]),
            judged=set(stored["judged"].split()),
            leads={entry_id: ids.split() for entry_id, ids in stored["leads"].items()},
            known=set(stored["known"].split()),
            owed=int(stored["owed"]),
            left=int(stored["left"]),
            offered=Coverage(
                frozenset(_log_line_keys(offered["read"])),
                frozenset(offered["judged"].split()),
                frozenset(offered["rulings"].split()),
                tuple(offered.get("taught", "").split()),
            ),
            waiting=[*map(Proposal.from_data, stored["waiting"])],
            questions={key: str(words) for key, words in stored.get("questions", {}).items()},
        )

    def _as_json(self) -> dict[str, object]:
        return {
            "format": _FORMAT,
            "read": _by_file(self.read),
            "judged": _spaced(self.judged),
            "leads": {entry_id: " ".join(ids) for entry_id, ids in sorted(self.leads.items())},
            "known": _spaced(self.known),
            "owed": self.owed,
            "left": self.left,
            "offered": {
                "read": _by_file(self.offered.read),
                "judged": _spaced(self.offered.judged),
                "rulings": _spaced(self.offered.reviews),
                "taught": " ".join(self.offered.taught),
            },
            "waiting": [proposal.as_data() for proposal in self.waiting],
            "questions": dict(sorted(self.questions.items())),
        }


def log_line_key(entry: Entry) -> LogLineKey:
    """A key for a log's entry that holds when the log grows, gains frontmatter or moves to another folder."""
    return log_key(entry.path), entry.id


def pull_state(remote: Remote, kind: type[_State]) -> _State:
    """Add the remote's journal or verdicts to this clone's, and return the remote's."""
    if not (data := RemoteFile(remote, kind.ref, kind.file).read()):
        return kind()
    theirs = kind.parse(data)
    kind.load(remote.repository).joined(theirs).save(remote.repository)
    return theirs


@contextmanager
def shared_journal(remote: Remote, *, dry_run: bool = False) -> Iterator[None]:
    """Pull the remote's journal and verdicts, and push ours after the block, even if it fails.

    A workflow starts each night from a fresh clone, so it needs them there. On the dream's branch they would
    be lost with a closed pull request, and a night with nothing to propose could not say what was read.
    """
    their_journal, their_verdicts = pull_state(remote, Journal), pull_state(remote, Verdicts)
    try:
        yield
    finally:
        our_journal = replace(Journal.load(remote.repository), offered=Coverage())
        our_verdicts = Verdicts.load(remote.repository)
        if our_journal != their_journal and not dry_run:
            _push_state(remote, our_journal, "Note what the model has read")
        if [*our_verdicts] != [*their_verdicts] and not dry_run:
            _push_state(remote, our_verdicts, "Note the verdicts")


def _push_state(remote: Remote, state: StoredState, message: str) -> None:
    try:
        RemoteFile(remote, state.ref, state.file).write(state.as_bytes(), message)
    except GitError as error:
        warn("Could not push %s, so a fresh clone will ask the model the same again: %s", state.ref, error)


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Upgrade a journal of format 1. That had no audit, so every entry is still to be judged."""
    offered = {"read": stored["offered"], "judged": "", "rulings": ""}
    no_audit = {"judged": "", "leads": {}, "known": "", "owed": 0, "left": 0}
    return stored | no_audit | {"format": _FORMAT, "offered": offered}


def _spaced(ids: Iterable[str]) -> str:
    return " ".join(sorted(ids))


def _by_file(keys: Iterable[LogLineKey]) -> dict[str, str]:
    ids = defaultdict(list)
    for file, entry_id in sorted(keys):
        ids[file].append(entry_id)
    return {file: " ".join(some) for file, some in ids.items()}


def _log_line_keys(by_file: dict[str, str]) -> set[LogLineKey]:
    return {(file, entry_id) for file, ids in by_file.items() for entry_id in ids.split()}
