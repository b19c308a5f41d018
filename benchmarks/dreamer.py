"""Precision and recall of a model's promotions on labelled logs. See docs/models.md.

`briefs` writes what the model is to read. Put its answer to each NAME.txt in NAME.json, then run `score`.
Neither shows a label, so whoever answers may run both.
"""

import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import count, groupby
from pathlib import Path

import click
from mining import read_labelled, share

from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.mining.training import LabelledLog
from memgit.dream.plan import plan_with
from memgit.dream.reading import read_night
from memgit.judge.proposal import find_proposals
from memgit.memory.log_names import date_in_name
from memgit.repo.repository import Repository

LIMIT = 1000

Place = tuple[Path, str, int]


def build(root: Path, logs: Sequence[LabelledLog]) -> None:
    """A repository with only these logs, and the clock on the day after the last."""
    last = max(filter(None, (date_in_name(Path(log.document.path).name) for log in logs)))
    os.environ["MEMGIT_NOW"] = f"{last + timedelta(days=1)}T12:00:00+00:00"
    if root.exists():
        return
    for log in logs:
        (root / log.document.path).parent.mkdir(parents=True, exist_ok=True)
        (root / log.document.path).write_bytes(log.document.file.data)
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    commit = (*identity, "commit", "-qm", "Logs", f"--date={last}T12:00:00+00:00")
    for args in (("init", "-q"), ("add", "-A"), commit):
        subprocess.run(["git", "-C", root, *args], check=True)


def dream(root: Path, *args: str, answer: str = "") -> dict:
    command = ["memgit", "-C", str(root), "dream", "--json", *args]
    return json.loads(subprocess.run(command, input=answer.encode(), capture_output=True, check=True).stdout)


def write_briefs(root: Path) -> None:
    for number in count(1):
        brief = dream(root, "--brief", *["--reread"] * (number == 1))
        file = root.with_name(f"{root.name}-{number}.txt")
        file.write_text(brief["brief"], encoding="utf-8")
        click.echo(f"{file}: {brief['unread']} entries")
        if not brief["has_more"]:
            return
        dream(root, "--proposals", "-", answer='{"proposals": []}')


def promoted(root: Path) -> dict[str, set[Place]]:
    """The first evidence of each promotion, by who proposed it."""
    files = sorted(root.parent.glob(f"{root.name}-*.json"))
    proposals = [found for file in files for found in find_proposals(file.read_text(encoding="utf-8")) or ()]
    answer = json.dumps({"proposals": proposals})
    night = read_night(Repository.open(root), "HEAD")
    alone = plan_with(night, [Dreamer(answer=answer, is_trial=True)], LIMIT)
    click.echo(f"{root.name}: {len(proposals)} proposals, {len(alone.dropped)} dropped")
    options = ("--dry-run", "--limit", str(LIMIT))
    runs = {
        "the model alone": [change.as_json() for change in alone.changes],
        "the rules alone": dream(root, *options)["changes"],
        "both": dream(root, *options, "--proposals", "-", answer=answer)["changes"],
    }
    return {
        name: {
            (root, c["evidence"][0]["path"], c["evidence"][0]["line"])
            for c in changes
            if c["op"] == "promote"
        }
        for name, changes in runs.items()
    }


def places(root: Path, logs: Iterable[LabelledLog], label: str) -> set[Place]:
    return {(root, log.document.path, line) for log in logs for line in getattr(log, label)}


@click.command(help=__doc__)
@click.argument("step", type=click.Choice(["briefs", "score"]))
@click.argument("labels", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
def main(step: str, labels: Path, clones: Path, work: Path) -> None:
    keep, maybe, picks = set[Place](), set[Place](), dict[str, set[Place]]()
    for name, group in groupby(read_labelled(labels, clones), key=lambda log: log.repository):
        root, logs = work / name.replace("/", "+"), list(group)
        build(root, logs)
        if step == "briefs":
            write_briefs(root)
            continue
        keep |= places(root, logs, "keep")
        maybe |= places(root, logs, "maybe")
        for who, found in promoted(root).items():
            picks.setdefault(who, set()).update(found)
    for who, found in picks.items():
        precision, recall = (
            share(len(found & (keep | maybe)), len(found)),
            share(len(found & keep), len(keep)),
        )
        click.echo(f"{who:16} precision {precision:15} recall {recall}")


if __name__ == "__main__":
    main()
