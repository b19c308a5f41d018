"""The current time, which MEMGIT_NOW overrides."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

from memgit.errors import InputError

_frozen: list[datetime] = []


def now() -> datetime:
    """Return the current time, in the local zone unless MEMGIT_NOW gives another."""
    if _frozen:
        return _frozen[-1]
    setting = os.environ.get("MEMGIT_NOW")
    if not setting:
        return datetime.now().astimezone()
    try:
        moment = datetime.fromisoformat(setting)
    except ValueError:
        raise InputError(
            f"MEMGIT_NOW is {setting!r}, which is not ISO 8601. Write it like 2026-03-01T12:00:00Z."
        ) from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@contextmanager
def frozen_at(moment: datetime) -> Iterator[None]:
    """Make `now` return `moment` within the block."""
    _frozen.append(moment)
    try:
        yield
    finally:
        _frozen.pop()
