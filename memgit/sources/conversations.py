"""Boiling a session down, as it streams past, to the little that memgit keeps of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from memgit.sources.statements.extraction import statements_in
from memgit.sources.transcripts.events import Call, Event, Prompt, Reply, Retraction, Session
from memgit.sources.usage import Use, uses_in_call, uses_in_reply


@dataclass(frozen=True)
class Takeaway:
    """What one step of a conversation held."""

    time: datetime | None
    statements: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()


@dataclass
class Conversation:
    session: Session
    takeaways: dict[str, Takeaway] = field(default_factory=dict)
    """By step id, in order."""

    def add_reply(self, text: str) -> None:
        self.takeaways["last reply"] = _takeaway(Reply(self.session, "", None, text), None)


def conversations(events: Iterable[Event]) -> Iterator[Conversation]:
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
        takeaway = _takeaway(event, time)
        if takeaway.statements or takeaway.uses:
            conversation.takeaways[event.id] = takeaway
        else:
            conversation.takeaways.pop(event.id, None)
    yield from found.values()


def _takeaway(step: Prompt | Reply | Call, time: datetime | None) -> Takeaway:
    if isinstance(step, Prompt):
        return Takeaway(time, statements=tuple(statements_in(step.text)))
    uses = uses_in_reply(step.text) if isinstance(step, Reply) else uses_in_call(step)
    return Takeaway(time, uses=tuple(dict.fromkeys(uses)))
