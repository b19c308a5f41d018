"""The work behind each hook: `python -m memgit.agents.hook_worker EVENT DIR`, with the event on stdin."""

import sys
from pathlib import Path
from typing import Any

from memgit.agents.notes import notes_for
from memgit.agents.project import project_directory
from memgit.agents.templates import template
from memgit.errors import InputError, MemgitError
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository
from memgit.sources.transcripts.json_values import json_object


def respond(event: str, directory: Path, payload: dict[str, Any]) -> str:
    """The text to add to the agent's context."""
    fields = {name: value for name, value in payload.items() if isinstance(value, str)}
    repository = Repository.open(project_directory(directory, fields.get("cwd", "")))
    if event == "UserPromptSubmit":
        return notes_for(repository, fields.get("prompt", ""))
    # A hook in the user's own settings fires in every repository, also in those without memory.
    open_listing(repository)
    if event == "SessionStart":
        return f"{template('discipline.md')}\n{template('citing.md')}"
    if transcript := fields.get("transcript_path"):
        from memgit.sources.ingest import ingest  # A prompt should not wait for this import.

        path, last_reply = Path(transcript).expanduser(), fields.get("last_assistant_message", "")
        if unread := ingest(repository, [path], last_reply=last_reply).unread:
            raise InputError(unread[0])
    return ""


def main(event: str, directory: str) -> None:
    try:
        context = respond(event, Path(directory), json_object(sys.stdin.buffer.read()))
    except (MemgitError, OSError, ValueError) as error:
        sys.exit(f"memgit hook: {error}")
    sys.stdout.buffer.write(context.encode(errors="replace"))


if __name__ == "__main__":
    main(*sys.argv[1:])
