"""What the environment says about GitHub: the server, the repository, the token and the workflow's event."""

import os
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, urlsplit

from memgit.errors import InputError
from memgit.lazy import regex

_PUBLIC_API = "https://api.github.com"
_NAME = r"[\w.-]+/[\w.-]+?"
_REMOTE = regex(rf"(?:\w+://)?(?:[^/@]+@)?(?P<host>[\w.-]+)(?::\d+/|[:/])(?P<name>{_NAME})(?:\.git)?/?")


@dataclass(frozen=True)
class Settings:
    repository: str
    api_url: str
    server_url: str
    token: str = field(repr=False)

    @classmethod
    def from_environment(cls, remote_url: str) -> Self:
        """Read the variables that Actions sets. `remote_url` names the repository if it is on that server.

        GITHUB_REPOSITORY is only the fallback, since a workflow may check out another repository.
        """
        api_url = _api_url()
        server_url = os.environ.get("GITHUB_SERVER_URL") or _server_of(api_url)
        return cls(_repository(remote_url, server_url), api_url, server_url.rstrip("/"), _token())

    def permalink(self, commit: str, path: str, line: int) -> str:
        """A link to one line. Without `plain`, GitHub renders markdown and ignores the line."""
        location = quote(path, errors="surrogateescape")
        return f"{self.server_url}/{self.repository}/blob/{commit}/{location}?plain=1#L{line}"


def workflow_repository() -> str:
    """The repository whose workflow is running, or "" outside a workflow."""
    return os.environ.get("GITHUB_REPOSITORY", "")


def is_pull_event() -> bool:
    """Whether this is a workflow run that a pull request started."""
    return os.environ.get("GITHUB_EVENT_NAME", "").startswith("pull_request")


def _token() -> str:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        raise InputError(
            "GITHUB_TOKEN is not set. Give it a token that may write contents and pull requests, "
            "for example GITHUB_TOKEN=$(gh auth token)."
        )
    if not re.fullmatch("[!-~]+", token):
        raise InputError("GITHUB_TOKEN holds spaces or other characters that no token has. Set it again.")
    return token


def _repository(remote_url: str, server_url: str) -> str:
    remote = _REMOTE.fullmatch(remote_url)
    is_on_server = remote and remote["host"].lower() == urlsplit(server_url).hostname
    name = remote["name"] if remote and is_on_server else workflow_repository()
    if not name or not re.fullmatch(_NAME, name):
        raise InputError("GITHUB_REPOSITORY does not name a repository. Set it like acme/notes.")
    return name


def _api_url() -> str:
    url = (os.environ.get("GITHUB_API_URL") or _PUBLIC_API).rstrip("/")
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(/[\w./-]*)?", url):
        raise InputError("GITHUB_API_URL is not an API's address. Set it like https://HOST/api/v3.")
    return url


def _server_of(api_url: str) -> str:
    parts = urlsplit(api_url)
    return f"{parts.scheme}://{parts.netloc.removeprefix('api.')}"
