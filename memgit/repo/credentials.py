"""The credentials that actions/checkout leaves in a clone's configuration."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from memgit.repo.repository import Repository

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
