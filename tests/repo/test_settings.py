"""Repositories that are set up in less usual ways."""

import subprocess

import pytest

from tests.scratch import Scratch, set_day

MEMORY = "# Mémoire\n\n- The kiln cools overnight.\n\n## Tasks\n\n- [x] Glaze the café's mugs\n"

UNUSUAL_SETTINGS = {
    "text": {
        "i18n.logOutputEncoding": "UTF-16",
        "i18n.commitEncoding": "ISO-8859-1",
        "color.ui": "always",
        "color.diff": "always",
        "core.quotePath": "true",
        "core.abbrev": "5",
        "core.autocrlf": "true",
        "core.safecrlf": "warn",
    },
    "log": {
        "format.pretty": "oneline",
        "log.abbrevCommit": "true",
        "log.date": "relative",
        "log.decorate": "full",
        "log.follow": "true",
        "log.showRoot": "false",
        "log.showSignature": "true",
        "diff.renames": "copies",
        "diff.noprefix": "true",
        "diff.external": "false",
        "status.showUntrackedFiles": "no",
        "status.branch": "true",
    },
    "merge": {
        "branch.main.mergeOptions": "--squash -s ours",
        "merge.verifySignatures": "true",
        "merge.ff": "false",
        "merge.autoStash": "true",
        "pull.rebase": "true",
        "push.default": "nothing",
        "fetch.prune": "true",
    },
    "index": {"core.splitIndex": "true", "core.untrackedCache": "true", "index.version": "4"},
}


def run_the_loop(repo, tmp_path):
    repo.git("init", "-q", "--bare", "-b", "main", str(tmp_path / "origin.git"))
    repo.git("remote", "add", "origin", str(tmp_path / "origin.git"))
    set_day("2026-03-01")
    repo.run("cite", repo.top("kiln")["id"])
    assert repo.json("sync")["pushed"]
    assert [change["op"] for change in repo.json("dream")["changes"]] == ["expire", "count"]
    repo.run("review", "--all")
    assert repo.json("sync")["pushed"]
    assert repo.json("check")["findings"] == []
    origin = Scratch(tmp_path / "origin.git")
    assert "mugs" not in origin.git("show", "main:MEMORY.md")
    assert "café" in origin.git("log", "--format=%b")
    assert (repo.top("kiln")["citations"], repo.top("kiln")["age_days"]) == (1, 59)


@pytest.mark.parametrize("group", UNUSUAL_SETTINGS)
def test_the_users_git_settings_change_no_result(repo, tmp_path, group):
    repo.commit("2026-01-01", {"MEMORY.md": MEMORY})
    for name, value in UNUSUAL_SETTINGS[group].items():
        repo.git("config", name, value)
    run_the_loop(repo, tmp_path)


@pytest.mark.parametrize("variable", ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"])
def test_neither_does_the_way_that_git_is_told_to_match_paths(repo, tmp_path, monkeypatch, variable):
    repo.commit("2026-01-01", {"MEMORY.md": MEMORY})
    monkeypatch.setenv(variable, "1")
    run_the_loop(repo, tmp_path)


@pytest.fixture(params=["files", "reftable"])
def any_format(request, tmp_path):
    root = tmp_path / "repo"
    flags = ["--ref-format=reftable"] if request.param == "reftable" else []
    if subprocess.run(["git", "init", "-q", "-b", "main", *flags, root], capture_output=True).returncode:
        pytest.skip("reftable needs git 2.45")
    repo = Scratch(root.resolve())
    repo.commit("2026-01-01", {"MEMORY.md": MEMORY})
    return repo


def test_the_loop_runs_with_either_format_of_refs(any_format, tmp_path):
    run_the_loop(any_format, tmp_path)


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_sync_leaves_an_unfinished_operation_alone(any_format, operation):
    repo = any_format
    first = repo.commit("2026-01-02", {"MEMORY.md": "- one\n"})
    head = repo.commit("2026-01-03", {"MEMORY.md": "- two\n"})
    assert subprocess.run(["git", operation, first], cwd=repo.root, capture_output=True).returncode == 1
    repo.write({"MEMORY.md": "- three\n"})
    repo.git("add", "MEMORY.md")
    assert f"A {operation} is in progress" in repo.run("sync", exit_code=2).stderr
    assert repo.git("rev-parse", "HEAD").strip() == head


@pytest.mark.parametrize("name", ["memgit", "memgit/dream/old"])
def test_a_branch_in_the_dreams_way_is_named_and_review_still_works(any_format, name):
    repo = any_format
    repo.git("branch", name)
    set_day("2026-03-01")
    assert f"git branch -m {name} " in repo.run("dream", exit_code=2).stderr
    repo.run("review", "--all")
    assert "mugs" not in repo.read("MEMORY.md")


def test_a_memory_folder_may_be_a_symlink_within_the_repository(repo):
    repo.write({"notes/agent/studio.md": "## Tasks\n\n- [x] Glaze the mugs\n", "MEMORY.md": "# Memory\n"})
    (repo.root / "memory").symlink_to("notes/agent")
    repo.commit("2026-01-01")
    set_day("2026-03-01")
    assert repo.json("remember", "the kiln is fired on Fridays")["path"] == "notes/agent/2026-03-01.md"
    assert repo.top("kiln Fridays")["kind"] == "log"
    assert repo.json("sync")["committed"] == ["notes/agent/2026-03-01.md"]
    assert {change["op"] for change in repo.dream()} == {"expire", "promote"}


def test_so_may_the_index(repo):
    repo.write({"notes/main.md": MEMORY})
    (repo.root / "MEMORY.md").symlink_to("notes/main.md")
    repo.commit("2026-01-01")
    assert repo.top("kiln")["path"] == "notes/main.md"
