"""HTTP to GitHub's REST API: pages, rate limits, bounded retries and named failures."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import httpx

from memgit.errors import ServiceError
from memgit.github.settings import Settings
from memgit.retries import Retries
from memgit.version import __version__

_PAGE_SIZE = "100"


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
