"""Failures that users are meant to read. Each message names the cause and the remedy."""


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
