"""The published hooks, run by the real pre-commit under real commits."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.scratch import FAKE_TOKEN, Scratch, set_day

HOOKS = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
POINTER = "- Rate limits are set in `src/limits.py`.\n"
SECRET = f"- Deploy key: {FAKE_TOKEN}\n"


@pytest.fixture(autouse=True)
def installed_memgit(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def run(repo, *command):
    return subprocess.run(command, cwd=repo.root, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def install(repo, hook_id="memgit-check"):
    """As published, but with the memgit under test, since building its environment needs the network."""
    hook = next(hook for hook in yaml.safe_load(HOOKS.read_text()) if hook["id"] == hook_id)
    config = {"repos": [{"repo": "local", "hooks": [hook | {"language": "system"}]}]}
    repo.write({".pre-commit-config.yaml": yaml.safe_dump(config)})
    repo.git("add", "-A")
    assert run(repo, "pre-commit", "install", "-t", "pre-commit", "-t", "pre-merge-commit").returncode == 0


def commit(repo, *flags):
    return run(repo, "git", "commit", "-m", "Update", *flags)


@pytest.fixture
def hooked(repo):
    repo.commit("2026-03-01", {"MEMORY.md": POINTER + "- [ ] Paint the shed\n", "src/limits.py": "A = 1\n"})
    install(repo)
    repo.git("commit", "-qm", "Add the hook", "--no-verify")
    return repo


def test_the_manifest_is_valid(repo):
    assert run(repo, "pre-commit", "validate-manifest", str(HOOKS)).returncode == 0


def test_a_first_commit(repo):
    repo.write({"MEMORY.md": SECRET})
    install(repo)
    assert "[secret]" in commit(repo).stdout
    repo.write({"MEMORY.md": "- The key is in the vault.\n"})
    assert commit(repo, "-a").returncode == 0


def test_commit_all_is_judged_by_its_own_index(hooked):
    hooked.write({"src/limits.py": None})
    done = commit(hooked, "-a")
    assert (done.returncode, "MEMORY.md:1: error [dead-reference]" in done.stdout) == (1, True)


def test_a_commit_of_named_paths_leaves_out_the_rest_of_the_index(hooked):
    hooked.write({"MEMORY.md": SECRET, "src/limits.py": "A = 2\n"})
    hooked.git("add", "-A")
    assert commit(hooked, "src/limits.py").returncode == 0


def test_a_passing_hook_shows_staleness(hooked):
    set_day("2026-05-01")
    hooked.write({"src/limits.py": "A = 2\n"})
    done = commit(hooked, "-a")
    assert (done.returncode, "[stale]" in done.stdout) == (0, True)


def test_old_errors_fail_all_files_but_not_a_reworded_commit(hooked):
    hooked.write({"src/limits.py": None})
    commit(hooked, "-a", "--no-verify")
    assert run(hooked, "pre-commit", "run", "--all-files").returncode == 1
    assert commit(hooked, "--amend").returncode == 0


@pytest.mark.parametrize(
    ("theirs", "exit_code"),
    [({"memory/2026-03-01.md": SECRET}, 0), ({"src/other.py": None}, 1)],
    ids=["an error that the branch had", "an error that only the two together have"],
)
def test_a_merge(hooked, theirs, exit_code):
    def commit_unchecked(files):
        hooked.write(files)
        hooked.git("add", "-A")
        assert commit(hooked, "--no-verify").returncode == 0

    commit_unchecked({"src/other.py": "B = 1\n"})
    hooked.git("switch", "-qc", "topic")
    commit_unchecked(theirs)
    hooked.git("switch", "-q", "main")
    commit_unchecked({"USER.md": "- See `src/other.py`.\n"})
    hooked.git("merge", "-q", "--no-commit", "topic")
    assert commit(hooked).returncode == exit_code
    if exit_code == 0:
        hooked.git("reset", "-q", "--hard", "HEAD^")
        assert run(hooked, "git", "merge", "--no-edit", "topic").returncode == 0


def test_a_linked_worktree(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = Scratch(tmp_path / "linked")
    linked.write({"src/limits.py": None})
    assert "[dead-reference]" in commit(linked, "-a").stdout
    linked.write({"MEMORY.md": "- There are no limits.\n"})
    assert commit(linked, "-a").returncode == 0


def test_the_fixing_hook_follows_a_rename_and_keeps_unstaged_work(repo):
    repo.commit("2026-03-01", {"MEMORY.md": POINTER, "src/limits.py": "A = 1\n", "notes.txt": "old\n"})
    install(repo, "memgit-fix")
    repo.git("mv", "src", "app")
    repo.write({"notes.txt": "unstaged\n"})
    assert commit(repo).returncode == 1
    assert (repo.read("MEMORY.md"), repo.read("notes.txt")) == (POINTER.replace("src", "app"), "unstaged\n")
    repo.git("add", "MEMORY.md")
    assert commit(repo).returncode == 0
