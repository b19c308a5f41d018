"""The table of agents: which files are found, and who loads them."""

import re
from pathlib import Path

import pytest

from memgit.memory.agents import AGENT_FILES, MEMORY_FOLDERS, NOTES, Load, matches
from memgit.memory.kinds import Kind
from memgit.memory.listing import Listing
from memgit.memory.snapshot import Revision, Staged, WorkingTree
from memgit.repo.repository import Repository
from tests.scratch import FAKE_TOKEN

RULE = "- Fire the kiln on Mondays.\n"
SKILL = "---\nname: glaze\ndescription: Glazing\n---\n- Mix glazes with `tools/mixer.py`.\n"
every_snapshot = pytest.mark.parametrize("snapshot", [WorkingTree, Staged, Revision])


def listing(repo, snapshot=WorkingTree):
    return Listing(snapshot(Repository.open(repo.root)))


@every_snapshot
def test_a_file_for_each_line_of_the_table_is_read_and_loaded_by_its_agent(repo, snapshot):
    wanted = [(agent.name, files.pattern.replace("*", "a/b"), files) for agent, files in AGENT_FILES]
    wanted += [(name, f"web/shop/{path}", files) for name, path, files in wanted if files.nested]
    wanted = [row for row in wanted if row[1] != ".clinerules"]  # It is a folder here.
    repo.commit("2026-03-01", {path: RULE for _, path, _ in wanted})
    found = listing(repo, snapshot)
    assert found.versions.keys() == {path for _, path, _ in wanted}
    for name, path, files in wanted:
        assert found.loaded_by(name)[path] == (Load.ON_DEMAND if path.startswith("web/") else files.load)


@pytest.mark.parametrize("folder", MEMORY_FOLDERS)
def test_a_dated_file_in_each_memory_folder_is_a_log(repo, folder):
    assert listing(repo).layout.kind_of(f"{folder}/2026-03-01.md") == Kind.LOG


@pytest.mark.parametrize("notes", NOTES)
def test_any_agents_notes_in_a_subfolder_make_that_the_workspace(repo, notes):
    path = f"bots/ada/{notes.replace('*', '2026-03-01')}"
    repo.commit("2026-03-01", {"AGENTS.md": RULE, path: RULE})
    found = listing(repo)
    assert (found.layout.home, path in found.versions) == ("bots/ada", True)


def test_remember_starts_no_workspace_at_the_top_beside_an_untracked_one(repo):
    repo.commit("2026-03-01", {"AGENTS.md": RULE})
    repo.write({"bot/MEMORY.md": RULE})
    assert "bot/" in repo.run("remember", "Glazes rest a day.", exit_code=2).stderr
    repo.commit("2026-03-01")
    assert repo.json("remember", "Glazes rest a day.")["path"] == "bot/memory/2026-03-01.md"


def test_status_names_a_second_workspace_that_is_not_read(repo):
    unread = ["bots/ada/.hermes.md", "bots/ada/.serena/memories/kiln.md"]
    repo.commit("2026-03-01", dict.fromkeys(["MEMORY.md", "docs/memory/kiln.md", *unread], RULE))
    assert [file["path"] for file in repo.json("status")["unread"]] == unread
    repo.write({"bots/bo/.hermes.md": RULE})
    assert "what git tracks" in repo.json("status")["unread"][-1]["reason"]


@pytest.mark.parametrize("folder", MEMORY_FOLDERS)
def test_remember_logs_to_the_first_folder_of_the_agent_whose_notes_are_here(repo, folder):
    repo.commit("2026-03-01", {f"{folder}/kiln.md": RULE})
    first = MEMORY_FOLDERS[folder].memory_folders[0]
    assert repo.json("remember", "Glazes rest a day.")["path"] == f"{first}/2026-03-01.md"


