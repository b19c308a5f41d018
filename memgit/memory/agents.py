"""The table of agents: which files each loads, how it separates entries, and how much of a file it takes.

To add an agent, add a row to `AGENTS`. docs/architecture.md says what follows from it.
"""

from collections.abc import Collection
from enum import StrEnum
from typing import NamedTuple

from memgit.memory.config import Budget
from memgit.memory.kinds import Kind


class Load(StrEnum):
    """When an agent loads a file."""

    ALWAYS = "always"
    ON_DEMAND = "on demand"
    """When the agent works on the files that it is about, or looks something up."""
    AS_SKILL = "as a skill"
    """A procedure for one task, which the agent finds by itself. It is checked, and states no memory."""


class Overflow(StrEnum):
    """What an agent does about a file that is past its limit."""

    DROPS_END = "drops the end"
    DROPS_MIDDLE = "drops the middle"
    REFUSES_MORE = "saves no more"


class Limit(NamedTuple):
    """How much of a file an agent loads."""

    budget: Budget
    overflow: Overflow = Overflow.DROPS_END
    is_shared: bool = False
    """Whether a nested file gets only what those in the folders above it leave."""
    skips_metadata: bool = False
    """Whether frontmatter and comment lines are left out of the lines and bytes."""
    setting: tuple[str, str] | None = None
    """The agent's own settings file, and the key there that overrides the budget."""


class Files(NamedTuple):
    """A set of files that an agent loads."""

    pattern: str
    """A path from the workspace. It may have one `*`, which stands for anything, slashes included."""
    load: Load = Load.ALWAYS
    kind: Kind | None = Kind.INSTRUCTION
    """None if each file's name decides its kind."""
    nested: bool = False
    """Whether any folder may have its own, which the agent loads when it works there."""
    limit: Limit | None = None
    needs_sign: bool = False
    """Whether the place has other uses, and counts only where the agent shows a sign."""

    def matches(self, path: str) -> bool:
        return matches(self.pattern, path)


class Agent(NamedTuple):
    """One row of the table."""

    name: str
    title: str
    files: tuple[Files, ...]
    """The first that matches a file describes it."""
    signs: tuple[str, ...]
    """Patterns of files that show that it is in use. One with a `*` matches only the table's files."""
    memory_folders: tuple[str, ...] = ()
    """Its main folders of notes, which may be symlinks. Once any has files, `remember` logs to the first."""
    imports: bool = False
    """Whether `@path` in an instruction file loads that file too."""
    delimiter: str = ""
    """The line between two entries of its memory, if it does not write them as markdown."""
    saves_under: tuple[str, ...] = ()
    """The headings in an instruction file under which it saves memories."""


def _notes(pattern: str) -> Files:
    """Describe notes and logs, which are loaded on demand. A date in its name makes a file a log."""
    return Files(pattern, Load.ON_DEMAND, kind=None)


def _skills(folder: str) -> Files:
    return Files(f"{folder}/skills/*.md", Load.AS_SKILL)


def _hermes_store(name: str, characters: int, key: str) -> Files:
    limit = Limit(Budget(characters=characters), Overflow.REFUSES_MORE, setting=("config.yaml", key))
    return Files(f"memories/{name}", kind=Kind.STABLE, limit=limit)


_AGENTS_MD = Files("AGENTS.md", nested=True)
_CODEX_LIMIT = Limit(
    Budget(bytes=32 * 1024), is_shared=True, setting=(".codex/config.toml", "project_doc_max_bytes")
)
_OPENCLAW_LIMIT = Limit(Budget(characters=20_000), Overflow.DROPS_MIDDLE)
_WINDSURF_LIMIT = Limit(Budget(characters=12_000))
CLAUDE_INDEX = Limit(Budget(lines=200, bytes=25_000), skips_metadata=True)

