import json
import os
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from memgit.agents.hook_worker import respond
from memgit.cli.main import memgit
from memgit.sources.transcripts.locating import claude_code_project
from tests.github.site import Site
from tests.github.stand_in import NO_PERMISSION, Answer
from tests.programs import install, runs_of
from tests.transcripts import claude, codex, codex_message, save

MEMORY = "# Memory\n\n- Kilns cool overnight.\n"
WORKFLOW = ".github/workflows/memgit-dream.yml"


@pytest.fixture(autouse=True)
def command(programs):
    """A stand-in for memgit on the PATH, which is quicker to start."""
    (programs / "memgit").write_text("#!/bin/sh\necho '{\"serverInfo\": {}}'\n")
    (programs / "memgit").chmod(0o755)
    return programs / "memgit"


@pytest.fixture
def repo(repo):
    repo.commit("2026-03-01", {"MEMORY.md": MEMORY})
    return repo


def doctor(repo, *flags):
    """Each check by its name."""
    result = CliRunner().invoke(
        memgit, ["-C", str(repo.root), "doctor", "--json", *flags], catch_exceptions=False
    )
    found = json.loads(result.stdout)
    assert result.exit_code == (not found["ok"]) == any(c["state"] == "problem" for c in found["checks"])
    assert all(c["remedy"] for c in found["checks"] if c["state"] in ("warning", "problem"))
    return {check["name"]: check for check in found["checks"]}


def states(repo, *flags):
    return {name: check["state"] for name, check in doctor(repo, *flags).items()}


def fire(repo, agent):
    respond("SessionStart", repo.root, agent, "settings", b"{}")


def talk(repo, agent, minutes, folder=None):
    """A conversation, that many minutes from now."""
    time = datetime.now().astimezone() + timedelta(minutes=minutes)
    if agent == "codex":
        records = [
            codex("session_meta", id="x", cwd=str(folder or repo.root)),
            codex_message("user", "Hello."),
        ]
        path = Path.home() / ".codex/sessions/rollout-1.jsonl"
    else:
        records, path = [claude("user", "Hello.")], claude_code_project(repo.root) / "c1.jsonl"
    save(path, [record | {"timestamp": time.isoformat()} for record in records])
    os.utime(path, (time.timestamp(),) * 2)


@pytest.mark.parametrize("agent", ["claude-code", "codex", "gemini", "openclaw"])
def test_from_nothing_to_hooks_that_fire(repo, agent):
    def shown():
        return [states(repo, "--agent", agent)[name] for name in ("setup", "hooks", "loaded")]

    assert shown()[:2] == ["problem", "problem"]
    assert shown()[2] == ("ok" if agent == "openclaw" else "problem")
    repo.run("init", "--agent", agent, "--yes")
    assert shown() == ["ok", "warning", "warning" if agent == "codex" else "ok"]
    fire(repo, agent)
    assert shown() == ["ok", "ok", "ok"]


def test_hooks_that_are_set_up_and_do_not_fire(repo, tmp_path):
    repo.run("init", "--agent", "codex", "--yes")
    for agent, minutes, folder in (("codex", -5, None), ("claude-code", 5, None), ("codex", 5, tmp_path)):
        talk(repo, agent, minutes, folder)
        assert states(repo)["hooks"] == "warning"
    talk(repo, "codex", 5)
    found = doctor(repo)
    assert (found["hooks"]["state"], found["loaded"]["state"]) == ("problem", "problem")
    assert "trust" in found["hooks"]["remedy"]


def test_hooks_that_have_stopped_firing(repo):
    repo.run("init", "--agent", "claude-code", "--yes")
    fire(repo, "claude-code")
    talk(repo, "claude-code", 0.1)
    assert states(repo)["hooks"] == "ok"
    talk(repo, "claude-code", 5)
    assert "but you wrote to the agent" in doctor(repo)["hooks"]["message"]


