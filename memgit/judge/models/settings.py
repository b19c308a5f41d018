"""Choosing the model. Only arguments and the environment can: a pull request could edit any file."""

import os

from memgit.errors import InputError
from memgit.judge.models.command import Command
from memgit.judge.models.model import DEFAULT_SIZE, SMALLEST_SIZE, Model


def choose_model(url: str | None = None, name: str | None = None, command: str | None = None) -> Model | None:
    """An address or a command among the arguments beats both in the environment. None if nothing is set."""
    if not (url or command):
        url, command = _variable("MEMGIT_MODEL_URL"), _variable("MEMGIT_MODEL_COMMAND")
    name = name or _variable("MEMGIT_MODEL")
    if url and command:
        raise InputError("Both a model's address and a model's command are set. Keep one.")
    if command:
        return Command(command)
    if bool(url) != bool(name):
        raise InputError(
            "A model needs an address (--model-url, MEMGIT_MODEL_URL) and a name (--model, MEMGIT_MODEL). "
            "Set both, or neither."
        )
    if not url:
        return None
    from memgit.judge.models.endpoint import Endpoint  # Most dreams need no HTTP client.

    return Endpoint(url, name, _variable("MEMGIT_MODEL_KEY"))


def choose_brief_size(size: int | None = None) -> int:
    chosen = str(size) if size is not None else _variable("MEMGIT_BRIEF_SIZE") or str(DEFAULT_SIZE)
    if not chosen.isdecimal() or int(chosen) < SMALLEST_SIZE:
        raise InputError(
            f"The brief's size must be a number of characters, {SMALLEST_SIZE} or more. Correct it."
        )
    return int(chosen)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
