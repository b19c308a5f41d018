"""A bare remote, the agent's checkout, and a second clone in which dreams are merged."""

from dataclasses import dataclass

from tests.scratch import Scratch

MEMORY = """# Memory

## Garden
- The greenhouse key hangs behind the blue barrel
- Tomatoes are watered at seven each morning

## Bees
- The east hive holds a carniolan queen
"""
FILES = {"MEMORY.md": MEMORY, "tool.py": "one\ntwo\nthree\nfour\nfive\n", "README.md": "Read me\n"}


@dataclass
class Clones:
    origin: Scratch
    agent: Scratch
    other: Scratch

    @classmethod
    def empty(cls, folder):
        origin = Scratch(folder / "origin.git")
        origin.root.mkdir()
        origin.git("init", "-q", "--bare", "-b", "main")
        flags = ("-c", "init.defaultBranch=main")
        return cls(origin, origin.clone(folder / "agent", *flags), origin.clone(folder / "other", *flags))

    @classmethod
    def holding(cls, folder, files):
        clones = cls.empty(folder)
        clones.other.commit("2026-01-01", files)
        clones.other.git("push", "-q", "origin", "main")
        clones.agent.git("pull", "-q")
        return clones

    def push(self, files, day="2026-02-01"):
        """Someone else changes the remote."""
        self.other.git("pull", "-q", "--ff-only")
        self.other.commit(day, files)
        self.other.git("push", "-q")

    def dream(self):
        self.other.git("pull", "-q", "--ff-only")
        changes = self.other.dream()
        self.other.git("push", "-q")
        return changes

    def published(self, path):
        return self.origin.git("show", f"main:{path}")

    def assert_in_step(self):
        assert self.agent.git("rev-parse", "HEAD") == self.origin.git("rev-parse", "main")
        assert self.agent.git("status", "--porcelain") == ""


def state(repo):
    """Everything that a sync which stops must leave as it was."""
    files = [f for f in repo.root.rglob("*") if f.is_file() and ".git" not in f.relative_to(repo.root).parts]
    return {f: f.read_bytes() for f in files}, repo.git("ls-files", "--stage"), repo.git("rev-parse", "HEAD")


def append(repo, path, text):
    (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
    with (repo.root / path).open("a", encoding="utf-8", newline="") as stream:
        stream.write(text)


def hook(repo, name, script):
    file = repo.root / repo.git("rev-parse", "--git-path", f"hooks/{name}").strip()
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
