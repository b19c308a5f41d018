"""`memgit diff`: the entries that differ between two revisions, the risks among them, and their layout."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date
from functools import cache
from typing import Literal, NamedTuple, get_args

from memgit import markup
from memgit.check.finding import Finding, describe_totals, quoted
from memgit.check.run import new_findings
from memgit.errors import InputError
from memgit.judge.rules.relations import Relation, Relations, compare
from memgit.language.reading import Reading
from memgit.language.secrets import redact
from memgit.memory.config import CONFIG_FILE
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.matching import Matcher, pair_edited_entries
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Revision, WorkingTree
from memgit.messages import counted
from memgit.repo.log import merge_base
from memgit.repo.repository import Repository

_MUCH_CITED = 3
_LARGE_CUT_ENTRIES = 10
_LARGE_CUT_SHARE = 0.3


Op = Literal["added", "removed", "reworded", "replaced", "moved"]

_LEAST_REWRITE_LIKENESS = 0.5


_MOVES_LISTED = 3

_ROWS_LISTED = 25
_LONGEST_TEXT = 2_000
_CUT_SHORT = "_More did not fit. `memgit diff` prints all of it._"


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


class Match(NamedTuple):
    """An entry's old and new version, and what happened to it. One that was added or removed has only one."""

    op: Op
    old: Entry | None
    new: Entry | None


class OutlineItem(NamedTuple):
    """One change with its text, or a count of many that need no reading."""

    title: str
    before: str | None = None
    after: str | None = None


def diff(repository: Repository, base: str, head: str | None = None) -> Diff:
    """Compare the revision `base` with `head`, or with the working tree.

    As in git, `base` may also be `A..B`, or `A...B` for what B did since it left A.
    """
    if ".." in base and head is None:
        base, head = _range_ends(repository, base)
    before = Memory(Revision(repository, base))
    after = Memory(Revision(repository, head) if head else WorkingTree(repository, public=True))
    ignored = set() if head else repository.ignored(after.versions)
    matches = _match_entries(before, after, ignored)
    old_text, new_text = _redacted_text(before), _redacted_text(after)
    changes = [_entry_change(match, old_text, new_text) for match in matches]
    return Diff(
        tuple(sorted(changes, key=lambda change: (change.kind == Kind.LOG, change.path, change.line))),
        tuple(finding for finding in new_findings(before, after) if finding.path not in ignored),
        tuple(_find_risks(matches, before, after)),
    )


def match_versions(old: Sequence[Entry], new: Sequence[Entry]) -> Iterator[Match]:
    """A match for each old entry that did not stay as it was, and for each new one."""
    old_sections, new_sections = set(map(_section, old)), set(map(_section, new))
    new_ids = {entry.id for entry in new}

    def stayed(was: Entry, now: Entry) -> bool:
        """Whether the entry is where it was, and only its heading or its parent was reworded."""
        if _section(was) == _section(now):
            return not was.parent or was.parent.id not in new_ids
        renamed = _section(was) not in new_sections and _section(now) not in old_sections
        return was.path == now.path and renamed

    matcher = Matcher(old, new)
    matcher.pair_equal(lambda entry: (_section(entry), entry.id))
    for was, now in (
        *matcher.pair_equal(lambda entry: (entry.path, entry.id)),
        *matcher.pair_equal(lambda entry: entry.id),
        *matcher.pair(_same_subject_pairs(matcher.old, matcher.new)),
        *pair_edited_entries(matcher),
        *matcher.pair_equal(_label_key),
        *matcher.pair_similar(lambda entry: Reading(entry).terms, _LEAST_REWRITE_LIKENESS, _section),
    ):
        op = _kind_of_edit(was, now)
        if op != "moved" or not stayed(was, now):
            yield Match(op, was, now)
    yield from (Match("removed", entry, None) for entry in matcher.old)
    yield from (Match("added", None, entry) for entry in matcher.new)


def outline(diff: Diff) -> dict[str, list[OutlineItem]]:
    """The changes by file, in reading order. Changes to logs, and many moves together, are only counted."""
    files: dict[str, list[OutlineItem]] = defaultdict(list)
    counts = Counter(map(_group, diff.changes))
    for change in diff.changes:
        count = counts[_group(change)]
        if change.kind != Kind.LOG and (change.op != "moved" or count <= _MOVES_LISTED):
            files[change.path].append(_outline_item(change))
            continue
        total = OutlineItem(f"{counted(count, 'entry', 'entries')} {_verb(change)}")
        if total not in files[change.path]:
            files[change.path].append(total)
    return files


def as_markdown(diff: Diff, room: int = markup.BODY_LIMIT) -> str:
    """The risks, the findings and each file's changes, in at most `room` bytes. Memory's text is inert."""
    blocks = list(_blocks(diff))
    shown = markup.fitting(blocks, room - markup.size(_CUT_SHORT))
    return "\n\n".join(shown if len(shown) == len(blocks) else [*shown, _CUT_SHORT])


