"""`dead-reference`: a path, link, pattern or drawn file that leads nowhere."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import quote

from memgit.check.dead_paths import DeadPath, find_dead_paths, find_near_miss
from memgit.check.finding import Fault, Patch
from memgit.check.inspection import Inspection
from memgit.check.mentions import tells_history
from memgit.check.tree import Deletion
from memgit.judge.lines import CodeLine
from memgit.language.references import Target
from memgit.lazy import regex
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.repo.log import contains

# Settings and data, which people take out of git and keep on their own machine.
_OFTEN_LOCAL = regex(
    r"(?i)(?:^|/)\.[^/]+$|\.local\b"
    r"|\.(?:jsonl?|ya?ml|toml|ini|cfg|conf|env|properties|plist|db|sqlite3?|csv|log|pem|key)$"
)


def find(inspection: Inspection) -> Iterator[Fault]:
    dead_paths = sorted(find_dead_paths(inspection), key=lambda dead: dead.mention.line)
    yield from (_fault(dead, inspection) for dead in dead_paths if _misleads(dead, inspection.memory))


def _misleads(dead: DeadPath, memory: Memory) -> bool:
    """Whether the mention would mislead an agent.

    A file that was moved is worth pointing to, even from a report on the past.
    """
    mention = dead.mention
    if not dead.deletion:
        return mention.reference.kind is Target.LINK or not mention.is_warned_against
    if dead.moved_to and not dead.is_archived:
        return True
    return not (
        mention.is_warned_against
        or (
            _OFTEN_LOCAL.search(dead.deletion.path)
            and _is_written_after(memory, mention.entry, dead.deletion)
        )
        or tells_history(memory, mention, dead.deletion.path, dead.deletion.day)
    )


def _is_written_after(memory: Memory, entry: Entry, deletion: Deletion) -> bool:
    written = memory.written(entry)
    if not deletion.commit or written != deletion.day:
        return written > deletion.day
    origin = memory.history.origins.get(entry.id)
    return not (origin and origin.commit) or contains(memory.repository, origin.commit, deletion.commit)


def _fault(dead: DeadPath, inspection: Inspection) -> Fault:
    entry, (_, _, kind, name, _), deletion = dead.mention.entry, dead.mention.reference, dead.deletion
    is_certain = bool(deletion) and (dead.is_exact or "/" in name)
    message, replacement = dead.message, _likely_replacement(dead, inspection)
    if replacement:
        message, dead = f"{message} `{replacement}` may be meant.", dead._replace(moved_to=replacement)
    patch = _patch(dead, inspection, is_sure=is_certain and not replacement)
    return Fault(
        entry.path,
        dead.mention.line,
        message,
        _remedy(dead, patch),
        deletion.path if deletion and kind is not Target.PATTERN else name,
        entry,
        lost_file=deletion.path if deletion else None,
        unsure=not is_certain,
        once_a_file=not (patch and patch.is_sure),  # A repair goes by its own finding.
        patch=patch,
        proof=CodeLine.of(deletion.path, 1, message, deletion.day, deletion.commit) if deletion else None,
        gone=name if is_certain and not dead.moved_to else "",
    )


def _likely_replacement(dead: DeadPath, inspection: Inspection) -> str | None:
    """A file near a deleted one that may have taken its place, though git sees no rename."""
    if not dead.deletion or dead.moved_to or dead.mention.reference.kind is Target.PATTERN:
        return None
    return find_near_miss(inspection.tree, [dead.deletion.path])


def _remedy(dead: DeadPath, patch: Patch | None) -> str:
    if dead.is_archived:
        return "Remove the entry or, if the archived file is still meant, point to that."
    if dead.moved_to and patch and patch.is_sure:
        return "Point to the new path: `memgit check --fix` does it."
    if dead.moved_to:
        return "Point to that path."
    if dead.deletion:
        return "Update or remove the entry, or say in it that the file is gone."
    return "Correct the path, or add the file to git."


def _patch(dead: DeadPath, inspection: Inspection, *, is_sure: bool) -> Patch | None:
    """The patch that writes the new path, or that takes a deleted file out of a drawing."""
    _, markdown, (start, end, kind, *_) = dead.mention
    if dead.moved_to and not dead.is_archived and (name := _new_name(dead, dead.moved_to, inspection)):
        return Patch(start, end, name, is_sure)
    if kind is Target.DRAWN and dead.deletion and not dead.moved_to:
        opening = markdown.rfind("\n", 0, start)
        nested = re.match(rf".*(?:\n[^\w.`\n]{{{start - opening},}}.*)*", markdown[start:])
        return Patch(opening, start + nested.end(), "", is_sure=False) if nested and opening > 0 else None
    return None


def _new_name(dead: DeadPath, moved_to: str, inspection: Inspection) -> str | None:
    """The new path, written from where the old one was. None if it cannot stand in the text as it is."""
    entry, markdown, (start, end, kind, old, _) = dead.mention
    base = _written_from(dead, inspection.project_folder(entry))
    if kind is Target.WIKILINK:
        path = posixpath.basename(moved_to).removesuffix("" if old.endswith(".md") else ".md")
    elif kind is Target.MEMORY:
        path = moved_to.partition("/memories/")[2].removesuffix("" if old.endswith(".md") else ".md")
    elif kind is Target.LINK:
        beside = posixpath.dirname(entry.path)
        is_from_its_file = not (dead.deletion or old.startswith("/")) or old.startswith("../")
        path = posixpath.relpath(f"/{moved_to}", f"/{beside if is_from_its_file else base}")
        path = "".join(quote(letter) if letter.isascii() else letter for letter in path)
    else:
        path = moved_to.removeprefix("" if old.startswith("../") else base)
    stands_apart = kind is Target.WIKILINK or markdown[start - 1 : start] == markdown[end : end + 1] == "`"
    # A route's folder, such as `[id]/`, is no link.
    signs = set(path if kind is Target.WIKILINK else re.sub(r"\[\w+\]/", "", path))
    is_unfit = signs.difference(old) & set("`|[]<>*") or (" " in path and not stands_apart)
    if is_unfit or not (path and path.isprintable()):
        return None
    opening = next((mark for mark in ("./", "/") if old.startswith(mark) and not path.startswith("../")), "")
    path = opening + path + "/" * old.endswith("/")
    return _own_part(path, old, markdown[start:end]) if kind in (Target.DRAWN, Target.LISTED) else path


def _written_from(dead: DeadPath, folder: str) -> str:
    """The folder from which the old path was written, with its slash."""
    old = posixpath.normpath(dead.mention.reference.name).lstrip("/")
    if not dead.deletion:
        return f"{folder}/" if folder else ""
    if dead.mention.reference.kind is Target.PATTERN:
        return dead.deletion.path.partition(re.split(r"[*{]", old)[0])[0]
    return dead.deletion.path.removesuffix(old)


def _own_part(path: str, old: str, written: str) -> str | None:
    """What takes the place of `written`, if the rest of the old path still holds."""
    before, _, after = old.rpartition(written)
    is_in_place = path.startswith(before) and path.endswith(after)
    part = path[len(before) : len(path) - len(after)]
    return part if is_in_place and part.count("/") == written.count("/") else None
