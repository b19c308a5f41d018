import json

import pytest

from tests.scratch import FAKE_TOKEN, set_day

LOG = "memory/2026-03-01.md"
LESSON = "- Lesson: the kiln cracks thin tiles above 1100 degrees.\n"
TOPIC = "---\nname: {0}\ndescription: about {0}\nmetadata:\n  type: project\n---\n{1}\n"


def promoted(repo, files=None, *args):
    """The promotions of a merged dream, after which the next one must have nothing to do."""
    repo.commit("2026-03-01", files)
    changes = repo.dream(*args)
    assert repo.dream() == []
    return [(change["path"], change["after"]) for change in changes if change["op"] == "promote"]


def body(repo, path):
    text = repo.read(path)
    return text.split("\n---\n", 1)[1] if text.startswith("---") else text


def test_with_no_index_one_is_made(repo):
    promoted(repo, {LOG: LESSON + "- Decision: we ship on Thursdays from Porto.\n"})
    assert body(repo, "MEMORY.md") == (
        "# Memory\n\n## Decisions\n\n- We ship on Thursdays from Porto.\n\n"
        "## Lessons\n\n- The kiln cracks thin tiles above 1100 degrees.\n"
    )


def test_an_index_that_the_owner_deleted_is_not_made_again(repo):
    repo.commit("2026-02-01", {"MEMORY.md": "- Noor runs the shop.\n"})
    repo.git("rm", "-q", "MEMORY.md")
    repo.commit("2026-02-02")
    assert [path for path, _ in promoted(repo, {LOG: LESSON})] == ["memory/kept-notes.md"]


def test_a_section_on_the_subject_beats_one_for_the_kind(repo):
    memory = "# Memory\n\n## Kiln\n* The kiln is electric.\n\n## Lessons\n1. Wet clay sags.\n"
    log = LESSON + "- Lesson: the courier skips unnumbered doors.\n- Lesson: the scale resets to ounces.\n"
    promoted(repo, {"MEMORY.md": memory, LOG: log})
    lines = body(repo, "MEMORY.md").splitlines()
    assert lines[4] == "* Lesson: the kiln cracks thin tiles above 1100 degrees."
    assert [line[:6] for line in lines[-2:]] == ["2. The", "3. The"]


def test_a_topic_file_takes_what_is_about_it(repo):
    files = {"MEMORY.md": "# Memory\n\n## People\n- Noor runs the shop.\n", LOG: LESSON}
    files["memory/kiln.md"] = "# Kiln\n\n- It holds forty tiles.\n"
    assert [path for path, _ in promoted(repo, files)] == ["memory/kiln.md"]


@pytest.mark.parametrize(
    "elsewhere",
    [
        {"memory/drafts/kiln.md": "# Kiln\n\n- The kiln is a marvel.\n"},
        {"memory/tasks.md": "# Kiln\n\n- [ ] Clean the kiln\n"},
        {"memory/kiln.md": "# Kiln\n\nOur kiln.\n\n## Parts\n\n| a | b |\n|---|---|\n| lid | 1 |\n"},
        {"AGENTS.md": "# Kiln\n\n- Mind the kiln.\n"},
        {"USER.md": "# User\n\n## Current status\n- The kiln is hot.\n"},
        {"USER.md": "# User\n\n## Shipping rules\n- Pack in straw.\n"},
    ],
)
def test_drafts_tasks_instructions_and_other_subjects_take_nothing(repo, elsewhere):
    assert [path for path, _ in promoted(repo, {LOG: LESSON, **elsewhere})] == ["MEMORY.md"]


def test_a_new_heading_is_in_the_file_s_language(repo):
    memory = "# 记忆\n\n## 用户\n- 用户在上海的工作室。\n"
    promoted(repo, {"MEMORY.md": memory, LOG: "- 教训：釉料超过12毫米会开裂。\n"})
    assert body(repo, "MEMORY.md") == memory + "\n## 经验教训\n- 釉料超过12毫米会开裂。\n"


def test_addresses_do_not_tell_the_language(repo):
    links = "".join(f"- {name}: https://{name}.example.com/es/\n" for name in ("shop", "depot", "bank"))
    promoted(repo, {"MEMORY.md": f"# Memory\n\n## Sites\n{links}", LOG: LESSON})
    assert "\n## Lessons\n" in repo.read("MEMORY.md")


