import pytest

from tests.scratch import FAKE_TOKEN, set_day


def ops(changes):
    return [change["op"] for change in changes if change["op"] != "count"]


def body(repo, path="MEMORY.md"):
    return repo.read(path).rpartition("---\n")[2]


def filler(count, sections=True):
    names = [a + b + c for a in "bdfgklmn" for b in "aeiou" for c in ("ra", "ne", "ti", "so", "lu", "vy")]
    return "".join(
        (f"\n## Shelf {name}\n" if sections and n % 10 == 0 else "")
        + f"- The {name} jar sits by the {name[::-1]}.\n"
        for n, name in enumerate(names[:count])
    )


@pytest.mark.parametrize(
    ("before", "logged", "after"),
    [
        (
            "* **Port:** 25 (legacy) <!-- importance: 7 -->",
            "- Port: `587`",
            "* **Port:** 587 (legacy) <!-- importance: 7 -->",
        ),
        ("- **Port**: 25", "- Changed the port from 25 to 587", "- **Port**: 587"),
        ("- **端口：**25", "- 端口：587", "- **端口：**587"),
        (
            "| Setting | Value |\n|-|-|\n| Port | 25 |",
            "- Port: 587",
            "| Setting | Value |\n|-|-|\n| Port | 587 |",
        ),
        ("- Runtime: Node 18", "- Upgraded Node from 18 to 22", "- Runtime: Node 22"),
        (
            "- The queue is hosted on Fly.",
            "- Moved the queue from Fly to Hetzner.",
            "- The queue is hosted on Hetzner.",
        ),
        (
            "- The digest is on Friday at 15:00.",
            "- The digest is now on Monday at 09:00.",
            "- The digest is on Monday at 09:00.",
        ),
        ("- The owner is now Ines.", "- Owner: Taro", "- The owner is now Taro."),
        ("- Owner: Noor. Her deputy is Sam.", "- Owner: Ravi", "- Owner: Ravi. Her deputy is Sam."),
        ("- Port: `25` ^mail #ops", "- Changed the port to 587 and restarted.", "- Port: `587` ^mail #ops"),
        ("- Owner: [[Noor Haddad]]", "- Owner: [[Ravi Menon]]", "- Owner: [[Ravi Menon]]"),
        ("1. Retry limit: 1", "- Retry limit: 3", "1. Retry limit: 3"),
        ("- Port — 25", "- Port: ~~25~~ 587", "- Port — 587"),
        ("- Port: 25", "- Port: 587 (was 25)", "- Port: 587"),
        ("- Port: 25", "- Port: 587 (TLS), replacing 25", "- Port: 587"),
    ],
)
def test_supersede_changes_the_value_alone(repo, before, logged, after):
    repo.commit("2026-01-01", {"MEMORY.md": f"## Mailer\n{before}\n"})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": f"## Mailer\n{logged}\n"})
    changes = repo.dream()
    assert ops(changes) == ["supersede"]
    assert changes[0]["evidence"][0].items() >= {"path": "memory/2026-03-01.md", "line": 2}.items()
    assert body(repo) == f"## Mailer\n{after}\n"
    assert repo.dream() == []


def test_supersede_follows_a_chain_of_changes(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "## Mailer\n- Relay host: alder\n"})
    logs = {"memory/2026-02-01.md": "alder to birch", "memory/2026-03-01.md": "birch to cedar"}
    repo.commit("2026-03-01", {path: f"- Moved the relay host from {move}.\n" for path, move in logs.items()})
    repo.dream()
    assert body(repo) == "## Mailer\n- Relay host: cedar\n"
    assert repo.dream() == []


@pytest.mark.parametrize(
    ("older", "newer", "settled"),
    [
        ("- The lease was signed yesterday.\n" * 2, "", "- The lease was signed on 2025-12-31.\n"),
        ("- The retro is on Friday.\n", "- The retro is now on Monday.\n" * 2, "- The retro is on Monday.\n"),
        (
            "## Mailer\n- Port: 587\n",
            "## Mailer\n- Changed the port from 25 to 465\n- Port: 25\n",
            "## Mailer\n- Port: 25\n",
        ),
    ],
)
def test_copies_and_second_thoughts_settle_in_one_dream(repo, older, newer, settled):
    repo.commit("2026-01-01", {"MEMORY.md": older})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": newer})
    repo.dream()
    assert (body(repo), repo.dream()) == (settled, [])


