"""`merge`: keep one of several entries that say the same."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from memgit.check.rules.duplicate import is_needless_copy
from memgit.dream.change import Change, Evidence
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.dream.removal import may_remove, removal
from memgit.language.reading import Wording
from memgit.memory.entry import Entry, annotations_of
from memgit.memory.layout import is_index

_CONFIDENCE = 0.92
_MOST_KEEPERS = 20


def propose(inputs: DreamInput, draft: DraftPlan) -> Iterator[Change]:
    keeper_of: dict[Entry, Entry] = {}
    keepers: dict[Wording, list[Entry]] = defaultdict(list)
    for entry in sorted(inputs.current_facts(), key=lambda entry: keeping_order(inputs, entry)):
        if draft.edits(entry):
            continue
        alike = keepers[inputs.relations.reading(entry).wording]
        keeper = next(
            (other for other in alike[:_MOST_KEEPERS] if _is_redundant(inputs, draft, entry, other)), None
        )
        if keeper:
            keeper_of[entry] = keeper
        else:
            alike.append(entry)
    groups = defaultdict(list)
    for entry, keeper in keeper_of.items():
        groups[keeper, entry.path].append(entry)
    for (keeper, _), copies in groups.items():
        change = removal(
            inputs.memory, "merge", copies, f"{keeper.path}:{keeper.line} says the same.", _CONFIDENCE
        )
        evidence = (Evidence.of(keeper), *map(Evidence.of, copies))
        yield replace(change, evidence=evidence, keeper=keeper.id, inherits=change.subjects)


def keeping_order(inputs: DreamInput, entry: Entry) -> tuple[object, ...]:
    """A sort key for copies, the one to keep first: pinned, always loaded, annotated, then the earliest."""
    is_loaded = inputs.memory.layout.is_always_loaded(entry.path)
    is_pinned = inputs.memory.record(entry.id).pinned
    place = (is_index(entry.path), entry.path, not entry.has_children, entry.line)
    return not is_pinned, not is_loaded, -len(_annotations(inputs, entry)), *place


def _is_redundant(inputs: DreamInput, draft: DraftPlan, entry: Entry, keeper: Entry) -> bool:
    is_needless = is_needless_copy(inputs.memory, inputs.relations, entry, keeper)
    return (
        is_needless
        and may_remove(inputs, draft, "merge", entry)
        and not loses_annotations(inputs, entry, keeper)
    )


def loses_annotations(inputs: DreamInput, entry: Entry, keeper: Entry) -> bool:
    return not _annotations(inputs, entry) <= _annotations(inputs, keeper)


def _annotations(inputs: DreamInput, entry: Entry) -> set[str]:
    return annotations_of(inputs.memory.documents[entry.path].lines, entry)
