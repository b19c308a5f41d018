"""`ingest`: from transcripts to citations in the inbox, and statements for the dream."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from pathlib import Path

from memgit import clock
from memgit.errors import InputError
from memgit.language.secrets import has_secret
from memgit.memory.identity import normalise
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory
from memgit.memory.records import Event, add_events, keep_private, private_statements
from memgit.memory.snapshot import WorkingTree
from memgit.messages import warn
from memgit.repo.repository import Repository
from memgit.sources.statements import statements_in
from memgit.sources.transcripts.locating import TranscriptFile, find_transcripts, transcripts_at
from memgit.sources.transcripts.reading import Advance, UnknownFormatError, sessions
from memgit.sources.transcripts.records import Call, Prompt, Reply, Retraction, Session, TranscriptEvent
from memgit.sources.usage import (
    Attribution,
    CiteRun,
    FileRead,
    FileWrite,
    IdMention,
    Use,
    uses_in_call,
    uses_in_reply,
)

Meter = Callable[[int], AbstractContextManager[Advance | None]]
"""Shows the progress of reading, given the number of bytes to read."""


@dataclass(frozen=True)
class StepSummary:
    """The statements and the uses of memory in one step of a conversation."""

    time: datetime | None
    statements: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()


@dataclass
class Conversation:
    """The little that is kept of a session as it streams past."""

    session: Session
    steps: dict[str, StepSummary] = field(default_factory=dict)
    """The steps that held a statement or a use, by id and in order."""


@dataclass(frozen=True)
class Ingested:
    """What a run of `ingest` found."""

    conversations: int
    citations: tuple[Event, ...]
    """The citations that were not recorded before."""
    statements: tuple[Event, ...]
    shared: bool
    """Whether statements go to the inbox rather than under .git/."""
    unread: tuple[str, ...]
    """Why each file that was named could not be read."""

    def as_json(self) -> dict[str, object]:
        return {
            "conversations": self.conversations,
            "citations": [{"id": e.entry, "count": e.count, "date": e.day} for e in self.citations],
            "statements": [{"text": e.text, "origin": e.origin, "date": e.day} for e in self.statements],
            "shared": self.shared,
        }


def ingest(
    repository: Repository,
    paths: Sequence[Path] = (),
    *,
    dry_run: bool = False,
    meter: Meter = lambda _: nullcontext(),
    last_reply: str = "",
    session: str = "",
) -> Ingested:
    """Read the transcripts at `paths`, or else this repository's. Reading one again adds only what is new.

    `last_reply` is a reply that the transcript may not hold yet. With `session`, only that one is read.
    """
    memory = Memory(Listing(WorkingTree(repository), with_named=True))  # all that recall can give
    files = transcripts_at(paths) if paths else find_transcripts(repository.root)
    found: list[Conversation] = []
    unread = []
    with meter(sum(file.size for file in files)) as advance:
        for file in files:
            try:
                for events in _own_sessions(file, repository.root, advance, session):
                    found += conversations(events)
            except InputError as error:
                if file.path in paths:
                    unread.append(str(error))
                # OpenClaw's database need not hold transcripts, and that is no fault.
                elif not (file.path.suffix == ".sqlite" and isinstance(error, UnknownFormatError)):
                    warn("%s", error)
    if found and last_reply:
        found[-1].steps["last reply"] = _summarise(Reply(found[-1].session, "", None, last_reply), None)
    attribution = Attribution(memory)
    citations, statements = _new_events(memory, attribution, found)
    shared = memory.config.share_statements
    if not dry_run:
        add_events(repository, citations)
        (add_events if shared else keep_private)(repository, statements)
        attribution.save()
    return Ingested(len(found), citations, statements, shared, tuple(unread))


def last_prompt(root: Path, agent: str, since: datetime) -> datetime | None:
    """Return when the user last wrote to the agent in this repository, if that was after `since`."""
    times: list[datetime] = []
    for file in find_transcripts(root):
        with suppress(InputError, OSError):
            # A database's newest rows lie in another file.
            if file.path.suffix == ".sqlite" or file.path.stat().st_mtime > since.timestamp():
                events = chain.from_iterable(_own_sessions(file, root))
                prompts = (e for e in events if isinstance(e, Prompt) and e.session.agent == agent)
                times += (prompt.time for prompt in prompts if prompt.text and prompt.time)
    return max((time for time in times if time > since), default=None)


def conversations(events: Iterable[TranscriptEvent]) -> list[Conversation]:
    """Return the conversations in a stream of events. A resumed session's file holds more than one."""
    found: dict[str, Conversation] = {}
    time = None
    for event in events:
        if event.session.id not in found:
            found[event.session.id] = Conversation(event.session)
        conversation = found[event.session.id]
        if isinstance(event, Retraction):
            for step in event.ids:
                conversation.steps.pop(step, None)
            continue
        time = event.time or time
        summary = _summarise(event, time)
        if summary.statements or summary.uses:
            conversation.steps[event.id] = summary
        else:
            conversation.steps.pop(event.id, None)
    return list(found.values())


