"""Runs that fail, are killed or overlap. The client's own faults are in test_client.py."""

import json
import subprocess
import sys

from tests.github.site import BRANCH
from tests.github.stand_in import MAY_NOT_OPEN, TOKEN, Answer
from tests.scratch import set_day


def start(site):
    command = [sys.executable, "-m", "memgit", "-C", site.checkout().root, "dream", "--pr", "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def hook(repository, name, script):
    file = repository / "hooks" / name
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)


def test_setting_that_forbids_pull_requests_is_named(rotting):
    rotting.github.fail("POST /pulls", MAY_NOT_OPEN)
    result = rotting.checkout().run("dream", "--pr", exit_code=3)
    assert "Allow GitHub Actions to create and approve pull requests" in result.stderr
    assert TOKEN not in result.output


def test_run_killed_after_its_push_is_finished_by_the_next(rotting):
    rotting.github.intercept("POST /pulls", lambda serve: process.kill())
    with start(rotting) as process:
        process.communicate()
    pushed = rotting.github.tip(BRANCH)
    assert pushed
    assert not rotting.github.pulls

    dream = rotting.dream("2026-02-01")
    assert (dream["status"], dream["commit"]) == ("opened", pushed)


def test_body_catches_up_after_a_failed_edit(opened, waits):
    opened.set_box("keyboard")
    opened.github.fail("PATCH .*", Answer(500), times=5)
    opened.checkout().run("dream", "--pr", exit_code=3)

    opened.dream("2026-02-02")
    assert "### Refused" in opened.pull["body"]
    assert "keyboard" in opened.memory()


def test_pull_request_that_opened_despite_an_error_is_not_opened_twice(rotting, waits):
    rotting.github.intercept("POST /pulls", lambda serve: serve() and Answer(502))
    assert rotting.dream("2026-02-01")["pull_request"]["number"] == len(rotting.github.pulls) == 1


def test_two_runs_at_once_leave_one_pull_request(rotting):
    runs = []
    for day in ("2026-02-01", "2026-02-02"):
        set_day(day)
        runs.append(start(rotting))
    dreams = [json.loads(run.communicate()[0]) for run in runs]

    assert len(rotting.github.pulls) == 1
    assert {dream["commit"] for dream in dreams} == {rotting.github.tip(BRANCH)}


def test_rejected_push_exits_3_and_opens_nothing(rotting):
    hook(rotting.origin.root, "pre-receive", "echo 'GH013: Repository rule violations found' >&2; exit 1")
    result = rotting.checkout().run("dream", "--pr", exit_code=3)
    assert "GH013" in result.stderr
    assert not rotting.github.pulls


def test_commit_that_lands_during_the_run_is_not_overwritten(opened):
    ours, theirs = opened.github.tip(BRANCH), opened.commit_to_dream({"README.md": "Our notes\n"})
    opened.origin.git("branch", "-f", BRANCH, ours)
    opened.push("2026-02-02")
    clone = opened.checkout()
    hook(clone.root / ".git", "pre-push", f"git --git-dir '{opened.origin.root}' branch -f {BRANCH} {theirs}")

    assert clone.json("dream", "--pr")["status"] == "paused"
    assert opened.github.tip(BRANCH) == theirs


def test_box_unticked_during_the_run_is_not_ticked_again(opened):
    opened.push("2026-02-02")
    opened.github.intercept("GET /pulls", lambda serve: serve())
    opened.github.intercept("GET /pulls", lambda serve: opened.set_box("keyboard") or serve())

    assert len(opened.dream("2026-02-03")["changes"]) == 2
    assert "keyboard" in opened.memory()


def test_refusals_are_found_on_a_later_page(opened):
    opened.github.close(opened.pull)
    for _ in range(3):
        opened.github.close(opened.github.add_pull(BRANCH), merged=True)
    opened.github.largest_page = 2
    assert opened.dream("2026-02-02")["status"] == "quiet"


def test_pull_request_opened_by_hand_is_taken_on(rotting):
    rotting.github.fail("POST /pulls", MAY_NOT_OPEN)
    rotting.checkout().run("dream", "--pr", exit_code=3)
    rotting.github.add_pull(BRANCH, body="Opened by hand.")

    rotting.dream("2026-02-01")
    assert rotting.pull["body"].endswith("Opened by hand.")
    rotting.set_box("keyboard")
    assert len(rotting.dream("2026-02-02")["changes"]) == 2


def test_answers_with_few_fields_are_enough(rotting):
    def bare(serve):
        pulls = [
            {"number": pull["number"], "state": pull["state"], "body": pull["body"], "head": {"ref": BRANCH}}
            for pull in serve().content
        ]
        return Answer(200, pulls)

    rotting.github.intercept("GET /pulls", bare, times=9)
    rotting.dream("2026-02-01")
    rotting.set_box("keyboard")
    assert len(rotting.dream("2026-02-02")["changes"]) == 2


def test_offer_is_found_after_the_tip_is_written_anew(opened, monkeypatch):
    tree, parent = (f"{BRANCH}^{{tree}}", f"{BRANCH}^")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_EMAIL", "memgit@memgit.invalid")
        copy = opened.origin.git("commit-tree", tree, "-p", parent, "-m", "Reworded").strip()
    opened.origin.git("branch", "-f", BRANCH, copy)
    assert opened.dream("2026-02-02")["status"] == "unchanged"


def test_boxes_are_followed_even_if_the_offer_could_not_be_kept(rotting, monkeypatch):
    hook(rotting.origin.root, "update", 'case "$1" in refs/memgit/*) exit 1;; esac')
    set_day("2026-02-01")
    assert "Could not push refs/memgit/offers" in rotting.checkout().run("dream", "--pr").stderr

    rotting.push("2026-02-02", {"memory/todo.md": "- [x] Repaint the shed\n"})
    set_day("2026-02-20")
    rotting.set_box("keyboard")
    rotting.action(monkeypatch, rotting.pull_event(rotting.pull, "edited"))
    assert "keyboard" in rotting.memory()
    assert len(rotting.boxes()) == 2


def test_rule_that_wants_signatures_is_answered_with_the_option(rotting):
    hook(rotting.origin.root, "pre-receive", "echo '- Commits must have verified signatures.' >&2; exit 1")
    assert "--sign-commits" in rotting.checkout().run("dream", "--pr", exit_code=3).stderr
