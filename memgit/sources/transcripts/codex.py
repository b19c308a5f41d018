"""Codex CLI's transcripts: most text stands twice, as the model saw it and as the screen showed it.

Either copy may be missing, so both are read. What is kept of a conversation is a set.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime

from memgit.lazy import regex
from memgit.sources.transcripts.records import (
    Call,
    Prompt,
    Record,
    Reply,
    Retraction,
    Session,
    TranscriptEvent,
    json_object,
    object_at,
    parse_time,
    text_at,
    texts,
    without_tagged,
)

AGENT = "codex"

_REQUEST = "## My request for Codex:"
_INSTRUCTIONS = "# AGENTS.md instructions"
_GENERATED = (_INSTRUCTIONS, "# Context from my IDE", "Another language model started")
_FAILED = regex(r'(?:exited with code|Exit code:|"exit_code":) ?[1-9]')


def recognises(record: Record) -> bool:
    kinds = ("session_meta", "response_item", "event_msg", "turn_context")
    return record.get("type") in kinds and "payload" in record


def events(records: Iterable[Record], name: str) -> Iterator[TranscriptEvent]:
    rollout = None
    for number, record in enumerate(records):
        payload = object_at(record, "payload")
        if record.get("type") == "session_meta":
            if "subagent" in object_at(payload, "source") or payload.get("source") == "subagent":
                return
            session = Session(AGENT, text_at(payload, "id") or name, text_at(payload, "cwd"))
            rollout = rollout or _Rollout(session)
        elif record.get("type") in ("response_item", "event_msg", "compacted"):
            rollout = rollout or _Rollout(Session(AGENT, name))
            yield from rollout.events_of(record, f"line {number}")


class _Rollout:
    """The state that reading one session needs. Codex calls its transcript a rollout."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._replies: deque[Reply] = deque(maxlen=2)
        """Both copies of the latest reply."""
        self._calls: set[str] = set()
        self._wrapper = ""
        """The latest call that may run others, as a script in `exec` does."""

    def events_of(self, record: Record, step: str) -> Iterator[TranscriptEvent]:
        payload, time = object_at(record, "payload"), parse_time(record.get("timestamp"))
        if record.get("type") == "compacted":
            # The model wrote the summary as a reply, and only now does that show.
            summary = text_at(payload, "message").rstrip()
            copies = (reply.id for reply in self._replies if summary.endswith(reply.text.strip()))
            yield Retraction(self._session, tuple(copies))
            return
        match payload:
            case (
                {"type": "message", "role": "user", "content": content}
                | {"type": "user_message", "message": content}
                | {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}
            ):
                yield Prompt(self._session, step, time, "\n\n".join(map(_typed, texts(content))))
            case (
                {"type": "message", "role": "assistant", "content": content}
                | {"type": "agent_message", "message": content}
                | {"type": "item_completed", "item": {"type": "AgentMessage", "content": content}}
            ):
                if not object_at(record, "metadata").get("compaction_output"):
                    self._replies.append(Reply(self._session, step, time, "\n".join(texts(content))))
                    yield self._replies[-1]
            case {"type": "item_completed", "item": dict(item)}:
                yield from self._finished(item, text_at(item, "id") or step, time)
            case _:
                yield from self._requested(payload, text_at(payload, "call_id") or step, time)

    def _requested(self, payload: Record, call: str, time: datetime | None) -> Iterator[TranscriptEvent]:
        """Yield the call that the model asked for, or retract one whose output shows that it failed."""
        tool = text_at(payload, "name")
        match payload:
            case {"type": "function_call", "arguments": str(text)}:
                tool, arguments = text_at(payload, "namespace") + tool, json_object(text)
            case {"type": "custom_tool_call", "input": str(text)}:
                arguments = {"input": text}
            case {"type": "local_shell_call"}:
                tool, arguments = "shell", object_at(payload, "action")
            case {"type": "function_call_output", "output": output}:
                self._wrapper = "" if self._wrapper == call else self._wrapper
                if isinstance(output, str) and _FAILED.search(output[:200] + output[-200:]):
                    yield Retraction(self._session, (call,))
                return
            case _:
                return
        self._calls.add(call)
        self._wrapper = self._wrapper if text_at(payload, "name") == "wait" else call
        yield Call(self._session, call, time, tool, arguments)

    def _finished(self, item: Record, call: str, time: datetime | None) -> Iterator[TranscriptEvent]:
        """Yield the calls that really ran, in place of the one that was asked for."""
        match item:
            case {"type": "McpToolCall"}:
                ran = [(f"{text_at(item, 'server')}__{text_at(item, 'tool')}", object_at(item, "arguments"))]
            case {"type": "CommandExecution", "command": command}:
                ran = [("shell", {"command": command})]
            case {"type": "FileChange"}:
                ran = [("edit", {"path": path}) for path in object_at(item, "changes")]
            case _:
                return
        yield Retraction(self._session, (call if call in self._calls else self._wrapper,))
        if item.get("status") not in ("failed", "declined") and not object_at(item, "result").get("isError"):
            for number, (tool, arguments) in enumerate(ran):
                yield Call(self._session, f"{call} ran {number}", time, tool, arguments)


def _typed(text: str) -> str:
    """Return the user's own words, without what Codex added."""
    if text.lstrip().startswith(_INSTRUCTIONS):
        return ""
    request = without_tagged(text).rpartition(_REQUEST)[2].strip()
    return "" if request.startswith(_GENERATED) else request
