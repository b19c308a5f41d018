"""The recipe in docs/architecture.md, followed to the letter."""

import sys
import textwrap
from pathlib import Path

import pytest

from memgit.check import rules
from memgit.memory.config import RULES

MAP = Path(__file__).parents[2] / "docs/architecture.md"


@pytest.fixture(autouse=True)
def my_rule(tmp_path, monkeypatch):
    example = next(part for part in MAP.read_text("utf-8").split("```") if "def find" in part)
    (tmp_path / "my_rule.py").write_text(textwrap.dedent(example.removeprefix("python")))
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(tmp_path)])
    monkeypatch.setitem(RULES, "my-rule", "warning")
    usual = [*rules.REPAIRING_RULES]
    rules.REPAIRING_RULES.append("my-rule")
    yield
    rules.REPAIRING_RULES[:] = usual
    sys.modules.pop("memgit.check.rules.my_rule", None)


def test_comments_and_the_config_apply_to_a_new_rule(repo, found):
    memory = "- Glaze: TBD\n- Clay: TBD <!-- memgit: ignore my-rule -->\n"
    repo.commit("2026-03-01", {"MEMORY.md": memory})
    assert [(finding.line, finding.severity) for finding in found("my-rule")] == [(1, "warning")]
    repo.write({".memgit.yaml": "rules:\n  my-rule: error\n"})
    assert [finding.severity for finding in found("my-rule")] == ["error"]


def test_a_commit_answers_only_for_what_it_brings(repo):
    repo.commit("2026-03-01", {"MEMORY.md": "- Glaze: TBD\n"})
    repo.write({"MEMORY.md": "- Clay: TBD\n- Glaze: TBD\n"})
    repo.git("add", "MEMORY.md")
    findings = repo.json("check", "--staged")["findings"]
    assert [(f["rule"], f["line"]) for f in findings if f["new"]] == [("my-rule", 1)]


def test_its_patch_is_written_but_not_into_a_record(repo):
    record = "\n## Incident of 2026-02-01\n- Cause: TBD\n"
    repo.commit("2026-03-01", {"MEMORY.md": f"- **Glaze:** TBD\n{record}"})
    assert [change["after"] for change in repo.json("dream", "--dry-run")["changes"]] == [
        "- **Glaze:** undecided"
    ]
    repo.run("check", "--fix")
    assert repo.read("MEMORY.md") == f"- **Glaze:** undecided\n{record}"


def test_leaving_it_off_the_repairing_rules_does_not_pass_unnoticed(repo):
    rules.REPAIRING_RULES.remove("my-rule")
    repo.commit("2026-03-01", {"MEMORY.md": "- Glaze: TBD\n"})
    with pytest.raises(AssertionError, match="Add my-rule to REPAIRING_RULES"):
        repo.run("check")