def test_one_agents_firing_says_nothing_of_another(repo):
    repo.run("init", "--agent", "codex", "--agent", "gemini", "--yes")
    fire(repo, "gemini")
    assert [states(repo, "--agent", agent)["hooks"] for agent in ("codex", "gemini")] == ["warning", "ok"]


def test_an_agent_without_hooks_must_be_told_to_read_the_index(repo):
    repo.run("init", "--agent", "cursor", "--yes")
    found = doctor(repo)
    assert (found["hooks"]["state"], found["loaded"]["state"]) == ("off", "warning")
    assert "AGENTS.md" in found["loaded"]["remedy"]
    repo.write({"AGENTS.md": repo.read("AGENTS.md") + "Read MEMORY.md first.\n"})
    assert states(repo)["loaded"] == "ok"


@pytest.mark.parametrize("agent", ["codex", "openclaw"])
def test_an_index_that_is_cut_short(repo, agent):
    repo.write(
        {"MEMORY.md": "".join(f"- Shelf {n} holds the bisque ware of the week.\n" for n in range(700))}
    )
    repo.run("init", "--agent", agent, "--yes")
    fire(repo, agent)
    assert "only a part of MEMORY.md" in doctor(repo, "--agent", agent)["loaded"]["message"]


def test_another_agents_limit_does_not_count(repo):
    repo.write(
        {"MEMORY.md": "".join(f"- Shelf {n} holds the bisque ware of the week.\n" for n in range(700))}
    )
    repo.run("init", "--agent", "gemini", "--agent", "openclaw", "--yes")
    assert [states(repo, "--agent", agent)["loaded"] for agent in ("gemini", "openclaw")] == ["ok", "warning"]


def test_the_remedy_brings_an_agents_own_notes_inside(repo):
    repo.run("init", "--agent", "claude-code", "--yes")
    assert states(repo)["inside"] == "warning"
    repo.write({claude_code_project(repo.root) / "memory/MEMORY.md": "- Glazes rest a day.\n"})
    found = doctor(repo)["inside"]
    assert found["state"] == "warning"
    assert "(1 file). Bringing them in is your choice." in found["message"]
    repo.run(*found["remedy"].split("`")[1].split()[1:], "--yes")
    assert states(repo)["inside"] == "ok"


def test_a_memory_folder_that_is_a_link_to_outside(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (repo.root / "memory").symlink_to(tmp_path / "elsewhere")
    assert "leads out of the repository" in doctor(repo, "--agent", "codex")["inside"]["message"]


@pytest.mark.parametrize(("ignored", "state"), [("", "ok"), (".memgit/", "problem"), ("USER.md", "warning")])
def test_what_git_ignores(repo, ignored, state):
    repo.write({".gitignore": ignored, "USER.md": "- Likes celadon.\n"})
    assert states(repo)["git"] == state


def test_the_command_on_the_path_is_really_started(repo, command):
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m memgit "$@"\n')
    assert states(repo)["command"] == "ok"
    command.write_text("#!/bin/sh\nexit 2\n")
    assert "does not answer" in doctor(repo)["command"]["message"]
    command.unlink()
    assert "not on the PATH" in doctor(repo)["command"]["message"]


@pytest.mark.parametrize(("answer", "state"), [('{"proposals": []}', "ok"), ("Please log in.", "problem")])
def test_the_model_is_asked_and_shown_no_memory(repo, programs, answer, state):
    assert states(repo)["model"] == "off"
    install(programs, "claude", answer)
    repo.git("config", "memgit.agent", "claude-code")
    assert (states(repo, "--offline")["model"], runs_of(programs, "claude")) == ("warning", [])
    assert states(repo)["model"] == state
    [run] = runs_of(programs, "claude")
    assert "Kilns" not in run["stdin"]


@pytest.mark.parametrize("setting", [("MEMGIT_AGENT", "codex"), ("MEMGIT_MODEL", "one with no address")])
def test_a_model_that_cannot_be_reached_does_not_stop_the_other_checks(repo, monkeypatch, setting):
    monkeypatch.setenv(*setting)
    assert states(repo).items() >= {"model": "problem", "workflow": "off"}.items()


def test_it_changes_no_file_and_prints_each_remedy(repo):
    printed = repo.run("doctor", "--agent", "codex", exit_code=1).stdout
    assert "Run `memgit init --agent codex`." in printed
    assert repo.git("status", "--porcelain", "--ignored") == ""


@pytest.fixture
def site(tmp_path):
    with Site.serving(tmp_path) as site:
        site.push("2026-03-01", {"MEMORY.md": MEMORY})
        site.laptop.run("init", "--agent", "other", "--yes")
        yield site


def test_a_workflow_runs_only_once_it_is_pushed(site):
    laptop = site.laptop
    laptop.commit("2026-03-01")
    assert "not on origin's default branch" in doctor(laptop)["workflow"]["message"]
    site.push("2026-03-01")
    assert "sound and pushed, but GitHub was not asked" in doctor(laptop)["workflow"]["message"]
    laptop.write({".github/actions/memgit/memgit.tar.gz": None})
    assert "memgit.tar.gz, which is missing" in doctor(laptop)["workflow"]["message"]
    laptop.git("checkout", ".")
    laptop.git("remote", "remove", "origin")
    assert "no remote" in doctor(laptop)["workflow"]["message"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("contents: write", "contents: read", "may not push"),
        ("  schedule:", "  push:", "has no schedule"),
        ("jobs:", "jobs: [", "cannot be read"),
    ],
)
def test_a_fault_in_the_workflows_file(site, old, new, said):
    site.push("2026-03-01", {WORKFLOW: site.laptop.read(WORKFLOW).replace(old, new)})
    assert said in doctor(site.laptop)["workflow"]["message"]


