"""What a dream merges among PAWS's look-alike sentences: python -m benchmarks.merging PAIRS.tsv"""

import argparse
import tempfile
from collections import defaultdict
from datetime import date
from pathlib import Path
from statistics import mean

from benchmarks.scratch import build_repository, print_table
from memgit import Workspace

LABELS = {"0": "differ in meaning", "1": "paraphrases"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    rows = [line.split("\t")[1:] for line in parser.parse_args().pairs.read_text("utf-8").splitlines()[1:]]
    pairs = [(first, second, LABELS[label]) for first, second, label in rows]
    pairs[::10] = [(first, f"**{first.rstrip(' .')}**", "reformatted copies") for first, _, _ in rows[::10]]
    files = {
        f"memory/note-{n}.md": f"# Facts\n\n- {first}\n- {second}\n"
        for n, (first, second, _) in enumerate(pairs)
    }
    with tempfile.TemporaryDirectory() as folder:
        build_repository(Path(folder), [(date(2026, 1, 1), files)])
        changes = Workspace(folder).dream(dry_run=True, limit=10 * len(pairs)).changes
    touched = {change.path for change in changes}
    merged = defaultdict(list)
    for path, (_, _, kind) in zip(files, pairs, strict=True):
        merged[kind].append(path in touched)
    print_table(
        ["pairs", "number", "merged"], [[kind, len(was), float(mean(was))] for kind, was in merged.items()]
    )


if __name__ == "__main__":
    main()
