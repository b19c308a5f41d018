"""Writes the agents' plugins from what `memgit init` would add: python -m scripts.plugins"""

import json
import shutil
from pathlib import Path

from memgit import __version__
from memgit.agents.hooks import hook_settings
from memgit.agents.setup.additions import OPENCLAW_PLUGIN, SERVER
from memgit.templates import skills, template

PROJECT = Path(__file__).parent.parent
FOLDERS = ("plugins", ".claude-plugin", ".agents/plugins")
"""All that is in them is generated."""

_DESCRIPTION = "Keeps markdown memory true: recall before each prompt, citations, and dreams to review."
_IDENTITY = {"name": "memgit", "version": __version__, "description": _DESCRIPTION}
_SERVERS = {"mcpServers": {"memgit": SERVER}}


def generated() -> dict[str, str]:
    """Each file's text, by its path in the project."""
    files = {path: _json(marketplace) for path, marketplace in _marketplaces().items()}
    shared = {name: template(name) for name in skills()}
    for agent, own in _plugins().items():
        files |= {f"plugins/{agent}/{path}": text for path, text in (shared | own).items()}
    return files


def _marketplaces() -> dict[str, object]:
    return {
        ".claude-plugin/marketplace.json": {
            "name": "memgit",
            "description": _DESCRIPTION,
            "owner": {"name": "memgit"},
            "plugins": [{"name": "memgit", "source": "./plugins/claude-code", "description": _DESCRIPTION}],
        },
        ".agents/plugins/marketplace.json": {
            "name": "memgit",
            "plugins": [{"name": "memgit", "source": {"source": "local", "path": "./plugins/codex"}}],
        },
    }


def _plugins() -> dict[str, dict[str, str]]:
    openclaw = {name: template(f"openclaw/{name}") for name in OPENCLAW_PLUGIN}
    manifest = _IDENTITY | json.loads(openclaw["openclaw.plugin.json"]) | {"skills": ["./skills"]}
    return {
        "claude-code": {
            ".claude-plugin/plugin.json": _json(_IDENTITY | {"author": {"name": "memgit"}, "license": "MIT"}),
            ".mcp.json": _json(_SERVERS),
            "hooks/hooks.json": _hooks("claude-code"),
        },
        "codex": {
            ".codex-plugin/plugin.json": _json(
                _IDENTITY | {"skills": "./skills/", "mcpServers": "./.mcp.json"}
            ),
            ".mcp.json": _json(_SERVERS),
            "hooks/hooks.json": _hooks("codex"),
        },
        "gemini": {
            "gemini-extension.json": _json(_IDENTITY | _SERVERS),
            "hooks/hooks.json": _hooks("gemini"),
        },
        # It brings no MCP server, since that needs the path of the workspace.
        "openclaw": {
            "index.js": openclaw["index.js"],
            "openclaw.plugin.json": _json(manifest),
            "package.json": _json(_IDENTITY | json.loads(openclaw["package.json"])),
            "skills/memgit/SKILL.md": template("skill.md"),
        },
    }


def _hooks(agent: str) -> str:
    hooks = hook_settings(agent, in_plugin=True)
    return _json({"hooks": {event: [{"hooks": [hook]}] for event, hook in hooks.items()}})


def _json(value: object) -> str:
    return json.dumps(value, indent=2) + "\n"


if __name__ == "__main__":
    for folder in FOLDERS:
        shutil.rmtree(PROJECT / folder, ignore_errors=True)
    for path, text in generated().items():
        (PROJECT / path).parent.mkdir(parents=True, exist_ok=True)
        (PROJECT / path).write_text(text, encoding="utf-8", newline="\n")
