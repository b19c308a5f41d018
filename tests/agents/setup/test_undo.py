import json
import tarfile
from pathlib import Path

import pytest

from memgit import __version__
from memgit.agents.setup.action import ARCHIVE, COPIED_PATHS, COPY_FOLDER
from memgit.agents.setup.detection import AGENTS
from tests.agents.hooking import hook
from tests.release import stored

EVERY_AGENT = [f"--agent={name}" for name in AGENTS]
RELEASED = json.loads((stored.FOLDER / "init.json").read_text())
"""What `init` wrote in release 0.1.0, for every agent."""
MEMORY = {"MEMORY.md": "# Memory\n\n- A fact.\n"}
THEIRS = {
    "CLAUDE.md": "# Caf\xe9\r\n\r\nBe brief.".encode("cp1252"),
    "AGENTS.md": "# Rules\n\n".encode("utf-16"),
    "GEMINI.md": "",
    ".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}, "permissions": {}}',
    ".mcp.json": '{"mcpServers": {}}\n',
    ".codex/config.toml": '# mine\nmodel = "o"\n\n[mcp_servers.db]\ncommand = "db"\n\n[tui]\nmouse = true\n',
    ".gemini/settings.json": '{\n\t"policyPaths": ["team.toml"]\n}\n',
    ".pre-commit-config.yaml": "repos: []\nfail_fast: true\n",
    ".memgit.yaml": "share_statements: false\n",
    ".gitattributes": "/NOTES.md merge=memgit",
    ".github/workflows/test.yml": "name: test\n",
}


def files(repo):
    paths = (path.relative_to(repo.root) for path in repo.root.rglob("*"))
    kept = (path for path in paths if path.parts[0] != ".git")
    return {str(p): (repo.root / p).read_bytes() if (repo.root / p).is_file() else None for p in kept}


@pytest.mark.parametrize("commits", [False, True])
@pytest.mark.parametrize("before", [{}, THEIRS, {"ws/MEMORY.md": "- A fact.\n", "ws/SOUL.md": "Be kind.\n"}])
def test_every_file_and_folder_is_as_it_was(repo, before, commits):
    (Path.home() / ".gemini").mkdir()
    repo.commit("2026-03-01", before if "ws/SOUL.md" in before else MEMORY | before)
    original, config = files(repo), repo.git("config", "--local", "--list")
    repo.run("init", "--share-statements", "--merge-driver", "--dream-agent", "codex", *EVERY_AGENT)
    if commits:
        repo.commit("2026-03-01")
    assert repo.run("init", "--undo").stderr == ""
    assert files(repo) == original
    assert repo.git("config", "--local", "--list") == config
    assert "Nothing to remove." in repo.run("init", "--undo").stdout


def test_a_dry_run_only_tells(repo):
    repo.run("init", "--agent", "codex")
    before = files(repo)
    assert "Delete .codex/hooks.json" in repo.run("init", "--undo", "--dry-run").stdout
    assert files(repo) == before


def test_what_the_user_added_since_stays(repo):
    repo.commit("2026-03-01", MEMORY)
    repo.run("init", "--agent", "claude-code", "--agent", "codex")
    settings = json.loads(repo.read(".claude/settings.json"))
    settings["hooks"]["Stop"][0]["hooks"].append({"command": "say done"})
    settings["permissions"]["allow"].append("Read")
    lint = "      - {id: lint, name: lint, entry: lint, language: system}\n"
    repo.write(
        {
            "AGENTS.md": f"# Rules\n\n{repo.read('AGENTS.md')}- Cite sparingly.\n",
            ".claude/settings.json": json.dumps(settings),
            ".codex/config.toml": f"{repo.read('.codex/config.toml')}\n# Dark is easier.\n[tui]\n",
            ".pre-commit-config.yaml": repo.read(".pre-commit-config.yaml") + lint,
            ".claude/skills/memgit-dream/notes.md": "Mine.\n",
            ".memgit.yaml": "share_statements: true\n",
        }
    )
    repo.run("init", "--undo")
    assert repo.read("AGENTS.md") == "# Rules\n\n- Cite sparingly.\n"
    assert json.loads(repo.read(".claude/settings.json")) == {
        "hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]},
        "permissions": {"allow": ["Read"]},
    }
    assert repo.read(".codex/config.toml") == "# Dark is easier.\n[tui]\n"
    assert repo.read(".pre-commit-config.yaml") == f"repos:\n  - repo: local\n    hooks:\n{lint}"
    assert repo.read(".claude/skills/memgit-dream/notes.md") == "Mine.\n"
    assert repo.read(".memgit.yaml") == "share_statements: true\n"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("AGENTS.md", "Check its age", "Always check its age"),
        (".codex/hooks.json", "memgit hook Stop", "uv run memgit hook Stop"),
        (".codex/config.toml", '["mcp"]', '["mcp"]\nrequired = true'),
        (".agents/skills/memgit-dream/SKILL.md", "\n---\n", "\n---\nBe quick.\n"),
        (".github/workflows/memgit-dream.yml", "7 3 * * *", "9 4 * * 1"),
        (".pre-commit-config.yaml", "        always_run", "        args: [--strict]\n        always_run"),
    ],
)
def test_an_addition_that_the_user_edited_stays_and_is_named(repo, path, old, new):
    repo.run("init", "--agent", "codex")
    repo.write({path: repo.read(path).replace(old, new, 1)})
    assert f"Left in {path}" in repo.run("init", "--undo").stderr
    assert new in repo.read(path)
    assert (repo.root / ".github/actions/memgit").exists() == path.startswith(".github")


