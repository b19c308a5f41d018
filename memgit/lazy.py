"""Regular expressions and attributes that are made on first use, since most runs need few of them."""

import functools
import re
import sys
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):  # noqa: N801
        """Python 3.12's `cached_property`, which has no lock. The lock triples the cost of a first use."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)  # Later uses do not come here.
        return found


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that is compiled on first use. Call its methods: `re`'s functions do not take it."""
    return cast("re.Pattern[str]", _LazyPattern(source, flags))
