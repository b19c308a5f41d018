"""Failures that users are meant to read. Each message names the cause and the remedy."""

import errno

_DISK_REMEDY = "Check the permissions and the free space, then try again."


class MemgitError(Exception):
    """Base of every expected failure."""

    exit_code = 2


class InputError(MemgitError):
    """Bad usage, input or config."""


class ServiceError(MemgitError):
    """Git, GitHub, a model or the disk failed."""

    exit_code = 3


class GitError(ServiceError):
    """A git command failed."""

    def __str__(self) -> str:
        message = super().__str__()
        is_disk = any(sign in message for sign in ("No space left", "unable to write", "Read-only file"))
        return f"{message}\n{_DISK_REMEDY}" if is_disk else message


def disk_remedy(error: OSError) -> str:
    """Return the advice that ends a message about a failed write."""
    if error.errno == errno.EROFS:
        return f"{_DISK_REMEDY} In an agent's sandbox, use memgit's MCP tools, which run outside it."
    return _DISK_REMEDY
