"""The pull request, from the first night to its merge or its closing."""

import json

import pytest

from tests.github.site import BRANCH, MEMORY
from tests.github.stand_in import ACTIONS, PERSON, STALE_BOT
from tests.scratch import set_day

NEW_TASK = {"memory/todo.md": "# Todo\n\n- [x] Repaint the shed\n"}


def ops(dream):
    return sorted(change["op"] for change in dream["changes"])


def cite(site, day):
    set_day(day)
    site.laptop.run("cite", site.laptop.top("office Leiden")["id"])
    site.push(day)


def run_on_edit(site, monkeypatch):
    return site.action(monkeypatch, site.pull_event(site.pull, "edited"))[1]


def test_first_night_opens_a_pull_request_from_a_shallow_clone(rotting):
    dream = rotting.dream("2026-02-01")

    assert ops(dream) == ["expire", "expire", "merge"]
    assert (dream["branch"], dream["commit"]) == (BRANCH, rotting.github.tip(BRANCH))
    assert dream["pull_request"] == {"number": 1, "url": rotting.pull["html_url"]}
    assert rotting.github.writes == ["POST /pulls"]
    assert len(rotting.boxes()) == 3
    assert rotting.memory("main") == MEMORY
    assert rotting.origin.git("fsck", "--strict", "--no-dangling") == ""


def test_nothing_to_change_opens_nothing(site):
    site.push("2026-01-01", {"MEMORY.md": "- The office is in Leiden.\n"})
    dream = site.dream("2026-01-02")
    assert (dream["status"], dream["commit"], dream["pull_request"]) == ("quiet", None, None)
    assert not site.github.writes
    assert not site.github.tip(BRANCH)


def test_dry_run_writes_nothing(rotting):
    assert len(rotting.dream("2026-02-01", "--dry-run")["changes"]) == 3
    assert not rotting.github.writes
    assert not rotting.github.tip(BRANCH)


def test_same_changes_are_not_pushed_again(opened):
    tip = opened.github.tip(BRANCH)
    assert opened.dream("2026-02-02")["status"] == "unchanged"
    assert opened.github.tip(BRANCH) == tip
    assert opened.github.writes == ["POST /pulls"]


def test_counts_alone_wait_for_a_week(site):
    site.push("2026-01-01", {"MEMORY.md": "- The office is in Leiden.\n"})
    cite(site, "2026-01-02")
    assert site.dream("2026-01-08")["status"] == "waiting"
    assert not site.github.pulls

    assert ops(site.dream("2026-01-09")) == ["count"]
    assert "citations: 1" in site.memory()


def test_branch_is_rebuilt_when_main_moves(opened):
    main = opened.push("2026-02-02", {"MEMORY.md": MEMORY.replace("Leiden", "Delft")})

    assert opened.dream("2026-02-03")["status"] == "updated"
    assert opened.origin.git("merge-base", "main", BRANCH).strip() == main
    assert "Delft" in opened.memory()
    assert len(opened.github.pulls) == 1


def test_laptop_dreams_on_what_is_pushed_and_keeps_its_files(rotting):
    rotting.laptop.commit("2026-02-01", {"private.md": "Not pushed\n"})
    result = rotting.laptop.run("dream", "--pr")

    assert rotting.pull["html_url"] in result.stdout
    assert "not pushed" in result.stderr
    assert "private.md" not in rotting.origin.git("ls-tree", BRANCH)
    assert rotting.laptop.git("status", "--porcelain") == ""


def test_pull_request_closes_when_its_changes_are_made_by_hand_and_refuses_nothing(rotting):
    rotting.github.user = PERSON
    rotting.dream("2026-02-01")
    rotting.push("2026-02-02", {"MEMORY.md": "- The office is in Leiden.\n"})
    assert rotting.dream("2026-02-03")["status"] == "closed"
    assert rotting.pull["state"] == "closed"

    rotting.push("2026-02-04", {"MEMORY.md": MEMORY})
    assert len(rotting.dream("2026-03-01")["changes"]) == 3


