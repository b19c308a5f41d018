import shutil

from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.repo.repository import Repository
from tests.scratch import set_day

FACT = "- The kiln cools overnight.\n"
OTHER = "- Glazes are mixed on Mondays.\n"


def age(repo, query="kiln cools"):
    """The same from a cache that was extended as from a new one."""
    extended = repo.top(query)["age_days"]
    shutil.rmtree(repo.root / ".git/memgit/cache")
    assert repo.top(query)["age_days"] == extended
    return extended


def test_age_follows_the_text_through_reformatting_and_renames(repo):
    repo.commit("2026-01-01", {"MEMORY.md": FACT})
    assert age(repo) == 0
    repo.commit("2026-01-11", {"MEMORY.md": OTHER, "memory/a.md": "* The **kiln** cools\n  overnight\n"})
    assert age(repo) == 10
    repo.git("mv", "memory/a.md", "memory/b.md")
    repo.commit("2026-01-21")
    assert (age(repo), age(repo, "glazes")) == (20, 10)


def test_a_bare_value_keeps_its_age_when_its_heading_is_renamed(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "## Mail\n- Port: 587\n"})
    repo.commit("2026-01-11", {"MEMORY.md": "## Outgoing post\n- Port: 587\n"})
    assert age(repo, "port") == 10


def test_text_that_comes_back_counts_from_its_return(repo):
    for day, text in (("01", FACT), ("05", OTHER), ("09", FACT)):
        repo.commit(f"2026-01-{day}", {"MEMORY.md": text})
    set_day("2026-01-11")
    assert age(repo) == 2


def test_uncommitted_text_is_new_but_an_uncommitted_move_is_not(repo):
    repo.commit("2026-01-01", {"MEMORY.md": FACT})
    set_day("2026-01-11")
    repo.write({"MEMORY.md": OTHER, "memory/kiln.md": FACT})
    assert (age(repo), age(repo, "glazes")) == (10, 0)


def test_merged_text_has_the_date_of_its_own_commit(repo):
    repo.commit("2026-01-01", {"MEMORY.md": OTHER})
    repo.git("switch", "-qc", "side")
    repo.commit("2026-01-05", {"memory/kiln.md": FACT})
    repo.git("switch", "-q", "main")
    repo.commit("2026-01-25", {"other.txt": "x"})
    repo.git("merge", "-q", "--no-edit", "side")
    assert age(repo) == 20


def test_rewritten_history_is_read_again(repo):
    repo.commit("2026-01-01", {"MEMORY.md": FACT})
    repo.commit("2026-01-11")
    assert repo.top("kiln")["age_days"] == 10
    repo.git("checkout", "-q", "--orphan", "squashed")
    repo.commit("2026-01-11")
    assert age(repo) == 0


def test_a_file_that_is_linked_later_brings_its_history(repo):
    repo.commit("2026-01-01", {"MEMORY.md": OTHER, "docs/kiln.md": FACT})
    repo.top("glazes")
    repo.commit("2026-01-11", {"MEMORY.md": OTHER + "- [Pottery](docs/kiln.md)\n"})
    assert age(repo) == 10


def test_a_log_named_with_last_years_year_is_corrected(repo):
    repo.commit("2026-01-06", {"memory/2025-01-05.md": FACT})
    assert age(repo) == 1


def test_a_year_old_log_in_an_import_keeps_its_date(repo):
    repo.commit("2026-01-06", {"memory/2025-01-05.md": FACT, "memory/2025-07-01.md": OTHER})
    assert age(repo) == 366


def test_archiving_a_log_a_year_later_does_not_date_it_anew(repo):
    repo.commit("2025-01-05", {"memory/2025-01-05.md": FACT})
    repo.commit("2026-01-05", {"memory/2025-01-05.md": None, "memory/old/2025-01-05.md": FACT})
    assert age(repo) == 365


def test_a_restatement_or_a_confirmation_restarts_the_clock_but_a_citation_does_not(repo):
    repo.commit("2026-01-01", {"MEMORY.md": FACT})
    repo.commit("2026-01-11")
    repo.run("cite", repo.top("kiln")["id"])
    assert age(repo) == 10
    repo.commit("2026-01-11", {"memory/2026-01-08.md": FACT})
    assert age(repo) == 3
    repo.run("confirm", repo.top("kiln")["id"])
    assert age(repo) == 0


def test_a_shallow_clone_says_how_to_deepen_it(repo, tmp_path):
    repo.commit("2026-01-01", {"MEMORY.md": FACT})
    repo.commit("2026-01-11")
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    for _ in ("cold", "warm"):
        assert "git fetch --unshallow" in clone.run("recall", "kiln").stderr
    clone.git("fetch", "-q", "--unshallow")
    assert clone.top("kiln")["age_days"] == 10


def test_autocrlf_changes_no_age(repo, tmp_path):
    repo.commit("2026-01-01", {"MEMORY.md": FACT})
    repo.commit("2026-01-11")
    clone = repo.clone(tmp_path / "clone", "-c", "core.autocrlf=true")
    assert "\r\n" in clone.read("MEMORY.md")
    assert age(clone) == 10


def test_an_entry_deleted_from_many_files_left_the_same_one_before_and_after_the_commit(repo):
    copies = [f"memory/copy-{number:02}.md" for number in range(40)]
    repo.commit("2026-03-01", dict.fromkeys(copies, "- The kiln is fired on Mondays\n"))
    repo.git("rm", "-q", *copies)

    def removed_from():
        history = Memory(WorkingTree(Repository.open(repo.root))).history
        return [removal.path for removal in history.removals.values()]

    assert removed_from() == [copies[-1]]
    repo.commit("2026-03-02")
    assert removed_from() == [copies[-1]]
