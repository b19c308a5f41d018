import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memgit.judge.proposal import Proposal, Quotation, UnsoundError, find_proposals
from tests.dream.dreamer.stand_in import answer, promote

ONE = json.dumps(promote())


@pytest.mark.parametrize(
    "text",
    [
        answer(promote()),
        f"Here {{as asked}}:\n```json\n{json.dumps({'proposals': [promote()]}, indent=2)}\n```\nMore?",
        f"<think>Perhaps {answer(promote('A draft.'))}</think>{answer(promote())}",
        f"First {answer()}, but on second thoughts {answer(promote())}",
        f"[{ONE}]",
        ONE,
        f'{{"note": "done", "proposals": [{ONE}]}}',
        f'{{"proposals": [{ONE},]}}',
        f'{{"proposals": [{ONE}, {ONE[:50]}',
    ],
)
def test_proposals_are_found_among_other_output(text):
    assert find_proposals(text) == [promote()]


@pytest.mark.parametrize("text", ['{"proposals": []}', "[]", "```json\n[]\n```"])
def test_an_empty_answer_is_an_answer(text):
    assert find_proposals(text) == []


@pytest.mark.parametrize("text", ["", "I cannot help.", '{"proposals": 3}', '{"proposals": ' + "[" * 100_000])
def test_nonsense_is_no_answer(text):
    assert find_proposals(text) is None


def test_single_values_stand_for_lists():
    data = {"op": "promote", "evidence": {"path": "./a.md", "line": "4", "quote": "q"}, "text": "t"}
    assert Proposal.from_data(data) == Proposal("promote", (), (Quotation("a.md", 4, "q"),), ("t",), "")


KEYS = st.sampled_from(["entries", "evidence", "text", "reason", "path", "line", "quote"])
VALUES = st.recursive(
    st.none() | st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(st.dictionaries(KEYS, VALUES))
def test_any_data_is_a_proposal_or_unsound(data):
    try:
        proposal = Proposal.from_data({"op": "merge", **data})
    except UnsoundError:
        return
    assert all(isinstance(text, str) for text in proposal.text)


def test_an_example_before_an_answer_that_was_cut_off_is_no_answer():
    assert find_proposals('As in {"proposals": []}. Mine: {"proposals": [{"op": "supersede", "entr') is None
