import os
import shutil
import sqlite3
import sys
import time

import pytest

from memgit import workers
from memgit.index import update
from memgit.memory.snapshot import WorkingTree
from tests.scratch import FAKE_TOKEN

MEMORY = """# Memory
## Office
- The kiln cools overnight.
- Parking permits renew in August.
"""
DEEP = f"{'> ' * 200}Too deep\n"


@pytest.fixture
def office(repo):
    repo.commit("2026-03-01", {"MEMORY.md": MEMORY})
    return repo


def test_edits_and_deletions_show_at_once(office):
    office.top("kiln")
    office.write(
        {"MEMORY.md": MEMORY.replace("overnight", "in an hour"), "memory/new.md": "- Clay is dry.\n"}
    )
    assert "hour" in office.top("kiln")["text"]
    office.write({"memory/new.md": None})
    assert office.hits("clay") == []


def test_an_untouched_log_keeps_its_citations_and_follows_the_config(office):
    office.commit(
        "2026-03-01", {"memory/2026-02-01.md": "- Van: 41%\n", "memory/2026-02-02.md": "- Ferry at six\n"}
    )
    office.run("cite", office.top("van")["id"])
    office.dream()
    for note in ("Oiled the wheel", "Swept the yard"):
        time.sleep(0.06)  # A file that has only just been written is always read again.
        office.write({"memory/2026-03-01.md": f"- {note}\n"})
        assert (office.top("van")["citations"], office.top("ferry")["age_days"]) == (1, 27)
    office.write({".memgit.yaml": "paths:\n  stable: [memory/2026-02-02.md]\n"})
    assert office.top("ferry")["kind"] == "stable"


def test_an_unreadable_file_is_skipped_with_a_warning_every_time(office):
    office.write({"memory/photo.md": bytes(range(256)) * 4})
    for _ in ("cold", "warm"):
        result = office.run("recall", "kiln")
        assert "overnight" in result.stdout
        assert "Skipped memory/photo.md" in result.stderr


@pytest.mark.parametrize("damage", ["garbage", "half", "middle", "old build", "lost table"])
def test_a_damaged_cache_is_rebuilt(office, damage):
    expected = office.hits("kiln")
    index = office.root / ".git/memgit/cache/index.sqlite"
    data = index.read_bytes()
    damaged = {
        "garbage": b"x" * 9000,
        "half": data[: len(data) // 2],
        "middle": data[:4096].ljust(len(data), b"x"),
    }
    if damage in damaged:
        index.write_bytes(damaged[damage])
    else:
        database = sqlite3.connect(index, isolation_level=None)
        database.execute("UPDATE state SET value = 'old'" if damage == "old build" else "DROP TABLE entries")
        database.close()
    (index.parent / "history.json.z").write_bytes(b"x")
    assert office.hits("kiln") == expected


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
@pytest.mark.parametrize("workers_die", [False, True])
def test_workers_build_the_same_index(office, monkeypatch, workers_die):
    office.commit(
        "2026-03-01", {"memory/2026-02-01.md": f"- Kiln key: {FAKE_TOKEN}\n", "memory/deep.md": DEEP}
    )
    alone = office.run("recall", "kiln", "--json")
    shutil.rmtree(office.root / ".git/memgit")
    monkeypatch.setattr(update, "is_worth_forking", lambda _: True)
    if workers_die:
        monkeypatch.setattr(workers, "_start", lambda _: os._exit(1))
    shared = office.run("recall", "kiln", "--json")
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)
    assert "Skipped memory/deep.md" in shared.stderr


def test_recall_works_where_no_cache_can_be_saved(office):
    office.write({".git/memgit": "a file where the folder should be"})
    assert "overnight" in office.top("kiln")["text"]


def test_only_new_and_changed_files_of_questions_are_read(office, monkeypatch):
    kiln, parking = office.top("kiln")["id"], office.top("parking")["id"]
    office.write({".memgit/questions/a.txt": f"{kiln} When can I unload the pottery?\n"})
    time.sleep(0.06)  # A file that has only just been written is always read again.
    assert office.top("unload pottery")["id"] == kiln

    read, real_read = [], WorkingTree.read

    def noting_read(snapshot, paths):
        contents = real_read(snapshot, paths)
        read.extend(path for path in contents if path.startswith(".memgit/questions/"))
        return contents

    monkeypatch.setattr(WorkingTree, "read", noting_read)
    office.write({".memgit/questions/b.txt": f"{parking} Is my car sticker valid?\n"})
    assert office.top("car sticker")["id"] == parking
    assert read == [".memgit/questions/b.txt"]

    office.write({".memgit/questions/a.txt": f"{kiln} Is the oven hot?\n", ".memgit/questions/b.txt": None})
    assert office.top("oven hot")["id"] == kiln
    assert office.hits("unload pottery") == office.hits("car sticker") == []


def test_questions_that_two_files_hold_count_once(office):
    row = f"{office.top('kiln')['id']} When can I unload the pottery?\n"
    office.write({".memgit/questions/a.txt": row})
    once = office.top("unload pottery")
    office.write({".memgit/questions/b.txt": row})
    assert office.top("unload pottery") == once
    office.write({".memgit/questions/a.txt": None})
    assert office.top("unload pottery") == once


def test_questions_follow_each_edit_of_their_entry_until_their_file_goes(office):
    row = f"{office.top('kiln')['id']} When can I unload the pottery?\n"
    office.commit("2026-03-01", {".memgit/questions/a.txt": row})
    assert "overnight" in office.top("unload pottery")["text"]
    for ending in ("overnight, mostly", "overnight, mostly shut"):
        office.commit("2026-03-01", {"MEMORY.md": MEMORY.replace("overnight", ending)})
        assert ending in office.top("unload pottery")["text"]
    office.write({".memgit/questions/a.txt": None})
    assert office.hits("unload pottery") == []
