"""How a run of the rolling pull request ended."""

from dataclasses import dataclass
from typing import Any, Literal

from memgit.dream.branch import BRANCH
from memgit.dream.run import Dream
from memgit.github.client import PullRequest

Outcome = Literal["opened", "updated", "unchanged", "closed", "paused", "waiting", "quiet", "dry-run"]

COUNTS_WAIT_DAYS = 7
"""Citation counts alone are worth a pull request only when the oldest is this old."""

_NEWS: dict[Outcome, str] = {
    "opened": "Opened {url}",
    "updated": "Updated {url}",
    "unchanged": "Nothing new for {url}",
    "closed": "Nothing is left to change, so memgit closed {url}",
    "paused": f"Left {BRANCH} as it is.",
    "waiting": f"Only counts have changed. They wait until they are {COUNTS_WAIT_DAYS} days old.",
    "quiet": "Nothing to change.",
    "dry-run": "Nothing was pushed. Run without --dry-run to open or update the pull request.",
}


@dataclass(frozen=True)
class Published:
    status: Outcome
    dream: Dream
    pull: PullRequest | None = None
    text: str = ""
    """memgit's part of the body."""

    @property
    def news(self) -> str:
        return _NEWS[self.status].format(url=self.pull.url if self.pull else "")

    def as_json(self) -> dict[str, Any]:
        pull = self.pull and {"number": self.pull.number, "url": self.pull.url}
        return self.dream.as_json() | {"status": self.status, "pull_request": pull}