def test_a_flat_list_stays_flat_and_keeps_its_line_ends(repo):
    promoted(repo, {"MEMORY.md": "# Memory\r\n\r\n- Noor runs the shop.\r\n", LOG: LESSON})
    assert repo.read("MEMORY.md").endswith("- Noor runs the shop.\r\n" + LESSON.replace("\n", "\r\n"))


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (
            "## 2. Glaze mixer fix (14:05) — DONE\n- Rule: it must rest 60 minutes.",
            "- **Glaze mixer**: It must rest 60 minutes.",
        ),
        ("## 14:05 Lisbon - Wheel\n- Never oil the belt.", "- **Wheel**: Never oil the belt."),
        ("## Worth remembering\n- Never oil the belt.", "- Never oil the belt."),
        ("## Session: 10:14 PM - 11:27 PM Lisbon (late)\n- Never oil the belt.", "- Never oil the belt."),
        (
            "- Decision: always glaze the mugs by dipping\n- **Why**: spraying wastes half",
            "- Always glaze the mugs by dipping\n  - **Why**: spraying wastes half",
        ),
        (
            f"- Decision: always glaze the mugs by dipping\n- Why: {FAKE_TOKEN} leaked",
            "- Always glaze the mugs by dipping",
        ),
        ("## Wheel\n### Lessons learned\n- Never oil the belt.", "- **Wheel**: Never oil the belt."),
        ("## Urgent fixes\n### Lessons\n- Never oil the belt.", "- Never oil the belt."),
        ("## 紧急问题\n- 教训：釉料超过12毫米会开裂。", "- 釉料超过12毫米会开裂。"),
        ("## Morning session\n- [09:10] ✅ Never oil the belt.", "- Never oil the belt."),
        ("## Wheel\n- Rule: never pay Ibis late.", "- Never pay Ibis late."),
        (
            "- Lesson: the fuse failed yesterday, as it is too small.",
            "- The fuse failed on 2026-02-28, as it is too small.",
        ),
        (
            "- Rule: before the firing, always:\n    - vent\n    - log it",
            "- Before the firing, always:\n  - vent\n  - log it",
        ),
        ("## Wheel\n- Preference: no emoji in any message", "- No emoji in any message"),
        ("- Rule: pnpm is our only installer.", "- Rule: pnpm is our only installer."),
        ("- Remember: the gate might stick in frost", "- The gate might stick in frost"),
    ],
)
def test_an_entry_is_worded_to_stand_alone(repo, log, expected):
    assert promoted(repo, {LOG: log + "\n"}) == [("MEMORY.md", expected)]


def test_what_cannot_stand_alone_stays_in_its_log(repo):
    assert promoted(repo, {LOG: "## Lessons\n- It must never be used without the other one.\n"}) == []


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("always sieve the glaze before dipping", "before dipping, sieve the glaze", 1),
        ("sieve the glaze before dipping", "the glaze must be sieved before any dipping, or it lumps", 1),
        ("use straw, not foam, for Ibis parcels", "for Ibis parcels use straw instead of foam", 1),
        ("all Oslo invoices need two signatures", "two signatures go on Turin invoices", 2),
        ("back up the staging ledger before each import", "back up the live ledger before each import", 2),
    ],
)
def test_one_thing_is_promoted_once(repo, first, second, count):
    files = {"memory/2026-02-20.md": f"- Lesson: {first}\n", LOG: f"- Lesson: {second}\n"}
    assert len(promoted(repo, files)) == count


@pytest.mark.parametrize("path", ["MEMORY.md", "AGENTS.md"])
def test_what_memory_says_in_other_words_is_not_promoted(repo, path):
    assert promoted(repo, {path: "## Kiln\n- Above 1100 degrees, thin tiles crack.\n", LOG: LESSON}) == []


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("Always fire on Sundays.", "Never fire on Sundays."),
        ("The kiln limit is 1100.", "The kiln limit is now 1200."),
    ],
)
def test_only_the_newer_of_two_that_disagree_is_promoted(repo, older, newer):
    files = {"memory/2026-02-01.md": f"- Rule: {older}\n", LOG: f"- Rule: {newer}\n"}
    assert promoted(repo, files) == [("MEMORY.md", f"- {newer}")]


