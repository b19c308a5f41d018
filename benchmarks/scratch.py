"""Repositories for benchmarks, built quickly, and a table to print."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path


def build_repository(root: Path, commits: Iterable[tuple[date, Mapping[str, str]]]) -> None:
    """One commit for each day's files. Leaves the clock on the day of the last."""
    stream = []
    for day, files in commits:
        noon = datetime.combine(day, time(12), UTC)
        stream.append(
            b"commit refs/heads/main\ncommitter B <b@example.com> %d +0000\ndata 0\n" % noon.timestamp()
        )
        for path, text in files.items():
            stream.append(
                b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(text.encode()), text.encode())
            )
        os.environ["MEMGIT_NOW"] = noon.isoformat()
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=b"".join(stream), check=True)
    subprocess.run(["git", "checkout", "--quiet", "--force"], cwd=root, check=True)


def check_out(clones: Path, name: str, commit: str, root: Path) -> None:
    """A public repository's markdown at `commit`. Leaves the clock on the day after."""
    source = clones / name.replace("/", "+")
    source = source / "repo" if (source / "repo").is_dir() else source
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", source, root], check=True)

    def git(*args: str) -> str:
        return subprocess.run(["git", *args], cwd=root, check=True, capture_output=True, text=True).stdout

    git("sparse-checkout", "set", "--no-cone", "*.md", ".gitignore", "/.memgit/")
    git("checkout", "--quiet", "-B", "main", commit)
    day = date.fromisoformat(git("log", "-1", "--format=%as").strip()) + timedelta(days=1)
    os.environ["MEMGIT_NOW"] = datetime.combine(day, time(12), UTC).isoformat()


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
