"""`contradiction`: two values for one subject with neither clearly newer, or two instructions at odds."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product

from memgit.check.finding import Fault, quoted, quoted_at
from memgit.check.inspection import Inspection
from memgit.check.mentions import Mention
from memgit.judge.rules.choices import choices_in, is_same_occasion
from memgit.language.genre import describes_a_file
from memgit.language.references import Target
from memgit.language.tooling import MANAGERS, find_managers, find_versions
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory

_REMEDY = "Remove the wrong one. If both hold, say in each what it is about."


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry, rival in _between_instructions(inspection):
        yield _fault(memory, entry, rival, "agents may load either")
    for entry in inspection.facts:
        if (other := _first_rival(inspection, entry)) and not describes_a_file(entry):
            yield _fault(memory, entry, other, "neither is clearly newer")


def _fault(memory: Memory, entry: Entry, rival: Entry, remark: str) -> Fault:
    message = f"{quoted(memory, entry)} disagrees with {quoted_at(memory, rival)}; {remark}."
    return Fault.of(entry, message, _REMEDY, rival)


def _first_rival(inspection: Inspection, entry: Entry) -> Entry | None:
    """A fact that contradicts the entry or, failing that, a line of an earlier log that does."""
    rivals, day = inspection.relations.contradictions(entry), inspection.memory.last_confirmed
    logged = [rival for rival in rivals if rival.file_kind == Kind.LOG and day(rival) < day(entry)]
    candidates = (*filter(inspection.is_fact, rivals), *logged)
    return next((rival for rival in candidates if not inspection.differ_in_scope(entry, rival)), None)


def _between_instructions(inspection: Inspection) -> Iterator[tuple[Entry, Entry]]:
    """The pairs of entries in two instruction files that disagree, each in both orders.

    Each file goes on instructing its agent, so it does not matter which was written later.
    """
    instructions = [entry for entry in inspection.facts if entry.file_kind == Kind.INSTRUCTION]
    if len({entry.path for entry in instructions}) < 2:
        return
    relations = inspection.relations
    pairs = [(entry, found.newer) for entry in instructions if (found := relations.replacement(entry))]
    by_subject: dict[Hashable, dict[str, dict[str, Entry]]] = defaultdict(lambda: defaultdict(dict))
    for entry in instructions:
        for about, choice in (*choices_in(entry), *_tools_in(inspection, entry)):
            by_subject[about][entry.path].setdefault(choice, entry)
    for subject, files in by_subject.items():
        # A file that makes several choices is telling cases apart.
        decided = [choice for choices in files.values() if len(choices) == 1 for choice in choices.items()]
        for (ours, entry), (theirs, rival) in product(decided, repeat=2):
            if ours != theirs and (not isinstance(subject, tuple) or is_same_occasion(entry, rival, ours)):
                pairs.append((entry, rival))
    for entry, rival in pairs:
        if inspection.are_competing_instructions(entry, rival):
            yield from ((entry, rival), (rival, entry))


def _tools_in(inspection: Inspection, entry: Entry) -> Iterator[tuple[str, str]]:
    """The package manager and the runtime versions that the entry chooses, each after its subject."""
    markdown = inspection.memory.markdown(entry)
    chosen = [(found, found.name) for found in find_managers(markdown) if found.via in ("", "install")]
    for reference, version, is_minimum, _ in find_versions(markdown):
        if reference.kind is Target.RUNTIME:
            places = 2 if reference.name in ("python", "go", "rust") else 1
            chosen.append((reference._replace(name=reference.name + "+" * is_minimum), str(version[:places])))
    for reference, choice in chosen:
        mention = Mention(entry, markdown, reference)
        if mention.is_affirmed:
            is_manager = reference.kind is Target.MANAGER
            yield " ".join(next(g for g in MANAGERS if choice in g)) if is_manager else reference.name, choice
