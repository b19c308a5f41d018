"""The three-way merge of a memory file: its frontmatter, its records and its entries."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, Self, TypeVar

from memgit.agents.sync.outline import EntryMerge, Line, Node, outline_of
from memgit.memory.document import Document
from memgit.memory.edits import can_hold_records, with_records
from memgit.memory.entry import Shape, is_annotation
from memgit.memory.records import Record
from memgit.memory.text import TextFile, UnreadableError

T = TypeVar("T")

_REMEDY = "Make the two read alike, or run `memgit sync --keep-both`"


class CannotMergeError(Exception):
    """Two versions conflict. The message gives cause and remedy, and quotes no memory: it may be secret."""


class _Style(NamedTuple):
    """How a file is saved: its byte order mark, encoding and line ends."""

    mark: bytes
    encoding: str
    newline: str

    @classmethod
    def of(cls, file: TextFile) -> Self:
        return cls(file.mark, file.encoding, file.newline)


def merge_markdown(
    base: bytes, ours: bytes, theirs: bytes, *, path: str = "MEMORY.md", keep_both: bool = False
) -> bytes:
    """Merge three versions of a memory file entry by entry, or raise CannotMergeError.

    With `keep_both`, an entry that both sides rewrote stays in both versions.
    """
    try:
        documents = [_parse(data, path) for data in (base, ours, theirs)]
        merged = _parse(_merge_text(documents, keep_both), path)
    except UnreadableError as error:
        raise CannotMergeError(f"One side cannot be read: {error}") from None
    records = merge_records(*(document.records for document in documents))
    if records == merged.records:
        return merged.file.data
    # Records that find no place here are recovered from history.
    return with_records(merged, records) if can_hold_records(merged) else merged.file.data


def merge_records(
    base: Mapping[str, Record], ours: Mapping[str, Record], theirs: Mapping[str, Record]
) -> dict[str, Record]:
    """Merge three versions of a file's records.

    Counts that both sides changed are joined and not added, since two dreams may have counted the same
    events. History supplies the rest.
    """
    merged = {}
    for entry_id in {*ours, *theirs}:
        old, own, other = base.get(entry_id), ours.get(entry_id), theirs.get(entry_id)
        if old in (own, other):
            merged[entry_id] = changed_side(old, own, other)
        elif own and other:
            is_unpinned = old and old.pinned and False in (own.pinned, other.pinned)
            merged[entry_id] = replace(own.joined(other), pinned=False) if is_unpinned else own.joined(other)
        else:
            merged[entry_id] = own or other
    return {entry_id: record for entry_id, record in merged.items() if record}


def changed_side(base: T, ours: T, theirs: T) -> T:
    """Return the side that differs from the base, or ours if both do."""
    return theirs if ours == base else ours


def adds_text(base: bytes, later: bytes) -> bool:
    """Return whether `later` says anything that `base` does not, frontmatter aside."""
    try:
        before, after = ({n.key for n in outline_of(_parse(data)).descendants()} for data in (base, later))
    except UnreadableError:
        return True
    return not after <= before


def _parse(data: bytes, path: str = "") -> Document:
    document = Document(path, data, quiet=True)
    if document.problem:
        raise UnreadableError(document.problem)
    return document


def _merge_text(documents: Sequence[Document], keep_both: bool) -> bytes:
    """Merge everything but the records of the base, our and their document."""
    outlines = [outline_of(document) for document in documents]
    merge = EntryMerge(*outlines)
    if merge.conflicts and not keep_both:
        places = ", ".join(
            f"line {a.lines[0].number} (theirs: {b.lines[0].number})" for a, b in merge.conflicts
        )
        raise CannotMergeError(f"Both sides rewrote the entry at {places}. {_REMEDY}")
    lines = [*_merge_frontmatter(documents, keep_both), *_body_lines(merge.root, documents)]
    files = [document.file for document in documents]
    is_ended = changed_side(*(file.ends_with_newline or not file.text for file in files))
    style = changed_side(*map(_Style.of, files)) if files[1].text else _Style.of(files[2])
    try:
        data = _encode(lines, style, is_ended)
    except UnicodeEncodeError:
        data = _encode(lines, style._replace(mark=b"", encoding="utf-8"), is_ended)
    _verify(outlines, merge.root, lines, _parse(data))
    return data


def _merge_frontmatter(documents: Sequence[Document], keep_both: bool) -> list[Line | str]:
    """Merge the frontmatter field by field, leaving out the records."""
    sides = [_fields(document) for document in documents]
    lines: list[Line | str] = []
    for name in dict.fromkeys([*sides[1], *sides[2]]):
        base, ours, theirs = ([line.text for line in side.get(name, [])] for side in sides)
        if base != ours != theirs != base and ours and theirs and not keep_both:
            line = sides[1][name][0].number
            raise CannotMergeError(f"Both sides changed the frontmatter near line {line}. {_REMEDY}")
        is_theirs = ours == base or (not ours and theirs != base)
        lines += sides[2 if is_theirs else 1].get(name, [])
    return ["---", *lines, "---"] if lines else []


def _fields(document: Document) -> dict[str, list[Line]]:
    """Return the frontmatter's lines under each top-level key, without the records."""
    frontmatter, name = document.frontmatter, ""
    start, end, _ = frontmatter.rewritten({}) if frontmatter.accepts_records else (0, 0, [])
    fields: dict[str, list[Line]] = {}
    for index, text in enumerate(frontmatter.lines[1:-1], 1):
        if not start <= index < end:
            name = text.partition(":")[0] if text[:1].isalnum() else name
            fields.setdefault(name, []).append(Line(document.file, index + 1))
    return fields


