"""Which of an older and a newer entry recall gives first."""

import pytest


def first_of(repo, older, newer, query):
    """The older entry is cited, so that only its wording can put the newer one first."""
    repo.commit("2026-01-10", {"memory/2026-01-10.md": f"{older}\n"})
    repo.run("cite", repo.top(query)["id"])
    repo.commit("2026-03-01", {"memory/2026-01-12.md": f"{newer}\n"})
    return "older" if repo.top(query)["path"] == "memory/2026-01-10.md" else "newer"


def test_an_old_value_is_withheld_even_when_asked_for_by_name(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "## Mailer\n- Relay host: alder\n"})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Mailer\n- Relay host: birch\n"})
    assert repo.withheld("alder") == {"Relay host: alder": "superseded"}
    assert repo.top("alder")["text"] == "Relay host: birch"


@pytest.mark.parametrize(
    ("logged", "comes_first"),
    [
        ("After a long call about the mailer relay, Noor put us on Birch going forward", True),
        ("Alder kept bouncing, and the mailer got a new home at Birch", True),
        ("Looked at graphs of the mailer relay with Noor for most of the morning", False),
        ("We might move the mailer relay to Birch", False),
        ("The importer relay is now Birch", False),
    ],
)
def test_loosely_told_news_goes_before_the_old_fact_without_hiding_it(repo, logged, comes_first):
    repo.commit("2026-01-01", {"MEMORY.md": "- The mailer relay sits with Alder.\n"})
    repo.commit("2026-03-01", {"memory/2026-01-20.md": f"- {logged}\n"})
    assert [hit["path"] for hit in repo.hits("mailer relay")].index("MEMORY.md") == comes_first


def test_an_open_task_in_a_log_goes_stale(repo):
    repo.commit("2026-03-01", {"memory/2026-01-01.md": "- [ ] Renew the lease\n- [x] Signed the lease\n"})
    assert repo.withheld("lease") == {"[ ] Renew the lease": "stale"}


def test_of_two_values_that_may_both_hold_the_newer_comes_first(repo):
    logs = {
        "memory/2025-01-01.md": "- Noor speaks Dutch.\n",
        "memory/2025-01-03.md": "- Noor speaks Modern Standard Arabic.\n",
    }
    repo.commit("2026-03-01", logs)
    assert [hit["path"] for hit in repo.hits("what does Noor speak")] == sorted(logs, reverse=True)


@pytest.mark.parametrize(
    ("older", "newer", "query", "first"),
    [
        ("## Noor\n- Employer: Halden Labs", "- Noor quit Halden Labs for Ibis", "Noor's employer", "newer"),
        ("## Noor\n- Employer: Halden Labs", "## Noor\n- Company: Ibis", "Noor's employer", "newer"),
        ("- Noor lives in Ghent.", "- Noor's sister now lives in Leeds.", "where does Noor live", "older"),
        (
            "## Kiosk\n- Browser: Alder",
            "## Kiosk\n- [ ] Switch the browser to Birch",
            "kiosk browser",
            "older",
        ),
        (
            "- The kiln timeout is an hour.",
            "- Explained the kiln timeout to the new helper",
            "kiln timeout",
            "older",
        ),
        (
            "- The kiln timeout is an hour.",
            "- Noor picked a new kiln timeout of 90 minutes",
            "kiln timeout",
            "newer",
        ),
        (
            "- Kiln timeout: 35 minutes",
            "- Spent 10 minutes on the kiln timeout with the new helper",
            "kiln timeout",
            "older",
        ),
        ("## Noor\n- Employer: Halden Labs", "- Taro quit Halden Labs", "Noor's employer", "older"),
        (
            "- Ines looks after the Kiln.",
            "- Taro took over the Kiln from Ines.",
            "who looks after the Kiln",
            "newer",
        ),
        (
            "## Digest\n- Sent out daily at 07:30",
            "- Moved the digest to 09:15",
            "when is the digest sent",
            "newer",
        ),
        (
            "## Digest\n- Sent out daily at 07:30",
            "- Moved the digest to Birch",
            "when is the digest sent",
            "older",
        ),
        (
            "## Digest\n- Sent out daily at 07:30",
            "- Digest: no complaints",
            "when is the digest sent",
            "older",
        ),
        (
            "## Noor\n- Employer: Halden",
            "- Noor floated a new employer, then dropped it",
            "Noor's employer",
            "older",
        ),
    ],
)
def test_news_needs_the_same_subject_and_point_but_not_the_questions_words(repo, older, newer, query, first):
    assert first_of(repo, older, newer, query) == first


@pytest.mark.parametrize(
    ("newer", "first"),
    [
        ("Renewed the Ghent studio lease.", "newer"),
        ("At long last got the lease for Ghent renewed", "newer"),
        ("The Ghent lease business is finished", "newer"),
        ("Renewed the Leeds studio lease.", "older"),
        ("Swept the Ghent yard.", "older"),
        ("The Ghent lease is not finished", "older"),
        ("Reminded myself that I still have to renew the Ghent lease", "older"),
    ],
)
def test_a_task_told_in_prose_gives_way_to_its_report(repo, newer, first):
    task = "- Noor asked me to renew the Ghent studio lease."
    assert first_of(repo, task, f"- {newer}", "do I need to renew the Ghent studio lease?") == first


def test_a_logs_next_steps_go_stale_but_its_advice_does_not(repo):
    log = "- Need to warm the kiln slowly\n## Next steps\n- Service the kiln\n- Never leave the kiln open\n"
    repo.commit("2026-03-01", {"memory/2026-01-01.md": log})
    assert repo.withheld("kiln") == {"Service the kiln": "stale"}


@pytest.mark.parametrize(
    "logged",
    ["- Changed the kiln timeout to 45 minutes\n- Undid that.", "- Kiln timeout: 45 minutes (untried)"],
)
def test_a_value_that_is_not_surely_replaced_is_shown_after_the_later_line(repo, logged):
    repo.commit("2026-01-01", {"MEMORY.md": "- Kiln timeout: 35 minutes\n"})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": f"{logged}\n"})
    assert [hit["path"] for hit in repo.hits("kiln timeout")] == ["memory/2026-03-01.md", "MEMORY.md"]


def test_a_newer_label_on_another_thing_is_no_update(repo):
    hosts = "---\nname: Hosts\n---\nProduction runs on Alder.\n"
    repo.commit("2026-01-01", {"memory/hosts.md": hosts})
    repo.commit("2026-03-01", {"MEMORY.md": "- Email provider: Birch\n"})
    first = repo.top("where is production hosted?")
    assert (first["path"], first["updated_by"]) == ("memory/hosts.md", None)
