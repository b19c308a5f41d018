"""Pins and counts, when two clones each fold their own inbox."""

import pytest

from tests.agents.sync.clones import MEMORY, Clones, append

TOPIC = "- The smoker is kept in the tin chest\n"


@pytest.fixture(params=["greenhouse key", "smoker"], ids=["index", "topic file"])
def query(request):
    return request.param


@pytest.fixture
def clones(tmp_path):
    return Clones.holding(tmp_path, {"MEMORY.md": MEMORY, "memory/bees.md": TOPIC})


def mark(clone, query, *commands):
    entry = clone.top(query)["id"]
    for command in commands:
        clone.run(*command.split(), entry)
    clone.commit("2026-02-01")


def fold(clone, query, *commands):
    mark(clone, query, *commands)
    clone.run("review", "--all")


def record(clone, query):
    why = clone.json("why", clone.top(query)["id"])
    return why["citations"], why["pinned"]


def sync_both(clones):
    for clone in (clones.other, clones.agent, clones.other):
        clone.run("sync")


@pytest.mark.parametrize(("ours", "theirs"), [(1, 1), (2, 3)])
def test_two_folds_add_up_and_what_both_folded_counts_once(clones, agent, query, ours, theirs):
    mark(agent, query, "cite")
    agent.run("sync")
    clones.other.run("sync")
    fold(agent, query, *["cite"] * ours)
    fold(clones.other, query, *["cite"] * theirs)
    sync_both(clones)
    assert record(agent, query) == record(clones.other, query) == (1 + ours + theirs, False)


@pytest.mark.parametrize(
    "how", ["--no-rebase -Xours", "--no-rebase -Xtheirs", "--no-rebase -sours", "--rebase -Xours"]
)
def test_so_they_do_however_git_is_told_to_merge(clones, agent, query, how):
    fold(clones.other, query, "cite", "cite", "cite", "pin")
    clones.other.git("push", "-q")
    fold(agent, query, "cite", "cite")
    agent.git("pull", "-q", "--no-edit", *how.split())
    assert record(agent, query) == (5, True)


def test_they_add_to_a_count_that_came_without_its_events(clones, agent):
    entry = agent.top("smoker")["id"]
    clones.push({"memory/bees.md": f"---\nmemgit:\n  {entry}: {{citations: 40}}\n---\n{TOPIC}"})
    agent.run("sync")
    for clone in (agent, clones.other):
        fold(clone, "smoker", "cite")
    sync_both(clones)
    assert record(agent, "smoker") == (42, False)


def test_the_next_fold_writes_the_total_down(clones, agent):
    for clone in (agent, clones.other):
        fold(clone, "smoker", "cite")
    sync_both(clones)
    fold(agent, "greenhouse key", "cite")
    assert "citations: 2" in agent.read("memory/bees.md")


def test_a_record_that_was_written_and_dropped_on_a_branch_is_recovered(clones, agent, query):
    fold(clones.other, query, "cite", "pin")
    clones.other.write({"MEMORY.md": MEMORY, "memory/bees.md": TOPIC})
    append(agent, "memory/2026-02-01.md", "- A swarm was seen\n")
    sync_both(clones)
    assert record(agent, query) == record(clones.other, query) == (1, True)


def test_so_is_one_of_an_entry_that_was_written_and_reworded_there(clones, agent):
    other = clones.other
    other.commit("2026-02-01", {"memory/wax.md": "- Wax is melted in the old copper pan\n"})
    fold(other, "wax", "cite", "pin")
    other.commit("2026-02-01", {"memory/wax.md": "- Wax is melted in the old copper pan outside\n"})
    append(agent, "memory/2026-02-01.md", "- A swarm was seen\n")
    sync_both(clones)
    assert record(agent, "wax") == (1, True)


def test_an_old_copy_of_a_file_does_not_take_its_records_back(agent):
    fold(agent, "smoker", "cite")
    stale = agent.read("memory/bees.md")
    fold(agent, "smoker", "cite", "pin")
    agent.commit("2026-02-02", {"memory/bees.md": stale})
    assert record(agent, "smoker") == (2, True)


def test_a_pin_that_one_side_took_off_stays_off(clones, agent, query):
    fold(clones.other, query, "pin")
    sync_both(clones)
    fold(agent, query, "pin --undo")
    fold(clones.other, query, "cite")
    sync_both(clones)
    assert record(agent, query) == (1, False)


def test_reverting_a_fold_counts_nothing_twice(agent, query):
    fold(agent, query, "cite", "cite")
    agent.git("revert", "--no-edit", "HEAD")
    assert record(agent, query) == (2, False)
    agent.run("review", "--all")
    assert record(agent, query) == (2, False)


def test_an_entry_that_is_restored_and_reworded_in_one_commit_keeps_its_record(agent):
    agent.commit("2026-01-02", {"memory/tasks.md": "- [x] Scrape the old wax from the frames\n"})
    mark(agent, "scrape wax", "cite")
    expired, _ = agent.dream()
    agent.run("restore", expired["id"])
    agent.commit("2026-02-02", {"memory/tasks.md": "- [x] Scrape the old wax from the spare frames\n"})
    assert record(agent, "scrape wax") == (1, False)
