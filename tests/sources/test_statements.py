from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memgit.sources.statements import statements_in
from tests.scratch import FAKE_TOKEN

CASES = yaml.safe_load(Path(__file__).with_name("statements.yaml").read_text("utf-8"))


@pytest.mark.parametrize(("message", "expected"), CASES["kept"].items())
def test_a_statement_is_cut_out_of_its_message(message, expected):
    assert statements_in(message) == ([expected] if isinstance(expected, str) else expected)


@pytest.mark.parametrize("message", CASES["whole"])
def test_a_durable_sentence_needs_no_marker(message):
    assert statements_in(message) == [message]


@pytest.mark.parametrize("message", CASES["dropped"])
def test_what_is_passing_or_someone_elses_is_dropped(message):
    assert statements_in(message) == []


def test_a_sentence_with_a_secret_is_dropped_and_its_neighbour_kept():
    assert statements_in(f"Always push with {FAKE_TOKEN}. Never skip reviews.") == ["Never skip reviews."]


def test_around_a_long_paste_only_marked_lines_count():
    paste = "Always feed the meter.\nRemember that coins jam.\n" * 200
    assert statements_in(f"From now on, cite page numbers.\n{paste}Never park twice.") == [
        "Cite page numbers."
    ]


@given(
    st.lists(
        st.sampled_from(["Remember that ", "always ", "记住", ", ", ". ", "\n", '"', "!"])
        | st.text(max_size=4)
    )
)
def test_any_text_gives_short_single_lines(parts):
    for statement in statements_in("".join(parts)):
        assert len(statement.splitlines()) == 1
        assert 1 < len(statement) <= 301
