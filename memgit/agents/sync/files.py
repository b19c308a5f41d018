"""Which files `sync` looks after and how each kind is merged, also as a git merge driver."""

import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from memgit.agents.sync.markdown import CannotMergeError, adds_text, merge_markdown, merge_records
from memgit.errors import InputError, MemgitError
from memgit.files import write_atomically
from memgit.memory import refusals
from memgit.memory.kinds import Kind
from memgit.memory.layout import ARCHIVE, INBOX, LEDGER_FILE, QUESTIONS, RECORDS_FILE, Layout, Scope
from memgit.memory.memory import Memory
from memgit.memory.records import format_records, parse_records_file
from memgit.memory.snapshot import Revision
from memgit.repo.repository import Repository

_OWN_FOLDERS = {INBOX: ".json", refusals.FOLDER: ".json", ARCHIVE: ".md", QUESTIONS.deep[0]: ".txt"}
"""memgit's own folders, each with the suffix of its files."""
_OWN_FILES = (RECORDS_FILE, LEDGER_FILE)

_NOT_SET = 5
"""The exit code of `git config --unset-all` if there is nothing to unset."""
_DRIVER_SETTINGS = {
    "merge.memgit.name": "memgit: merge memory entry by entry",
    # Git takes a driver that fails, or is not installed, to have marked a conflict. So its own merge follows.
    "merge.memgit.driver": "memgit merge-file -- %O %A %B %P"
    " || git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B",
}


class SyncStoppedError(MemgitError):
    """The sync met something that only a person should decide."""

    exit_code = 1

    @classmethod
    def because(cls, *problems: str) -> Self:
        return cls("\n  ".join(["Sync stopped, and left your files as they were.", *problems]))


@dataclass(frozen=True)
class SyncedFiles:
    """The files that a sync commits and merges: memory, by any of `layouts`, and memgit's own."""

    layouts: tuple[Layout, ...]
    keep_both: bool = False

    @classmethod
    def of(cls, working: Memory, *, keep_both: bool) -> Self:
        """Use the layouts of the working tree and of the last commit.

        A file that was deleted along with the link to it is memory only by the last commit's layout.
        """
        layouts = [working.layout]
        with suppress(InputError):  # There is no commit yet, or its config is one that was since mended.
            layouts.append(Memory(Revision(working.repository, public=False)).layout)
        return cls(tuple(layouts), keep_both)

    @property
    def pathspecs(self) -> list[str]:
        scopes = [
            Scope(deep=tuple(_OWN_FOLDERS), files=_OWN_FILES),
            *(layout.scope for layout in self.layouts),
        ]
        return [*dict.fromkeys(pathspec for scope in scopes for pathspec in scope.pathspecs)]

    def is_memory(self, path: str) -> bool:
        return any(layout.kind_of(path) and not layout.goes_with_code(path) for layout in self.layouts)

    def covers(self, path: str) -> bool:
        """Return whether `path` is memory, or one of memgit's own files."""
        is_own = any(
            path.startswith(f"{folder}/") and path.endswith(end) for folder, end in _OWN_FOLDERS.items()
        )
        return is_own or path in _OWN_FILES or self.is_memory(path)

    def merge(self, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None) -> bytes | None:
        """Merge three versions of `path`, or raise CannotMergeError. None stands for no file."""
        if ours in (base, theirs):
            return theirs
        if theirs == base:
            return ours
        if path in _OWN_FILES:
            merge = _merge_ledger if path == LEDGER_FILE else _merge_records_file
            return merge(base or b"", ours or b"", theirs or b"") or None
        if ours is None or theirs is None:
            kept = ours or theirs or b""
            return kept if not path.endswith(".json") and adds_text(base or b"", kept) else None
        if path.startswith(f"{refusals.FOLDER}/"):
            return _merge_refusal(path, ours, theirs)
        if path.startswith(f"{INBOX}/"):
            return theirs  # Two clones read one transcript. The name says which event it is.
        is_archived = path.startswith(f"{ARCHIVE}/")
        return merge_markdown(base or b"", ours, theirs, path=path, keep_both=self.keep_both or is_archived)


def has_driver(repository: Repository) -> bool:
    return bool(repository.text("config", "--get-regexp", r"^merge\.memgit\.", ok=(0, 1)))


def install_driver(repository: Repository) -> None:
    """Define the merge driver in this clone's git config."""
    for key, value in _DRIVER_SETTINGS.items():
        repository.run("config", "--local", "--replace-all", key, value)


def uninstall_driver(repository: Repository) -> None:
    """Remove the merge driver from this clone's git config, except for a value that the user changed."""
    for key, value in _DRIVER_SETTINGS.items():
        repository.run("config", "--local", "--fixed-value", "--unset-all", key, value, ok=(0, _NOT_SET))


def attribute_lines(memory: Memory) -> list[str]:
    """Return the lines of .gitattributes that give the driver the files that agents write.

    People write instruction files, so those keep git's own merge.
    """
    layout = memory.layout
    usual = (layout.real(posixpath.join(layout.home, name)) for name in ("MEMORY.md", "memory"))
    index, folder = map(_escaped, usual)
    patterns = {index, f"{folder}/**/*.md", ".memgit/**"}
    for path, document in memory.documents.items():
        if document.kind != Kind.INSTRUCTION or any(entry.is_saved for entry in document.entries):
            patterns.add(_pattern_for(memory, path))
    return [f"/{pattern} merge=memgit" for pattern in sorted(patterns)]


def merge_file(base: Path, ours: Path, theirs: Path, path: str) -> None:
    """Write the merge of three versions of `path` to `ours`, which stays as it is if they conflict."""
    try:
        merged = SyncedFiles(layouts=()).merge(
            path, base.read_bytes(), ours.read_bytes(), theirs.read_bytes()
        )
    except CannotMergeError as error:
        cause = str(error).rpartition(". ")[0]  # The remedy is for `sync`.
        raise SyncStoppedError(f"{path}: {cause}. It is left to git's own merge.") from None
    write_atomically(ours, merged or b"")


def _merge_ledger(*sides: bytes) -> bytes:
    return b"".join(key + b"\n" for key in sorted({key for side in sides for key in side.split()}))


def _merge_records_file(*sides: bytes) -> bytes:
    tables = [parse_records_file(side) for side in sides]
    if problem := tables[1][1] or tables[2][1]:
        raise CannotMergeError(f"One side cannot be read: {problem}. Restore it from git's history")
    records = merge_records(*(table for table, _ in tables))
    return "".join(f"{line}\n" for line in format_records(records)).encode()


def _merge_refusal(path: str, ours: bytes, theirs: bytes) -> bytes:
    """Return the version of a refusal's file that takes precedence."""
    read = {data: refusal for data in (theirs, ours) for refusal in refusals.parse_refusals({path: data})}
    return max(read, key=lambda data: read[data].precedence, default=theirs)


def _pattern_for(memory: Memory, path: str) -> str:
    """Return a pattern for the file's whole folder of notes, since more will come, or else for the file."""
    for _, files, workspace, _ in memory.layout.readers(path):
        folder, star, _ = files.pattern.partition("/*")
        if star and path.endswith(".md") and files.kind != Kind.INSTRUCTION:
            return f"{_escaped(memory.layout.real(posixpath.join(workspace, folder)))}/**/*.md"
    return _escaped(path)


def _escaped(path: str) -> str:
    """Return `path` as a .gitattributes pattern that matches it literally."""
    return re.sub(r"\s", "[[:space:]]", re.sub(r"([*?\[\\])", r"\\\1", path))
