"""The rules, one to a file. Each has `find`, which gives the faults that it sees in an inspection."""

from collections.abc import Callable, Iterator

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.check.rules import (
    conflict_marker,
    contradiction,
    dead_reference,
    drift,
    duplicate,
    frontmatter,
    over_budget,
    past_due,
    relative_date,
    secret,
    stale,
    superseded,
    wipe,
)

FINDERS: dict[str, Callable[[Inspection], Iterator[Fault]]] = {
    "dead-reference": dead_reference.find,
    "secret": secret.find,
    "conflict-marker": conflict_marker.find,
    "frontmatter": frontmatter.find,
    "over-budget": over_budget.find,
    "stale": stale.find,
    "superseded": superseded.find,
    "contradiction": contradiction.find,
    "duplicate": duplicate.find,
    "past-due": past_due.find,
    "relative-date": relative_date.find,
    "drift": drift.find,
    "wipe": wipe.find,
}
