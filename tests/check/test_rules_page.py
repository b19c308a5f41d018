import re
from pathlib import Path
from pkgutil import iter_modules

from memgit.check import rules
from memgit.memory.config import RULES

PAGE = (Path(__file__).parents[2] / "docs/reference/rules.md").read_text("utf-8")


def test_every_rule_runs_and_is_listed_with_its_severity():
    assert {module.name.replace("_", "-") for module in iter_modules(rules.__path__)} == RULES.keys()
    assert dict(re.findall(r"(?m)^\| \[`([\w-]+)`\]\(#\1\) \| (\w+)", PAGE)) == RULES


def test_every_rule_is_documented_the_same_way():
    sections = [section.split("\n", 1) for section in PAGE.split("\n## ")[1:]]
    parts = {rule: re.findall(r"(?m)^(?:\*\*\w+\.\*\*|```diff)", text) for rule, text in sections}
    assert parts == {rule: ["**What.**", "**Why.**", "**Remedy.**", "```diff"] for rule in RULES}