def test_a_new_value_is_written_in_place_and_not_also_promoted(repo):
    repo.commit("2026-01-10", {"MEMORY.md": "# Memory\n\n## Shop\n- **Default courier:** Ibis\n"})
    assert promoted(repo, {LOG: "- Decision: switched the default courier from Ibis to Tern.\n"}) == []
    assert repo.read("MEMORY.md").count("Tern") == 1


def test_a_deleted_entry_comes_back_only_with_newer_evidence(repo):
    log = "## Wheel\n- Rule: never oil the belt by hand.\n"
    promoted(
        repo,
        {"memory/2026-02-01.md": log, "memory/2026-02-02.md": "- Rule: the belt is never oiled by hand.\n"},
    )
    repo.commit("2026-03-02", {"MEMORY.md": "# Memory\n"})
    assert repo.dream() == []
    repo.commit("2026-03-05", {"memory/2026-03-05.md": log})
    assert [change["op"] for change in repo.dream()] == ["promote"]


def test_a_promoted_entry_that_was_reworded_is_not_promoted_again(repo):
    promoted(repo, {LOG: LESSON})
    repo.commit("2026-03-02", {"MEMORY.md": "# Memory\n\n- Mind the heat with delicate pieces.\n"})
    assert repo.dream() == []


def test_a_refusal_covers_other_wordings(repo):
    repo.commit("2026-03-01", {LOG: LESSON + "- Lesson: above 1100 degrees the kiln cracks thin tiles\n"})
    (change,) = repo.json("dream")["changes"]
    repo.run("review", "--refuse", change["id"])
    assert repo.json("dream", "--dry-run")["changes"] == []


def test_a_cited_line_is_promoted_with_its_count_but_a_cited_reading_is_not(repo):
    repo.commit(
        "2026-03-01", {LOG: "- The spare fuse is behind the blue cabinet.\n- Checked the disk: 41%\n"}
    )
    assert repo.dream() == []
    repo.run("cite", repo.top("spare fuse")["id"], repo.top("disk")["id"])
    assert promoted(repo) == [("MEMORY.md", "- The spare fuse is behind the blue cabinet.")]
    assert repo.top("spare fuse")["citations"] == 1


@pytest.mark.parametrize(
    ("log", "is_promoted"),
    [
        ("- [x] Send Ibis the revised quote", False),
        ("## Done\n- Finally sent Ibis the revised quote.", False),
        ("- The revised quote for Ibis: not started", False),
        ("## Done\n- Every revised quote for Ibis is filed in `quotes/ibis`", True),
    ],
)
def test_a_cited_chore_stays_in_its_log(repo, log, is_promoted):
    repo.commit("2026-03-01", {LOG: f"{log}\n"})
    for _ in range(3):
        repo.run("cite", repo.top("Ibis quote")["id"])
    assert bool(promoted(repo)) == is_promoted


def test_a_remembered_line_is_promoted(repo):
    repo.commit("2026-03-01", {"MEMORY.md": "# Memory\n"})
    repo.run("remember", "Noor has the van on Mondays")
    assert promoted(repo) == [("MEMORY.md", "- Noor has the van on Mondays")]


def test_a_statement_says_who_spoke_and_leaves_the_inbox(repo):
    event = {"format": 1, "type": "statement", "at": "2026-03-01T09:00:00+00:00", "text": "I prefer grams."}
    files = {
        "MEMORY.md": "# Memory\n\n## Preferences\n- Short answers\n",
        ".memgit/inbox/a.json": json.dumps(event),
    }
    assert promoted(repo, files) == [("MEMORY.md", '- The user said: "I prefer grams."')]
    assert not (repo.root / ".memgit/inbox/a.json").exists()


def test_a_wording_with_a_secret_does_not_silence_one_without(repo):
    log = f"- Rule: always sign the tags with the key {FAKE_TOKEN}\n- Rule: sign the tags with the key\n"
    ((_, after),) = promoted(repo, {LOG: log})
    assert FAKE_TOKEN not in after


def test_claude_code_gets_a_topic_file_and_an_index_line(repo):
    files = {
        ".claude/memory/MEMORY.md": "- [Van](van.md) — who drives\n",
        ".claude/memory/van.md": TOPIC.format("Van", "Noor drives the van."),
        ".claude/memory/2026-03-01.md": LESSON + "- Rule: never park the van on the ramp.\n",
    }
    path = ".claude/memory/feedback_kiln_cracks_thin_tiles.md"
    assert sorted(promoted(repo, files)) == [
        (path, "The kiln cracks thin tiles above 1100 degrees."),
        (".claude/memory/van.md", "Never park the van on the ramp."),
    ]
    assert "metadata:\n  type: feedback\n" in repo.read(path)
    assert repo.read(".claude/memory/MEMORY.md").splitlines()[1:] == [
        "- [The kiln cracks thin tiles](feedback_kiln_cracks_thin_tiles.md) — "
        "The kiln cracks thin tiles above 1100 degrees"
    ]


