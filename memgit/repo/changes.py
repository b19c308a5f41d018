"""What changed among all tracked files, memory or not: deletions, renames and vanished words.

A partial clone lacks some content. Nothing here fetches it, and what cannot be read is left out.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from enum import Enum
from typing import NamedTuple

from memgit.errors import GitError
from memgit.repo.log import FileChange, commit_range, parse_day
from memgit.repo.objects import blob_reader, empty_tree
from memgit.repo.repository import FATAL, Repository

_MAX_COMMITS = 100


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
    span = commit_range(since, tip)
    found: list[Deletion] = []
    for field in repository.fields("log", "-z", "--name-only", "--format=%x01%H %as", *flags, span, "--"):
        if field.lstrip("\n").startswith("\x01"):
            commit, _, day = field.lstrip("\n\x01").partition(" ")
            found.append(Deletion(commit, parse_day(day), []))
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
            day, deleted = parse_day(field[1:]), set()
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
    return DatedCommit(commit, parse_day(day)) if commit else None


def tracked_paths(repository: Repository, state: State) -> list[str]:
    command = ["ls-tree", "-r", "--name-only", "-z", state] if isinstance(state, str) else ["ls-files", "-z"]
    return repository.fields(*command)


def literal_pathspec(path: str) -> str:
    return f":(literal){path}"


def _diff_command(base: str, state: State, *flags: str) -> list[str]:
    if isinstance(state, str):
        return ["diff-tree", "-r", "-z", *flags, base, state]
    cached = ["--cached", "--ita-invisible-in-index"] if state is Uncommitted.INDEX else []
    return ["diff-index", "-z", *cached, *flags, base]


def _offline(repository: Repository) -> Repository:
    """Return the repository set not to fetch the blobs that a partial clone lacks."""
    return repository.with_environment(GIT_NO_LAZY_FETCH="1")
