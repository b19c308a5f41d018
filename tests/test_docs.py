import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import memgit
from memgit.cli.main import memgit as cli
from memgit.memory.config import Config
from memgit.memory.config_file import parse_config
from scripts import commands_page

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/**/*.md"))]


def test_the_commands_page_names_every_command_and_option():
    """Not word for word, since click's versions wrap differently."""

    def named(text):
        return re.findall(r"^## memgit.*|^  (?:-\w, )?--?[\w-]+", text, re.MULTILINE)

    assert named(commands_page.PAGE.read_text()) == named(commands_page.page())


def test_the_configuration_page_shows_the_real_defaults():
    shown = (PROJECT / "docs/reference/configuration.md").read_text().split("```yaml\n")[1].split("```")[0]
    assert parse_config("page", shown.encode()) == Config()
    assert re.findall(r"(?m)^(\w+):", shown) == list(Config._fields)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^\s*(`{3,}).*?^\s*\1$|`[^`\n]+`", "", page.read_text())
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_demo_shows_what_the_readme_says(tmp_path):
    environment = os.environ | {
        "MEMGIT": str(Path(sys.executable).with_name("memgit")),
        "TMPDIR": str(tmp_path),
    }
    shown = subprocess.check_output([PROJECT / "examples/demo.sh"], env=environment, text=True)
    quoted = (PROJECT / "README.md").read_text().split("```console\n")[1].split("```")[0]
    assert [line for line in quoted.splitlines() if line != "…" and line not in shown.splitlines()] == []


def test_version_and_completion():
    assert CliRunner().invoke(cli, ["--version"]).stdout == f"memgit {memgit.__version__}\n"
    typing = {"_MEMGIT_COMPLETE": "bash_complete", "COMP_WORDS": "memgit dream --dry", "COMP_CWORD": "2"}
    assert "--dry-run" in CliRunner().invoke(cli, env=typing, prog_name="memgit").stdout


@pytest.mark.parametrize(("setting", "is_coloured"), [("", True), ("1", False)])
def test_no_color_is_obeyed(repo, setting, is_coloured):
    repo.commit("2026-03-01", {"MEMORY.md": "- The kiln cools overnight.\n" * 2})
    result = CliRunner().invoke(cli, ["-C", str(repo.root), "dream"], env={"NO_COLOR": setting}, color=True)
    assert ("\x1b[" in result.stdout) == is_coloured
