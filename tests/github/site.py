"""A repository on the stand-in for GitHub, and what people and runners do to it."""

from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tests.github.stand_in import StandIn
from tests.scratch import Scratch

BRANCH = "memgit/dream"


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