def _summarise(step: Prompt | Reply | Call, time: datetime | None) -> StepSummary:
    if isinstance(step, Prompt):
        return StepSummary(time, statements=tuple(statements_in(step.text)))
    uses = uses_in_reply(step.text) if isinstance(step, Reply) else uses_in_call(step)
    return StepSummary(time, uses=tuple(dict.fromkeys(uses)))


def _own_sessions(
    file: TranscriptFile, root: Path, advance: Advance | None = None, only: str = ""
) -> Iterator[Iterator[TranscriptEvent]]:
    """Yield the events of each session in `file` that is this repository's, or of the one with id `only`."""
    for events in sessions(file.path, advance):
        first = next(events, None)
        if first and only in ("", first.session.id) and file.is_session_of(first.session, root):
            yield chain([first], events)


def _new_events(
    memory: Memory, attribution: Attribution, found: Sequence[Conversation]
) -> tuple[tuple[Event, ...], tuple[Event, ...]]:
    """Return the citations and the statements in `found` that are not recorded yet."""
    # A statement that was kept private stays so when sharing is turned on.
    private = private_statements(memory.repository)
    recorded = memory.folded | {event.key for event in (*memory.inbox, *private)}
    new = []
    for conversation in found:
        harvest = _EventBuilder(memory, attribution, conversation)
        for event in (*harvest.citations(recorded), *harvest.statements()):
            if event.key not in recorded:
                recorded.add(event.key)
                new.append(event)
    return tuple(e for e in new if e.type == "cite"), tuple(e for e in new if e.type == "statement")


class _EventBuilder:
    """Turns one conversation into inbox events."""

    def __init__(self, memory: Memory, attribution: Attribution, conversation: Conversation) -> None:
        self._memory, self._attribution = memory, attribution
        self._session, self._steps = conversation.session, conversation.steps.values()
        self._now = clock.now()

    def statements(self) -> Iterator[Event]:
        label = "" if has_secret(self._session.id) else re.sub(r"[^\w-]", "", self._session.id)[:8]
        origin = f"{self._session.agent} {label}".rstrip()
        for summary in self._steps:
            for text in summary.statements:
                key, time = self._key("said", normalise(text)), self._local_time(summary.time)
                yield Event(key, "statement", time, repeatable=True, text=text, origin=origin)

    def citations(self, recorded: Collection[str]) -> Iterator[Event]:
        """Yield the events that bring each entry's count from this conversation to one.

        `recorded` holds the keys of the events so far. Each run of `cite` has added one already, so all but
        one of those are taken back.
        """
        first_uses: dict[str, tuple[str, datetime]] = {}
        cite_runs: Counter[str] = Counter()
        for use, entry_id, time in self._cited_entries():
            heir = self._memory.tally.current_id(entry_id)
            first_uses.setdefault(heir, (entry_id, time))
            cite_runs[heir] += isinstance(use, CiteRun)
        for heir, (entry_id, time) in first_uses.items():
            key = self._key("cited", entry_id)
            if not cite_runs[heir] and key not in recorded and heir in self._memory.by_id:
                yield Event(key, "cite", time, heir, repeatable=True)
            for number in range(cite_runs[heir] + (key in recorded) - 1):
                refund = self._key("refund", f"{entry_id} {number}")
                if refund not in recorded and heir in self._memory.by_id:
                    yield Event(refund, "cite", time, heir, count=-1, repeatable=True)

    def _cited_entries(self) -> Iterator[tuple[Use, str, datetime]]:
        uses = [(use, self._local_time(summary.time)) for summary in self._steps for use in summary.uses]
        edited = {self._path(use.path) for use, _ in uses if isinstance(use, FileWrite)}
        for use, time in uses:
            if isinstance(use, IdMention | CiteRun):
                yield use, use.id, time
            elif not isinstance(use, FileWrite) and (path := self._path(use.path)):
                is_upkeep = isinstance(use, FileRead) and path in edited
                for entry_id in () if is_upkeep else self._attribution.entries(use, path, time):
                    yield use, entry_id, time

    def _path(self, written: str) -> str | None:
        return self._attribution.memory_path(written, self._session.directory)

    def _local_time(self, time: datetime | None) -> datetime:
        """Return `time` in the clock's zone, or the present if it is missing or implausible."""
        if not time or time.year < 2000 or time > self._now:
            time = self._now
        return time.astimezone(self._now.tzinfo).replace(microsecond=0)

    def _key(self, kind: str, subject: str) -> str:
        """Return a key for an event that is the same whenever the transcript is read."""
        named = f"{self._session.agent}\n{self._session.id}\n{subject}".encode(errors="replace")
        return f"{kind}-{hashlib.sha256(named).hexdigest()[:20]}"
