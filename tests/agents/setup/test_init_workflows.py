"""The workflows that `init` writes run as written. `scripts/run_action.py` runs them under act."""

import json
import subprocess
import sys
import tarfile

import pytest
import yaml

import memgit

COPY = ".github/actions/memgit"
ARCHIVE = f"{COPY}/memgit.tar.gz"
DREAM = ".github/workflows/memgit-dream.yml"
COMMIT = "0123456789abcdef0123456789abcdef01234567"
IN_GIT = {"vcs_info": {"vcs": "git", "commit_id": COMMIT, "requested_revision": "main"}}


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Leaves the record that pip leaves."""

    def record(source):
        folder = tmp_path / "packages/memgit_autodream-0.1.0.dist-info"
        folder.mkdir(parents=True)
        (folder / "METADATA").write_text("Name: memgit-autodream\n")
        if source:
            (folder / "direct_url.json").write_text(json.dumps(source))
        monkeypatch.syspath_prepend(folder.parent)

    return record


def actions_used(repo):
    workflows = [yaml.safe_load(file.read_text()) for file in repo.root.glob(".github/workflows/*")]
    return [job["steps"][-1]["uses"] for workflow in workflows for job in workflow["jobs"].values()]


@pytest.mark.parametrize(
    ("source", "reference"),
    [
        ({"url": "https://github.com/acme/memgit"} | IN_GIT, f"acme/memgit@{COMMIT}"),
        ({"url": "ssh://git@github.com/acme/my.fork.git"} | IN_GIT, f"acme/my.fork@{COMMIT}"),
        ({"url": "https://github.com/acme/all", "subdirectory": "mg"} | IN_GIT, f"acme/all/mg@{COMMIT}"),
        ({"url": f"https://github.com/acme/memgit/archive/{COMMIT}.zip"}, f"acme/memgit@{COMMIT}"),
        ({"url": "https://github.com/acme/memgit/archive/main.zip"}, f"./{COPY}"),
        ({"url": "https://github.com.example/acme/memgit"} | IN_GIT, f"./{COPY}"),
        ({"url": "file:///src/memgit", "dir_info": {}}, f"./{COPY}"),
        (None, f"./{COPY}"),
    ],
)
def test_the_action_is_pinned_to_its_source_on_github_or_else_copied(repo, installed_from, source, reference):
    installed_from(source)
    repo.run("init")
    assert actions_used(repo) == [reference] * 2
    assert (repo.root / COPY / "action.yml").exists() == (reference == f"./{COPY}")


def test_the_copy_holds_a_memgit_that_runs(repo, tmp_path):
    repo.commit("2026-03-01", {"MEMORY.md": "- The kiln cools overnight.\n" * 2})
    repo.run("init")
    with tarfile.open(repo.root / ARCHIVE) as archive:
        assert not [name for name in archive.getnames() if name.endswith(".pyc")]
    subprocess.run(
        [sys.executable, "-m", "tarfile", "-e", repo.root / ARCHIVE, tmp_path / "copy"], check=True
    )

    command = [sys.executable, "-m", "memgit", "-C", repo.root, "dream", "--json"]
    dream = json.loads(subprocess.check_output(command, cwd=tmp_path / "copy"))
    assert [change["op"] for change in dream["changes"]] == ["merge"]


def test_a_copy_of_another_version_is_replaced(repo):
    repo.run("init")
    archive = (repo.root / ARCHIVE).read_bytes()
    repo.write({ARCHIVE: "older", f"{COPY}/LICENSE": repo.read(f"{COPY}/LICENSE").replace("\n", "\r\n")})
    assert [change.path for change in memgit.Workspace(repo.root).init().changes] == [ARCHIVE]
    assert (repo.root / ARCHIVE).read_bytes() == archive


def test_a_workflow_that_asks_for_the_copy_gets_it(repo, installed_from):
    installed_from({"url": "https://github.com/acme/private"} | IN_GIT)
    repo.write({DREAM: f"jobs: {{dream: {{steps: [uses: ./{COPY}]}}}}\n", ".gitignore": "*.gz\n"})
    assert f"git add --force {ARCHIVE}" in repo.run("init").stderr
    assert (repo.root / ARCHIVE).exists()


def test_the_placeholder_of_the_first_release_is_mended(repo):
    steps = "jobs:\n  dream: # mine\n    steps:\n"
    placeholder = (
        "      # PLACEHOLDER: for OWNER, put the account that holds your copy of memgit.\n"
        "      - uses: OWNER/memgit@main # zizmor: ignore[unpinned-uses]\n"
    )
    repo.write({DREAM: f"{steps}{placeholder}        with: {{limit: 5}}\n"})
    repo.run("init")
    assert repo.read(DREAM) == f"{steps}      - uses: ./{COPY}\n        with: {{limit: 5}}\n"