@pytest.mark.parametrize(
    ("curated", "logged"),
    [
        ("- CSV export", "- Removed the CSV export."),
        ("- Changed the port from 25 to 465", "- Port: 587"),
        ("- Provider: Alder (run from Ghent, 8 GB)", "- Provider: Birch"),
        ("- Port: 25 (25 is the usual one)", "- Port: 587"),
    ],
)
def test_supersede_leaves_a_line_that_needs_more_than_a_new_value(repo, curated, logged):
    repo.commit("2026-01-01", {"MEMORY.md": f"## Mailer\n{curated}\n"})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": f"## Mailer\n{logged}\n"})
    assert "supersede" not in ops(repo.dream())


def test_a_new_value_reaches_the_index_and_the_description_and_can_be_restored(repo):
    topic = "---\nname: kiln\ndescription: how hot (1180 degrees)\n---\nThe kiln limit is 1180 degrees.\n"
    files = {
        ".claude/memory/MEMORY.md": "- [Kiln](kiln.md) — to 1180 degrees\n- [Oven](oven.md) — 1180 degrees\n",
        ".claude/memory/kiln.md": topic,
    }
    repo.commit("2026-01-01", files)
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "- The kiln limit is now 1240 degrees.\n"})
    changes = repo.dream()
    assert [repo.read(path).count("1240 degrees") for path in files] == [1, 2]
    assert repo.dream() == []
    repo.run("restore", *(change["id"] for change in changes))
    assert [repo.read(path).count("1180 degrees") for path in files] == [2, 2]
    assert repo.read(".claude/memory/kiln.md").count("description:") == 1


def test_a_value_that_a_chain_of_changes_returns_to_stays(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "- Timeout: 30s\n"})
    logs = {
        "memory/2026-02-01.md": "## Mailer\n- Raised the timeout to 90s\n",
        "memory/2026-03-01.md": "## Mailer\n- Timeout: 30s\n",
    }
    repo.commit("2026-03-01", logs)
    assert repo.dream() == []


def test_a_status_whose_new_value_is_itself_long_past_is_archived(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "## Current status\n- Mailer version: 1.2\n"})
    repo.commit("2026-06-01", {"memory/2026-02-01.md": "- Mailer version: 1.3\n"})
    assert [change["after"] for change in repo.dream()] == [None]
    assert repo.dream() == []


def test_a_value_that_replaces_one_of_two_copies_is_not_promoted_as_well(repo):
    repo.commit(
        "2026-02-01", {"MEMORY.md": "- The retro is on Monday.\n## Team\n- The retro is on Monday.\n"}
    )
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Decisions\n- The retro is on Friday.\n"})
    repo.dream()
    assert body(repo).count("Friday") == 1


def test_an_outdated_second_copy_goes(repo):
    repo.commit(
        "2026-01-01", {"MEMORY.md": "## Mailer\n- Port: 25\n", "memory/mailer.md": "- Port: 25\n- TLS: on\n"}
    )
    repo.commit("2026-03-01", {"MEMORY.md": "## Mailer\n- Port: 587\n"})
    assert ops(repo.dream()) == ["supersede"]
    assert repo.read("memory/mailer.md") == "- TLS: on\n"


def test_instructions_reports_and_pinned_entries_are_left_alone(repo):
    old = "## Mailer\n- Port: 25\n"
    repo.commit(
        "2026-01-01", {"AGENTS.md": old, "memory/audit-report.md": old + "- Port: 25\n", "MEMORY.md": old}
    )
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Mailer\n- Port: 587\n"})
    repo.run("pin", repo.json("recall", "mailer port 25")["withheld"][0]["id"])
    assert ops(repo.dream()) == []


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": "## Mailer\n- Restart it after deploys.\n## Importer\n- Restart it after deploys.\n"},
        {"MEMORY.md": "## Acme\n- Status: we wait for a reply\n## Halden\n- Status: we wait for a reply\n"},
        {"MEMORY.md": "1. Rinse the filter well\n2. Soak it in vinegar\n3. Rinse the filter well\n"},
        {
            "MEMORY.md": "- See memory/kiln.md\n- The kiln cools overnight.\n",
            "memory/kiln.md": "- The kiln cools overnight.\n",
        },
        {
            f"memory/{name}.md": "## Related\n- [[glazes]] - all the recipes we use\n"
            for name in ("kiln", "clay")
        },
        dict.fromkeys(("TOOLS.md", "memory/USER.md"), "## Talk\n- Main channel: Slack\n- Be brief.\n"),
    ],
    ids=["subjects", "fields", "steps", "index", "links", "core files"],
)
def test_repeats_that_serve_a_purpose_are_not_merged(repo, files):
    repo.commit("2026-03-01", files)
    assert repo.dream() == []


