import re
import shlex

import pytest

from tests.agents.sync.clones import Clones, state
from tests.scratch import set_day

FACTS = [
    "The kiln cools overnight behind a locked door",
    "Glazes are mixed on Fridays by the apprentice",
    "Porcelain comes from a supplier in Limoges",
    "Evening classes seat eight people at most",
    "The landlord wants rent by standing order",
    "Broken pots go to a mosaic artist next door",
]
NEW = "- The courier comes at noon\n"
LOG = "memory/2026-02-01.md"


def bullets(facts, mark=""):
    return "".join(f"- {mark}{fact}\n" for fact in facts)


MEMORY = f"# Memory\n\n## Making\n{bullets(FACTS[:3])}\n## Running\n{bullets(FACTS[3:])}"


def wipes(repo, *flags):
    return [found for found in repo.json("check", *flags)["findings"] if found["rule"] == "wipe"]


def follow(repo, advice):
    repo.run(*shlex.split(re.search("`memgit (restore .*?)`", advice)[1]))


@pytest.mark.parametrize("stage", ["written", "staged", "committed"])
def test_a_wipe_is_reported_until_its_remedy_is_followed(repo, stage):
    repo.commit("2026-02-01", {"MEMORY.md": MEMORY, LOG: bullets(FACTS)})
    repo.write({"MEMORY.md": f"# Memory\n\n## Running\n{NEW}"})
    if stage == "staged":
        repo.git("add", "-A")
    elif stage == "committed":
        repo.commit("2026-02-02")
    (found,) = wipes(repo, *["--staged"] * (stage == "staged"))
    assert "lost 6 of its 6 entries" in found["message"]
    follow(repo, found["remedy"])
    assert repo.read("MEMORY.md") == MEMORY + NEW
    assert wipes(repo) == []


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("MEMORY.md", MEMORY, ""),
        ("MEMORY.md", MEMORY, None),
        ("MEMORY.md", MEMORY, "\0" * 300),
        ("MEMORY.md", MEMORY, bullets(f"Locker {n} is free" for n in range(9))),
        ("AGENTS.md", MEMORY, NEW),
        ("memory/my studio.md", MEMORY, NEW),
        ("memory/tasks.md", bullets(FACTS, "[ ] "), NEW),
        (LOG, bullets(FACTS[:1]), NEW),
        (LOG, bullets(FACTS[:2], "Note: "), bullets(FACTS[2:], "Note: ")),
    ],
    ids=["emptied", "deleted", "zeroed", "replaced", "instructions", "topic", "tasks", "log", "longer log"],
)
def test_what_counts_as_one(repo, path, before, after):
    repo.commit("2026-02-01", {"USER.md": "- Ines\n", path: before})
    repo.commit("2026-02-02", {path: after})
    (found,) = wipes(repo)
    follow(repo, found["remedy"])
    assert {*before.splitlines(), *(after or "").strip("\0").splitlines()} <= {*repo.read(path).splitlines()}


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": bullets(FACTS[:3])},
        {"MEMORY.md": ". ".join(FACTS) + ".\n"},
        {"MEMORY.md": bullets(f"{fact}, mostly" for fact in FACTS)},
        {"MEMORY.md": "- [Studio](memory/studio.md)\n", "memory/studio.md": MEMORY},
        {"MEMORY.md": NEW, "docs/studio.md": MEMORY},
        {"MEMORY.md": f"<!-- memgit: ignore-file wipe -->\n{NEW}"},
        {"memory/done.md": NEW},
        {"memory/note.md": None},
        {LOG: None, "memory/archive/2026-02-01.md": "- Fired the bisque load at nine\n"},
        {LOG: "- Fired the bisque load at ten\n"},
    ],
    ids=["half", "joined", "reworded", "split", "moved", "allowed", "done", "note", "filed", "corrected"],
)
def test_what_does_not(repo, files):
    done, note = (
        bullets(f"{verb} the {thing}" for thing in ("jugs", "cups", "vases", "tiles", "lids"))
        for verb in ("[x] Glaze", "Wrap")
    )
    repo.commit(
        "2026-02-01",
        {
            "MEMORY.md": MEMORY,
            "memory/done.md": done,
            "memory/note.md": note,
            LOG: "- Fired the bisque load at nine\n",
        },
    )
    repo.write(files)
    assert wipes(repo) == []
    repo.commit("2026-02-02")
    assert wipes(repo) == []


def test_after_a_week_it_is_taken_as_meant(repo):
    repo.commit("2026-02-01", {"MEMORY.md": MEMORY})
    repo.commit("2026-02-02", {"MEMORY.md": NEW})
    set_day("2026-02-10")
    assert wipes(repo) == []


