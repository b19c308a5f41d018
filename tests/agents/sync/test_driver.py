"""Real git merges, with memgit as the driver."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from memgit.agents.sync.files import attribute_lines, install_driver
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.repo.repository import Repository

PUMP, CLAY, OVEN = "- The pond pump runs at dusk.\n", "- Clay is dug in May.\n", "- The oven is slow.\n"


@pytest.fixture(autouse=True)
def memgit_on_the_path(sealed, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def set_up(repo, files):
    repo.commit("2026-03-01", files)
    lines = attribute_lines(Memory(WorkingTree(Repository.open(repo.root))))
    repo.commit("2026-03-01", {".gitattributes": "".join(f"{line}\n" for line in lines)})
    install_driver(Repository.open(repo.root))


def merge(repo, ours, theirs):
    repo.git("switch", "-qc", "other")
    repo.commit("2026-03-02", theirs)
    repo.git("switch", "-q", "main")
    repo.commit("2026-03-03", ours)
    return subprocess.run(
        ["git", "merge", "--no-edit", "other"], cwd=repo.root, capture_output=True, text=True
    )


def test_branches_that_add_to_the_same_files_merge_cleanly(repo):
    set_up(repo, {"MEMORY.md": f"- [Notes](<my notes.md>)\n{PUMP}", "my notes.md": PUMP})

    def adding(entry, number):
        return {
            "MEMORY.md": repo.read("MEMORY.md") + entry,
            "my notes.md": PUMP + entry,
            "memory/2026-03-02.md": entry,
            ".memgit/records.yaml": f"memgit:\n  m00000000000{number}: {{citations: 1}}\n",
        }

    assert merge(repo, adding(CLAY, 1), adding(OVEN, 2)).returncode == 0
    assert repo.read("MEMORY.md").endswith(repo.read("my notes.md"))
    assert repo.read("my notes.md") == PUMP + repo.read("memory/2026-03-02.md") == PUMP + OVEN + CLAY
    assert repo.read(".memgit/records.yaml").count("citations") == 2


def test_two_rewrites_of_one_entry_get_gits_markers(repo):
    set_up(repo, {"MEMORY.md": PUMP})
    done = merge(repo, *({"MEMORY.md": PUMP.replace("dusk", time)} for time in ("noon", "dawn")))
    assert done.returncode == 1
    assert "MEMORY.md: Both sides rewrote the entry at line 1" in done.stderr
    assert all(part in repo.read("MEMORY.md") for part in ("<<<<<<< ours", "noon", "dawn"))


def test_without_memgit_gits_own_merge_loses_nothing(repo):
    set_up(repo, {"MEMORY.md": PUMP})
    driver = repo.git("config", "merge.memgit.driver").strip()
    repo.git("config", "merge.memgit.driver", driver.replace("memgit", "absent"))
    assert merge(repo, {"MEMORY.md": PUMP + CLAY}, {"MEMORY.md": PUMP + OVEN}).returncode == 1
    assert all(part in repo.read("MEMORY.md") for part in ("<<<<<<< ours", CLAY, OVEN))


def test_only_what_agents_write_is_given_to_the_driver(repo):
    driven = ["GEMINI.md", ".serena/memories/a.md", "memories/USER.md"]
    set_up(
        repo, dict.fromkeys([*driven, "AGENTS.md"], PUMP) | {"GEMINI.md": f"## Gemini Added Memories\n{PUMP}"}
    )
    paths = [*driven, ".serena/memories/new/b.md", "AGENTS.md", "README.md", "docs/MEMORY.md"]
    answers = repo.git("check-attr", "merge", "--", *paths).splitlines()
    assert [answer.endswith(": memgit") for answer in answers] == [True] * 4 + [False] * 3
