"""Invented transcripts in each agent's format."""

import json
import sqlite3
from contextlib import closing

import zstandard

TIME = "2026-03-01T09:00:00.000Z"


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jsonl(records))
    return path


def claude(role, content, **envelope):
    message = {"role": role, "content": content}
    return {"type": role, "sessionId": "c1", "timestamp": TIME, "message": message} | envelope


def claude_call(tool, call="t1", **arguments):
    return claude("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])


def claude_result(text, call="t1", **fields):
    return claude("user", [{"type": "tool_result", "tool_use_id": call, "content": text} | fields])


def openclaw_header(session="o1", **fields):
    return {"type": "session", "version": 3, "id": session, "timestamp": TIME} | fields


def openclaw(role, content, entry=None, **fields):
    message = {"role": role, "content": content} | fields
    return {"type": "message", "timestamp": TIME, "message": message} | (entry or {})


def codex(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_message(role, *texts):
    content = [{"type": "output_text" if role == "assistant" else "input_text", "text": t} for t in texts]
    return codex("response_item", type="message", role=role, content=content)


def gemini_header(**fields):
    return {"sessionId": "g1", "projectHash": "9f2c", "startTime": TIME, "kind": "main"} | fields


def gemini(message_id, kind, content, **fields):
    return {"id": message_id, "timestamp": TIME, "type": kind, "content": content} | fields


def save_database(path, sessions, compressed=True):
    """`sessions` maps a session key to its records. Every other row is compressed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA journal_mode=WAL")
        database.execute("CREATE TABLE session_windows (session_id, session_key)")
        database.execute(
            "CREATE TABLE transcript_events (session_id, seq, event_json, created_at, event_zstd)"
        )
        for number, (key, records) in enumerate(sessions.items()):
            database.execute("INSERT INTO session_windows VALUES (?, ?)", (f"s{number}", key))
            for seq, text in reversed([*enumerate(map(json.dumps, records))]):
                plain, packed = (
                    (None, zstandard.compress(text.encode())) if compressed and seq % 2 else (text, None)
                )
                row = (f"s{number}", seq, plain, 1772355600000, packed)
                database.execute("INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?)", row)
        if not compressed:
            database.execute("ALTER TABLE transcript_events DROP COLUMN event_zstd")
    return path
