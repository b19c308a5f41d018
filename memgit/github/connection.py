"""From the environment to a remote and an API client that use one token."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from memgit.github.client import GitHub
from memgit.github.settings import Settings, workflow_repository
from memgit.repo.remote import Remote
from memgit.repo.repository import Repository


@contextmanager
def connect(repository: Repository, *, for_event: bool = False) -> Iterator[tuple[Remote, GitHub]]:
    """The client talks to `origin`'s repository or, `for_event`, to the one whose event started the run."""
    remote = Remote.of(repository)
    settings = Settings.from_environment("" if for_event and workflow_repository() else remote.url)
    if workflow_repository().lower() not in ("", settings.repository.lower()):
        with GitHub(settings) as github:  # Perhaps `origin` only has the name from before a rename.
            settings = replace(settings, repository=github.current_name())
    with GitHub(settings) as github:
        yield remote.with_token(settings.server_url, settings.token), github
