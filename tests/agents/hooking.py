"""Running a hook as Claude Code does, but with time to spare on a busy machine."""

import json
import subprocess
import sys

PATIENT_MEMGIT = """
from memgit.agents.hooks import WAIT_SECONDS
from memgit.__main__ import main
WAIT_SECONDS.update(dict.fromkeys(WAIT_SECONDS, 60))
main()
"""


def hook(repo, event, *flags, **fields):
    payload = json.dumps({"session_id": "c1", "cwd": str(repo.root), "hook_event_name": event} | fields)
    command = [sys.executable, "-c", PATIENT_MEMGIT, "hook", event, *flags]
    return subprocess.run(command, cwd=repo.root, input=payload, capture_output=True, text=True, check=True)
