"""Suggestions in `dream` and `review`. The pull request's are in tests/github/."""

import pytest

from memgit import Workspace
from tests.scratch import set_day
from tests.suggesting import suggest_from_logs

MEMORY = "# Memory\n\n- The kiln stands in the yard.\n- Glazes come from Stoke.\n"
AGENTS = "# Rules\n\n- Fire the pots on Mondays.\n"
LOG = "- maybe yard -> cellar\n- maybe Mondays -> Fridays\n"
DONE = {"memory/todo.md": "- [x] Sweep the studio\n"}


@pytest.fixture
def hinted(repo, monkeypatch):
    suggest_from_logs(monkeypatch)
    repo.commit("2026-02-01", {"MEMORY.md": MEMORY, "AGENTS.md": AGENTS})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": LOG})
    return repo


@pytest.fixture
def mixed(hinted):
    """With a change too."""
    hinted.commit("2026-03-01", DONE)
    set_day("2026-03-20")
    return hinted


def paths(changes):
    return [change["path"] for change in changes]


def test_a_suggestion_is_offered_and_not_made(mixed):
    dream = mixed.json("dream")
    assert paths(dream["changes"]) == ["memory/todo.md"]
    assert paths(dream["suggestions"]) == ["MEMORY.md", "AGENTS.md"]
    assert mixed.git("diff", "main", "memgit/dream", "--", "MEMORY.md", "AGENTS.md") == ""


def test_the_limit_caps_changes_and_suggestions_apart(mixed):
    dream = mixed.json("dream", "--limit", "1")
    assert (len(dream["changes"]), paths(dream["suggestions"])) == (1, ["MEMORY.md"])
    assert (dream["has_more"], dream["waiting_suggestions"]) == (False, 1)
    set_day("2026-03-21")
    assert paths(mixed.json("dream", "--limit", "1")["suggestions"]) == ["AGENTS.md"]


def test_the_terminal_quotes_the_evidence_and_says_what_to_do(hinted):
    output = hinted.run("dream").stdout
    assert "Evidence: memory/2026-03-01.md:1: “maybe yard -> cellar”" in output
    assert "2 suggestions, not made: `memgit review`" in output
    assert "memgit/dream" not in hinted.git("branch")


def test_a_suggestion_is_shown_once_and_then_waits_in_review(hinted):
    hinted.run("dream", "--dry-run")
    set_day("2026-03-02")
    first = hinted.json("dream")
    assert len(first["suggestions"]) == 2
    assert hinted.json("dream") == first

    set_day("2026-03-03")
    assert hinted.run("dream").stdout == "Nothing to change.\n2 suggestions wait in `memgit review`.\n"
    assert len(hinted.json("review", "--list")["suggestions"]) == 2


def test_newer_evidence_shows_it_again_and_other_words_do_not(hinted):
    hinted.run("dream")
    reworded = LOG.replace("Fridays", "every Friday")
    hinted.commit(
        "2026-03-05", {"memory/2026-03-01.md": reworded, "memory/2026-03-05.md": "- maybe yard -> shed"}
    )
    assert [c["after"] for c in hinted.json("dream")["suggestions"]] == ["- The kiln stands in the shed."]


def test_a_damaged_note_of_what_was_shown_only_shows_them_again(hinted):
    hinted.write({".git/memgit/suggested.json": "[1"})
    assert len(hinted.json("dream")["suggestions"]) == 2


def test_all_takes_no_suggestion_and_accept_does(mixed):
    kiln, rule = (change["id"] for change in mixed.json("dream")["suggestions"])
    assert mixed.json("review", "--all")["undecided"] == [kiln, rule]
    assert (mixed.read("MEMORY.md"), mixed.json("refusals")["refusals"]) == (MEMORY, [])

    mixed.run("review", "--accept", rule)
    assert mixed.read("AGENTS.md") == AGENTS.replace("Mondays", "Fridays")
    assert [change["id"] for change in mixed.json("review", "--list")["suggestions"]] == [kiln]


def test_review_asks_about_each_and_remembers_a_no(hinted):
    hinted.run("dream")
    assert "1 accepted, 1 refused" in hinted.run("review", stdin="y\nn\n").stdout
    assert "cellar" in hinted.read("MEMORY.md")
    assert hinted.run("review").stdout == "Nothing to review.\n"


def test_suggestions_outlive_a_merge_of_the_branch(mixed):
    mixed.dream()
    assert len(mixed.json("review", "--list")["suggestions"]) == 2


def test_the_api_takes_one_and_restore_puts_an_instruction_back(hinted):
    workspace = Workspace(hinted.root)
    rule = workspace.dream().suggestions[1]
    assert workspace.review(accept=[rule.id]).accepted == (rule,)
    workspace.restore(rule.id)
    assert hinted.read("AGENTS.md") == AGENTS


def test_a_suggestion_gives_way_to_a_change_of_its_lines(mixed):
    mixed.commit("2026-03-20", {"memory/2026-03-20.md": "- maybe Sweep -> Mop\n"})
    dream = mixed.json("dream")
    assert "memory/todo.md" in paths(dream["changes"])
    assert "memory/todo.md" not in paths(dream["suggestions"])
