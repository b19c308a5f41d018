"""Measures the precision and recall of the miner on labelled logs, and trains its classifier.

    python benchmarks/mining.py CLONES benchmarks/data/mining-labels.json [MORE_LABELS...] [--write]

Train again after changing a word list that the classifier uses as a feature. A labels file holds only line
numbers. `unread` lines, such as those that might hold a credential, are left out of training and measuring:

    [{"repo": "owner/name", "commit": "...",
      "logs": {"memory/2026-03-01.md": {"keep": [4], "maybe": [7], "unread": [9]}}}]

mining-labels.json is model-labelled, and covers 64 logs of six public repositories. The shipped weights were
also trained on 53 other model-labelled logs that are not in this repository, so yours will differ slightly.
"""

import json
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from memgit.dream.promotion import training
from memgit.dream.promotion.miner import SHIPPED
from memgit.dream.promotion.training import LabelledLog, Pick
from memgit.memory.document import Document
from memgit.memory.kinds import Kind

SUREST = 20


def read_labelled(labels: Path, clones: Path) -> Iterator[LabelledLog]:
    for source in json.loads(labels.read_text(encoding="utf-8")):
        clone = clones / source["repo"].replace("/", "+")
        clone = clone / "repo" if (clone / "repo").is_dir() else clone
        for path, lines in source["logs"].items():
            shown = subprocess.run(
                ["git", "-C", clone, "show", f"{source['commit']}:{path}"], capture_output=True
            )
            if shown.returncode:
                raise click.ClickException(f"Cannot read {path}. Clone {source['repo']} into {clone}.")
            marks = (frozenset(lines.get(name, ())) for name in ("keep", "maybe", "unread"))
            yield LabelledLog(source["repo"], Document(path, shown.stdout, Kind.LOG), *marks)


def share(part: int, whole: int) -> str:
    return f"{part / whole:.2f} ({part}/{whole})" if whole else "-"


def report(title: str, logs: Sequence[LabelledLog], picks: Sequence[Pick]) -> None:
    ranked = sorted((pick for pick in picks if pick.log in logs), key=lambda pick: -pick.mined.score)
    precision = share(sum(pick.is_acceptable for pick in ranked), len(ranked))
    recall = share(sum(pick.is_clear for pick in ranked), sum(len(log.keep) for log in logs))
    surest = share(sum(pick.is_acceptable for pick in ranked[:SUREST]), len(ranked[:SUREST]))
    click.echo(f"  {title:44} precision {precision:15} recall {recall:15} surest {surest}")


@click.command()
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument(
    "labels", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("--write", is_flag=True, help="Replace the shipped classifier with the one trained here.")
def main(clones: Path, labels: tuple[Path, ...], write: bool) -> None:
    """Train on the logs that the LABELS files name, read from CLONES/owner+name, and measure the result."""
    by_file = {file.name: list(read_labelled(file, clones)) for file in labels}
    logs = [log for some in by_file.values() for log in some]
    names = sorted({log.repository for log in logs})
    if len(names) < 2:
        raise click.UsageError("Leaving a repository out takes labels for at least two.")
    groups = (
        {name: [log for log in logs if log.repository == name] for name in names} | by_file | {"all": logs}
    )
    classifier = training.train(logs)
    click.echo(f"Threshold {classifier.threshold}")
    held_out = training.passing(training.held_out_picks(logs), classifier.threshold)
    for title, picks in {
        "Each repository left out of training": held_out,
        "Those of them that a dream takes unasked": [pick for pick in held_out if pick.mined.is_sure],
        "In sample": training.picks(logs, classifier),
    }.items():
        click.echo(title)
        for name, group in groups.items():
            report(name, group, picks)
    if write:
        SHIPPED.write_text(classifier.as_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
