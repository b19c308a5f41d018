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
_LOCATION_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# These would change what memgit's pathspecs mean.
_PATHSPEC_VARIABLES = tuple(f"GIT_{mode}_PATHSPECS" for mode in ("LITERAL", "GLOB", "NOGLOB", "ICASE"))
_SETTINGS = ("i18n.logOutputEncoding=UTF-8", "i18n.commitEncoding=UTF-8", "color.ui=never")
_GIT = ("git", *(part for setting in _SETTINGS for part in ("-c", setting)))
"""The git command, overriding the user's settings that change how text goes into it and comes out."""

_OPERATION_FILES = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "BISECT_LOG": "bisect",
    "sequencer": "cherry-pick or revert",
}
# In the reftable format these are refs without a file, so git must be asked.
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_USER_IN_URL = regex(r"(?<=://)[^/\s]+@")
_LOCK_TIMEOUT_SECONDS = 120
_LOCK_POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Repository:
    """A git repository with a working tree, and the environment in which git runs there."""

    root: Path
    git_dir: Path
    common_dir: Path
    is_shallow: bool
    environment: Mapping[str, str] = field(repr=False, compare=False)

    @classmethod
    def open(cls, directory: str | os.PathLike[str] = ".") -> Self:
        """Return the repository that holds `directory`."""
        start = Path(directory).resolve()
        if not start.is_dir():
            raise InputError(f"{directory} is not a folder. Give the folder that holds the agent's memory.")
        dropped = _LOCATION_VARIABLES + _PATHSPEC_VARIABLES
        environment = {name: value for name, value in os.environ.items() if name not in dropped}
        environment |= {"GIT_OPTIONAL_LOCKS": "0", "LC_MESSAGES": "C", "LANGUAGE": "en"}
        questions = ("--show-toplevel", "--git-dir", "--git-common-dir", "--is-shallow-repository")
        done = _run(start, environment, ("rev-parse", *questions), b"")
        if done.returncode:
            raise _open_error(start, _error_text(done))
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
        """The folder for what can be rebuilt, and so deleted at any time."""
        return self.git_dir / "memgit" / "cache"

    @property
    def private_dir(self) -> Path:
        """The folder for what must stay on this machine. Linked worktrees share it."""
        return self.common_dir / "memgit"

    @property
    def operation_in_progress(self) -> str | None:
        """The name of the merge, rebase or the like that git has stopped in the middle of, if any."""
        by_file = (name for file, name in _OPERATION_FILES.items() if (self.git_dir / file).exists())
        by_ref = (name for ref, name in _OPERATION_REFS.items() if self.find(ref))
        return next(by_file, None) or next(by_ref, None)

    def with_environment(self, **variables: str) -> Self:
        return replace(self, environment={**self.environment, **variables})

    def run(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> bytes:
        """Run a git command and return its output. Raise GitError unless its exit code is in `ok`."""
        done = _run(self.root, self.environment, args, stdin)
        if done.returncode not in ok:
            raise GitError(f"git {_subcommand(args)} failed in {self.root}: {_error_text(done)}")
        return done.stdout

    def text(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> str:
        """Run a git command and return its output as text, without the white space around it."""
        return os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).strip()

    def fields(self, *args: str, stdin: bytes = b"", ok: tuple[int, ...] = (0,)) -> list[str]:
        """Run a git command and return the NUL-separated fields of its output, except empty ones."""
        return [*filter(None, os.fsdecode(self.run(*args, stdin=stdin, ok=ok)).split("\0"))]

    def start(self, *args: str, bufsize: int = -1) -> "subprocess.Popen[bytes]":
        """Start a git command that answers many requests, with pipes to its input and output."""
        return subprocess.Popen(
            ["git", *args],
            bufsize=bufsize,
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def find(self, revision: str) -> str | None:
        """Return the id of the commit that `revision` names, or None."""
        name = f"{revision}^{{commit}}"
        return self.text("rev-parse", "-q", "--verify", "--end-of-options", name, ok=(0, 1, FATAL)) or None

    def resolve(self, revision: str) -> str:
        """Return the id of the commit that `revision` names. Raise InputError if there is none."""
        if commit := self.find(revision):
            return commit
        if revision == "HEAD":
            raise InputError(
                f"{self.root} has no commits yet. Commit the memory first: git add -A && git commit -m Memory"
            )
        raise InputError(f"{revision!r} names no commit here. Check its spelling, or fetch it first.")

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Return those of `paths` that are untracked and that git ignores."""
        listing = nul_terminated(f"./{path}" for path in paths)
        found = self.fields("check-ignore", "-z", "--stdin", stdin=listing, ok=(0, 1, FATAL))
        return {path.removeprefix("./") for path in found}

    def uncommitted(self, pathspecs: Iterable[str]) -> list[str]:
        """Return the paths that differ from HEAD or are new, leaving out ignored ones."""
        rows = self.fields("status", "--porcelain", "-z", "-uall", "--no-renames", "--", *pathspecs)
        return [row[3:] for row in rows]


def run_with_gitpython(
    repository: Repository,
    *args: str,
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> str:
    """Run a git command through GitPython, which can time it out, and return its output.

    It serves the commands that reach a remote or move the dream's branch. An error leaves out the user's part
    of any address, which may be a token.
    """
    # On use: the import is slow, and without git it fails before `Repository.open` can say what to do.
    import git

    location = {"GIT_DIR": str(repository.git_dir), "GIT_WORK_TREE": str(repository.root)}
    status, output, stderr = git.Git(repository.root).execute(
        [*_GIT, *args],
        env={**location, **(environment or {})},
        with_extended_output=True,
        with_exceptions=False,
        kill_after_timeout=None if os.name == "nt" else timeout,  # GitPython cannot time out on Windows.
    )
    if status:
        raise GitError(f"git {_subcommand(args)} failed in {repository.root}: {_USER_IN_URL.sub('', stderr)}")
    return str(output)


@contextmanager
def write_lock(repository: Repository) -> Iterator[None]:
    """Keep other runs of memgit from writing. Hold it from reading a memory file to writing it back."""
    with ExitStack() as held:
        try:
            held.enter_context(_folder_lock(repository.git_dir))
        except TimeoutError:
            raise ServiceError(f"Another memgit is writing in {repository.root}. Try again later.") from None
        except OSError as error:
            raise ServiceError(
                f"Could not lock {repository.git_dir}: {error.strerror}. Check its permissions."
            ) from None
        yield


def nul_terminated(rows: Iterable[str]) -> bytes:
    """Return `rows` as the input of a git command that has `-z`."""
    return os.fsencode("".join(f"{row}\0" for row in rows))


def _subcommand(args: Sequence[str]) -> str:
    """Return the name of the git command in `args`, skipping any `-c` settings."""
    return _subcommand(args[2:]) if args[0] == "-c" else args[0]


def _run(
    folder: Path, environment: Mapping[str, str], args: Iterable[str], stdin: bytes
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run([*_GIT, *args], cwd=folder, env=environment, input=stdin, capture_output=True)
    except FileNotFoundError:
        raise GitError("git is not on the PATH. Install git 2.31 or later.") from None


def _error_text(done: subprocess.CompletedProcess[bytes]) -> str:
    return done.stderr.decode(errors="replace").strip() or f"exit code {done.returncode}"


def _open_error(folder: Path, stderr: str) -> Exception:
    if "not a git repository" in stderr or "work tree" in stderr:
        return InputError(
            f"{folder} is not in a git working tree. Run memgit where the agent's memory is (or pass -C "
            "DIR). If that folder is not under git yet: git init && git add -A && git commit -m Memory"
        )
    return GitError(f"git cannot open {folder}: {stderr}")


@contextmanager
def _folder_lock(folder: Path) -> Iterator[None]:
    """Lock the folder itself where the system can, since an agent's sandbox lets nothing be made in it."""
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(folder / "memgit" / "write.lock", _LOCK_TIMEOUT_SECONDS):
            yield
        return
    import fcntl

    descriptor, deadline = os.open(folder, os.O_RDONLY), time.monotonic() + _LOCK_TIMEOUT_SECONDS
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise TimeoutError from None
                time.sleep(_LOCK_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)
