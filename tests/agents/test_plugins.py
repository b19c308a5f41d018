import json
from pathlib import Path

import pytest

from memgit.agents.setup.additions import parts_for
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.repo.repository import Repository
from scripts import plugins
from tests.agents.setup.test_init import EVERYWHERE, allowed, changed

INSTALLED = {
    "claude-code": {".claude/settings.json": '{"enabledPlugins": {"memgit@memgit": true}}'},
    "codex": {".codex/config.toml": '[plugins."memgit@memgit"]\nenabled = true\n'},
    "gemini": {".gemini/extensions/memgit/gemini-extension.json": "{}"},
    "openclaw": {".openclaw/extensions/memgit/openclaw.plugin.json": "{}"},
}
"""What each client's installer leaves in the home folder."""


def at_home(repo, files):
    repo.write({str(Path.home() / path): text for path, text in files.items()})


def suppliers(repo, agent):
    return {
        part.name: part.supplier for part in parts_for(Memory(WorkingTree(Repository.open(repo.root))), agent)
    }


def test_the_plugins_are_as_generated():
    files = (file for folder in plugins.FOLDERS for file in (plugins.PROJECT / folder).rglob("*"))
    stored = {f.relative_to(plugins.PROJECT).as_posix(): f.read_text("utf-8") for f in files if f.is_file()}
    assert stored == plugins.generated(), "Run python -m scripts.plugins"


@pytest.mark.parametrize(
    ("agent", "left"),
    [
        ("claude-code", {".claude/settings.json"}),
        ("codex", set()),
        ("gemini", {".gemini/settings.json", ".gemini/policies/memgit.toml"}),
        ("openclaw", {"AGENTS.md"}),
    ],
)
def test_init_adds_nothing_that_a_plugin_supplies(repo, agent, left):
    at_home(repo, INSTALLED[agent])
    repo.run("init", "--agent", agent)
    assert changed(repo) - EVERYWHERE == left
    assert not any("memgit hook" in repo.read(path) or "mcpServers" in repo.read(path) for path in left)
    assert suppliers(repo, agent)["hooks"] == "plugin"
    assert all(suppliers(repo, agent).values())


def test_claudes_plugin_has_its_tools_allowed_under_their_longer_names(repo):
    at_home(repo, INSTALLED["claude-code"])
    repo.run("init", "--agent", "claude-code")
    assert "mcp__plugin_memgit_memgit__recall" in allowed(repo)


def test_a_plugin_that_is_turned_off_supplies_nothing(repo):
    at_home(repo, {path: text for files in INSTALLED.values() for path, text in files.items()})
    overrides = {"memgit": {"overrides": ["/*", f"!{repo.root}/*"]}}
    at_home(repo, {".gemini/extensions/extension-enablement.json": json.dumps(overrides)})
    repo.write(
        {
            ".claude/settings.local.json": '{"enabledPlugins": {"memgit@memgit": false}}',
            ".codex/config.toml": '[plugins."memgit@memgit"]\nenabled = false\n',
        }
    )
    assert [suppliers(repo, agent)["hooks"] for agent in ("claude-code", "codex", "gemini")] == [None] * 3


def test_a_survey_finds_the_part_that_is_missing(repo):
    repo.run("init", "--agent", "codex")
    repo.write({".codex/hooks.json": repo.read(".codex/hooks.json").replace("memgit hook Stop", "true")})
    found = suppliers(repo, "codex")
    assert (found.pop("hooks"), set(found.values())) == (None, {"repository"})
