import pytest

from tests.scratch import FAKE_TOKEN, set_day

KEY = "The greenhouse key hangs behind the blue barrel"
QUEEN = "The east hive holds a carniolan queen"
MEMORY = f"# Memory\n\n- {KEY}\n- {QUEEN}\n"
DECISION = "- Decision: we sell honey only at Ludlow market\n"


@pytest.fixture
def garden(repo):
    repo.commit("2026-01-01", {"MEMORY.md": MEMORY})
    return repo


def cite(repo, text, times=1):
    for _ in range(times):
        repo.run("cite", repo.top(text)["id"])


def texts(shortlist):
    return [entry["text"] for entry in shortlist["entries"]]


def test_entries_are_counted_by_kind_and_age(garden):
    garden.commit("2026-03-10", {"AGENTS.md": "- Be brief\n", "memory/tasks.md": "- [ ] Mend the fence\n"})
    garden.commit("2026-04-02", {"memory/2026-03-01.md": "- Rain\n", "memory/2026-03-26.md": "- Sun\n"})
    status = garden.json("status")

    assert (status["entries"], status["files"]) == (6, 5)
    assert {kind: {b: n for b, n in bands.items() if n} for kind, bands in status["freshness"].items()} == {
        "instruction": {"month": 1},
        "stable": {"older": 2},
        "operational": {"month": 1},
        "log": {"week": 1, "quarter": 1},
    }


def test_the_fullest_file_comes_first_and_one_over_budget_is_the_next_step(garden):
    garden.write({"AGENTS.md": "- Be brief\n", ".memgit.yaml": "budgets:\n  MEMORY.md: {lines: 3}\n"})
    status = garden.json("status")

    assert [tuple(size.values()) for size in status["budgets"]] == [
        ("MEMORY.md", "lines", 4, 3, 4),
        ("AGENTS.md", "bytes", 11, 32_768, None),
    ]
    assert "Shorten MEMORY.md" in status["next"]["text"]
    assert "133%  4 of 3 lines, cut off at line 4" in garden.run("status").stdout


def test_most_and_never_cited(garden):
    garden.commit(
        "2026-01-05", {"USER.md": "- Ines prefers tea\n", "memory/2026-01-05.md": f"- {QUEEN}\n- Rain\n"}
    )
    cite(garden, QUEEN, 2)
    status = garden.json("status")

    assert [(e["text"], e["path"], e["citations"]) for e in status["most_cited"]["entries"]] == [
        (QUEEN, "MEMORY.md", 2)
    ]
    assert texts(status["never_cited"]) == [KEY, "Ines prefers tea"]


def test_an_entry_fades_on_the_day_that_status_names(garden):
    tasks = "- [ ] Mend the orchard fence\n- [x] Paint the shed\n- [ ] Descale the pond pump\n"
    garden.commit("2026-02-01", {"memory/tasks.md": tasks})
    garden.run("pin", garden.top("descale pond pump")["id"])
    set_day("2026-02-20")
    assert garden.json("status")["about_to_fade"]["count"] == 0

    set_day("2026-03-01")
    (fading,) = garden.json("status")["about_to_fade"]["entries"]
    assert (fading["text"], fading["fades_in_days"]) == ("[ ] Mend the orchard fence", 3)
    set_day("2026-03-03")
    assert garden.hits("mend orchard fence")
    set_day("2026-03-04")
    assert not garden.hits("mend orchard fence")


def test_following_the_next_steps_leads_to_nothing_left(garden):
    def command():
        return (garden.json("status")["next"] or {}).get("command")

    garden.commit("2026-01-02", {"memory/tasks.md": "- [ ] Mend the orchard fence\n"})
    garden.commit("2026-01-29", {"memory/2026-01-28.md": DECISION, "USER.md": f"- Token {FAKE_TOKEN}\n"})
    assert garden.json("status")["next"]["text"] == "Remove the credential at USER.md:1."
    garden.commit("2026-01-29", {"USER.md": None})
    assert command() == "memgit dream"
    garden.run("dream")
    assert command() == "memgit review"
    garden.dream()
    assert command() == "memgit init"
    cite(garden, KEY)
    garden.run(*command().split()[1:])
    assert command() is None
    assert garden.run("status").stdout.endswith("Next: Nothing needs doing.\n")


