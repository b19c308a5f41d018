"""`prune`: archive old facts that were never cited, once it is clear that citations are being counted."""

from collections.abc import Iterator

from memgit.dream.change import Change
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.removal import may_remove, removal
from memgit.language.genre import is_standing_rule
from memgit.memory.archive import archive_files
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.layout import ARCHIVE, is_index
from memgit.memory.memory import Memory

_CONFIDENCE = 0.6
_TRACKED_DAYS = 30
_LEAST_CITATIONS = 20
_ENTRIES_PER_CITATION = 10


def propose(inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
    memory = inputs.memory
    if not has_enough_citations(memory):
        return
    pruned_tonight = sum(
        path.startswith(f"{ARCHIVE}/{inputs.today}-prune-") for path in archive_files(memory.snapshot)
    )
    unused = sorted(
        (entry for entry in inputs.current_facts() if _is_unused(inputs, draft, entry)), key=inputs.day
    )
    since = f"{memory.tally.citations} citations of other entries since {memory.tally.first_cited}"
    for entry in unused[: max(0, inputs.config.dream.prune_limit - pruned_tonight)]:
        reason = f"Written on {inputs.day(entry)} and never cited, against {since}."
        yield removal(inputs.memory, "prune", [entry], reason, _CONFIDENCE)


def has_enough_citations(memory: Memory) -> bool:
    """Whether citations have been counted for long enough that having none means something."""
    first = memory.tally.first_cited
    if not first or (memory.today - first).days < _TRACKED_DAYS:
        return False
    return memory.tally.citations >= max(
        _LEAST_CITATIONS, sum(1 for _ in memory.curated()) / _ENTRIES_PER_CITATION
    )


def _is_unused(inputs: DreamInput, draft: DraftPlan, entry: Entry) -> bool:
    memory, days = inputs.memory, inputs.config.days.prune
    record, document = memory.record(entry.id), memory.documents[entry.path]
    if entry.kind != Kind.STABLE or record.citations or inputs.age(entry) <= days:
        return False
    if record.added and (inputs.today - record.added).days <= days:
        return False
    # What is always loaded is used without being recalled, and a topic file is one memory.
    if memory.layout.is_always_loaded(entry.path) or is_index(entry.path) or document.is_topic_file:
        return False
    is_loose = entry.shape == Shape.ITEM and not (
        entry.parent or entry.has_children or memory.is_numbered(entry)
    )
    if not is_loose or is_standing_rule(entry) or inputs.holds_secret(entry) or draft.rests_on(entry):
        return False
    is_used_elsewhere = any(memory.record(twin.id).citations for twin in inputs.relations.duplicates(entry))
    return not is_used_elsewhere and may_remove(inputs, draft, "prune", entry)
