from datetime import date

import pytest

pytest.importorskip("bm25s", reason="It comes with the benchmark extra.")

from benchmarks.retrieval import Note, rank_with_memgit, rank_without_dialogue_mode

TURNS = (
    "Noor: Which glaze did you choose for the teapot?",
    "Tomas: The green celadon from Leiden.",
    "Noor: Are you coming on Friday?",
    "Tomas: Yes, after lunch.",
    "Noor: Will you bring the keys?",
    "Tomas: I left them at home.",
)


def test_only_in_dialogue_mode_is_a_reply_found_by_the_words_of_its_question():
    notes = [Note(date(2026, 2, 1), "memory/2026-02-01.md", turn) for turn in TURNS]
    assert 1 in rank_with_memgit(notes, ["teapot glaze"])[0]
    assert rank_without_dialogue_mode(notes, ["teapot glaze"]) == [[0]]