def test_a_memory_bank_uses_its_own_files(repo):
    files = {
        "memory-bank/systemPatterns.md": "# Patterns\n\n## Layers\n- Three.\n",
        "memory-bank/log/2026-03-01.md": LESSON,
    }
    assert [path for path, _ in promoted(repo, files)] == ["memory-bank/systemPatterns.md"]


def test_each_agent_keeps_its_own(repo):
    files = {f".claude/agent-memory/{name}/MEMORY.md": "# Memory\n" for name in ("clerk", "potter")}
    ((path, _),) = promoted(repo, files | {".claude/agent-memory/potter/2026-03-01.md": LESSON})
    assert path.startswith(".claude/agent-memory/potter/")


def test_a_full_index_gets_only_a_link(repo):
    memory = "# Memory\n\n## Lessons\n" + "".join(f"- Shelf {n} holds batch {n}.\n" for n in range(30))
    config = f"budgets:\n  MEMORY.md: {{characters: {len(memory) + 100}}}\n"
    log = LESSON + "- Rule: never park the van on the ramp.\n"
    paths = {path for path, _ in promoted(repo, {"MEMORY.md": memory, ".memgit.yaml": config, LOG: log})}
    assert paths == {"memory/kept-notes.md"}
    assert repo.read("MEMORY.md").count("(memory/kept-notes.md)") == 1
    assert len(repo.read("MEMORY.md")) <= len(memory) + 100


def test_a_full_claude_index_stays_within_its_lines(repo):
    index = "".join(f"- Shelf {n} holds batch {n}.\n" for n in range(200))
    files = {".claude/memory/MEMORY.md": index, ".claude/memory/2026-03-01.md": LESSON}
    assert [path for path, _ in promoted(repo, files)] == [".claude/memory/kept-notes.md"]
    assert repo.read(".claude/memory/MEMORY.md") == index


def test_an_ignored_index_is_not_written(repo):
    assert [path for path, _ in promoted(repo, {".gitignore": "MEMORY.md\n", LOG: LESSON})] == [
        "memory/kept-notes.md"
    ]


RULES = [
    "stack the wet moulds",
    "park the van on the ramp",
    "oil the belt by hand",
    "refund the deposit in cash",
    "mix the glazes indoors",
    "lend the spare key",
    "ship on Saturdays",
]
RULES_LOG = "".join(f"- Never {rule}.\n" for rule in RULES)


def test_rules_promote_five_a_night_unless_a_limit_is_given(repo):
    repo.commit("2026-03-01", {LOG: RULES_LOG})
    assert len(repo.json("dream", "--dry-run", "--limit", "20")["changes"]) == 7
    assert repo.json("dream", "--dry-run")["has_more"]
    assert [len(repo.dream()) for _ in range(3)] == [5, 2, 0]


def test_old_logs_wait_for_a_limit_unless_the_owner_asked(repo):
    old = "- Rule: never stack the wet moulds.\n- Remember: Noor has the van on Mondays\n"
    repo.commit("2026-03-01", {"memory/2025-11-01.md": old, LOG: LESSON})
    set_day("2026-09-01")
    assert [change["after"][:10] for change in repo.dream()] == ["- Noor has", "- The kiln"]
    assert [change["after"] for change in repo.dream("--limit", "5")] == ["- Never stack the wet moulds."]


