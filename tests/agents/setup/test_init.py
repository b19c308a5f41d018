import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml

from memgit.agents.setup.detection import AGENTS
from memgit.sources.transcripts.locating import claude_code_project
from tests.programs import install, runs_of
from tests.scratch import FAKE_TOKEN

EVERYWHERE = {
    ".pre-commit-config.yaml",
    ".github/workflows/memgit-dream.yml",
    ".github/workflows/memgit-review.yml",
    ".github/actions/memgit/action.yml",
    ".github/actions/memgit/action-requirements.txt",
    ".github/actions/memgit/LICENSE",
    ".github/actions/memgit/memgit.tar.gz",
}
SKILLS = {"skills/memgit-dream/SKILL.md", "skills/memgit-review/SKILL.md"}
SHARED_SKILLS = {f".agents/{skill}" for skill in SKILLS}
FOR_CLAUDE = {".claude/settings.json", ".mcp.json", *(f".claude/{skill}" for skill in SKILLS)}
FOR_OPENCLAW = {
    "AGENTS.md",
    "skills/memgit/SKILL.md",
    *SKILLS,
    *(f".openclaw/extensions/memgit/{name}" for name in ("index.js", "openclaw.plugin.json", "package.json")),
}
STAGELESS = """\
repos:
  - repo: local
    hooks:
      - id: memgit-check
        name: memgit check
        entry: memgit check --staged
        language: system
        pass_filenames: false
        always_run: true
        verbose: true # or pre-commit hides the warnings of a check that passes
"""
OTHER_HOOK = "- repo: local\n  hooks:\n  - {id: other, name: other, entry: 'true', language: system}\n"


def init_at_a_terminal(repo, answers, *flags):
    """Gives what it printed."""
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, answers)
    command = [sys.executable, "-m", "memgit", "init", *flags]
    printed = subprocess.check_output(
        command, cwd=repo.root, stdin=terminal, stderr=subprocess.STDOUT, text=True, timeout=60
    )
    os.close(keyboard)
    os.close(terminal)
    return printed


def changed(repo):
    return {row[3:] for row in repo.git("status", "--porcelain", "-uall").splitlines()}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CLAUDE.md": "# Rules\n"}, {"CLAUDE.md", *FOR_CLAUDE}),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": ""}, {"AGENTS.md", *FOR_CLAUDE}),
        ({"SOUL.md": "Be kind.\n"}, FOR_OPENCLAW),
        ({"MEMORY.md": "- A fact.\n", "memory/2026-03-01.md": "- A day.\n"}, FOR_OPENCLAW),
        ({"ws/SOUL.md": "Be kind.\n", "ws/MEMORY.md": "- A fact.\n"}, {f"ws/{p}" for p in FOR_OPENCLAW}),
        (
            {".codex/config.toml": ""},
            {"AGENTS.md", ".codex/config.toml", ".codex/hooks.json", *SHARED_SKILLS},
        ),
        (
            {"GEMINI.md": "", "MEMORY.md": "- A fact.\n"},
            {"GEMINI.md", ".gemini/settings.json", ".gemini/policies/memgit.toml", *SHARED_SKILLS},
        ),
        ({".clinerules/bank.md": "Read the bank.\n"}, {"AGENTS.md", ".clinerules/memgit.md", ".mcp.json"}),
        ({}, {"AGENTS.md", ".mcp.json"}),
    ],
)
def test_each_agent_gets_its_files_once_and_they_pass_the_check(repo, files, expected):
    repo.commit("2026-03-01", files)
    repo.run("init")
    assert changed(repo) == expected | EVERYWHERE
    repo.commit("2026-03-01")
    assert "Nothing to add." in repo.run("init").stdout
    assert changed(repo) == set()
    assert repo.json("check")["findings"] == []


def test_without_a_sign_in_the_repository_the_installed_agent_is_taken(repo):
    (Path.home() / ".codex").mkdir()
    assert "Agent: codex." in repo.run("init", "--dry-run").stdout


