"""The briefing: what a hook tells an agent as a conversation starts."""

from contextlib import suppress
from pathlib import Path

from memgit.agents.setup.detection import core_files, files_loaded
from memgit.language.secrets import redact
from memgit.memory.document import Document
from memgit.memory.layout import is_index
from memgit.memory.listing import Listing
from memgit.memory.text import UnreadableError
from memgit.templates import SECTIONS, marker_of, versions

_OPENING = "This repository's memory, from {}."
_CLOSING = "\n\n{} goes on. Read it, or recall, for the rest."
_MOST_CHARACTERS = 25_000
_MOST_FOR_CLAUDE = 9_800
"""Past 10,000 characters, Claude Code shows only a preview."""


def briefing(listing: Listing, agent: str, started_in: Path) -> str:
    """Return memgit's instructions and the core memory files, except what the agent loads by itself."""
    loaded = files_loaded(listing, agent, started_in)
    instructions = "\n".join(_bodies(listing, sorted(loaded)).values())
    parts = []
    for name in SECTIONS:
        texts = versions(f"{name}.md")
        if not any(sign in instructions for sign in (marker_of(name), *map(str.strip, texts))):
            parts.append(texts[0].strip())
    unread = _bodies(listing, [path for path in core_files(listing, started_in) if path not in loaded])
    room = (_MOST_FOR_CLAUDE if agent == "claude-code" else _MOST_CHARACTERS) - len("\n\n".join(parts))
    # The shortest goes first, so that what it leaves of its share goes to the longer ones.
    quoted: dict[str, str] = {}
    for path in sorted(unread, key=lambda path: len(unread[path])):
        share = room // (len(unread) - len(quoted))
        quoted[path] = _quoted(path, redact(unread[path]), share)
        room -= len(quoted[path])
    return "\n\n".join([*parts, *(quoted[path] for path in unread)])


def files_in_briefing(listing: Listing, agent: str, started_in: Path) -> dict[str, bool]:
    """Return the files that the briefing quotes, and whether each is whole."""
    text = briefing(listing, agent, started_in)
    quoted = (path for path in core_files(listing, started_in) if _OPENING.format(path) in text)
    return {path: _CLOSING.format(path) not in text for path in quoted}


def _bodies(listing: Listing, paths: list[str]) -> dict[str, str]:
    """Return each file's text without its frontmatter. Empty and unreadable files are left out."""
    bodies = {}
    for path, data in listing.snapshot.read(paths).items():
        with suppress(UnreadableError):  # `check` reports it.
            document = Document(path, data)
            bodies[path] = "\n".join(document.lines[len(document.frontmatter.lines) :]).strip()
    return {path: body for path, body in bodies.items() if body}


def _quoted(path: str, body: str, room: int) -> str:
    """Return a file's text under a line that names it, cut at a line to fit `room` characters."""
    links = " Its links lead to more." if is_index(path) and "](" in body else ""
    opening = f"{_OPENING.format(path)}{links}\n\n"
    if len(opening) + len(body) > room:
        closing = _CLOSING.format(path)
        body = body[: max(0, room - len(opening) - len(closing))].rpartition("\n")[0] + closing
    return opening + body
