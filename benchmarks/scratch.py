"""Repositories for benchmarks, built quickly, and a table to print."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time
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


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