@pytest.mark.parametrize(
    ("sign", "connected"),
    [
        ("memory/2026-03-01.md", "claude-code"),
        ("memory-bank/progress.md", "claude-code"),
        ("../home/.codex/config.toml", "claude-code"),
        ("SOUL.md", "openclaw"),
        ("DREAMS.md", "openclaw"),
        ("GEMINI.md", "gemini"),
    ],
)
def test_the_dream_agent_is_connected_unless_another_left_a_sign(repo, monkeypatch, sign, connected):
    monkeypatch.setenv("HOME", str(repo.root.parent / "home"))
    repo.write({"MEMORY.md": "- A fact.\n", sign: ""})
    assert f"Agent: {connected}." in repo.run("init", "--dream-agent", "claude-code").stdout


def test_phase_0_adds_only_the_discipline_and_phase_1_builds_on_it(repo):
    repo.commit("2026-03-01", {"CLAUDE.md": "# Rules"})
    repo.run("init", "--phase", "0")
    first = repo.read("CLAUDE.md")
    assert changed(repo) == {"CLAUDE.md"}
    assert "memgit recall" not in first
    repo.run("init")
    assert repo.read("CLAUDE.md").startswith(first)
    assert repo.read("CLAUDE.md").count("Check its age") == repo.read("CLAUDE.md").count("memgit recall") == 1


def test_a_dry_run_shows_the_additions_and_nothing_of_the_users(repo):
    repo.commit("2026-03-01", {".mcp.json": json.dumps({"mcpServers": {"db": {"env": {"KEY": FAKE_TOKEN}}}})})
    shown = repo.run("init", "--agent", "claude-code", "--dry-run").output
    assert "Add to .mcp.json" in shown
    assert "memgit hook Stop" in shown
    assert FAKE_TOKEN not in shown
    assert changed(repo) == set()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_instructions_keep_their_bytes_and_line_ends(repo, encoding):
    before = "# Café\r\n\r\nBe brief.\r\n".encode(encoding)
    repo.write({"AGENTS.md": before})
    repo.run("init", "--phase", "0")
    after = (repo.root / "AGENTS.md").read_bytes()
    assert after.startswith(before)
    assert after.decode(encoding).count("\n") == after.decode(encoding).count("\r\n") > 5


def test_a_linked_instruction_file_stays_a_link_and_one_that_leads_outside_is_left(repo, tmp_path):
    repo.write({"AGENTS.md": "# Rules\n", "../shared.md": "# Shared\n"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / "GEMINI.md").symlink_to(tmp_path / "shared.md")
    assert "Left GEMINI.md alone" in repo.run("init", "--phase", "0").stderr
    assert (repo.root / "CLAUDE.md").is_symlink()
    assert repo.read("AGENTS.md").count("Check its age") == 1
    assert repo.read("../shared.md") == "# Shared\n"


def test_settings_keep_what_they_held(repo):
    own = {"hooks": [{"type": "command", "command": "say done"}]}
    mine = {"hooks": [{"type": "command", "command": "uv run memgit -C notes hook SessionStart"}]}
    settings = {"model": "größte", "hooks": {"Stop": [own], "SessionStart": [mine]}}
    toml = '# mine\nmodel = "o"\n\n[mcp_servers.db]\ncommand = "db"  # local\n'
    workflow = {".github/workflows/memgit-dream.yml": "name: mine\n"}
    repo.write(
        {".claude/settings.json": json.dumps(settings, indent="\t"), ".codex/config.toml": toml} | workflow
    )
    repo.run("init")
    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    assert repo.read(".claude/settings.json").startswith('{\n\t"model": "größte"')
    assert (hooks["SessionStart"], hooks["Stop"][0]) == ([mine], own)
    assert hooks["Stop"][1]["hooks"][0]["command"] == "memgit hook Stop"
    assert repo.read(".codex/config.toml").startswith(toml)
    assert tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]["memgit"]["args"] == ["mcp"]
    assert repo.read(".github/workflows/memgit-dream.yml") == "name: mine\n"


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".mcp.json", '{\n// a comment\n"mcpServers": {}}'),
        (".mcp.json", '{"mcpServers": []}'),
        (".mcp.json", '{"a": 1, "a": 2}'),
        (".claude/settings.json", '{"hooks": {"Stop": "x"}}'),
        (".codex/config.toml", "model = \n"),
        (".pre-commit-config.yaml", "repos: [{repo: meta, hooks: []}]\n"),
        ("CLAUDE.md", "```\nnever closed\n"),
    ],
)
def test_a_file_that_cannot_be_extended_is_left_with_what_to_add(repo, path, content):
    repo.write({"CLAUDE.md": "", path: content})
    assert f"Left {path} alone" in repo.run("init").stderr
    assert repo.read(path) == content
    assert ".github/workflows/memgit-dream.yml" in changed(repo)


