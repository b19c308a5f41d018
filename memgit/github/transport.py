"""HTTP to GitHub's REST API: the settings in the environment, pages, rate limits and named failures."""

import os
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import quote, urlsplit

import httpx

from memgit.errors import InputError, ServiceError
from memgit.lazy import regex
from memgit.retries import Retries
from memgit.version import __version__

_PUBLIC_API = "https://api.github.com"
_NAME = r"[\w.-]+/[\w.-]+?"
_REMOTE = regex(rf"(?:\w+://)?(?:[^/@]+@)?(?P<host>[\w.-]+)(?::\d+/|[:/])(?P<name>{_NAME})(?:\.git)?/?")

_PAGE_SIZE = "100"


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
        api_url = _read_api_url()
        server_url = os.environ.get("GITHUB_SERVER_URL") or _server_of(api_url)
        return cls(_read_repository(remote_url, server_url), api_url, server_url.rstrip("/"), _read_token())

    def permalink(self, commit: str, path: str, line: int) -> str:
        """A link to one line. Without `plain`, GitHub renders markdown and ignores the line."""
        location = quote(path, errors="surrogateescape")
        return f"{self.server_url}/{self.repository}/blob/{commit}/{location}?plain=1#L{line}"


class GitHubError(ServiceError):
    """GitHub did not do what was asked."""


class UnavailableError(GitHubError):
    """No answer, or a 5xx: the request may or may not have taken effect."""


class RateLimitError(GitHubError):
    """The token's allowance is spent for longer than is worth waiting."""


class ForbiddenError(GitHubError):
    """The token may not do this."""


class NotFoundError(GitHubError):
    """What was asked for does not exist, or the token may not see it."""


class DuplicateError(GitHubError):
    """The branch already has an open pull request."""


