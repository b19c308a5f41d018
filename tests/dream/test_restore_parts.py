"""A change may replace less than an entry. `restore` puts such a line back where it stood, or nowhere."""

import pytest

from tests.suggesting import suggest_from_logs

TOPIC = """\
---
name: Studio
description: Firing happens in Harlow
---
## Wheel

```sh
speed=low
```

## Kiln at Epping

The kiln needs eight hours to cool.

## Firing

```sh
fuel=gas
speed=high
```

| day | load |
|---|---|
| Monday | bisque |
"""
PATH = "memory/studio.md"
EDITS = ["Epping -> Ongar", "speed=high -> speed=low", "bisque -> glaze"]


@pytest.fixture
def take(repo, monkeypatch):
    suggest_from_logs(monkeypatch)
    repo.commit("2026-02-01", {PATH: TOPIC, ".memgit.yaml": "frontmatter: false\n"})

    def take(edit):
        repo.commit("2026-03-01", {"memory/2026-03-01.md": f"- maybe {edit}\n"})
        (suggestion,) = repo.json("dream")["suggestions"]
        repo.run("review", "--accept", suggestion["id"])
        assert repo.read(PATH) == TOPIC.replace(*edit.split(" -> "))
        return suggestion["id"]

    return take


@pytest.mark.parametrize("edit", EDITS)
def test_it_is_restored_in_place_and_not_proposed_again(repo, take, edit):
    repo.run("restore", take(edit))
    assert repo.read(PATH) == TOPIC
    repo.commit("2026-03-02", {"memory/2026-03-01.md": f"- maybe {edit}!\n"})
    assert repo.json("review", "--list")["suggestions"] == []


@pytest.mark.parametrize("edit", EDITS[:-1])
def test_it_stays_in_the_archive_if_its_successor_was_edited(repo, take, edit):
    change = take(edit)
    edited = TOPIC.replace(edit.split(" -> ")[0], "mine")
    repo.write({PATH: edited})
    assert ".memgit/archive/" in repo.run("restore", change, exit_code=2).stderr
    assert repo.read(PATH) == edited
    assert len(repo.json("restore", "--list")["archived"]) == 1


def test_an_equal_line_in_another_section_is_left_alone(repo):
    memory = "# Memory\n\n## Relay\n\n- Port: 587\n\n## Mailer\n\n- Port: 25\n"
    repo.commit("2026-02-01", {"MEMORY.md": memory})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Mailer\n\n- Port: 587\n"})
    (change,) = repo.dream()
    repo.run("restore", change["id"])
    assert repo.read("MEMORY.md").endswith(memory)
