"""The files that result from any chosen set of changes: the edited memory, the archive and the records."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import replace
from itertools import count

from memgit.dream.change import Change
from memgit.dream.counting import ledger_after
from memgit.dream.records import RecordBook
from memgit.language.redaction import secret_lines
from memgit.lazy import regex
from memgit.memory.archive import Archived, archive_files
from memgit.memory.document import Document
from memgit.memory.edits import Splice, apply_splices
from memgit.memory.entry import Entry, Shape, extent
from memgit.memory.layout import ARCHIVE
from memgit.memory.memory import Memory


def render(
    memory: Memory, changes: Sequence[Change], unwritable: Collection[str] = ()
) -> dict[str, bytes | None]:
    """Each file that the changes write, or None for one that they delete."""
    edited, starts = _edit(memory, changes)
    book = RecordBook(memory, edited, unwritable)
    files: dict[str, bytes | None] = {path: document.file.data for path, document in edited.items()}
    taken = set(archive_files(memory.snapshot))
    for change in changes:
        spans = [(s.path, starts[s], starts[s] + len(s.lines) - 1) for s in change.splices if s.lines]
        spans = spans[:1] if change.op == "promote" else spans  # The rest is a link to it.
        book.carry(change, [entry for path, line, end in spans for entry in edited[path].between(line, end)])
        files |= {item.file: item.as_bytes() for item in archive_of(memory, change, taken)}
        files |= dict.fromkeys(change.deletes) | {path: text.encode() for path, text in change.writes}
    if any(change.op == "count" for change in changes):
        book.fold_inbox()
    deleted = {path for change in changes for path in change.deletes}
    return {**files, **book.files(), **ledger_after(memory, deleted)}


def edited_documents(memory: Memory, changes: Sequence[Change]) -> dict[str, Document]:
    """The memory files that the changes edit, before any records go into them."""
    return _edit(memory, changes)[0]


def _edit(memory: Memory, changes: Sequence[Change]) -> tuple[dict[str, Document], dict[Splice, int]]:
    splices = defaultdict(list)
    for splice in (splice for change in changes for splice in change.splices):
        splices[splice.path].append(splice)
    edited, starts = dict[str, Document](), dict[Splice, int]()
    for path, own in splices.items():
        original = memory.document_or_new(path)
        result = apply_splices(original.file.data, own)
        edited[path] = Document(path, result.data, original.kind)
        starts |= result.lines
    return edited, starts


_TABLE_RULE = regex(r"[\s>|:]*-[-\s|:]*")


def archive_of(memory: Memory, change: Change, taken: Container[str]) -> Iterator[Archived]:
    """What `change` removes, under file names that are not `taken`."""
    names = (f"{ARCHIVE}/{memory.today}-{change.op}-{change.id}{f'-{n}' * (n > 1)}.md" for n in count(1))
    for splice in change.splices if change.archives else ():
        if splice.removes:
            yield _archived(memory, change, splice, next(name for name in names if name not in taken))


def headings_above(document: Document, line: int) -> tuple[str, ...]:
    """Those of the sections that hold `line`, as markdown, outermost first."""
    around = [heading for heading, end_line in document.sections if heading.line < line <= end_line]
    return tuple(f"{'#' * heading.level} {heading.title}" for heading in around)


def entry_above(document: Document, line: int) -> Entry | None:
    """The last entry that ends before `line`, with no heading between them."""
    top = max((heading.line for heading in document.headings if heading.line < line), default=0)
    return next((e for e in reversed(document.between(top, line - 1)) if e.end_line < line), None)


def entry_below(document: Document, line: int) -> Entry | None:
    """The first entry that begins after `line`, with no heading between them."""
    end = min(
        (heading.line for heading in document.headings if heading.line > line), default=len(document.lines)
    )
    return next((entry for entry in document.between(line + 1, end) if entry.line > line), None)


def lines_over(document: Document, entry: Entry) -> tuple[str, ...]:
    """What `entry` makes no sense without: the first line of each parent, or its table's header."""
    if entry.shape != Shape.ROW:
        parent = entry.parent
        return (*lines_over(document, parent), document.lines[parent.line - 1]) if parent else ()
    rule = next((n for n in range(entry.line - 1, 1, -1) if _TABLE_RULE.fullmatch(document.lines[n - 1])), 0)
    return tuple(document.lines[rule - 2 : rule]) if rule else ()


def _archived(memory: Memory, change: Change, splice: Splice, file: str) -> Archived:
    document = memory.documents[splice.path]
    entries = document.between(splice.line, splice.end_line)
    if entries and not splice.lines:  # A heading that goes with them is kept under `headings`.
        splice = replace(splice, line=max(splice.line, extent(document.lines, entries[0])[0]))
    above, below = entry_above(document, splice.line), entry_below(document, splice.end_line)
    replacement = "\n".join(splice.lines)
    saved = b"".join(document.file.raw_lines[splice.line - 1 : splice.end_line])
    is_in_code_page = document.file.code_page and not saved.isascii()
    is_whole = entries and splice.line <= entries[0].line and entries[-1].end_line <= splice.end_line
    return Archived(
        file=file,
        change=change.id,
        op=change.op,
        day=memory.today,
        reason=change.reason,
        path=splice.path,
        ids=tuple(dict.fromkeys(entry.id for entry in entries)),
        headings=headings_above(document, entries[0].line if entries else splice.line),
        follows=above.id if above else None,
        replaced_by=replacement or None,
        markdown=document.markdown(splice.line, splice.end_line),
        is_part=not is_whole,
        subjects=() if entries else change.subjects,
        precedes=below.id if below else None,
        under=_without_secrets(document, lines_over(document, entries[0])) if entries else (),
        line=max(0, splice.line - len(document.frontmatter.lines)),
        is_unique=bool(replacement) and splice.lines[0] not in document.lines,
        encoding=document.file.encoding if is_in_code_page else "",
        saved=saved if is_in_code_page else b"",
        delimiter=document.delimiter if document.delimiter and _is_parted(document, splice) else "",
    )


def _is_parted(document: Document, splice: Splice) -> bool:
    above = reversed(document.lines[len(document.frontmatter.lines) : splice.line - 1])
    nearest = (
        next(filter(str.strip, side), "").strip() for side in (above, document.lines[splice.end_line :])
    )
    return {*nearest} <= {"", document.delimiter}


def _without_secrets(document: Document, lines: tuple[str, ...]) -> tuple[str, ...]:
    """None of `lines`, if one holds a secret."""
    return () if any(document.lines[line - 1] in lines for line in secret_lines(document)) else lines
