"""Changes that a person said no to. Each is a file, so two clones never conflict over them."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Self

from memgit import clock
from memgit.errors import InputError
from memgit.files import path_inside, write_atomically
from memgit.memory.layout import Scope
from memgit.memory.snapshot import Snapshot, WorkingTree
from memgit.memory.text import TextFile, warn_skipped
from memgit.repo.repository import Repository

FOLDER = ".memgit/refusals"
FORMAT = 1

SUMMARY_LENGTH = 100
# Someone who wants an entry kept does not want it removed under another name.
_REMOVING_OPS = frozenset(("supersede", "expire", "merge", "prune", "rewrite"))


@dataclass(frozen=True)
class Refusal:
    """A person's no to one change, or to every change of one file."""

    id: str
    """The id of the refused change."""
    op: str
    subjects: tuple[str, ...]
    day: date
    summary: str = ""
    withdrawn: date | None = None
    """The day it was taken back. Its file stays, or a closed pull request would bring the refusal back."""
    text: str = ""
    """What a refused promotion would have added, so that it is known again in other words."""
    file: str = ""
    """Set if this refuses a whole file: no dream edits it, or promotes from it."""

    @classmethod
    def of_file(cls, path: str, day: date) -> Self:
        return cls("f" + hashlib.sha256(os.fsencode(path)).hexdigest()[:12], "file", (), day, path, file=path)

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.id}.json"

    @property
    def precedence(self) -> tuple[date, bool]:
        """A sort key. Of two with one id, the one that was made or withdrawn last counts."""
        return self.withdrawn or self.day, bool(self.withdrawn)

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "op": self.op,
            "subjects": list(self.subjects),
            "day": self.day.isoformat(),
            "summary": self.summary,
            "withdrawn": self.withdrawn and self.withdrawn.isoformat(),
            "text": self.text,
            "file": self.file,
        }

    def as_bytes(self) -> bytes:
        text = json.dumps({"format": FORMAT} | self.as_json(), ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace")  # A file's name need not be valid Unicode.


class Refusals:
    """The refusals that stand, indexed by what they forbid."""

    def __init__(self, refusals: Iterable[Refusal]) -> None:
        in_order = sorted(refusals, key=lambda r: (r.precedence, r.id))
        self.standing = [r for r in {r.id: r for r in in_order}.values() if not r.withdrawn]
        self.files = frozenset(refusal.file for refusal in self.standing if refusal.file)
        by_day = sorted(self.standing, key=lambda r: r.day)
        self._days = {(_op_group(r.op), name): r.day for r in by_day for name in (r.id, *r.subjects)}

    def forbid(self, op: str, subjects: Iterable[str], evidence_day: date | None = None) -> bool:
        """Return whether `op` was refused for any of these ids, with no evidence since.

        All ops that remove an entry count as one.
        """
        days = [day for subject in subjects if (day := self._days.get((_op_group(op), subject)))]
        return bool(days) and (evidence_day is None or evidence_day <= max(days))


def read_refusals(snapshot: Snapshot) -> list[Refusal]:
    return parse_refusals(snapshot.read_scope(Scope(deep=(FOLDER,))))


def list_refusals(repository: Repository) -> list[Refusal]:
    """Return the refusals that stand in the working tree."""
    return Refusals(read_refusals(WorkingTree(repository))).standing


def save_refusal(repository: Repository, refusal: Refusal) -> None:
    write_atomically(path_inside(repository.root, refusal.path), refusal.as_bytes())


def withdraw_refusals(repository: Repository, ids: Iterable[str]) -> list[Refusal]:
    """Take back refusals and return them. Each id is a change's or an entry's, or a refused file's path."""
    standing, today, withdrawn = list_refusals(repository), clock.now().date(), dict[str, Refusal]()
    for wanted in ids:
        if not (found := [r for r in standing if wanted and wanted in (r.id, r.file, *r.subjects)]):
            raise InputError(f"No refusal has the id {wanted}. `memgit refusals` lists them.")
        withdrawn |= {refusal.id: replace(refusal, withdrawn=max(today, refusal.day)) for refusal in found}
    for refusal in withdrawn.values():
        save_refusal(repository, refusal)
    return list(withdrawn.values())


def parse_refusals(files: Mapping[str, bytes]) -> list[Refusal]:
    """Return the refusals in these files. Another JSON file is skipped with a warning."""
    refusals = []
    for path in (path for path in files if path.endswith(".json")):
        try:
            refusals.append(_parse_refusal(files[path]))
        except (ValueError, LookupError, TypeError, RecursionError):
            warn_skipped(path, "it is not a refusal that this memgit knows. Upgrade, or delete it")
    return refusals


def _parse_refusal(data: bytes) -> Refusal:
    stored = json.loads(TextFile(data).text)
    if stored["format"] != FORMAT or not re.fullmatch(r"\w+", stored["id"]):
        raise ValueError
    return Refusal(
        id=stored["id"],
        op=str(stored["op"]),
        subjects=tuple(map(str, stored["subjects"])),
        day=date.fromisoformat(stored["day"]),
        summary=str(stored["summary"]),
        withdrawn=date.fromisoformat(stored["withdrawn"]) if stored.get("withdrawn") else None,
        text=str(stored.get("text", "")),
        file=str(stored.get("file", "")),
    )


def _op_group(op: str) -> str:
    return "remove" if op in _REMOVING_OPS else op