@pytest.mark.parametrize(
    "log",
    [
        "## Lessons\nUneventful shift; nothing worth noting about the kiln.",
        "## Learnings\nNo incidents were recorded overnight.",
        "## 教训\n- 一切正常，窑炉运行平稳",
        "- Lesson: the backup has passed six nights in a row.",
        "- Lesson: the wheel is idle for the 4th day.",
        "- Rule: never open the \x1b[31mkiln\x1b[0m door early.",
        "- Rule: never open the [31mkiln[0m door early.",
        "- Lesson: the shelves sag — need thicker boards on each level",
        "- Rule: always mix by hand until the mixer is fixed.",
        "- Decision: go with option B for the shop sign.",
        "- Lesson: this approach suits thin tiles.",
        "## Cron job: nightly sweep\n### Rules\n- Never report an empty shelf twice.",
        "- [cron:sweep] Always list the empty shelves first.",
        "- Scheduler: Never resend old warnings about the kiln.",
        "## Article on glazes\n### Takeaways\n- Always sieve a glaze twice.",
        "> Never trust a cold kiln.",
        "## Lessons\nAnother quiet day at the wheel.",
        "## Lessons\n- The oven is idle for the seventh day.",
        "- User: You are a clerk in a pottery. Always reply in JSON.",
        "## Learnings\n- The kiln is stable and the backups are healthy.",
        "## Lessons\n- The shelves are at 81% of their load.",
        "- Ana prefers the gas kiln — switch back when its burner is mended",
        "## Fan\n- Always starts at full speed after a reset",
        "- Do not restart the Kestrel kiln for the next hour, a firing is on.",
        "- Never open the Kestrel kiln over the coming 2 days.",
        "- Rule: leave the Kestrel kiln shut for the rest of the week.",
        "- Don't load the Kestrel kiln for another 30 minutes.",
        "- Do not load the Kestrel kiln until 15:00.",
        "- Do not load the Kestrel kiln until Friday.",
        "- Noor prefers the blue one",
        "- Noor prefers the second option.",
        "- Lesson: the Kestrel kiln has gone 12 days without a crack.",
        "- Avoid the Kestrel kiln for a few days; it smells.",
    ],
)
def test_what_is_passing_or_not_the_owner_s_stays_in_its_log(repo, log):
    assert promoted(repo, {LOG: f"{log}\n"}) == []


@pytest.mark.parametrize(
    "rule",
    [
        "Do not open the Kestrel kiln for 12 hours after a firing.",
        "Always relight the Kestrel pilot after 30 days without a firing.",
        "Never ring the Kestrel depot until 9:00.",
        "Always wedge the Kestrel clay for the next day.",
        "Do not load the Kestrel kiln until the shelves are dry.",
    ],
)
def test_a_standing_rule_may_name_a_time(repo, rule):
    assert promoted(repo, {LOG: f"- {rule}\n"}) == [("MEMORY.md", f"- {rule}")]


def test_a_word_in_passing_does_not_decide_the_section(repo):
    files = {
        "MEMORY.md": "# Memory\n\n## Lessons\n- Wedge twice.\n",
        "TOOLS.md": "# Tools\n\n## Kiln\n- It is gas.\n",
        LOG: "## Insurance\n- Lesson: a claim for the kiln is refused without 2 photos.\n",
    }
    assert [path for path, _ in promoted(repo, files)] == ["MEMORY.md"]


def test_an_index_at_the_top_keeps_its_own_lessons_and_its_topic_files_folder(repo):
    facts = "".join(f"- Shelf {n} holds {n}0 mugs.\n" for n in range(1, 5))
    files = {
        "MEMORY.md": f"# Memory\n\n- [Van](memory/van.md) — who drives\n\n## Lessons\n{facts}",
        "memory/van.md": TOPIC.format("Van", "Noor drives the van."),
        LOG: LESSON + "- Decision: we ship on Thursdays from Porto.\n",
    }
    assert sorted(path for path, _ in promoted(repo, files)) == [
        "MEMORY.md",
        "memory/project_ship_thursdays.md",
    ]


def test_a_line_that_every_log_has_is_boilerplate(repo):
    logs = {f"memory/2026-02-2{n}.md": "- Do not repeat old alerts.\n" for n in range(3)}
    assert promoted(repo, logs) == []


@pytest.mark.parametrize("path", ["memory/drafts/2026-03-01.md", "memory/out/2026-03-01/kiln.md"])
def test_a_dated_draft_is_no_diary(repo, path):
    assert promoted(repo, {path: LESSON}) == []


