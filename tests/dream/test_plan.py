import pytest

from memgit.dream import expire, merge, promote, supersede
from memgit.dream.draft import DraftPlan
from memgit.dream.input import read_input
from memgit.dream.plan import plan_with
from memgit.repo.repository import Repository

PROPOSERS = [supersede.propose, expire.propose, merge.propose, promote.propose]


@pytest.fixture
def inputs(repo):
    facts = "- Database host: pg-alder\n" + "- The kiln cools overnight.\n" * 2
    repo.commit("2026-01-05", {"MEMORY.md": f"# Memory\n\n{facts}\n## Tasks\n\n- [x] Order the glaze\n"})
    log = (
        "- Switched the database host from pg-alder to pg-birch.\n"
        "- Lesson: always run `make drain` before restarting the Kestrel importer.\n"
    )
    repo.commit("2026-02-20", {"memory/2026-02-20.md": log})
    return read_input(Repository.open(repo.root), "HEAD")


def planned(inputs, proposers):
    return plan_with(inputs, DraftPlan.start(inputs), proposers).changes


def test_planning_leaves_its_input_as_it_was(inputs):
    first = planned(inputs, PROPOSERS)
    assert [change.op for change in first] == ["supersede", "expire", "merge", "promote"]
    assert planned(inputs, PROPOSERS) == first


def test_proposers_that_touch_different_entries_can_run_in_any_order(inputs):
    assert planned(inputs, PROPOSERS[::-1]) == planned(inputs, PROPOSERS)
