"""Fetching from a remote and pushing to it, and the credentials that git sends there."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from typing import Self

from memgit.errors import GitError, InputError
from memgit.lazy import regex
from memgit.repo.commits import commit_files
from memgit.repo.repository import FATAL, HEADS, Repository, run_with_gitpython
from memgit.retries import Retries

_TIMEOUT_SECONDS = 900
"""A stalled connection must not hold a scheduled job for ever."""
# The server answered with a fault of its own, or hung up. Being offline is not worth waiting for.
_TRANSIENT_ERROR = regex(
    r"(?:returned error:|HTTP) (?:5\d\d|429)\b|Empty reply from server|Connection reset|early EOF|"
    r"curl (?:18|52|56|92)\b|remote: Internal Server Error"
)
_HEADER_SETTINGS = r"^http\.(.*\.)?extraheader$"


class BranchMovedError(GitError):
    """Someone else pushed first."""


class RemoteUnavailableError(GitError):
    """The server kept failing."""


@dataclass(frozen=True)
class Remote:
    """One of a repository's remotes. A command is tried again if the server fails."""

    repository: Repository
    url: str = field(repr=False)
    name: str = "origin"
    _credentials: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, repository: Repository, name: str = "origin") -> Self:
        """Return the remote of that name. Raise InputError if there is none."""
        url = repository.text("config", "--get", f"remote.{name}.url", ok=(0, 1))
        if not url:
            raise InputError(
                f"{repository.root} has no remote called {name}. Add it: git remote add {name} URL"
            )
        return cls(repository, url, name)

    def with_token(self, server_url: str, token: str) -> Self:
        """Return a copy that sends `token` to `server_url` alone, never storing it or showing it to `ps`."""
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        settings = {"GIT_CONFIG_COUNT": str(first + 2)}
        # The empty value drops a header that actions/checkout left; GitHub refuses a request with two.
        for number, header in enumerate(("", f"Authorization: Basic {basic}"), first):
            settings[f"GIT_CONFIG_KEY_{number}"] = f"http.{server_url}/.extraheader"
            settings[f"GIT_CONFIG_VALUE_{number}"] = header
        return replace(self, _credentials=settings)

    def default_branch(self) -> str | None:
        listing = self._git("ls-remote", "--symref", "--", self.name, "HEAD")
        found = re.match(rf"ref: {HEADS}(\S+)\tHEAD", listing)
        return found[1] if found else None

    def fetch(self, branch: str) -> str | None:
        """Fetch `branch` with its whole history and return its tip, or None if the remote lacks it."""
        if not self._tip(HEADS + branch):
            return None
        tracking = f"refs/remotes/{self.name}/{branch}"
        self._fetch(f"+{HEADS}{branch}:{tracking}")
        return self.repository.resolve(tracking)

    def fetch_ref(self, ref: str) -> str | None:
        """Fetch a ref that is no branch and return its commit, or None if the remote lacks it."""
        if commit := self._tip(ref):
            self._fetch(ref, whole=False)
        return commit

    def deepen(self, *commits: str) -> Repository:
        """Fetch `commits` and the history that a shallow clone lacks, and return the repository anew."""
        missing = [commit for commit in commits if not self.repository.find(commit)]
        if missing or self._is_shallow():
            self._fetch(*missing)
        return Repository.open(self.repository.root)

    def push(self, commit: str, branch: str, expected: str | None, remedy: str = "") -> None:
        """Point `branch` at `commit`, only if it is still at `expected` (None: if it does not exist)."""
        ref = HEADS + branch
        try:
            self._push(f"{commit}:{ref}", f"--force-with-lease={ref}:{expected or ''}")
        except GitError as error:
            # Git words a lost race in several ways, so look instead of parsing.
            found = self._tip(ref)
            if found == expected and isinstance(error, RemoteUnavailableError):
                raise
            if found == expected:
                raise GitError(f"{error}\n{remedy or _push_remedy(str(error), branch)}") from None
            if found != commit:
                raise BranchMovedError(
                    f"Someone else pushed to {branch} meanwhile. Run this again."
                ) from None

    def overwrite_ref(self, ref: str, commit: str) -> None:
        self._push(f"+{commit}:{ref}")

    def delete_ref(self, ref: str) -> None:
        self._push(f":{ref}")

    def _tip(self, ref: str) -> str | None:
        rows = (row.split("\t") for row in self._git("ls-remote", "--", self.name, ref).splitlines())
        return next((commit for commit, name in rows if name == ref), None)

    def _is_shallow(self) -> bool:
        return Repository.open(self.repository.root).is_shallow

    def _fetch(self, *wanted: str, whole: bool = True) -> None:
        depth = ["--unshallow"] if whole and self._is_shallow() else []
        self._git(
            "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *depth, "--", self.name, *wanted
        )

    def _push(self, refspec: str, *flags: str) -> None:
        self._git(
            "push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", *flags, "--", self.name, refspec
        )

    def _git(self, *args: str) -> str:
        environment = {"GIT_TERMINAL_PROMPT": "0", **self._credentials}
        retries = Retries(f"The server of {self.name} is failing")
        while True:
            try:
                return run_with_gitpython(
                    self.repository, *args, environment=environment, timeout=_TIMEOUT_SECONDS
                )
            except GitError as error:
                if not _TRANSIENT_ERROR.search(str(error)):
                    raise
                if not retries.after_fault():
                    raise RemoteUnavailableError(
                        f"{error}\nThe server of {self.name} is failing. Nothing is lost; try again later."
                    ) from None


@dataclass(frozen=True)
class RemoteFile:
    """A file kept on the remote under a ref that is no branch, so that no clone or pull request shows it."""

    remote: Remote
    ref: str
    name: str

    def read(self) -> bytes:
        """Return the file's content, which is empty if the remote has no such file."""
        if not (commit := self.remote.fetch_ref(self.ref)):
            return b""
        return self.remote.repository.run("cat-file", "blob", f"{commit}:{self.name}", ok=(0, FATAL))

    def write(self, data: bytes, message: str) -> None:
        """Replace the file, in a commit with no parent so that old versions do not pile up."""
        commit = commit_files(self.remote.repository, None, {self.name: data}, f"{message}\n")
        self.remote.overwrite_ref(self.ref, commit)


@contextmanager
def stored_headers_removed(repository: Repository) -> Iterator[None]:
    """Take the HTTP headers out of the clone's config and the files it includes, within the block.

    actions/checkout leaves its credentials there.
    """
    query = ("config", "--local", "--includes", "--show-origin", "-z", "--get-regexp", _HEADER_SETTINGS)
    fields = repository.fields(*query, ok=(0, 1))
    headers: dict[tuple[str, str], list[str]] = {}
    for origin, setting in zip(fields[::2], fields[1::2], strict=True):
        key, _, value = setting.partition("\n")
        headers.setdefault((origin.removeprefix("file:"), key), []).append(value)
    with ExitStack() as restoring:
        for (file, key), values in headers.items():
            repository.run("config", "--file", file, "--unset-all", key)
            for value in reversed(values):
                restoring.callback(repository.run, "config", "--file", file, "--add", key, value)
        yield


def _push_remedy(error: str, branch: str) -> str:
    if "verified signatures" in error:
        return (
            "Have GitHub sign the commits with --sign-commits (`sign-commits: true`), or set commit.gpgSign."
        )
    return f"Check that the token has `contents: write`, and that no rule forbids force-pushing to {branch}."
