"""Reading commits: which descend from which, what each changed, and which was checked out when."""

import base64
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

from memgit.repo.repository import FATAL, Repository

_COMMIT_MARK = b"\x01"


class FileChange(NamedTuple):
    """`old` and `new` are blob ids, or None where there was no regular file."""

    path: str
    old: str | None
    new: str | None


class Commit(NamedTuple):
    id: str
    day: date
    parents: tuple[str, ...]
    changes: list[FileChange]
    merged: "Sequence[Commit]" = ()
    """The commits that it brought in, if it is a merge and `mainline_with_merged` was asked."""


def mainline_commits(
    repository: Repository, since: str | None, tip: str, pathspecs: Sequence[str]
) -> list[Commit]:
    """First-parent commits after `since` that touch `pathspecs`, oldest first."""
    span = f"{since}..{tip}" if since else tip
    return _log(repository, ["--first-parent", "--diff-merges=first-parent", span], pathspecs)


def mainline_with_merged(
    repository: Repository, since: str | None, tip: str, pathspecs: Sequence[str]
) -> list[Commit]:
    """As `mainline_commits`, each merge with the commits that it brought in, oldest first.

    A merge is there even if it changed nothing, as when it kept our side of every conflict.
    """
    span = f"{since}..{tip}" if since else tip
    line = {commit.id: commit for commit in mainline_commits(repository, since, tip, pathspecs)}
    if not repository.run("rev-list", "-1", "--merges", span):
        return [*line.values()]
    graph = {commit.id: commit for commit in _log(repository, ["--no-patch", span], ())}
    first_parents = repository.text("rev-list", "--first-parent", "--reverse", span).split()
    mergers = _mergers(graph, first_parents)
    merged = defaultdict(list)
    for commit in _log(repository, ["--full-history", "--no-merges", "--topo-order", span], pathspecs):
        if mergers[commit.id] != commit.id:
            merged[mergers[commit.id]].append(commit)
    wanted = (line.get(i, graph[i]) for i in first_parents if i in line or i in merged)
    return [commit._replace(merged=merged[commit.id]) for commit in wanted]


def _mergers(graph: Mapping[str, Commit], first_parents: Sequence[str]) -> dict[str, str]:
    """For each commit, the earliest of `first_parents` that has it."""
    mergers: dict[str, str] = {}
    for merger in first_parents:
        waiting = [merger]
        while waiting:
            if (commit := waiting.pop()) in graph and commit not in mergers:
                mergers[commit] = merger
                waiting += graph[commit].parents
    return mergers


def commits_only_in(repository: Repository, tip: str, other: str | None) -> list[Commit]:
    """The commits that `tip` has and `other` lacks, oldest first, leaving out merges."""
    return _log(repository, ["--no-merges", "--topo-order", f"{other}..{tip}" if other else tip], ())


def commits_since(repository: Repository, tip: str, day: date, pathspecs: Sequence[str]) -> list[Commit]:
    """The commits from `day` on that touch `pathspecs`, oldest first, leaving out merges."""
    return _log(repository, ["--no-merges", "--full-history", f"--since={day} 00:00 +0000", tip], pathspecs)


def commit_message(repository: Repository, commit: str) -> str:
    return repository.text("log", "-1", "--no-show-signature", "--format=%B", commit, "--")


def mainline_descendants(repository: Repository, base: str, tip: str) -> list[tuple[str, datetime]]:
    """The first parents of `tip` that descend from `base`, oldest first, with their author times."""
    line = set(repository.text("rev-list", "--first-parent", f"{base}..{tip}").split())
    flags = ("--ancestry-path", "--topo-order", "--reverse", "--no-show-signature", "--format=%H %aI")
    rows = (row.split() for row in repository.text("log", *flags, f"{base}..{tip}", "--").splitlines())
    return [(commit, datetime.fromisoformat(written)) for commit, written in rows if commit in line]


def is_on_mainline(repository: Repository, commit: str, tip: str) -> bool:
    """Whether following first parents from `tip` reaches `commit`."""
    rows = repository.text("rev-list", "--first-parent", "--parents", f"{commit}..{tip}", ok=(0, FATAL))
    parents_of_oldest = rows.rpartition("\n")[2].split()[1:]
    return commit == tip or parents_of_oldest[:1] == [commit]


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    return repository.text("merge-base", one, other, ok=(0, 1, FATAL)) or None


def contains(repository: Repository, tip: str, commit: str) -> bool:
    return merge_base(repository, tip, commit) == commit


def has_history(repository: Repository, tip: str, pathspecs: Sequence[str]) -> bool:
    return bool(repository.run("rev-list", "-1", tip, "--", *pathspecs))


def _log(repository: Repository, selection: Sequence[str], pathspecs: Sequence[str]) -> list[Commit]:
    # Rename detection reads blobs that a partial clone may lack; the other flags override user settings.
    flags = ["--no-renames", "--no-follow", "--root", "--no-show-signature", "--no-color", "--no-abbrev"]
    output = repository.run(
        "log", "-z", "--raw", "--reverse", "--format=%x01%H %as %P", *flags, *selection, "--", *pathspecs
    )
    commits: list[Commit] = []
    fields = iter(output.split(b"\0"))
    for field in fields:
        row = field.lstrip(b"\n")
        if row.startswith(_COMMIT_MARK):
            commit, day, *parents = row[1:].decode().split(" ")
            commits.append(Commit(commit, parse_day(day), tuple(filter(None, parents)), []))
        elif row:
            old_mode, new_mode, old, new, _ = row[1:].decode().split()
            path = os.fsdecode(next(fields))
            commits[-1].changes.append(FileChange(path, _regular(old_mode, old), _regular(new_mode, new)))
    return commits


def _regular(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None


def parse_day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:  # Imported history can have broken dates.
        return date(1970, 1, 1)


class Checkout(NamedTuple):
    since: int
    """Seconds since the epoch."""
    commit: str


def checkout_history(repository: Repository) -> list[Checkout]:
    """Oldest first. The reflog knows when a pull arrived; before it begins, commit times stand in."""
    moves = _read_checkouts(repository, "--walk-reflogs", "--date=unix", "--format=%gd %H")
    commits = _read_checkouts(repository, "--first-parent", "--format=%ct %H")
    return [commit for commit in commits if not moves or commit.since < moves[0].since] + moves


def _read_checkouts(repository: Repository, *flags: str) -> list[Checkout]:
    rows = repository.run("log", "--no-show-signature", *flags, "HEAD", "--", ok=(0, FATAL)).decode()
    return [Checkout(int(time), commit) for time, commit in re.findall(r"(\d+)\}? (\w+)\n", rows)][::-1]


def read_header(repository: Repository, commit: str, name: str) -> bytes | None:
    headers = repository.run("cat-file", "commit", commit).partition(b"\n\n")[0]
    for header in headers.replace(b"\n ", b"").split(b"\n"):
        key, _, value = header.partition(b" ")
        if key == name.encode():
            try:
                return zlib.decompress(base64.b64decode(value))
            except (ValueError, zlib.error):
                return None
    return None