@every_snapshot
def test_lookalikes_and_copies_are_not_read(repo, snapshot):
    others = [
        "docs/agents.md",
        "docs/MY-AGENTS.md",
        "vendor/oven/AGENTS.md",
        "web/node_modules/oven/CLAUDE.md",
        "tests/fixtures/shop/.cursor/rules/a.mdc",
        "templates/AGENTS.md",
        ".cursor/rules/logo.png",
        ".github/instructions/README.md",
        "skills/shipped/SKILL.md",
    ]
    repo.commit("2026-03-01", dict.fromkeys([".clinerules", "tests/AGENTS.md", *others], RULE))
    assert listing(repo, snapshot).versions.keys() == {".clinerules", "tests/AGENTS.md"}


def test_a_nested_file_is_about_its_folder(repo):
    bases = {
        "AGENTS.md": "",
        "api/AGENTS.md": "api",
        "web/.cursor/rules/ui/a.mdc": "web",
        "cli/.claude/CLAUDE.md": "cli",
    }
    repo.commit("2026-03-01", dict.fromkeys(bases, RULE))
    layout = listing(repo).layout
    assert {path: layout.base_of(path) for path in bases} == bases
    assert [*filter(layout.is_always_loaded, bases)] == ["AGENTS.md"]


def test_a_nested_file_is_read_once_git_tracks_it_and_until_it_is_deleted(repo):
    repo.commit("2026-03-01", {"AGENTS.md": RULE})
    repo.write({"api/AGENTS.md": RULE})
    assert "api/AGENTS.md" not in listing(repo).versions
    repo.git("add", "api")
    assert "api/AGENTS.md" in listing(repo).versions
    (repo.root / "api/AGENTS.md").unlink()
    assert "api/AGENTS.md" not in listing(repo).versions


def test_the_index_is_not_read_again_until_it_changes(repo, monkeypatch):
    repo.commit("2026-03-01", {"AGENTS.md": RULE, "api/AGENTS.md": RULE, ".claude/skills/a/SKILL.md": SKILL})
    first = listing(repo).versions.keys()
    monkeypatch.setattr(WorkingTree, "tracked", lambda *_: pytest.fail("git was asked again"))
    assert listing(repo).versions.keys() == first


def test_a_tracked_folder_that_became_a_link_is_not_followed(repo, tmp_path):
    repo.commit("2026-03-01", {"AGENTS.md": RULE, "api/AGENTS.md": RULE})
    (repo.root / "api").rename(tmp_path / "outside")
    (repo.root / "api").symlink_to(tmp_path / "outside")
    assert listing(repo).versions.keys() == {"AGENTS.md"}


@every_snapshot
def test_imports_are_followed_through_one_another(repo, snapshot):
    imported = {
        "CLAUDE.md": "See @docs/style.md. Ask me@docs/mail.md\n@AGENTS.md\n@package.json\n`@docs/code.md`\n",
        "AGENTS.md": "@docs/my\\ notes.md\n```\n@docs/fenced.md\n```\n@../outside.md\n",
        "docs/style.md": "@deep/tabs.md\n",
        "docs/deep/tabs.md": "@../style.md\n",
        "docs/my notes.md": RULE,
    }
    others = dict.fromkeys(["docs/mail.md", "docs/code.md", "docs/fenced.md", "package.json"], RULE)
    repo.commit("2026-03-01", imported | others)
    found = listing(repo, snapshot)
    assert found.loaded_by("claude-code") == dict.fromkeys(imported, Load.ALWAYS)
    assert found.versions.keys() == imported.keys()
    assert found.loaded_by("codex") == {"AGENTS.md": Load.ALWAYS}


def test_an_imported_file_has_its_own_ages_and_an_imported_index_stays_curated(repo):
    repo.commit(
        "2026-01-01",
        {"CLAUDE.md": "Be brief.\n", "docs/kiln.md": RULE, "MEMORY.md": "- Clay is in the shed.\n"},
    )
    repo.top("clay shed")
    repo.commit("2026-03-02", {"CLAUDE.md": "@docs/kiln.md\n@MEMORY.md\n"})
    assert (repo.top("kiln Mondays")["age_days"], repo.top("clay shed")["kind"]) == (60, "stable")


