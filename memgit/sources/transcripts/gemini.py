"""Gemini CLI's transcripts: a journal whose later lines may replace and rewind earlier messages."""

from collections.abc import Iterable, Iterator

from memgit.sources.transcripts.records import (
    Call,
    Prompt,
    Record,
    Reply,
    Retraction,
    Session,
    TranscriptEvent,
    blocks,
    object_at,
    parse_time,
    text_at,
    texts,
    without_tagged,
)

AGENT = "gemini"

_GENERATED = ("/", "?", "<session_context>", "This is the Gemini CLI.", "System: ")
_REFERENCED_FILES = "--- Content from referenced files ---"
_SUMMARY = "<state_snapshot>"
_HEADER_KEYS = ("projectHash", "startTime", "kind", "messages")


def recognises(record: Record) -> bool:
    if "type" not in record:
        return "sessionId" in record and any(key in record for key in _HEADER_KEYS)
    return record["type"] in ("user", "gemini") and record.keys() >= {"id", "content"}


def events(records: Iterable[Record], name: str) -> Iterator[TranscriptEvent]:
    history = _History(Session(AGENT, name))
    for record in records:
        if "subagent" in (record.get("kind"), text_at(record, "$set", "kind")):
            return
        match record:
            case {"$rewindTo": str(message_id)}:
                yield history.rewind(message_id)
            case {"$set": {"messages": list(messages)}}:
                yield from history.replace(messages)
            case {"id": str(), "type": str()}:
                yield from history.add(record)
            case {"sessionId": str(session_id)} if not history.steps:
                history.session = Session(AGENT, session_id)
                yield from history.replace(record.get("messages"))


class _History:
    """The messages that still stand, oldest first, each with the ids of the steps that it gave."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.steps: dict[str, list[str]] = {}

    def add(self, message: Record) -> Iterator[TranscriptEvent]:
        message_id = text_at(message, "id") or f"message {len(self.steps)}"
        if message_id in self.steps:
            yield Retraction(self.session, tuple(self.steps[message_id]))
        steps = list(_steps_of(message, self.session, message_id))
        self.steps[message_id] = [step.id for step in steps]
        yield from steps

    def rewind(self, message_id: str) -> Retraction:
        """Drop that message and all later ones."""
        dropped: list[str] = []
        while message_id in self.steps:
            dropped += self.steps.popitem()[1]
        return Retraction(self.session, tuple(dropped))

    def replace(self, messages: object) -> Iterator[TranscriptEvent]:
        """Put `messages` in place of all that stand, unless they are only a summary of those."""
        if self.steps and any(_text_of(message).startswith(_SUMMARY) for message in blocks(messages)):
            return  # What a summary takes the place of has still happened.
        yield self.rewind(next(iter(self.steps), ""))
        for message in blocks(messages):
            yield from self.add(message)


def _steps_of(message: Record, session: Session, step: str) -> Iterator[Prompt | Reply | Call]:
    time, text = parse_time(message.get("timestamp")), _text_of(message)
    if message.get("type") == "gemini":
        yield Reply(session, step, time, "" if _SUMMARY in text else text)
        for number, call in enumerate(blocks(message.get("toolCalls"))):
            if call.get("status") not in ("error", "cancelled"):
                tool, arguments = text_at(call, "name"), object_at(call, "args")
                yield Call(session, f"{step} call {number}", time, tool, arguments)
    elif message.get("type") == "user" and not text.startswith(_GENERATED):
        is_tool_result = any("functionResponse" in part for part in blocks(message.get("content")))
        if not is_tool_result:
            yield Prompt(session, step, time, without_tagged(text.partition(_REFERENCED_FILES)[0]))


def _text_of(message: Record) -> str:
    return "\n".join(texts(message.get("displayContent") or message.get("content"))).strip()
