"""The agents' hooks: their events and settings, and starting the process that does a hook's work.

The work runs in a process of its own, so that nothing can hold up or break a prompt.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memgit.repo.repository import Repository

EVENTS = {
    "claude-code": ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"),
    "codex": ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"),
    "gemini": ("SessionStart", "BeforeAgent", "AfterAgent", "SessionEnd"),
    "openclaw": ("before_prompt_build", "agent_end"),
}
PROMPT_EVENTS = ("UserPromptSubmit", "BeforeAgent", "before_prompt_build")

WAIT_SECONDS = {
    "SessionStart": 8.0,
    **dict.fromkeys(PROMPT_EVENTS, 4.0),
    **dict.fromkeys(("Stop", "AfterAgent", "agent_end"), 3.0),
    "SessionEnd": 1.1,
}
"""The seconds that each event waits for its work. Claude Code gives SessionEnd 1.5 unless told otherwise."""

_TIMEOUT_SECONDS = 10


def default_agent(event: str) -> str:
    """Return the agent to assume for `event` when the hook's command names none."""
    return next(agent for agent, events in EVENTS.items() if event in events)


def hook_settings(agent: str, *, in_plugin: bool = False) -> dict[str, dict[str, object]]:
    """Return the hook for each event, as the agent's settings spell it."""
    hooks: dict[str, dict[str, object]] = {}
    for event in EVENTS[agent]:
        command = f"memgit hook {event}"
        if agent != default_agent(event):
            command += f" --agent {agent}"
        if in_plugin:
            command += " --plugin"
        hooks[event] = {"type": "command", "command": command, "timeout": _TIMEOUT_SECONDS}
    if agent == "gemini":
        for hook in hooks.values():
            hook["timeout"] = _TIMEOUT_SECONDS * 1000
    if agent == "codex":
        hooks["SessionEnd"]["timeout"] = 3  # It warns of a longer one.
        hooks["SessionStart"]["additionalContextLimit"] = 0  # Or it cuts the memory at 2,500 tokens.
    return hooks


def run_hook(event: str, directory: Path, agent: str, *, in_plugin: bool = False) -> tuple[str, str]:
    """Do a hook's work, and return its text for the agent and for the debug log. The event is on stdin.

    Work that takes too long says nothing, but goes on alone: the index gets built and the transcript read.
    """
    caller = "plugin" if in_plugin else "settings"
    worker = subprocess.Popen(
        # -P keeps a `memgit` folder in the user's project from being imported instead.
        [sys.executable, "-P", "-m", "memgit.agents.hook_worker", event, str(directory), agent, caller],
        stdin=subprocess.DEVNULL if sys.stdin is None or sys.stdin.isatty() else None,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        context, log = worker.communicate(timeout=WAIT_SECONDS[event])
    except subprocess.TimeoutExpired:
        return "", f"The {event} hook goes on in the background."
    return "" if worker.returncode else context.decode(errors="replace"), log.decode(errors="replace")


def format_reply(agent: str, event: str, context: str) -> str:
    """Return what to print so that the agent adds `context` to its conversation."""
    if agent != "gemini":
        return context
    # Gemini shows plain text to the user instead, and the log too if stdout is empty.
    output = {"hookEventName": event, "additionalContext": context}
    return json.dumps({"hookSpecificOutput": output} if context else {})


def project_directory(given: Path, reported: str = "", *, trusts_claude: bool = True) -> Path:
    """Return the folder that a hook or server is for: -C's, else Claude Code's project, else `reported`.

    Claude Code's variable comes before `reported`, since the agent may have changed directory. Another
    agent that was started from Claude Code inherits that variable, and must not trust it.
    """
    if given != Path():
        return given
    claudes = os.environ.get("CLAUDE_PROJECT_DIR", "") if trusts_claude else ""
    return Path(next(filter(os.path.isdir, (claudes, reported)), given))


def record_firing(repository: "Repository", agent: str) -> None:
    """Record that one of the agent's hooks ran just now, for `doctor` and `init`."""
    with suppress(OSError):
        _firing_file(repository, agent).parent.mkdir(parents=True, exist_ok=True)
        _firing_file(repository, agent).touch()


def last_fired(repository: "Repository", agent: str) -> datetime | None:
    """Return when the agent last ran one of memgit's hooks in this clone, or None if it never has."""
    try:
        return datetime.fromtimestamp(_firing_file(repository, agent).stat().st_mtime).astimezone()
    except OSError:
        return None


def _firing_file(repository: "Repository", agent: str) -> Path:
    return repository.private_dir / "fired" / agent
