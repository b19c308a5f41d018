"""`expire`: archive finished tasks, and operational entries that nobody has touched for long."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from memgit import lexicon
from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.removal import may_remove, removal
from memgit.language.reading import Reading, is_done_heading, is_finished, is_under_done_heading
from memgit.language.staleness import is_only_a_goal, is_put_off, is_scheduled_later, is_task_or_status
from memgit.lazy import regex
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind, is_checklist_heading, is_status_heading, is_task, is_to_do_heading

# From this many in one section on, they are one decision for the reviewer.
_GROUP = 4
_LARGEST_GROUP = 30
_POINTS_SOMEWHERE = regex(r"://|\]\(|`|\w/\w[\w/.-]*\.\w")
_FINISHED, _REPORTED, _UNTOUCHED = 0.88, 0.9, 0.7


def propose(inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
    finished, untouched, taken = [], [], set[Entry]()
    for entry in inputs.current_facts():
        if entry.parent in taken:
            taken.add(entry)
        elif entry.kind == Kind.OPERATIONAL and (block := _removable_block(inputs, draft, entry)):
            if _is_long_finished(inputs, block):
                finished.append(entry)
            elif report := _if_reported_done(inputs, block):
                yield report
            elif _is_abandoned(inputs, block):
                untouched.append(entry)
            else:
                continue
            taken.add(entry)
    yield from _grouped(inputs, finished, "Finished by", _FINISHED)
    yield from _grouped(inputs, untouched, "Not known to be finished, but untouched since", _UNTOUCHED)


def _removable_block(inputs: DreamInput, draft: DraftPlan, entry: Entry) -> list[Entry]:
    """The entry and all that is nested in it, or nothing if any of that must stay."""
    block = (
        inputs.memory.documents[entry.path].between(entry.line, entry.block_end)
        if entry.has_children
        else [entry]
    )
    if any(map(is_checklist_heading, entry.context)) or (entry.parent and is_task(entry.parent.text)):
        return []  # A step shows how far its task has come, and goes with that.
    return block if all(may_remove(inputs, draft, "expire", part) for part in block) else []


def _is_long_finished(inputs: DreamInput, block: list[Entry]) -> bool:
    entry = block[0]
    if entry.shape not in (Shape.ITEM, Shape.ROW) or not is_finished(entry) or not _was_a_task(entry):
        return False
    if _is_a_record(entry):
        return False
    has_open_step = any(is_task(part.text) and not is_finished(part) for part in block)
    # What a task left behind, such as an address, is still of use.
    has_results = any(_POINTS_SOMEWHERE.search(part.text) for part in block[1:])
    is_old = min(map(inputs.age, block)) > inputs.config.days.expire_finished
    return is_old and not (has_open_step or has_results) and _is_in_a_task_list(inputs, entry)


def _is_a_record(entry: Entry) -> bool:
    """Whether a ticked task outside a task file may be the only note that something was done or enabled."""
    if entry.file_kind == Kind.OPERATIONAL:
        return False
    is_on_record = is_under_done_heading(entry) or any(map(lexicon.ACHIEVEMENTS.occurs_in, entry.context))
    return is_on_record or lexicon.SWITCHING_ON.occurs_in(Reading(entry).body)


def _is_in_a_task_list(inputs: DreamInput, entry: Entry) -> bool:
    """Whether it is in a list of tasks, and not in a plan or a report whose ticks show its progress."""
    is_kept_up = entry.file_kind == Kind.OPERATIONAL or inputs.memory.layout.is_always_loaded(entry.path)
    return is_kept_up or any(is_to_do_heading(title) or is_status_heading(title) for title in entry.context)


def _if_reported_done(inputs: DreamInput, block: list[Entry]) -> Change | None:
    """The change that expires the task if a later entry reports it done, or else None."""
    found = inputs.relations.replacement(block[0])
    if not found or found.value or any(is_task(part.text) for part in block[1:]):
        return None
    day = inputs.day(found.newer)
    change = removal(inputs.memory, "expire", block[:1], f"Reported done on {day}.", _REPORTED)
    return replace(change, evidence=(Evidence.of(found.newer), *change.evidence), evidence_day=day)


def _is_abandoned(inputs: DreamInput, block: list[Entry]) -> bool:
    """Whether it is unfinished work or a status that nobody has touched, cited or logged for too long."""
    entry, days = block[0], inputs.config.days.expire_untouched
    last_cited = inputs.memory.record(entry.id).last
    if min(map(inputs.age, block)) < days or (last_cited and (inputs.today - last_cited).days < days):
        return False
    if is_finished(entry) or is_under_done_heading(entry) or re.search(r"[:：][*_]*$", entry.text):
        return False
    is_ahead = any(is_scheduled_later(part, inputs.day(part), inputs.today) for part in block)
    if is_ahead or is_put_off(entry) or is_only_a_goal(entry) or not is_task_or_status(entry):
        return False
    mention = inputs.relations.last_mention(entry)
    return not mention or inputs.age(mention) >= days


def _was_a_task(entry: Entry) -> bool:
    """Whether a finished entry was a task. In a status or among goals, a tick means something else."""
    about = re.sub(r"[-_/.]", " ", " ".join((posixpath.basename(entry.path), *entry.context)))
    if Reading(entry).is_history or lexicon.GOALS.occurs_in(about):
        return False
    if is_task(entry.text) or any(map(is_to_do_heading, entry.context)):
        return True
    # Under any other heading, `Completed: two rounds` is a detail of that heading's matter.
    is_listed = all(is_status_heading(title) or is_done_heading(title) for title in entry.context[1:])
    return is_listed and bool(re.search(r"(?i)task|to ?do|backlog", about))


def _grouped(inputs: DreamInput, entries: list[Entry], state: str, confidence: float) -> Iterator[Change]:
    """Changes that expire `entries`. Many in one section make one change."""
    sections = defaultdict(list)
    for entry in entries:
        # One with a secret goes alone, so that the verifier stops only that one.
        sections[entry.path, entry.headings, inputs.holds_secret(entry) and entry.line].append(entry)
    for members in sections.values():
        size = _LARGEST_GROUP if len(members) >= _GROUP else 1
        for group in (members[start : start + size] for start in range(0, len(members), size)):
            yield removal(
                inputs.memory, "expire", group, f"{state} {max(map(inputs.day, group))}.", confidence
            )
