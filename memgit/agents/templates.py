"""The texts that memgit gives to agents and writes into repositories."""

from pathlib import Path

TEMPLATES = Path(__file__).parent.parent / "templates"


def template(name: str) -> str:
    return (TEMPLATES / name).read_text("utf-8")
