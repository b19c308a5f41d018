import pytest

from tests.scratch import FAKE_TOKEN


@pytest.mark.parametrize("flags", [[], ["--json"], ["--github"], ["--staged"]])
def test_a_secret_is_found_in_a_log_and_never_printed(repo, flags):
    task = f"- [ ] Rotate {FAKE_TOKEN}, due Jan 5\n"
    repo.commit("2026-01-01", {"memory/2026-01-01.md": f"# Log\n\n- Key: {FAKE_TOKEN}\n", "MEMORY.md": task})
    repo.commit("2026-03-01")
    output = repo.run("check", *flags, exit_code=1).output
    assert all(word in output for word in ("memory/2026-01-01.md", "GitHub token", "past-due"))
    assert FAKE_TOKEN[4:14] not in output


def test_a_secret_in_an_ignored_file_is_a_warning(repo, found):
    repo.commit(
        "2026-03-01", {".gitignore": "memory/\n", "memory/a.md": "\n- The NAS password is Otter4455\n"}
    )
    assert [(f.severity, f.line) for f in found("secret")] == [("warning", 2)]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> topic\n", [1]),
        ("- a\r\n>>>>>>> topic\r\n", [2]),
        ("<<<<<<< a\n=======\n>>>>>>> b\n<<<<<<< a\n=======\n>>>>>>> b\n", [1, 4]),
        ("Title\n=======\n\nLook for `<<<<<<<` lines.\n", []),
        ("```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n```\n", []),
    ],
)
def test_conflict_markers(repo, found, text, lines):
    repo.commit("2026-03-01", {"memory/2026-03-01.md": text})
    assert [f.line for f in found("conflict-marker")] == lines


@pytest.mark.parametrize(
    ("block", "severity"),
    [
        ("---\nmemgit: {m0000aaaa0000: [\n---", "error"),
        ("---\nmemgit:\n  m0000aaaa0000: {citations: many}\n---", "error"),
        ("---\ntags: [a, b\nname: x\n---", "error"),
        ('---\nname: "open\n---', "error"),
        ("---\nname: kiln\n", "error"),
        ("---\nname: kiln\ndescription: Rule: cool it slowly\n---", "warning"),
        ("---\ndate: {{date}}\n---", None),
        ("---\nname: kiln\nmemgit:\n  m0000aaaa0000: {citations: 2}\n---", None),
        ("---\nA rule, some words, and a rule.\n---", None),
    ],
)
def test_frontmatter(repo, found, block, severity):
    repo.commit("2026-03-01", {"memory/kiln.md": f"{block}\n- The kiln cools overnight.\n"})
    assert [f.severity for f in found("frontmatter")] == ([severity] if severity else [])


def test_over_budget_names_what_falls_off(repo, found):
    lines = "".join(f"- Shelf {n} is full\n" for n in range(1, 211))
    repo.commit("2026-03-01", {".claude/memory/MEMORY.md": lines + "- Never email the auditors.\n"})
    (finding,) = found("over-budget")
    assert finding.line == 201
    assert '11 entries fall off: "Shelf 201 is full" (line 201)' in finding.message
    assert '7 more, "Never email the auditors." (line 211)' in finding.message


def test_budgets_come_from_the_config(repo, found):
    repo.commit("2026-03-01", {"USER.md": "- Likes tea.\n" * 10, "memory/long.md": "- Words.\n" * 3000})
    assert not found("over-budget")
    repo.write({".memgit.yaml": "budgets: {USER.md: 100}\n"})
    assert [f.path for f in found("over-budget")] == ["USER.md"]
