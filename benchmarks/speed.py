"""Recall against bm25s: python -m benchmarks.speed LOCOMO.json

Its 100,000 entries are 14 words drawn from LoCoMo's conversations, 100 to a file and a file to a commit.
"""

import argparse
import json
import random
import subprocess
import tempfile
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks.scratch import build_repository, print_table, run

PEER_SETUP = """
import bm25s, pathlib, sys, Stemmer
def tokens(texts): return bm25s.tokenize(texts, stemmer=Stemmer.Stemmer("english"))
"""
PEER_INDEX = """
lines = [line for file in pathlib.Path("memory").iterdir() for line in file.read_text().splitlines()]
index = bm25s.BM25()
index.index(tokens(lines))
index.save("../peer", corpus=lines)
"""
PEER_QUERY = (
    'print(bm25s.BM25.load("../peer", mmap=True, load_corpus=True).retrieve(tokens(sys.argv[1:]), k=10))'
)
MEMGIT = ("-m", "memgit")


def build(root: Path, words: list[str], entries: int) -> None:
    chance, commits = random.Random(0), []
    for number in range(entries // 100):
        day = date(2026, 1, 1) + timedelta(days=number)
        path = f"memory/{day}.md"
        commits.append(
            (day, {path: "".join(f"- {' '.join(chance.choices(words, k=14))}\n" for _ in range(100))})
        )
    build_repository(root, commits)


def commit_a_line(root: Path, text: str) -> None:
    with max(root.glob("memory/*.md")).open("a") as log:
        log.write(f"- {text}\n")
    identity = ["-c", "user.name=B", "-c", "user.email=b@example.com"]
    subprocess.run(["git", *identity, "commit", "--quiet", "--all", "--message=Note"], cwd=root, check=True)


def recall(folder: Path, words: list[str], queries: list[str]) -> None:
    root = folder / "repository"
    build(root, words, 100_000)
    costs = {"cold": [(run(root, *MEMGIT, "recall", queries[0]), run(root, "-c", PEER_SETUP + PEER_INDEX))]}
    for state in ("warm", "after a commit"):
        for query in queries:
            if state != "warm":
                commit_a_line(root, query)
            ours = run(root, *MEMGIT, "recall", query, "-k", "10")
            costs.setdefault(state, []).append((ours, run(root, "-c", PEER_SETUP + PEER_QUERY, query)))
    rows = [
        [
            state,
            median(ours.seconds for ours, _ in pairs),
            median(theirs.seconds for _, theirs in pairs),
            median(ours.seconds / theirs.seconds for ours, theirs in pairs),
            max(ours.megabytes for ours, _ in pairs),
        ]
        for state, pairs in costs.items()
    ]
    print_table(["index", "memgit, s", "bm25s, s", "ratio", "memgit, MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    arguments = parser.parse_args()
    samples = json.loads(arguments.locomo.read_text("utf-8"))
    sessions = [
        part for sample in samples for part in sample["conversation"].values() if isinstance(part, list)
    ]
    words = [word for session in sessions for turn in session for word in turn["text"].split()]
    with tempfile.TemporaryDirectory() as folder:
        recall(Path(folder), words, [qa["question"] for qa in samples[0]["qa"][:9]])


if __name__ == "__main__":
    main()
