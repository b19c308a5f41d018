"""What an agent is told as a conversation starts: whatever it needs and does not load by itself."""

import posixpath
from contextlib import suppress
from pathlib import Path

from memgit.agents.setup.detection import files_loaded
from memgit.agents.setup.file_edits import marker_of
from memgit.agents.templates import versions
from memgit.language.secrets import redact
from memgit.memory.document import Document
from memgit.memory.layout import is_index
from memgit.memory.listing import Listing
from memgit.memory.text import UnreadableError

SECTIONS = {"discipline": "how far to trust a memory", "citing": "how to recall and cite"}

_INDEXES = ("MEMORY.md", "memory/MEMORY.md", ".claude/memory/MEMORY.md", ".gemini/memory/MEMORY.md")
_BANK = ("memory-bank/systemPatterns.md", "memory-bank/techContext.md")
_PROFILES = ("USER.md", "TOOLS.md")
_OPENING = "This repository's memory, from {}."
_CLOSING = "\n\n{} goes on. Read it, or recall, for the rest."
_MOST_CHARACTERS = 25_000
_MOST_FOR_CLAUDE = 9_800
"""Past 10,000 characters, Claude Code shows only a preview."""


def briefing(listing: Listing, agent: str, started_in: Path) -> str:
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
    quoted = {}
    for left, path in zip(
        range(len(unread), 0, -1), sorted(unread, key=lambda p: len(unread[p])), strict=True
    ):
        quoted[path] = _quoted(path, redact(unread[path]), room // left)
        room -= len(quoted[path])
    return "\n\n".join([*parts, *(quoted[path] for path in unread)])


def files_in_briefing(listing: Listing, agent: str, started_in: Path) -> dict[str, bool]:
    """The files that the briefing quotes, and whether each is whole."""
    text = briefing(listing, agent, started_in)
    quoted = (path for path in core_files(listing, started_in) if _OPENING.format(path) in text)
    return {path: _CLOSING.format(path) not in text for path in quoted}


def core_files(listing: Listing, started_in: Path) -> list[str]:
    """The files of the workspace to which a dream adds what every conversation should know."""
    top, layout = listing.repository.root, listing.layout
    root = next((r for r in layout.roots[1:] if started_in.is_relative_to(top / r)), layout.home)

    def present(names: tuple[str, ...]) -> list[str]:
        paths = {layout.real(posixpath.join(root, name)).lower() for name in names}
        return sorted((path for path in listing.versions if path.lower() in paths), key=len)

    return [*(present(_INDEXES) or present(_BANK)), *present(_PROFILES)]


def _bodies(listing: Listing, paths: list[str]) -> dict[str, str]:
    """Each file's text without its frontmatter. An empty file is left out."""
    bodies = {}
    for path, data in listing.snapshot.read(paths).items():
        with suppress(UnreadableError):  # `check` says so.
            document = Document(path, data)
            bodies[path] = "\n".join(document.lines[len(document.frontmatter.lines) :]).strip()
    return {path: body for path, body in bodies.items() if body}


def _quoted(path: str, body: str, room: int) -> str:
    links = " Its links lead to more." if is_index(path) and "](" in body else ""
    opening = f"{_OPENING.format(path)}{links}\n\n"
    if len(opening) + len(body) > room:
        closing = _CLOSING.format(path)
        body = body[: max(0, room - len(opening) - len(closing))].rpartition("\n")[0] + closing
    return opening + body
