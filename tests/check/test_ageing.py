import pytest

from tests.scratch import set_day


@pytest.mark.parametrize(
    ("path", "text", "days"),
    [
        ("MEMORY.md", "## Current status\n- The importer migration is in progress.", 30),
        ("MEMORY.md", "## Next steps\n1. Call the landlord", 30),
        ("MEMORY.md", "- [ ] Get the lease renewed", 30),
        ("memory/todo.md", "- Paint the shed", 30),
        ("memory-bank/activeContext.md", "We are rewriting the parser.", 30),
        ("MEMORY.md", "- The API runs on Python 3.11.", 180),
        ("MEMORY.md", "- Postgres version: 14", 180),
        ("MEMORY.md", "- The gateway is at v2.4.1", 180),
        ("MEMORY.md", "- The suite has 412 tests.", 180),
        ("MEMORY.md", "- We have 1,200 paying customers.", 180),
        ("MEMORY.md", "- 8 credits left", 180),
        ("MEMORY.md", "- The mobile app is currently in review.", 180),
        ("MEMORY.md", "## Mailer\n- **Status:** live", 180),
    ],
)
def test_stale_from_the_day_its_time_is_up(repo, found, path, text, days):
    repo.commit("2026-01-01", {path: text})
    last_good, first_stale = {30: ("01-30", "01-31"), 180: ("06-29", "06-30")}[days]
    set_day(f"2026-{last_good}")
    assert not found("stale")
    set_day(f"2026-{first_stale}")
    (finding,) = found("stale")
    assert f"{days} days" in finding.message


@pytest.mark.parametrize(
    "text",
    [
        "- The company was founded in Porto in 2019.",
        "- Ines prefers short answers and has 2 cats.",
        "- We released v1.0.0 with 40 tests.",
        "- Never start more than 3 servers.",
        "- The NAS is at 192.168.1.20, port 5000.",
        "- [x] Renew the lease",
        "- [ ] Renew the lease by 2028-05-01",
        "## Action items\n- Always vet a plugin first",
        "## Blockers\n- None yet.",
        "## Next steps\n- ~~Call the landlord~~",
        "## Interview protocol\n- [ ] Send a note of thanks",
        "## Release checklist\n- [ ] Tag the commit",
    ],
)
def test_what_does_not_go_stale(repo, found, text):
    repo.commit("2026-01-01", {"MEMORY.md": text, "AGENTS.md": "- [ ] Use Python 3.11\n"})
    repo.commit("2027-01-01", {"memory/2026-01-01.md": "- [ ] Call Taro\n"})
    assert not found("stale")


def test_reformatting_does_not_refresh_but_a_restatement_does(repo, found):
    repo.commit("2026-01-01", {"MEMORY.md": "## Status\n- The importer migration is in progress.\n"})
    repo.commit("2026-02-20", {"MEMORY.md": "## Status\n\n* The **importer** migration is in progress\n"})
    assert found("stale")
    repo.commit("2026-02-21", {"memory/2026-02-21.md": "- The importer migration is in progress.\n"})
    assert not found("stale")


@pytest.mark.parametrize(
    ("text", "is_due"),
    [
        ("- The grant report is due Mar 5.", True),
        ("- [ ] Renew the domain before 2026-03-08", True),
        ("- Ines flies to Lisbon on 7 March.", True),
        ("| Task | Due |\n|---|---|\n| Report | 2026-02-27 |", True),
        ("- The grant report is due Mar 10.", False),
        ("- The office opened on 2025-06-01.", False),
        ("- [x] Grant report due Mar 5", False),
        ("## Done\n- Grant report due Mar 5", False),
        ("- See https://example.com/due?on=2026-03-05", False),
    ],
)
def test_past_due(repo, found, text, is_due):
    repo.commit("2026-03-01", {"MEMORY.md": text, "memory/2026-03-01.md": "- Taxes are due Mar 5.\n"})
    set_day("2026-03-10")
    assert [f.path for f in found("past-due")] == ["MEMORY.md"] * is_due


def test_a_calendar_that_is_read_on_demand_may_go_by(repo, found):
    repo.commit("2026-03-01", {"memory/shifts.md": "| Day | Who |\n|---|---|\n| Mar 5 | Ines |\n"})
    set_day("2026-03-10")
    assert not found("past-due")


def test_relative_dates_count_in_curated_facts_only(repo, found):
    text = "- The lease was signed yesterday.\n"
    paths = ("MEMORY.md", "AGENTS.md", "memory/2026-03-01.md", "memory/drafts/post.md")
    repo.commit("2026-03-01", {**dict.fromkeys(paths, text), "USER.md": f"## 2026-02-10\n{text}"})
    (finding,) = found("relative-date")
    assert (finding.path, "2026-02-28" in finding.remedy) == ("MEMORY.md", True)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", "## 2026-01-01\n- [ ] Paint the shed"),
        ("MEMORY.md", "## Mailer\n- Status: `mailctl status`"),
        ("MEMORY.md", "## Current status\n- Repository: `shop/mailer`"),
        ("MEMORY.md", "- Use the 14 skills before asking."),
        ("MEMORY.md", '- New cards start as "In progress".'),
        ("memory/tasks.md", "# Tasks\nOlder ones are in the daily notes."),
        ("memory/kiln-spec.md", "- [ ] Paint the shed"),
        ("memory-bank/progress.md", "# Progress\n## Known limits\n- Large files load slowly"),
    ],
)
def test_records_and_notes_are_never_stale(repo, found, path, text):
    repo.commit("2026-01-01", {path: text})
    set_day("2027-01-01")
    assert not found("stale")
