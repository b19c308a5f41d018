"""The Action's own files. `scripts/run_action.py` runs them."""

import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement

from tests.programs import install, runs_of

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@pytest.mark.parametrize("name", ["memgit-dream.yml", "memgit-review.yml"])
def test_example_is_what_init_writes(name):
    template = ROOT / "memgit/templates/workflows" / name
    assert (ROOT / "examples/workflows" / name).read_text() == template.read_text()


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/workflows/*dream-*")), ids=lambda path: path.name)
def test_an_example_with_a_model_only_adds_to_the_plain_one(path):
    plain = path.with_name("memgit-dream.yml").read_text().splitlines()
    assert [line for line in plain if line not in path.read_text() and "timeout" not in line] == []


def test_every_input_is_used_and_only_through_the_environment():
    steps = ACTION["runs"]["steps"]
    passed = {value for step in steps for value in step.get("env", {}).values()}
    assert passed == {f"${{{{ inputs.{name} }}}}" for name in ACTION["inputs"]}
    assert not any("${{" in step["run"] for step in steps)


def test_pins_satisfy_the_project():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    text = (ROOT / "action-requirements.txt").read_text()
    pins = re.findall(r"^([\w.-]+)==(\S+)", text, re.MULTILINE)

    for needed in map(Requirement, project["project"]["dependencies"]):
        versions = [version for name, version in pins if name == needed.name]
        assert versions, f"{needed} is not pinned: run scripts/pin-action-requirements.sh"
        assert all(version in needed.specifier for version in versions)
    assert "://" not in text


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/workflows/*")), ids=lambda path: path.name)
def test_an_example_gives_real_inputs_and_its_token_to_nothing_else(path):
    [job] = yaml.safe_load(path.read_text())["jobs"].values()
    checkout, *_, memgit = job["steps"]
    assert checkout["with"]["persist-credentials"] is False
    assert memgit["uses"] == "./.github/actions/memgit"
    assert memgit.get("with", {}).keys() <= ACTION["inputs"].keys()
    assert not re.search(r"github\.token|secrets\.GITHUB_TOKEN", path.read_text())


@pytest.mark.parametrize("folder", ["bin", "Scripts"])
def test_the_steps_find_python_on_any_runner_and_start_memgit_without_the_token(tmp_path, folder):
    """Python is a stand-in that makes its environment's programs in `folder`, which is Scripts on Windows."""
    token, programs = "an-invented-token", tmp_path / "memgit-venv" / folder
    programs.mkdir(parents=True)
    (tmp_path / "packages").mkdir()
    install(programs, "python", str(tmp_path / "packages"))
    install(tmp_path, "python3", script="sys.exit(1)")
    install(tmp_path, "python")
    environment = {
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_ACTION_PATH": str(ROOT),
        "COPILOT_GITHUB_TOKEN": token,
        "GITHUB_TOKEN": token,
        "ANTHROPIC_API_KEY": "its own",
    }
    for step in ACTION["runs"]["steps"]:
        log = subprocess.check_output(
            ["bash", "-eo", "pipefail", "-c", step["run"]], env=environment, input="", text=True
        )

    started = runs_of(programs, "python")[-1]
    assert (tmp_path / "packages/memgit/__main__.py").exists()
    assert started.pop("stdin").strip() == token
    assert started["environment"]["ANTHROPIC_API_KEY"] == "its own"
    assert token not in json.dumps(started) + log
    assert "COPILOT_GITHUB_TOKEN holds the token" in log
