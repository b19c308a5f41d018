"""Closing the pull request refuses its changes only if a person surely meant that."""

import pytest
import yaml

from memgit.templates import template
from tests.github.site import BRANCH
from tests.github.stand_in import NOT_FOUND, STALE_BOT


def offered_again(site):
    """How many of the three changes the next two nights offer."""
    (count,) = {len(site.dream(day)["changes"]) for day in ("2026-02-05", "2026-02-06")}
    return count


@pytest.mark.parametrize("lists_events", [True, False])
def test_following_the_notice_of_a_pause_refuses_only_what_was_unticked(opened, lists_events):
    opened.commit_to_dream({"README.md": "Our notes\n"})
    opened.dream("2026-02-02")
    opened.set_box("keyboard")
    opened.github.delete_branch(BRANCH)
    opened.github.fail("GET /issues/1/events", NOT_FOUND, times=0 if lists_events else 9)
    assert opened.github.pulls[0]["state"] == "closed"
    assert offered_again(opened) == 2


def test_deleting_the_branch_refuses_nothing(opened):
    opened.github.delete_branch(BRANCH)
    assert offered_again(opened) == 3


def test_closing_and_then_deleting_the_branch_refuses_everything(opened):
    opened.github.close(opened.pull)
    opened.github.delete_branch(BRANCH)
    assert offered_again(opened) == 0


def test_a_token_that_may_not_read_issues_refuses_nothing_and_says_so(opened):
    opened.github.reads_issues = False
    opened.github.close(opened.pull, by=STALE_BOT)
    assert "`issues: read`" in opened.checkout().run("dream", "--pr").stderr
    assert offered_again(opened) == 3

    opened.squash_merge()
    assert "issues: read" not in opened.checkout().run("dream", "--pr").stderr


def test_a_closing_by_nobody_known_refuses_nothing(opened):
    opened.github.close(opened.pull, by=None)
    assert offered_again(opened) == 3


def test_the_workflow_may_read_who_closed_it():
    job = yaml.safe_load(template("workflows/memgit-dream.yml"))["jobs"]["dream"]
    assert job["permissions"]["issues"] == "read"