def test_in_a_long_log_a_marked_line_must_be_worded_to_last(repo):
    log = "- Swept the floor.\n" * 30 + "## Decisions\n- Blue header with the logo on the left side\n"
    log += "- Refunds must go back to the Visa card that paid.\n"
    assert promoted(repo, {LOG: log}) == [("MEMORY.md", "- Refunds must go back to the Visa card that paid.")]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("- Lesson: the scale drifts whenever the door slams.", "- Fixed the scale drift with a damper."),
        ("- Lesson: the rims chip as the rack has no padding.", "- Added padding to the rack for the rims."),
        ("## Carrier\n- We decided to use Ibis.", "## Carrier\n- We decided on Tern, for now."),
        ("- Rule: always ship parcels with Ibis.", "- Switched parcel shipping to Tern."),
        ("## Tide board\n- Rule: it must hang by door 12.", "- Removed the tide board."),
        ("## Packing\n- Decision: straw in every Ibis box.", "## Packing\n- Decision: pulp, maybe tinted."),
        (
            "- Decision: one shared ledger for all Porto shops.",
            "- Decision: each Porto shop keeps a ledger, for now.",
        ),
    ],
)
def test_what_a_later_line_overtakes_is_not_promoted(repo, earlier, later):
    repo.commit("2026-02-20", {"memory/2026-02-20.md": f"{earlier}\n"})
    assert len(repo.json("dream", "--dry-run")["changes"]) == 1
    assert promoted(repo, {LOG: f"{later}\n"}) == []


def test_rules_put_no_decision_beside_its_opposite(repo):
    promoted(repo, {LOG: "- Decision: one shared ledger for all Porto shops.\n"})
    repo.commit(
        "2026-03-02", {"memory/2026-03-02.md": "- Decision: each Porto shop keeps a separate ledger.\n"}
    )
    assert repo.dream() == []


@pytest.mark.parametrize("day", ["Sunday", "2026-03-01 (Sun)", "Domingo 1 de marzo", "2026年3月1日 星期日"])
def test_a_day_is_no_subject(repo, day):
    rule = "- Never oil the belt."
    assert promoted(repo, {LOG: f"# {day}\n{rule}\n"}) == [("MEMORY.md", rule)]


@pytest.mark.parametrize(
    "index",
    [
        "# Memory\n\n## Lessons\n- Wet clay sags.\n\n## Files\n- Who: `people.md`\n- Cost: `prices.md`\n",
        "# Memory\n\nKeep this file short.\n\n## Lessons\n- Wet clay sags.\n",
    ],
)
def test_a_thin_index_gains_one_link_however_many_nights_pass(repo, index):
    repo.commit("2026-03-01", {"MEMORY.md": index, LOG: RULES_LOG})
    assert {change["path"] for _ in range(2) for change in repo.dream()} == {"memory/kept-notes.md"}
    assert repo.read("memory/kept-notes.md").count("## Rules") == 1
    gained = [line for line in repo.read("MEMORY.md").splitlines() if line[:1] == "-" and line not in index]
    assert gained == ["- [Kept notes](memory/kept-notes.md) - facts and lessons kept from the logs"]


def test_promotions_take_only_a_share_of_an_always_loaded_file(repo):
    log = "".join(f"- Remember: locker {n} is number {n * 17}\n" for n in range(2, 14))
    repo.commit("2026-03-01", {"MEMORY.md": "# Memory\n", LOG: log})
    paths = [change["path"] for _ in range(3) for change in repo.dream()]
    assert paths == ["MEMORY.md"] * 10 + ["memory/kept-notes.md"] * 2


@pytest.mark.parametrize("is_refused", [True, False])
def test_what_was_refused_or_deleted_returns_only_in_the_owner_s_words(repo, is_refused):
    repo.commit("2026-03-01", {"MEMORY.md": "# Memory\n", LOG: LESSON})
    if is_refused:
        repo.run("review", "--refuse", repo.json("dream")["changes"][0]["id"])
    else:
        repo.dream()
        repo.commit("2026-03-02", {"MEMORY.md": "# Memory\n"})
    other_words = "thin tiles split in the kiln once it passes 1100"
    repo.commit("2026-06-01", {"memory/2026-06-01.md": f"- Lesson: {other_words}\n"})
    assert repo.dream() == []
    repo.run("remember", other_words)
    repo.commit("2026-06-01")
    assert [change["op"] for change in repo.dream()] == ["promote"]


def test_a_deleted_line_with_two_of_its_words_does_not_hold_back_a_lesson(repo):
    repo.commit("2026-02-01", {"MEMORY.md": "# Memory\n- Sold the kiln tiles.\n"})
    lesson = "- Lesson: never stack the glazed tiles in the kiln, because they fuse to the shelf above.\n"
    repo.commit("2026-03-01", {"MEMORY.md": "# Memory\n", LOG: lesson})
    assert [change["op"] for change in repo.dream()] == ["promote"]


