"""A box is unticked, and the pull request is merged before the change leaves the branch."""

import re

import pytest

from tests.github.site import MEMORY

SECTIONS = "".join(
    f"\n## {topic}\n\n"
    + "".join(f"- {topic} shelf {n} holds crate {topic.lower()}{n}x.\n" for n in range(12))
    for topic in ("Attic", "Cellar", "Garage")
)
LOG = "memory/2026-01-20.md"
CASES = {
    "expire": {},
    "merge": {},
    "promote": {LOG: "- Decision: we always ship releases on Tuesdays, never on Fridays.\n"},
    "supersede": {"memory/2026-01-31.md": "- Switched the office from Leiden to Delft.\n"},
    "repair": {"scripts/deploy.sh": None, "bin/deploy.sh": "true\n"},
    "demote": {
        "MEMORY.md": f"# Memory\n{SECTIONS}",
        ".memgit.yaml": "budgets: {MEMORY.md: {characters: 1200}}\n",
    },
}


def body_of(text):
    return re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL)


def merge_with_unticked(site, mark):
    site.set_box(mark)
    site.squash_merge()


@pytest.mark.parametrize("op", CASES)
def test_undo_gives_what_unticking_in_time_would_have(rotting, monkeypatch, op):
    rotting.push("2026-01-31", CASES[op])
    unwanted = next(change for change in rotting.dream("2026-02-01")["changes"] if change["op"] == op)
    body, tip = rotting.pull["body"], rotting.github.tip("memgit/dream")
    rotting.set_box(unwanted["id"])
    rotting.action(monkeypatch, rotting.pull_event(rotting.pull, "edited"))
    in_time = body_of(rotting.memory())
    rotting.origin.git("branch", "-f", "memgit/dream", tip)
    rotting.pull["body"] = body
    merge_with_unticked(rotting, unwanted["id"])

    assert rotting.dream("2026-02-02", "--limit=1")["changes"][0]["op"] == "undo"
    assert body_of(rotting.memory()) == in_time

    rotting.squash_merge()
    again = rotting.dream("2026-02-03")["changes"]
    assert not [change for change in again if change["op"] == "undo" or change["id"] == unwanted["id"]]
    assert unwanted["id"] not in " ".join(rotting.laptop.git("ls-files", ".memgit/archive").split())


def test_archive_serves_when_the_lines_around_have_changed(opened):
    merge_with_unticked(opened, "certificate")
    opened.push("2026-02-02", {"MEMORY.md": "# Memory\n\n## Tasks\n- [ ] Water the plants\n"})
    opened.dream("2026-02-03")
    assert "## Tasks\n- [x] Renew the staging certificate\n" in opened.memory()


def test_text_that_was_put_back_by_hand_is_not_doubled(opened):
    merge_with_unticked(opened, "certificate")
    opened.push("2026-02-02", {"MEMORY.md": MEMORY})
    assert "undo" not in [change["op"] for change in opened.dream("2026-02-03")["changes"]]


def test_undo_can_be_refused_too(opened):
    merge_with_unticked(opened, "certificate")
    opened.dream("2026-02-02")
    opened.github.close(opened.pull)
    assert opened.dream("2026-02-03")["status"] == "quiet"
