"""Asking a model through any command that reads the prompt on stdin."""

from dataclasses import dataclass, field

from memgit.judge.models.environment import without_any_way_to_push, without_tokens
from memgit.judge.models.model import TIMEOUT
from memgit.judge.models.process import Program

_REMEDY = "Try it by hand on the output of `memgit dream --brief`."


@dataclass(frozen=True)
class Command:
    line: str = field(repr=False)
    """Run by the shell, in the current directory. It is never shown, since it may hold a key."""
    timeout: float = TIMEOUT
    is_confined: bool = False
    """Whether it gets as little of the environment as an agent does."""

    def __str__(self) -> str:
        return "the model command"

    def __call__(self, prompt: str) -> str:
        environment = without_any_way_to_push() if self.is_confined else without_tokens()
        return Program(str(self), self.line, environment, _REMEDY).answer(prompt, self.timeout)