def test_a_dreams_archiving_is_none(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": "## Tasks\n" + bullets(FACTS, "[ ] ")})
    agent = clones.agent
    set_day("2026-06-01")
    agent.git("merge", "-q", "--squash", agent.json("dream")["commit"])
    assert "kiln" not in agent.read("MEMORY.md")
    assert wipes(agent, "--staged") == []
    assert agent.json("sync")["pushed"]
    assert wipes(agent) == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_sync_does_not_push_one_unasked(tmp_path, is_committed):
    clones = Clones.holding(tmp_path, {"MEMORY.md": MEMORY})
    agent = clones.agent
    agent.write({"MEMORY.md": NEW})
    if is_committed:
        agent.commit("2026-01-02")
    before = state(agent)
    complaint = agent.run("sync", exit_code=1).stderr
    assert (state(agent), clones.published("MEMORY.md")) == (before, MEMORY)
    follow(agent, complaint)
    agent.run("sync")
    assert {*(MEMORY + NEW).splitlines()} == {*clones.published("MEMORY.md").splitlines()}


def test_asked_it_does_and_the_other_clone_is_told(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": MEMORY})
    clones.agent.write({"MEMORY.md": NEW})
    clones.agent.run("sync", "--allow-wipe")
    assert "MEMORY.md, as pulled: This file was wiped" in clones.other.run("sync").stderr
    assert clones.other.read("MEMORY.md") == NEW


def test_restoring_from_a_commit_names_a_wrong_path(repo):
    repo.commit("2026-02-01", {"MEMORY.md": MEMORY})
    assert "no memory file ../x.md" in repo.run("restore", "--from", "HEAD", "../x.md", exit_code=2).stderr


@pytest.mark.parametrize(
    ("before", "count"),
    [
        ("## Heartbeat\n- Kiln sensor: running\n- No errors seen\n", 0),
        ("- Pump timer: active\n", 0),
        ("## Heartbeat\n- Kiln sensor: running\n- The flue fan is broken\n", 1),
        ("## Heartbeat\n- Kiln sensor: running\n## Orders\n- Noor wants forty mugs\n", 1),
    ],
)
def test_an_all_clear_or_what_is_restated_is_no_loss(repo, before, count):
    repo.commit("2026-02-01", {LOG: before})
    repo.commit("2026-02-02", {LOG: "## Evening\n- Active since the storm on the coast: timer of the pump\n"})
    assert len(wipes(repo)) == count


@pytest.mark.parametrize(
    ("message", "files", "count"),
    [
        ("Condense the memory", {"MEMORY.md": NEW}, 0),
        ("Open the shop\n\nMEMORY.md is trimmed to what matters.", {"MEMORY.md": NEW}, 0),
        ("Retire the old notes", {"MEMORY.md": None}, 0),
        ("Save", {"MEMORY.md": f"# Memory (shortened)\n{NEW}"}, 0),
        ("Save", {"MEMORY.md": "- Read docs/handbook.md first\n", "docs/handbook.md": NEW}, 0),
        ("Save", {"MEMORY.md": None, ".gitignore": "MEMORY.md\n"}, 0),
        ("Open the shop\n\nThe hedge is trimmed.", {"MEMORY.md": NEW}, 1),
        ("Remove the sale banner", {"MEMORY.md": NEW}, 1),
        ("Save", {"MEMORY.md": f"- See {LOG}\n", LOG: NEW}, 1),
    ],
)
def test_a_past_commit_is_reported_only_if_nothing_says_it_was_meant(repo, message, files, count):
    repo.commit("2026-02-01", {"USER.md": "- Ines\n", "MEMORY.md": MEMORY})
    repo.commit("2026-02-02", files)
    repo.git("commit", "-q", "--amend", "-m", message)
    assert len(wipes(repo)) == count


def test_a_file_taken_out_of_git_is_none_when_staged(repo):
    repo.commit("2026-02-01", {"USER.md": "- Ines\n", "MEMORY.md": MEMORY})
    repo.write({".gitignore": "MEMORY.md\n"})
    repo.git("rm", "-q", "--cached", "MEMORY.md")
    assert wipes(repo, "--staged") == []


def test_an_announcement_does_not_get_one_past_the_hook_or_sync(tmp_path):
    agent = Clones.holding(tmp_path, {"MEMORY.md": MEMORY}).agent
    agent.write({"MEMORY.md": f"# Memory (shortened)\n{NEW}"})
    agent.git("add", "-A")
    assert len(wipes(agent, "--staged")) == 1
    assert "was wiped" in agent.run("sync", exit_code=1).stderr