def test_unticked_change_leaves_and_stays_away_after_a_squash_merge(opened):
    opened.set_box("certificate")
    assert ops(opened.dream("2026-02-02")) == ["expire", "merge"]
    assert "certificate" in opened.memory()
    assert (len(opened.boxes()), len(opened.boxes(" "))) == (2, 1)
    assert opened.dream("2026-02-03")["status"] == "unchanged"

    opened.squash_merge()
    opened.github.pulls.clear()
    assert opened.dream("2026-02-04")["status"] == "quiet"
    assert "certificate" in opened.laptop.json("refusals")["refusals"][0]["summary"]


def test_unticking_everything_leaves_only_refusals(opened):
    opened.set_box("")
    assert opened.dream("2026-02-02")["changes"] == []
    assert opened.memory() == MEMORY

    opened.squash_merge(delete_branch=False)
    assert opened.dream("2026-02-03")["status"] == "quiet"


def test_refusals_that_reached_main_some_other_way_keep_nothing_open(opened):
    opened.set_box("")
    opened.dream("2026-02-02")
    opened.origin.git("branch", "-f", "main", BRANCH)
    assert opened.dream("2026-02-03")["status"] == "closed"


def test_run_on_edit_removes_and_never_adds(opened, monkeypatch):
    base = opened.github.tip("main")
    opened.push("2026-02-02", NEW_TASK)
    set_day("2026-02-20")
    opened.set_box("keyboard")

    assert run_on_edit(opened, monkeypatch)["changes"] == "2"
    assert "keyboard" in opened.memory()
    assert "Repaint" not in opened.pull["body"]
    assert opened.origin.git("merge-base", "main", BRANCH).strip() == base

    opened.set_box("keyboard", "x")
    assert run_on_edit(opened, monkeypatch)["status"] == "unchanged"
    assert "keyboard" in opened.memory()

    assert len(opened.dream("2026-02-21")["changes"]) == 4
    assert ".memgit/refusals" not in opened.origin.git("ls-tree", "-r", BRANCH)


def test_unticked_count_leaves_this_pull_request_only(rotting, monkeypatch):
    cite(rotting, "2026-01-31")
    rotting.dream("2026-02-01")
    rotting.set_box("citation counts")
    run_on_edit(rotting, monkeypatch)
    assert "citations" not in rotting.memory()
    cite(rotting, "2026-02-02")
    assert "count" not in ops(rotting.dream("2026-02-03"))

    rotting.squash_merge()
    assert ops(rotting.dream("2026-02-10")) == ["count"]


def test_model_is_not_needed_again_for_what_it_proposed(rotting, monkeypatch):
    place = {"path": "MEMORY.md", "line": 5, "quote": "The office is in Leiden."}
    news = {"path": "memory/2026-01-31.md", "line": 1, "quote": "The lease in Leiden ended today"}
    rotting.push("2026-01-31", {news["path"]: "- The lease in Leiden ended today, so we have no office.\n"})
    proposal = {"op": "supersede", "entries": [place], "evidence": [news], "text": "We have no office."}
    (answer := rotting.folder / "answer.json").write_text(json.dumps({"proposals": [proposal]}))
    rotting.dream("2026-02-01", f"--proposals={answer}")
    assert ["Leiden" in box for box in rotting.boxes() if "by a model" in box] == [True]

    rotting.set_box("keyboard")
    run_on_edit(rotting, monkeypatch)
    assert "We have no office" in rotting.memory()
    rotting.push("2026-02-02", {"MEMORY.md": MEMORY.replace("# Memory\n", "# Memory\n\nKept short.\n")})
    assert "supersede" in ops(rotting.dream("2026-02-03"))


def test_closing_refuses_all_but_the_counts_and_new_changes_get_a_new_pull_request(rotting):
    cite(rotting, "2026-01-31")
    rotting.dream("2026-02-01")
    rotting.github.close(rotting.pull)
    assert rotting.dream("2026-02-02")["status"] == "waiting"

    rotting.push("2026-02-02", NEW_TASK)
    dream = rotting.dream("2026-02-20")
    assert (ops(dream), dream["pull_request"]["number"]) == (["count", "expire"], 2)
    assert "certificate" in rotting.memory()

    rotting.squash_merge()
    assert len(rotting.laptop.json("refusals")["refusals"]) == 3


