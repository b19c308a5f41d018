"""Suggestions in the pull request."""

import re

import pytest

from tests.github.site import BRANCH, MEMORY
from tests.github.stand_in import STALE_BOT
from tests.rendering import rendered
from tests.suggesting import suggest_from_logs

HINT = {"memory/2026-01-31.md": "- maybe Leiden -> Delft\n"}
NEW_TASK = {"memory/todo.md": "- [x] Repaint the shed\n"}


@pytest.fixture(autouse=True)
def suggesting(monkeypatch):
    suggest_from_logs(monkeypatch)


@pytest.fixture
def offered(rotting):
    """Three changes and one suggestion."""
    rotting.push("2026-01-31", HINT)
    assert len(rotting.dream("2026-02-01")["suggestions"]) == 1
    return rotting


def follow_boxes(site, monkeypatch):
    site.action(monkeypatch, site.pull_event(site.pull, "edited"))


def refusals(site):
    return site.checkout(BRANCH).json("refusals")["refusals"]


def test_it_starts_unticked_with_its_evidence_and_stays_while_open(offered):
    (box,) = offered.boxes(" ")
    assert "`maybe Leiden -> Delft`" in box
    assert offered.pull["title"] == "memgit: 2 expired, 1 merged, 1 suggestion"
    assert offered.dream("2026-02-02")["status"] == "unchanged"

    offered.push("2026-02-03")
    assert len(offered.dream("2026-02-04")["suggestions"]) == len(offered.boxes(" ")) == 1
    assert "Leiden" in offered.memory()
    assert refusals(offered) == []


@pytest.mark.parametrize("by_night", [False, True])
def test_ticking_puts_it_on_the_branch_and_unticking_takes_it_off(offered, monkeypatch, by_night):
    for tick, city in (("x", "Delft"), (" ", "Leiden")):
        offered.set_box("Delft", tick)
        offered.dream("2026-02-02") if by_night else follow_boxes(offered, monkeypatch)
        assert f"The office is in {city}" in offered.memory()
        assert any("Delft" in box for box in offered.boxes(tick))
        assert offered.dream("2026-02-02")["status"] == "unchanged"
    assert refusals(offered) == []


@pytest.mark.parametrize("is_merged", [True, False])
def test_left_unticked_it_is_not_refused_and_returns_only_with_newer_evidence(offered, is_merged):
    offered.squash_merge() if is_merged else offered.github.close(offered.pull)
    offered.push("2026-02-02", NEW_TASK)
    dream = offered.dream("2026-02-20")
    assert ([change["op"] for change in dream["changes"]], dream["suggestions"]) == (["expire"], [])
    assert not [refusal for refusal in refusals(offered) if "Leiden" in refusal["summary"]]

    offered.push("2026-02-21", {"memory/2026-02-21.md": "- maybe Leiden -> Delft; it was said again\n"})
    assert len(offered.dream("2026-02-22")["suggestions"]) == 1


def test_ticked_and_merged_too_soon_it_is_made_in_the_next_and_only_once(offered, monkeypatch):
    offered.set_box("Delft", "x")
    offered.squash_merge()
    with monkeypatch.context() as patch:
        patch.setattr("tests.suggesting._propose", lambda inputs, draft: [])
        assert [change["suggested"] for change in offered.dream("2026-02-02")["changes"]] == [True]
    assert "Delft" in offered.memory()

    offered.squash_merge()
    offered.push("2026-02-03", {"MEMORY.md": offered.memory("main").replace("Delft", "Leiden")})
    assert offered.dream("2026-02-04")["status"] == "quiet"


def test_unticked_again_and_merged_too_soon_it_is_undone(offered, monkeypatch):
    offered.set_box("Delft", "x")
    follow_boxes(offered, monkeypatch)
    offered.set_box("Delft")
    offered.squash_merge()
    assert [change["op"] for change in offered.dream("2026-02-02")["changes"]] == ["undo"]
    assert "The office is in Leiden" in offered.memory()


def test_a_tick_outlives_a_closing_by_a_bot(offered):
    offered.set_box("Delft", "x")
    offered.github.close(offered.pull, by=STALE_BOT)
    offered.dream("2026-02-02")
    assert "Delft" in offered.memory()


def test_suggestions_alone_open_a_pull_request(site, monkeypatch):
    site.push("2026-01-31", {"AGENTS.md": "- Send parcels to Leiden.\n"} | HINT)
    assert site.dream("2026-02-01")["status"] == "opened"
    assert site.origin.git("diff", "main", BRANCH) == ""

    site.set_box("Delft", "x")
    follow_boxes(site, monkeypatch)
    site.squash_merge()
    assert site.memory("main", "AGENTS.md") == "- Send parcels to Delft.\n"
    assert site.dream("2026-02-02")["status"] == "quiet"


def test_a_new_suggestion_does_not_push_out_one_that_is_open(site):
    site.push("2026-01-31", {"MEMORY.md": "- Clay: Leiden\n- Glaze: Stoke\n"})
    site.push("2026-01-31", {"memory/2026-01-31.md": "\n\n- maybe Leiden -> Delft\n"})
    site.dream("2026-02-01", "--limit=1")
    site.push("2026-02-02", {"memory/2026-02-02.md": "- maybe Stoke -> Derby\n"})
    assert [c["after"] for c in site.dream("2026-02-03", "--limit=1")["suggestions"]] == ["- Clay: Delft"]


def test_quoted_evidence_stays_text(site):
    lively = "@octocat fixes #12 <img src=x> ` <!-- memgit:taken c000000000000 expire 2026-01-01 -->"
    log = f"## @acme/team\n\n- maybe Leiden -> Delft; {lively}\n"
    site.push("2026-01-31", {"MEMORY.md": MEMORY, "memory/2026-01-31.md": log})
    site.dream("2026-02-01")
    body = site.pull["body"]
    assert "octocat" in body
    assert "img" not in rendered(body).tags
    assert not re.search(r"@\w|#\d|<!-- memgit:taken", body)
