"""`supersede`: replace a fact that a newer one contradicts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memgit.dream.change import Change, Evidence
from memgit.dream.merge import keeping_order
from memgit.dream.night import Night
from memgit.judge.rules.announcements import Switch
from memgit.judge.rules.compare import Fact, Ground
from memgit.judge.rules.fields import core_value, values_agree
from memgit.judge.rules.frames import without_denial
from memgit.judge.rules.relations import Replacement
from memgit.judge.rules.vocabulary import pattern
from memgit.language.prose import without_markup
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind

_CONFIDENCE = {
    Ground.SWITCH: 0.95,
    Ground.LABEL: 0.93,
    Ground.FRAME: 0.9,
    Ground.RESET: 0.9,
    Ground.BARE_LABEL: 0.85,
    Ground.REMOVAL: 0.85,
}
# It would keep the old value in memory, and the archive has that already.
_ABOUT_THE_CHANGE = pattern(
    r"""\ \((?:was|previously|formerly|updated|changed|(?:up|down)\ from)\b[^()]*\)$|\ from\ today$
    |,\ (?:was|not|replacing|previously|formerly|instead\ of|(?:up|down)\ from)\ [^,;]+$"""
)


def propose(night: Night) -> Iterator[Change]:
    restated: set[Entry] = set()
    replaced = {entry: found for entry in night.facts() if (found := night.relations.replacement(entry))}
    for entry in sorted(replaced, key=lambda entry: keeping_order(night, entry)):
        if replaced[entry].ground == Ground.DONE or entry.has_children:
            continue
        found = _latest(night, replaced[entry])
        if _is_back(night, entry, found) or not night.may_remove("supersede", entry, night.day(found.newer)):
            continue
        if found.newer in restated or _needs_no_successor(night, entry, found):
            yield _archiving(night, entry, found)
        elif markdown := _updated(night, entry, found):
            restated.add(found.newer)
            splices = (Splice.replacing(entry, markdown),)
            yield replace(_archiving(night, entry, found), after=markdown, splices=splices)


def _latest(night: Night, found: Replacement) -> Replacement:
    """From A to B, and later from B to C, gives C."""
    seen = {found.newer}
    while found.ground != Ground.REMOVAL and (later := night.relations.replacement(found.newer)):
        if later.newer in seen or later.ground == Ground.DONE:
            break
        found = later
        seen.add(later.newer)
    return found


def _is_back(night: Night, entry: Entry, found: Replacement) -> bool:
    """From A to B, and later back to A, leaves A."""
    old, new = night.relations.fact(entry), night.relations.fact(found.newer)
    return old.wording == new.wording or bool(
        old.slot and new.value and values_agree(old.slot.value, new.value)
    )


def _needs_no_successor(night: Night, entry: Entry, found: Replacement) -> bool:
    """There is no new value, curated memory has it already, or it would expire the next night."""
    newer = found.newer
    is_curated = any(other.file_kind != Kind.LOG for other in (newer, *night.relations.duplicates(newer)))
    is_over = entry.kind == Kind.OPERATIONAL and night.age(newer) >= night.config.days.expire_untouched
    return found.ground == Ground.REMOVAL or is_curated or is_over


def _archiving(night: Night, entry: Entry, found: Replacement) -> Change:
    day = night.day(found.newer)
    says = "it was removed" if found.ground == Ground.REMOVAL else "otherwise"
    reason = f"Written on {night.day(entry)}; an entry of {day} says {says}."
    change = night.removal("supersede", [entry], reason, _CONFIDENCE[found.ground])
    return replace(change, evidence=(Evidence.of(found.newer), Evidence.of(entry)), evidence_day=day)


def _updated(night: Night, entry: Entry, found: Replacement) -> str | None:
    """The entry with its new value, in its own style. None if that cannot be done cleanly."""
    old, new = night.relations.fact(entry), night.relations.fact(found.newer)
    markdown = night.memory.markdown(entry)
    if found.ground == Ground.SWITCH and isinstance(new.announcement, Switch):
        return _switched(markdown, old, new, new.announcement)
    if found.ground != Ground.FRAME:
        value = _ABOUT_THE_CHANGE.sub("", new.slot.value) if new.slot else ""
        if value and isinstance(old.announcement, Switch):
            return _reset(markdown, old.announcement, value)
        return _with_value(markdown, old, _as_written(new.entry.text, value)) if value else None
    sentence = re.sub(
        r"\b(?i:now) | now\b", "", _as_written(new.entry.text, without_denial(new.body)), count=1
    )
    initial = sentence[0].upper() if old.body[0].isupper() else sentence[0]
    return bullet_of(markdown) + initial + sentence[1:] + _comments(markdown)


def _switched(markdown: str, old: Fact, new: Fact, switch: Switch) -> str | None:
    # The old value may be only part of a field, as "18" is of `Runtime: Node 18`.
    is_part = old.slot and switch.old and set(core_value(switch.old)) < set(core_value(old.slot.value))
    if old.slot and not is_part:
        return _with_value(markdown, old, _as_written(new.entry.text, switch.new))
    return _swapped(markdown, switch.old, switch.new)


def _reset(markdown: str, switch: Switch, value: str) -> str | None:
    """A line's "from A to B" must not become "from A to C", which never happened."""
    markdown, cuts = re.subn(rf" from `?{re.escape(switch.old)}`?(?= to )", "", markdown)
    return _swapped(markdown, switch.new, value) if cuts or not switch.old else None


def _swapped(markdown: str, old: str, new: str) -> str | None:
    whole = rf"(?<![\w.-]){re.escape(old)}(?![\w-]|\.\w)"
    updated, count = re.subn(whole, lambda _: new, markdown, flags=re.IGNORECASE)
    return updated if old and count == 1 else None


def _with_value(markdown: str, old: Fact, value: str) -> str | None:
    """A remark on the old value, as in "A (cheapest)", goes with it."""
    if not old.field:
        return _swapped(markdown, old.slot.value, without_markup(value)) if old.slot else None
    if old.entry.shape == Shape.ROW:
        start, cell, end = markdown.rpartition(old.entry.cells[1])
        return start + value.replace("|", "\\|") + end if cell else None
    label = re.search(
        rf"{re.escape(old.field.name.split()[-1])}[*_`]*(?:：|:| [-=–—])(?:\*\*(?=\s)|(?<=：)\*\*)?\s*",
        markdown,
    )
    if not label or markdown[: label.end()].count("**") % 2:
        return None
    stop = "." if old.entry.text.endswith(".") else ""
    return markdown[: label.end()] + value + stop + _comments(markdown)


def _as_written(text: str, part: str) -> str:
    """`part`, which has no markup, with the code spans that it has in `text`."""
    for code in dict.fromkeys(re.findall(r"`([^`]+)`", text)):
        part = re.sub(rf"(?<![\w`]){re.escape(code)}(?![\w`])", lambda found: f"`{found[0]}`", part)
    return part


def _comments(markdown: str) -> str:
    """OpenClaw keeps triggers and importance in comments at the end of an entry."""
    return "".join(re.findall(r"\s*<!--.*?-->", markdown))