def test_merge_keeps_the_copy_that_is_always_loaded(repo):
    fact = "- The kiln cools overnight.\n"
    repo.commit("2026-03-01", {"MEMORY.md": fact * 3, "memory/yard.md": fact + "- Clay is in the shed.\n"})
    assert ops(repo.dream()) == ["merge", "merge"]
    assert (repo.read("MEMORY.md"), repo.read("memory/yard.md")) == (fact, "- Clay is in the shed.\n")


def test_a_task_expires_a_week_after_it_was_finished_not_written(repo):
    tasks = "- [ ] Order desks\n  - Ask for oak\n- [x] Move office\n  - [ ] Return keys\n"
    repo.commit("2026-02-01", {"memory/tasks.md": tasks})
    repo.commit("2026-03-01", {"memory/tasks.md": tasks.replace("[ ] Order", "[x] Order")})
    set_day("2026-03-08")
    assert repo.dream() == []
    set_day("2026-03-09")
    assert ops(repo.dream()) == ["expire"]
    assert repo.read("memory/tasks.md") == "- [x] Move office\n  - [ ] Return keys\n"


@pytest.mark.parametrize(
    ("logged", "expires"),
    [
        ("Glaze catalogue page is half done.", False),
        ('Worked on "Write the glaze catalogue page"; still open.', False),
        ("Wrote to the glaze supplier about a sample page.", True),
    ],
)
def test_an_old_task_stays_while_the_logs_speak_of_it(repo, logged, expires):
    repo.commit("2026-01-01", {"MEMORY.md": "## Tasks\n- [ ] Write the glaze catalogue page\n"})
    repo.commit("2026-04-01", {"memory/2026-04-01.md": f"- {logged}\n"})
    assert [change["op"] for change in repo.dream()] == ["expire"] * expires
    set_day("2026-06-01")
    assert [change["op"] for change in repo.dream()] == ["expire"] * (not expires)


@pytest.mark.parametrize(
    "files",
    [{"MEMORY.md": "- [ ] Eventually buy a second kiln\n"}, {"memory/goals.md": "- [ ] Learn raku\n"}],
)
def test_what_was_never_taken_on_is_not_abandoned(repo, files):
    repo.commit("2026-01-01", files)
    set_day("2026-12-01")
    assert repo.dream() == []


def test_a_value_for_the_next_hour_replaces_nothing(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "## Mailer\n- Port: 25\n"})
    repo.commit(
        "2026-01-09", {"memory/2026-01-09.md": "- Changed the mailer port to 587 for the next hour.\n"}
    )
    assert repo.dream() == []


def test_a_heading_and_its_short_form_are_one_subject(repo):
    repo.commit("2026-01-01", {"memory/hosts.md": "# Infrastructure\n- Staging host: elm.internal\n"})
    news = "## Infra\n- Switched the staging host from elm.internal to oak.internal.\n"
    repo.commit("2026-01-09", {"memory/2026-01-09.md": news})
    assert [change["after"] for change in repo.dream()] == ["- Staging host: oak.internal"]


def test_an_untouched_status_expires_but_rules_and_records_stay(repo):
    kept = {
        "memory/tasks.md": "- Never reorder this list.\n",
        "memory-bank/progress.md": "## What works\n- ✅ Importing prices\n",
    }
    repo.commit("2026-01-01", kept | {"MEMORY.md": "## Current status\n- The importer is half done.\n"})
    set_day("2026-03-01")
    assert repo.dream() == []
    set_day("2026-03-02")
    assert [(change["op"], change["path"]) for change in repo.dream()] == [("expire", "MEMORY.md")]


@pytest.mark.parametrize(
    "files",
    [
        {"memory/tasks.md": "- [x] Shoot the catalogue\n  - Proofs: https://example.com/proofs\n"},
        {"memory/kiln.md": "# Kiln\n\n## Stage 1\n- [x] Pour the base\n\n## Stage 2\n- Lay the bricks\n"},
    ],
)
def test_a_tick_with_results_or_in_a_plan_stays(repo, files):
    repo.commit("2026-01-01", files)
    set_day("2026-01-20")
    assert repo.dream() == []


