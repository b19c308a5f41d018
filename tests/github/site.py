"""A repository on the stand-in for GitHub, and what people and runners do to it."""

import json
import os
import re
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tests.github.stand_in import StandIn
from tests.scratch import Scratch, set_day

BRANCH = "memgit/dream"
# A month on, a dream archives the two tasks and merges the two invoices.
MEMORY = """\
# Memory

- The deploy script is `scripts/deploy.sh`.
- Invoices are sent on the first Monday of the month.
- The office is in Leiden.
- Invoices are sent on the first Monday of the month.

## Tasks

- [x] Renew the staging certificate

## Todo

- [x] Order a new keyboard
"""


@dataclass
class Site:
    folder: Path
    github: StandIn
    origin: Scratch
    laptop: Scratch

    @classmethod
    @contextmanager
    def serving(cls, folder):
        laptop, origin = Scratch.init(folder / "laptop"), Scratch(folder / "origin.git")
        laptop.git("init", "-q", "--bare", "-b", "main", str(origin.root))
        laptop.git("remote", "add", "origin", str(origin.root))
        with StandIn(origin.root) as github:
            yield cls(folder, github, origin, laptop)

    def push(self, day, files=None):
        """A person commits to the branch that the laptop is on."""
        commit = self.laptop.commit(day, files)
        self.laptop.git("push", "-q", "origin", "HEAD")
        return commit

    def checkout(self, branch="main"):
        """A fresh clone of one commit, as a runner has."""
        root = next(path for number in count() if not (path := self.folder / f"run-{number}").exists())
        return self.origin.clone(root, "--depth=1", f"--branch={branch}")

    @property
    def pull(self):
        """The newest pull request."""
        return self.github.pulls[-1]

    def dream(self, day, *flags):
        """A night's run, in a fresh checkout."""
        set_day(day)
        return self.checkout().json("dream", "--pr", *flags)

    def memory(self, branch=BRANCH, path="MEMORY.md"):
        return self.origin.git("show", f"{branch}:{path}")

    def boxes(self, tick="x"):
        return [line for line in self.pull["body"].splitlines() if line.startswith(f"- [{tick}] ")]

    def set_box(self, text, tick=" "):
        """As GitHub's web editor does it, with CRLF."""
        body, found = re.subn(rf"(?m)^- \[.\](?=.*{text})", f"- [{tick}]", self.pull["body"])
        assert found
        self.pull["body"] = "\r\n".join(body.splitlines())

    def squash_merge(self, *, delete_branch=True):
        self.laptop.git("fetch", "-q", "origin")
        self.laptop.git("merge", "-q", "--squash", f"origin/{BRANCH}")
        self.laptop.git("commit", "-q", "--allow-empty", "-m", self.pull["title"])
        self.laptop.git("push", "-q", "origin", "main")
        self.github.close(self.pull, merged=True)
        self.origin.git("update-ref", f"refs/pull/{self.pull['number']}/head", BRANCH)
        if delete_branch:
            self.origin.git("branch", "-D", BRANCH)

    def commit_to_dream(self, files, *flags):
        """A person commits to the dream branch."""
        clone = self.checkout(BRANCH)
        clone.git("fetch", "-q", "--unshallow")
        clone.write(files)
        clone.git("commit", "-q", "-a", *(flags or ["-m", "Reword"]))
        clone.git("push", "-q", "--force")
        return self.github.tip(BRANCH)

    def action(self, monkeypatch, event=None, *, clone=None, exit_code=0, **inputs):
        """Run the command in action.yml. Gives what it printed, its outputs and its summary."""
        files = {
            name: self.folder / name for name in ("GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
        }
        with monkeypatch.context() as patch:
            for name, file in files.items():
                file.write_text(json.dumps(event or {}) if "EVENT" in name else "")
                patch.setenv(name, os.fspath(file))
            patch.setenv("GITHUB_EVENT_NAME", "pull_request" if event else "schedule")
            for name, value in ({"limit": "", "strict": "false"} | inputs).items():
                patch.setenv(f"INPUT_{name.upper()}", value)
            log = (clone or self.checkout()).run("action", exit_code=exit_code).output
        outputs = dict(line.split("=", 1) for line in files["GITHUB_OUTPUT"].read_text().splitlines())
        return log, outputs, files["GITHUB_STEP_SUMMARY"].read_text("utf-8")

    def pull_event(self, pull, action):
        """Makes GitHub's trial merge of `pull`, and gives the event that a workflow would get."""
        head, base = (self.github.tip(pull[side]["ref"]) for side in ("head", "base"))
        tree = self.origin.git("merge-tree", "--write-tree", base, head).strip()
        merge = self.origin.git("commit-tree", tree, "-p", base, "-p", head, "-m", "Trial merge").strip()
        self.origin.git("update-ref", f"refs/pull/{pull['number']}/merge", merge)
        pull["head"]["sha"], pull["base"]["sha"] = head, base
        return {"action": action, "number": pull["number"], "pull_request": pull}
