"""The signs in a transcript that the assistant used its memory, and the entries that they point at."""

import json
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

from memgit.files import write_atomically
from memgit.lazy import regex
from memgit.memory.document import Document, read_documents
from memgit.memory.layout import Scope, is_index
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Revision
from memgit.repo.log import Checkout, checkout_history
from memgit.sources.transcripts.records import Call, json_object, text_at

_ID = r"\bm[0-9a-f]{12}\b"
_BRACKETED_IDS = regex(rf"\[\^?`?{_ID}(?:`?[,; ]+`?{_ID})*`?\]")
_FENCED = regex(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
# How recall and the prompt hook list hits. Repeating the list is not using what is in it.
_LISTED = regex(rf"(?m)(?:^[ \t]*(?:[-*] |\d+\. )?\[{_ID}\] \S.*\n?){{2,}}")
_SOURCES = regex(r"(?i)\bSources?[*_]*[:：][*_]*(.*)")
_LINES = regex(r"([^\s,;:`*(\[<\"'][^,;:`*(\[<\"#]{0,200}\.md)#L(\d{1,7})(?:-L?(\d{1,7}))?")
_CITE_COMMAND = regex(
    r"""(?m)(?:^|[;&|(]|(?:run|uvx|-m|-l?c|cmd"?:) ?)[ \t"']*(?:\w+=\S* )*(?:[\w./~-]*/)?"""
    r"""memgit(?: -C ?(?:\S+|"[^"]*"|'[^']*'))? cite ([^;&|\n]*)"""
)
_CITE_TOOL = regex(r"(?:.*memgit[\W_]*)?cite")
_CITE_IN_SCRIPT = regex(r"memgit__cite\(([^)]*)")
_PATCHED_FILE = regex(r"(?m)^\*\*\* Update File: (.+\.md)$")
_PATH_ARGUMENTS = ("file_path", "path", "absolute_path")
_COMMAND_ARGUMENTS = ("command", "cmd", "input")
_READ_TOOLS = ("read", "read_file", "memory_get")
_WRITE_TOOLS = ("edit", "multiedit", "write", "write_file", "replace")
_PAGERS = ("cat", "head", "nl", "sed", "bat")

_WIDEST_PASSAGE = 10
"""A passage with more entries than this points at none of them."""
_LATER_COMMITS = 20
_ELABORATION = regex(r"[*_]*(?:why|how to apply)\b", re.IGNORECASE)


@dataclass(frozen=True)
class IdMention:
    """The assistant wrote an entry's id."""

    id: str


@dataclass(frozen=True)
class Passage:
    """The assistant named lines of a file as its source."""

    path: str
    first: int
    last: int


@dataclass(frozen=True)
class FileRead:
    """The assistant opened a file."""

    path: str


@dataclass(frozen=True)
class FileWrite:
    """The assistant changed a file, so its reading of it was upkeep."""

    path: str


@dataclass(frozen=True)
class CiteRun:
    """The assistant ran `cite`, which has counted the entry already."""

    id: str


Use = IdMention | Passage | FileRead | FileWrite | CiteRun


def uses_in_reply(text: str) -> Iterator[Use]:
    """Yield the ids and the passages that a reply cites, outside code and listings of hits."""
    prose = _FENCED.sub("", text)
    if "[" in prose:
        for brackets in _BRACKETED_IDS.findall(_LISTED.sub("", prose)):
            yield from map(IdMention, re.findall(_ID, brackets))
    if "#L" in prose:
        for sources in _SOURCES.findall(prose):
            for path, first, last in _LINES.findall(sources.replace(" and ", ",")):
                yield Passage(path, int(first), int(last or first))


def uses_in_call(call: Call) -> Iterator[Use]:
    """Yield what a call of a tool cites, reads or writes."""
    tool = call.tool.lower()
    path = next(filter(None, (text_at(call.arguments, key) for key in _PATH_ARGUMENTS)), "")
    if _CITE_TOOL.fullmatch(tool):
        yield from _cite_runs(str(call.arguments))
    elif path.endswith(".md") and tool in (*_READ_TOOLS, *_WRITE_TOOLS):
        yield FileRead(path) if tool in _READ_TOOLS else FileWrite(path)
    elif tool == "apply_patch":
        yield from map(FileWrite, _PATCHED_FILE.findall(text_at(call.arguments, "input")))
    else:
        yield from _uses_in_command(next(filter(None, map(call.arguments.get, _COMMAND_ARGUMENTS)), ""))


def _uses_in_command(command: object) -> Iterator[Use]:
    if isinstance(command, list):
        words = [str(word) for word in command]
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
    if not isinstance(command, str):
        return
    if "memgit" in command:
        for arguments in (*_CITE_COMMAND.findall(command), *_CITE_IN_SCRIPT.findall(command)):
            yield from _cite_runs(arguments)
    if command.startswith(_PAGERS) and not re.search(r"[>*;&\n]| -i", command):
        words = [word.strip("'\"") for word in command.split()]
        files = [word for word in words if word.endswith(".md")]
        if words[0] in _PAGERS and len(files) == 1:
            yield FileRead(files[0])


def _cite_runs(arguments: str) -> Iterator[CiteRun]:
    return map(CiteRun, dict.fromkeys(re.findall(_ID, arguments)))


class Attribution:
    """Finds the entries that stood in a file when the assistant read or named it.

    It stores its answers, since an uncommitted file that changes later would give other ones.
    """

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._file = memory.repository.cache_dir / "attributions.json"
        self._known = json_object(self._file.read_bytes()) if self._file.is_file() else {}
        self._is_saved = True

    def memory_path(self, written: str, directory: str) -> str | None:
        """Return the memory file that a transcript's path means. `directory` is where its session began."""
        root, versions = self._memory.repository.root, self._memory.versions
        if not written.isprintable():
            return None
        path = os.path.expanduser(written.replace("\\", "/"))
        bases = [Path(directory)] if os.path.isdir(directory) else []
        for base in (*bases, *(root / folder for folder in self._memory.layout.roots)):
            place = Path(os.path.realpath(os.path.join(base, path)))
            if place.is_relative_to(root) and place.relative_to(root).as_posix() in versions:
                return place.relative_to(root).as_posix()
            if os.path.exists(place):
                return None
        # The transcript comes from a sandbox or another machine, or the folder has moved since.
        parts = PurePosixPath(path).parts
        tails = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return next((p for tail in tails for p in (tail, f".claude/{tail}") if p in versions), None)

    def entries(self, use: Passage | FileRead, path: str, time: datetime) -> list[str]:
        """Return the ids that `use` of the file at `path` meant at `time`."""
        lines = f"{use.first}-{use.last}" if isinstance(use, Passage) else ""
        key = f"{time.timestamp():.0f} {path} {lines}"
        if not isinstance(self._known.get(key), list):
            self._known[key], self._is_saved = self._resolve(use, path, time), False
        return list(map(str, self._known[key]))

    def save(self) -> None:
        if not self._is_saved:
            write_atomically(self._file, json.dumps(self._known).encode())

    def _resolve(self, use: Passage | FileRead, path: str, time: datetime) -> list[str]:
        for document in self._versions_from(path, time):
            if isinstance(use, FileRead):
                return self._only_fact(document)
            if use.first <= len(document.lines):  # else the lines were not committed yet
                cited = document.between(use.first, use.last)
                return [entry.id for entry in cited] if len(cited) <= _WIDEST_PASSAGE else []
        return []

    def _only_fact(self, document: Document) -> list[str]:
        """Return the id of a topic file's one fact. Reading any other file points at no entry."""
        is_topic = document.kind.is_curated and not is_index(document.path)
        if not is_topic or self._memory.layout.is_always_loaded(document.path):
            return []
        facts = [
            entry.id for entry in document.entries if not _ELABORATION.match((entry.parent or entry).text)
        ]
        return facts if len(facts) == 1 else []

    def _versions_from(self, path: str, time: datetime) -> Iterator[Document]:
        """Yield the file as it was at `time`, then as it was afterwards."""
        memory, seconds = self._memory, time.timestamp()
        if (memory.repository.root / path).stat().st_mtime > seconds:
            earlier = (n for n, checkout in enumerate(self._checkouts) if checkout.since <= seconds)
            start = max(earlier, default=0)
            for checkout in self._checkouts[start : start + _LATER_COMMITS]:
                revision = Revision(memory.repository, checkout.commit, public=False)
                files = revision.list(Scope(files=(path,)))
                yield from read_documents(revision, memory.layout, files).values()
        yield from read_documents(memory.snapshot, memory.layout, [path]).values()

    @cached_property
    def _checkouts(self) -> list[Checkout]:
        return checkout_history(self._memory.repository)