def test_a_reference_file_keeps_its_record_of_what_was_done_or_switched_on(repo):
    tasks = "# Tools\n\n## TODO\n- [x] Enable the flue alarm\n"
    record = "\n### Recent completions\n- [x] Wire the second kiln\n"
    repo.commit("2026-01-01", {"TOOLS.md": f"{tasks}- [x] Sweep the yard\n{record}"})
    set_day("2026-01-20")
    assert ops(repo.dream()) == ["expire"]
    assert repo.read("TOOLS.md") == tasks + record


def test_many_finished_tasks_in_a_section_are_one_change(repo):
    repo.commit(
        "2026-01-01", {"memory/tasks.md": "## Done\n" + "".join(f"- [x] Paint room {n}\n" for n in range(6))}
    )
    set_day("2026-01-20")
    assert ops(repo.dream()) == ["expire"]
    assert repo.read("memory/tasks.md") == "## Done\n"


@pytest.fixture
def cited(repo):
    rules = "- Never prop the door open.\n- Noor prefers tea.\n- The alarm panel is by the stairs.\n"
    repo.commit(
        "2026-01-01", {"memory/shed.md": rules + filler(5, False), "MEMORY.md": "- The lift is slow.\n"}
    )
    return repo


def cite_alarm(repo, day, times):
    set_day(day)
    entry = repo.top("alarm panel")["id"]
    for _ in range(times):
        repo.run("cite", entry)
    repo.commit(day)


def test_prune_takes_three_a_night_and_never_a_rule(cited):
    cite_alarm(cited, "2026-03-01", 20)
    set_day("2026-04-20")
    assert (ops(cited.dream()), cited.dream()) == (["prune"] * 3, [])
    set_day("2026-04-21")
    assert ops(cited.dream()) == ["prune"] * 2
    assert body(cited, "memory/shed.md").count("\n") == 3
    assert cited.read("MEMORY.md") == "- The lift is slow.\n"


@pytest.mark.parametrize(("day", "times"), [("2026-03-01", 19), ("2026-04-01", 20)])
def test_prune_waits_until_tracking_has_had_its_chance(cited, day, times):
    cite_alarm(cited, day, times)
    set_day("2026-04-20")
    assert ops(cited.dream()) == []


@pytest.mark.parametrize("sections", [True, False])
def test_demote_brings_an_index_within_budget_and_loses_nothing(repo, sections):
    index = ".claude/memory/MEMORY.md"
    repo.commit(
        "2026-01-01", {index: f"# Memory\n{filler(210, sections)}\n## Corrections\n- Never mail HR.\n"}
    )
    repo.run("cite", repo.top("bara jar")["id"])
    repo.commit("2026-03-01")
    assert set(ops(repo.dream())) == {"demote"}
    assert body(repo, index).count("\n") <= 200
    assert "Never mail HR" in repo.read(index)
    assert "bara jar" in repo.read(index)
    assert sum(file.read_text().count(" jar ") for file in repo.root.glob(".claude/memory/*.md")) == 210
    moved = [
        repo.top(line[2:]) for line in filler(210, False).splitlines()[::10] if line not in repo.read(index)
    ]
    assert {hit["age_days"] for hit in moved} == {59}
    assert repo.dream() == []


@pytest.mark.parametrize(
    "section",
    [
        "## Core identity\n- Name: Wren\n- Role: studio assistant\n- Home: the shed\n",
        "## Billing\n- Ana: by the day\n- Ben: by the minute\n- Stunden sofort eintragen!\n",
        "## Spring range (2026-01-02)\n- Mugs: 40\n- Bowls: 12\n- Jugs: 6\n",
        "## Fair\n- Stand: 14\n- Hall: north\n- [ ] Pack the mugs\n",
    ],
)
def test_demote_leaves_what_works_only_while_it_is_loaded(repo, section):
    index = ".claude/memory/MEMORY.md"
    repo.commit("2026-01-01", {index: f"# Memory\n{section}"})
    repo.commit("2026-01-05", {index: f"# Memory\n{section}{filler(210, True)}"})
    assert set(ops(repo.dream())) == {"demote"}
    assert section in repo.read(index)