def runs(*conclusions):
    return Answer(200, {"workflow_runs": [{"conclusion": c, "html_url": f"run-{c}"} for c in conclusions]})


SETTINGS, FILE = "GET /actions/permissions", "GET /actions/workflows/memgit-dream.yml"
HEALTHY = {
    SETTINGS: Answer(200, {"enabled": True}),
    f"{SETTINGS}/workflow": Answer(200, {"can_approve_pull_request_reviews": True}),
    FILE: Answer(200, {"state": "active"}),
    f"{FILE}/runs": runs("skipped", "success", "failure"),
}


@pytest.mark.parametrize(
    ("answers", "state", "said"),
    [
        ({}, "ok", "succeeded"),
        ({SETTINGS: NO_PERMISSION, f"{SETTINGS}/workflow": NO_PERMISSION}, "ok", "succeeded"),
        ({SETTINGS: Answer(200, {"enabled": False})}, "problem", "switched off"),
        (
            {f"{SETTINGS}/workflow": Answer(200, {"can_approve_pull_request_reviews": False})},
            "problem",
            "may not",
        ),
        ({FILE: Answer(200, {"state": "disabled_inactivity"})}, "problem", "disabled_inactivity"),
        ({f"{FILE}/runs": runs("failure", "success")}, "problem", "failure"),
        ({f"{FILE}/runs": runs()}, "warning", "not run yet"),
        ({SETTINGS: Answer(401)}, "warning", "expired"),
    ],
)
def test_what_github_says(site, monkeypatch, answers, state, said):
    site.push("2026-03-01")
    for name, value in site.github.environment.items():
        monkeypatch.setenv(name, value)
    for request, answer in (HEALTHY | answers).items():
        site.github.fail(request, answer)
    doctor(site.laptop, "--offline")
    assert site.github.requests == []
    found = doctor(site.laptop)["workflow"]
    assert (found["state"], said in found["message"]) == (state, True)


def test_an_agent_that_memgit_does_not_know_is_taken_to_load_its_instructions(repo):
    repo.commit("2026-03-01", {"MEMORY.md": None, ".serena/memories/kiln.md": "- It is gas.\n"})
    repo.run("init", "--agent", "other")
    assert doctor(repo, "--agent", "other")["loaded"]["message"] == "It loads AGENTS.md."
