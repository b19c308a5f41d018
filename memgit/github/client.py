"""A client for the pull requests, comments and workflows of one repository on GitHub."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self
from urllib.parse import quote

from memgit.github.transport import (
    ForbiddenError,
    NotFoundError,
    Settings,
    Transport,
    UnavailableError,
    workflow_repository,
)
from memgit.repo.remote import Remote
from memgit.repo.repository import Repository
from memgit.retries import Retries


@dataclass(frozen=True)
class Account:
    login: str
    is_bot: bool


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    title: str
    body: str
    author: Account
    base: str | None
    head_commit: str | None
    is_open: bool
    is_merged: bool


@dataclass(frozen=True)
class Comment:
    id: int
    body: str


@dataclass(frozen=True)
class TimelineEvent:
    """Something that happened to a pull request."""

    name: str
    at: datetime


@dataclass(frozen=True)
class Workflow:
    state: str
    """`active`, or why it is disabled."""
    last_outcome: str
    """How the last run ended that was neither skipped nor cancelled; "" if there is none."""
    last_url: str


class GitHub:
    """The API of one repository. Use it as a context manager, which closes the connection."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._api = Transport(settings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._api.close()

    def pulls_from(self, branch: str, state: str = "all") -> list[PullRequest]:
        """The pull requests from `branch` of this repository, never a fork's, oldest first."""
        found = self._api.pages("pulls", {"state": state, "head": self._head_label(branch)})
        pulls = {
            item["number"]: _parse_pull(item) for item in found if self._comes_from(item["head"], branch)
        }
        return [pulls[number] for number in sorted(pulls)]

    def open_pull(self, *, title: str, body: str, head: str, base: str) -> PullRequest:
        """Open a pull request. Raises DuplicateError if one is open, so a repeated request is harmless."""
        fields = {"title": title, "body": body, "head": head, "base": base}
        return _parse_pull(self._api.request("POST", "pulls", fields))

    def edit_pull(self, number: int, **fields: str) -> None:
        self._api.request("PATCH", f"pulls/{number}", fields)

    def closer(self, number: int) -> Account | None:
        """Who closed the pull request, if GitHub says. In a private repository, that takes `issues: read`."""
        issue = self._get_if_visible(f"issues/{number}") or {}
        return _parse_account(issue["closed_by"]) if issue.get("closed_by") else None

    def events(self, number: int) -> list[TimelineEvent]:
        """What happened to the pull request, or nothing if GitHub does not say."""
        try:
            found = [*self._api.pages(f"issues/{number}/events", {})]
        except (NotFoundError, ForbiddenError):
            return []
        return [TimelineEvent(item["event"], datetime.fromisoformat(item["created_at"])) for item in found]

    def create_commit(self, tree: str, parent: str, message: str) -> tuple[str, bool]:
        """Make a commit, and return its id and whether GitHub signed it.

        The request names no author, since GitHub signs only such a commit.
        """
        fields = {"tree": tree, "parents": [parent], "message": message}
        made = self._api.request("POST", "git/commits", fields)
        return made["sha"], bool(made.get("verification", {}).get("verified"))

    def move_ref(self, ref: str, commit: str) -> None:
        self._api.request("PATCH", f"git/{ref}", {"sha": commit, "force": True})

    def workflow(self, file_name: str) -> Workflow:
        """The state and the last run of the workflow in `file_name`."""
        path = f"actions/workflows/{quote(file_name)}"
        runs = self._api.request("GET", f"{path}/runs?status=completed")["workflow_runs"]
        counted_runs = (run for run in runs if run["conclusion"] not in ("skipped", "cancelled"))
        last: dict[str, str] = next(counted_runs, {})
        state = self._api.request("GET", path)["state"]
        return Workflow(state, last.get("conclusion", ""), last.get("html_url", ""))

    def actions_setting(self, path: str, name: str) -> bool | None:
        """Whether a setting of Actions is on, or None unless the token is an administrator's."""
        found = self._get_if_visible(f"actions/{path}")
        return None if found is None else bool(found[name])

    def current_name(self) -> str:
        """The repository's name, which differs from the one in the settings after a rename."""
        found = self._get_if_visible(f"{self.settings.api_url}/repos/{self.settings.repository}")
        return self.settings.repository if found is None else str(found["full_name"])

    def own_comment(self, number: int, marker: str) -> Comment | None:
        """The comment that begins with `marker`, unless someone else planted it."""
        for item in self._api.pages(f"issues/{number}/comments", {}):
            body, author = item.get("body") or "", _parse_account(item.get("user"))
            if body.startswith(marker) and (author.is_bot or self._owns_token(author)):
                return Comment(item["id"], body)
        return None

    def put_comment(self, number: int, marker: str, text: str) -> None:
        """Make the one comment that begins with `marker` say `text`."""
        body = f"{marker}\n{text}"
        retries = Retries("GitHub is busy or out of reach")
        while True:
            if existing := self.own_comment(number, marker):
                if existing.body != body:
                    self._api.request("PATCH", f"issues/comments/{existing.id}", {"body": body})
                return
            try:
                self._api.request("POST", f"issues/{number}/comments", {"body": body}, repeatable=False)
                return
            except UnavailableError:
                # It may have been posted all the same, so look before posting again.
                if not retries.after_fault():
                    raise

    def _get_if_visible(self, path: str) -> Any:
        """The JSON at `path`, or None if it does not exist or the token may not see it."""
        try:
            return self._api.request("GET", path)
        except (NotFoundError, ForbiddenError):
            return None

    def _owns_token(self, account: Account) -> bool:
        """Whether the token is that account's. A workflow's or an app's token has no user."""
        user = self._get_if_visible(f"{self.settings.api_url}/user")
        return user is not None and _parse_account(user) == account

    def _head_label(self, branch: str) -> str:
        return f"{self.settings.repository.partition('/')[0]}:{branch}"

    def _comes_from(self, head: dict[str, Any], branch: str) -> bool:
        """Whether `head` is `branch` of this repository.

        GitHub's own `head` filter is not enough: it names an owner, who may also own a fork.
        """
        if head.get("ref") != branch:
            return False
        if "repo" not in head:
            return bool(head.get("label", self._head_label(branch)) == self._head_label(branch))
        name: str = (head["repo"] or {}).get("full_name", "")
        return name.lower() == self.settings.repository.lower()


