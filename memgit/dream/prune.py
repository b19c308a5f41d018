"""`prune`: archive old facts that were never cited, once it is clear that citations are being counted."""

from collections.abc import Iterator

from memgit.dream.change import Change
from memgit.dream.input import DreamInput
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


def propose(night: DreamInput) -> Iterator[Change]:
    memory = night.memory
    if not has_enough_citations(memory):
        return
    pruned_tonight = sum(
        path.startswith(f"{ARCHIVE}/{night.today}-prune-") for path in archive_files(memory.snapshot)
    )
    unused = sorted((entry for entry in night.current_facts() if _is_unused(night, entry)), key=night.day)
    since = f"{memory.tally.citations} citations of other entries since {memory.tally.first_cited}"
    for entry in unused[: max(0, night.config.dream.prune_limit - pruned_tonight)]:
        reason = f"Written on {night.day(entry)} and never cited, against {since}."
        yield night.removal("prune", [entry], reason, _CONFIDENCE)


def has_enough_citations(memory: Memory) -> bool:
    first = memory.tally.first_cited
    if not first or (memory.today - first).days < _TRACKED_DAYS:
        return False
    return memory.tally.citations >= max(
        _LEAST_CITATIONS, sum(1 for _ in memory.curated()) / _ENTRIES_PER_CITATION
    )


def _is_unused(night: DreamInput, entry: Entry) -> bool:
    memory, days = night.memory, night.config.days.prune
    record, document = memory.record(entry.id), memory.documents[entry.path]
    if entry.kind != Kind.STABLE or record.citations or night.age(entry) <= days:
        return False
    if record.added and (night.today - record.added).days <= days:
        return False
    # What is always loaded is used without being recalled, and a topic file is one memory.
    if memory.layout.is_always_loaded(entry.path) or is_index(entry.path) or document.is_topic_file:
        return False
    is_loose = entry.shape == Shape.ITEM and not (
        entry.parent or entry.has_children or memory.is_numbered(entry)
    )
    if not is_loose or is_standing_rule(entry) or night.holds_secret(entry) or night.is_evidence(entry):
        return False
    is_used_elsewhere = any(memory.record(twin.id).citations for twin in night.relations.duplicates(entry))
    return not is_used_elsewhere and night.may_remove("prune", entry)
