"""`memgit diff`: the entries that differ between two revisions, and the risks among those changes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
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
class EntryChange:
    """One entry that differs. `before` and `after` are markdown as written, with secrets redacted."""

    op: Op
    path: str
    line: int
    """The line in the old file if the entry was removed, otherwise in the new one."""
    before: str | None
    after: str | None
    id: str
    kind: Kind
    section: str
    """The headings above the entry."""
    from_path: str | None
    from_section: str | None

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Risk:
    """A part of the change that a reviewer should see first."""

    kind: Literal["pinned", "cited", "instruction", "cut", "log", "config"]
    path: str
    line: int
    """The line in the old file if the entry was removed, otherwise in the new one."""
    message: str

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Diff:
    """The result of `memgit diff`. It is false if the change does nothing to memory."""

    changes: tuple[EntryChange, ...]
    findings: tuple[Finding, ...]
    """The findings that the change introduces."""
    risks: tuple[Risk, ...]

    def __bool__(self) -> bool:
        return bool(self.changes or self.findings or self.risks)

    @property
    def summary(self) -> str:
        """The changes counted by op, such as "2 added, 1 replaced, 5 changes in logs"."""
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
    old_text, new_text = _redacted_text(before), _redacted_text(after)
    changes = [_entry_change(match, old_text, new_text) for match in matches]
    return Diff(
        tuple(sorted(changes, key=lambda change: (change.kind == Kind.LOG, change.path, change.line))),
        tuple(finding for finding in new_findings(before, after) if finding.path not in ignored),
        tuple(_find_risks(matches, before, after)),
    )


def _range_ends(repository: Repository, span: str) -> tuple[str, str]:
    """The two commits that the range `A..B` or `A...B` compares."""
    base, _, head = span.partition("...") if "..." in span else span.partition("..")
    base, head = repository.resolve(base or "HEAD"), repository.resolve(head or "HEAD")
    if "..." not in span:
        return base, head
    if fork := merge_base(repository, base, head):
        return fork, head
    raise InputError(f"The ends of {span} share no commit. Fetch more history, or write `..` between them.")


def _redacted_text(memory: Memory) -> Callable[[Entry], str]:
    """A function that gives an entry's markdown with secrets redacted.

    It redacts whole files, since a secret or its label may lie across entries.
    """

    @cache
    def lines(path: str) -> list[str]:
        return redact("\n".join(memory.documents[path].lines)).split("\n")

    return lambda entry: "\n".join(lines(entry.path)[entry.line - 1 : entry.end_line])


def _entry_change(
    match: Match, old_text: Callable[[Entry], str], new_text: Callable[[Entry], str]
) -> EntryChange:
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
        _section_title(entry),
        old.path if old else None,
        _section_title(old) if old else None,
    )


def _section_title(entry: Entry) -> str:
    titles = [heading.title for heading in entry.headings if heading.level > 1]
    return redact(" > ".join(titles))


def _find_risks(matches: list[Match], before: Memory, after: Memory) -> list[Risk]:
    """The risks among the changes, the gravest kinds first."""
    risks = [
        *_lost_entry_risks(matches, before, after),
        *_instruction_risks(matches, before, after),
        *_file_risks(matches, before),
    ]
    if before.config != after.config:
        risks.append(Risk("config", CONFIG_FILE, 1, "The settings changed, and may let more through."))
    return risks


def _lost_entry_risks(matches: list[Match], before: Memory, after: Memory) -> Iterator[Risk]:
    """A risk for each pinned or much cited entry that was removed or replaced, and stands nowhere else."""
    lost = [(op, old, new) for op, old, new in matches if old and op in ("removed", "replaced")]
    if not lost:
        return
    kept = {entry.id for entry in after.entries(Kind.INSTRUCTION, Kind.STABLE, Kind.OPERATIONAL)}
    for op, old, new in lost:
        record, place = before.record(old.id), new or old
        if old.id in kept:
            continue
        if record.pinned:
            yield Risk("pinned", place.path, place.line, f"A pinned entry was {op}: {quoted(before, old)}")
        elif record.citations >= _MUCH_CITED:
            message = f"An entry cited {record.citations:,} times was {op}: {quoted(before, old)}"
            yield Risk("cited", place.path, place.line, message)


def _instruction_risks(matches: list[Match], before: Memory, after: Memory) -> Iterator[Risk]:
    """A risk for each change to an instruction file."""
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


def _file_risks(matches: list[Match], before: Memory) -> Iterator[Risk]:
    """A risk for each log that was rewritten, and each other file that lost many of its entries."""
    removed = Counter(old.path for op, old, _ in matches if old and op == "removed")
    rewritten = Counter(old.path for op, old, _ in matches if old and op != "moved")
    for path, count in rewritten.items():
        document = before.documents[path]
        if document.kind == Kind.LOG:
            message = f"A log was rewritten: {counted(count, 'entry', 'entries')} changed or went."
            yield Risk("log", path, 1, message)
        elif removed[path] >= max(_LARGE_CUT_ENTRIES, _LARGE_CUT_SHARE * len(document.entries)):
            message = f"The file lost {removed[path]:,} of its {len(document.entries):,} entries."
            yield Risk("cut", path, 1, message)
