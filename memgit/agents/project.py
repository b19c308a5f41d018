"""Which folder an agent means when it starts memgit."""

import os
from pathlib import Path


def project_directory(given: Path, reported: str = "") -> Path:
    """The folder that -C gave; else Claude Code's project, since the agent may have changed directory."""
    if given != Path():
        return given
    return Path(next(filter(os.path.isdir, (os.environ.get("CLAUDE_PROJECT_DIR", ""), reported)), given))
