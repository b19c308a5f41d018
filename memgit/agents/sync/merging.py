"""Merging two commits into a tree. Nothing on disk changes."""

from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from memgit.agents.sync.contents import Contents, SyncStoppedError
from memgit.agents.sync.markdown import CannotMergeError, changed
from memgit.memory import limits
from memgit.repo import trees
from memgit.repo.changes import similar_files
from memgit.repo.filters import FileReader, Filters, file_reader, locked_out
from memgit.repo.objects import REGULAR_FILE, Blob, committed_files
from memgit.repo.repository import Repository

_BY_HAND = "Merge it yourself, with `git pull`"


def merge_trees(repository: Repository, contents: Contents, base: str, ours: str, theirs: str) -> str:
    sides = old, own, other = [committed_files(repository, commit) for commit in (base, ours, theirs)]
    before = dict(own)
    for commit, mover, stayer in ((ours, own, other), (theirs, other, own)):
        # Agents file old logs away, while a dream writes counts into them under their old names.
        for source, target in _renames(repository, base, commit, old, mover, stayer):
            old[target], stayer[target] = old.pop(source), stayer.pop(source)
    merged, problems, filters = {}, [], Filters(repository, theirs)
    with file_reader(repository, limits.FILE_BYTES + 1) as read:
        for path in sorted({*before, *own, *other}):
            try:
                merged[path] = _merge_file(
                    repository, contents, filters, read, path, *(s.get(path) for s in sides)
                )
            except CannotMergeError as error:
                problems.append(f"{path}: {error}.")
    if problems := problems or [*_files_that_are_folders(merged)]:
        raise SyncStoppedError.because(problems)
    return trees.tree_with(repository, ours, {p: blob for p, blob in merged.items() if blob != before.get(p)})


def _renames(
    repository: Repository, base: str, commit: str, *sides: Mapping[str, Blob]
) -> list[tuple[str, str]]:
    """Those that `commit` made of files that the other side has changed."""
    old, mover, stayer = sides
    sources = [path for path in old if path not in mover and stayer.get(path, old[path]) != old[path]]
    targets = [path for path in mover if path not in old and path not in stayer]
    if not (sources and targets):
        return []
    return [*similar_files(repository, base, commit, sources + targets).items()]


def _merge_file(
    repository: Repository,
    contents: Contents,
    filters: Filters,
    read: FileReader,
    path: str,
    *sides: Blob | None,
) -> Blob | None:
    base, ours, theirs = sides
    if base in (ours, theirs) or ours == theirs:
        return changed(base, ours, theirs)
    if not all(blob.is_file for blob in sides if blob):
        raise CannotMergeError(f"Both sides changed it, and it is a link or a submodule. {_BY_HAND}")
    if name := filters.locked([path]).get(path):
        raise CannotMergeError(f"Both sides changed it, and {locked_out(name)}")
    old, own, other = (_content(read, path, blob) if blob else None for blob in sides)
    if contents.covers(path):
        data = contents.merge(path, old, own, other)
    else:
        data = _merge_as_git_does(repository, old, own, other)
    mode = changed(*(blob.mode if blob else REGULAR_FILE for blob in sides))
    return None if data is None else Blob(mode, filters.store({path: data})[path])


def _merge_as_git_does(
    repository: Repository, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> bytes:
    is_deleted = ours is None or theirs is None
    merged = None if is_deleted else trees.merge_lines(repository, base or b"", ours or b"", theirs or b"")
    if merged is None:
        raise CannotMergeError(f"Both sides changed it, and it is not memory. {_BY_HAND}")
    return merged


def _content(read: FileReader, path: str, blob: Blob) -> bytes:
    data = read(path, blob.id)
    if data is None or len(data) > limits.FILE_BYTES:
        raise CannotMergeError(f"Both sides changed it, and it is too large or not in this clone. {_BY_HAND}")
    return data


def _files_that_are_folders(files: Mapping[str, Blob | None]) -> Iterator[str]:
    folders = {str(folder) for path, blob in files.items() if blob for folder in PurePosixPath(path).parents}
    for path in sorted(folders):
        if files.get(path):
            yield f"{path}: It is a file on one side and a folder on the other. Rename yours."
