import pytest

from tests.scratch import set_day

MEMORY = (
    "# Memory\n\n## Mailer\n- Port: 25\n- Owner: Ines\n\n"
    "## Tasks\n- [x] Order desks, fixes #12 @noor\n- [ ] Book a room\n"
)
LOG = "## Mailer\n- Port: 587\n## Decisions\n- Invoices must always go out on Mondays.\n"


@pytest.fixture
def rotted(repo):
    repo.commit("2026-02-10", {"MEMORY.md": MEMORY})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": LOG})
    return repo


def waiting(repo):
    return {change["op"]: change["id"] for change in repo.json("dream", "--dry-run")["changes"]}


def test_the_branch_has_one_commit_for_each_kind_with_its_evidence(rotted):
    output = rotted.run("dream").stdout
    assert "- - Port: 25\n  + - Port: 587" in output
    assert "memgit review" in output
    assert rotted.git("rev-list", "--count", "main..memgit/dream") == "3\n"
    messages = rotted.git("log", "--format=%B", "main..memgit/dream")
    assert "evidence: memory/2026-03-01.md:2, MEMORY.md:4" in messages
    assert "#12" not in messages
    assert "@noor" not in messages


def test_the_same_input_gives_the_same_commit_and_a_dry_run_none(rotted):
    assert rotted.json("dream", "--dry-run")["commit"] is None
    assert "memgit/dream" not in rotted.git("branch")
    assert rotted.json("dream") == rotted.json("dream")


def test_the_limit_keeps_the_surest(rotted):
    everything = rotted.json("dream", "--dry-run")["changes"]
    limited = rotted.json("dream", "--limit", "1")
    assert limited["changes"] == [max(everything, key=lambda change: change["confidence"])]
    assert limited["has_more"]


def test_uncommitted_logs_are_named(rotted):
    rotted.write({"memory/2026-03-02.md": "- Lesson: never skip lunch on Fridays.\n"})
    result = rotted.run("dream")
    assert "memory/2026-03-02.md" in result.stderr
    assert "lunch" not in result.stdout


def test_a_persons_commit_on_the_branch_is_never_overwritten(rotted):
    rotted.run("dream")
    rotted.git("switch", "-q", "memgit/dream")
    theirs = rotted.commit("2026-03-01", {"notes.txt": "mine"})
    rotted.git("switch", "-q", "main")
    assert "git branch -m" in rotted.run("dream", exit_code=2).stderr
    assert rotted.git("rev-parse", "memgit/dream").strip() == theirs


def test_review_applies_remembers_and_leaves(rotted):
    rotted.run("dream")
    assert "1 accepted, 1 refused, 1 undecided" in rotted.run("review", stdin="y\nn\ns\n").stdout
    assert "Port: 587" in rotted.read("MEMORY.md")
    assert "Order desks" in rotted.read("MEMORY.md")
    assert rotted.git("status", "--porcelain") == ""
    assert list(waiting(rotted)) == ["promote"]
    assert "Order desks" in rotted.git("show", "memgit/dream:MEMORY.md")


def test_a_refusal_can_be_listed_and_taken_back(rotted):
    change = waiting(rotted)["expire"]
    rotted.run("review", "--refuse", change)
    assert "Order desks" in rotted.run("refusals").stdout
    rotted.run("refusals", "--withdraw", change)
    assert rotted.json("refusals") == {"refusals": []}
    assert waiting(rotted)["expire"] == change


def test_newer_evidence_lifts_a_refusal(rotted):
    rotted.run("review", "--refuse", waiting(rotted)["supersede"])
    assert "supersede" not in waiting(rotted)
    rotted.commit("2026-03-20", {"memory/2026-03-20.md": "## Mailer\n- Port: 587\n"})
    assert "supersede" in waiting(rotted)


def test_review_carries_the_dream_over_later_commits(rotted):
    rotted.run("dream")
    rotted.commit("2026-03-02", {"MEMORY.md": MEMORY.replace("## Mailer", "- Tea is at four.\n\n## Mailer")})
    rotted.run("review", "--all")
    assert "Tea is at four.\n\n## Mailer\n- Port: 587\n- Owner: Ines\n" in rotted.read("MEMORY.md")
    assert waiting(rotted) == {}
    assert "memgit/dream" not in rotted.git("branch")


def test_review_does_not_mix_with_uncommitted_edits(rotted):
    rotted.write({"MEMORY.md": MEMORY + "- Unsaved\n"})
    assert "MEMORY.md has uncommitted changes" in rotted.run("review", "--all", exit_code=2).stderr
    assert rotted.read("MEMORY.md") == MEMORY + "- Unsaved\n"


def test_restore_puts_an_entry_back_for_good(rotted):
    entry = rotted.top("order desks")["id"]
    rotted.run("cite", entry)
    rotted.commit("2026-03-01")
    rotted.dream()
    assert entry in rotted.run("restore", "--list").stdout
    rotted.run("restore", entry)
    assert "## Tasks\n- [x] Order desks, fixes #12 @noor\n- [ ] Book a room\n" in rotted.read("MEMORY.md")
    assert rotted.top("order desks")["citations"] == 1
    rotted.commit("2026-03-02")
    set_day("2026-03-30")
    assert "expire" not in waiting(rotted)
    assert "Nothing in the archive" in rotted.run("restore", entry, exit_code=2).stderr


def test_restoring_a_replaced_value_makes_it_the_answer_again(rotted):
    change = waiting(rotted)["supersede"]
    rotted.dream()
    rotted.run("restore", change)
    rotted.commit("2026-03-02")
    assert "## Mailer\n- Port: 25\n- Owner: Ines\n" in rotted.read("MEMORY.md")
    assert rotted.top("mailer port")["text"] == "Port: 25"
    assert list(waiting(rotted)) == ["count"]


def test_a_review_that_is_broken_off_says_that_nothing_was_applied(rotted):
    assert "nothing was applied" in rotted.run("review", stdin="y\n", exit_code=2).stderr
    assert rotted.read("MEMORY.md") == MEMORY


def test_review_applies_nothing_on_a_nearly_full_disk(rotted, monkeypatch):
    monkeypatch.setattr("memgit.dream.review._SPARE_BYTES", 1 << 60)
    assert "nearly full" in rotted.run("review", "--all", exit_code=3).stderr
    assert (rotted.read("MEMORY.md"), rotted.git("status", "--porcelain")) == (MEMORY, "")


def test_restore_writes_a_lost_file_and_its_headings_again(rotted):
    change = waiting(rotted)["expire"]
    rotted.dream()
    rotted.write({"MEMORY.md": None})
    rotted.run("restore", change)
    assert rotted.read("MEMORY.md") == "# Memory\n\n## Tasks\n\n- [x] Order desks, fixes #12 @noor\n"


def test_a_promotion_shows_the_heading_and_the_link_that_come_with_it(repo):
    index = "# Index\n\nKeep this file short.\n"
    repo.commit(
        "2026-03-01", {"MEMORY.md": index, "memory/2026-03-01.md": "- Rule: always oil the `belt-2` drive.\n"}
    )
    shown = repo.run("dream", "--dry-run").stdout
    assert "Also adds to memory/kept-notes.md: ## Rules" in shown
    assert "Also adds to MEMORY.md: - [Kept notes](memory/kept-notes.md)" in shown


def test_the_edited_line_is_not_called_evidence(repo):
    repo.commit("2026-03-01", {"MEMORY.md": "- Kilns cool overnight.\n" * 2})
    shown = repo.run("dream", "--dry-run").stdout
    assert "Evidence: MEMORY.md:1\n  At: MEMORY.md:2\n" in shown
