"""The agent's reading of search results. It understands every line, but cannot know which is still true."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from benchmarks.year.story import Topic

# `first` trusts the ranking. `newest` compares the dates of all the results, which suits a flat search.
READERS = ("first", "newest")


class Result(NamedTuple):
    id: str
    text: str
    context: tuple[str, ...]
    age_days: int


class Reading(NamedTuple):
    result: Result
    value: str


def read(topic: Topic, results: Sequence[Result], reader: str) -> Reading | None:
    """The result that the agent answers from. It passes over those that do not answer the question."""
    readings = [Reading(result, value) for result in results if (value := value_in(topic, result))]
    if reader == "newest":
        readings.sort(key=lambda reading: reading.result.age_days)
    return readings[0] if readings else None


def value_in(topic: Topic, result: Result) -> str | None:
    """A dream may reword a line, so this goes by the closest of those that were written about the topic."""
    if not _has(" ".join((*result.context, result.text)), topic.subject):
        return None
    lines = [line for line in topic.lines if _has(result.text, line.mark)]
    closest = max(lines, key=lambda line: SequenceMatcher(None, line.text, result.text).ratio(), default=None)
    return closest.value if closest else None


def outcome(topic: Topic, day: int, value: str | None) -> str:
    if value is None:
        return "unanswered"
    return "correct" if value == topic.state_before(day).value else "outdated"


def _has(text: str, phrase: str) -> bool:
    return phrase.lower() in text.lower() and bool(re.search(rf"(?i)(?<!\w){re.escape(phrase)}(?!\w)", text))
