"""The Action's three modes. Each does its work, sets the step's outputs and writes the run's summary."""

import json
import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from memgit import markup
from memgit.check.finding import Report, describe_totals
from memgit.check.run import check_repository
from memgit.diff import Diff, as_markdown, diff, finding_row
from memgit.errors import InputError
from memgit.github.client import GitHub, connect
from memgit.github.publish import Published, PublishOptions, publish_dream
from memgit.github.transport import ForbiddenError
from memgit.judge.models.command import Agent, Command
from memgit.messages import warn
from memgit.repo.remote import stored_headers_removed
from memgit.repo.repository import Repository

_SUMMARY_LIMIT = 1_000_000
_REVIEW_MARKER = "<!-- memgit:review -->"


class _PullEvent(NamedTuple):
    number: int
    base_branch: str
    head_commit: str


def run_dream(repository: Repository, options: PublishOptions) -> Published:
    """Bring the dream's pull request up to date."""
    # A model that runs as a program must not find the token that the checkout left in git's config.
    runs_a_program = isinstance(options.dreamer.model, Agent | Command)
    with stored_headers_removed(repository) if runs_a_program else nullcontext():
        published = publish_dream(repository, options)
    pull = published.pull
    _set_outputs(
        {
            "status": published.status,
            "changes": len(published.dream.changes),
            "pull-request-number": pull.number if pull else "",
            "pull-request-url": pull.url if pull else "",
        }
    )
    add_summary(f"{published.news}\n\n{published.text}".strip())
    return published


def run_review(repository: Repository) -> Diff:
    """Compare the event's pull request with where it left its base, and comment if that concerns memory."""
    pull = _pull_event()
    with connect(repository, for_event=True) as (remote, github):
        base = remote.fetch(pull.base_branch) or pull.base_branch
        result = diff(remote.deepen(pull.head_commit), f"{base}...{pull.head_commit}")
        _comment(github, pull.number, result)
    _set_outputs({"changes": len(result.changes), "findings": len(result.findings)})
    add_summary(as_markdown(result, _SUMMARY_LIMIT))
    return result


def run_check(repository: Repository, *, strict: bool) -> Report:
    """Check the memory, after fetching the history that a shallow clone lacks."""
    if repository.is_shallow:
        with connect(repository) as (remote, _):
            repository = remote.deepen()
    report = check_repository(repository, strict=strict, public=True)
    _set_outputs({"findings": len(report.findings)})
    rows = markup.fitting((f"- {finding_row(finding)}" for finding in report.findings), _SUMMARY_LIMIT)
    add_summary("\n".join([f"**Memory:** {describe_totals(report.findings)}.", "", *rows]).strip())
    return report


def add_summary(markdown: str) -> None:
    """Add `markdown` to the run's summary page."""
    _append("GITHUB_STEP_SUMMARY", markdown)


def _pull_event() -> _PullEvent:
    """The pull request that started this run."""
    try:
        pull = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]
        return _PullEvent(int(pull["number"]), pull["base"]["ref"], pull["head"]["sha"])
    except (KeyError, TypeError, ValueError):
        raise InputError(
            "This run has no pull request to review. Use `mode: review` only with `on: pull_request`."
        ) from None


def _comment(github: GitHub, number: int, result: Diff) -> None:
    """Post or update memgit's one comment on the pull request, if the token may."""
    try:
        # An earlier comment must not go on warning about what has since been put right.
        if result or github.own_comment(number, _REVIEW_MARKER):
            room = markup.BODY_LIMIT - len(_REVIEW_MARKER) - 1
            github.put_comment(number, _REVIEW_MARKER, as_markdown(result, room))
    except ForbiddenError:
        warn(
            "The token may not comment, so the review is only in this run's summary. "
            "That is usual for a fork; otherwise grant `pull-requests: write`."
        )


def _set_outputs(outputs: Mapping[str, object]) -> None:
    """Set the step's outputs. Each value must be one line."""
    _append("GITHUB_OUTPUT", "\n".join(f"{name}={value}" for name, value in outputs.items()))


def _append(variable: str, text: str) -> None:
    """Add a line to the file that the environment's `variable` names, if it is set."""
    if path := os.environ.get(variable):
        with open(path, "a", encoding="utf-8") as stream:
            stream.write(f"{text}\n")
