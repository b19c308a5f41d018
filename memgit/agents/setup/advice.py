"""What `init` leaves to the user, because it lies outside the repository or is theirs to decide."""

import json
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from memgit.agents.setup.additions import SERVER
from memgit.agents.setup.detection import CLAUDE_CODE, OPENCLAW, Agent, is_mostly_memory
from memgit.memory.layout import INBOX
from memgit.memory.memory import Memory
from memgit.sources.inbox import is_inbox_ignored
from memgit.sources.transcripts.locating import claude_code_project

_DREAMING_SIGNS = ("DREAMS.md", "memory/dreaming", "memory/.dreams")
_STOP_DREAMING = "openclaw config set plugins.entries.memory-core.config.dreaming.enabled false"


def next_steps(memory: Memory, agents: Sequence[Agent]) -> Iterator[str]:
    """Each is a sentence, then any commands on lines of their own."""
    workspace = memory.repository.root / memory.layout.home
    if CLAUDE_CODE in agents:
        yield from _claudes_memory(workspace)
    if OPENCLAW in agents:
        server = SERVER | {"args": ["-C", str(workspace), "mcp"]}
        register = shlex.join(["openclaw", "mcp", "set", "memgit", json.dumps(server)])
        yield f"Register the MCP server with OpenClaw:\n{register}"
    yield "Turn on the commit check:\npre-commit install"
    yield "On GitHub, under Settings > Actions > General, allow Actions to create pull requests."
    yield from _schedule(memory, agents)


def warnings(memory: Memory, agents: Sequence[Agent]) -> Iterator[str]:
    workspace = memory.repository.root / memory.layout.home
    sign = next((name for name in _DREAMING_SIGNS if (workspace / name).exists()), None)
    if sign or OPENCLAW in agents:
        state = f"has run here (see {sign})" if sign else "is on by default in recent releases"
        yield (
            f"OpenClaw's built-in dreaming {state}. It rewrites MEMORY.md too, without review, "
            f"and can undo a dream. To turn it off: {_STOP_DREAMING}"
        )
    if is_inbox_ignored(memory.repository):
        yield f"git ignores {INBOX}/, so citations would never reach a dream. Take it out of .gitignore."
    if not shutil.which("memgit"):
        yield "`memgit` is not on the PATH, where hooks and MCP clients look for it. Add its folder."


def _claudes_memory(workspace: Path) -> Iterator[str]:
    outside, within = claude_code_project(workspace) / "memory", workspace / ".claude" / "memory"
    local = workspace / ".claude" / "settings.local.json"
    is_moved = local.is_file() and b"autoMemoryDirectory" in local.read_bytes()
    if is_moved or outside.resolve().is_relative_to(workspace):
        return
    copy = f"\ncp -Rn {shlex.quote(f'{outside}/.')} {shlex.quote(str(within))}" if outside.is_dir() else ""
    yield (
        f"Claude Code keeps its memory outside the repository, where memgit cannot see it. To bring it in, "
        f"{'copy it and ' if copy else ''}put this setting in .claude/settings.local.json:"
        f"{copy}\n{json.dumps({'autoMemoryDirectory': str(within)})}"
    )


def _schedule(memory: Memory, agents: Sequence[Agent]) -> Iterator[str]:
    # Cron has a bare PATH, and reads an unescaped % as a line break.
    program = [found] if (found := shutil.which("memgit")) else [sys.executable, "-m", "memgit"]
    memgit = shlex.join([*program, "-C", str(memory.repository.root)]).replace("%", r"\%")
    ingest = [] if list(agents) == [CLAUDE_CODE] else [f"{memgit} ingest"]
    if OPENCLAW in agents or is_mostly_memory(memory):
        commands = "; ".join([*ingest, f"{memgit} sync"])
        line = f"*/30 * * * * ({commands}) >/dev/null"
        yield f"Keep this checkout and GitHub in step. Add with `crontab -e`:\n{line}"
        return
    yield f"Commit {INBOX}/ along with your work. In a code repository `memgit sync` is not needed."
    if ingest:
        yield f"Count citations every hour. Add with `crontab -e`:\n17 * * * * {ingest[0]} >/dev/null"
