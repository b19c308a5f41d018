"""The texts that memgit gives to agents and writes into repositories."""

from collections.abc import Sequence
from pathlib import Path

TEMPLATES = Path(__file__).parent
SECTIONS = {"discipline": "how far to trust a memory", "citing": "how to recall and cite"}
"""The templates that go into an agent's instructions, each with what it tells."""


def template(name: str) -> str:
    return (TEMPLATES / name).read_text("utf-8")


def versions(name: str) -> list[str]:
    """Return a template's text, then its texts in earlier releases, which `init` renews or removes."""
    former = sorted(TEMPLATES.glob(f"[0-9]*/{name}"))
    return [template(name), *(file.read_text("utf-8") for file in former)]


def skills() -> list[str]:
    """Return the names of the templates under skills/, which every agent gets."""
    return sorted(file.relative_to(TEMPLATES).as_posix() for file in TEMPLATES.glob("skills/*/SKILL.md"))


def marker_of(section: str) -> str:
    """Return the comment that stands above a section that memgit added to a markdown file."""
    return f"<!-- memgit: {section} -->"


def own_lines(lines: Sequence[str]) -> set[int]:
    """Return the numbers of the lines in an agent's instructions that are still as memgit wrote them."""
    added = (name for name in SECTIONS if marker_of(name) in lines)
    ours = {line for name in added for text in versions(f"{name}.md") for line in text.splitlines()}
    return {number for number, line in enumerate(lines, 1) if line in ours}
