"""Owners' questions on real memory, beside BM25: python -m benchmarks.questions QUESTIONS.json CLONES

With --dreamt, up to five dreams with `--limit 0` are merged first, by the model that the environment names.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any

import bm25s
import Stemmer

from benchmarks.scratch import check_out, print_table
from memgit import Hit, Workspace
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository

DEPTH = 5
NIGHTS = 5
FIGURES = ("top 5", "first", "silent", "mute", "outdated first")

Row = dict[str, Any]
Search = Callable[[str, Sequence[str]], Sequence[Hit | Entry]]
"""From a question and its other wordings to the best entries."""


def with_memgit(root: Path) -> Search:
    return lambda question, also: Workspace(root).recall(question, k=DEPTH, also=also).hits


def with_bm25(root: Path) -> Search:
    """Over memgit's entries, each with its headings. The scores of several wordings are added."""
    entries = list(Memory(open_listing(Repository.open(root))).entries())

    def tokens(texts: list[str]) -> Any:
        return bm25s.tokenize(
            texts, stemmer=Stemmer.Stemmer("english"), return_ids=False, show_progress=False
        )

    index = bm25s.BM25()
    index.index(tokens([" ".join([*entry.context, entry.text]) for entry in entries]), show_progress=False)

    def search(question: str, also: Sequence[str]) -> list[Entry]:
        scores = index.get_scores(
            [token for wording in tokens([question, *also]) for token in wording] or [""]
        )
        return [entries[at] for at in (-scores).argsort()[:DEPTH] if scores[at] > 0]

    return search


def teach(root: Path) -> None:
    for _ in range(NIGHTS):
        command = [sys.executable, "-m", "memgit", "dream", "--limit", "0", "--json"]
        dream = json.loads(subprocess.run(command, cwd=root, check=True, stdout=subprocess.PIPE).stdout)
        if not dream["commit"]:
            return
        subprocess.run(["git", "merge", "--quiet", "--ff-only", dream["commit"]], cwd=root, check=True)


def outcomes(row: Row, hits: Sequence[Hit | Entry]) -> Iterator[tuple[str, bool]]:
    def among(some: Sequence[Hit | Entry], places: list[tuple[str, int]]) -> bool:
        return any(hit.path == path and hit.line <= n <= hit.end_line for hit in some for path, n in places)

    if not row["answers"]:
        yield "silent", not hits
        return
    is_first = among(hits[:1], row["answers"])
    yield from (("top 5", among(hits, row["answers"])), ("first", is_first), ("mute", not hits))
    if row["outdated"]:
        yield "outdated first", among(hits[:1], row["outdated"]) and not is_first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--dreamt", action="store_true")
    arguments = parser.parse_args()
    results: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))

    def ask(name: str, search: Search, rows: list[Row]) -> None:
        for way, is_reworded in ((name, False), (f"{name}, with three more wordings", True)):
            for row in rows:
                for figure, holds in outcomes(row, search(row["question"], row["also"] * is_reworded)):
                    results[way][figure].append(holds)

    questions = json.loads(arguments.questions.read_text("utf-8"))
    for (name, commit), members in groupby(questions, key=lambda row: (row["repo"], row["commit"])):
        with tempfile.TemporaryDirectory() as folder:
            root, rows = Path(folder), list(members)
            check_out(arguments.clones, name, commit, root)
            ask("BM25", with_bm25(root), rows)
            ask("memgit", with_memgit(root), rows)
            if arguments.dreamt:
                teach(root)
                ask("memgit, taught", with_memgit(root), rows)
    table = [[way, *(float(mean(found[figure])) for figure in FIGURES)] for way, found in results.items()]
    print_table(["search", *FIGURES], table)


if __name__ == "__main__":
    main()