def test_what_the_user_wrote_first_in_the_same_words_stays(repo):
    theirs = {
        ".mcp.json": RELEASED[".mcp.json"],
        ".memgit.yaml": "share_statements: true\n",
        ".claude/settings.json": '{"permissions": {"allow": ["Bash(memgit recall *)"]}}',
        "CLAUDE.md": "@MEMORY.md\n",
    }
    repo.commit("2026-03-01", MEMORY | theirs)
    original = files(repo)
    for flags in (["--undo"], [], ["--undo"], ["--undo"]):
        repo.run("init", *flags)
        assert (files(repo) == original) == bool(flags)


def test_one_agent_leaves_and_what_it_shared_with_another_stays(repo):
    repo.commit("2026-03-01", MEMORY)
    repo.run("init", "--agent", "codex")
    with_codex = files(repo)
    repo.run("init", "--agent", "gemini")
    repo.run("init", "--undo", "--agent", "gemini")
    assert files(repo) == with_codex
    repo.run("init", "--undo", "--agent", "codex")
    assert [*files(repo)] == ["MEMORY.md"]


def test_a_file_that_cannot_be_read_is_left(repo):
    repo.run("init", "--agent", "gemini")
    commented = f"// mine\n{repo.read('.gemini/settings.json')}"
    repo.write({".gemini/settings.json": commented})
    assert "Left .gemini/settings.json alone" in repo.run("init", "--undo").stderr
    assert repo.read(".gemini/settings.json") == commented


def test_it_refuses_flags_that_add(repo):
    assert "--undo goes only with" in repo.run("init", "--undo", "--own-memory", exit_code=2).stderr


@pytest.mark.parametrize("upgrades", [False, True])
@pytest.mark.parametrize("owner", ["OWNER", "potter"])
def test_what_the_release_wrote_is_removed(repo, upgrades, owner):
    repo.commit(
        "2026-03-01", MEMORY | {p: text.replace("OWNER/", f"{owner}/") for p, text in RELEASED.items()}
    )
    if upgrades:
        repo.run("init")
    repo.run("init", "--undo")
    assert [*files(repo)] == ["MEMORY.md"]


@pytest.mark.parametrize("older_copy", [{}, dict.fromkeys(COPIED_PATHS, "of an older memgit")])
def test_what_the_release_wrote_is_upgraded_to_what_a_new_init_writes(repo, tmp_path, older_copy):
    repo.commit("2026-03-01", MEMORY)
    fresh = repo.clone(tmp_path / "fresh")
    fresh.run("init", "--share-statements", *EVERY_AGENT)
    repo.commit("2026-03-01", RELEASED | older_copy)
    repo.run("init")
    upgraded, expected = files(repo), files(fresh)
    assert upgraded.keys() == expected.keys()
    for path in filter(expected.get, expected):
        read = json.loads if path.endswith(".json") else bytes
        assert read(upgraded[path]) == read(expected[path]), path
    with tarfile.open(repo.root / COPY_FOLDER / ARCHIVE) as archive:
        assert f'"{__version__}"' in archive.extractfile("memgit/version.py").read().decode()


def test_the_releases_hooks_do_not_repeat_its_instructions_and_bring_the_memory(repo):
    repo.commit("2026-03-01", MEMORY | RELEASED)
    told = hook(repo, "SessionStart", source="startup").stdout
    assert ("A fact." in told, "memgit recall" in told) == (True, False)


def test_lines_that_stay_keep_their_own_ends(repo):
    repo.run("init", "--phase", "0")
    theirs = b"# Rules\r\n\r\n- One.\n\n- Two.\n"
    repo.write({"AGENTS.md": theirs + b"\n" + (repo.root / "AGENTS.md").read_bytes()})
    repo.run("init", "--undo")
    assert (repo.root / "AGENTS.md").read_bytes() == theirs
