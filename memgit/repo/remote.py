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

_TIME_LIMIT = 900
"""Seconds. A stalled connection must not hold a scheduled job for ever."""
# The server answered with a fault of its own, or hung up. Being offline is not worth waiting for.
_PASSING_FAULT = regex(
    r"(?:returned error:|HTTP) (?:5\d\d|429)\b|Empty reply from server|Connection reset|early EOF|"
    r"curl (?:18|52|56|92)\b|remote: Internal Server Error"
)


class BranchMovedError(GitError):
    """Someone else pushed first."""


class RemoteUnavailableError(GitError):
    """The server kept failing."""


@dataclass(frozen=True)
class Remote:
    repository: Repository
    url: str = field(repr=False)
    name: str = "origin"
    _credentials: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, repository: Repository, name: str = "origin") -> Self:
        url = repository.text("config", "--get", f"remote.{name}.url", ok=(0, 1))
        if not url:
            raise InputError(
                f"{repository.root} has no remote called {name}. Add it: git remote add {name} URL"
            )
        return cls(repository, url, name)

    def with_token(self, server_url: str, token: str) -> Self:
        """Has git send `token` to `server_url` and nowhere else, without storing it or showing it to `ps`."""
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
        """Bring `branch` here with its whole history, and give its tip, if the remote has it."""
        if not self._tip(HEADS + branch):
            return None
        tracking = f"refs/remotes/{self.name}/{branch}"
        self._fetch(f"+{HEADS}{branch}:{tracking}")
        return self.repository.resolve(tracking)

    def fetch_ref(self, ref: str) -> str | None:
        """Bring the commit of a ref that is no branch here, and give it, if the remote has the ref."""
        if commit := self._tip(ref):
            self._fetch(ref, whole=False)
        return commit

    def deepen(self, *commits: str) -> Repository:
        """The repository, with `commits` and with the history that a shallow clone lacks."""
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
                    self.repository, *args, environment=environment, timeout=_TIME_LIMIT
                )
            except GitError as error:
                if not _PASSING_FAULT.search(str(error)):
                    raise
                if not retries.after_fault():
                    raise RemoteUnavailableError(
                        f"{error}\nThe server of {self.name} is failing. Nothing is lost; try again later."
                    ) from None


def _push_remedy(complaint: str, branch: str) -> str:
    if "verified signatures" in complaint:
        return (
            "Have GitHub sign the commits with --sign-commits (`sign-commits: true`), or set commit.gpgSign."
        )
    return f"Check that the token has `contents: write`, and that no rule forbids force-pushing to {branch}."


@dataclass(frozen=True)
class RemoteFile:
    remote: Remote
    ref: str
    name: str

    def read(self) -> bytes:
        """Empty if the remote has none."""
        if not (commit := self.remote.fetch_ref(self.ref)):
            return b""
        return self.remote.repository.run("cat-file", "blob", f"{commit}:{self.name}", ok=(0, FATAL))

    def write(self, data: bytes, message: str) -> None:
        """In a commit with no parent, so that nothing piles up."""
        commit = commit_files(self.remote.repository, None, {self.name: data}, f"{message}\n")
        self.remote.overwrite_ref(self.ref, commit)


_HEADERS = r"^http\.(.*\.)?extraheader$"


@contextmanager
def stored_headers_removed(repository: Repository) -> Iterator[None]:
    """Takes the HTTP headers out of the clone's config and the files it includes, then puts them back."""
    query = ("config", "--local", "--includes", "--show-origin", "-z", "--get-regexp", _HEADERS)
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
