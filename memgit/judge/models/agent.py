"""Asking the owner's own agent, by running its client with no tools, hooks, MCP servers or transcript."""

import json
import os
import shutil
import tempfile
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memgit.errors import InputError
from memgit.judge.models.command import Program, without_any_way_to_push
from memgit.judge.models.model import TIMEOUT, ModelError
from memgit.sources.transcripts.locating import agent_home
from memgit.sources.transcripts.records import without_comments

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
            name: value for name, value in without_any_way_to_push().items() if name not in _CALLERS_VARIABLES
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
        raise ModelError(
            f"{file} cannot be read as the client's settings. Correct it.", is_final=True
        ) from None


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
