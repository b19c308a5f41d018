"""How each agent's client is run headless, with no tools, hooks, MCP servers or transcript."""

import json
import os
import shutil
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from memgit.judge.models.model import ModelError
from memgit.sources.transcripts.locating import agent_home
from memgit.sources.transcripts.records import without_comments


@dataclass(frozen=True)
class Launch:
    arguments: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Client:
    program: str
    prepare: Callable[[Path], Launch]
    """Is given a folder for files that are deleted after the run."""
    prompt_option: str = ""
    """For a client that cannot read the prompt on stdin."""


def _claude_code(_: Path) -> Launch:
    return Launch(
        ["-p", "--safe-mode", "--strict-mcp-config", "--tools", "", "--no-session-persistence"],
        {
            # Even with no tools, it would send the model any file that the prompt names as @path.
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            "CLAUDE_CODE_MAX_RETRIES": "4",  # Or it tries a refused key for minutes.
        },
    )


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


def _codex(_: Path) -> Launch:
    """Its config names the model's provider too, so it is overridden rather than ignored."""
    servers = _settings(agent_home("codex") / "config.toml", tomllib.loads).get("mcp_servers") or {}
    disabled = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in servers)
    arguments = ["exec", "--ephemeral", "--sandbox", "read-only", "--skip-git-repo-check"]
    features = [f"features.{name}=false" for name in _CODEX_FEATURES]
    for setting in (*_CODEX_SETTINGS, *features, f"mcp_servers={{{disabled}}}"):
        arguments += ["-c", setting]
    return Launch([*arguments, "-"])


_GEMINI_LOGIN = ("oauth_creds.json", "gemini-credentials.json", "google_accounts.json", "installation_id")
_GEMINI_KEPT = ("security", "model", "modelConfigs", "privacy", "telemetry", "billing", "selectedAuthType")
_GEMINI_SETTINGS = {
    "tools": {"core": []},
    "hooksConfig": {"enabled": False},
    "skills": {"enabled": False},
    "experimental": {"enableAgents": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


def _gemini(scratch: Path) -> Launch:
    """No flag stops its hooks or its transcript, so it gets a home with only the login and the model."""
    own, home = agent_home("gemini"), scratch / ".gemini"
    home.mkdir()
    settings = _settings(own / "settings.json", lambda text: json.loads(without_comments(text)))
    kept = {name: settings[name] for name in _GEMINI_KEPT if name in settings}
    (home / "settings.json").write_text(json.dumps(kept | _GEMINI_SETTINGS))
    for name in _GEMINI_LOGIN:
        _lend(own / name, home / name)
    _lend(own / ".env" if (own / ".env").is_file() else own.parent / ".env", home / ".env")
    if not (home / ".env").exists():
        (home / ".env").touch()  # Or it looks further up, where other users can write.
    # After a failure it leaves the prompt in the temporary folder.
    folders = dict.fromkeys(("GEMINI_CLI_HOME", "TMPDIR", "TEMP"), str(scratch))
    return Launch(["-p", ""], folders | {"GEMINI_CLI_TRUST_WORKSPACE": "true"})


def _openclaw(_: Path) -> Launch:
    return Launch(["infer", "model", "run"])


def _settings(file: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    try:
        return dict(parse(file.read_text("utf-8-sig"))) if file.exists() else {}
    except (OSError, ValueError, TypeError):
        raise ModelError(
            f"{file} cannot be read as the client's settings. Correct it.", is_final=True
        ) from None


def _lend(file: Path, link: Path) -> None:
    """By a link, so that a renewed login is kept. Windows lets few users make one."""
    if file.is_file():
        (shutil.copy if os.name == "nt" else os.symlink)(file.absolute(), link)


CLIENTS = {
    "claude-code": Client("claude", _claude_code),
    "codex": Client("codex", _codex),
    "gemini": Client("gemini", _gemini),
    "openclaw": Client("openclaw", _openclaw, prompt_option="--prompt"),
}
