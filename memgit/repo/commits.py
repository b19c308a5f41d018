"""Building commits and moving branches, without touching the working tree or the index."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import git

from memgit import clock
from memgit.errors import GitError, InputError
from memgit.repo.objects import committed_files
from memgit.repo.repository import Repository

AUTHOR_NAME = "memgit"
AUTHOR_EMAIL = "memgit@memgit.invalid"


def commit_files(repository: Repository, parent: str, files: Mapping[str, bytes | None], message: str) -> str:
    """A commit on `parent` that writes `files` (None deletes one). No branch points to it yet."""
    with tempfile.TemporaryDirectory(prefix="memgit-") as folder:
        tree = _write_tree(repository, parent, files, Path(folder))
    now = clock.now()
    stamp = f"{int(now.timestamp())} {now:%z}"
    identity = {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        for part, value in (("NAME", AUTHOR_NAME), ("EMAIL", AUTHOR_EMAIL), ("DATE", stamp))
    }
    return _git(repository, "commit-tree", tree, "-p", parent, stdin=message.encode(), env=identity)


def move_branch(repository: Repository, branch: str, commit: str | None, expected: str | None) -> None:
    """Point `branch` at `commit` (None deletes it), unless it has moved from `expected` meanwhile."""
    ref = f"refs/heads/{branch}"
    if f"branch {ref}" in _git(repository, "worktree", "list", "--porcelain").splitlines():
        raise InputError(f"Branch {branch} is checked out. Switch to your own branch, then run this again.")
    move = [ref, commit] if commit else ["-d", ref]
    _git(repository, "update-ref", "--create-reflog", "-m", "memgit", *move, expected or "")


def has_foreign_commits(repository: Repository, base: str, tip: str) -> bool:
    """Whether someone else made or amended `tip`, and `base` lacks it.

    memgit never commits on top of a person's work on its branch, and after history is rewritten the commits
    under its own would look like such work. So only the tip counts.
    """
    committer = _git(repository, "log", "-1", "--no-show-signature", "--format=%ce", f"{base}..{tip}")
    return committer not in ("", AUTHOR_EMAIL)


def fast_forward(repository: Repository, commit: str) -> None:
    """Move the checked-out branch and its files to `commit`. Git refuses to overwrite uncommitted work."""
    _git(repository, "merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)


def _write_tree(repository: Repository, parent: str, files: Mapping[str, bytes | None], folder: Path) -> str:
    drafts = {path: folder / str(n) for n, (path, data) in enumerate(files.items()) if data is not None}
    for path, draft in drafts.items():
        draft.write_bytes(files[path] or b"")
    listing = os.fsencode("".join(f"{draft}\n" for draft in drafts.values()))
    ids = _git(repository, "hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing).split()
    modes = {path: blob.mode for path, blob in committed_files(repository, parent).items()}
    rows = [f"{modes.get(path, '100644')} {blob}\t{path}\0" for path, blob in zip(drafts, ids, strict=True)]
    rows += [f"0 {'0' * len(parent)}\t{path}\0" for path in files if path not in drafts]
    index = {"GIT_INDEX_FILE": str(folder / "index")}
    _git(repository, "read-tree", parent, env=index)
    _git(repository, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)), env=index)
    return _git(repository, "write-tree", "--missing-ok", env=index)


def _git(repository: Repository, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> str:
    location = {"GIT_DIR": str(repository.git_dir), "GIT_WORK_TREE": str(repository.root)}
    with tempfile.TemporaryFile() as stream:
        stream.write(stdin)
        stream.seek(0)
        status, output, complaint = git.Git(repository.root).execute(
            ["git", *args],
            istream=stream,
            env={**location, **(env or {})},
            with_extended_output=True,
            with_exceptions=False,
        )
    if status:
        raise GitError(f"git {args[0]} failed in {repository.root}: {complaint}")
    return str(output)
