"""Rewording and moving a change in `review`, and refusing a whole file."""

import re

import pytest

from memgit import InputError, Workspace
from tests.scratch import FAKE_TOKEN

MEMORY = "# Memory\n\n## Mailer\n\n- Port: 25\n- Owner: Ines\n\n## Billing\n\n* Prices are in euros.\n"
LOG = "memory/2026-03-01.md"
RULE = "Invoices must always go out on Mondays."
FILES = {
    "MEMORY.md": MEMORY,
    "AGENTS.md": "# Agent\n\nKeep commits small.\n",
    "memory/todo.md": "- [x] Order desks\n",
}


@pytest.fixture
def ids(repo):
    """The id of a supersede, an expiry and a promotion, by op."""
    repo.commit("2026-02-10", FILES)
    repo.commit("2026-03-01", {LOG: f"## Mailer\n- Port: 587\n## Decisions\n- {RULE}\n"})
    return {change["op"]: change["id"] for change in repo.json("dream")["changes"]}


def body(repo, path="MEMORY.md"):
    return re.sub(r"\A---\n.*?\n---\n", "", repo.read(path), flags=re.DOTALL)


def next_dream(repo):
    return {change["op"]: change for change in repo.json("dream", "--dry-run")["changes"]}


def test_a_reworded_change_is_made_in_those_words_and_is_final(repo, ids):
    words = ("--reword", ids["supersede"], "Port: 587 (with TLS)", "--reword", ids["promote"], "Bill weekly.")
    supersede, _ = repo.json("review", *words)["accepted"]
    assert "- Port: 587 (with TLS)\n- Owner: Ines\n" in body(repo)
    assert "Bill weekly." in body(repo)
    assert RULE not in body(repo)
    assert list(next_dream(repo)) == ["expire"]

    repo.run("restore", supersede)
    assert "- Port: 25\n- Owner: Ines\n" in body(repo)


@pytest.mark.parametrize(
    ("place", "path", "result"),
    [
        ("MEMORY.md#mailer", "MEMORY.md", f"- Owner: Ines\n- {RULE}\n\n## Billing"),
        ("#Post", "MEMORY.md", f"euros.\n\n## Post\n\n- {RULE}\n"),
        ("MEMORY.md", "MEMORY.md", f"euros.\n\n## Notes\n\n- {RULE}\n"),
        ("AGENTS.md", "AGENTS.md", f"Keep commits small.\n\n- {RULE}\n"),
        ("memory/office-work.md", "memory/office-work.md", f"# Office work\n\n- {RULE}\n"),
        ("handbook/billing.md", "MEMORY.md", "[Billing](handbook/billing.md)"),
    ],
)
def test_a_promotion_goes_where_the_owner_says_and_stays_there(repo, ids, place, path, result):
    repo.run("review", "--move", ids["promote"], place)
    assert result in repo.read(path)
    assert sorted(next_dream(repo)) == ["expire", "supersede"]


@pytest.mark.parametrize(
    ("op", "answer", "value", "message"),
    [
        ("expire", "reword", "Order chairs", "writes no new text"),
        ("promote", "reword", " - ", "has no words"),
        ("promote", "reword", f"Use {FAKE_TOKEN}", "would copy a secret"),
        ("supersede", "move", "USER.md", "is no promotion"),
        ("promote", "move", "notes.txt", "no place in a markdown file"),
        ("promote", "move", LOG, "not curated memory"),
        ("promote", "move", "../outside.md", "not curated memory"),
    ],
)
def test_an_answer_that_cannot_be_followed_applies_nothing(repo, ids, op, answer, value, message):
    head = repo.git("rev-parse", "HEAD")
    with pytest.raises(InputError, match=message) as raised:
        Workspace(repo.root).review(accept=[*ids.values()], **{answer: {ids[op]: value}})
    assert FAKE_TOKEN not in str(raised.value)
    assert (repo.git("rev-parse", "HEAD"), repo.git("status", "--porcelain")) == (head, "")


