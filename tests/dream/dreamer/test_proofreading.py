"""The model looks over its own new texts before anyone else sees them."""

import re

import pytest

from memgit import Workspace
from tests.dream.dreamer.stand_in import answer, mend, place

BACKUP = "Kestrel backup goes to"
MOVED = [place("the Kestrel backup lands on the cellar drive")]
CLUMSY = mend(BACKUP, "attic drive", "cellar drive drive", MOVED, certainty="likely")
CLEAN = mend(BACKUP, "attic", "cellar", MOVED)


def dream(home, draft, proofread):
    proofs = []

    def model(brief):
        if "# Job: proofread" in brief:
            proofs.append(brief)
            return answer(*proofread(brief))
        return answer(*[draft] * ("# Job: audit" in brief and not proofs))

    return Workspace(home.root).dream(model=model, dry_run=True), proofs


def veto_of_every_draft(brief):
    ids = re.findall(r"\bc[0-9a-f]{12}\b", brief.rpartition("PLANNED CHANGES")[2])
    return [{"op": "veto", "text": ids, "reason": "It reads badly."}]


@pytest.mark.parametrize("certainty", ["sure", "likely"])
def test_a_better_text_replaces_the_draft(home, certainty):
    result, [proof] = dream(home, CLUMSY, lambda _: [CLEAN | {"certainty": certainty}])
    [change] = (*result.changes, *result.suggestions)
    assert "cellar drive drive" in proof
    assert change.after.endswith("The Kestrel backup goes to the cellar drive.")


def test_a_vetoed_draft_is_not_offered_tonight_or_later(home):
    result, _ = dream(home, CLUMSY, veto_of_every_draft)
    later = Workspace(home.root).dream(dry_run=True)
    assert (result.changes, result.suggestions, later.changes, later.suggestions) == ((), (), (), ())


def test_silence_keeps_the_draft(home):
    result, _ = dream(home, CLUMSY, lambda _: [])
    assert len(result.suggestions) == 1


def test_a_night_of_sure_mends_is_not_proofread(home):
    result, proofs = dream(home, CLEAN, lambda _: [])
    assert (len(result.changes), proofs) == (1, [])
