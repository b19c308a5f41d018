"""A git repository: finding it, running git in it, and locking it for writing.

Most commands run through `subprocess`, because importing GitPython would double the time of a warm recall.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from memgit.errors import GitError, InputError, ServiceError
from memgit.lazy import regex

HEADS = "refs/heads/"
FATAL = 128
"""Git's exit code when it gives up, as on a name or an object that it does not have."""

# Git sets these for hooks, and they would override the folder that we were asked to work in.
_LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# These would change what memgit's pathspecs mean.
_MATCHING = ("GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS")
_OPERATION_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "BISECT_LOG": "bisect",
    "sequencer": "cherry-pick or revert",
}
# In the reftable format these are no files.
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}

_SETTINGS = ("i18n.logOutputEncoding=UTF-8", "i18n.commitEncoding=UTF-8", "color.ui=never")
_GIT = ("git", *(part for setting in _SETTINGS for part in ("-c", setting)))
"""Git, without those of the user's settings that change how text goes into it and comes out."""


@dataclass(frozen=True)
class Repository:
    root: Path
    git_dir: Path
    common_dir: Path
    is_shallow: bool
    environment: Mapping[str, str] = field(repr=False, compare=False)

    @classmethod
    def open(cls, directory: str | os.PathLike[str] = ".") -> Self:
        """The repository that holds `directory`."""
        start = Path(directory).resolve()
        if not start.is_dir():
            raise InputError(f"{directory} is not a folder. Give the folder that holds the agent's memory.")
        environment = {name: value for name, value in os.environ.items() if name not in _LOCATING + _MATCHING}
        environment |= {"GIT_OPTIONAL_LOCKS": "0", "LC_MESSAGES": "C", "LANGUAGE": "en"}
        questions = ("--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository")
        done = _run(start, environment, ("rev-parse", *questions), b"")
        if done.returncode:
            raise _not_usable(start, _complaint(done))
        root, git_dir, common_dir, shallow = os.fsdecode(done.stdout).splitlines()
        own_dir = (start / git_dir).resolve()
        # `git commit -a` stages into a temporary index, which is what a hook must judge.
        index = os.environ.get("GIT_INDEX_FILE")
        if index and Path(index).resolve().is_relative_to(own_dir):
            environment["GIT_INDEX_FILE"] = str(Path(index).resolve())
        common = (start / common_dir).resolve()
        return cls(Path(root).resolve(), own_dir, common, shallow == "true", environment)

    @property
    def cache_dir(self) -> Path:
        """Holds only what can be rebuilt."""
        return self.git_dir / "memgit" / "cache"

    @property
    def private_dir(self) -> Path:
        """Holds what must stay on this machine; linked worktrees share it."""
        return self.common_dir / "memgit"

    @property
    def operation_in_progress(self) -> str | None:
        """The merge, rebase or the like that git has stopped in the middle of."""
        by_file = (name for file, name in _OPERATION_FILES.items() if (self.git_dir / file).exists())
        by_ref = (name for ref, name in _OPERATION_REFS.items() if self.find(ref))
        return next(by_file, None) or next(by_ref, None)

    def with_environment(self, **variables: str) -> Self:
        return replace(self, environment={**self.environment, **variables})

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        done = _run(self.root, self.environment, args, stdin)
        if done.returncode not in ok:
            raise GitError(f"git {_subcommand(args)} failed in {self.root}: {_complaint(done)}")
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        """The output of a command, without the white space around it."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).strip()

    def fields(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """The output of a command that separates it with NUL."""
        return [*filter(None, os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\0"))]

    def find(self, revision: str) -> str | None:
        """The commit that `revision` names, if any."""
        name = f"{revision}^{{commit}}"
        return self.text("rev-parse", "-q", "--verify", "--end-of-options", name, ok=(0, 1, FATAL)) or None

    def resolve(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        if revision == "HEAD":
            raise InputError(
                f"{self.root} has no commits yet. Commit the memory first: git add -A && git commit -m Memory"
            )
        raise InputError(f"{revision!r} names no commit here. Check its spelling, or fetch it first.")

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of `paths` that are untracked and that git ignores."""
        listing = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
        found = self.fields("check-ignore", "-z", "--stdin", stdin=listing, ok=(0, 1, FATAL))
        return {path.removeprefix("./") for path in found}

    def uncommitted(self, pathspecs: Iterable[str]) -> list[str]:
        """Paths that differ from HEAD or are new, leaving out ignored ones."""
        rows = self.fields("status", "--porcelain", "-z", "-uall", "--no-renames", "--", *pathspecs)
        return [row[3:] for row in rows]


def _subcommand(args: Sequence[str]) -> str:
    """The git command that `args` run, past any settings."""
    return _subcommand(args[2:]) if args[0] == "-c" else args[0]


def _run(
    folder: Path, environment: Mapping[str, str], args: Iterable[str], stdin: bytes
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run([*_GIT, *args], cwd=folder, env=environment, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise GitError("git is not on the PATH. Install git 2.31 or later.") from None


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"


def _not_usable(folder: Path, complaint: str) -> Exception:
    if "not a git repository" in complaint or "work tree" in complaint:
        return InputError(
            f"{folder} is not in a git working tree. Run memgit where the agent's memory is (or pass -C "
            "DIR). If that folder is not under git yet: git init && git add -A && git commit -m Memory"
        )
    return GitError(f"git cannot open {folder}: {complaint}")


_USER_IN_URL = regex(r"(?<=://)[^/\s]+@")


def run_with_gitpython(
    repository: Repository,
    *args: str,
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> str:
    """The command's output. An error leaves out the user's part of any address, which may be a token."""
    # On use: the import is slow, and without git it fails before `Repository.open` can say what to do.
    import git

    location = {"GIT_DIR": str(repository.git_dir), "GIT_WORK_TREE": str(repository.root)}
    status, output, complaint = git.Git(repository.root).execute(
        [*_GIT, *args],
        env={**location, **(environment or {})},
        with_extended_output=True,
        with_exceptions=False,
        kill_after_timeout=None if os.name == "nt" else timeout,  # GitPython cannot time out on Windows.
    )
    if status:
        raise GitError(
            f"git {_subcommand(args)} failed in {repository.root}: {_USER_IN_URL.sub('', complaint)}"
        )
    return str(output)


_PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.05


@contextmanager
def write_lock(repository: Repository) -> Iterator[None]:
    """Held by whatever reads a memory file on disk in order to write it back."""
    with ExitStack() as held:
        try:
            held.enter_context(_locked(repository.git_dir))
        except TimeoutError:
            raise ServiceError(f"Another memgit is writing in {repository.root}. Try again later.") from None
        except OSError as error:
            raise ServiceError(
                f"Could not lock {repository.git_dir}: {error.strerror}. Check its permissions."
            ) from None
        yield


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Locks the folder itself where the system can, since an agent's sandbox lets nothing be made in it."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(folder / "memgit" / "write.lock", _PATIENCE_SECONDS):
            yield
        return
    import fcntl

    descriptor, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + _PATIENCE_SECONDS
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise TimeoutError from None
                time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)
