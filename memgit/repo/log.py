"""Reading git's history: which commits descend from which, and what changed in any tracked file.

The mainline of a commit is the chain of its first parents. A partial clone lacks some content. Nothing here
fetches it, and what cannot be read is left out.
"""

import base64
import os
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from enum import Enum
from typing import NamedTuple

from memgit.errors import GitError
from memgit.repo.objects import blob_reader, empty_tree
from memgit.repo.repository import FATAL, Repository

_COMMIT_MARK = b"\x01"


_MAX_COMMITS = 100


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


class Uncommitted(Enum):
    INDEX = "index"
    WORKING_TREE = "working tree"


State = str | Uncommitted
"""A commit's id, or files that are not committed."""


class DatedCommit(NamedTuple):
    commit: str
    day: date


class Deletion(NamedTuple):
    commit: str
    day: date
    paths: list[str]


class FileEdit(NamedTuple):
    path: str
    day: date
    lost_lines: int
    is_deletion: bool


def mainline_commits(
    repository: Repository, since: str | None, tip: str, pathspecs: Sequence[str]
) -> list[Commit]:
    """Return the mainline commits after `since` that touch `pathspecs`, oldest first."""
    selection = ["--first-parent", "--diff-merges=first-parent", _commit_range(since, tip)]
    return _log(repository, selection, pathspecs)


def mainline_with_merged(
    repository: Repository, since: str | None, tip: str, pathspecs: Sequence[str]
) -> list[Commit]:
    """Return the commits of `mainline_commits`, each merge with the commits that it brought in.

    A merge is there even if it changed nothing, as when it kept our side of every conflict.
    """
    span = _commit_range(since, tip)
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
    return _log(repository, ["--no-merges", "--topo-order", _commit_range(other, tip)], ())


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


def changed_files(
    repository: Repository, base: str | None, state: State, *, added: bool = True
) -> list[FileChange]:
    """Return how `state` differs from the commit `base`, or from nothing. `added` includes new files."""
    wanted = "--diff-filter=ADMT" if added else "--diff-filter=DMT"
    fields = repository.fields(
        *_diff_command(base or empty_tree(repository), state, "--no-renames", wanted), "--"
    )
    changes = []
    for row, path in zip(fields[::2], fields[1::2], strict=True):
        _, _, old, new, status = row.split()
        changes.append(FileChange(path, None if status == "A" else old, None if status == "D" else new))
    return changes


def renamed_files(repository: Repository, base: str, state: State, paths: Iterable[str]) -> dict[str, str]:
    """Return the new path of each file among `paths` that git sees as renamed, by its content."""
    command = _diff_command(base, state, "--find-renames", "--diff-filter=R")
    fields = _offline(repository).fields(*command, "--", *map(literal_pathspec, paths), ok=(0, FATAL))
    return dict(zip(fields[1::3], fields[2::3], strict=False))


def deletions(repository: Repository, since: str | None, tip: str) -> list[Deletion]:
    """Return the commits after `since` that deleted files or renamed them away, oldest first."""
    flags = ["--no-renames", "--no-show-signature", "--no-color", "--diff-merges=combined", "--diff-filter=D"]
    span = _commit_range(since, tip)
    found: list[Deletion] = []
    for field in repository.fields("log", "-z", "--name-only", "--format=%x01%H %as", *flags, span, "--"):
        if field.lstrip("\n").startswith("\x01"):
            commit, _, day = field.lstrip("\n\x01").partition(" ")
            found.append(Deletion(commit, _parse_day(day), []))
        elif path := field.removeprefix("\n"):
            found[-1].paths.append(path)
    return found[::-1]


def edits_since(repository: Repository, day: date, paths: Iterable[str]) -> list[FileEdit]:
    """Return what recent commits after `day` did to these files and folders, newest first."""
    flags = ["--raw", "--numstat", "--no-renames", "--no-follow", "--no-textconv", "--no-show-signature"]
    span = [
        f"--since={day}T00:00:00Z",
        f"--max-count={_MAX_COMMITS}",
        "HEAD",
        "--",
        *map(literal_pathspec, sorted(paths)),
    ]
    fields = iter(_offline(repository).fields("log", "-z", "--format=%x01%as", *flags, *span, ok=(0, FATAL)))
    edits, deleted = [], set[str]()
    for field in (field.lstrip("\n") for field in fields):
        if field.startswith("\x01"):
            day, deleted = _parse_day(field[1:]), set()
        elif field.startswith(":"):
            path = next(fields, "")
            if field.endswith("D"):
                deleted.add(path)
        elif field.count("\t") >= 2:
            _, lost, path = field.split("\t", 2)
            edits.append(FileEdit(path, day, int(lost) if lost.isdigit() else 0, path in deleted))
    return edits


def readable_blobs(
    repository: Repository, blobs: Iterable[str], max_bytes: int
) -> Iterator[tuple[str, bytes]]:
    """Yield the id and the first `max_bytes` of each blob that the clone has."""
    waiting = list(blobs)
    while waiting:
        try:
            with blob_reader(_offline(repository), max_bytes) as read:
                while waiting:
                    if (data := read(blob := waiting.pop())) is not None:
                        yield blob, data
        except GitError:
            continue  # Older gits end at a blob that they may not fetch.


def files_with(
    repository: Repository, state: State, words: Iterable[str], pathspecs: Sequence[str]
) -> set[str] | None:
    """Return the files that hold one of `words` as a whole word, or None if git cannot read them."""
    where = [state] if isinstance(state, str) else ["--cached"]
    flags = ["-I", "-l", "-z", "-w", "-F", "--no-color", "-f", "-"]
    listing = "\n".join(words).encode()
    try:
        found = _offline(repository).fields(
            "grep", *flags, *where, "--", *pathspecs, stdin=listing, ok=(0, 1)
        )
    except GitError:
        return None
    return {path.removeprefix(f"{state}:") for path in found}


def last_to_change(repository: Repository, text: str, path: str, since: str, tip: str) -> DatedCommit | None:
    """Return the last commit after `since` that changed how often `text` occurs in `path`."""
    flags = ["-1", "--format=%H %as", "--no-show-signature", "--no-renames", "--no-follow", "--no-textconv"]
    found = _offline(repository).text(
        "log", *flags, f"-S{text}", f"{since}..{tip}", "--", literal_pathspec(path), ok=(0, FATAL)
    )
    commit, _, day = found.partition(" ")
    return DatedCommit(commit, _parse_day(day)) if commit else None


def tracked_paths(repository: Repository, state: State) -> list[str]:
    command = ["ls-tree", "-r", "--name-only", "-z", state] if isinstance(state, str) else ["ls-files", "-z"]
    return repository.fields(*command)


def literal_pathspec(path: str) -> str:
    return f":(literal){path}"


def _commit_range(since: str | None, tip: str) -> str:
    """Return git's name for the commits up to `tip`: those after `since`, or all of them."""
    return f"{since}..{tip}" if since else tip


def _parse_day(text: str) -> date:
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
            commits.append(Commit(commit, _parse_day(day), tuple(filter(None, parents)), []))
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


def _diff_command(base: str, state: State, *flags: str) -> list[str]:
    if isinstance(state, str):
        return ["diff-tree", "-r", "-z", *flags, base, state]
    cached = ["--cached", "--ita-invisible-in-index"] if state is Uncommitted.INDEX else []
    return ["diff-index", "-z", *cached, *flags, base]


def _offline(repository: Repository) -> Repository:
    """Return the repository set not to fetch the blobs that a partial clone lacks."""
    return repository.with_environment(GIT_NO_LAZY_FETCH="1")
