"""What each phase of adoption adds to a repository."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from memgit.agents.hooks import SETTINGS
from memgit.agents.setup import merging
from memgit.agents.setup.action import COPY, action_reference
from memgit.agents.setup.detection import CLAUDE_CODE, OPENCLAW, Agent
from memgit.agents.templates import TEMPLATES, template
from memgit.memory.config import CONFIG_FILE
from memgit.memory.memory import Memory

WORKFLOWS = ".github/workflows"
SERVER = {"command": "memgit", "args": ["mcp"]}


@dataclass(frozen=True)
class Addition:
    path: str
    purpose: str
    merge: Callable[[str], str]
    """From the file's text to its new text."""


def discipline(memory: Memory, agents: Sequence[Agent]) -> Iterator[Addition]:
    for path in _instruction_files(memory, agents):
        yield _section(path, "discipline", "how far to trust a memory")


def tracking(memory: Memory, agents: Sequence[Agent]) -> Iterator[Addition]:
    for path in _instruction_files(memory, agents):
        yield _section(path, "citing", "how to recall and cite")
    for agent in agents:
        yield from _connection(agent, memory.layout.home)
    yield Addition(
        ".pre-commit-config.yaml",
        "check memory before each commit",
        lambda text: merging.with_pre_commit_repo(text, template("pre-commit.yaml")),
    )
    for workflow in sorted((TEMPLATES / "workflows").glob("*.yml")):
        yield _workflow(workflow.name)


def sharing(memory: Memory) -> Addition:
    root, nested = memory.repository.root, posixpath.join(memory.layout.home, CONFIG_FILE)
    return Addition(
        nested if (root / nested).exists() and not (root / CONFIG_FILE).exists() else CONFIG_FILE,
        "share statements through the inbox",
        lambda text: merging.with_setting(text, "share_statements", True),
    )


def _connection(agent: Agent, home: str) -> Iterator[Addition]:
    if agent == CLAUDE_CODE:
        path = posixpath.join(home, ".claude/settings.json")
        yield Addition(path, "hooks that recall and ingest", lambda text: merging.with_hooks(text, SETTINGS))
    if agent == OPENCLAW:
        yield _whole_file(posixpath.join(home, "skills/memgit/SKILL.md"), "skill.md", "an OpenClaw skill")
    if agent.mcp_settings:
        merge = merging.with_toml_server if agent.mcp_settings.endswith(".toml") else merging.with_json_server
        yield Addition(
            posixpath.join(home, agent.mcp_settings), "the MCP server", lambda text: merge(text, SERVER)
        )


def _section(path: str, name: str, purpose: str) -> Addition:
    return Addition(path, purpose, lambda text: merging.with_section(text, name, template(f"{name}.md")))


def _whole_file(path: str, name: str, purpose: str) -> Addition:
    return Addition(path, purpose, lambda text: text or template(name))


def _workflow(name: str) -> Addition:
    reference = action_reference()
    new = template(f"workflows/{name}").replace(f"./{COPY}", reference)
    return Addition(
        f"{WORKFLOWS}/{name}",
        "a GitHub workflow",
        lambda text: merging.with_action(text, reference) if text else new,
    )


def _instruction_files(memory: Memory, agents: Sequence[Agent]) -> list[str]:
    workspace = memory.repository.root / memory.layout.home
    names = [_claudes_instructions(workspace) if a == CLAUDE_CODE else a.instructions for a in agents]
    if (workspace / "AGENTS.md").exists():
        names.append("AGENTS.md")
    if (workspace / ".clinerules").exists():
        names.append(".clinerules/memgit.md" if (workspace / ".clinerules").is_dir() else ".clinerules")
    return [posixpath.join(memory.layout.home, name) for name in dict.fromkeys(names)]


def _claudes_instructions(workspace: Path) -> str:
    for name in ("CLAUDE.md", ".claude/CLAUDE.md"):
        if (workspace / name).is_file():
            imports_shared = re.search(rb"(?<!\S)@(?:\.\.?/)?AGENTS\.md", (workspace / name).read_bytes())
            return "AGENTS.md" if imports_shared else name
    return "CLAUDE.md"
