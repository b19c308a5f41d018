"""`memgit diff`: the entries that differ between two revisions, and the risks among those changes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from memgit.check.finding import Finding, quoted
from memgit.check.run import new_findings
from memgit.diff.matching import Match, Op, match_entries
from memgit.errors import InputError
from memgit.language.secrets import redact
from memgit.memory.config import CONFIG_FILE
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Revision, WorkingTree
from memgit.messages import counted
from memgit.repo.log import merge_base
from memgit.repo.repository import Repository

_MUCH_CITED = 3
_LARGE_CUT_ENTRIES = 10
_LARGE_CUT_SHARE = 0.3


@dataclass(frozen=True)
class Risk:
    kind: Literal["pinned", "cited", "instruction", "cut", "log", "config"]
    path: str
    line: int
    """In the old file for what was removed, otherwise in the new one."""
    message: str

    def as_json(self) -> dict[str, object]:
        return {"kind": self.kind, "path": self.path, "line": self.line, "message": self.message}


def _find_risks(matches: list[Match], before: Memory, after: Memory) -> list[Risk]:
    """The gravest kinds first."""
    risks = [
        *_valued_entries(matches, before, after),
        *_instructions(matches, before, after),
        *_cuts(matches, before),
    ]
    if before.config != after.config:
        risks.append(Risk("config", CONFIG_FILE, 1, "The settings changed, and may let more through."))
    return risks


def _valued_entries(matches: list[Match], before: Memory, after: Memory) -> Iterator[Risk]:
    lost = [(op, old, new) for op, old, new in matches if old and op in ("removed", "replaced")]
    kept = (
        {entry.id for entry in after.entries(Kind.INSTRUCTION, Kind.STABLE, Kind.OPERATIONAL)} if lost else ()
    )
    for op, old, new in lost:
        record, place = before.record(old.id), new or old
        if old.id in kept:
            continue
        if record.pinned:
            yield Risk("pinned", place.path, place.line, f"A pinned entry was {op}: {quoted(before, old)}")
        elif record.citations >= _MUCH_CITED:
            message = f"An entry cited {record.citations:,} times was {op}: {quoted(before, old)}"
            yield Risk("cited", place.path, place.line, message)


def _instructions(matches: list[Match], before: Memory, after: Memory) -> Iterator[Risk]:
    explained = set()
    for op, old, new in matches:
        ends = [entry for entry in (new, old) if entry]
        if any(entry.file_kind == Kind.INSTRUCTION for entry in ends):
            explained |= {entry.path for entry in ends}
            message = f"An instruction was {op}: {quoted(after if new else before, ends[0])}"
            yield Risk("instruction", ends[0].path, ends[0].line, message)
    # An agent obeys headings and comments too, though they are no entries.
    for path, document in after.documents.items():
        is_unexplained = document.kind == Kind.INSTRUCTION and path not in explained
        if is_unexplained and _words(document) != _words(before.documents.get(path)):
            yield Risk("instruction", path, 1, "A heading, a comment or the frontmatter changed.")


def _words(document: Document | None) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+", document.text.casefold() if document else ""))


def _cuts(matches: list[Match], before: Memory) -> Iterator[Risk]:
    removed = Counter(old.path for op, old, _ in matches if old and op == "removed")
    rewritten = Counter(old.path for op, old, _ in matches if old and op != "moved")
    for path, count in rewritten.items():
        document = before.documents[path]
        if document.kind == Kind.LOG:
            yield Risk(
                "log", path, 1, f"A log was rewritten: {counted(count, 'entry', 'entries')} changed or went."
            )
        elif removed[path] >= max(_LARGE_CUT_ENTRIES, _LARGE_CUT_SHARE * len(document.entries)):
            yield Risk(
                "cut", path, 1, f"The file lost {removed[path]:,} of its {len(document.entries):,} entries."
            )


@dataclass(frozen=True)
class EntryChange:
    """`before` and `after` are markdown as written, but with secrets redacted."""

    op: Op
    path: str
    line: int
    """In the old file for what was removed, otherwise in the new one."""
    before: str | None
    after: str | None
    id: str
    kind: Kind
    section: str
    """The headings above it."""
    from_path: str | None
    from_section: str | None

    def as_json(self) -> dict[str, object]:
        return {
            "op": self.op,
            "path": self.path,
            "line": self.line,
            "before": self.before,
            "after": self.after,
            "id": self.id,
            "kind": self.kind,
            "section": self.section,
            "from_path": self.from_path,
            "from_section": self.from_section,
        }


@dataclass(frozen=True)
class Diff:
    changes: tuple[EntryChange, ...]
    findings: tuple[Finding, ...]
    """Only those that the change brings."""
    risks: tuple[Risk, ...]

    def __bool__(self) -> bool:
        return bool(self.changes or self.findings or self.risks)

    @property
    def summary(self) -> str:
        """Such as "2 added, 1 replaced, 5 log entries changed"."""
        counts = Counter(change.op for change in self.changes if change.kind != Kind.LOG)
        parts = [f"{counts[op]:,} {op}" for op in get_args(Op) if counts[op]]
        if in_logs := len(self.changes) - counts.total():
            parts.append(f"{counted(in_logs, 'change')} in logs")
        return ", ".join(parts) or "no entry changed"

    def as_json(self) -> dict[str, object]:
        return {
            "changes": [change.as_json() for change in self.changes],
            "findings": [finding.as_json() for finding in self.findings],
            "risks": [risk.as_json() for risk in self.risks],
        }


def diff(repository: Repository, base: str, head: str | None = None) -> Diff:
    """Compare the revision `base` with `head`, or with the working tree.

    As in git, `base` may also be `A..B`, or `A...B` for what B did since it left A.
    """
    if ".." in base and head is None:
        base, head = _range_ends(repository, base)
    before = Memory(Revision(repository, base))
    after = Memory(Revision(repository, head) if head else WorkingTree(repository, public=True))
    ignored = set() if head else repository.ignored(after.versions)
    matches = match_entries(before, after, ignored)
    old_text, new_text = _redacted(before), _redacted(after)
    changes = [_change(match, old_text, new_text) for match in matches]
    return Diff(
        tuple(sorted(changes, key=lambda change: (change.kind == Kind.LOG, change.path, change.line))),
        tuple(finding for finding in new_findings(before, after) if finding.path not in ignored),
        tuple(_find_risks(matches, before, after)),
    )


def _range_ends(repository: Repository, span: str) -> tuple[str, str]:
    base, _, head = span.partition("...") if "..." in span else span.partition("..")
    base, head = repository.resolve(base or "HEAD"), repository.resolve(head or "HEAD")
    if "..." not in span:
        return base, head
    if fork := merge_base(repository, base, head):
        return fork, head
    raise InputError(f"The ends of {span} share no commit. Fetch more history, or write `..` between them.")


def _redacted(memory: Memory) -> Callable[[Entry], str]:
    """Whole files are redacted, since a secret or its label may lie across entries."""

    @cache
    def lines(path: str) -> list[str]:
        return redact("\n".join(memory.documents[path].lines)).split("\n")

    return lambda entry: "\n".join(lines(entry.path)[entry.line - 1 : entry.end_line])


def _change(match: Match, old_text: Callable[[Entry], str], new_text: Callable[[Entry], str]) -> EntryChange:
    op, old, new = match
    entry = new or old
    assert entry
    return EntryChange(
        op,
        entry.path,
        entry.line,
        old_text(old) if old else None,
        new_text(new) if new else None,
        entry.id,
        entry.kind,
        _section(entry),
        old.path if old else None,
        _section(old) if old else None,
    )


def _section(entry: Entry) -> str:
    titles = [heading.title for heading in entry.headings if heading.level > 1]
    return redact(" > ".join(titles))
