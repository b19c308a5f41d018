"""Which agents work in a repository, and where each keeps its settings."""

from dataclasses import dataclass
from pathlib import Path

from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.sources.transcripts.locating import agent_home, claude_code_project


@dataclass(frozen=True)
class Agent:
    name: str
    instructions: str
    mcp_settings: str | None
    signs: tuple[str, ...] = ()
    """Files and folders that only this agent's workspaces have."""


CLAUDE_CODE = Agent("claude-code", "CLAUDE.md", ".mcp.json", ("CLAUDE.md", ".claude"))
OPENCLAW = Agent(
    "openclaw", "AGENTS.md", None, ("SOUL.md", "IDENTITY.md", "HEARTBEAT.md", ".openclaw", "skills/memgit")
)
CODEX = Agent("codex", "AGENTS.md", ".codex/config.toml", (".codex",))
GEMINI = Agent("gemini", "GEMINI.md", ".gemini/settings.json", ("GEMINI.md", ".gemini"))
CURSOR = Agent("cursor", "AGENTS.md", ".cursor/mcp.json", (".cursor", ".cursorrules"))
OTHER = Agent("other", "AGENTS.md", ".mcp.json")
AGENTS = {agent.name: agent for agent in (CLAUDE_CODE, OPENCLAW, CODEX, GEMINI, CURSOR, OTHER)}


def detect_agents(memory: Memory) -> list[Agent]:
    """Those that left their files here; else the one whose layout this is; else those that are installed."""
    places = [memory.repository.root / folder for folder in memory.layout.roots]
    found = [
        a for a in AGENTS.values() if any((place / sign).exists() for place in places for sign in a.signs)
    ]
    installed = [agent for agent in (CLAUDE_CODE, CODEX, GEMINI) if agent_home(agent.name).is_dir()]
    return found or _by_layout(memory, places[-1]) or installed or [OTHER]


def _by_layout(memory: Memory, workspace: Path) -> list[Agent]:
    documents = memory.documents.values()
    if workspace.is_relative_to(agent_home(OPENCLAW.name).resolve()):
        return [OPENCLAW]
    if claude_code_project(workspace).is_dir() or any(document.is_topic_file for document in documents):
        return [CLAUDE_CODE]
    if (workspace / "memory-bank").is_dir():
        return [OTHER]
    has_logs = any(document.kind == Kind.LOG for document in documents)
    return [OPENCLAW] if has_logs and (workspace / "MEMORY.md").exists() else []


def is_mostly_memory(memory: Memory) -> bool:
    """Whether the repository exists to hold memory, rather than code that people pull anyway."""
    others = [
        path
        for path in memory.snapshot.tracked()
        if not path.startswith(".") and not path.lower().endswith(".md")
    ]
    return len(others) < sum(memory.layout.kind_of(path) != Kind.INSTRUCTION for path in memory.versions)
