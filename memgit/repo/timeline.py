"""Which commit was checked out when."""

import re
from typing import NamedTuple

from memgit.repo.repository import FATAL, Repository


class Checkout(NamedTuple):
    since: int
    """Seconds since the epoch."""
    commit: str


def checkouts(repository: Repository) -> list[Checkout]:
    """Oldest first. The reflog knows when a pull arrived; before it begins, commit times stand in."""
    moves = _log(repository, "--walk-reflogs", "--date=unix", "--format=%gd %H")
    commits = _log(repository, "--first-parent", "--format=%ct %H")
    return [commit for commit in commits if not moves or commit.since < moves[0].since] + moves


def _log(repository: Repository, *flags: str) -> list[Checkout]:
    rows = repository.run("log", "--no-show-signature", *flags, "HEAD", "--", ok=(0, FATAL)).decode()
    return [Checkout(int(time), commit) for time, commit in re.findall(r"(\d+)\}? (\w+)\n", rows)][::-1]
