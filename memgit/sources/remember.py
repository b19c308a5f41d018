"""`remember`: a marked line in today's log, which the next dream promotes."""

import posixpath
from dataclasses import dataclass

from memgit.errors import InputError
from memgit.files import append_whole, path_inside
from memgit.language.secrets import has_secret
from memgit.memory.agents import MEMORY_FOLDERS
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.log_dates import date_in_name
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.memory.text import UnreadableError
from memgit.messages import one_line
from memgit.repo.repository import Repository, write_lock

MARKER = "Remember:"
_SECTION = "Notes"
_LONGEST = 2000


@dataclass(frozen=True)
class Remembered:
    """The entry that `remember` wrote."""

    id: str
    path: str
    line: int

    def describe(self) -> str:
        return f"Remembered as [{self.id}] in {self.path}:{self.line}"

    def as_json(self) -> dict[str, object]:
        return {"id": self.id, "path": self.path, "line": self.line}


def remember(repository: Repository, text: str) -> Remembered:
    """Add `text` to today's log. Text that is empty, too long or holds a secret is refused."""
    note = one_line(text).removeprefix("- ")
    if not any(character.isalnum() for character in note) or len(note) > _LONGEST:
        raise InputError(f"Give one fact to remember, in at most {_LONGEST:,} characters.")
    if has_secret(note):
        raise InputError("That looks like a secret, so it was not stored. Say where it is kept instead.")
    memory = Memory(WorkingTree(repository))
    if folders := memory.listing.untracked_workspaces():  # A log at the top would hide them for good.
        raise InputError(
            f"Nothing was stored, since git does not track the memory in {folders[0]}/ yet. "
            "Commit that folder, and try again."
        )
    path = _todays_log(memory)
    file = path_inside(repository.root, path)
    with write_lock(repository):
        before = file.read_bytes() if file.exists() else b""
        try:
            addition = _addition(Document(path, before, Kind.LOG), note, str(memory.today))
        except UnreadableError as error:
            raise InputError(f"Cannot add to {path}: {error}.") from None
        except UnicodeEncodeError:
            raise InputError(
                f"Cannot add to {path}: its encoding lacks a character. Save it as UTF-8."
            ) from None
        append_whole(file, addition)
    entry = Document(path, before + addition, Kind.LOG).entries[-1]
    return Remembered(entry.id, path, entry.line)


def _addition(log: Document, note: str, title: str) -> bytes:
    """Return the bytes to append to `log`: the note, and any heading that it needs."""
    lines = [] if log.file.ends_with_newline or not log.text else [""]
    if not log.text.strip():
        lines += [f"# {title}", ""]
    elif log.headings and log.headings[-1].title not in (_SECTION, title):
        # Under the last heading, the note would seem to be about that heading's subject.
        lines += ["", f"## {_SECTION}", ""]
    return log.file.encode([*lines, f"- {MARKER} {note}"])


def _todays_log(memory: Memory) -> str:
    """Return the path of today's log: in the first memory folder of an agent that keeps notes here."""
    layout = memory.layout
    real = {folder: layout.real(posixpath.join(layout.home, folder)) for folder in MEMORY_FOLDERS}
    logs = [path for path in memory.versions if layout.kind_of(path) == Kind.LOG and date_in_name(path)]
    used = (f for f in MEMORY_FOLDERS if any(path.startswith(f"{real[f]}/") for path in memory.versions))
    for_logs = (real[MEMORY_FOLDERS[folder].memory_folders[0]] for folder in used)
    for folder in (*for_logs, *map(posixpath.dirname, reversed(logs)), *real.values()):
        path = posixpath.join(folder, f"{memory.today}.md")
        if layout.kind_of(path) == Kind.LOG:
            return path
    raise InputError("The config leaves no place for a log. Let `paths` in .memgit.yaml allow memory/.")
