"""Dreams and checks on a large memory: python -m benchmarks.large [REPOSITORY]

With no repository, it makes one of 65,000 entries in 1,500 files. A given one is cloned and left as it is;
set MEMGIT_NOW to a day just after its last commit.
"""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.generated import Writer, commits
from benchmarks.scratch import Cost, build_repository, clone_markdown, print_table, run
from memgit import clock

DREAM = ("-m", "memgit", "dream", "--dry-run")
CHECK = ("-m", "memgit", "check")
RECALL = ("-m", "memgit", "recall", "which model is the default")


def commit_a_log(root: Path) -> None:
    log = root / f"memory/{clock.now().date()}-benchmark.md"
    log.parent.mkdir(exist_ok=True)
    log.write_text("".join(Writer(seed=1).sections(40, is_logged=True)), "utf-8")
    identity = ["-c", "user.name=B", "-c", "user.email=b@example.com"]
    subprocess.run(["git", "add", "--force", log], cwd=root, check=True)
    subprocess.run(["git", *identity, "commit", "--quiet", "--message=Log"], cwd=root, check=True)


def measure(root: Path) -> Iterator[tuple[str, Cost]]:
    def forget() -> None:
        shutil.rmtree(root / ".git/memgit/cache")

    yield "first recall", run(root, *RECALL)
    forget()
    yield "cold `check`", run(root, *CHECK, ok=(0, 1))
    yield "warm `check`", run(root, *CHECK, ok=(0, 1))
    forget()
    yield "cold dream", run(root, *DREAM)
    yield "warm dream", run(root, *DREAM)
    commit_a_log(root)
    yield "dream after one new log", run(root, *DREAM)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path, nargs="?")
    parser.add_argument("--files", type=int, default=1500, help="of a made-up memory")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        if arguments.repository:
            clone_markdown(arguments.repository, "HEAD", root)
        else:
            build_repository(root, commits(Writer(), arguments.files))
        rows = ([name, cost.seconds, cost.cpu_seconds, cost.megabytes] for name, cost in measure(root))
        print_table(["command", "seconds", "CPU seconds", "MB"], rows)


if __name__ == "__main__":
    main()
