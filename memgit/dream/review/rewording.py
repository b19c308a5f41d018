"""A change in the owner's own words."""

import json
from collections.abc import Iterator
from dataclasses import replace

from memgit.dream.change import Change
from memgit.dream.promotion import topic_files
from memgit.dream.promotion.phrasing import Phrase
from memgit.errors import InputError
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.frontmatter import Frontmatter
from memgit.memory.identity import normalise
from memgit.patterns import regex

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
