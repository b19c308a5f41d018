"""The Action's side of a workflow run: the event, the outputs, the summary and the review comment."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memgit import markup
from memgit.diff.compare import Diff, diff
from memgit.diff.formats import as_markdown
from memgit.errors import InputError
from memgit.github.client import GitHub
from memgit.github.transport import ForbiddenError
from memgit.messages import warn
from memgit.repo.remote import Remote

SUMMARY_LIMIT = 1_000_000


@dataclass(frozen=True)
class PullEvent:
    number: int
    base_branch: str
    head_commit: str


def is_pull_event() -> bool:
    return os.environ.get("GITHUB_EVENT_NAME", "").startswith("pull_request")


def pull_event() -> PullEvent:
    """The pull request that started this run."""
    try:
        pull = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]
        return PullEvent(int(pull["number"]), pull["base"]["ref"], pull["head"]["sha"])
    except (KeyError, TypeError, ValueError):
        raise InputError(
            "This run has no pull request to review. Use `mode: review` only with `on: pull_request`."
        ) from None


def set_outputs(outputs: Mapping[str, object]) -> None:
    """Each value must be one line."""
    _append("GITHUB_OUTPUT", "\n".join(f"{name}={value}" for name, value in outputs.items()))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8") as stream:
            stream.write(f"{text}\n")


MARKER = "<!-- memgit:review -->"


def review_pull(remote: Remote, github: GitHub, pull: PullEvent) -> Diff:
    """Compare the pull request with where it left its base, and comment if that concerns memory."""
    base = remote.fetch(pull.base_branch) or pull.base_branch
    result = diff(remote.deepen(pull.head_commit), f"{base}...{pull.head_commit}")
    try:
        # An earlier comment must not go on warning about what has since been put right.
        if result or github.own_comment(pull.number, MARKER):
            github.put_comment(pull.number, MARKER, as_markdown(result, markup.BODY_LIMIT - len(MARKER) - 1))
    except ForbiddenError:
        warn(
            "The token may not comment, so the review is only in this run's summary. "
            "That is usual for a fork; otherwise grant `pull-requests: write`."
        )
    return result