class Transport:
    """Requests to paths under one repository."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._http = httpx.Client(
            base_url=f"{settings.api_url}/repos/{settings.repository}",
            headers={
                "Authorization": f"Bearer {settings.token}",
                "Accept": "application/vnd.github+json",
                "X-GitHub-Api-Version": "2022-11-28",
                "User-Agent": f"memgit/{__version__}",
            },
            timeout=30,
            follow_redirects=True,  # a renamed repository; httpx drops the token if the host changes
        )

    def close(self) -> None:
        self._http.close()

    def request(self, method: str, path: str, body: object = None, *, repeatable: bool = True) -> Any:
        """Send a request and return its JSON. One not `repeatable` is retried only if GitHub refused it."""
        return _json(self._send(method, httpx.URL(path), body, repeatable))

    def pages(self, path: str, query: Mapping[str, str]) -> Iterator[Any]:
        """Each item of a list, across its pages."""
        url = httpx.URL(path, params={**query, "per_page": _PAGE_SIZE})
        while True:
            response = self._send("GET", url, None, repeatable=True)
            yield from _json(response)
            if "next" not in response.links:
                return
            url, home = response.url.join(response.links["next"]["url"]), self._http.base_url
            if (url.scheme, url.netloc) != (home.scheme, home.netloc):
                raise GitHubError(
                    f"The next page of {path} is on another server, which memgit will not send the token to. "
                    "Check GITHUB_API_URL."
                )

    def _send(self, method: str, url: httpx.URL, body: object, repeatable: bool) -> httpx.Response:
        retries = Retries("GitHub is busy or out of reach", repeatable=repeatable)
        while True:
            try:
                response = self._http.request(method, url, json=body)
            except httpx.RequestError as error:
                if retries.after_fault():
                    continue
                raise UnavailableError(
                    f"Could not reach {self._settings.api_url} ({str(error) or type(error).__name__}). "
                    "Check the network and GITHUB_API_URL, then try again."
                ) from None
            if response.is_success:
                return response
            failure, headers = self._failure(response), response.headers
            if isinstance(failure, RateLimitError):
                try_again = retries.after_rate_limit(headers, _rate_limit_wait(headers, retries.backoff))
            else:
                try_again = retries.after_response(response.status_code, headers)
            if not try_again:
                raise failure

    def _failure(self, response: httpx.Response) -> GitHubError:
        status = response.status_code
        reason = _reason(response).replace(self._settings.token, "***")
        what = f"GitHub answered {status} to {response.request.method} {response.request.url.path}: {reason}."
        if status >= 500:
            return UnavailableError(f"{what} Nothing is lost; try again later.")
        if status == 429 or (status == 403 and _is_rate_limit(response.headers, reason)):
            return RateLimitError(f"{what} The token's rate limit is spent; try again in an hour.")
        if status == 403 and "not permitted to create or approve pull requests" in reason:
            return ForbiddenError(
                f'{what} Switch on "Allow GitHub Actions to create and approve pull requests" under '
                "Settings > Actions > General, then run the workflow again. If the box is greyed out, switch "
                f"it on for the organisation first. {self._settings.server_url}/{self._settings.repository}"
                "/settings/actions"
            )
        if status == 403:
            return ForbiddenError(f"{what} Grant the token `contents: write` and `pull-requests: write`.")
        if status == 401:
            return GitHubError(f"{what} GITHUB_TOKEN is wrong or has expired; set a new one.")
        if status in (404, 410):
            return NotFoundError(f"{what} Check `origin`, GITHUB_REPOSITORY, and that the token may read it.")
        if status == 422 and "A pull request already exists" in reason:
            return DuplicateError(what)
        return GitHubError(what)


def workflow_repository() -> str:
    """The repository whose workflow is running, or "" outside a workflow."""
    return os.environ.get("GITHUB_REPOSITORY", "")


def is_pull_event() -> bool:
    """Whether this is a workflow run that a pull request started."""
    return os.environ.get("GITHUB_EVENT_NAME", "").startswith("pull_request")


def _read_token() -> str:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        raise InputError(
            "GITHUB_TOKEN is not set. Give it a token that may write contents and pull requests, "
            "for example GITHUB_TOKEN=$(gh auth token)."
        )
    if not re.fullmatch("[!-~]+", token):
        raise InputError("GITHUB_TOKEN holds spaces or other characters that no token has. Set it again.")
    return token


def _read_repository(remote_url: str, server_url: str) -> str:
    remote = _REMOTE.fullmatch(remote_url)
    is_on_server = remote and remote["host"].lower() == urlsplit(server_url).hostname
    name = remote["name"] if remote and is_on_server else workflow_repository()
    if not name or not re.fullmatch(_NAME, name):
        raise InputError("GITHUB_REPOSITORY does not name a repository. Set it like acme/notes.")
    return name


def _read_api_url() -> str:
    url = (os.environ.get("GITHUB_API_URL") or _PUBLIC_API).rstrip("/")
    if not re.fullmatch(r"https?://([\w.-]+|\[[\da-f:]+\])(:\d+)?(/[\w./-]*)?", url):
        raise InputError("GITHUB_API_URL is not an API's address. Set it like https://HOST/api/v3.")
    return url


def _server_of(api_url: str) -> str:
    parts = urlsplit(api_url)
    return f"{parts.scheme}://{parts.netloc.removeprefix('api.')}"


def _is_rate_limit(headers: httpx.Headers, reason: str) -> bool:
    return "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0" or "rate limit" in reason


def _rate_limit_wait(headers: httpx.Headers, backoff: float) -> float:
    """The seconds until a spent allowance is renewed. For its other limits, GitHub asks for minutes."""
    reset = headers.get("x-ratelimit-reset", "")
    if headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        # The real time: MEMGIT_NOW does not move GitHub's clock.
        return max(int(reset) - time.time(), 0) + 1
    return 60 * backoff


def _reason(response: httpx.Response) -> str:
    try:
        answer = response.json()
        details = [
            error.get("message") or error.get("code") if isinstance(error, dict) else error
            for error in answer.get("errors", [])
        ]
        return ": ".join(str(part).rstrip(".") for part in [answer["message"], *details] if part)
    except (ValueError, KeyError, AttributeError):
        return response.reason_phrase


def _json(response: httpx.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        raise GitHubError(
            f"The answer to {response.request.url.path} is not JSON. Check GITHUB_API_URL."
        ) from None
