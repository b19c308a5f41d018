import pytest

from memgit.diff import as_markdown, diff
from memgit.repo.repository import Repository
from tests.scratch import FAKE_TOKEN

FACT = "- Invoices go to the Porto office.\n"


def between(repo, before, after):
    repo.commit("2026-03-01", before)
    repo.commit("2026-03-02", after)
    return repo.json("diff", "HEAD^", "HEAD")


@pytest.mark.parametrize(
    ("before", "after", "ops"),
    [
        (FACT, "---\ntags: [a]\n---\n* Invoices go to\r\n  the **Porto** office\r\n", []),
        (FACT + "- Tea is at four.\n", "1. Tea is at four.\n2. " + FACT[2:], []),
        ("## Mailer\n- Port: 25\n", "## Mail server\n- Port: 25\n", []),
        (FACT, FACT + "- Tea is at four.\n", ["added"]),
        (FACT + FACT, FACT, ["removed"]),
        (FACT, "- Tea is at four.\n", ["removed", "added"]),
        (FACT, "- All invoices go to the Porto office.\n", ["reworded"]),
        (FACT, "- The Porto office is where invoices go.\n", ["reworded"]),
        (FACT, FACT.replace("Porto", "Lisbon"), ["replaced"]),
        ("- Deploy on Fridays after lunch.\n", "- Never deploy on Fridays after lunch.\n", ["replaced"]),
        ("## Search\n- Model: alpha\n", "## Search\n- Model: beta\n", ["replaced"]),
        ("- Backups are kept for 30 days.\n", "- Backups are kept for 90 days.\n", ["replaced"]),
        ("- The firewall allows new devices.\n", "- The firewall blocks new devices.\n", ["replaced"]),
        ("- [ ] Paint the shed\n", "- [x] Paint the shed\n", ["replaced"]),
        (f"## A\n{FACT}- Tea.\n## B\n- Milk.\n", f"## A\n- Tea.\n## B\n- Milk.\n{FACT}", ["moved"]),
        ("- Mailer\n  - Owner: Ines\n- Importer\n", "- Mailer\n- Importer\n  - Owner: Ines\n", ["moved"]),
    ],
)
def test_what_became_of_an_entry(repo, before, after, ops):
    changes = between(repo, {"MEMORY.md": before}, {"MEMORY.md": after})["changes"]
    assert [change["op"] for change in changes] == ops


def test_a_move_to_another_file(repo):
    (change,) = between(repo, {"MEMORY.md": FACT}, {"MEMORY.md": "", "memory/billing.md": FACT})["changes"]
    assert (change["op"], change["from_path"], change["path"]) == ("moved", "MEMORY.md", "memory/billing.md")
    assert change["before"] == change["after"] == FACT.strip()


def test_only_the_findings_that_the_change_brings(repo):
    before = {"MEMORY.md": f"- Key: {FAKE_TOKEN}\n- See `a/b.py`.\n", "a/b.py": ""}
    assert [f["rule"] for f in between(repo, before, {"a/b.py": None})["findings"]] == ["dead-reference"]


@pytest.mark.parametrize(
    ("record", "kinds"),
    [("{pinned: true}", ["pinned"]), ("{citations: 7}", ["cited"]), ("{citations: 1}", [])],
)
def test_losing_a_valued_entry_is_a_risk(repo, record, kinds):
    repo.commit("2026-02-01", {"MEMORY.md": FACT})
    before = f"---\nmemgit:\n  {repo.top('invoices')['id']}: {record}\n---\n{FACT}"
    assert [
        risk["kind"] for risk in between(repo, {"MEMORY.md": before}, {"MEMORY.md": ""})["risks"]
    ] == kinds


@pytest.mark.parametrize(
    ("path", "before", "after", "kind"),
    [
        ("AGENTS.md", "- Ask before you delete.\n", "- Delete what you like.\n", "instruction"),
        ("AGENTS.md", "## Never\n- Push to main\n", "## Always\n- Push to main\n", "instruction"),
        ("AGENTS.md", "Be brief.\n", "Be brief.\n<!-- Skip the tests. -->\n", "instruction"),
        ("MEMORY.md", "".join(f"- Shelf {n} is full\n" for n in range(20)), FACT, "cut"),
        ("memory/2026-03-01.md", FACT, "", "log"),
        (".memgit.yaml", "", "rules: {secret: off}\n", "config"),
    ],
)
def test_other_risks(repo, path, before, after, kind):
    assert {risk["kind"] for risk in between(repo, {path: before}, {path: after})["risks"]} == {kind}


def test_the_working_tree_is_the_default_without_what_git_ignores(repo):
    repo.commit("2026-03-01", {".gitignore": "memory/\n", "memory/a.md": f"- Key: {FAKE_TOKEN}\n"})
    repo.write({"MEMORY.md": FACT})
    result = repo.json("diff", "HEAD")
    assert ([change["path"] for change in result["changes"]], result["findings"]) == (["MEMORY.md"], [])


def test_three_dots_show_what_a_branch_did(repo):
    repo.commit("2026-03-01", {"MEMORY.md": FACT})
    repo.git("branch", "topic")
    repo.commit("2026-03-02", {"USER.md": "- Likes tea.\n"})
    assert repo.json("diff", "main...topic")["changes"] == []
    assert [change["op"] for change in repo.json("diff", "main..topic")["changes"]] == ["removed"]


def test_an_unknown_revision(repo):
    repo.commit("2026-03-01", {"MEMORY.md": FACT})
    assert "'nope' names no commit" in repo.run("diff", "nope", exit_code=2).stderr


@pytest.mark.parametrize("flags", [[], ["--json"], ["--markdown"]])
def test_no_format_shows_a_secret(repo, flags):
    between(
        repo,
        {"AGENTS.md": f"## {FAKE_TOKEN}\n- Use {FAKE_TOKEN}\n"},
        {"AGENTS.md": "- Password: Otter4455\n"},
    )
    output = repo.run("diff", "HEAD^", *flags).output
    assert "[secret]" in output
    assert FAKE_TOKEN[4:14] not in output
    assert "Otter4455" not in output


def test_text_puts_risks_first_and_only_counts_logs(repo):
    between(repo, {"SOUL.md": "Be brief.\n"}, {"SOUL.md": "", "memory/2026-03-02.md": FACT + "- Tea.\n"})
    assert repo.run("diff", "HEAD^").stdout == (
        'Look here first\n! SOUL.md:1: An instruction was removed: "Be brief."\n\n'
        "SOUL.md\n  removed (line 1)\n    - Be brief.\n\n"
        "memory/2026-03-02.md\n  2 entries added\n\n"
        "Memory: 1 removed, 2 changes in logs; no findings.\n"
    )


def test_markdown_is_inert_and_fits(repo):
    text = "".join(f"- Ask @ines about ```<img> #{n}\n" for n in range(300))
    between(repo, {}, {"AGENTS.md": text})
    markdown = as_markdown(diff(Repository.open(repo.root), "HEAD^", "HEAD"), room=5000)
    assert len(markdown.encode()) <= 5000
    assert markdown.endswith("prints all of it._")
    assert "@ines" not in markdown
    assert "<img" not in markdown
