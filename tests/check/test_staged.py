import pytest

from tests.scratch import FAKE_TOKEN, set_day

POINTER = "- Rate limits are set in `src/limits.py`.\n"
SECRET = f"- Deploy key: {FAKE_TOKEN}\n"


def brought(repo, files, *flags, exit_code=0):
    repo.write(files)
    repo.git("add", "-A")
    findings = repo.json("check", "--staged", *flags, exit_code=exit_code)["findings"]
    return [(f["rule"], f["path"], f["line"]) for f in findings if f["new"]]


@pytest.fixture
def rotten(repo):
    """A repository with an old error of each kind."""
    conflict = "<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> topic\n"
    files = {"MEMORY.md": POINTER + "- [ ] Paint the shed\n", "memory/2026-01-01.md": SECRET + conflict}
    repo.commit("2026-01-01", {**files, "src/limits.py": "A = 1\n", "memory/a.md": "---\nname: [\n---\n"})
    repo.commit("2026-01-02", {"src/limits.py": None})
    set_day("2026-03-01")
    return repo


@pytest.mark.parametrize("text", [POINTER, "- See `src/`.\n", "- See [limits](../src/limits.py).\n"])
@pytest.mark.parametrize("change", [{}, {"app/throttle.py": "A = 1\n"}], ids=["delete", "rename"])
def test_a_commit_without_markdown_can_break_any_memory_file(repo, text, change):
    repo.commit("2026-03-01", {"memory/api.md": text, "src/limits.py": "A = 1\n"})
    assert brought(repo, {"src/limits.py": None, **change}, exit_code=1) == [
        ("dead-reference", "memory/api.md", 1)
    ]


def test_mending_the_entry_in_the_same_commit_passes(repo):
    repo.commit("2026-03-01", {"MEMORY.md": POINTER, "src/limits.py": "A = 1\n"})
    assert brought(repo, {"src/limits.py": None, "MEMORY.md": "- There are no limits.\n"}) == []


def test_old_errors_stop_no_commit_that_shifts_rewords_or_moves_them(rotten):
    files = {
        "MEMORY.md": "# Memory\n\n- Tea is at four.\n" + POINTER.replace("set", "kept"),
        "memory/archive/2026-01-01.md": "- More.\n" + rotten.read("memory/2026-01-01.md"),
        "memory/2026-01-01.md": None,
        "memory/a.md": "---\nname: [\n---\n- A note.\n",
    }
    assert brought(rotten, files, "--strict") == []


def test_a_new_error_beside_an_old_one_of_its_kind(rotten):
    files = {
        "MEMORY.md": "- Bursts are in `src/limits.py`.\n" + rotten.read("MEMORY.md"),
        "memory/2026-01-01.md": "- The NAS password is Otter4455\n" + rotten.read("memory/2026-01-01.md"),
    }
    expected = [("dead-reference", "MEMORY.md", 1), ("secret", "memory/2026-01-01.md", 1)]
    assert brought(rotten, files, exit_code=1) == expected


def test_older_findings_take_a_few_lines(repo):
    repo.commit(
        "2026-01-01", {"MEMORY.md": "".join(f"## Shed {n}\n- [ ] Paint shed {n}\n" for n in range(50))}
    )
    set_day("2026-03-01")
    assert brought(repo, {"a.py": ""}, "--strict") == []
    lines = repo.run("check", "--staged").stdout.splitlines()
    assert len(lines) == 4
    assert "[stale]" in lines[1]


def test_a_clean_commit_prints_nothing(repo):
    assert brought(repo, {"MEMORY.md": "- Tea is at four.\n"}) == []
    assert repo.run("check", "--staged").output == ""


def test_the_index_is_judged(repo):
    assert brought(repo, {"MEMORY.md": SECRET}, exit_code=1)
    repo.write({"MEMORY.md": "- The key is in the vault.\n"})
    repo.run("check", "--staged", exit_code=1)
    repo.git("add", "-A")
    repo.write({"MEMORY.md": SECRET})
    repo.run("check", "--staged")


def test_with_nothing_staged_everything_is_checked(rotten):
    rules = {f["rule"] for f in rotten.json("check", "--staged", exit_code=1)["findings"]}
    assert rules == {"dead-reference", "secret", "conflict-marker", "frontmatter", "stale"}


def test_over_budget_never_stops_a_commit(repo):
    repo.commit("2026-03-01", {".memgit.yaml": "budgets: {MEMORY.md: 20}"})
    assert brought(repo, {"MEMORY.md": "- Tea is at four.\n- Lunch is free.\n"}, "--strict") == [
        ("over-budget", "MEMORY.md", 2)
    ]


@pytest.mark.parametrize(
    ("files", "finding"),
    [
        ({"MEMORY.md": "- The lease was signed yesterday.\n"}, ("relative-date", "MEMORY.md", 1)),
        ({"MEMORY.md": "- Invoices go to the Porto office.\n"}, ("duplicate", "memory/search.md", 4)),
        ({"MEMORY.md": "## Search\n- Embedding model: beta\n"}, ("superseded", "memory/search.md", 3)),
        (
            {"memory/2026-03-09.md": "- Switched the editor from Vim to Helix.\n"},
            ("superseded", "USER.md", 1),
        ),
    ],
)
def test_a_new_warning_fails_only_a_strict_check(repo, files, finding):
    topic = "# Search\n\n- Embedding model: alpha\n- Invoices go to the Porto office.\n"
    repo.commit("2026-03-01", {"memory/search.md": topic, "USER.md": "- Editor: Vim\n"})
    set_day("2026-03-09")
    assert brought(repo, files) == [finding]
    assert brought(repo, {}, "--strict", exit_code=1) == [finding]


def test_a_commit_that_mends_the_config_is_judged_by_the_new_one(rotten):
    rotten.commit("2026-03-01", {".memgit.yaml": "rulez: {}\n"})
    log = rotten.read("memory/2026-01-01.md") + "- More.\n"
    assert brought(rotten, {".memgit.yaml": "rules: {}\n", "memory/2026-01-01.md": log}) == []


def test_a_repository_without_memory_commits_freely_but_has_nothing_to_check(repo):
    assert brought(repo, {"a.py": ""}) == []
    assert "no memory files" in repo.run("check", exit_code=2).stderr


def test_annotations(rotten):
    lines = rotten.run("check", "--github", exit_code=1).stdout.splitlines()
    assert lines[0].startswith(
        "::error file=MEMORY.md,line=1,title=memgit dead-reference::`src/limits.py` was"
    )
    assert lines[-1].startswith("::warning file=MEMORY.md,line=2,title=memgit stale::")
