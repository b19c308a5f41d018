"""Regular expressions that compile on first use, since a short command needs few of them."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)  # Later uses do not come here.
        return found


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. Call the result's methods: the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Lazy(source, flags))
