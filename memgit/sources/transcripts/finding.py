"""Finding the transcripts of the conversations held in one repository, and no others."""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memgit.sources.transcripts.events import Session, object_at
from memgit.sources.transcripts.records import parsed

_LONGEST_PROJECT_NAME = 200


@dataclass(frozen=True)
class Candidate:
    """A file that may hold this repository's conversations."""

    path: Path
    presumed: bool = False
    """Its place says that they are ours, unless a session names another directory."""
    certain: bool = False
    """They are ours wherever they were held."""

    def holds(self, session: Session, root: Path) -> bool:
        if self.certain or not session.directory:
            return self.certain or self.presumed
        return _is_within(session.directory, root)


def candidates(root: Path) -> list[Candidate]:
    """Every agent's files that are worth opening for the repository at `root`."""
    found = (*_claude_code(root), *_openclaw(root), *_codex(), *_gemini(root))
    return sorted((candidate for candidate in found if candidate.path.is_file()), key=lambda c: c.path)


def claude_code_project(root: Path) -> Path:
    """The folder where Claude Code keeps the sessions and the memory of `root`."""
    return _home("CLAUDE_CONFIG_DIR", ".claude") / "projects" / re.sub("[^A-Za-z0-9]", "-", str(root))


def openclaw_home() -> Path:
    return _home("OPENCLAW_STATE_DIR", ".openclaw")


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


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


def _claude_code(root: Path) -> Iterator[Candidate]:
    own = claude_code_project(root)
    for project in own.parent.glob("*/"):
        keeps_memory_here = (project / "memory").is_dir() and _is_within(str(project / "memory"), root)
        # Names are lossy: `app-old` may be a subfolder of `app` or its neighbour. The sessions tell.
        if keeps_memory_here or project.name.startswith(own.name[:_LONGEST_PROJECT_NAME]):
            for path in project.glob("*.jsonl"):
                yield Candidate(path, presumed=project == own, certain=keeps_memory_here)


def _openclaw(root: Path) -> Iterator[Candidate]:
    home = openclaw_home()
    for agent in home.glob("agents/*/"):
        workspace = home / ("workspace" if agent.name == "main" else f"workspace-{agent.name}")
        for path in (agent / "agent" / "openclaw-agent.sqlite", *agent.glob("sessions/*.jsonl*")):
            if not path.name.endswith((".lock", ".trajectory.jsonl")):
                yield Candidate(path, presumed=_is_within(str(workspace), root))


def _codex() -> Iterator[Candidate]:
    home = _home("CODEX_HOME", ".codex")
    for folder in ("sessions", "archived_sessions"):
        yield from map(Candidate, home.glob(f"{folder}/**/rollout-*.jsonl*"))


def _gemini(root: Path) -> Iterator[Candidate]:
    home = _home("GEMINI_CLI_HOME", "") / ".gemini"
    index = home / "projects.json"
    listed = parsed(index.read_bytes()) if index.is_file() else {}
    projects = object_at(listed, "projects") or listed
    ids = {str(project) for directory, project in projects.items() if _is_within(directory, root)}
    ids.add(hashlib.sha256(os.fsencode(root)).hexdigest())  # what older releases named the folder
    for project in ids:
        for path in (home / "tmp" / project / "chats").glob("session-*.json*"):
            yield Candidate(path, presumed=True)
