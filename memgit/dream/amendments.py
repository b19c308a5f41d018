"""A change as the owner amends it in review: in other words, or in another place."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from memgit.dream.change import Change
from memgit.dream.plan import Plan
from memgit.dream.promote import with_links_from
from memgit.dream.promotion import style
from memgit.dream.promotion import style as topic_files
from memgit.dream.promotion.phrasing import Phrase
from memgit.dream.promotion.placement import index_of, index_paths
from memgit.errors import InputError
from memgit.lazy import regex
from memgit.memory.budget import is_claude_index
from memgit.memory.document import Document, Frontmatter
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Heading, Shape
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind

_HEADING_OR_FIELD = regex(r"\s*(?:#+|description:) ")


def can_reword(change: Change) -> bool:
    return bool(change.after) and change.op != "demote"


def reworded(change: Change, text: str) -> Change:
    """`change`, writing `text` instead. A line without a bullet or `#` gets that of the line it replaces."""
    if not (change.after and can_reword(change)):
        raise InputError(f"Change {change.id} writes no new text, so it cannot be reworded.")
    old, typed = change.after.split("\n"), text.rstrip().splitlines()
    if not normalise(text):
        raise InputError(f"The new text of change {change.id} has no words. To drop the change, refuse it.")
    new = [_marked_like(old[min(number, len(old) - 1)], line) for number, line in enumerate(typed)]
    after = "\n".join(new)
    if len(new) == len(old):
        pairs = dict(zip(old, new, strict=True))
        splices = [replace(s, lines=tuple(pairs.get(line, line) for line in s.lines)) for s in change.splices]
    elif any(change.after in "\n".join(splice.lines) for splice in change.splices):
        splices = [_substituted(splice, change.after, after) for splice in change.splices]
    else:
        raise InputError(f"Change {change.id} writes in several places. Give {len(old)} lines, as it has.")
    for was, now in _summaries(change, after):
        splices = [_resummarised(splice, was, now, change.path) for splice in splices]
    return replace(change, after=after, splices=tuple(splices), reason=f"{change.reason} Reworded in review.")


def _marked_like(old: str, new: str) -> str:
    if not new.strip() or bullet_of(new) or _HEADING_OR_FIELD.match(new):
        return new
    opening = _HEADING_OR_FIELD.match(old)
    return (opening[0] if opening else bullet_of(old)) + new


def _substituted(splice: Splice, old: str, new: str) -> Splice:
    text = "\n".join(splice.lines)
    return replace(splice, lines=tuple(text.replace(old, new).split("\n"))) if old in text else splice


def _summaries(change: Change, after: str) -> Iterator[tuple[str, str]]:
    """The old and new description and name of a new topic file, where they were taken from its text."""
    openings = [line for splice in change.splices for text in splice.openings for line in text.split("\n")]
    frontmatter, first = Frontmatter.find(openings), after.split("\n")[0]
    text = first.removeprefix(bullet_of(first))
    for name, summarise in (("description", topic_files.hook), ("name", topic_files.topic_title)):
        old = frontmatter.field(name).replace('\\"', '"')
        if old and normalise(old) in normalise(change.after or ""):
            yield old, summarise(Phrase(text, text))


def _resummarised(splice: Splice, old: str, new: str, topic_file: str) -> Splice:
    """In the topic file's frontmatter, or in the index's link to it."""
    if splice.path != topic_file:
        links = (line.replace(f"[{old}]", f"[{new}]") for line in splice.lines)
        return replace(
            splice, lines=tuple(s.removesuffix(old) + new if s.endswith(old) else s for s in links)
        )
    was, now = (json.dumps(text, ensure_ascii=False) for text in (old, new))
    return replace(splice, openings=tuple(opening.replace(was, now) for opening in splice.openings))


def can_move(change: Change) -> bool:
    return change.op == "promote"


def moved(plan: Plan, change: Change, place: str) -> Change:
    """`place` is `FILE` or `FILE#HEADING`. A file or heading that does not exist is made."""
    if not (change.after and can_move(change)):
        raise InputError(f"Change {change.id} is no promotion. It edits an entry where that stands.")
    file, _, heading = (part.strip() for part in place.partition("#"))
    path, title = posixpath.normpath(file or change.path), heading.lstrip("# ")
    if not (path.lower().endswith(".md") and place.isprintable()):
        raise InputError(f"{place!r} is no place in a markdown file. Give one like MEMORY.md#Deploys.")
    document = plan.memory.document_or_new(path)
    text = _as_items(change.after, style.usual_bullet(document))
    if document.delimiter:
        splices = [Splice.delimited(document, style.last_line(document), text.removeprefix(bullet_of(text)))]
    elif document.text.strip():
        splices = [_in_file(document, title, text)]
    else:
        splices = _in_new_file(plan, path, title, text)
    splices[0] = with_links_from(change.path, splices[0])
    return replace(
        change,
        path=path,
        after=splices[0].text,
        splices=tuple(splices),
        # Only what the owner takes by name may edit an instruction file.
        suggested=change.suggested or document.kind == Kind.INSTRUCTION,
    )


def _as_items(markdown: str, bullet: str) -> str:
    """Each line that is not nested becomes an item with `bullet`."""
    lines = filter(str.strip, markdown.split("\n"))
    return "\n".join(s if s[0].isspace() else f"{bullet} {s.removeprefix(bullet_of(s))}" for s in lines)


def _in_file(document: Document, title: str, text: str) -> Splice:
    """With no title, a file that has sections gets it under a heading for notes, not under its last one."""
    has_sections = len(document.headings) > 1 or any(heading.level > 1 for heading in document.headings)
    if not (title or has_sections):
        return _after_section(document, style.last_line(document), text)
    title = title or style.title_for(None, document.text)
    if heading := next((h for h in document.headings if normalise(h.title) == normalise(title)), None):
        return _after_section(document, _last_line_under(document, heading), text)
    return Splice.after(document.path, style.last_line(document), text, (f"\n## {title}\n",))


def _last_line_under(document: Document, heading: Heading) -> int:
    """The last that is not blank, before any subsection."""
    end = next((h.line - 1 for h in document.headings if h.line > heading.line), len(document.lines))
    return next(line for line in range(end, 0, -1) if document.lines[line - 1].strip())


def _after_section(document: Document, line: int, text: str) -> Splice:
    """It goes on with a list that ends there, since another bullet would start a new one."""
    last = next((entry for entry in document.between(line, line) if entry.shape == Shape.ITEM), None)
    if not last:
        return Splice.after(document.path, line, f"\n{text}")
    while last.parent and last.parent.shape == Shape.ITEM:
        last = last.parent
    bullet = bullet_of(document.lines[last.line - 1]).strip()
    return Splice.after(document.path, line, _as_items(text, bullet) if len(bullet) == 1 else text)


def _in_new_file(plan: Plan, path: str, title: str, text: str) -> list[Splice]:
    """The text, then a link from the index if the agent or memgit would not find the file without one."""
    memory = plan.memory
    index = memory.document_or_new(index_of(path, index_paths(memory)))
    name = re.sub("[-_]", " ", posixpath.basename(path)[:-3]).capitalize()
    first = text.split("\n")[0].removeprefix(bullet_of(text))
    hook = topic_files.hook(Phrase(first, first))
    is_claudes = is_claude_index(index, memory.documents)
    others = [document for document in memory.documents.values() if document.is_topic_file]
    opening = topic_files.frontmatter(name, hook, "project", others) if is_claudes else f"# {name}\n"
    splices = [Splice.after(path, 0, text, (opening, f"## {title}\n") if title else (opening,))]
    if path != index.path and (is_claudes or not memory.layout.kind_of(path)):
        splices.append(topic_files.index_line(index, name, path, hook))
    return splices
