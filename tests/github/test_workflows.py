"""The Action's own files. `scripts/run_action.py` runs them."""

import re
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.mark.parametrize("name", ["memgit-dream.yml", "memgit-review.yml"])
def test_example_is_what_init_writes(name):
    template = ROOT / "memgit/templates/workflows" / name
    assert (ROOT / "examples/workflows" / name).read_text() == template.read_text()


def test_every_input_is_used_and_only_through_the_environment():
    steps = ACTION["runs"]["steps"]
    passed = {value for step in steps for value in step.get("env", {}).values()}
    assert passed == {f"${{{{ inputs.{name} }}}}" for name in ACTION["inputs"]}
    assert not any("${{" in step["run"] for step in steps)


def test_pins_satisfy_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    text = (ROOT / "action-requirements.txt").read_text()
    pins = re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE)

    for needed in map(Requirement, project["project"]["dependencies"] + project["build-system"]["requires"]):
        versions = [version for name, version in pins if name == needed.name]
        assert versions, f"{needed} is not pinned: run scripts/pin-action-requirements.sh"
        assert all(version in needed.specifier for version in versions)
    assert "://" not in text
