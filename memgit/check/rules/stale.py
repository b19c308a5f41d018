"""`stale`: a task, a status or a changeable value that nobody has confirmed in a long while."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date

from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.judge.rules.relations import Relations
from memgit.language.genre import is_fact_list, states_nothing
from memgit.language.reading import Reading, is_finished, is_under_done_heading
from memgit.language.staleness import (
    changeable_value,
    is_only_a_goal,
    is_put_off,
    is_scheduled_later,
    is_task_or_status,
)
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Heading
from memgit.memory.kinds import Kind, is_checklist_heading, is_status_heading, is_task
from memgit.memory.memory import Memory
from memgit.messages import counted

_MAX_SIFTED = 200
_MAX_NAMED = 2
"""A section with more stale entries gets one finding for them all."""
_MAX_LOOSE_TASKS = 10
"""A note with more open tasks is a plan, to be worked through in its own time."""


def find(inspection: Inspection) -> Iterator[Fault]:
    memory, days = inspection.memory, inspection.memory.config.days
    for kind, allowed in ((Kind.OPERATIONAL, days.stale_operational), (Kind.STABLE, days.stale_stable)):
        cutoff = date.fromordinal(max(1, memory.today.toordinal() - allowed))
        old = [e for e in inspection.statements if e.kind == kind and memory.last_confirmed(e) <= cutoff]
        kinds = {entry: what for entry in old if (what := _perishable_kind(entry, inspection))}
        restated = _restated(memory, kinds, cutoff) if kinds else set()
        sections: dict[tuple[str, tuple[Heading, ...]], list[Entry]] = defaultdict(list)
        for entry in kinds:
            if entry not in restated and not inspection.ignores("stale", entry.path, entry.line):
                sections[entry.path, entry.headings].append(entry)
        for entries in sections.values():
            if len(entries) > _MAX_NAMED:
                yield _fault(entries[0], kinds[entries[0]], memory, entries[1:])
            else:
                yield from (_fault(entry, kinds[entry], memory) for entry in entries)


def _perishable_kind(entry: Entry, inspection: Inspection) -> str | None:
    """What the entry states that can go stale, such as "task" or "status". None if nothing."""
    if inspection.memory.record(entry.id).pinned:
        return None
    if entry.kind == Kind.STABLE:
        return changeable_value(entry) if inspection.is_fact(entry) else None
    return (
        _open_task_or_status(entry, inspection.memory) if _is_current_work(entry, inspection.memory) else None
    )


def _is_current_work(entry: Entry, memory: Memory) -> bool:
    """Whether an agent takes it for current work. The "next steps" of a document were advice for its day."""
    document = memory.documents[entry.path]
    if not is_fact_list(document) or is_only_a_goal(entry):
        return False
    if document.kind == Kind.OPERATIONAL or memory.layout.is_always_loaded(entry.path):
        return True
    return any(map(is_status_heading, entry.context)) or not _is_a_plan(document)


def _is_a_plan(document: Document) -> bool:
    return sum(entry.text.startswith("[ ]") for entry in document.entries) > _MAX_LOOSE_TASKS


def _fault(entry: Entry, what: str, memory: Memory, others: Collection[Entry] = ()) -> Fault:
    since = memory.last_confirmed(entry)
    age = counted((memory.today - since).days, "day")
    message = f"{quoted(memory, entry)} is a {what} from {since}, unconfirmed for {age}."
    if not others:
        return Fault.of(
            entry, message, f"Update or remove it. If it still holds: `memgit confirm {entry.id}`."
        )
    message += f" {len(others)} more in its section are stale too, up to line {max(e.line for e in others)}."
    remedy = f"Update or remove them. Confirm each that still holds, as in `memgit confirm {entry.id}`."
    return Fault.of(entry, message, remedy)


def _restated(memory: Memory, entries: Collection[Entry], cutoff: date) -> set[Entry]:
    """Those of `entries` that a log since `cutoff` repeats."""
    wanted = {tuple(re.findall(r"\w{5,}", entry.text.casefold())) for entry in entries}
    logs = (d for path, d in memory.documents.items() if d.kind == Kind.LOG and memory.log_day(path) > cutoff)
    logged = [line for log in logs if _may_repeat(log, wanted) for line in log.entries]
    wordings = set(map(_wording, entries))
    alike = (line for line in logged if memory.cached_for(line, _wording) in wordings)
    relations = Relations(entries, memory.written)
    return {entry for line in alike for entry in relations.duplicates(line)}


def _may_repeat(log: Document, wanted: Collection[tuple[str, ...]]) -> bool:
    """Whether the log has all the words of one of `wanted`. That spares parsing most logs."""
    has = log.text.casefold().__contains__
    return len(wanted) > _MAX_SIFTED or any(all(map(has, words)) for words in wanted)


def _wording(entry: Entry) -> str:
    return " ".join(Reading(entry).wording)


def _open_task_or_status(entry: Entry, memory: Memory) -> str | None:
    """Either "task" or "status". None for what is over, not due yet, a standing rule or a task's detail."""
    is_detail = entry.parent and is_task(entry.parent.text) and not is_task(entry.text)
    if is_detail or states_nothing(entry) or _is_over(entry) or any(map(is_checklist_heading, entry.context)):
        return None
    if is_put_off(entry) or is_scheduled_later(entry, memory.written(entry), memory.today):
        return None
    return "task" if is_task(entry.text) else "status" if is_task_or_status(entry) else None


def _is_over(entry: Entry) -> bool:
    if entry.text.startswith("[ ]"):
        return False
    under_finished = entry.parent is not None and _is_over(entry.parent)
    return is_finished(entry) or is_under_done_heading(entry) or under_finished