@pytest.mark.parametrize("agent", ["claude-code", "codex", "openclaw", "other"])
def test_init_is_the_next_step_only_until_it_has_run(repo, agent):
    repo.commit("2026-01-01", {"MEMORY.md": "- The kiln is gas.\n"})
    for flags, command in (["--phase=0"], "memgit init"), ([], "memgit doctor"), (["--undo"], "memgit init"):
        repo.run("init", "--agent", agent, *flags)
        assert repo.json("status")["next"]["command"] == command
        assert command in repo.run("status", "--html").stdout


def test_memgits_own_skills_are_not_listed_as_unread(repo):
    repo.write({"MEMORY.md": "- The kiln is gas.\n", "docs/glazing/SKILL.md": "Dip twice.\n"})
    repo.run("init", "--agent=claude-code", "--agent=codex", "--agent=openclaw")
    for _ in ("untracked", "committed"):
        assert [file["path"] for file in repo.json("status")["unread"]] == ["docs/glazing/SKILL.md"]
        repo.commit("2026-01-01")


def test_logs_are_unmined_until_a_dream_has_passed_them(garden):
    garden.commit("2026-01-03", {"memory/2026-01-02.md": DECISION})
    unmined = {"last_dream": None, "logs": ["memory/2026-01-02.md"], "promotions": 1, "awaits_review": False}
    assert garden.json("status")["unmined"] == unmined

    garden.dream()
    garden.commit("2026-01-04", {"memory/2026-01-04.md": DECISION})
    unmined |= {"last_dream": "2026-01-03", "logs": ["memory/2026-01-04.md"], "promotions": 0}
    assert garden.json("status")["unmined"] == unmined


def test_logs_that_a_dream_leaves_out_are_no_reason_to_dream(garden):
    garden.commit("2026-01-03", {"memory/2026-01-02.md": DECISION, ".gitignore": "memory/\n"})
    assert garden.json("status")["unmined"]["promotions"] == 0
    garden.write({".memgit.yaml": "promote_ignored: true\n"})
    assert garden.json("status")["unmined"]["promotions"] == 1


def test_tracking_is_followed_from_the_citation_to_the_record(garden):
    def state():
        return garden.json("status")["tracking"]["state"]

    assert state() == "never"
    cite(garden, KEY)
    assert state() == "working"
    set_day("2026-01-10")
    assert state() == "uncommitted"
    garden.commit("2026-01-10")
    assert state() == "unfolded"
    garden.dream()
    set_day("2026-03-01")
    assert state() == "working"  # Nobody has used the agent.
    garden.write({"memory/2026-03-01.md": "- Rain\n"})
    assert state() == "stopped"
    garden.write({".gitignore": ".memgit/\n"})
    assert state() == "ignored"


def test_it_says_when_a_dream_may_prune(garden):
    cite(garden, KEY, 20)
    tracking = garden.json("status")["tracking"]
    assert (tracking["citations"], tracking["in_inbox"], tracking["allows_pruning"]) == (20, 20, False)
    set_day("2026-02-01")
    assert garden.json("status")["tracking"]["allows_pruning"]


@pytest.mark.parametrize("flags", [(), ("--json",), ("--html",)])
def test_no_escape_code_or_secret_passes_through(garden, flags):
    hostile = f"- Red \x1b[31m\x1b]0;title\x07\x9b2J\u202e text\n- Token {FAKE_TOKEN}\n"
    hostile += f"\n## Key {FAKE_TOKEN}\n- Up\n"
    budgets = 'budgets:\n  "memory/\\e[2J.md": {lines: 1}\n'
    garden.commit("2026-01-02", {"memory/\x1b[2J.md": hostile, ".memgit.yaml": budgets})
    output = garden.run("status", *flags).output

    assert "[secret]" in output
    assert "31m" in output
    assert FAKE_TOKEN not in output
    assert set(output).isdisjoint("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize("text", ["", MEMORY])
def test_it_works_before_the_first_commit_and_writes_nothing(repo, text):
    repo.write({"MEMORY.md": text})
    assert "Commit the memory" in repo.run("status").stdout
    assert "</html>" in repo.run("status", "--html").stdout
    assert repo.git("status", "--porcelain") == "?? MEMORY.md\n"


def test_without_memory_it_says_where_it_looked(repo):
    assert "Found no memory files" in repo.run("status", exit_code=2).stderr
