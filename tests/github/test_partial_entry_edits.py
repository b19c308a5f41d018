"""A model's mend of a description, a heading, a line of code or a row, through review, restore and undo."""

import json

import pytest

from tests.scratch import set_day

PATH, LOG = "memory/studio.md", "memory/2026-01-31.md"
TOPIC = """\
---
name: Studio
description: Firing happens in Harlow
---
## Kiln at Harlow

- Fuel: gas

```sh
site=Harlow
cooling=8
```

| day | site |
|---|---|
| Monday | Harlow |
"""
NEWS = "The kiln has moved from Harlow to Ongar."
PARTS = pytest.mark.parametrize("line", [3, 5, 10, 16], ids=["description", "heading", "code", "row"])


@pytest.fixture
def studio(site):
    site.push("2026-01-01", {PATH: TOPIC})
    site.push("2026-01-31", {LOG: f"- {NEWS}\n"})
    set_day("2026-02-01")
    return site


def answer(site, line, certainty="sure"):
    """The option that gives a dream the model's answer."""
    proposal = {
        "op": "supersede",
        "entries": [{"path": PATH, "line": line, "quote": TOPIC.splitlines()[line - 1]}],
        "evidence": [{"path": LOG, "line": 1, "quote": NEWS}],
        "edits": [{"old": "Harlow", "new": "Ongar"}],
        "certainty": certainty,
    }
    (file := site.folder / "answer.json").write_text(json.dumps({"proposals": [proposal]}))
    return f"--proposals={file}"


def own_lines(text):
    return [line for line in text.splitlines() if not line.startswith(("memgit:", "  m"))]


def mended(line):
    lines = TOPIC.splitlines()
    return [*lines[: line - 1], lines[line - 1].replace("Harlow", "Ongar"), *lines[line:]]


@PARTS
def test_it_waits_in_review_and_can_be_restored_for_good(studio, line):
    repo = studio.laptop
    (suggestion,) = repo.json("dream", answer(studio, line, "likely"))["suggestions"]
    set_day("2026-02-02")
    assert repo.json("dream")["waiting_suggestions"] == 1

    repo.run("review", "--accept", suggestion["id"])
    assert own_lines(repo.read(PATH)) == mended(line)
    repo.run("restore", suggestion["id"])
    assert own_lines(repo.read(PATH)) == TOPIC.splitlines()

    repo.commit("2026-02-03")
    dream = repo.json("dream", answer(studio, line))
    assert not [change for change in dream["changes"] + dream["suggestions"] if change["op"] == "supersede"]


@PARTS
@pytest.mark.parametrize("knows_the_offer", [True, False])
def test_merged_unticked_it_is_undone(studio, line, knows_the_offer):
    studio.laptop.run("cite", studio.laptop.top("kiln fuel")["id"])
    studio.push("2026-02-01")
    studio.dream("2026-02-01", answer(studio, line))
    assert own_lines(studio.memory(path=PATH)) == mended(line)
    studio.set_box("Ongar")
    studio.squash_merge()
    if not knows_the_offer:
        studio.origin.git("update-ref", "-d", "refs/memgit/offers")

    assert [change["op"] for change in studio.dream("2026-02-02")["changes"]] == ["undo"]
    assert own_lines(studio.memory(path=PATH)) == TOPIC.splitlines()


@pytest.mark.parametrize(("line", "result"), [(3, "description: Now in Ongar"), (5, "## Now in Ongar")])
def test_reworded_it_stays_what_it_is(studio, line, result):
    repo = studio.laptop
    (change,) = repo.json("dream", answer(studio, line))["changes"]
    repo.run("review", "--reword", change["id"], "Now in Ongar")
    assert own_lines(repo.read(PATH))[line - 1] == result


def test_a_refused_file_binds_the_model(studio):
    studio.laptop.run("review", "--never", PATH)
    dream = studio.laptop.json("dream", answer(studio, 3))
    assert (dream["changes"], dream["suggestions"], len(dream["dropped"])) == ([], [], 1)


def test_a_ticked_suggestion_keeps_its_words_when_the_model_finds_others(studio):
    studio.dream("2026-02-01", answer(studio, 3, "likely"))
    studio.set_box("Ongar", "x")
    studio.push("2026-02-02", {"memory/2026-02-02.md": "- The kiln may go on from Ongar to Epping.\n"})
    option, file = answer(studio, 3, "likely"), studio.folder / "answer.json"
    later = json.loads(file.read_text())["proposals"][0] | {
        "evidence": [{"path": "memory/2026-02-02.md", "line": 1, "quote": "go on from Ongar to Epping"}],
        "edits": [{"old": "Harlow", "new": "Epping"}],
    }
    file.write_text(json.dumps({"proposals": [later]}))
    studio.dream("2026-02-03", option)
    assert own_lines(studio.memory(path=PATH)) == mended(3)