def test_demote_moves_nothing_that_would_leave_the_loaded_part_as_it_is(repo):
    rules = "".join(f"- Never fire shelf {n} alone.\n" for n in range(210))
    repo.commit("2026-01-01", {".claude/memory/MEMORY.md": f"# Memory\n## Rules\n{rules}{filler(20, True)}"})
    assert repo.dream() == []


def test_an_entry_with_a_secret_stays_with_a_warning(repo):
    repo.commit("2026-01-01", {"memory/tasks.md": f"- [x] Give the bot {FAKE_TOKEN}\n"})
    set_day("2026-02-01")
    result = repo.run("dream")
    assert "memory/tasks.md:1 holds what looks like a secret" in result.stderr
    assert "Nothing to change" in result.stdout
    assert FAKE_TOKEN not in result.output


def test_ignored_logs_reach_a_commit_only_if_the_config_allows(repo):
    log = {"memory/2026-03-01.md": "- Decision: invoices always go out on Mondays.\n"}
    repo.commit("2026-03-01", {".gitignore": "memory/\n", "MEMORY.md": "# Memory\n", **log})
    assert "promote_ignored" in repo.run("dream").stderr
    assert repo.dream() == []
    repo.commit("2026-03-01", {".memgit.yaml": "promote_ignored: true\n"})
    assert ops(repo.dream()) == ["promote"]
    assert "memory/" not in repo.git("ls-files")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", "## Goals for spring\n- [x] Open the shop\n"),
        ("memory/tasks.md", "# Tasks\n## Glaze trials\n- **Completed:** two rounds\n"),
        ("memory-bank/progress.md", "# Progress\n## Shop\n- ✅ Card payments\n- Refunds load slowly\n"),
        (
            "memory/kilns.md",
            "## Gas\n- Let it cool before you open it.\n## Wood\n- Let it cool before you open it.\n",
        ),
        ("MEMORY.md", "## 2026-01-01\n- The kiln is cold.\n- The kiln is cold.\n> It cracked yesterday.\n"),
        ("MEMORY.md", "- Tomorrow is another day.\n- Be kinder than you were yesterday.\n"),
        ("MEMORY.md", "- Make today what people will call for tomorrow.\n"),
    ],
)
def test_a_dream_leaves_records_notes_and_rules_of_two_subjects(repo, path, text):
    repo.commit("2026-01-01", {path: text})
    set_day("2026-06-01")
    assert repo.dream() == []


@pytest.mark.parametrize(
    ("logged", "mended"),
    [
        ("Noor dislikes long calls.", "Noor dislikes long calls."),
        ("Noor really can't stand long calls now.", "Noor can't stand long calls."),
        ("Noor no longer enjoys long calls.", "Noor no longer enjoys long calls."),
        ("Noor loves long calls.", None),
        ("Ravi hates long calls.", None),
        ("Noor hates long calls on Fridays.", None),
        ("Noor hates long calls when she is driving.", None),
        ("Noor doesn't hate long calls.", None),
        ("Maybe Noor hates long calls?", None),
        ("Noor's brother hates long calls.", None),
        ("Noor hates long calls.\n- Scratch that, wrong person.", None),
        ("Noor hates long calls.\n- Noor likes long calls.", None),
    ],
)
def test_a_liking_is_outdated_only_by_its_plain_opposite(repo, logged, mended):
    repo.commit("2026-01-01", {"USER.md": "- Noor enjoys long calls.\n"})
    repo.commit("2026-02-01", {"memory/2026-02-01.md": f"- {logged}\n"})
    if mended:
        assert repo.withheld("Noor long calls") == {"Noor enjoys long calls.": "superseded"}
    assert [change["after"] for change in repo.dream() if change["op"] == "supersede"] == [
        f"- {mended}"
    ] * bool(mended)
    assert not repo.dream()


@pytest.mark.parametrize(
    "heading", ["## Staging and production", "## Staging / Production", "## Staging Production"]
)
def test_two_things_under_one_heading_keep_their_values(repo, heading):
    first = f"{heading}\n- Staging queue host: mq-elm.lan\n"
    repo.commit("2026-01-01", {"MEMORY.md": first})
    repo.commit("2026-02-01", {"MEMORY.md": f"{first}- Production queue host: mq-oak.lan\n"})
    assert not repo.dream()
    repo.commit("2026-03-01", {"memory/2026-03-01.md": f"{heading}\n- Staging queue host: mq-ash.lan\n"})
    assert [change["after"] for change in repo.dream()] == ["- Staging queue host: mq-ash.lan"]
