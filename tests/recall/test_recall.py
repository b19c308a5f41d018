import json
import math

import pytest

from tests.scratch import FAKE_TOKEN, Scratch, set_day

MEMORY = """# Memory
## Mailer
- Port: 587
## Importer
- Port: 9100
- Batches are capped by `max_batch_rows` in `etl/RowLimiter.py`.
## Office
- The kiln cools overnight.
- Noor holds Belgian citizenship.
- La facturación se envía el último día.
- 周五下午整理仓库库存清单。
- 倉庫の鍵は受付にあります。
- Taro's birthday is 4 June.
- Parking permits renew in August.
"""


@pytest.fixture
def office(repo):
    repo.commit("2026-03-01", {"MEMORY.md": MEMORY})
    return repo


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("which port does the importer use?", "9100"),
        ("when is the kiln cooling", "overnight"),
        ("is Noor a citizen", "Belgian"),
        ("max_batch_rows", "capped"),
        ("when was Taro born?", "4 June"),
        ("row limiter", "capped"),
        ("facturacion", "último"),
        ("什么时候整理库存？", "周五"),
        ("倉庫の鍵はどこですか", "受付"),
        (
            "Hey, I'm drafting the quarterly letter for our landlord and finishing the budget spreadsheet, "
            "but before I send anything, when do the parking permits renew? Thanks a lot.",
            "August",
        ),
    ],
)
def test_a_question_finds_its_entry(office, query, expected):
    assert expected in office.top(query)["text"]


@pytest.mark.parametrize(
    "query",
    [
        "best port wine for a winter dessert",
        "仓库的保险何时到期",
        "the",
        "?!",
        "THİS WEEK",
        "in aprıl 2026",
        'a" OR * NEAR(',
        "'; DROP TABLE terms",
    ],
)
def test_no_answer_is_an_answer(office, query):
    assert office.hits(query) == []
    assert "no confident answer" in office.run("recall", query).stdout


def test_the_score_is_relevance_times_decay_times_boost(office):
    for _ in range(3):
        office.run("cite", office.top("kiln")["id"])
    set_day("2026-03-31")
    hit = office.top("kiln")
    assert hit["decay"] == pytest.approx(0.8 + 0.2 * math.exp(-0.02 * 30))
    assert hit["boost"] == pytest.approx(1 + 0.15 * math.log(4))
    assert hit["score"] == pytest.approx(hit["relevance"] * hit["decay"] * hit["boost"])


def test_each_reason_for_withholding(repo):
    old = (
        "## Mailer\n- Port: 25\n- The mailer port is checked by the firewall.\n- [ ] Close the mailer port\n"
    )
    repo.commit(
        "2026-01-01", {"MEMORY.md": old, "memory/net.md": "- The mailer port is checked by the firewall\n"}
    )
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Mailer\n- Port: 587\n"})
    assert sorted(repo.withheld("mailer port").values()) == ["duplicate", "stale", "superseded"]
    assert set(repo.withheld("firewall vendor contract renewal").values()) == {"weak"}
    plain = repo.run("recall", "mailer port").stdout
    assert "Mailer › Port: 587 (memory/2026-03-01.md:2, today)" in plain
    assert "Port: 25" not in plain
    assert "Withheld (superseded" in repo.run("recall", "mailer port", "--all").stdout


def test_a_much_used_name_still_decides_whose_entry_comes_first(repo):
    chatter = "".join(f"- Lunch with Noor at table {n}\n" for n in range(6))
    notes = "- Taro's key code is 4471.\n- The code that Noor types at the door is 9020.\n"
    repo.commit("2026-03-01", {"MEMORY.md": notes, "memory/2026-02-01.md": chatter})
    assert "9020" in repo.top("what is Noor's key code")["text"]


def test_a_word_itself_outranks_its_synonym(repo):
    repo.commit("2026-03-01", {"MEMORY.md": "- The vendor closes in May.\n- The supplier closes in June.\n"})
    assert [hit["line"] for hit in repo.hits("supplier")] == [2, 1]


def test_a_pinned_task_does_not_decay(repo):
    repo.commit("2026-01-01", {"memory/tasks.md": "- [ ] Renew the lease\n"})
    entry = repo.top("lease")["id"]
    repo.run("pin", entry)
    set_day("2026-06-01")
    assert repo.top("lease")["decay"] == 1
    repo.run("pin", "--undo", entry)
    assert repo.hits("lease") == []


def test_a_date_in_the_question_picks_the_log(repo):
    repo.commit(
        "2026-03-01", {f"memory/2026-{m}-10.md": f"- Fired the kiln with {m} pots\n" for m in ("01", "02")}
    )
    for query in ("kiln fired in January", "kiln on 10 Jan 2026", "kiln 2026-01-10"):
        assert repo.top(query)["path"] == "memory/2026-01-10.md"


