"""A pull request that the release opened goes on as if this version had opened it."""

from tests.github.site import BRANCH
from tests.release.stored import DAY, FOLDER
from tests.scratch import Scratch


def refused(site, branch=BRANCH):
    return " ".join(refusal["summary"] for refusal in site.checkout(branch).json("refusals")["refusals"])


def test_the_next_dream_updates_it_and_keeps_its_refusal(published):
    dream = published.dream(DAY)
    assert dream["status"] in ("updated", "unchanged")
    assert dream["pull_request"]["number"] == 1
    assert "Wash the awning" in published.memory()
    assert "Wash the awning" in refused(published)


def test_unticking_takes_a_change_out_of_its_offer(published, monkeypatch):
    published.set_box("bread slicer")
    published.action(monkeypatch, published.pull_event(published.pull, "edited"))
    assert "bread slicer" in published.memory()
    assert "market permit" not in published.memory()
    assert "bread slicer" in refused(published)


def test_a_change_that_was_merged_unticked_is_undone(published):
    published.set_box("bread slicer")
    published.squash_merge()
    undone = [change for change in published.dream("2026-02-02")["changes"] if change["op"] == "undo"]
    assert [change["after"] for change in undone] == ["- [x] Sharpen the bread slicer"]


def test_closing_it_refuses_its_changes(published):
    published.github.close(published.pull)
    changes = published.dream("2026-02-02")["changes"]
    assert not [change for change in changes if change["op"] == "expire"]


def test_its_journal_on_the_remote_brings_back_a_waiting_proposal(published):
    journal = Scratch.init(published.folder / "journal")
    journal.commit(DAY, {"dreamer.json": (FOLDER / "private/dreamer.json").read_bytes()})
    journal.git("push", "-q", str(published.origin.root), "HEAD:refs/memgit/dreamer")
    published.dream(DAY)
    assert "deck oven trips the fuse" in published.pull["body"]
