"""The archive: each removed block in a markdown file of its own, with where it came from."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from memgit.memory.layout import ARCHIVE, Scope
from memgit.memory.snapshot import Snapshot
from memgit.memory.text import TextFile, dump_yaml, load_yaml, warn_skipped

FORMAT = 1


@dataclass(frozen=True)
class Archived:
    """A block that a dream removed, with all that is needed to put it back in its place."""

    file: str
    """Its path in the archive."""
    change: str
    """The id of the change that removed it."""
    op: str
    day: date
    reason: str
    path: str
    """The file that it stood in."""
    ids: tuple[str, ...]
    headings: tuple[str, ...]
    """The headings above it, as markdown, outermost first."""
    follows: str | None
    """The id of the entry above it in its section."""
    replaced_by: str | None
    """The markdown that took its place."""
    markdown: str
    is_part: bool = False
    """Whether it is no whole entry, but a heading, a line of frontmatter or a line of a longer entry."""
    subjects: tuple[str, ...] = ()
    """What a refusal of its change applies to, if the block holds no entry."""
    precedes: str | None = None
    """The id of the entry below it in its section."""
    under: tuple[str, ...] = ()
    """The first lines of its parents, or its table's header."""
    line: int = 0
    """Where it began, not counting frontmatter."""
    is_unique: bool = False
    """Whether nothing else in the file read like `replaced_by`."""
    encoding: str = ""
    """The encoding of its file, if `saved` is given."""
    saved: bytes = b""
    """Its lines as they were saved, if they were in a code page, which `markdown` may have misread."""
    delimiter: str = ""
    """The line that separated it from its neighbours, if it stood between two such lines."""

    def as_bytes(self) -> bytes:
        details = {
            "format": FORMAT,
            "change": self.change,
            "op": self.op,
            "day": self.day,
            "reason": self.reason,
            "path": self.path,
            "ids": list(self.ids),
            "headings": list(self.headings),
            "follows": self.follows,
            "replaced_by": self.replaced_by,
            "part": self.is_part,
            "subjects": list(self.subjects),
            "precedes": self.precedes,
            "under": list(self.under),
            "line": self.line,
            "unique": self.is_unique,
            "encoding": self.encoding,
            "saved": base64.b64encode(self.saved).decode(),
            "delimiter": self.delimiter,
        }
        return f"---\n{dump_yaml({k: v for k, v in details.items() if v})}---\n{self.markdown}\n".encode()

    def as_json(self) -> dict[str, object]:
        return {
            "file": self.file,
            "change": self.change,
            "op": self.op,
            "day": self.day,
            "reason": self.reason,
            "path": self.path,
            "ids": self.ids,
            "headings": self.headings,
            "follows": self.follows,
            "replaced_by": self.replaced_by,
            "markdown": self.markdown,
        }


def archive_files(snapshot: Snapshot) -> list[str]:
    return sorted(path for path in snapshot.list(Scope(deep=(ARCHIVE,))) if path.endswith(".md"))


def read_archive(snapshot: Snapshot, files: Iterable[str] | None = None) -> list[Archived]:
    """Return all of the archive, or only these `files` of it, oldest first."""
    items = []
    for file, data in snapshot.read(archive_files(snapshot) if files is None else sorted(files)).items():
        try:
            items.append(parse_archived(file, data))
        except (ValueError, LookupError, TypeError):
            warn_skipped(
                file, "its frontmatter is not one that this memgit knows. Copy its text back by hand"
            )
    return items


def parse_archived(file: str, data: bytes) -> Archived:
    """Return the block in an archive file. Raise ValueError, LookupError or TypeError if it is malformed."""
    lines = TextFile(data).lines
    end = lines.index("---", 1)
    details = load_yaml("\n".join(lines[1:end]))
    if not isinstance(details, dict) or details["format"] != FORMAT:
        raise ValueError
    return Archived(
        file=file,
        change=str(details["change"]),
        op=str(details["op"]),
        day=date.fromisoformat(str(details["day"])),
        reason=str(details.get("reason", "")),
        path=str(details["path"]),
        ids=tuple(map(str, details.get("ids", ()))),
        headings=tuple(map(str, details.get("headings", ()))),
        follows=details.get("follows"),
        replaced_by=details.get("replaced_by"),
        markdown="\n".join(lines[end + 1 :]),
        is_part=bool(details.get("part")),
        subjects=tuple(map(str, details.get("subjects", ()))),
        precedes=details.get("precedes"),
        under=tuple(map(str, details.get("under", ()))),
        line=int(details.get("line", 0)),
        is_unique=bool(details.get("unique")),
        encoding=str(details.get("encoding", "")),
        saved=base64.b64decode(details.get("saved", "")),
        delimiter=str(details.get("delimiter", "")),
    )
