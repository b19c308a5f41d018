"""`demote`: move the least used parts of an over-budget index to topic files, leaving a link."""

import posixpath
import re
from collections.abc import Iterator
from itertools import count, groupby
from typing import NamedTuple

from memgit import lexicon
from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.promotion import style
from memgit.dream.promotion.placement import topic_folder
from memgit.language.dates import find_dates
from memgit.language.genre import is_standing_rule
from memgit.language.secrets import holds_secret
from memgit.lazy import regex
from memgit.memory.budget import Usage, is_claude_index
from memgit.memory.document import Document
from memgit.memory.edits import Splice, apply_splices
from memgit.memory.entry import Entry, Heading, extent
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index

_CONFIDENCE = 0.94
# Below the limit, so that the next few notes do not bring the file straight back over it.
_TARGET_SHARE = 0.95
_LEAST_ENTRIES = 3
_RECENT_DAYS = 30
_LONGEST_RUN = 25
_STRESS = regex(r"[!！](?:\W|$)|[⚠🚨❗⛔🚫]")
_RELATIVE_LINK = regex(r"\]\((?![a-z]+:|[#/])")


class _Part(NamedTuple):
    title: str
    headings: tuple[Heading, ...]
    line: int
    end_line: int
    entries: list[Entry]


def propose(inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
    for document in inputs.memory.documents.values():
        if is_index(document.path) and document.kind == Kind.STABLE:
            yield from _demotions(inputs, draft, document)


def _demotions(inputs: DreamInput, draft: DraftPlan, index: Document) -> Iterator[Change]:
    """Changes that move parts out of `index`, the least used first, until it fits its budget."""
    splices = [*draft.splices.get(index.path, ())]
    usage = first_usage = _usage_after(inputs, index, splices)
    if not (first_usage and first_usage.is_over and first_usage.is_sure):
        return
    taken = {path.lower() for path in (*draft.splices, *inputs.memory.versions)}
    parts = [part for part in _parts(index) if _may_move(inputs, draft, index, part)]
    changes = []
    for part in sorted(parts, key=lambda part: _worth(inputs, part)):
        if not usage or usage.used <= _TARGET_SHARE * usage.allowed:
            break
        change = _moving(inputs, index, part, _topic_path(inputs, index, part.title, taken), first_usage)
        if len(change.after or "") < len(change.before or ""):
            taken.add(change.splices[1].path.lower())
            splices.append(change.splices[0])
            usage = _usage_after(inputs, index, splices)
            changes.append(change)
    # While the file stays too long, moving what is not loaded anyway gains nothing.
    cut = first_usage.first_dropped_line if usage and usage.is_over else None
    yield from (change for change in changes if not cut or change.splices[0].line < cut)


def _usage_after(inputs: DreamInput, index: Document, splices: list[Splice]) -> Usage | None:
    return inputs.memory.usage(Document(index.path, apply_splices(index.file.data, splices).data))


def _parts(index: Document) -> Iterator[_Part]:
    """The parts that could move: each top section, or runs of entries where one is too large or untitled."""
    levels = [heading.level for heading in index.headings]
    top = min((level for level in levels if level > 1 or levels.count(1) > 1), default=0)
    whole: set[Entry] = set()
    for heading, end_line in (section for section in index.sections if section.heading.level == top):
        entries = index.between(heading.line, end_line)
        if entries and len(entries) * 2 < len(index.entries):
            whole.update(entries)
            below = (n for n in range(heading.line + 1, end_line + 1) if index.lines[n - 1].strip(" =-"))
            end = extent(index.lines, entries[-1])[1]
            yield _Part(heading.title, (heading,), next(below), end, entries)
    loose = [entry for entry in index.entries if entry not in whole and not entry.parent and not entry.header]
    for (trail, is_rule), neighbours in groupby(loose, lambda e: (e.headings, _is_guidance(e))):
        members = [] if is_rule else list(neighbours)
        named = tuple(heading for heading in trail if heading.level > 1)
        for start in range(0, len(members), _LONGEST_RUN):
            run = members[start : start + _LONGEST_RUN]
            entries = index.between(run[0].line, run[-1].block_end)
            span = (extent(index.lines, run[0])[0], extent(index.lines, run[-1])[1])
            yield _Part(named[-1].title if named else "More notes", named, *span, entries)


def _is_guidance(entry: Entry) -> bool:
    """Whether the entry is a rule or warning, which works only while loaded: nobody searches for it."""
    is_stressed = _STRESS.search(entry.text) or any(map(lexicon.VITAL.occurs_in, entry.subject))
    return bool(is_stressed) or is_standing_rule(entry) or "(feedback" in entry.text


def _may_move(inputs: DreamInput, draft: DraftPlan, index: Document, part: _Part) -> bool:
    ids = [entry.id for entry in part.entries]
    if len(ids) < _LEAST_ENTRIES or inputs.refusals.forbid("demote", ids):
        return False
    if any(_is_guidance(entry) or entry.kind == Kind.OPERATIONAL for entry in part.entries):
        return False
    if any((inputs.today - found.date).days < _RECENT_DAYS for found in find_dates(part.title, inputs.today)):
        return False
    if any(inputs.memory.record(entry_id).pinned for entry_id in ids):
        return False
    span = (part.line, part.end_line)
    if holds_secret(index, *span) or draft.collides(Splice(index.path, *span)):
        return False
    # Links that are relative to the index would break in another folder.
    changes_folder = topic_folder(inputs.memory, index) != posixpath.dirname(index.path)
    return not (changes_folder and _RELATIVE_LINK.search(index.markdown(*span)))


def _worth(inputs: DreamInput, part: _Part) -> tuple[object, ...]:
    """A sort key, least worth loading first: uncited, then dated, then old, then low in the file."""
    citations = sum(inputs.memory.record(entry.id).citations for entry in part.entries)
    is_dated = bool(find_dates(part.title, inputs.today))
    return citations / len(part.entries), not is_dated, max(map(inputs.day, part.entries)), -part.line


def _topic_path(inputs: DreamInput, index: Document, title: str, taken: set[str]) -> str:
    words = re.findall(r"[^\W\d_]+", re.sub(r"\(.*?\)", "", title).lower())
    stem = posixpath.join(topic_folder(inputs.memory, index), "-".join(words[:5])[:50] or "notes")
    # The suffix also keeps a name such as `tasks` or `agents` from changing the file's kind.
    names = (f"{stem}-notes{f'-{n}' * (n > 1)}.md" for n in count(1))
    return next(name for name in names if name.lower() not in taken)


def _moving(inputs: DreamInput, index: Document, part: _Part, path: str, usage: Usage) -> Change:
    """The change that moves `part` to the new file `path` and leaves a link."""
    markdown = index.markdown(part.line, part.end_line)
    label = re.sub(r"[\[\]]", "", part.title)
    titles = [found[1] for entry in part.entries if (found := re.match(r"\[([^\]]{2,})\]\(", entry.text))]
    hook = ", ".join(titles)[:120] or f"{len(part.entries)} entries"
    link = f"- [{label}]({style.link_target(index, path)}) - {hook}"
    opening = [f"{heading.markdown}\n" for heading in part.headings]
    if is_claude_index(index, inputs.memory.documents):
        opening.insert(0, style.frontmatter("Notes", f"{label}: {hook}", "reference", others=()))
    return Change(
        op="demote",
        path=index.path,
        before=markdown,
        after=link,
        reason=f"{index.path} has {usage.used:,} {usage.unit}, and agents load only {usage.allowed:,}. "
        f"This part is among the least used, and moves to {path}.",
        evidence=(Evidence(index.path, part.line),),
        subjects=tuple(entry.id for entry in part.entries),
        splices=(
            Splice(index.path, part.line, part.end_line, (link,)),
            Splice.after(path, 0, markdown, tuple(opening)),
        ),
        confidence=_CONFIDENCE,
    )
