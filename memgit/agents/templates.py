"""The texts that memgit gives to agents and writes into repositories."""

from pathlib import Path

TEMPLATES = Path(__file__).parent.parent / "templates"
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
