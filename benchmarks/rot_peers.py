"""What is flagged among the lines that benchmarks.rot scores: by `memgit check`, by ctxlint, and by age.

LABELS and CLONES are as there. CTXLINT is the program from npm's @yawlabs/ctxlint.
"""

import json
import logging
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import click

from benchmarks.scratch import check_out, git, print_table
from memgit import Workspace

AGES = (7, 30)
SECONDS_A_DAY = 86_400

Place = tuple[str, int]


def flagged_by_ctxlint(program: Path, root: Path, paths: Iterable[str]) -> set[Place]:
    """Return the lines of its errors and warnings. It has its defaults, and is told to read `paths`."""
    (root / ".ctxlintrc").write_text(json.dumps({"contextFiles": list(paths)}), encoding="utf-8")
    report = subprocess.run([program, "--format", "json"], cwd=root, stdout=subprocess.PIPE).stdout
    return {
        (file["path"], issue["line"])
        for file in json.loads(report)["files"]
        for issue in file["issues"]
        if issue["severity"] != "info"
    }


def days_unchanged(root: Path, paths: Iterable[str]) -> dict[Place, float]:
    """The age of each line at the last commit, by `git blame`. Blank lines and headings are left out."""
    now = int(git(root, "log", "-1", "--format=%at"))
    ages = {}
    for path in paths:
        rows = git(root, "blame", "--line-porcelain", "--", path).split("\n")
        times = (int(row.split()[1]) for row in rows if row.startswith("author-time "))
        texts = (row.strip() for row in rows if row.startswith("\t"))
        for line, (time, text) in enumerate(zip(times, texts, strict=True), 1):
            if text and not text.startswith("#"):
                ages[path, line] = (now - time) / SECONDS_A_DAY
    return ages


def score(files: dict[str, dict], flagged: set[Place]) -> Counter[str]:
    """Count the flags on lines that were labelled. One on an unsure line is neither found nor wrong."""
    tally: Counter[str] = Counter()
    for path, labels in files.items():
        read = {line for first, last in labels["read"] for line in range(first, last + 1)}
        outdated = {label["line"] for label in labels["outdated"]}
        lines = {line for line in read if (path, line) in flagged}
        wrong = lines - outdated - set(labels["unsure"])
        tally.update(outdated=len(outdated), found=len(lines & outdated), flags=len(lines), wrong=len(wrong))
    return tally


def check_out_other_files(root: Path) -> None:
    """Add what is not markdown, so that ctxlint sees every path. What a partial clone lacks is empty."""
    subprocess.run(
        ["git", "checkout-index", "--all", "--ignore-skip-worktree-bits"], cwd=root, capture_output=True
    )
    for path in git(root, "ls-files", "-z").split("\0")[:-1]:
        if not ((root / path).exists() or (root / path).is_symlink()):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).touch()


@click.command(help=__doc__)
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("ctxlint", type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path))
def main(labels: Path, clones: Path, ctxlint: Path) -> None:
    logging.getLogger("memgit").setLevel(logging.ERROR)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for source in json.loads(labels.read_text(encoding="utf-8")):
        with tempfile.TemporaryDirectory() as folder:
            root, files = Path(folder), source["files"]
            check_out(clones, source["repo"], source["commit"], root)
            ages = days_unchanged(root, files)
            for days in AGES:
                old = {place for place, age in ages.items() if age >= days}
                tallies[f"unchanged for {days} days"] += score(files, old)
            check_out_other_files(root)
            findings = Workspace(root).check().findings
            tallies["memgit check"] += score(files, {(found.path, found.line) for found in findings})
            tallies["ctxlint"] += score(files, flagged_by_ctxlint(ctxlint, root, files))
    columns = ("outdated", "found", "flags", "wrong")
    print_table(
        ("flagged by", *columns), ((name, *(tally[c] for c in columns)) for name, tally in tallies.items())
    )


if __name__ == "__main__":
    main()
