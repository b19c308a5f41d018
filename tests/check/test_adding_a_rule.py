"""The recipe in the docstring of `memgit.check.rules`, followed to the letter."""

import sys
import textwrap

import pytest

from memgit.check import rules
from memgit.memory.config import RULES

IMPORTS = """
from collections.abc import Iterator

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
"""


@pytest.fixture(autouse=True)
def my_rule(tmp_path, monkeypatch):
    example = next(part for part in rules.__doc__.split("\n\n") if "def find" in part)
    (tmp_path / "my_rule.py").write_text(IMPORTS + textwrap.dedent(example))
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(tmp_path)])
    monkeypatch.setitem(RULES, "my-rule", "warning")
    yield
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
