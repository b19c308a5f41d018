"""Fetching from a remote and pushing to it."""

import base64
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import git

from memgit.errors import GitError, InputError
from memgit.repo.repository import Repository

_HEADS = "refs/heads/"
# A stalled connection must not hold a scheduled job for ever. GitPython cannot time out on Windows.
_TIME_LIMIT = None if os.name == "nt" else 900
_USER_IN_URL = re.compile(r"(?<=://)[^/@\s]+@")


class BranchMovedError(GitError):
    """Someone else pushed first."""


@dataclass(frozen=True)
class Remote:
    repository: Repository
    url: str = field(repr=False)
    name: str = "origin"
    _credentials: Mapping[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, repository: Repository, name: str = "origin") -> Self:
        url = os.fsdecode(repository.run("config", "--get", f"remote.{name}.url", ok=(0, 1))).strip()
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

    def tip(self, branch: str) -> str | None:
        """Where `branch` is on the remote now, if it exists."""
        rows = (row.split("\t") for row in self._git("ls-remote", self.name, _HEADS + branch).splitlines())
        return next((commit for commit, ref in rows if ref == _HEADS + branch), None)

    def current_branch(self) -> str | None:
        """The branch that is checked out here."""
        return os.fsdecode(self.repository.run("branch", "--show-current")).strip() or None

    def default_branch(self) -> str | None:
        found = re.match(rf"ref: {_HEADS}(\S+)\tHEAD", self._git("ls-remote", "--symref", self.name, "HEAD"))
        return found[1] if found else None

    def fetch(self, branch: str) -> str | None:
        """Bring `branch` here with its whole history, and give its tip, if the remote has it."""
        if not self.tip(branch):
            return None
        tracking = f"refs/remotes/{self.name}/{branch}"
        self._fetch(f"+{_HEADS}{branch}:{tracking}")
        return self.repository.resolve(tracking)

    def deepen(self, *commits: str) -> Repository:
        """The repository, with `commits` and with the history that a shallow clone lacks."""
        missing = [commit for commit in commits if not self.repository.find(commit)]
        if missing or self._is_shallow():
            self._fetch(*missing)
        return Repository.open(self.repository.root)

    def push(self, commit: str, branch: str, expected: str | None, remedy: str = "") -> None:
        """Point `branch` at `commit`, only if it is still at `expected` (None: if it does not exist)."""
        ref = _HEADS + branch
        lease = f"--force-with-lease={ref}:{expected or ''}"
        try:
            self._git(
                "push",
                "--quiet",
                "--no-follow-tags",
                "--recurse-submodules=no",
                lease,
                self.name,
                f"{commit}:{ref}",
            )
        except GitError as error:
            # Git words a lost race in several ways, so look instead of parsing.
            found = self.tip(branch)
            if found == expected:
                remedy = remedy or (
                    "Check that the token has `contents: write`, "
                    f"and that no branch rule forbids force-pushing to {branch}."
                )
                raise GitError(f"{error}\n{remedy}") from None
            if found != commit:
                raise BranchMovedError(
                    f"Someone else pushed to {branch} meanwhile. Run this again."
                ) from None

    def _is_shallow(self) -> bool:
        return Repository.open(self.repository.root).is_shallow

    def _fetch(self, *wanted: str) -> None:
        depth = ["--unshallow"] if self._is_shallow() else []
        self._git(
            "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", *depth, "--", self.name, *wanted
        )

    def _git(self, *args: str) -> str:
        location = {"GIT_DIR": str(self.repository.git_dir), "GIT_WORK_TREE": str(self.repository.root)}
        status, output, complaint = git.Git(self.repository.root).execute(
            ["git", *args],
            env={**location, "GIT_TERMINAL_PROMPT": "0", **self._credentials},
            with_extended_output=True,
            with_exceptions=False,
            kill_after_timeout=_TIME_LIMIT,
        )
        if status:
            raise GitError(f"git {args[0]} with {self.name} failed: {_USER_IN_URL.sub('', complaint)}")
        return str(output)
