"""Asking a model by running a program: the user's own command, or the client of the owner's agent.

Memory may hold injected orders, so a model that obeyed them must find no credential with which to push. A
client runs with no tools, hooks, MCP servers or transcript.
"""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from memgit.errors import InputError
from memgit.judge.models import (
    LONGEST_ANSWER,
    LONGEST_COMPLAINT,
    TIMEOUT,
    ModelError,
    NotStartedError,
    TooLongError,
    fitting_size,
    says_too_long,
    says_unavailable,
    window_named_in,
)
from memgit.lazy import regex
from memgit.messages import one_line
from memgit.sources.transcripts.locating import agent_home
from memgit.sources.transcripts.records import without_comments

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


_CODEX_SETTINGS = (
    "approval_policy=never", "notify=[]", "web_search=disabled", "project_doc_max_bytes=0",
    "agents.enabled=false", "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
)  # fmt: skip
_CODEX_FEATURES = (
    "shell_tool", "unified_exec", "code_mode_host", "shell_snapshot", "hooks", "apps", "plugins",
    "multi_agent", "memories", "goals", "sleep_tool", "view_image", "image_generation", "browser_use",
    "computer_use", "tool_suggest", "unbounded_connection_retries",
)  # fmt: skip

_GEMINI_LOGIN = ("oauth_creds.json", "gemini-credentials.json", "google_accounts.json", "installation_id")
_GEMINI_KEPT = ("security", "model", "modelConfigs", "privacy", "telemetry", "billing", "selectedAuthType")
_GEMINI_SETTINGS = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}

# These tell a client that it runs inside another session, or where the repository is.
_CALLERS_VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_PROJECT_DIR",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "OLDPWD",
    "MEMGIT_MODEL_KEY",
)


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
        environment = _without_any_way_to_push() if self.is_confined else _without_tokens()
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
            raise NotStartedError(
                f"{self.name} could not be started ({error.strerror}). {self.remedy}"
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


@dataclass(frozen=True)
class Agent:
    """A model behind an installed agent's client, which is run in an empty folder."""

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
    def _client(self) -> "_Client":
        return CLIENTS[self.name]

    def _program(self, prompt: str, scratch: Path) -> Program:
        client, path = self._client, self.path
        if not path:
            raise NotStartedError(
                f"`{client.program}` is not on the PATH. Install {self}, or choose another --agent."
            )
        launch, folder = client.prepare(scratch), scratch / "empty"
        folder.mkdir()
        arguments = [path, *launch.arguments]
        if self.model:
            arguments += ["--model", self.model]
        if client.prompt_option:
            if path.lower().endswith((".cmd", ".bat")):  # cmd.exe would run parts of the prompt as commands.
                raise NotStartedError(f"{self} cannot be given a prompt on Windows. Use WSL.")
            arguments += [client.prompt_option, prompt.encode(errors="replace").decode().replace("\0", " ")]
        inherited = {
            name: value
            for name, value in _without_any_way_to_push().items()
            if name not in _CALLERS_VARIABLES
        }
        return Program(
            self.name,
            arguments,
            environment={**inherited, "PWD": str(folder), "NO_COLOR": "1", **launch.variables},
            remedy=f"Check that `{client.program}` is up to date, logged in, and answers when you run it.",
            folder=folder,
            reads_stdin=not client.prompt_option,
        )


@dataclass(frozen=True)
class _Launch:
    """The arguments and environment variables that make a client answer one prompt and do nothing else."""

    arguments: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Client:
    program: str
    prepare: Callable[[Path], _Launch]
    """Gives its arguments, and may write files to a folder that is deleted after the run."""
    prompt_option: str = ""
    """The option that takes the prompt, for a client that cannot read it on stdin."""


def _without_any_way_to_push() -> dict[str, str]:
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


def _claude_code(_: Path) -> _Launch:
    return _Launch(
        ["-p", "--safe-mode", "--strict-mcp-config", "--tools", "", "--no-session-persistence"],
        {
            # Even with no tools, it would send the model any file that the prompt names as @path.
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_RETRIES": "4",  # Or it tries a refused key for minutes.
        },
    )


def _codex(_: Path) -> _Launch:
    """Switch off Codex's tools one by one. Its config cannot be ignored, as it names the provider too."""
    servers = _read_settings(agent_home("codex") / "config.toml", tomllib.loads).get("mcp_servers") or {}
    disabled = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in servers)
    arguments = ["exec", "--ephemeral", "--sandbox", "read-only", "--skip-git-repo-check"]
    features = [f"features.{name}=false" for name in _CODEX_FEATURES]
    for setting in (*_CODEX_SETTINGS, *features, f"mcp_servers={{{disabled}}}"):
        arguments += ["-c", setting]
    return _Launch([*arguments, "-"])


def _gemini(scratch: Path) -> _Launch:
    """Give Gemini CLI a home with only the login and the model, since no flag stops hooks or transcripts."""
    own, home = agent_home("gemini"), scratch / ".gemini"
    home.mkdir()
    settings = _read_settings(own / "settings.json", lambda text: json.loads(without_comments(text)))
    kept = {name: settings[name] for name in _GEMINI_KEPT if name in settings}
    (home / "settings.json").write_text(json.dumps(kept | _GEMINI_SETTINGS))
    for name in _GEMINI_LOGIN:
        _link_if_present(own / name, home / name)
    _link_if_present(own / ".env" if (own / ".env").is_file() else own.parent / ".env", home / ".env")
    if not (home / ".env").exists():
        (home / ".env").touch()  # Or it looks further up, where other users can write.
    # After a failure it leaves the prompt in the temporary folder.
    folders = dict.fromkeys(("GEMINI_CLI_HOME", "TMPDIR", "TEMP"), str(scratch))
    return _Launch(["-p", ""], folders | {"GEMINI_CLI_TRUST_WORKSPACE": "true"})


def _openclaw(_: Path) -> _Launch:
    return _Launch(["infer", "model", "run"])


def _read_settings(file: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return dict(parse(file.read_text("utf-8-sig"))) if file.exists() else {}
    except (OSError, ValueError, TypeError):
        raise NotStartedError(f"{file} cannot be read as the client's settings. Correct it.") from None


def _link_if_present(file: Path, link: Path) -> None:
    """Link to the file, so that a renewed login is kept. Windows lets few users link, so it gets a copy."""
    if file.is_file():
        (shutil.copy if os.name == "nt" else os.symlink)(file.absolute(), link)


CLIENTS = {
    "claude-code": _Client("claude", _claude_code),
    "codex": _Client("codex", _codex),
    "gemini": _Client("gemini", _gemini),
    "openclaw": _Client("openclaw", _openclaw, prompt_option="--prompt"),
}
