"""A file kept on the remote under a ref that is no branch, so that no clone or pull request shows it."""

from dataclasses import dataclass

from memgit import clock
from memgit.repo.commits import AUTHOR_EMAIL, AUTHOR_NAME
from memgit.repo.remote import Remote


@dataclass(frozen=True)
class SideFile:
    remote: Remote
    ref: str
    name: str

    def read(self) -> bytes:
        """Empty if the remote has none."""
        listed = self.remote._git("ls-remote", "origin", self.ref).split()
        if not listed:
            return b""
        self.remote._git("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin", self.ref)
        return self.remote.repository.run("cat-file", "blob", f"{listed[0]}:{self.name}", ok=(0, 128))

    def write(self, data: bytes, message: str) -> None:
        """In a commit with no parent, so that nothing piles up."""
        blob = self._store("hash-object", "-w", "--stdin", data=data)
        tree = self._store("mktree", data=f"100644 blob {blob}\t{self.name}\n".encode())
        who = f"{AUTHOR_NAME} <{AUTHOR_EMAIL}> {int(clock.now().timestamp())} +0000"
        text = f"tree {tree}\nauthor {who}\ncommitter {who}\n\n{message}\n"
        commit = self._store("hash-object", "-t", "commit", "-w", "--stdin", data=text.encode())
        flags = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        self.remote._git("push", *flags, "origin", f"+{commit}:{self.ref}")

    def _store(self, *args: str, data: bytes) -> str:
        return self.remote.repository.run(*args, stdin=data).decode().strip()
