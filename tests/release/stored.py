"""Opens what release 0.1.0 (format 1) wrote. `record.py` says how it came about.

| in `stored/`      | is                                                                          |
|-------------------|-----------------------------------------------------------------------------|
| `history.export`  | the repository, from `git fast-export`: `main`, a local dream, a pushed one |
| `private/`        | its `.git/memgit/`: the saved dream, a model's journal, private statements  |
| `offer.commit`    | the pushed dream's tip, whose header an export leaves out                   |
| `pull-request.md` | that dream's pull request, with one box unticked                            |
| `surface.json`    | every name that a program could rely on                                     |
"""

import shutil
import subprocess
from pathlib import Path

from tests.github.site import BRANCH
from tests.github.stand_in import ACTIONS
from tests.scratch import set_day
from tests.transcripts import claude, save

FOLDER = Path(__file__).with_name("stored")
SERVER = "https://github.example"
DAY = "2026-02-01"


def unpack(repo, folder=FOLDER):
    """Fill the empty repository `repo`, and set the clock to the day of its last dream."""
    with (folder / "history.export").open("rb") as history:
        subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.root, stdin=history, check=True)
    repo.git("reset", "-q", "--hard")
    shutil.copytree(folder / "private", repo.root / ".git/memgit")
    set_day(DAY)
    return repo


def publish(site, folder=FOLDER):
    """Give the empty `site` the repository, the pushed dream and its open pull request."""
    repo = unpack(site.laptop, folder)
    tip = repo.git("hash-object", "-t", "commit", "-w", str(folder / "offer.commit")).strip()
    repo.git("push", "-q", "origin", "main", f"{tip}:refs/heads/{BRANCH}")
    body = (folder / "pull-request.md").read_text("utf-8")
    site.github.add_pull(BRANCH, title="memgit: a dream", body=body, user=ACTIONS)
    return site


def transcript(folder, day, role, text):
    """A conversation of one message. The same arguments give the same events."""
    return save(
        folder / f"{day}.jsonl", [claude(role, text, sessionId=day, timestamp=f"{day}T09:00:00.000Z")]
    )
