"""What a workflow's runner tells a step, and what it takes back."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memgit.errors import InputError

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
