"""Asking the owner's own agent, through its installed client."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from memgit.errors import InputError
from memgit.judge.models.clients import CLIENTS, Client
from memgit.judge.models.environment import without_any_way_to_push
from memgit.judge.models.model import TIMEOUT, ModelError
from memgit.judge.models.process import Program

# These tell a client that it runs inside another session, or where the repository is.
_OF_THE_CALLER = (
    "CLAUDECODE",
    "CLAUDE_PROJECT_DIR",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "OLDPWD",
    "MEMGIT_MODEL_KEY",
)


@dataclass(frozen=True)
class Agent:
    name: str
    model: str = ""
    """By default, the one that the client is set to."""
    timeout: float = TIMEOUT

    def __post_init__(self) -> None:
        if self.name not in CLIENTS:
            raise InputError(
                f"memgit cannot dream with {self.name!r}. Set --agent, MEMGIT_AGENT or "
                f"`git config memgit.agent` to {', '.join(CLIENTS)} or none."
            )

    def __str__(self) -> str:
        return self.name

    def __call__(self, prompt: str) -> str:
        with tempfile.TemporaryDirectory(prefix="memgit-", ignore_cleanup_errors=True) as scratch:
            return self._program(prompt, Path(scratch)).answer(prompt, self.timeout)

    @property
    def path(self) -> str | None:
        """Where the client is installed. One in the current folder does not count: it may be a stranger's."""
        found = shutil.which(self._client.program)
        return found if found and os.path.isabs(found) else None

    @property
    def _client(self) -> Client:
        return CLIENTS[self.name]

    def _program(self, prompt: str, scratch: Path) -> Program:
        client, path = self._client, self.path
        if not path:
            raise ModelError(
                f"`{client.program}` is not on the PATH. Install {self}, or choose another --agent.",
                is_final=True,
            )
        launch, folder = client.prepare(scratch), scratch / "empty"
        folder.mkdir()
        arguments = [path, *launch.arguments]
        if self.model:
            arguments += ["--model", self.model]
        if client.prompt_option:
            if path.lower().endswith((".cmd", ".bat")):  # cmd.exe would run parts of the prompt as commands.
                raise ModelError(f"{self} cannot be given a prompt on Windows. Use WSL.", is_final=True)
            arguments += [client.prompt_option, prompt.encode(errors="replace").decode().replace("\0", " ")]
        inherited = {
            name: value for name, value in without_any_way_to_push().items() if name not in _OF_THE_CALLER
        }
        return Program(
            self.name,
            arguments,
            environment={**inherited, "PWD": str(folder), "NO_COLOR": "1", **launch.variables},
            remedy=f"Check that `{client.program}` is up to date, logged in, and answers when you run it.",
            folder=folder,
            reads_stdin=not client.prompt_option,
        )