def test_a_skill_is_checked_against_the_code_and_is_no_memory(repo):
    skills = dict.fromkeys([".claude/skills/glaze/SKILL.md", ".agents/skills/glaze/SKILL.md"], SKILL)
    skills |= dict.fromkeys([".claude/commands/glaze.md", ".github/agents/potter.md"], SKILL)
    repo.commit("2026-03-01", {"CLAUDE.md": RULE, "tools/mixer.py": "", "tools/oven.py": "x", **skills})
    assert not repo.json("recall", "mix glazes")["hits"]
    assert not repo.json("check")["findings"]
    repo.commit("2026-03-02", {"tools/mixer.py": None})
    findings = repo.json("check", exit_code=1)["findings"]
    assert {(finding["rule"], finding["path"]) for finding in findings} == {
        ("dead-reference", p) for p in skills
    }


@every_snapshot
def test_installed_skills_are_not_read(repo, snapshot):
    own = ["SOUL.md", "skills/own/SKILL.md", ".claude/skills/own/SKILL.md", ".claude/skills/own/more.md"]
    installed = {
        "skills/hub/SKILL.md": SKILL,
        "skills/hub/_meta.json": "{}",
        "skills/memgit/SKILL.md": SKILL,
        ".claude/skills/pdf/SKILL.md": SKILL,
        ".claude/skills/pdf/forms.md": SKILL,
        ".claude/skills/pdf/LICENSE.txt": "MIT",
        ".agents/skills/locked/SKILL.md": SKILL,
        "skills-lock.json": '{"skills": {"locked": {"source": "acme/skills"}}}',
    }
    repo.commit("2026-03-01", dict.fromkeys(own, SKILL) | installed)
    assert listing(repo, snapshot).versions.keys() == set(own)


@every_snapshot
def test_a_file_that_the_config_names_is_read_whatever_its_ending(repo, snapshot):
    config = "paths:\n  instruction: ['*.rules', ai/PROMPT, guides/]\n  stable: [notes/*.txt]\n"
    named = ["src/a.rules", "ai/PROMPT", "guides/a.mdc", "notes/b.txt"]
    repo.commit(
        "2026-03-01", dict.fromkeys([*named, "guides/a.svg", "notes/c.json"], RULE) | {".memgit.yaml": config}
    )
    assert listing(repo, snapshot).versions.keys() == set(named)


def test_a_tools_notes_at_the_top_do_not_hide_a_workspace_below(repo):
    files = dict.fromkeys([".serena/memories/a.md", "bot/MEMORY.md", "bot/memory/2026-03-01.md"], RULE)
    repo.commit("2026-03-01", files)
    assert listing(repo).versions.keys() == files.keys()


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["AGENTS.md"], []),
        (["AGENTS.md", ".codex/config.toml", "CLAUDE.md"], ["claude-code", "codex"]),
        (["bot/SOUL.md", "bot/MEMORY.md"], ["openclaw"]),
        (["memories/MEMORY.md", ".cursorrules"], ["hermes", "cursor"]),
    ],
)
def test_agents_are_known_by_their_signs(repo, paths, names):
    repo.commit("2026-03-01", dict.fromkeys(paths, RULE))
    assert [agent.name for agent in listing(repo).agents] == names


def test_the_frontmatter_that_cursor_writes_is_no_fault(repo):
    repo.commit(
        "2026-03-01", {".cursor/rules/a.mdc": f"---\ndescription:\nglobs: *.ts,**/*.tsx\n---\n{RULE}"}
    )
    assert not repo.json("check")["findings"]


def shelves(count):
    """Each line has 21 characters."""
    return "".join(f"- Shelf {n:04} is full\n" for n in range(1, count + 1))


