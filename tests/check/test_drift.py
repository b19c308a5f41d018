import pytest

KINDS = [
    ("`make seed-db`", "Makefile", "seed-db: deps\n\ttrue\n", ".PHONY: seed-db\nseed-db-all:\n\ttrue\n"),
    ("`npm run lint:css`", "web/package.json", '{"scripts": {"lint:css": "x"}}', '{"scripts": {}}'),
    ("`yarn e2e`", "package.json", '{"scripts": {"e2e": "x"}}', None),
    ("`uv run serve`", "pyproject.toml", '[project.scripts]\nserve = "a:b"\n', "[project]\n"),
    ("`just reset`", "justfile", "reset db:\n  true\n", "wipe:\n  true\n"),
    ("`parse_row()`", "a.py", "def parse_row(row):\n    pass\n", "def read_row(row):\n    pass\n"),
    ("parse_row()", "a.py", "def parse_row(row):\n    pass\n", None),
    ("`RateLimiter`", "a.ts", "export class RateLimiter {}\n", "export class Throttle {}\n"),
    (
        "`Cart.addItem`",
        "A.java",
        "class Cart {\n  public void addItem(Item i) {\n  }\n}\n",
        "class Cart {}\n",
    ),
    ("`LoadConfig`", "a.go", "func (s *S) LoadConfig() error {\n}\n", "package a\n"),
    ("`MAX_ROWS`", "a.py", "MAX_ROWS = 5\n", "LIMIT = 5\n"),
    ("`SEED_URL`", "a.js", "fetch(process.env.SEED_URL)\n", "fetch(url)\n"),
    ("`retry_limit`", "config.yaml", "jobs:\n  retry_limit: 3\n", "jobs: {}\n"),
]


@pytest.mark.parametrize(("mention", "path", "before", "after"), KINDS)
def test_a_name_that_the_repository_lost(repo, found, mention, path, before, after):
    repo.commit("2026-03-01", {"MEMORY.md": f"- Use {mention} for this.\n", path: before})
    assert not found("drift")
    repo.commit("2026-03-02", {path: after})
    (finding,) = found("drift")
    assert path in finding.message


@pytest.mark.parametrize(("mention", "path", "before", "after"), KINDS)
def test_the_commit_that_loses_it_is_told(repo, mention, path, before, after):
    repo.commit("2026-03-01", {"memory/build.md": f"- Use {mention} for this.\n", path: before})
    repo.write({path: after})
    repo.git("add", "-A")
    assert [(f["rule"], f["new"]) for f in repo.json("check", "--staged")["findings"]] == [("drift", True)]


def test_the_evidence_is_the_commit(repo, found):
    repo.commit("2026-03-01", {"MEMORY.md": "- Call `parse_row`.\n", "a.py": "def parse_row(): ...\n"})
    commit = repo.commit("2026-03-02", {"a.py": "pass\n"})
    repo.commit("2026-03-03", {"a.py": "pass  # later\n"})
    assert f"in {commit[:7]} on 2026-03-02" in found("drift")[0].message


@pytest.mark.parametrize(
    ("text", "after"),
    [
        ("Call `parse_row`.", {"a.py": None, "b.py": "from lib import parse_row\n"}),
        ("We removed `parse_row`.", {"a.py": None}),
        ("The tool is `web_search`.", {"a.py": None}),
        ("Run `make docs` in the other repository.", {"a.py": None}),
    ],
)
def test_no_drift(repo, found, text, after):
    repo.commit("2026-03-01", {"MEMORY.md": f"- {text}\n", "a.py": "def parse_row():\n    web_search()\n"})
    repo.commit("2026-03-02", after)
    assert not found("drift")


def test_a_name_that_was_gone_before_the_entry_is_someone_elses(repo, found):
    repo.commit("2026-03-01", {"a.py": "def parse_row(): ...\n"})
    repo.commit("2026-03-02", {"a.py": None})
    repo.commit("2026-03-03", {"MEMORY.md": "- The library's `parse_row` is slow.\n"})
    assert not found("drift")


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        ("- Rows go through `RowReader`.", 'assert "class RowReader" in source\n', "pass\n"),
        ("- Rows go through `RowReader`.", "# The class RowReader is elsewhere.\n", "pass\n"),
        ("- Rows go through `RowReader`.", "class RowReader: ...\n", None),
        ("- Rows go through `RowReader` in `b.py`.", "class RowReader: ...\n", "pass\n"),
        ("- Do not subclass `RowReader`.", "class RowReader: ...\n", "pass\n"),
        ("## Lost rows\n- Cause: a race\n- `RowReader` starts early.", "class RowReader: ...\n", "pass\n"),
        ("## Import bug\n- `RowReader` starts early.", "class RowReader: ...\n", "pass\n"),
    ],
)
def test_a_symbol_in_doubt_is_left_alone(repo, found, text, before, after):
    repo.commit("2026-03-01", {"AGENTS.md": f"{text}\n", "a.py": before})
    repo.commit("2026-03-02", {"a.py": after})
    assert not found("drift")
