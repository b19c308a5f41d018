"""Finding the transcripts of the conversations held in one repository, and no others."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from memgit.sources.transcripts.records import Session, json_object, object_at

_LONGEST_PROJECT_NAME = 200
_TRANSCRIPT_NAMES = ("*.jsonl*", "session-*.json", "*.sqlite")
_SIDE_FOLDERS = ("subagents", "tool-results")
_HOMES = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude"),
    "openclaw": ("OPENCLAW_STATE_DIR", ".openclaw"),
    "codex": ("CODEX_HOME", ".codex"),
    "gemini": ("GEMINI_CLI_HOME", ".gemini"),
}


@dataclass(frozen=True)
class TranscriptFile:
    """A file that may hold this repository's conversations."""

    path: Path
    presumed: bool = False
    """Whether its place says that they are this repository's, unless a session names another directory."""
    certain: bool = False
    """Whether they are this repository's wherever they were held."""

    @property
    def size(self) -> int:
        return self.path.stat().st_size if os.path.isfile(self.path) else 0

    def is_session_of(self, session: Session, root: Path) -> bool:
        """Whether `session`, which was read from this file, belongs to the repository at `root`."""
        return self.certain or (_is_within(session.directory, root) if session.directory else self.presumed)


def find_transcripts(root: Path) -> list[TranscriptFile]:
    """Return every agent's files that are worth opening for the repository at `root`."""
    found = (*_claude_code(root), *_openclaw(root), *_codex(), *_gemini(root))
    return sorted((file for file in found if _may_be_a_session(file.path)), key=lambda file: file.path)


def transcripts_at(paths: Sequence[Path]) -> list[TranscriptFile]:
    """Return the files among `paths`, and what looks like a transcript in the folders."""
    files = []
    for path in paths:
        found = (file for name in _TRANSCRIPT_NAMES for file in path.rglob(name) if _may_be_a_session(file))
        files += sorted(found) if path.is_dir() else [path]
    return [TranscriptFile(file, certain=True) for file in dict.fromkeys(files)]


def claude_code_project(root: Path) -> Path:
    """Return the folder where Claude Code keeps the sessions and the memory of `root`."""
    return agent_home("claude-code") / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root))


def agent_home(agent: str) -> Path:
    """Return the folder where the agent keeps its own state."""
    variable, default = _HOMES[agent]
    moved = os.environ.get(variable)
    if moved and agent == "gemini":  # Its variable stands for the home folder.
        return Path(moved).expanduser() / default
    return Path(moved or Path.home() / default).expanduser()


def _may_be_a_session(path: Path) -> bool:
    is_side_file = path.name.endswith((".lock", ".trajectory.jsonl")) or path.parent.name in _SIDE_FOLDERS
    is_deleted = ".jsonl.deleted." in path.name  # OpenClaw keeps a copy of what its owner deleted.
    return path.is_file() and not (is_side_file or is_deleted)


def _is_within(directory: str, root: Path) -> bool:
    """Whether `directory` is in the repository, and not in another that is nested in it."""
    if not os.path.isabs(directory) or "\0" in directory:
        return False
    place = Path(os.path.realpath(directory))
    for folder in (place, *place.parents):
        if folder == root:
            return True
        if os.path.isdir(folder / ".git"):
            break
    return False


def _claude_code(root: Path) -> Iterator[TranscriptFile]:
    own = claude_code_project(root)
    for project in own.parent.glob("*/"):
        keeps_memory_here = (project / "memory").is_dir() and _is_within(str(project / "memory"), root)
        # Names are lossy: `app-old` may be a subfolder of `app` or its neighbour. The sessions tell.
        if keeps_memory_here or project.name.startswith(own.name[:_LONGEST_PROJECT_NAME]):
            for path in project.glob("*.jsonl"):
                yield TranscriptFile(path, presumed=project == own, certain=keeps_memory_here)


def _openclaw(root: Path) -> Iterator[TranscriptFile]:
    home = agent_home("openclaw")
    for agent in home.glob("agents/*/"):
        workspace = home / ("workspace" if agent.name == "main" else f"workspace-{agent.name}")
        for path in (agent / "agent" / "openclaw-agent.sqlite", *agent.glob("sessions/*.jsonl*")):
            yield TranscriptFile(path, presumed=_is_within(str(workspace), root))


def _codex() -> Iterator[TranscriptFile]:
    home = agent_home("codex")
    for folder in ("sessions", "archived_sessions"):
        yield from map(TranscriptFile, home.glob(f"{folder}/**/rollout-*.jsonl*"))


def _gemini(root: Path) -> Iterator[TranscriptFile]:
    home = agent_home("gemini")
    index = home / "projects.json"
    listed = json_object(index.read_bytes()) if index.is_file() else {}
    projects = object_at(listed, "projects") or listed
    ids = {str(project) for directory, project in projects.items() if _is_within(directory, root)}
    ids.add(hashlib.sha256(os.fsencode(root)).hexdigest())  # what older releases named the folder
    for project in ids:
        for path in (home / "tmp" / project / "chats").glob("session-*.json*"):
            yield TranscriptFile(path, presumed=True)
