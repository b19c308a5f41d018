"""Codex CLI: most text stands twice, as the model saw it and as the screen showed it.

Either copy may be missing, so both are read. What is kept of a conversation is a set.
"""

from collections.abc import Iterable, Iterator

from memgit.patterns import regex
from memgit.sources.transcripts.events import Call, Event, Prompt, Reply, Retraction, Session
from memgit.sources.transcripts.json_values import Record, json_object, moment, object_at, text_at, texts
from memgit.sources.transcripts.tags import without_tagged

AGENT = "codex"

_REQUEST = "## My request for Codex:"
_INSTRUCTIONS = "# AGENTS.md instructions"
_GENERATED = (_INSTRUCTIONS, "# Context from my IDE", "Another language model started")
_FAILED = regex(r'(?:exited with code|Exit code:|"exit_code":) ?[1-9]')


def recognises(record: Record) -> bool:
    kinds = ("session_meta", "response_item", "event_msg", "turn_context")
    return record.get("type") in kinds and "payload" in record


def events(records: Iterable[Record], name: str) -> Iterator[Event]:
    session = None
    for number, record in enumerate(records):
        payload = object_at(record, "payload")
        if record.get("type") == "session_meta":
            if "subagent" in object_at(payload, "source") or payload.get("source") == "subagent":
                return
            session = session or Session(AGENT, text_at(payload, "id") or name, text_at(payload, "cwd"))
        elif record.get("type") in ("response_item", "event_msg"):
            yield from _events_of(record, session or Session(AGENT, name), f"line {number}")


def _events_of(record: Record, session: Session, step: str) -> Iterator[Event]:
    payload, time = object_at(record, "payload"), moment(record.get("timestamp"))
    call, tool = text_at(payload, "call_id") or step, text_at(payload, "name")
    match payload:
        case (
            {"type": "message", "role": "user", "content": content}
            | {"type": "user_message", "message": content}
            | {"type": "item_completed", "item": {"type": "UserMessage", "content": content}}
        ):
            yield Prompt(session, step, time, "\n\n".join(map(_typed, texts(content))))
        case (
            {"type": "message", "role": "assistant", "content": content}
            | {"type": "agent_message", "message": content}
            | {"type": "item_completed", "item": {"type": "AgentMessage", "content": content}}
        ):
            yield Reply(session, step, time, "\n".join(texts(content)))
        case {"type": "function_call", "arguments": str(arguments)}:
            yield Call(session, call, time, text_at(payload, "namespace") + tool, json_object(arguments))
        case {"type": "custom_tool_call", "input": str(text)}:
            yield Call(session, call, time, tool, {"input": text})
        case {"type": "local_shell_call"}:
            yield Call(session, call, time, "shell", object_at(payload, "action"))
        case {"type": "function_call_output", "output": str(output)}:
            if _FAILED.search(output[:200] + output[-200:]):
                yield Retraction(session, (call,))


def _typed(text: str) -> str:
    if text.lstrip().startswith(_INSTRUCTIONS):
        return ""
    request = without_tagged(text).rpartition(_REQUEST)[2].strip()
    return "" if request.startswith(_GENERATED) else request