@contextmanager
def connect(repository: Repository, *, for_event: bool = False) -> Iterator[tuple[Remote, GitHub]]:
    """Give the remote `origin` and a client, both with the environment's token.

    The client talks to `origin`'s repository or, with `for_event`, to the one whose event started the run.
    """
    remote = Remote.of(repository)
    settings = Settings.from_environment("" if for_event and workflow_repository() else remote.url)
    if workflow_repository().lower() not in ("", settings.repository.lower()):
        with GitHub(settings) as github:  # Perhaps `origin` only has the name from before a rename.
            settings = replace(settings, repository=github.current_name())
    with GitHub(settings) as github:
        yield remote.with_token(settings.server_url, settings.token), github


def _parse_account(user: dict[str, Any] | None) -> Account:
    login = (user or {}).get("login", "")
    return Account(login, login.endswith("[bot]") or (user or {}).get("type") == "Bot")


def _parse_pull(item: dict[str, Any]) -> PullRequest:
    return PullRequest(
        number=item["number"],
        url=item.get("html_url", ""),
        title=item.get("title", ""),
        body=(item.get("body") or "").replace("\r\n", "\n"),  # the web editor saves CRLF
        author=_parse_account(item.get("user")),
        base=(item.get("base") or {}).get("ref"),
        head_commit=(item.get("head") or {}).get("sha"),
        is_open=item.get("state", "open") == "open",
        is_merged=bool(item.get("merged_at")),
    )
