"""Running git through GitPython, for the commands that move the dream's branch or reach a remote."""

import os
from collections.abc import Mapping

from memgit.errors import GitError
from memgit.patterns import regex
from memgit.repo.repository import GIT, Repository, subcommand

_USER_IN_URL = regex(r"(?<=://)[^/\s]+@")


def execute(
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
        [*GIT, *args],
        env={**location, **(environment or {})},
        with_extended_output=True,
        with_exceptions=False,
        kill_after_timeout=None if os.name == "nt" else timeout,  # GitPython cannot time out on Windows.
    )
    if status:
        raise GitError(
            f"git {subcommand(args)} failed in {repository.root}: {_USER_IN_URL.sub('', complaint)}"
        )
    return str(output)