def test_closing_by_a_bot_refuses_only_what_was_unticked(opened):
    opened.set_box("keyboard")
    opened.github.close(opened.pull, by=STALE_BOT)
    assert ops(opened.dream("2026-02-02")) == ["expire", "merge"]
    assert len(opened.github.pulls) == 2


def test_refusal_can_be_withdrawn_and_made_again_on_the_same_day(opened):
    opened.set_box("keyboard")
    opened.dream("2026-02-01")
    opened.squash_merge()
    (refusal,) = opened.laptop.json("refusals")["refusals"]
    opened.laptop.run("refusals", "--withdraw", refusal["id"])
    opened.push("2026-02-01")
    assert ops(opened.dream("2026-02-01")) == ["expire"]

    opened.github.close(opened.pull)
    assert opened.dream("2026-02-01")["status"] == "quiet"


@pytest.mark.parametrize(
    "origin",
    [
        {"repository": "other/notes", "user": ACTIONS},
        {"repository": "acme/fork", "user": ACTIONS},
        {"user": PERSON},
    ],
)
def test_copied_body_refuses_nothing(opened, origin):
    opened.github.close(opened.pull, by=STALE_BOT)
    copy = opened.github.add_pull(BRANCH, body=opened.pull["body"].replace("- [x]", "- [ ]"), **origin)
    opened.github.close(copy)
    assert len(opened.dream("2026-02-02")["changes"]) == 3


def test_pull_request_opened_with_a_persons_token_is_trusted_by_the_action(rotting):
    rotting.github.user = PERSON
    rotting.dream("2026-02-01")
    rotting.github.user = ACTIONS
    rotting.set_box("keyboard")
    assert len(rotting.dream("2026-02-02")["changes"]) == 2


def test_what_people_wrote_below_and_their_title_are_kept(opened):
    opened.pull.update(title="Tidy up", body=opened.pull["body"] + "\n\n- [ ] Ask about the invoices")
    opened.push("2026-02-02")
    opened.dream("2026-02-03")
    assert opened.pull["title"] == "Tidy up"
    assert opened.pull["body"].endswith("-->\n\n- [ ] Ask about the invoices")


@pytest.mark.parametrize("flags", [[], ["--amend", "--no-edit"]])
def test_persons_commit_pauses_updates_until_it_is_merged(opened, flags):
    theirs = opened.commit_to_dream({"README.md": "Our notes\n"}, *flags)
    opened.push("2026-02-02", NEW_TASK)
    for day in ("2026-02-20", "2026-02-21"):
        assert opened.dream(day)["status"] == "paused"
    assert opened.github.tip(BRANCH) == theirs
    assert opened.pull["body"].count("Updates are paused") == 1
    assert len(opened.boxes()) == 3

    opened.squash_merge(delete_branch=False)
    assert opened.dream("2026-02-22")["status"] == "opened"


def test_persons_commit_outlives_a_closed_pull_request(opened):
    theirs = opened.commit_to_dream({"README.md": "Our notes\n"})
    opened.github.close(opened.pull)
    opened.push("2026-02-02", NEW_TASK)
    assert opened.dream("2026-02-20")["status"] == "paused"
    assert opened.github.tip(BRANCH) == theirs

    opened.origin.git("branch", "-D", BRANCH)
    assert ops(opened.dream("2026-02-21")) == ["expire"]


def test_notice_goes_when_the_person_takes_their_commit_back(opened):
    ours = opened.github.tip(BRANCH)
    opened.commit_to_dream({"README.md": "Our notes\n"})
    opened.dream("2026-02-02")
    opened.origin.git("branch", "-f", BRANCH, ours)
    opened.dream("2026-02-03")
    assert "paused" not in opened.pull["body"]
