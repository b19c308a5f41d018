"""Asking a model by running a program: its environment, its time limit, and why it failed.

Memory may hold injected orders, so a model that obeyed them must find no credential with which to push.
"""

import errno
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from memgit.judge.models.model import (
    LONGEST_ANSWER,
    LONGEST_COMPLAINT,
    TIMEOUT,
    ModelError,
    TooLongError,
    fitting_size,
    says_too_long,
    says_unavailable,
    window_named_in,
)
from memgit.lazy import regex
from memgit.messages import one_line

_TOKEN = regex(r"(GITHUB|GH)_(ENTERPRISE_)?TOKEN|ACTIONS_\w+_TOKEN|CI_JOB_TOKEN|INPUT_TOKEN")
# Through a runner's files, one step sets variables and the PATH for the next.
_ACCESS = regex(
    r"GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)|ACTIONS_ID_TOKEN_\w+|VSCODE_GIT_\w+"
    r"|GIT_(ASKPASS|CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)|USERNAME|PASSWORD)"
)
_FURTHER_ACCESS = regex(
    r"SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_SSH(_COMMAND)?|GCM_\w+"
    r"|(?!COPILOT_)(\w+_)?(GITHUB|GH|GITLAB|GITEA|FORGEJO|BITBUCKET|GIT)_(\w+_)?(TOKEN|PAT|PASSWORD)"
)
_SHORTEST_TOKEN = 8

_LAST_LINES = 40
_SHELL_CANNOT_RUN = (126, 127)
_LONGEST_ARGUMENT = 120_000
"""Bytes. Linux allows 131,072."""
_COLOUR = regex(r"\x1b\[[\d;]*m")
_BAD_USAGE = regex(r"(?i)\b(unknown|unexpected|unrecognized) (option|argument|command|configuration field)")

_REMEDY = "Try it by hand on the output of `memgit dream --brief`."


@dataclass(frozen=True)
class Command:
    """A model behind the user's own command, which reads the prompt on stdin and prints the answer."""

    line: str = field(repr=False)
    """Run by the shell, in the current directory. It is never shown, since it may hold a key."""
    timeout: float = TIMEOUT
    is_confined: bool = False
    """Whether it gets as little of the environment as an agent does."""

    def __str__(self) -> str:
        return "the model command"

    def __call__(self, prompt: str) -> str:
        environment = without_any_way_to_push() if self.is_confined else _without_tokens()
        return Program(str(self), self.line, environment, _REMEDY).answer(prompt, self.timeout)


@dataclass(frozen=True)
class Program:
    """How to start a process that answers one prompt."""

    name: str
    """What messages call it. They never show its arguments, which may hold a key."""
    arguments: str | Sequence[str] = field(repr=False)
    """A string is run by the shell."""
    environment: Mapping[str, str] = field(repr=False)
    remedy: str
    """What an error tells the user to do."""
    folder: Path | None = None
    reads_stdin: bool = True

    def answer(self, prompt: str, timeout: float) -> str:
        """Run the program and return what it prints. Raises ModelError if it fails or takes too long."""
        # Files rather than pipes, so that a child that outlives the program cannot keep us waiting.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
            process = self._start(prompt, output, errors)
            try:
                process.communicate(prompt.encode(errors="replace") if self.reads_stdin else b"", timeout)
            except subprocess.TimeoutExpired:
                raise ModelError(
                    f"{self.name} took over {timeout:g} s. Lower --brief-size.", is_final=True
                ) from None
            finally:
                if process.poll() is None:
                    _kill(process)
            if process.returncode:
                raise self._failure(process.returncode, _tail(output), _tail(errors), prompt)
            return _tail(output)

    def _start(self, prompt: str, output: IO[bytes], errors: IO[bytes]) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                self.arguments,
                shell=isinstance(self.arguments, str),
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except OSError as error:
            if error.errno == errno.E2BIG:
                raise self._too_long(os.strerror(errno.E2BIG), prompt) from None
            raise ModelError(
                f"{self.name} could not be started ({error.strerror}). {self.remedy}", is_final=True
            ) from None

    def _failure(self, status: int, output: str, errors: str, prompt: str) -> ModelError:
        """The error for a failed run, quoting the last line that explains it."""
        # Some programs report on stdout, and some echo the prompt, whose words must not be taken for theirs.
        lines = [line.strip() for line in _COLOUR.sub("", f"{output}\n{errors}").splitlines()]
        latest_first = [line for line in reversed(lines) if line not in prompt][:_LAST_LINES]
        explaining = [line for line in latest_first if says_too_long(line) or _is_permanent(line)]
        complaint = next(iter(explaining or latest_first), "no message")
        if says_too_long(complaint):
            return self._too_long(complaint, prompt)
        return ModelError(
            f"{self.name} exited with {status} ({one_line(complaint, LONGEST_COMPLAINT)}). {self.remedy}",
            is_final=_is_permanent(complaint) or status in _SHELL_CANNOT_RUN,
        )

    def _too_long(self, complaint: str, prompt: str) -> TooLongError:
        fits = fitting_size(prompt, window_named_in(complaint))
        size = len(prompt.encode(errors="replace"))
        if "argument list" in complaint.lower() and size > _LONGEST_ARGUMENT:
            fits = len(prompt) * _LONGEST_ARGUMENT // size
        quoted = one_line(complaint, LONGEST_COMPLAINT)
        return TooLongError(
            f"the prompt is too long for {self.name} ({quoted}). Lower --brief-size.", fits=fits
        )


def without_any_way_to_push() -> dict[str, str]:
    """The environment without any git host's token, a token's copies, or the ssh agent."""
    tokens = [
        value.strip()
        for name, value in os.environ.items()
        if _TOKEN.fullmatch(name) and len(value.strip()) >= _SHORTEST_TOKEN
    ]
    return {
        name: value
        for name, value in _without_tokens().items()
        if not (_FURTHER_ACCESS.fullmatch(name) or any(token in value for token in tokens))
    }


def _without_tokens() -> dict[str, str]:
    """The environment without GitHub's and the runner's tokens, and git's credentials.

    The ssh agent stays, so that `ssh HOST ollama run` works.
    """
    return {
        name: value
        for name, value in os.environ.items()
        if not (_TOKEN.fullmatch(name) or _ACCESS.fullmatch(name))
    }


def _is_permanent(complaint: str) -> bool:
    """Whether a failure's message shows that the next prompt would fail too."""
    return says_unavailable(complaint) or bool(_BAD_USAGE.search(complaint))


def _tail(file: IO[bytes]) -> str:
    """The end of the file, as much as an answer may hold."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - LONGEST_ANSWER))
    return file.read().decode(errors="replace")


def _kill(process: subprocess.Popen[bytes]) -> None:
    """Kill the process and whatever it started."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
