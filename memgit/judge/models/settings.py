"""Choosing the model and its limits. No tracked file can choose them, since a pull request could edit it."""

import os

from memgit.errors import InputError
from memgit.judge.models import SMALLEST_BRIEF, Model
from memgit.judge.models.command import Agent, Command
from memgit.repo.repository import Repository

NO_AGENT = "none"
AGENT_SETTING = "memgit.agent"


def choose_model(
    url: str | None = None,
    name: str | None = None,
    command: str | None = None,
    agent: str | None = None,
    repository: Repository | None = None,
) -> Model | None:
    """The model that the arguments give, or else the environment, or else the clone's git config."""
    if not (url or command or agent):
        agent = _variable("MEMGIT_AGENT")
        if agent != NO_AGENT:
            url, command = _variable("MEMGIT_MODEL_URL"), _variable("MEMGIT_MODEL_COMMAND")
    if sum(map(bool, (url, command, agent))) > 1:
        raise InputError(
            "More than one of an agent, a model's address and a model's command is set. Keep one."
        )
    if command:
        return Command(command)
    if agent == NO_AGENT:
        return None
    if not (url or agent) and repository and (saved := saved_agent(repository)) != NO_AGENT:
        agent = saved
    if agent:
        # With an address set, MEMGIT_MODEL names that server's model, which the agent would not know.
        has_endpoint = bool(_variable("MEMGIT_MODEL_URL"))
        return Agent(agent, name or ("" if has_endpoint else _variable("MEMGIT_MODEL")))
    return _endpoint(url, name or _variable("MEMGIT_MODEL"))


def choose_brief_size(size: int | None = None) -> int | None:
    return _characters(size, "MEMGIT_BRIEF_SIZE", "The brief's size")


def choose_budget(budget: int | None = None) -> int | None:
    return _characters(budget, "MEMGIT_BUDGET", "The budget")


def saved_agent(repository: Repository) -> str:
    """The owner's answer for this clone: an agent, NO_AGENT, or "" if they were never asked."""
    return repository.text("config", "--local", "--no-includes", "--get", AGENT_SETTING, ok=(0, 1))


def save_agent(repository: Repository, agent: str) -> None:
    repository.run("config", "--local", "--replace-all", AGENT_SETTING, agent)


def forget_agent(repository: Repository) -> None:
    """Remove the saved agent from the clone's git config. Git exits 5 if there is none."""
    repository.run("config", "--local", "--unset-all", AGENT_SETTING, ok=(0, 5))


def _endpoint(url: str | None, name: str) -> Model | None:
    """The model at `url`, or None if neither an address nor a name is given."""
    if bool(url) != bool(name):
        raise InputError(
            "A model needs an address (--model-url, MEMGIT_MODEL_URL) and a name (--model, MEMGIT_MODEL). "
            "Set both, or neither."
        )
    if not url:
        return None
    from memgit.judge.models.endpoint import Endpoint  # Most dreams need no HTTP client.

    return Endpoint(url, name, _variable("MEMGIT_MODEL_KEY"))


def _characters(number: int | None, variable: str, what: str) -> int | None:
    """A number of characters: `number`, or else the environment's `variable`, or else None."""
    if not (chosen := _variable(variable) if number is None else str(number)):
        return None
    if not chosen.isdecimal() or int(chosen) < SMALLEST_BRIEF:
        raise InputError(f"{what} must be a number of characters, {SMALLEST_BRIEF} or more. Correct it.")
    return int(chosen)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()
