"""The one policy for trying a server again: after which failures, how often, and how soon."""

import time
from collections.abc import Mapping

from memgit.messages import warn

_ATTEMPTS = 5
_LONGEST_WAIT = 300
"""Seconds. A server that asks for a longer wait is given up at once."""


class Retries:
    """The failures of one request. Each `after_` method waits and returns True if it is worth another try.

    `problem` opens the warning that announces a wait. A request that is not `repeatable` would do harm if it
    took effect twice, so it is sent again only after a rate limit, which shows that it had no effect.
    """

    def __init__(self, problem: str, *, repeatable: bool = True) -> None:
        self._problem, self._repeatable = problem, repeatable
        self._attempt = 1

    @property
    def backoff(self) -> float:
        """The seconds to wait if the server does not say how long. They double with each attempt."""
        return 2.0 ** (self._attempt - 1)

    def after_response(self, status: int, headers: Mapping[str, str]) -> bool:
        """Of HTTP's statuses, only a 429 and a 5xx are worth another try."""
        if status == 429:
            return self.after_rate_limit(headers, self.backoff)
        return status >= 500 and self._repeatable and self._wait(_retry_after(headers, self.backoff))

    def after_rate_limit(self, headers: Mapping[str, str], default_wait: float) -> bool:
        return self._wait(_retry_after(headers, default_wait))

    def after_fault(self) -> bool:
        """For a failure with no HTTP response to go by, such as a dropped connection."""
        return self._repeatable and self._wait(self.backoff)

    def _wait(self, seconds: float) -> bool:
        if self._attempt == _ATTEMPTS or seconds > _LONGEST_WAIT:
            return False
        warn("%s; trying again in %.0f s.", self._problem, seconds)
        time.sleep(seconds)
        self._attempt += 1
        return True


def _retry_after(headers: Mapping[str, str], default: float) -> float:
    seconds = headers.get("retry-after", "")
    return int(seconds) if seconds.isdecimal() else default
