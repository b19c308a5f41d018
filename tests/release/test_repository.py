"""What the release stored in a repository opens whole."""

import json
from datetime import date

import pytest
import yaml

from memgit import Workspace
from tests.release import stored

OVEN = "The deck oven trips the fuse when the dishwasher runs."


def saved_changes():
    return json.loads((stored.FOLDER / "private/dream.json").read_text("utf-8"))["changes"]


@pytest.mark.parametrize("command", ["status", "check", "refusals", "restore --list", "dream --dry-run"])
def test_no_file_is_skipped(released, command):
    assert "warning:" not in released.run(*command.split(), "--json").stderr


@pytest.mark.parametrize("is_folded", [False, True])
def test_records_and_inbox_keep_their_meaning(released, is_folded):
    if is_folded:
        released.dream("--limit", "0")
        assert not [*released.root.glob(".memgit/inbox/2026*")]
    expected = {
        "sourdough starter": {"id": "m7405d915c976", "citations": 3},
        "tray allergens": {"citations": 1},
        "flour mill": {"id": "me7c9e0f0fded", "pinned": False},
        "wholesale orders": {"id": "m7ad22950e537", "pinned": True},
        "fridge serviced": {"id": "mca8bd6c85ccd", "age_days": 22},
        "delivery van diesel": {"id": "m8e07c1ececbe", "age_days": 4},
        "proofing baskets": {"id": "m62980420cac3"},
    }
    for query, fields in expected.items():
        hit = released.top(query)
        assert {name: hit[name] for name in fields} == pytest.approx(fields, abs=0.5), query


def test_a_folded_citation_is_not_counted_again(released, tmp_path):
    transcript = stored.transcript(tmp_path, "2026-01-10", "assistant", "It is fed at six [m7405d915c976].")
    ingested = released.json("ingest", str(transcript))
    assert (ingested["conversations"], ingested["citations"]) == (1, [])


def test_shared_and_private_statements_reach_the_dream(released):
    added = " ".join(change["after"] or "" for change in released.json("dream")["changes"])
    assert "rye loaves rest overnight" in added
    assert "spare shop key" in added


def test_the_config_holds(released):
    explained = released.json("why", released.top("delivery van diesel")["id"])
    assert (explained["kind"], explained["rate"], explained["floor"]) == ("stable", 0.01, 0.5)


def test_the_archive_restores(released):
    workspace = Workspace(released.root)
    (item,) = workspace.archive()
    assert (item.op, item.day, item.path) == ("expire", date(2026, 1, 15), "MEMORY.md")
    workspace.restore(*item.ids)
    assert "## Tasks\n\n- [x] Descale the espresso machine\n" in released.read("MEMORY.md")


def test_refusals_bind_until_they_are_withdrawn(released):
    workspace = Workspace(released.root)
    assert [(refusal.op, refusal.day, refusal.summary) for refusal in workspace.refusals()] == [
        ("expire", date(2026, 1, 15), "- [x] Repaint the shop sign"),
        ("expire", date(2026, 1, 28), "- [x] Replace the proofing baskets"),
    ]
    assert not any("shop sign" in (change.before or "") for change in workspace.dream(dry_run=True).changes)
    workspace.withdraw(workspace.refusals()[0].id)
    assert len(workspace.refusals()) == 1


def test_the_saved_dream_can_be_reviewed(released):
    listed = released.json("review", "--list")["changes"]
    assert [(c["op"], c["before"], c["after"]) for c in listed] == [
        (c["op"], c["before"], c["after"]) for c in saved_changes()
    ]
    released.run("review", "--all")
    assert "bread slicer" not in released.read("MEMORY.md")
    assert OVEN in released.read("memory/kept-notes.md")


def test_a_waiting_proposal_comes_back_without_a_model(released):
    dream = released.json("dream", "--dry-run")
    assert any(OVEN in (change["after"] or "") for change in dream["changes"] + dream.get("suggestions", []))


def test_a_log_that_the_model_has_read_is_not_sent_again(released):
    released.commit("2026-02-02", {"memory/2026-02-02.md": "- A kingfisher nests under the footbridge.\n"})
    brief = released.run("dream", "--brief").stdout
    assert "kingfisher" in brief
    assert "herons" not in brief


def test_what_is_written_now_has_the_fields_that_the_release_wrote(released):
    def fields_in(folder):
        files = released.root.glob(f".memgit/{folder}/*")
        return {file.name: set(next(yaml.safe_load_all(file.read_text("utf-8")))) for file in files}

    folders = ("inbox", "refusals", "archive")
    before = {folder: fields_in(folder) for folder in folders}
    first, second, *_ = released.json("review", "--list")["changes"]
    released.run("review", "--accept", first["id"], "--refuse", second["id"])
    released.run("cite", "m7405d915c976")
    for folder, old in before.items():
        (new,) = (fields for name, fields in fields_in(folder).items() if name not in old)
        assert any(fields <= new for fields in old.values()), folder
