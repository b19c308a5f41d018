"""Keeps an AI agent's markdown memory true. The names in `__all__` are the whole public API."""

import importlib
from typing import TYPE_CHECKING

from memgit.errors import InputError, MemgitError, ServiceError
from memgit.version import __version__ as __version__

if TYPE_CHECKING:
    from memgit.api import Answer, Change, Dream, Finding, Hit, Report, Withheld, Workspace

__all__ = [
    "Answer",
    "Change",
    "Dream",
    "Finding",
    "Hit",
    "InputError",
    "MemgitError",
    "Report",
    "ServiceError",
    "Withheld",
    "Workspace",
]


def __getattr__(name: str) -> object:
    # On first use, since the command line imports this package too and must start fast.
    if name in __all__:
        return getattr(importlib.import_module("memgit.api"), name)
    raise AttributeError(f"module 'memgit' has no attribute {name!r}")
