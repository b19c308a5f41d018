"""Times `memgit check --staged` on a repository: python benchmarks/staged.py PATH

The repository is only read. Each kind of commit is staged in a scratch clone and checked several
times with a warm cache; the figure is the median time of the whole process.
"""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from memgit.language.references import find_references
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Staged
from memgit.repo.repository import Repository


def git(clone: Path, *args: str, stdin: bytes = b"") -> bytes:
    return subprocess.run(["git", *args], cwd=clone, input=stdin, stdout=subprocess.PIPE, check=True).stdout


def commits(memory: Memory) -> dict[str, dict[str, bytes | None]]:
    """The files that each kind of commit writes, or deletes."""
    stable = [document for document in memory.documents.values() if document.kind == Kind.STABLE]
    index = min(stable, key=lambda document: (not document.path.endswith("MEMORY.md"), len(document.path)))
    log = f"{memory.layout.home}/memory/{memory.today}-benchmark.md".lstrip("/")
    notes = b"# Notes\n\n- Moved the nightly export to 02:00.\n- Default model: falcon-3\n"
    fact = b"\n- Export schedule: 02:00, set in `scripts/export.py`\n"
    kinds: dict[str, dict[str, bytes | None]] = {
        "code only": {"benchmark.py": b"LIMIT = 5\n"},
        "a new log": {log: notes},
        "a log and MEMORY.md": {log: notes, index.path: index.file.data + fact},
    }
    named = {reference.name for document in stable for reference in find_references(document.text)}
    if mentioned := sorted(named & memory.snapshot.tracked().keys() - memory.versions.keys()):
        kinds["deleting a mentioned file"] = {mentioned[0]: None}
    return kinds


def stage_only(clone: Path, files: dict[str, bytes | None]) -> None:
    git(clone, "read-tree", "HEAD")
    for path, content in files.items():
        if content is None:
            git(clone, "update-index", "--force-remove", path)
        else:
            blob = git(clone, "hash-object", "-w", "--stdin", stdin=content).decode().strip()
            git(clone, "update-index", "--add", "--cacheinfo", f"100644,{blob},{path}")


def timed_after_commit(clone: Path, run: int) -> tuple[float, float]:
    """As in daily use, where the cache is one commit behind."""
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    commit = git(
        clone,
        *identity,
        "commit-tree",
        git(clone, "write-tree", "--missing-ok").decode().strip(),
        "-p",
        "HEAD",
        "-m",
        "-",
    )
    git(clone, "update-ref", "HEAD", commit.decode().strip())
    stage_only(clone, {"benchmark.py": b"LIMIT = %d\n" % run})
    return timed(clone)


def report(name: str, times: list[tuple[float, float]]) -> None:
    clock, cpu = map(statistics.median, zip(*times, strict=True))
    print(f"{name:<32}{clock:.2f} s ({cpu:.2f} s of CPU)")


def timed(clone: Path) -> tuple[float, float]:
    """Seconds on the clock and on the CPU, git's included."""
    used, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "memgit", "check", "--staged"], cwd=clone, capture_output=True
    )
    elapsed, now = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode > 1 or b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode())
    return elapsed, now.ru_utime + now.ru_stime - used.ru_utime - used.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--runs", type=int, default=7)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder)
        git(clone, "clone", "-q", "--shared", "--no-checkout", str(args.repository.resolve()), ".")
        git(clone, "read-tree", "HEAD")
        memory = Memory(Staged(Repository.open(clone)))
        print(f"{len(memory.snapshot.tracked()):,} files, {len(memory.versions):,} of them memory")
        for name, files in commits(memory).items():
            stage_only(clone, files)
            timed(clone)  # Warms the cache.
            report(name, [timed(clone) for _ in range(args.runs)])
        report("code only, just after a commit", [timed_after_commit(clone, run) for run in range(args.runs)])


if __name__ == "__main__":
    main()
