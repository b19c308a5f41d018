"""Repositories for benchmarks, built quickly, the cost of a command, and a table to print."""

import os
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from time import perf_counter
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """User and system time, with that of git."""
    megabytes: int


def run(root: Path, *arguments: str, ok: tuple[int, ...] = (0,)) -> Cost:
    """Run Python with these arguments."""
    start = perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in ok:
        sys.exit(f"{arguments} failed in {root}")
    megabytes = usage.ru_maxrss // (1 << 20 if sys.platform == "darwin" else 1024)
    return Cost(perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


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
    clone_markdown(source, commit, root)
    day = date.fromisoformat(git(root, "log", "-1", "--format=%as").strip()) + timedelta(days=1)
    os.environ["MEMGIT_NOW"] = datetime.combine(day, time(12), UTC).isoformat()


def clone_markdown(source: Path, commit: str, root: Path) -> None:
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", source, root], check=True)
    git(root, "sparse-checkout", "set", "--no-cone", "*.md", ".gitignore", "/.memgit/")
    git(root, "checkout", "--quiet", "--force", "-B", "main", commit)


def git(root: Path, *args: str) -> str:
    return subprocess.run(["git", *args], cwd=root, check=True, capture_output=True, text=True).stdout


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row), "|")