@pytest.mark.parametrize(
    "config",
    [
        "# none yet\n",
        "repos: []\n",
        f"repos:  # ours\n{OTHER_HOOK}\n# the bot\nci:\n  autofix_prs: false",
        "fail_fast: true\nrepos:\n    -   repo: meta\n        hooks:\n        -   id: identity\n",
    ],
)
def test_the_pre_commit_entry_joins_any_layout(repo, config):
    repo.write({".pre-commit-config.yaml": config})
    repo.run("init")
    after = repo.read(".pre-commit-config.yaml")
    assert yaml.safe_load(after)["repos"][-1]["hooks"][0]["id"] == "memgit-check"
    assert set(config.replace(" []", "").splitlines()) <= set(after.splitlines())


@pytest.fixture
def pre_commit(repo, monkeypatch):
    """Stages everything, and runs the real pre-commit."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")

    def run(*flags):
        repo.git("add", "-A")
        command = [sys.executable, "-m", "pre_commit", "run", *flags]
        return subprocess.run(command, cwd=repo.root, capture_output=True, text=True)

    return run


def test_the_real_pre_commit_runs_the_entry(repo, pre_commit):
    repo.commit("2026-03-01", {"MEMORY.md": "- A fact.\n"})
    repo.run("init")
    repo.write({"MEMORY.md": f"- The key is {FAKE_TOKEN}\n"})
    done = pre_commit()
    assert done.returncode == 1
    assert "secret" in done.stdout


@pytest.mark.parametrize("config", ["", STAGELESS, f"{STAGELESS}ci: {{}}\n"])
def test_the_entry_does_not_stop_a_push(repo, pre_commit, config):
    repo.commit(
        "2026-03-01", {"MEMORY.md": f"- The key is {FAKE_TOKEN}\n", ".pre-commit-config.yaml": config}
    )
    repo.run("init")
    done = pre_commit("--hook-stage=pre-push", "--all-files")
    assert (done.returncode, done.stdout) == (0, "")
    assert "memgit check" in pre_commit().stdout


def test_an_entry_that_the_user_changed_is_left(repo):
    config = f"{STAGELESS}        stages: [manual]\n"
    repo.write({".pre-commit-config.yaml": config})
    repo.run("init")
    assert repo.read(".pre-commit-config.yaml") == config


def test_the_entry_shows_staleness_when_it_passes(repo, pre_commit):
    repo.commit("2026-01-01", {"memory/tasks.md": "- [ ] Reglaze the kiln shelves\n"})
    repo.commit("2026-03-01")
    repo.run("init")
    done = pre_commit()
    assert (done.returncode, "[stale]" in done.stdout) == (0, True)


@pytest.mark.parametrize("config", ["# mine\nfrontmatter: false", "share_statements: false  # for now\n"])
def test_statements_are_shared_only_on_request(repo, config):
    repo.write({".memgit.yaml": config})
    repo.run("init", "--yes")
    assert repo.read(".memgit.yaml") == config
    repo.run("init", "--share-statements")
    assert yaml.safe_load(repo.read(".memgit.yaml")) == yaml.safe_load(config) | {"share_statements": True}
    assert "# " in repo.read(".memgit.yaml")


@pytest.mark.parametrize(
    ("answers", "shares", "writes"),
    [(b"y\ny\n", True, True), (b"\n\n", False, True), (b"y\nn\n", False, False)],
)
def test_at_a_terminal_it_asks(repo, answers, shares, writes):
    init_at_a_terminal(repo, answers)
    assert (".memgit.yaml" in changed(repo), "AGENTS.md" in changed(repo)) == (shares, writes)


def test_openclaw_is_told_of_sync_mcp_and_its_own_dreaming(repo):
    repo.commit("2026-03-01", {"SOUL.md": "Be kind.\n", "DREAMS.md": "# Diary\n", ".gitignore": ".memgit/\n"})
    result = repo.run("init")
    assert "memgit ingest; memgit sync" in result.stdout
    assert "openclaw mcp set memgit" in result.stdout
    assert "openclaw config set plugins.entries.memgit" in result.stdout
    assert "built-in dreaming has run here" in result.stderr
    assert "git ignores .memgit/inbox" in result.stderr


def test_a_code_repository_is_told_how_to_bring_claudes_memory_in_and_not_to_sync(repo):
    repo.commit("2026-03-01", {"CLAUDE.md": "- A rule.\n" * 2000, "app.py": ""})
    repo.write({".memgit.yaml": "budgets:\n  CLAUDE.md: {characters: 20000}\n"})
    (claude_code_project(repo.root) / "memory").mkdir(parents=True)
    result = repo.run("init")
    assert f'{{"autoMemoryDirectory": "{repo.root}/.claude/memory"}}' in result.stdout
    assert f"{claude_code_project(repo.root)}/memory" in result.stdout
    assert "sync;" not in result.stdout
    assert "CLAUDE.md is over its budget" in result.stderr


def cron_lines(text):
    return re.findall(r"(?m)^ *(\S+ \S+ \* \* \*) (cd .*)", text)


@pytest.mark.parametrize(
    ("origin", "flags", "code", "recipe"),
    [
        ("", [], False, "ingest sync dream"),
        ("", [], True, "ingest dream"),
        ("git@example.com:pots/notes", [], False, "ingest sync dream"),
        ("git@github.com:pots/notes", ["--dream-agent=codex", "--dry-run"], False, "ingest sync dream"),
        ("git@github.com:pots/notes", ["--dream-agent=none"], False, "ingest sync"),
        ("git@github.com:pots/notes", [], True, ""),
    ],
)
def test_each_situation_gets_one_recipe(repo, origin, flags, code, recipe):
    repo.commit("2026-03-01", {"MEMORY.md": "- A fact.\n"} | ({"app.py": ""} if code else {}))
    if origin:
        repo.git("remote", "add", "origin", origin)
    printed = repo.run("init", *flags).stdout
    assert re.findall(r"memgit (\w+)[;)]", str(cron_lines(printed))) == recipe.split()
    assert ("Settings > Actions" in printed) == ("dream" not in recipe)


@pytest.mark.parametrize(
    ("page", "origin"), [("getting-started", "/gone"), ("how-to/sync-a-checkout", "git@github.com:a/b")]
)
def test_the_docs_show_the_cron_line_that_init_prints(repo, programs, page, origin):
    install(programs, "memgit")
    repo.commit("2026-03-01", {"MEMORY.md": "- A fact.\n"})
    repo.git("remote", "add", "origin", origin)
    printed = repo.run("init").stdout.replace(str(repo.root), "/path/to/repository")
    documented = cron_lines((Path(__file__).parents[3] / f"docs/{page}.md").read_text())
    assert cron_lines(printed.replace(str(programs), "/home/you/.local/bin")) == documented != []


def test_the_nightly_line_dreams_in_crons_environment_though_the_remote_is_gone(repo, programs):
    (programs / "memgit").symlink_to(Path(sys.executable).with_name("memgit"))
    install(programs, "claude", '{"proposals": []}')
    repo.commit("2026-03-01", {"MEMORY.md": "- The kiln cools overnight.\n" * 2})
    repo.git("remote", "add", "origin", str(programs / "gone"))
    [(_, line)] = cron_lines(repo.run("init", "--dream-agent", "claude-code").stdout)
    repo.commit("2026-03-01")
    repo.run("cite", repo.top("kiln cools")["id"])
    kept = {name: value for name, value in os.environ.items() if name.startswith(("HOME", "GIT_", "PYTHON"))}
    done = subprocess.run(["/bin/sh", "-c", line], env=kept, capture_output=True, text=True)
    assert (done.returncode, "inbox" in done.stderr) == (0, False)
    assert repo.git("show", "memgit/dream:MEMORY.md").count("cools overnight") == 1
    assert runs_of(programs, "claude")


def saved_agent(repo):
    rows = repo.git("config", "--local", "--list").splitlines()
    return next((row.partition("=")[2] for row in rows if row.startswith("memgit.agent=")), None)


@pytest.mark.parametrize(
    ("files", "answers", "saved"),
    [
        (["CLAUDE.md"], b"n\ny\ny\n", "claude-code"),
        (["CLAUDE.md"], b"n\ny\n\n", "none"),
        (["CLAUDE.md", "GEMINI.md"], b"n\ny\ngemini\n", "gemini"),
        (["CLAUDE.md", "GEMINI.md"], b"n\ny\n\n", "none"),
        (["SOUL.md"], b"n\ny\ny\n", None),
    ],
)
def test_it_asks_once_whether_an_installed_agent_may_dream(repo, programs, files, answers, saved):
    install(programs, "claude")
    install(programs, "gemini")
    repo.commit("2026-03-01", dict.fromkeys(files, "# Rules\n"))
    init_at_a_terminal(repo, answers, "--allow-tools", "--no-own-memory")
    assert saved_agent(repo) == saved
    assert "Dream with" not in init_at_a_terminal(repo, b"n\ny\n", "--no-own-memory")
    assert saved_agent(repo) == saved
    assert not runs_of(programs, "claude")


def test_without_a_terminal_only_its_own_flag_lets_an_agent_dream(repo, programs):
    install(programs, "claude")
    assert "--dream-agent" in repo.run("init", "--agent", "claude-code", "--yes").stdout
    repo.run("init", "--dream-agent", "codex", "--dry-run")
    assert saved_agent(repo) is None
    for choice in ("codex", "none"):
        repo.run("init", "--dream-agent", choice)
        assert saved_agent(repo) == choice


def allowed(repo):
    return json.loads(repo.read(".claude/settings.json")).get("permissions", {}).get("allow", [])


def test_only_tools_that_cannot_answer_for_the_owner_are_allowed(repo):
    repo.write({".claude/settings.json": '{"permissions": {"allow": ["Read"], "deny": ["WebFetch"]}}'})
    repo.run("init", "--agent", "claude-code", "--agent", "gemini")
    own, *added = allowed(repo)
    assert own == "Read"
    assert {"mcp__memgit__recall", "Bash(memgit recall *)"} <= set(added)
    rules = (
        r"mcp__memgit__(recall|why|cite|remember|dream|review)",
        r"Bash\(memgit (recall|why|cite|remember|chat) \*\)",
    )
    assert all(re.fullmatch("|".join(rules), tool) for tool in added)
    *tools, shell = tomllib.loads(repo.read(".gemini/policies/memgit.toml"))["rule"]
    names = [f"mcp__{tool['mcpName']}__{tool['toolName']}" for tool in tools]
    assert [*names, *(f"Bash({prefix} *)" for prefix in shell["commandPrefix"])] == added
    settings = json.loads(repo.read(".gemini/settings.json"))
    assert settings["policyPaths"] == ["~/.gemini/policies", ".gemini/policies/memgit.toml"]
    assert "tools" not in settings


@pytest.mark.parametrize(("answer", "allows"), [(b"\n", True), (b"n\n", False)])
def test_at_a_terminal_it_asks_to_allow_them(repo, programs, answer, allows):
    init_at_a_terminal(repo, b"n\n" + answer + b"y\n", "--agent", "claude-code", "--no-own-memory")
    assert bool(allowed(repo)) == allows


def test_the_tools_can_be_left_to_ask(repo):
    repo.run("init", "--agent", "claude-code", "--agent", "gemini", "--no-allow-tools")
    assert not allowed(repo)
    assert "polic" not in repo.read(".gemini/settings.json") + str(changed(repo))


@pytest.mark.parametrize(
    ("agent", "files", "path", "imports"),
    [
        ("claude-code", {}, "CLAUDE.md", ["@MEMORY.md"]),
        ("claude-code", {".claude/CLAUDE.md": "# Rules\n"}, ".claude/CLAUDE.md", ["@../MEMORY.md"]),
        ("claude-code", {"AGENTS.md": "# Rules\n"}, "CLAUDE.md", ["@AGENTS.md", "@MEMORY.md"]),
        ("claude-code", {"CLAUDE.md": "See @./MEMORY.md\n"}, "CLAUDE.md", ["@./MEMORY.md"]),
        ("gemini", {}, "GEMINI.md", ["@MEMORY.md"]),
        (
            "gemini",
            {".gemini/settings.json": '{"context": {"fileName": "TEAM.md"}}'},
            "TEAM.md",
            ["@MEMORY.md"],
        ),
        (
            "gemini",
            {".gemini/settings.json": '{"context": {"fileName": ["GEMINI.md", "MEMORY.md"]}}'},
            "GEMINI.md",
            [],
        ),
        ("codex", {"AGENTS.override.md": "# Rules\n"}, "AGENTS.override.md", []),
    ],
)
def test_the_file_that_the_agent_loads_imports_the_index_once(repo, agent, files, path, imports):
    repo.commit("2026-03-01", {"MEMORY.md": "- A fact.\n"} | files)
    repo.run("init", "--agent", agent)
    assert re.findall(r"@\S+", repo.read(path)) == imports
    assert "memgit" in repo.read(path)
    assert "Nothing to add." in repo.run("init", "--agent", agent).stdout


def test_no_tracked_file_holds_a_path_of_this_machine(repo, tmp_path):
    (Path.home() / ".gemini").mkdir()
    repo.run("init", "--own-memory", *(f"--agent={name}" for name in AGENTS))
    written = b"".join((repo.root / path).read_bytes() for path in changed(repo))
    assert os.fsencode(tmp_path.parent) not in written


@pytest.mark.parametrize("at_a_terminal", [False, True])
def test_with_the_merge_driver_two_branches_add_to_memory(repo, monkeypatch, at_a_terminal):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    repo.commit("2026-03-01", {"MEMORY.md": "- The kiln is gas.\n"})
    if at_a_terminal:
        init_at_a_terminal(repo, b"n\ny\ny\n", "--agent", "other")
    else:
        repo.run("init", "--merge-driver")
    repo.commit("2026-03-01")
    assert "Nothing to add." in repo.run("init", "--merge-driver").stdout
    repo.git("checkout", "-q", "-b", "other")
    repo.commit("2026-03-01", {"MEMORY.md": "- The kiln is gas.\n- Aprons are blue.\n"})
    repo.git("checkout", "-q", "-")
    repo.commit("2026-03-01", {"MEMORY.md": "- The kiln is gas.\n- Clay is in the shed.\n"})
    repo.git("merge", "-q", "--no-edit", "other")
    assert len(repo.read("MEMORY.md").splitlines()) == 3
