"""`restore`: putting archived text back where it stood, judged by its section and its neighbours."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from memgit import clock
from memgit.dream.archive import RestorePlace
from memgit.errors import InputError, ServiceError
from memgit.files import path_inside, read_if_present, replace_if_unchanged
from memgit.memory.archive import Archived, read_archive
from memgit.memory.document import Document
from memgit.memory.edits import EditError, apply_splices
from memgit.memory.listing import Listing
from memgit.memory.refusals import SUMMARY_LENGTH, Refusal, save_refusal
from memgit.memory.snapshot import WorkingTree
from memgit.memory.text import TextFile, UnreadableError, verbatim
from memgit.messages import one_line, warn
from memgit.repo.repository import Repository, write_lock
from memgit.sources.inbox import add_events, new_event

_MOST_TRIES = 20


def list_archive(repository: Repository) -> list[Archived]:
    return read_archive(WorkingTree(repository))


def restore(repository: Repository, ids: Iterable[str]) -> list[Archived]:
    """Put back what was archived under these entry or change ids, and refuse its removal for good."""
    with write_lock(repository):
        archive = list_archive(repository)
        wanted = {item.file: item for name in ids for item in _named(archive, name.strip("[]"))}
        # The latest first, since it may have replaced what an earlier one wrote.
        items = sorted(wanted.values(), key=lambda item: (-item.day.toordinal(), item.line))
        for item in items:
            _put_back(repository, item, archive)
            archive.remove(item)
    return items


def _named(archive: Sequence[Archived], name: str) -> list[Archived]:
    """What the latest change with that id, or to that entry, removed."""
    matching = [item for item in archive if name in (item.change, *item.ids)]
    if not matching:
        raise InputError(
            f"Nothing in the archive has the id {name}. `memgit restore --list` shows it all. "
            "A promotion or a repair removes nothing: to take one back, delete or edit its line."
        )
    return [item for item in matching if (item.change, item.day) == (matching[-1].change, matching[-1].day)]


def _put_back(repository: Repository, item: Archived, archive: Sequence[Archived]) -> None:
    """Restore one item. Its archive file is deleted last, so that a killed run can be repeated."""
    if not (item.path.lower().endswith(".md") or Listing(WorkingTree(repository)).layout.kind_of(item.path)):
        raise InputError(f"{item.file} names {item.path}, which is not markdown. Correct its `path`.")
    file = path_inside(repository.root, item.path)
    summary = one_line(item.markdown, SUMMARY_LENGTH)
    refusal = Refusal(item.change, item.op, item.ids or item.subjects, clock.now().date(), summary)
    for _ in range(_MOST_TRIES):
        found = read_if_present(file)
        try:
            restored = _with_item(Document(item.path, found or b""), item, archive)
        except (UnreadableError, EditError) as error:
            raise InputError(
                f"Cannot restore to {item.path}: {error}. The text is still in {item.file}."
            ) from None
        save_refusal(repository, refusal)
        if replace_if_unchanged(file, found, restored):
            break
    else:
        raise ServiceError(f"{item.path} is being written without a pause. Restore when the agent is idle.")
    add_events(repository, [new_event("restore", entry_id) for entry_id in item.ids])
    path_inside(repository.root, item.file).unlink()


def _with_item(document: Document, item: Archived, archive: Sequence[Archived]) -> bytes:
    place = RestorePlace(document, item, archive)
    if place.is_filled:
        return document.file.data
    if not (splice := place.splice()):
        raise EditError("the line that took its place has changed since, so edit it by hand")
    if splice.removes:
        warn("This takes its replacement out of %s: %s", item.path, one_line(item.replaced_by or "", 200))
    saved = _saved_lines(document.file, item)
    lines = tuple(saved.get(line, line) for line in splice.lines)
    return apply_splices(document.file.data, [replace(splice, lines=lines)]).data


def _saved_lines(file: TextFile, item: Archived) -> dict[str, str]:
    """The item's lines with the bytes that each had, unless the file has been converted since."""
    is_plain_ascii = file.data.isascii() and file.encoding == "utf-8"
    if not (file.code_page or is_plain_ascii or file.encoding == item.encoding):
        return {}
    lines, saved = item.markdown.split("\n"), item.saved.splitlines()
    if not saved and file.code_page:
        # An archive without `saved` may hold the code page's bytes, read as Windows-1252.
        with suppress(UnicodeError):
            misread = [line.encode("cp1252") for line in lines]
            saved = misread if b"".join(misread).decode(file.code_page) else []
    return dict(zip(lines, map(verbatim, saved), strict=True)) if len(saved) == len(lines) else {}
