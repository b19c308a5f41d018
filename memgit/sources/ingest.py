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
from memgit.memory.records import Event
from memgit.memory.snapshot import WorkingTree
from memgit.messages import warn
from memgit.repo.repository import Repository
from memgit.sources.inbox import add_events, keep_private, private_statements
from memgit.sources.statements.extraction import statements_in
from memgit.sources.transcripts.events import Call, Prompt, Reply, Retraction, Session, TranscriptEvent
from memgit.sources.transcripts.locating import Candidate, find_candidates, named_candidates
from memgit.sources.transcripts.reading import UnknownFormatError, sessions
from memgit.sources.transcripts.streaming import Advance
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


@dataclass(frozen=True)
class StepSummary:
    """What one step of a conversation held."""

    time: datetime | None
    statements: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()


@dataclass
class Conversation:
    session: Session
    takeaways: dict[str, StepSummary] = field(default_factory=dict)
    """By step id, in order."""

    def add_reply(self, text: str) -> None:
        self.takeaways["last reply"] = _summarise(Reply(self.session, "", None, text), None)


def conversations(events: Iterable[TranscriptEvent]) -> Iterator[Conversation]:
    """The conversations in a stream of events. A resumed session's file holds more than one."""
    found: dict[str, Conversation] = {}
    time = None
    for event in events:
        if event.session.id not in found:
            found[event.session.id] = Conversation(event.session)
        conversation = found[event.session.id]
        if isinstance(event, Retraction):
            for step in event.ids:
                conversation.takeaways.pop(step, None)
            continue
        time = event.time or time
        takeaway = _summarise(event, time)
        if takeaway.statements or takeaway.uses:
            conversation.takeaways[event.id] = takeaway
        else:
            conversation.takeaways.pop(event.id, None)
    yield from found.values()


def _summarise(step: Prompt | Reply | Call, time: datetime | None) -> StepSummary:
    if isinstance(step, Prompt):
        return StepSummary(time, statements=tuple(statements_in(step.text)))
    uses = uses_in_reply(step.text) if isinstance(step, Reply) else uses_in_call(step)
    return StepSummary(time, uses=tuple(dict.fromkeys(uses)))


class _EventBuilder:
    """The statements and citations of one conversation."""

    def __init__(self, memory: Memory, attribution: Attribution, conversation: Conversation) -> None:
        self._memory, self._attribution = memory, attribution
        self._session, self._takeaways = conversation.session, conversation.takeaways.values()
        self._now = clock.now()

    def statements(self) -> Iterator[Event]:
        label = "" if has_secret(self._session.id) else re.sub(r"[^\w-]", "", self._session.id)[:8]
        origin = f"{self._session.agent} {label}".rstrip()
        for takeaway in self._takeaways:
            for text in takeaway.statements:
                key = self._key("said", normalise(text))
                yield Event(
                    key, "statement", self._local(takeaway.time), repeatable=True, text=text, origin=origin
                )

    def citations(self, recorded: Collection[str]) -> Iterator[Event]:
        """The events that bring each entry's count from this conversation to one, given the `recorded` keys.

        Each run of `cite` has added one already, so all but one of those are taken back.
        """
        first_uses: dict[str, tuple[str, datetime]] = {}
        cite_runs: Counter[str] = Counter()
        for use, entry_id, time in self._cited():
            heir = self._memory.tally.heir(entry_id)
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

    def _cited(self) -> Iterator[tuple[Use, str, datetime]]:
        uses = [(use, self._local(takeaway.time)) for takeaway in self._takeaways for use in takeaway.uses]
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

    def _local(self, time: datetime | None) -> datetime:
        if not time or time.year < 2000 or time > self._now:
            time = self._now
        return time.astimezone(self._now.tzinfo).replace(microsecond=0)

    def _key(self, kind: str, subject: str) -> str:
        named = f"{self._session.agent}\n{self._session.id}\n{subject}".encode(errors="replace")
        return f"{kind}-{hashlib.sha256(named).hexdigest()[:20]}"


Meter = Callable[[int], AbstractContextManager[Advance | None]]
"""Given the number of bytes to read, shows the progress."""


@dataclass(frozen=True)
class Ingested:
    conversations: int
    citations: tuple[Event, ...]
    """Those that are new."""
    statements: tuple[Event, ...]
    shared: bool
    """Whether statements go to the inbox rather than under .git/."""
    unread: tuple[str, ...]
    """Why each file that was named could not be read."""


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
    candidates = named_candidates(paths) if paths else find_candidates(repository.root)
    found: list[Conversation] = []
    unread = []
    with meter(sum(candidate.size for candidate in candidates)) as advance:
        for candidate in candidates:
            try:
                for events in _held_here(candidate, repository.root, advance, session):
                    found += conversations(events)
            except InputError as error:
                if candidate.path in paths:
                    unread.append(str(error))
                elif not _is_other_database(candidate, error):
                    warn("%s", error)
    if found and last_reply:
        found[-1].add_reply(last_reply)
    attribution = Attribution(memory)
    citations, statements = _new_events(memory, attribution, found)
    shared = memory.config.share_statements
    if not dry_run:
        add_events(repository, citations)
        (add_events if shared else keep_private)(repository, statements)
        attribution.save()
    return Ingested(len(found), citations, statements, shared, tuple(unread))


def last_prompt(root: Path, agent: str, since: datetime) -> datetime | None:
    """When the user last wrote to the agent in this repository, if that was after `since`."""
    times: list[datetime] = []
    for candidate in find_candidates(root):
        with suppress(InputError, OSError):
            # A database's newest rows lie in another file.
            if candidate.path.suffix == ".sqlite" or candidate.path.stat().st_mtime > since.timestamp():
                events = chain.from_iterable(_held_here(candidate, root))
                prompts = (e for e in events if isinstance(e, Prompt) and e.session.agent == agent)
                times += (prompt.time for prompt in prompts if prompt.text and prompt.time)
    return max((time for time in times if time > since), default=None)


def _held_here(
    candidate: Candidate, root: Path, advance: Advance | None = None, only: str = ""
) -> Iterator[Iterator[TranscriptEvent]]:
    for events in sessions(candidate.path, advance):
        first = next(events, None)
        if first and only in ("", first.session.id) and candidate.holds(first.session, root):
            yield chain([first], events)


def _is_other_database(candidate: Candidate, error: InputError) -> bool:
    """OpenClaw's database need not hold transcripts, and that is no fault."""
    return candidate.path.suffix == ".sqlite" and isinstance(error, UnknownFormatError)


def _new_events(
    memory: Memory, attribution: Attribution, found: Sequence[Conversation]
) -> tuple[tuple[Event, ...], tuple[Event, ...]]:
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
