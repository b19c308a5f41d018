"""A file kept on the remote under a ref that is no branch, so that no clone or pull request shows it."""

from dataclasses import dataclass

from memgit.repo.commits import commit_files
from memgit.repo.remote import Remote
from memgit.repo.repository import FATAL


@dataclass(frozen=True)
class SideFile:
    remote: Remote
    ref: str
    name: str

    def read(self) -> bytes:
        """Empty if the remote has none."""
        if not (commit := self.remote.fetch_ref(self.ref)):
            return b""
        return self.remote.repository.run("cat-file", "blob", f"{commit}:{self.name}", ok=(0, FATAL))

    def write(self, data: bytes, message: str) -> None:
        """In a commit with no parent, so that nothing piles up."""
        commit = commit_files(self.remote.repository, None, {self.name: data}, f"{message}\n")
        self.remote.overwrite_ref(self.ref, commit)
