"""What happens in a conversation, whichever agent held it."""

from dataclasses import dataclass
from datetime import datetime

from memgit.sources.transcripts.records import Record


@dataclass(frozen=True)
class Session:
    """One conversation, and the directory it began in if the transcript tells."""

    agent: str
    id: str
    directory: str = ""


@dataclass(frozen=True)
class Step:
    """A prompt, a reply or a call. A later step with the same id replaces it."""

    session: Session
    id: str
    time: datetime | None


@dataclass(frozen=True)
class Prompt(Step):
    """The user's own words, without what the agent's software added."""

    text: str


@dataclass(frozen=True)
class Reply(Step):
    """The assistant's visible words."""

    text: str


@dataclass(frozen=True)
class Call(Step):
    """The assistant's use of a tool."""

    tool: str
    arguments: Record


@dataclass(frozen=True)
class Retraction:
    """Steps that no longer stand: they were rewound, rewritten, or failed."""

    session: Session
    ids: tuple[str, ...]


TranscriptEvent = Prompt | Reply | Call | Retraction
