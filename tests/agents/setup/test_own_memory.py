import json
from pathlib import Path

import pytest

from memgit.agents.setup.own_memory import own_memory
from tests.agents.setup.test_init import changed, init_at_a_terminal
from tests.scratch import FAKE_TOKEN, Scratch
from tests.transcripts import gemini, gemini_header, save

NOTE = "- Aprons are washed at the Lido laundry.\n"
both = pytest.mark.parametrize("agent", ["claude-code", "gemini"])


@pytest.fixture(autouse=True)
def gemini_home(tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "moved"))
    (tmp_path / "moved/.gemini").mkdir(parents=True)
    return tmp_path / "moved/.gemini"


def agent_writes(repo, agent, text=NOTE):
    index = own_memory(repo.root, agent).folder / "MEMORY.md"
    index.parent.mkdir(parents=True, exist_ok=True)
    index.write_text(text)
    if agent == "gemini":
        (index.parent.parent / ".project_root").write_text(str(repo.root))
    return index


@both
def test_notes_come_in_and_later_go_back_with_what_was_added(repo, agent):
    usual = agent_writes(repo, agent)
    repo.run("init", "--agent", agent, "--own-memory")
    path = repo.top("aprons washed")["path"]
    assert path in changed(repo)
    assert ".claude/settings.local.json" not in changed(repo)
    agent_writes(repo, agent, f"{NOTE}- Clay is in the shed.\n")
    assert "shed" in repo.read(path)

    kept = repo.run("init", "--undo").stdout
    assert "memory.before-memgit-1/: a backup" in kept
    assert f"the notes of {agent} that `init` brought in" in kept

    assert not own_memory(repo.root, agent).is_inside
    assert usual.read_text() == repo.read(path)
    assert changed(repo) == {path}
    assert "memgit" not in repo.read(".git/info/exclude")
    assert NOTE in [file.read_text() for file in usual.parent.parent.glob("memory.before-memgit-*/*")]


@both
@pytest.mark.parametrize("flags", [["--yes"], ["--own-memory", "--dry-run"], ["--no-own-memory"]])
def test_no_note_moves_unless_the_owner_says_so(repo, agent, flags):
    agent_writes(repo, agent)
    assert "memgit init --own-memory" in repo.run("init", "--agent", agent, *flags).stdout
    assert not own_memory(repo.root, agent).target.exists()


@both
def test_nothing_to_add_is_said_only_once_the_notes_are_in(repo, agent):
    agent_writes(repo, agent)
    repo.run("init", "--agent", agent)
    runs = [repo.run("init", "--own-memory", *flags).stdout for flags in (["--dry-run"], [], [])]
    assert ["Nothing to add." in printed for printed in runs] == [False, False, True]


@pytest.mark.parametrize(("answer", "comes"), [(b"y\n", True), (b"\n", False)])
def test_at_a_terminal_it_is_offered(repo, programs, answer, comes):
    agent_writes(repo, "gemini")
    init_at_a_terminal(repo, b"n\ny\n" + answer, "--agent", "gemini", "--allow-tools")
    assert (".gemini/memory/MEMORY.md" in changed(repo)) == comes


def test_geminis_empty_folder_is_linked_unasked_but_kept_from_git(repo):
    repo.run("init", "--agent", "gemini")
    agent_writes(repo, "gemini")
    assert repo.top("aprons washed")["path"] == ".gemini/memory/MEMORY.md"
    assert not any(path.startswith(".gemini/memory") for path in changed(repo))
    repo.run("init", "--own-memory")
    assert ".gemini/memory/MEMORY.md" in changed(repo)


@both
@pytest.mark.parametrize(
    ("text", "there", "cause"),
    [(f"- Key: {FAKE_TOKEN}\n", None, "holds a secret"), (NOTE, "- Other.\n", "differs")],
)
def test_notes_that_would_leak_or_overwrite_stay(repo, agent, text, there, cause):
    agent_writes(repo, agent, text)
    index = own_memory(repo.root, agent).target / "MEMORY.md"
    if there:
        repo.write({str(index): there})
    done = repo.run("init", "--agent", agent, "--own-memory", exit_code=2)
    assert cause in done.stderr
    assert FAKE_TOKEN not in done.output
    assert not own_memory(repo.root, agent).is_inside
    assert (index.read_text() if index.exists() else None) == there


def test_a_tracked_local_settings_file_gets_no_path(repo):
    repo.commit("2026-03-01", {".claude/settings.local.json": "{}"})
    assert "Untrack it" in repo.run("init", "--own-memory", exit_code=2).stderr
    assert repo.read(".claude/settings.local.json") == "{}"


def test_a_setting_that_the_user_made_is_not_undone(repo):
    setting = json.dumps({"autoMemoryDirectory": str(repo.root / ".claude/memory")})
    repo.write({".claude/settings.local.json": setting})
    repo.run("init", "--own-memory")
    repo.run("init", "--undo")
    assert repo.read(".claude/settings.local.json") == setting


def test_a_linked_worktree_does_not_take_the_notes(repo, tmp_path):
    repo.commit("2026-03-01", {"CLAUDE.md": "# Rules\n"})
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    assert "main one" in Scratch(tmp_path / "linked").run("init", "--own-memory", exit_code=2).stderr


def test_geminis_folder_for_another_project_of_that_name_is_not_taken(repo, gemini_home):
    (gemini_home / "projects.json").write_text(json.dumps({"projects": {"/elsewhere/repo": "repo"}}))
    repo.run("init", "--agent", "gemini")
    assert (gemini_home / "tmp/repo-1/.project_root").read_text() == str(repo.root)
    assert (gemini_home / "tmp/repo-1/memory").resolve() == repo.root / ".gemini/memory"
    assert not (Path.home() / ".gemini").exists()


def test_ingest_finds_geminis_moved_home(repo, gemini_home):
    repo.commit("2026-03-01", {"MEMORY.md": NOTE})
    (gemini_home / "projects.json").write_text(json.dumps({"projects": {str(repo.root): "repo"}}))
    said = gemini("1", "user", "Remember that invoices need a stamp.")
    save(gemini_home / "tmp/repo/chats/session-1.jsonl", [gemini_header(), said])
    assert len(repo.json("ingest")["statements"]) == 1
