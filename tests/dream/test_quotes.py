from dataclasses import replace
from datetime import date

import pytest

from memgit.dream.change import LONGEST_QUOTE, Change, Evidence, read_change, write_change
from memgit.dream.plan import plan_dream
from memgit.memory.edits import Splice
from memgit.repo.repository import Repository
from tests.scratch import FAKE_TOKEN

LOG = "memory/2026-02-20.md"
CHANGE = Change(
    op="supersede",
    path="MEMORY.md",
    before="- The kiln is in the yard.",
    after="- The kiln is in the cellar.",
    reason="It moved.",
    evidence=(Evidence(LOG, 1),),
    subjects=("m000000000001",),
    splices=(Splice("MEMORY.md", 1, 1, ("- The kiln is in the cellar.",)),),
)


def planned(repo, log, change=CHANGE):
    repo.commit("2026-02-20", {"MEMORY.md": f"{CHANGE.before}\n", LOG: log})
    return plan_dream(Repository.open(repo.root), first=[lambda *_: [change]]).changes[0]


@pytest.mark.parametrize(
    ("log", "quote"),
    [
        ("- Carried it down to the cellar.\n- Had lunch.\n", "Carried it down to the cellar."),
        ("Carried it down\nto the cellar.\n", "Carried it down to the cellar."),
        ("## Down to the cellar\n\n- Had lunch.\n", "## Down to the cellar"),
    ],
)
def test_planning_quotes_the_evidence(repo, log, quote):
    (place,) = planned(repo, log).as_json()["evidence"]
    assert (place["path"], place["line"], place["quote"]) == (LOG, 1, quote)


def test_a_quote_that_cannot_stand_alone_has_its_subject(repo):
    change = replace(CHANGE, evidence=(Evidence(LOG, 2),))
    (place,) = planned(repo, "## Kiln\n- Place: cellar\n", change).evidence
    assert (place.context, place.quote) == (("Kiln",), "Place: cellar")


def test_a_long_line_is_cut_to_the_part_that_matters(repo):
    filler = "Glazed more bowls. " * 40
    (place,) = planned(repo, f"- {filler}Our kiln went to a cellar. {filler}\n").evidence
    assert "Our kiln went to a cellar." in place.quote
    assert len(place.quote) <= LONGEST_QUOTE


def test_a_proposers_quote_is_kept_without_its_secret(repo):
    change = replace(CHANGE, evidence=(Evidence(LOG, 1, f"down {FAKE_TOKEN}"),))
    (place,) = planned(repo, "- Carried it down.\n", change).evidence
    assert place.quote.startswith("down ")
    assert FAKE_TOKEN not in place.quote


def test_a_stored_change_keeps_its_quote_and_stays_a_suggestion():
    change = replace(CHANGE, evidence=(Evidence(LOG, 1, "Carried it down."),), suggested=True)
    read = read_change(write_change(change))
    assert (read, read.evidence[0].quote) == (change, "Carried it down.")


def test_a_stored_change_has_the_keys_that_other_releases_read():
    change = replace(CHANGE, evidence_day=date(2026, 3, 1), writes=((".memgit/a.txt", "text"),))
    stored = write_change(change)
    assert " ".join(stored) == (
        "op path before after reason evidence subjects splices confidence evidence_day inherits keeper "
        "deletes writes by_model suggested news_day"
    )
    assert " ".join(stored["evidence"][0]) == "path line quote context"
    assert " ".join(stored["splices"][0]) == "path line end_line lines openings"
    assert (stored["evidence_day"], stored["writes"]) == ("2026-03-01", {".memgit/a.txt": "text"})