def test_rewording_a_new_topic_file_rewords_its_description_and_link(repo):
    topic = "---\nname: Oven\ndescription: How the oven behaves\ntype: project\n---\nIt runs hot.\n"
    index = ".claude/memory/MEMORY.md"
    repo.commit(
        "2026-02-10", {index: "- [Oven](oven.md) - how it behaves\n", ".claude/memory/oven.md": topic}
    )
    repo.commit("2026-03-01", {".claude/memory/2026-03-01.md": f"- Decision: {RULE}\n"})
    (change,) = repo.json("dream")["changes"]
    repo.run("review", "--reword", change["id"], "Bills leave on the first weekday.")
    assert 'description: "Bills leave on the first weekday"' in repo.read(change["path"])
    assert "Mondays" not in repo.read(change["path"]) + repo.read(index)


def test_the_questions_show_a_revision_before_it_counts(repo, ids):
    typed = ["e", "Port: 465", "s", "y", "m", "notes.txt", "m", "#Billing", "e", "Bill on Mondays.", "y"]
    result = repo.run("review", stdin="\n".join(typed) + "\n")
    assert "+ - Port: 465" in result.stdout
    assert "no place in a markdown file" in result.stderr
    assert body(repo) == MEMORY + "* Bill on Mondays.\n"


def test_a_refused_file_is_left_alone_until_that_is_withdrawn(repo, ids):
    repo.run("cite", repo.top("prices in euros")["id"])
    repo.commit("2026-03-01")
    reviewed = repo.json("review", "--never", "./MEMORY.md", "--all")
    assert (reviewed["refused_files"], len(reviewed["refused"])) == (["MEMORY.md"], 2)
    assert "file, refused on 2026-03-01: MEMORY.md" in repo.run("refusals").stdout

    repo.commit("2026-03-05", {"memory/2026-03-05.md": "## Mailer\n- Port: 2525\n"})
    assert [change["op"] for change in repo.dream()] == ["promote"]
    assert repo.read("MEMORY.md") == MEMORY

    repo.run("refusals", "--withdraw", "MEMORY.md")
    assert "supersede" in next_dream(repo)


def test_nothing_is_promoted_from_a_refused_log(repo, ids):
    repo.run("review", stdin=f"s\ns\nf\n{LOG}\n")
    assert sorted(next_dream(repo)) == ["expire", "supersede"]


def test_the_questions_skip_the_rest_of_a_refused_file(repo, ids):
    assert "1 accepted, 2 refused" in repo.run("review", stdin="f\n\ny\n").stdout


def test_only_a_memory_file_can_be_refused(repo, ids):
    assert "no committed memory file" in repo.run("review", "--never", "MEMRY.md", exit_code=2).stderr


def test_a_refused_log_does_not_silence_the_same_line_in_another(repo, ids):
    repo.run("review", "--never", LOG)
    repo.commit("2026-03-01", {"memory/2026-02-27.md": f"## Decisions\n- {RULE}\n"})
    assert next_dream(repo)["promote"]["evidence"][0]["path"] == "memory/2026-02-27.md"


def test_a_refusal_knows_its_promotion_in_other_words_after_the_log_is_gone(repo):
    opening = "whenever the warehouse in Rotterdam is closed over a long public holiday weekend"
    ending = "parcels must always go by courier through the Antwerp depot with signed customs forms"
    repo.commit("2026-03-01", {"MEMORY.md": MEMORY, LOG: f"- Decision: {opening}, {ending}.\n"})
    repo.run("review", "--refuse", next_dream(repo)["promote"]["id"])
    repo.commit("2026-03-02", {LOG: None, "memory/2026-03-02.md": f"- Decision: {ending}.\n"})
    assert next_dream(repo) == {}

    repo.run("refusals", "--withdraw", repo.json("refusals")["refusals"][0]["id"])
    assert list(next_dream(repo)) == ["promote"]