CODEX = {".codex/config.toml": 'model = "any"\n'}
HERMES_FULL = "a" * 1098 + "\n§\n" + "b" * 1099


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        (
            {**CODEX, "AGENTS.md": shelves(1000), "a/b/AGENTS.md": shelves(1000)},
            ("a/b/AGENTS.md", 561, "error"),
        ),
        (
            {**CODEX, "AGENTS.md": shelves(10), "a/AGENTS.md": shelves(1000), "b/AGENTS.md": shelves(1000)},
            None,
        ),
        ({**CODEX, "AGENTS.md": shelves(1600), "a/AGENTS.md": RULE}, ("AGENTS.md", 1561, "error")),
        ({"AGENTS.md": shelves(1600), "AGENTS.override.md": RULE, "a/AGENTS.md": shelves(1000)}, None),
        ({**CODEX, "AGENTS.md": f"<!-- {'x' * 32_760} -->\n{RULE}"}, ("AGENTS.md", 2, "error")),
        ({".codex/config.toml": "project_doc_max_bytes = 65_536\n", "AGENTS.md": shelves(1600)}, None),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": shelves(1600)}, ("AGENTS.md", 1561, "warning")),
        ({"CLAUDE.md": "@MEMORY.md\n", "MEMORY.md": shelves(1000)}, ("MEMORY.md", 715, "warning")),
        ({**CODEX, "SOUL.md": RULE, "AGENTS.md": shelves(1000)}, ("AGENTS.md", 715, "error")),
        (
            dict.fromkeys(
                [".claude/rules/a.md", ".cursorrules", ".github/copilot-instructions.md"], shelves(1600)
            ),
            None,
        ),
        ({".windsurf/rules/a.md": shelves(600)}, (".windsurf/rules/a.md", 572, "error")),
        ({"memories/MEMORY.md": HERMES_FULL}, None),
        ({"memories/MEMORY.md": HERMES_FULL + "b"}, ("memories/MEMORY.md", 1, "warning")),
        ({"MEMORY.md": HERMES_FULL + "b", "config.yaml": "memory:\n  memory_char_limit: 4000\n"}, None),
    ],
)
def test_a_budget_is_that_of_an_agent_in_use(repo, files, wanted):
    repo.commit("2026-03-01", files | {".memgit.yaml": "rules: {duplicate: off}\n"})
    findings = repo.json("check", exit_code=int(bool(wanted and wanted[2] == "error")))["findings"]
    over = [(f["path"], f["line"], f["severity"]) for f in findings if f["rule"] == "over-budget"]
    assert over == ([wanted] if wanted else [])
    assert not any("fall" in f["message"] for f in findings if f["severity"] == "warning")


def test_openclaw_keeps_the_end_of_a_long_file(repo):
    repo.commit("2026-03-01", {"SOUL.md": RULE, "USER.md": shelves(1000)})
    (finding,) = repo.json("check", exit_code=1)["findings"]
    assert "OpenClaw loads 20,000. From here on, 48 entries fall off" in finding["message"]
    assert '"Shelf 0762 is full" (line 762).' in finding["message"]


def test_a_dream_sheds_nothing_for_a_limit_that_may_not_apply(repo):
    repo.commit("2026-03-01", {"CLAUDE.md": "@MEMORY.md\n", "MEMORY.md": shelves(1000)})
    assert not repo.dream()


def test_a_hermes_file_sheds_entries_only_for_a_limit_that_the_config_gives(repo):
    entries = [f"Shelf {n} holds the {n * 7} jars of batch {n * 3} from the north pit." for n in range(60)]
    repo.commit("2026-03-01", {"MEMORY.md": "\n§\n".join(entries)})
    assert not repo.dream()
    repo.commit("2026-03-02", {".memgit.yaml": "budgets: {MEMORY.md: 3000}\n"})
    assert {change["op"] for change in repo.dream()} == {"demote"}
    *kept, link = repo.read("MEMORY.md").split("\n§\n")[:51]
    assert len(repo.read("MEMORY.md")) < 3000
    assert all(entry in entries or entry.startswith("- [") for entry in (*kept, link))
    assert repo.top("Shelf 59 jars")["text"] == entries[59]


