import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import memgit
from memgit.cli.main import memgit as cli
from memgit.memory.config import Config, parse_config
from scripts import commands_page

PROJECT = Path(__file__).parent.parent
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/**/*.md"))]
SOURCES = ("memgit/**/*.py", "benchmarks/**/*.py", "scripts/*.*", "examples/**/*.yml", "*.yml", "*.toml")
# A path in backticks is an example from a user's repository, not a page of this one.
PAGE_PATH = r"(?<![`@/\w])docs/[\w/-]+\.md(?:#[\w-]+)?"


def without_code_blocks(page):
    return re.sub(r"(?ms)^\s*(`{3,}).*?^\s*\1$", "", page.read_text("utf-8"))


def anchors(page):
    """Return the anchors that GitHub gives to the page's headings."""
    headings = re.findall(r"(?m)^#+ (.+)", without_code_blocks(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def exists(link, folder, own_page=None):
    path, _, anchor = link.partition("#")
    target = folder / path if path else own_page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_the_commands_page_names_every_command_and_option():
    """Not word for word, since click's versions describe options differently."""

    def named(text):
        return re.findall(r"^## memgit.*|^- `(?:-\w, )?--?[\w-]+|\[--json\]", text, re.MULTILINE)

    assert named(commands_page.PAGE.read_text()) == named(commands_page.page())


def test_the_configuration_page_shows_the_real_defaults():
    shown = (PROJECT / "docs/reference/configuration.md").read_text().split("```yaml\n")[1].split("```")[0]
    assert parse_config("page", shown.encode()) == Config()
    assert re.findall(r"(?m)^(\w+):", shown) == list(Config._fields)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]+`", "", without_code_blocks(page))
    links = re.findall(r"\]\((?!https?:)([^)]+)", prose)
    assert [link for link in links if not exists(link, page.parent, own_page=page)] == []


def test_the_pages_that_the_source_names_exist():
    files = [path for pattern in SOURCES for path in PROJECT.glob(pattern)]
    named = {link for path in files for link in re.findall(PAGE_PATH, path.read_text("utf-8"))}
    assert "docs/reference/python.md" in named
    assert [link for link in named if not exists(link, PROJECT)] == []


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


def test_the_map_of_the_code_names_only_what_exists():
    page = re.sub(r"(?ms)^\s*```.*?```$", "", (PROJECT / "docs/architecture.md").read_text())
    own = page.partition("Take a row's facts")[0]
    files = [path for top in ("memgit", "tests", "benchmarks") for path in (PROJECT / top).rglob("*.py")]
    paths = {*re.findall(r"`([\w/]+\.py)`", own)} - {"check/rules/my_rule.py"}
    assert [path for path in paths if not any(file.match(path) for file in files)] == []
    source = [file.read_text() for file in (PROJECT / "memgit").rglob("*.py")]
    words = {word for text in source for word in re.findall(r"\w+", text)}
    assert set(re.findall(r"`(\w+)`", own)) - words - {"NAME_command", "actionlint", "act"} == set()
