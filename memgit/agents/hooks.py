"""Claude Code's hooks. The work runs in its own process, so nothing can hold up or break a prompt."""

import subprocess
import sys
from pathlib import Path

PATIENCE = {"SessionStart": 4.0, "UserPromptSubmit": 4.0, "Stop": 3.0, "SessionEnd": 1.1}
"""The seconds that each event waits for its work. Claude Code gives SessionEnd 1.5 unless told otherwise."""

SETTINGS = {
    event: {"type": "command", "command": f"memgit hook {event}", "timeout": 10} for event in PATIENCE
}


def run_hook(event: str, directory: Path) -> tuple[str, str]:
    """What the hook has to say to the agent, and to the debug log. The event's JSON is on stdin.

    Work that takes too long says nothing, but goes on alone: the index gets built and the transcript read.
    """
    worker = subprocess.Popen(
        # -P keeps a `memgit` folder in the user's project from being imported instead.
        [sys.executable, "-P", "-m", "memgit.agents.hook_worker", event, str(directory)],
        stdin=subprocess.DEVNULL if sys.stdin is None or sys.stdin.isatty() else None,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    try:
        context, log = worker.communicate(timeout=PATIENCE[event])
    except subprocess.TimeoutExpired:
        return "", f"The {event} hook goes on in the background."
    return "" if worker.returncode else context.decode(errors="replace"), log.decode(errors="replace")
