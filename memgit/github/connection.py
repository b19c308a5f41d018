"""From the environment to a remote and an API client that use one token."""

from collections.abc import Iterator
from contextlib import contextmanager

from memgit.github.client import GitHub
from memgit.github.settings import Settings
from memgit.repo.remote import Remote
from memgit.repo.repository import Repository


@contextmanager
def connect(repository: Repository) -> Iterator[tuple[Remote, GitHub]]:
    remote = Remote.of(repository)
    settings = Settings.from_environment(remote.url)
    with GitHub(settings) as github:
        yield remote.with_token(settings.server_url, settings.token), github
