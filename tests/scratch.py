"""Real git repositories for tests, and memgit run on them."""

import hashlib
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from memgit.cli.main import memgit

FAKE_TOKEN = "ghp_" + hashlib.sha256(b"invented for the tests").hexdigest()[:36]


def set_day(day):
    """Move memgit's clock and git's. The `sealed` fixture puts them back."""
    for name in ("MEMGIT_NOW", "GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        os.environ[name] = f"{day}T12:00:00+00:00"


@dataclass
class Scratch:
    root: Path

    @classmethod
    def init(cls, root):
        root.mkdir(parents=True)
        scratch = cls(root.resolve())
        scratch.git("init", "-q", "-b", "main")
        return scratch

    def clone(self, root, *flags):
        self.git("clone", "-q", *flags, self.root.as_uri(), str(root))
        return Scratch(root.resolve())

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, files):
        """Write each path's text or bytes; None deletes it."""
        for path, content in files.items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def commit(self, day, files=None):
        """Commit everything on `day`, and leave the clock there."""
        set_day(day)
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Update")
        return self.git("rev-parse", "HEAD").strip()

    def run(self, *args, stdin=None, exit_code=0):
        result = CliRunner().invoke(memgit, ["-C", str(self.root), *args], stdin, catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result

    def json(self, *args, exit_code=0):
        return json.loads(self.run(*args, "--json", exit_code=exit_code).stdout)

    def hits(self, query):
        return self.json("recall", query)["hits"]

    def top(self, query):
        return self.hits(query)[0]

    def withheld(self, query):
        return {hit["text"]: hit["reason"] for hit in self.json("recall", query)["withheld"]}

    def dream(self, *args):
        """Dream, squash-merge the result, and return its changes."""
        dream = self.json("dream", *args)
        if dream["commit"]:
            self.git("merge", "-q", "--squash", dream["commit"])
            self.git("commit", "-q", "-m", "Merge the dream")
        return dream["changes"]
