"""`restore`: putting archived text back where it stood."""

import re
from collections.abc import Iterable

from memgit import clock
from memgit.dream.archive import Archived, entry_above, headings_above, read_archive
from memgit.errors import InputError
from memgit.files import inside, write_atomically
from memgit.memory.document import Document
from memgit.memory.edits import EditError, Splice, apply_splices
from memgit.memory.entry import Shape
from memgit.memory.limits import UnreadableError
from memgit.memory.refusals import SUMMARY_LENGTH, Refusal, save_refusal
from memgit.memory.snapshot import WorkingTree
from memgit.phrases import one_line
from memgit.repo.repository import Repository
from memgit.sources.inbox import add_events, new_event


def list_archive(repository: Repository) -> list[Archived]:
    return read_archive(WorkingTree(repository))


def restore(repository: Repository, ids: Iterable[str]) -> list[Archived]:
    """Each id may be an entry's or a change's. Edits the working tree, and refuses the removal for good."""
    archive, wanted = list_archive(repository), dict[str, Archived]()
    for written in ids:
        name = written.strip("[]")
        matching = [item for item in archive if name in (item.change, *item.ids)]
        if not matching:
            raise InputError(
                f"Nothing in the archive has the id {name}. `memgit restore --list` shows it all. "
                "A promotion or a repair removes nothing: to take one back, delete or edit its line."
            )
        latest = matching[-1]
        wanted |= {
            item.file: item for item in matching if (item.change, item.day) == (latest.change, latest.day)
        }
    # In file order, so that each finds the entry that it followed.
    items = sorted(
        wanted.values(), key=lambda item: sum(item.follows in other.ids for other in wanted.values())
    )
    for item in items:
        _put_back(repository, item)
    return items


def restoring_splice(document: Document, item: Archived) -> Splice | None:
    """Where `item` goes in `document` now: in place of what replaced it, or else near its old spot.

    None if it is only a part of something and its replacement has changed, since it cannot stand alone.
    """
    if item.replaced_by and (line := _find(document, item.replaced_by, item)):
        end_line = line + item.replaced_by.count("\n")
        return Splice(item.path, line, end_line, tuple(item.markdown.split("\n")))
    return None if item.is_part and item.replaced_by else _insertion(document, item)


def is_back(document: Document, item: Archived) -> bool:
    """Whether someone has put it back already. What a merge removed always has its like in the file."""
    if item.is_part or not item.ids:
        is_replaced = item.replaced_by and _find(document, item.replaced_by, item)
        return not is_replaced and bool(_find(document, item.markdown, item))
    return item.op != "merge" and set(item.ids) <= {entry.id for entry in document.entries}


def _find(document: Document, markdown: str, item: Archived) -> int | None:
    """The line at which `markdown` stands in `item`'s place, judged by its section and the entry above."""
    wanted, lines = markdown.split("\n"), document.lines
    starts = range(1, len(lines) + 1) if item.is_part else [entry.line for entry in document.entries]
    found = [line for line in starts if lines[line - 1 : line - 1 + len(wanted)] == wanted]

    def likeness(line: int) -> tuple[bool, bool, bool]:
        headings, above = headings_above(document, line), entry_above(document, line)
        is_in_section = headings[-1:] == item.headings[-1:]
        return is_in_section, headings == item.headings, (above.id if above else None) == item.follows

    if not found:
        return None
    line = max(found, key=likeness)
    is_in_section, _, has_its_neighbour = likeness(line)
    # Under another heading, "Port: 587" is another fact, unless that is the old section renamed.
    is_renamed = has_its_neighbour and not _has_section(document, item)
    has_moved = not item.is_part and document.between(line, line)[0].stands_alone
    return line if is_in_section or is_renamed or has_moved else None


def _has_section(document: Document, item: Archived) -> bool:
    return any(headings_above(document, h.line + 1)[-1:] == item.headings[-1:] for h in document.headings)


def _insertion(document: Document, item: Archived) -> Splice:
    line, missing = _old_spot(document, item)
    lines, text = document.lines, item.markdown
    if missing:
        gap = "\n" if line and lines[line - 1].strip() else ""
        return Splice.after(item.path, line, text, (gap + "\n\n".join(missing) + "\n",))
    if not re.match(r"\s*(?:[-*+•|]|\d+[.)])", text):
        text = ("\n" if line and lines[line - 1].strip() else "") + text.strip("\n")
    following = document.between(line + 1, line + 1)
    is_lazy = following and Shape.PARAGRAPH in (
        following[0].shape,
        Document("", text.encode()).entries[-1].shape,
    )
    return Splice.after(item.path, line, text + "\n" if is_lazy and not text.endswith("\n") else text)


def _old_spot(document: Document, item: Archived) -> tuple[int, tuple[str, ...]]:
    """The line to insert after, and the headings that must be written again."""
    titles = [heading.lstrip("#").strip() for heading in item.headings]
    for entry in document.entries:
        if entry.id == item.follows and [h.title for h in entry.headings if h.level][-1:] == titles[-1:]:
            return entry.end_line if item.markdown[:1].isspace() else entry.block_end, ()
    for depth in range(len(titles), 0, -1):
        sections = [section for section in document.sections if section.heading.title == titles[depth - 1]]
        if sections and depth < len(titles):
            return sections[0].end_line, item.headings[depth:]
        if sections:
            return _first_place_under(document, sections[0].heading.line), ()
    if titles:
        return len(document.lines), item.headings
    return _first_place_under(document, len(document.frontmatter.lines)), ()


def _first_place_under(document: Document, line: int) -> int:
    """Past a setext underline, one blank line and a table's header."""
    for skipped in (r"[=-]+\s*", r"\s*"):
        line += line < len(document.lines) and bool(re.fullmatch(skipped, document.lines[line]))
    has_header = re.fullmatch(r"[\s|:]*-[-\s|:]*", "".join(document.lines[line + 1 : line + 2]))
    return line + 2 if has_header and "|" in document.lines[line] else line


def _put_back(repository: Repository, item: Archived) -> None:
    """The archive's file goes last, so that a run that is killed loses nothing and can be repeated."""
    if not item.path.lower().endswith(".md"):
        raise InputError(f"{item.file} names {item.path}, which is not markdown. Correct its `path`.")
    file = inside(repository.root, item.path)
    try:
        document = Document(item.path, file.read_bytes() if file.exists() else b"")
        data = document.file.data if is_back(document, item) else _with_item(document, item)
    except (UnreadableError, EditError) as error:
        raise InputError(
            f"Cannot restore to {item.path}: {error}. The text is still in {item.file}."
        ) from None
    summary = one_line(item.markdown, SUMMARY_LENGTH)
    save_refusal(
        repository, Refusal(item.change, item.op, item.ids or item.subjects, clock.now().date(), summary)
    )
    write_atomically(file, data)
    add_events(repository, [new_event("restore", entry_id) for entry_id in item.ids])
    inside(repository.root, item.file).unlink()


def _with_item(document: Document, item: Archived) -> bytes:
    if not (splice := restoring_splice(document, item)):
        raise EditError("the line that took its place has changed since, so edit it by hand")
    return apply_splices(document.file.data, [splice]).data