def test_an_answer_in_a_conversation_is_found_through_its_question(repo):
    turns = ["Hi!", "Hello!", "Where did you buy the kiln?", "From Halden, last week.", "Nice.", "Yes."]
    log = "".join(f"- {('Ines', 'Taro')[n % 2]}: {turn}\n" for n, turn in enumerate(turns))
    repo.commit("2026-03-01", {"memory/2026-03-01.md": log})
    assert "Halden" in repo.top("where did Taro buy the kiln")["text"]


def test_queries_from_stdin_get_one_line_each(office):
    lines = office.run("recall", "-", "--json", "-k", "1", stdin="kiln\n\nport\n").stdout.splitlines()
    assert [len(json.loads(line)["hits"]) for line in lines] == [1, 0, 1]


def test_secrets_and_escape_codes_never_come_out(repo):
    repo.commit(
        "2026-03-01", {"MEMORY.md": f"## Key {FAKE_TOKEN}\n- The deploy token is {FAKE_TOKEN} \x1b[2J\n"}
    )
    output = repo.run("recall", "deploy token").output + repo.run("why", repo.top("deploy")["id"]).output
    assert "[secret]" in output
    assert FAKE_TOKEN not in output
    assert "\x1b" not in output
    assert all(FAKE_TOKEN[4:].encode() not in f.read_bytes() for f in repo.root.glob(".git/memgit/cache/*"))


def test_ignored_logs_are_recalled(repo):
    repo.commit(
        "2026-03-01", {".gitignore": "memory/\n", "memory/2026-03-01.md": "- The kiln cools overnight.\n"}
    )
    assert repo.top("kiln")["kind"] == "log"


def test_recall_works_before_the_first_commit(repo):
    repo.write({"MEMORY.md": MEMORY})
    assert repo.top("kiln")["age_days"] == 0
    assert "no commits yet" in repo.run("dream", exit_code=2).stderr


def test_without_a_repository_or_memory_the_message_says_what_to_do(repo, tmp_path):
    assert "git init" in Scratch(tmp_path).run("recall", "kiln", exit_code=2).stderr
    repo.commit("2026-03-01", {"README.md": "Hello"})
    for command in (["recall", "kiln"], ["dream"]):
        assert "Found no memory files" in repo.run(*command, exit_code=2).stderr


def test_why_gives_history_and_factors(office):
    commit = office.git("rev-parse", "HEAD").strip()
    entry = office.top("kiln")["id"]
    set_day("2026-03-11")
    office.run("cite", entry)
    explained = office.json("why", entry, "--query", "kiln")
    assert explained["history"] == [
        {"day": "2026-03-01", "what": "written", "commit": commit},
        {"day": "2026-03-11", "what": "last cited", "commit": None},
    ]
    assert explained["score"] == pytest.approx(office.top("kiln")["score"])
    assert "10 days old" in office.run("why", f"[{entry}]").stdout


def test_remember_adds_a_line_that_the_dream_promotes(office):
    office.write({"memory/2026-03-01.md": b"## Mailer\r\n- Restarted it"})
    office.run("remember", "The ferry\nleaves from pier four")
    log = office.read("memory/2026-03-01.md")
    assert log.startswith("## Mailer\r\n- Restarted it\r\n")
    assert log.endswith("it\r\n\r\n## Notes\r\n\r\n- Remember: The ferry leaves from pier four\r\n")
    assert "secret" in office.run("remember", f"Use {FAKE_TOKEN}", exit_code=2).stderr
    office.commit("2026-03-01")
    office.dream()
    assert "pier four" in office.read("MEMORY.md")


def test_an_import_does_not_make_curated_memory_newer_than_its_logs(repo):
    repo.commit(
        "2026-03-01",
        {"MEMORY.md": "## Mailer\n- Port: 25\n", "memory/2026-02-10.md": "## Mailer\n- Port: 587\n"},
    )
    assert [hit["text"] for hit in repo.hits("mailer port")] == ["Port: 25", "Port: 587"]
    assert [finding["rule"] for finding in repo.json("check")["findings"]] == ["contradiction"]
    assert repo.dream() == []
    repo.run("confirm", repo.top("mailer port")["id"])
    assert repo.withheld("mailer port") == {"Port: 587": "superseded"}


@pytest.mark.parametrize(
    "line",
    [
        "[ ] Renew the kiln permit before 2027-06-01",
        "Never fire the kiln on Fridays.",
        "Noor is allergic to kiln dust.",
    ],
)
def test_what_is_not_due_yet_or_lasts_neither_goes_stale_nor_expires(repo, line):
    repo.commit("2026-01-01", {"MEMORY.md": f"## Current status\n- {line}\n"})
    set_day("2026-05-01")
    assert (repo.top("kiln")["text"], repo.dream()) == (line, [])


def test_memgits_own_instructions_are_no_hits_but_a_line_added_to_them_is(repo):
    repo.commit("2026-03-01", {"AGENTS.md": "# Rules\n"})
    repo.run("init", "--agent", "codex")
    repo.write({"AGENTS.md": repo.read("AGENTS.md") + "- Verify an old glaze on a test tile.\n"})
    assert [hit["text"] for hit in repo.hits("verify old")] == ["Verify an old glaze on a test tile."]