def test_status_lists_what_is_read_and_what_only_looks_like_memory(repo):
    unread = {
        ".junie/guidelines.md": "no agent's layout",
        ".claude/rules/draft.md": "ignored by the config",
        "memory/notes.txt": "no agent's layout",
        "skills/a/SKILL.md": "a skill",
        "vendor/oven/AGENTS.md": "a copy",
    }
    files = dict.fromkeys(["CLAUDE.md", "web/AGENTS.md", "README.md", "src/memory/README.md", *unread], RULE)
    repo.commit("2026-03-01", files | {".memgit.yaml": "paths: {ignore: [draft.md]}\n"})
    repo.write({"api/AGENTS.md": RULE})
    report = repo.json("status")
    assert report["agents"] == ["claude-code"]
    assert [(file["path"], file["load"], file["agents"][0]) for file in report["read"]] == [
        ("CLAUDE.md", "always", "claude-code"),
        ("web/AGENTS.md", "on demand", "codex"),
    ]
    reasons = {file["path"]: file["reason"] for file in report["unread"]}
    assert "once git tracks it" in reasons.pop("api/AGENTS.md")
    assert reasons.keys() == unread.keys()
    assert all(unread[path] in reason for path, reason in reasons.items())
    for shown in (repo.run("status").stdout, repo.run("status", "--html").stdout):
        assert "CLAUDE.md, web/AGENTS.md" in shown
        assert ".junie/guidelines.md" in shown


def test_old_faults_in_files_that_were_not_read_before_stop_no_commit(repo):
    rotten = f"---\nglobs: [a\n---\n- Mix with `tools/mixer.py`.\n- The token is {FAKE_TOKEN}\n"
    paths = [".cursor/rules/a.mdc", "api/AGENTS.md", ".claude/skills/a/SKILL.md", "docs/style.md"]
    repo.commit(
        "2026-03-01", dict.fromkeys([*paths, "tools/mixer.py"], rotten) | {"CLAUDE.md": "@docs/style.md\n"}
    )
    repo.commit("2026-03-02", {"tools/mixer.py": None, "tools/oven.py": ""})
    assert {finding["path"] for finding in repo.json("check", exit_code=1)["findings"]} == set(paths)
    repo.write(dict.fromkeys(paths, rotten + RULE))
    repo.git("add", "-A")
    repo.run("check", "--staged")
    repo.write({"api/AGENTS.md": rotten + "- Test with `tools/mixer.py` first.\n"})
    repo.git("add", "-A")
    repo.run("check", "--staged", exit_code=1)


def test_sync_commits_no_rule_skill_or_imported_page(repo):
    left = [".cursor/rules/a.mdc", "api/AGENTS.md", ".claude/skills/a/SKILL.md", "docs/style.md"]
    files = dict.fromkeys([*left, "AGENTS.md", ".serena/memories/a.md"], RULE) | {
        "CLAUDE.md": "@docs/style.md\n"
    }
    repo.commit("2026-03-01", files)
    repo.write({path: f"{text}- Clay is dug in May.\n" for path, text in files.items()})
    repo.run("sync")
    assert set(repo.git("diff", "--name-only").split()) == set(left)


def test_the_manual_has_every_line_of_the_table():
    page = (Path(__file__).parents[2] / "docs/reference/memory.md").read_text(encoding="utf-8").splitlines()
    for agent, files in AGENT_FILES:
        row = next(line for line in page if line.startswith(f"| {agent.title} |"))
        shown = re.findall(r"`([^`]+)`", row)
        assert any(pattern == files.pattern or matches(pattern, files.pattern) for pattern in shown), files
