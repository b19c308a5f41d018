"""Reading commits: which descend from which, what each changed, and which was checked out when.

The mainline of a commit is the chain of its first parents.
"""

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
    """A changed file. `old` and `new` are blob ids, or None where there was no regular file."""

    path: str
    old: str | None
    new: str | None


class Commit(NamedTuple):
    id: str
    day: date
    parents: tuple[str, ...]
    changes: list[FileChange]
    merged: "Sequence[Commit]" = ()
    """The commits that it brought in, if it is a merge that `mainline_with_merged` returned."""


class Checkout(NamedTuple):
    """A commit, and the time from which it was checked out."""

    since: int
    """Seconds since the epoch."""
    commit: str


def mainline_commits(
    repository: Repository, since: str | None, tip: str, pathspecs: Sequence[str]
) -> list[Commit]:
    """Return the mainline commits after `since` that touch `pathspecs`, oldest first."""
    selection = ["--first-parent", "--diff-merges=first-parent", commit_range(since, tip)]
    return _log(repository, selection, pathspecs)


def mainline_with_merged(
    repository: Repository, since: str | None, tip: str, pathspecs: Sequence[str]
) -> list[Commit]:
    """Return the commits of `mainline_commits`, each merge with the commits that it brought in.

    A merge is there even if it changed nothing, as when it kept our side of every conflict.
    """
    span = commit_range(since, tip)
    line = {commit.id: commit for commit in mainline_commits(repository, since, tip, pathspecs)}
    if not repository.run("rev-list", "-1", "--merges", span):
        return [*line.values()]
    graph = {commit.id: commit for commit in _log(repository, ["--no-patch", span], ())}
    first_parents = repository.text("rev-list", "--first-parent", "--reverse", span).split()
    merged_by = _merging_commits(graph, first_parents)
    merged = defaultdict(list)
    for commit in _log(repository, ["--full-history", "--no-merges", "--topo-order", span], pathspecs):
        if merged_by[commit.id] != commit.id:
            merged[merged_by[commit.id]].append(commit)
    wanted = (line.get(i, graph[i]) for i in first_parents if i in line or i in merged)
    return [commit._replace(merged=merged[commit.id]) for commit in wanted]


def commits_only_in(repository: Repository, tip: str, other: str | None) -> list[Commit]:
    """Return the commits that `tip` has and `other` lacks, oldest first, leaving out merges."""
    return _log(repository, ["--no-merges", "--topo-order", commit_range(other, tip)], ())


def commits_since(repository: Repository, tip: str, day: date, pathspecs: Sequence[str]) -> list[Commit]:
    """Return the commits from `day` on that touch `pathspecs`, oldest first, leaving out merges."""
    return _log(repository, ["--no-merges", "--full-history", f"--since={day} 00:00 +0000", tip], pathspecs)


def mainline_descendants(repository: Repository, base: str, tip: str) -> list[tuple[str, datetime]]:
    """Return the mainline commits that descend from `base`, oldest first, with their author times."""
    line = set(repository.text("rev-list", "--first-parent", f"{base}..{tip}").split())
    flags = ("--ancestry-path", "--topo-order", "--reverse", "--no-show-signature", "--format=%H %aI")
    rows = (row.split() for row in repository.text("log", *flags, f"{base}..{tip}", "--").splitlines())
    return [(commit, datetime.fromisoformat(written)) for commit, written in rows if commit in line]


def checkout_history(repository: Repository) -> list[Checkout]:
    """Return what HEAD has pointed at, oldest first.

    The reflog knows when a pull arrived. Before the reflog begins, commit times stand in.
    """
    moves = _read_checkouts(repository, "--walk-reflogs", "--date=unix", "--format=%gd %H")
    commits = _read_checkouts(repository, "--first-parent", "--format=%ct %H")
    return [commit for commit in commits if not moves or commit.since < moves[0].since] + moves


def is_on_mainline(repository: Repository, commit: str, tip: str) -> bool:
    """Return whether following first parents from `tip` reaches `commit`."""
    rows = repository.text("rev-list", "--first-parent", "--parents", f"{commit}..{tip}", ok=(0, FATAL))
    parents_of_oldest = rows.rpartition("\n")[2].split()[1:]
    return commit == tip or parents_of_oldest[:1] == [commit]


def merge_base(repository: Repository, one: str, other: str) -> str | None:
    return repository.text("merge-base", one, other, ok=(0, 1, FATAL)) or None


def contains(repository: Repository, tip: str, commit: str) -> bool:
    """Return whether `commit` is `tip` or one of its ancestors."""
    return merge_base(repository, tip, commit) == commit


def has_history(repository: Repository, tip: str, pathspecs: Sequence[str]) -> bool:
    """Return whether any commit up to `tip` touches `pathspecs`."""
    return bool(repository.run("rev-list", "-1", tip, "--", *pathspecs))


def commit_message(repository: Repository, commit: str) -> str:
    return format_commit(repository, commit, "%B")


def format_commit(repository: Repository, commit: str, template: str) -> str:
    """Return the fields of one commit that a template for `git log --format` names."""
    return repository.text("log", "-1", "--no-show-signature", f"--format={template}", commit, "--")


def read_header(repository: Repository, commit: str, name: str) -> bytes | None:
    """Return the data in a commit's custom header, which holds it zlib-compressed and in base64."""
    headers = repository.run("cat-file", "commit", commit).partition(b"\n\n")[0]
    for header in headers.replace(b"\n ", b"").split(b"\n"):
        key, _, value = header.partition(b" ")
        if key == name.encode():
            try:
                return zlib.decompress(base64.b64decode(value))
            except (ValueError, zlib.error):
                return None
    return None


def commit_range(since: str | None, tip: str) -> str:
    """Return git's name for the commits up to `tip`: those after `since`, or all of them."""
    return f"{since}..{tip}" if since else tip


def parse_day(text: str) -> date:
    """Return the date that git printed, or 1970-01-01 for a broken one, as imported history can have."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        return date(1970, 1, 1)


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
            commits[-1].changes.append(
                FileChange(path, _blob_if_regular(old_mode, old), _blob_if_regular(new_mode, new))
            )
    return commits


def _blob_if_regular(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None


def _merging_commits(graph: Mapping[str, Commit], first_parents: Sequence[str]) -> dict[str, str]:
    """Return, for each commit, the earliest of `first_parents` that contains it."""
    merged_by: dict[str, str] = {}
    for merge in first_parents:
        waiting = [merge]
        while waiting:
            if (commit := waiting.pop()) in graph and commit not in merged_by:
                merged_by[commit] = merge
                waiting += graph[commit].parents
    return merged_by


def _read_checkouts(repository: Repository, *flags: str) -> list[Checkout]:
    rows = repository.run("log", "--no-show-signature", *flags, "HEAD", "--", ok=(0, FATAL)).decode()
    return [Checkout(int(time), commit) for time, commit in re.findall(r"(\d+)\}? (\w+)\n", rows)][::-1]