AGENTS = (
    Agent(
        "claude-code",
        "Claude Code",
        (
            Files("CLAUDE.md", nested=True),
            Files("CLAUDE.local.md", nested=True),
            Files(".claude/CLAUDE.md"),
            Files(".claude/rules/*.md", nested=True),
            Files(".claude/memory/MEMORY.md", kind=Kind.STABLE, limit=CLAUDE_INDEX),
            Files(".claude/agent-memory/*/MEMORY.md", kind=Kind.STABLE, limit=CLAUDE_INDEX),
            _notes(".claude/memory/*.md"),
            _notes(".claude/agent-memory/*.md"),
            _skills(".claude"),
            Files(".claude/agents/*.md", Load.AS_SKILL),
            Files(".claude/commands/*.md", Load.AS_SKILL),
        ),
        signs=("CLAUDE.md", ".claude/*", ".claude/settings.json"),
        memory_folders=(".claude/memory", ".claude/agent-memory"),
        imports=True,
    ),
    Agent(
        "codex",
        "Codex",
        (
            Files("AGENTS.override.md", nested=True, limit=_CODEX_LIMIT),
            Files("AGENTS.md", nested=True, limit=_CODEX_LIMIT),
            _skills(".agents"),
            _skills(".codex"),
        ),
        signs=("AGENTS.override.md", ".codex/*", ".codex/config.toml", ".codex/hooks.json"),
    ),
    Agent(
        "gemini",
        "Gemini CLI",
        (
            Files("GEMINI.md", nested=True),
            Files(".gemini/GEMINI.md"),
            Files(".gemini/memory/MEMORY.md", kind=Kind.STABLE),
            _notes(".gemini/memory/*.md"),
            _skills(".gemini"),
            _skills(".agents"),
        ),
        signs=("GEMINI.md", ".gemini/*", ".gemini/settings.json"),
        memory_folders=(".gemini/memory",),
        imports=True,
        saves_under=("Gemini Added Memories",),
    ),
    Agent(
        "openclaw",
        "OpenClaw",
        (
            Files("AGENTS.md", limit=_OPENCLAW_LIMIT),
            Files("SOUL.md", limit=_OPENCLAW_LIMIT),
            Files("IDENTITY.md", limit=_OPENCLAW_LIMIT),
            Files("HEARTBEAT.md", limit=_OPENCLAW_LIMIT),
            Files("MEMORY.md", kind=Kind.STABLE, limit=_OPENCLAW_LIMIT),
            Files("USER.md", kind=Kind.STABLE, limit=_OPENCLAW_LIMIT),
            Files("TOOLS.md", kind=Kind.STABLE, limit=_OPENCLAW_LIMIT),
            _notes("memory/*.md"),
            Files("skills/*/SKILL.md", Load.AS_SKILL, needs_sign=True),
        ),
        signs=("SOUL.md", "IDENTITY.md", "HEARTBEAT.md", "TOOLS.md"),
        memory_folders=("memory",),
    ),
    Agent(
        "hermes",
        "Hermes",
        (
            _hermes_store("MEMORY.md", 2200, "memory_char_limit"),
            _hermes_store("USER.md", 1375, "user_char_limit"),
            Files("SOUL.md"),
            Files(".hermes.md"),
            Files("HERMES.md"),
            Files("AGENTS.md"),
        ),
        signs=("memories/MEMORY.md", "memories/USER.md", ".hermes.md"),
        delimiter="§",
    ),
    Agent(
        "cursor",
        "Cursor",
        (
            Files(".cursor/rules/*.mdc", Load.ON_DEMAND, nested=True),
            Files(".cursor/rules/*.md", Load.ON_DEMAND),
            Files(".cursorrules"),
            _AGENTS_MD,
            _skills(".cursor"),
        ),
        signs=(".cursor*",),
        saves_under=("Learned User Preferences", "Learned Workspace Facts"),
    ),
    Agent(
        "copilot",
        "GitHub Copilot",
        (
            Files(".github/copilot-instructions.md"),
            Files(".github/instructions/*.instructions.md", Load.ON_DEMAND),
            _AGENTS_MD,
            _skills(".github"),
            Files(".github/agents/*.md", Load.AS_SKILL),
            Files(".github/prompts/*.prompt.md", Load.AS_SKILL),
        ),
        signs=(".github/copilot-instructions.md", ".github/instructions/*"),
    ),
    Agent(
        "windsurf",
        "Windsurf",
        (
            Files(".windsurf/rules/*.md", Load.ON_DEMAND, nested=True, limit=_WINDSURF_LIMIT),
            Files(".windsurfrules"),
            _AGENTS_MD,
            _skills(".windsurf"),
        ),
        signs=(".windsurf*",),
    ),
    Agent(
        "cline",
        "Cline",
        (
            Files(".clinerules"),
            Files(".clinerules/workflows/*.md", Load.AS_SKILL),
            Files(".clinerules/*.md"),
            Files(".clinerules/*.txt"),
            Files("AGENTS.md"),
            _notes("memory-bank/*.md"),
            _skills(".cline"),
        ),
        signs=(".clinerules*",),
        memory_folders=("memory-bank",),
    ),
    Agent(
        "roo",
        "Roo Code",
        (
            Files(".roo/rules/*.md"),
            Files(".roo/rules/*.txt"),
            Files(".roo/rules-*.md", Load.ON_DEMAND),
            Files(".roorules"),
            Files("AGENTS.md"),
        ),
        signs=(".roo*",),
    ),
    Agent(
        "kilo",
        "Kilo Code",
        (
            _notes(".kilocode/rules/memory-bank/*.md"),
            Files(".kilocode/rules/*.md"),
            Files(".kilocode/rules-*.md", Load.ON_DEMAND),
            Files(".kilocoderules"),
            Files("AGENTS.md"),
        ),
        signs=(".kilocode*",),
    ),
    Agent("serena", "Serena", (_notes(".serena/memories/*.md"),), signs=(".serena/*",)),
)

AGENT_FILES = tuple((agent, files) for agent in AGENTS for files in agent.files)
CLAUDE_CODE = next(agent for agent in AGENTS if agent.name == "claude-code")
_OWNERS = {folder: agent for agent in AGENTS for folder in agent.memory_folders}
MEMORY_FOLDERS = {folder: _OWNERS[folder] for folder in sorted(_OWNERS, key=lambda f: f.startswith("."))}
"""Each with its agent, in the order in which `remember` tries them, so hidden folders come last."""
NOTES = tuple(dict.fromkeys(files.pattern for _, files in AGENT_FILES if files.kind is None))
"""The patterns of all agents' notes and logs. A folder that has such files is a workspace."""
DELIMITERS = frozenset(agent.delimiter for agent in AGENTS if agent.delimiter)
SAVED_HEADINGS = frozenset(title.lower() for agent in AGENTS for title in agent.saves_under)


def agents_in_use(paths: Collection[str]) -> list[Agent]:
    """Return the agents that show a sign among `paths`, which start at a workspace."""
    return [agent for agent in AGENTS if any(matches(sign, path) for sign in agent.signs for path in paths)]


def matches(pattern: str, path: str) -> bool:
    """Return whether `path` fits `pattern`, whose one `*` stands for anything, slashes included."""
    head, star, tail = pattern.partition("*")
    return path.startswith(head) and path[len(head) :].endswith(tail) if star else path == pattern