def finding_row(found: Finding) -> str:
    """A finding as one line of markdown."""
    text = markup.prose_with_code(f"{found.message} {found.remedy}")
    return f"**{found.severity}** `{found.rule}` {_place(found.path, found.line)} {text}"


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


def _match_entries(before: Memory, after: Memory, skipped: Container[str] = ()) -> list[Match]:
    """A match for each entry that changed, leaving out the `skipped` files of `after`.

    Reformatting, reordering within a section and edits to frontmatter are no change.
    """
    old = _in_changed_files(before, after)
    new = [entry for entry in _in_changed_files(after, before) if entry.path not in skipped]
    matches: list[Match] = []
    # A log's line that reappears in curated memory was promoted, not moved.
    for in_logs in (False, True):
        sides = ([e for e in side if (e.file_kind == Kind.LOG) == in_logs] for side in (old, new))
        matches += match_versions(*sides)
    return matches


def _in_changed_files(memory: Memory, other: Memory) -> list[Entry]:
    return [
        entry
        for path, document in memory.documents.items()
        if path not in other.documents or other.documents[path].text != document.text
        for entry in document.entries
    ]


def _section(entry: Entry) -> tuple[str, ...]:
    return entry.path, *(normalise(heading.title) for heading in entry.headings)


def _kind_of_edit(old: Entry, new: Entry) -> Op:
    """Whether `new` moves, rewords or replaces `old`.

    When in doubt, a changed number, name or "not", or one word put for another, replaces the fact.
    """
    if normalise(old.text) == normalise(new.text):
        return "moved"
    was, now = Reading(old), Reading(new)
    relation = compare(was, now)
    if relation in (Relation.SAME, Relation.AGREES):
        return "reworded"
    is_swap = len(was.terms - now.terms) == len(now.terms - was.terms) == 1
    differs = is_swap or not was.specifics <= now.terms or was.is_negative != now.is_negative
    return "replaced" if differs or relation != Relation.UNRELATED else "reworded"


def _same_subject_pairs(old: list[Entry], new: list[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Pairs of an old and a new entry that give a value for the same thing, however few words they share."""
    if not (old and new):
        return
    arrived = set(new)
    relations = Relations(new, lambda entry: date.max if entry in arrived else date.min)
    for entry in old:
        yield from ((entry, successor) for successor in relations.agreeing(entry))
        if replacement := relations.replacement(entry):
            yield entry, replacement.newer
        is_labelled = relations.reading(entry).assignment
        yield from ((entry, successor) for successor in relations.candidates(entry) if is_labelled)


def _label_key(entry: Entry) -> Hashable:
    """A key that `Label: value` entries share if they have one label in one place. None for other entries."""
    field = Reading(entry).field
    return (_section(entry), entry.parents, field.label) if field else None


def _group(change: EntryChange) -> tuple[str, str]:
    return change.path, _verb(change)


def _verb(change: EntryChange) -> str:
    """What happened to the entry, such as "added" or "moved from USER.md"."""
    if change.from_path and change.from_path != change.path:
        comma = "" if change.op == "moved" else ","
        return f"{change.op}{comma} from {change.from_path}"
    return f"moved from {change.from_section}" if change.op == "moved" and change.from_section else change.op


def _outline_item(change: EntryChange) -> OutlineItem:
    place = f"line {change.line}, under {change.section}" if change.section else f"line {change.line}"
    return OutlineItem(
        f"{_verb(change)} ({place})", None if change.op == "moved" else change.before, change.after
    )


def _blocks(diff: Diff) -> Iterator[str]:
    yield f"**Memory:** {diff.summary}; {describe_totals(diff.findings)}."
    risks = [f"{_place(risk.path, risk.line)} {markup.prose(risk.message)}" for risk in diff.risks]
    findings = [*map(finding_row, diff.findings)]
    for title, rows in (("Look here first", risks), ("Findings that this change brings", findings)):
        if rows:
            more = [f"and {len(rows) - _ROWS_LISTED:,} more"] if len(rows) > _ROWS_LISTED else []
            yield f"### {title}\n\n" + "\n".join(f"- {row}" for row in [*rows[:_ROWS_LISTED], *more])
    for path, items in outline(diff).items():
        first, *others = map(_item_markdown, items)
        yield f"### {markup.code(path)}\n\n{first}"
        yield from others


def _place(path: str, line: int) -> str:
    return markup.code(f"{path}:{line}")


def _item_markdown(item: OutlineItem) -> str:
    title = markup.prose(item.title[0].upper() + item.title[1:])
    sides = [(sign, text) for sign, text in (("-", item.before), ("+", item.after)) if text]
    lines = [f"{sign} {line}" for sign, text in sides for line in _shortened(text).splitlines()]
    return f"{title}\n\n" + markup.code_block("\n".join(lines), "diff") if lines else title


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