def test_paths_lead_somewhere_from_the_new_place(repo):
    log = (
        "- Rule: always run `bin/fire.sh` at night.\n- Rule: never edit `bin/mix.sh` by hand.\n"
        "- Rule: prices follow [the list](prices/list.txt).\n"
    )
    files = {"bin/fire.sh": "fire\n", "bin/mix.sh": "mix\n", "memory/prices/list.txt": "1\n"}
    repo.commit("2026-02-01", files | {"memory/2026-02-01.md": log})
    found = promoted(repo, {"bin/fire.sh": None, "tools/fire.sh": "fire\n", "bin/mix.sh": None})
    assert sorted(after for _, after in found) == [
        "- Always run `tools/fire.sh` at night.",
        "- Rule: prices follow [the list](memory/prices/list.txt).",
    ]


def test_an_index_s_title_does_not_narrow_its_sections(repo):
    memory = "# Pottery brain\n\n## Hard lessons\n- Wet clay sags.\n\n## People\n- Noor runs the shop.\n"
    promoted(repo, {"MEMORY.md": memory, LOG: "- Never park the van on the ramp.\n"})
    assert "- Wet clay sags.\n- Never park the van on the ramp.\n" in repo.read("MEMORY.md")


@pytest.mark.parametrize(("title", "is_taken"), [("Noor's preferences", True), ("Food preferences", False)])
def test_a_preference_joins_only_the_user_s_general_ones(repo, title, is_taken):
    files = {
        "USER.md": f"# User\n\n## {title}\n- Rye bread\n",
        LOG: "- Preference: no emoji in any message\n",
    }
    assert [path for path, _ in promoted(repo, files)] == ["USER.md" if is_taken else "MEMORY.md"]


def test_a_cited_row_brings_its_column_names(repo):
    repo.commit(
        "2026-03-01", {LOG: "| Supplier | Terms |\n|---|---|\n| Ibis | net thirty days, paid by transfer |\n"}
    )
    repo.run("cite", repo.top("Ibis")["id"])
    assert promoted(repo) == [("MEMORY.md", "- Supplier: Ibis; Terms: net thirty days, paid by transfer")]


@pytest.mark.parametrize(
    "log",
    [
        "## Refund steps\n- The buyer writes first.\n- Always post a note to the right Slack room.\n",
        "## Flue lesson\n- Soot built up.\n- Always look at the readings with `flue show` after a restart.\n",
    ],
)
def test_an_order_cut_from_its_matter_waits_for_a_limit(repo, log):
    assert promoted(repo, {LOG: log}) == []
    assert [change["op"] for change in repo.dream("--limit", "5")] == ["promote"]


def test_a_lesson_whose_headline_an_instruction_has_is_not_promoted(repo):
    log = "## 经验教训\n- **窑炉温度记录必须核对单位**: 手工抄写的表格很容易混淆华氏和摄氏\n"
    assert promoted(repo, {"AGENTS.md": "- 窑炉温度更新时必须核对单位符号\n", LOG: log}) == []


@pytest.mark.parametrize(
    ("lesson", "memory"),
    [
        ("patience matters, since 2 rushed jobs can undo weeks of care", "- Noor runs the shop.\n"),
        ("NEVER add complexity where simplicity works", "- Noor runs the shop.\n"),
        (
            "the kiln cracks thin tiles when its vent stays shut overnight",
            "- Thin tiles warp in a hot kiln.\n",
        ),
    ],
)
def test_a_platitude_or_a_lesson_near_a_known_one_waits_for_a_limit(repo, lesson, memory):
    repo.commit("2026-03-01", {"MEMORY.md": memory, LOG: f"- Lesson: {lesson}.\n"})
    assert repo.dream() == []
    assert [change["op"] for change in repo.dream("--limit", "5")] == ["promote"]


def test_a_rule_about_the_work_stays_out_of_the_users_profile(repo):
    files = {
        "USER.md": "# User\n\n## Directives\n- Prefer short answers.\n",
        "MEMORY.md": "# Memory\n\n- The studio is in Leeds.\n",
        "memory/2026-02-27.md": "- Rule: never open the kiln above 200 degrees.\n",
    }
    assert [path for path, _ in promoted(repo, files)] == ["MEMORY.md"]
