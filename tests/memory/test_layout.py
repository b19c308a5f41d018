import pytest

from memgit.memory.memory import Memory
from memgit.memory.snapshot import Revision, Staged, WorkingTree
from memgit.repo.repository import Repository

FACT = "- The kiln cools overnight.\n"
TOPIC = "---\nname: Kiln\ndescription: cooling\nmetadata:\n  type: project\n---\nIt cools overnight.\n"


def kinds(repo, snapshot=WorkingTree):
    return {path: d.kind for path, d in Memory(snapshot(Repository.open(repo.root))).documents.items()}


@pytest.mark.parametrize("snapshot", [WorkingTree, Staged, Revision])
def test_every_snapshot_finds_the_same_files(repo, snapshot):
    memory = {
        "AGENTS.md": "instruction",
        "memory.md": "stable",
        "USER.md": "stable",
        "docs/linked café.md": "stable",
        "project_unlisted.md": "stable",
        "memory/backup-policy.md": "stable",
        "memory/tasks/queue.md": "operational",
        "memory/active-tasks.md": "operational",
        "memory-bank/activeContext.md": "operational",
        "memory/archive/standup-20260305.md": "log",
        "memory/2026_03_05_kiln.md": "log",
        "memory/2026/03/05.md": "log",
        ".claude/agent-memory/tester/MEMORY.md": "stable",
    }
    others = [
        "README.md",
        "DREAMS.md",
        "memory/dreaming/a.md",
        "memory/MEMORY-backup-2026-03-01.md",
        "memory/a.txt",
    ]
    files = dict.fromkeys([*memory, *others], FACT)
    repo.commit(
        "2026-03-01", files | {"memory.md": "- [Kiln](docs/linked%20café.md)\n", "project_unlisted.md": TOPIC}
    )
    assert kinds(repo, snapshot) == memory


def test_the_config_adds_moves_and_ignores_files(repo):
    config = (
        "paths:\n  stable: notes/**\n  log: [diary/]\n  ignore: ['memory/drafts/']\n  operational: [now.md]\n"
    )
    files = dict.fromkeys(["notes/a.md", "diary/b.md", "memory/drafts/c.md", "memory/now.md"], FACT)
    repo.commit("2026-03-01", {".memgit.yaml": config, **files})
    expected = {"notes/a.md": "stable", "diary/b.md": "log", "memory/now.md": "operational"}
    assert kinds(repo) == kinds(repo, Revision) == expected


def test_memory_in_a_subfolder_is_found_from_anywhere(repo):
    files = {
        "CLAUDE.md": "Be brief.\n",
        "bot/MEMORY.md": FACT,
        "bot/memory/2026-03-01.md": "- Decision: always fire on Mondays.\n",
    }
    repo.commit("2026-03-01", files | {"tests/fixtures/MEMORY.md": FACT})
    assert kinds(repo).keys() == files.keys()
    assert type(repo)(repo.root / "bot").top("kiln cools")["path"] == "bot/MEMORY.md"
    assert [change["path"] for change in repo.dream()] == ["bot/MEMORY.md"]


def test_nothing_outside_the_repository_is_read(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/private.md").write_text("- The safe is behind the painting.\n")
    repo.write(
        {"MEMORY.md": FACT + "- [a](../outside/private.md) [b](door/private.md)\n", "memory/a.md": FACT}
    )
    for link in ("door", "memory/door", "memory-bank"):
        (repo.root / link).symlink_to(tmp_path / "outside")
    (repo.root / "memory/private.md").symlink_to(tmp_path / "outside/private.md")
    repo.commit("2026-03-01")
    assert kinds(repo).keys() == kinds(repo, Revision).keys() == {"MEMORY.md", "memory/a.md"}
    assert "memory/private.md: it is a link that leads outside" in repo.run("recall", "safe").stderr


def test_the_inbox_is_not_written_through_a_link(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo.root / ".memgit").symlink_to(tmp_path / "outside")
    repo.commit("2026-03-01", {"MEMORY.md": FACT})
    assert "outside" in repo.run("cite", repo.top("kiln")["id"], exit_code=2).stderr
    assert not list((tmp_path / "outside").iterdir())


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("decay:\n  stabel: {rate: 1}", "unknown key `decay.stabel`. Did you mean `stable`?"),
        ("rules: {stail: off}", "Did you mean `stale`?"),
        ("rules: {stale: loud}", "must be one of error, warning, off"),
        ("decay: {log: {floor: 2}}", "`decay.log.floor` must be at most 1"),
        ("decay: {log: {rate: -1}}", "not negative"),
        ("dream: {limit: 2.5}", "whole number"),
        ("frontmatter: sometimes", "true or false"),
        ("- a list", "`key: value`"),
        ("a: 1\nb: [", ".memgit.yaml:"),
        ("root: ../elsewhere", "outside"),
        ("paths: {stable: ['../*.md']}", "outside"),
        ("a: &a [1]\nb: [" + "*a, " * 30 + "]", "aliases"),
        ("a: " + "[" * 40 + "]" * 40, "nested"),
        ("a: !!python/object/apply:os.getcwd []", ".memgit.yaml:1"),
    ],
)
def test_a_bad_config_is_explained(repo, config, message):
    repo.commit("2026-03-01", {"MEMORY.md": FACT, ".memgit.yaml": config})
    error = repo.run("recall", "kiln", exit_code=2).stderr
    assert ".memgit.yaml" in error
    assert message in error


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_read(repo, encoding):
    config = "decay:\r\n\tstable: {rate: 1e-1, floor: 0}\r\nbudgets: {USER.md: 4000}\r\n".encode(encoding)
    repo.commit("2026-03-01", {"MEMORY.md": FACT, ".memgit.yaml": config})
    repo.commit("2026-03-11")
    assert repo.top("kiln")["decay"] == pytest.approx(0.3679, abs=1e-4)
