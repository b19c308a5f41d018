import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import memgit

MEMORY = "# Memory\n\n## Mailer\n- Port: 25\n\n## Tasks\n- [x] Order the desks\n"


@pytest.fixture
def workspace(repo):
    repo.commit("2026-02-10", {"MEMORY.md": MEMORY})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Mailer\n- Port: 587\n"})
    return memgit.Workspace(repo.root)


def test_recall_cite_and_why(workspace):
    answer = workspace.recall("mailer port")
    assert isinstance(answer.hits[0], memgit.Hit)
    assert [hit.reason for hit in answer.withheld] == ["superseded"]
    for mark in (workspace.cite, workspace.pin, workspace.confirm):
        mark(answer.hits[0].id)
    explanation = workspace.why(answer.hits[0].id)
    assert (explanation.citations, explanation.pinned) == (1, True)


def test_dream_review_and_taking_both_back(workspace):
    supersede, expire = workspace.dream().changes
    assert workspace.review(accept=[expire.id], refuse=[supersede.id]).accepted == (expire,)
    assert [change.op for change in workspace.diff("HEAD~2").changes] == ["removed"]
    assert workspace.withdraw(workspace.refusals()[0].id)[0].id == supersede.id
    assert workspace.restore(workspace.archive()[0].change)[0].markdown == "- [x] Order the desks"


def test_a_function_can_be_the_model(workspace):
    briefs = []
    workspace.dream(dry_run=True, model=lambda brief: briefs.append(brief) or json.dumps({"proposals": []}))
    assert "Port: 587" in briefs[0]


def test_the_other_commands(workspace):
    assert workspace.remember("The ferry leaves at nine").path == "memory/2026-03-01.md"
    assert "superseded" in [finding.rule for finding in workspace.check().findings]
    assert workspace.status().files == 2
    assert workspace.tune().written is None
    assert workspace.ingest().conversations == 0
    assert workspace.init(phase=0, agents=["codex"]).changes[0].path == "AGENTS.md"
    assert "AGENTS.md" in workspace.sync().committed


def test_failures_are_memgit_errors(workspace, tmp_path):
    with pytest.raises(memgit.InputError, match="git init"):
        memgit.Workspace(tmp_path)
    with pytest.raises(memgit.MemgitError, match="empty"):
        workspace.recall(" ")


def test_everything_public_is_documented():
    page = (Path(__file__).parent.parent / "docs/reference/python.md").read_text()
    methods = [name for name in vars(memgit.Workspace) if not name.startswith("_")]
    assert {*memgit.__all__, *methods} <= set(re.findall(r"`(\w+)", page))
    assert all(getattr(memgit, name) for name in memgit.__all__)


def test_a_warm_recall_imports_nothing_heavy(workspace):
    command = [sys.executable, "-X", "importtime", "-m", "memgit", "-C", workspace.root, "recall", "port"]
    for _ in ("cold", "warm"):
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not re.findall(r"\| +(git|sklearn|numpy|yaml|httpx|markdown_it)$", imports, re.MULTILINE)
