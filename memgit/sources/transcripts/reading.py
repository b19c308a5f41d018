"""Telling a transcript's format from its content, and reading it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import zstandard

from memgit.errors import InputError
from memgit.sources.transcripts import claude_code, codex, gemini, openclaw, openclaw_store
from memgit.sources.transcripts.events import TranscriptEvent
from memgit.sources.transcripts.streaming import Advance, json_lines, opened

_FORMATS = (
    (claude_code.recognises, claude_code.events),
    (codex.recognises, codex.events),
    (gemini.recognises, gemini.events),
)
_RECORDS_TO_TRY = 500


class UnknownFormatError(InputError):
    """A file that no supported agent wrote."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is in no known transcript format. "
            "Give a session file of Claude Code, OpenClaw, Codex or Gemini CLI, or OpenClaw's database."
        )


def sessions(path: Path, advance: Advance | None = None) -> Iterator[Iterator[TranscriptEvent]]:
    """A stream of events for each session in the file. Each must be read before the next is asked for."""
    head = _head(path)
    name = path.name.partition(".json")[0]
    if head.startswith(openclaw_store.SQLITE_MAGIC):
        if not openclaw_store.holds_transcripts(path):
            raise UnknownFormatError(path)
        yield from openclaw_store.database_sessions(path, advance)
    elif gemini.is_document(path):
        yield gemini.events(gemini.document_records(path, advance), name)
    elif head.strip():
        yield _journal(path, name, advance)


def _head(path: Path) -> bytes:
    try:
        with opened(path) as stream:
            return stream.read(4096)
    except zstandard.ZstdError:
        raise UnknownFormatError(path) from None
    except OSError as error:
        raise InputError(
            f"Could not read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def _journal(path: Path, name: str, advance: Advance | None) -> Iterator[TranscriptEvent]:
    for record in islice(json_lines(path, quiet=True), _RECORDS_TO_TRY):
        if openclaw.recognises(record):
            return openclaw.events(json_lines(path, advance), name, openclaw_store.session_key(path, name))
        for recognises, events in _FORMATS:
            if recognises(record):
                return events(json_lines(path, advance), name)
    raise UnknownFormatError(path)
