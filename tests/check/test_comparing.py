import pytest

OLD = "# Memory\n\n## Search\n- Embedding model: alpha-small\n"
NEW = "# Search\n\n- Embedding model: beta-large\n"


def test_two_values_of_one_day_contradict(repo, found):
    repo.commit("2026-03-01", {"MEMORY.md": OLD, "memory/search.md": NEW})
    first, second = found("contradiction")
    assert "memory/search.md:3" in first.message
    assert "MEMORY.md:4" in second.message
    assert not found("superseded")


@pytest.mark.parametrize(
    "newer",
    [
        {"memory/search.md": NEW},
        {"memory/2026-03-09.md": "- Switched the embedding model from alpha-small to beta-large.\n"},
    ],
)
def test_a_newer_value_supersedes(repo, found, newer):
    repo.commit("2026-03-01", {"MEMORY.md": OLD})
    repo.commit("2026-03-09", newer)
    (finding,) = found("superseded")
    assert (finding.path, finding.line) == ("MEMORY.md", 4)
    assert next(iter(newer)) in finding.message
    assert not found("contradiction")


def test_a_task_that_a_log_reports_done(repo, found):
    repo.commit("2026-03-01", {"MEMORY.md": "- [ ] Migrate the wiki to the new server\n"})
    repo.commit("2026-03-05", {"memory/2026-03-05.md": "- Migrated the wiki to the new server.\n"})
    assert "reported done" in found("superseded")[0].message


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": "## Mailer\n- Port: 25\n\n## Web\n- Port: 443\n"},
        {"MEMORY.md": "- Mailer\n  - Owner: Ines\n  - ~~Owner: Taro~~\n"},
        {"MEMORY.md": "## Identity\n- Name: Pip\n", "IDENTITY.md": "- **Name:**\n  _(pick one)_\n"},
        {"memory/scans.md": "## 2026-03-01 scan 1\nState: ok\n\n## 2026-03-01 scan 2\nState: bad\n"},
        {"MEMORY.md": OLD, "memory/search-report.md": NEW},
    ],
)
def test_values_that_can_both_hold(repo, files):
    repo.commit("2026-03-01", files)
    assert repo.json("check")["findings"] == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Harbor Desk has two boards.", "Auth removed from Harbor Desk"),
        ("Beta is the fallback for alpha.", "Fallback: alpha → beta → gamma"),
        ("Mail key: `conf/mail.json` (rotated in spring)", "Mail key: under `key` in `conf/mail.json`"),
    ],
)
def test_a_newer_entry_that_leaves_the_older_true(repo, found, older, newer):
    repo.commit("2026-03-01", {"MEMORY.md": f"- {older}\n"})
    repo.commit("2026-03-09", {"TOOLS.md": f"- {newer}\n"})
    assert not found("superseded")


FACT = "- Invoices go to the Porto office.\n"


def test_the_copy_is_reported_and_not_the_original(repo, found):
    repo.commit(
        "2026-03-01", {"MEMORY.md": FACT, "memory/billing.md": "* Invoices go to the **Porto** office\n"}
    )
    (finding,) = found("duplicate")
    assert (finding.path, "MEMORY.md:1" in finding.message) == ("memory/billing.md", True)


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": FACT, "memory/2026-03-01.md": FACT},
        {"AGENTS.md": FACT, "CLAUDE.md": FACT},
        {"memory/tasks/a.md": FACT, "memory/tasks/b.md": FACT},
        {"MEMORY.md": FACT, "memory/a.md": f"---\nname: a\ndescription: b\n---\n{FACT}"},
        {"MEMORY.md": f"## Clients\n### Acme\n{FACT}### Zenith\n{FACT}"},
        {"MEMORY.md": FACT + FACT.replace("Porto", "Lisbon").replace("Invoices", "Receipts")},
        dict.fromkeys(("memory/a.md", "memory/b.md"), "- [[billing]] - how Acme is billed each month\n"),
    ],
)
def test_repeats_by_design(repo, found, files):
    repo.commit("2026-03-01", files)
    assert not found("duplicate")
