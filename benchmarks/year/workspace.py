"""The agent's git repository. The agent only ever appends."""

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from benchmarks.year.story import Day, Note
from memgit.repo.repository import Repository

INDEX = "MEMORY.md"


@contextmanager
def sealed() -> Iterator[None]:
    """Keeps the user's git settings out, and puts the clock back afterwards."""
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "MEMGIT_"))}
    settings |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        settings |= {f"GIT_{role}_NAME": "Agent", f"GIT_{role}_EMAIL": "agent@example.invalid"}
    with mock.patch.dict(os.environ, settings, clear=True):
        yield


def set_clock(day: Day) -> None:
    for name in ("MEMGIT_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        os.environ[name] = f"{day.date}T12:00:00+00:00"


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        (root / "memory").mkdir(parents=True)
        (root / INDEX).write_text("# Long-term memory\n", encoding="utf-8")
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "gc.auto", "0")
        self.repository = Repository.open(root)

    def git(self, *args: str) -> None:
        subprocess.run(["git", *args], cwd=self.root, check=True)

    def write(self, day: Day) -> None:
        """Write the day's notes, and commit them with its citations."""
        sections = defaultdict(list)
        for note in day.log:
            sections[note.heading].append(note.markdown)
        parts = [f"# {day.date}", *(f"## {title}\n\n{_joined(lines)}" for title, lines in sections.items())]
        (self.root / "memory" / f"{day.date}.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")
        for note in day.curated:
            self._append(note)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", f"Notes for {day.date}")

    def _append(self, note: Note) -> None:
        file, heading = self.root / INDEX, f"## {note.heading}"
        lines = file.read_text(encoding="utf-8").splitlines()
        if heading not in lines:
            lines += ["", heading]
        start = lines.index(heading)
        stop = next((n for n in range(start + 1, len(lines)) if lines[n].startswith("#")), len(lines))
        last = max(n for n in range(start, stop) if lines[n])
        lines[last + 1 : last + 1] = ["", note.markdown] if last == start else [note.markdown]
        file.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _joined(lines: list[str]) -> str:
    """Bullets make a list; pasted lines stand apart."""
    return ("\n" if all(line.startswith("- ") for line in lines) else "\n\n").join(lines)