def _body_lines(root: Node, sides: Sequence[Document]) -> Iterator[Line | str]:
    """Yield the lines of a merged outline, with the blank lines and delimiters that keep entries apart."""
    neighbours = {pair for side in sides for pair in pairwise(side.lines)}
    above, delimiter = None, max((side.delimiter for side in sides if side.text.strip()), default="")
    for node in root.descendants():
        has_delimiter = any(line.text.strip() for line in node.gap)
        if above or not has_delimiter:
            yield from node.gap
        if above and delimiter and node.is_parted and not has_delimiter:
            yield delimiter
        elif above and not node.gap:
            were_apart = (above.lines[-1].text, node.lines[0].text) not in neighbours
            if were_apart and _needs_blank_line(above, node):
                yield ""
        yield from node.lines
        above = node
    yield from root.gap


def _needs_blank_line(above: Node, node: Node) -> bool:
    """Return whether two nodes that the merge made neighbours would run together without a blank line."""
    if node.shape == Shape.ITEM:
        return above.shape == Shape.ROW
    return not (node.shape == Shape.ROW or above.level or node.text.startswith("#"))


def _encode(lines: Sequence[Line | str], style: _Style, is_ended: bool) -> bytes:
    """Return `lines` as bytes in `style`. A line keeps its saved bytes wherever it can."""

    def raw(line: Line | str) -> bytes:
        if isinstance(line, str):
            return line.encode(style.encoding) + end
        file, saved = line.file, line.file.raw_lines[line.number - 1]
        if (file.encoding, file.newline) == style[1:]:
            return saved + (b"" if line.number < len(file.lines) or file.ends_with_newline else end)
        # A code page is a guess, so its bytes are safer than their reading.
        are_both_guesses = file.encoding == file.code_page and not style.encoding.startswith("utf")
        if are_both_guesses or (file.code_page and file.encoding == style.encoding):
            return saved.rstrip(b"\r\n") + end
        return line.text.encode(style.encoding) + end

    end = style.newline.encode(style.encoding)
    body = b"".join(map(raw, lines))
    return style.mark + (body if is_ended else body.removesuffix(end))


def _verify(sides: Sequence[Node], root: Node, lines: Sequence[Line | str], written: Document) -> None:
    """Raise CannotMergeError if the result loses or hides text, so that not even a bug in the merge can."""
    base, ours, theirs = (Counter(node.key for node in side.descendants()) for side in sides)
    missing = (ours + theirs - base).keys() - {node.key for node in root.descendants()}
    # A paragraph that was merged line by line is in neither side's words as a whole.
    known = [*lines, *(line for node in sides[0].descendants() for line in node.lines)]
    texts = {line.text for line in known if isinstance(line, Line)}
    lost = (node for side in sides[1:] for node in side.descendants() if node.key in missing)
    if any(node.key in base or not texts.issuperset(n.text for n in node.lines) for node in lost):
        raise CannotMergeError("Merging would lose some text. Merge it yourself, with `git pull`")
    # Lines from two sides can combine into other markdown, as when one opens a comment or a fence.
    nodes = (node for node in root.descendants() if node.entry)
    wanted = {
        line for node in nodes for line in node.lines if line.text.strip() and not is_annotation(line.text)
    }
    found = {line for entry in written.entries for line in lines[entry.line - 1 : entry.end_line]}
    if wanted - found:
        raise CannotMergeError("Merging would hide some entries. Close any open comment or code fence")
