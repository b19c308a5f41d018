"""The one reading of an entry, and the lexicon behind it."""

import re
from datetime import date
from pathlib import Path

import pytest

import memgit
from memgit.language.dates import find_dates
from memgit.language.reading import Reading, TaskState
from memgit.lexicon import WordList
from memgit.memory.document import Document

PACKAGE = Path(memgit.__file__).parent
LISTS = re.findall(r"(?m)^\[(.+)\]$", (PACKAGE / "lexicon.txt").read_text("utf-8"))


def denied(reading):
    return {word.key for denial in reading.denials for word in denial}


def test_each_list_stands_once_and_is_named_by_the_code():
    source = "".join(path.read_text("utf-8") for path in PACKAGE.rglob("*.py"))
    assert len(LISTS) == len(set(LISTS))
    assert set(LISTS) == set(re.findall(r'WordList\("([^"]+)"\)', source))


@pytest.mark.parametrize("name", LISTS)
def test_every_phrase_is_found_in_a_text(name):
    words = WordList(name)
    for phrase in words:
        assert phrase == phrase.lower().strip()
        assert words.pattern.search(f"Kiln {phrase} glaze")
        assert name == "units" or words.occurs_in(f"Kiln {phrase} glaze")


def test_a_list_matches_whole_words_only():
    negations = WordList("negations")
    assert not negations.occurs_in("A notable knot, with --no-cache")
    assert not negations.pattern.search("A notable knot, with --no-cache")


@pytest.mark.parametrize(
    "text",
    ["It hasn’t moved", "Nobody fired it", "Nadie lo movió", "Não mudou", "端口没有改", "変更しません"],
)
def test_a_negation_is_read_in_each_language(text):
    assert Reading(text).is_negative


def test_a_negation_covers_the_rest_of_its_clause():
    reading = Reading("Glaze with **cobalt**, but don’t use lead.")
    assert (set(reading.content), denied(reading)) == ({"glaze", "cobalt", "lead"}, {"lead"})


def test_a_switch_denies_its_old_value():
    assert denied(Reading("Moved the kiln from Ghent to Leeds")) == {"ghent"}


def test_a_hedge_covers_what_follows_it():
    words = Reading("The kiln cracked, and maybe the shelf warped. Order clay.").content
    assert [key for key, word in words.items() if word.is_hedged] == ["mayb", "shelf", "warp"]


def test_values_have_kinds():
    words = Reading("give Noor 12 copies of v2.1 from out/pots.csv").content.values()
    kinds = {word.written: word.kind for word in words if word.kind}
    assert kinds == {"Noor": "name", "12": "number", "v2.1": "version", "out/pots.csv": "path"}


@pytest.mark.parametrize(
    ("text", "is_past"),
    [("Fired the kiln", True), ("The kiln is hot", False), ("We’ll fire the glazed pots", False)],
)
def test_tense(text, is_past):
    assert Reading(text).is_past == is_past


def test_task_states():
    text = "- [ ] Order clay\n- [x] Order glaze\n- Noor asked me to sweep up\n- Clay dries slowly\n"
    states = [Reading(entry).task for entry in Document("MEMORY.md", text.encode()).entries]
    assert states == [TaskState.OPEN, TaskState.DONE, TaskState.INTENDED, None]


def test_a_field_and_its_dates():
    reading = Reading("✅ **Next firing:** 5 March")
    assert (reading.field.name, reading.field.value) == ("Next firing", "5 March")
    assert [mention.date for mention in find_dates(reading.text, date(2026, 2, 1))] == [date(2026, 3, 5)]
