"""Boiling a session down, as it streams past, to the little that memgit keeps of it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from memgit.sources.statements.extraction import statements_in
from memgit.sources.transcripts.events import Call, Event, Prompt, Reply, Retraction, Session
from memgit.sources.usage import Use, uses_in_call, uses_in_reply


@dataclass(frozen=True)
class Finding:
    """What one step of a conversation held."""

    time: datetime | None
    statements: tuple[str, ...] = ()
    uses: tuple[Use, ...] = ()


@dataclass
class Conversation:
    session: Session
    findings: dict[str, Finding] = field(default_factory=dict)
    """By step id, in order."""

    def add_reply(self, text: str) -> None:
        self.findings["last reply"] = _finding(Reply(self.session, "", None, text), None)


def conversations(events: Iterable[Event]) -> Iterator[Conversation]:
    """The conversations in a stream of events. A resumed session's file holds more than one."""
    found: dict[str, Conversation] = {}
    time = None
    for event in events:
        conversation = found.get(event.session.id) or found.setdefault(
            event.session.id, Conversation(event.session)
        )
        if isinstance(event, Retraction):
            for step in event.ids:
                conversation.findings.pop(step, None)
            continue
        time = event.time or time
        finding = _finding(event, time)
        if finding.statements or finding.uses:
            conversation.findings[event.id] = finding
        else:
            conversation.findings.pop(event.id, None)
    yield from found.values()


def _finding(step: Prompt | Reply | Call, time: datetime | None) -> Finding:
    if isinstance(step, Prompt):
        return Finding(time, statements=tuple(statements_in(step.text)))
    uses = uses_in_reply(step.text) if isinstance(step, Reply) else uses_in_call(step)
    return Finding(time, uses=tuple(dict.fromkeys(uses)))
