"""`contradiction`: two values for one subject with neither clearly newer, or two instructions at odds."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import product

from memgit.check.finding import Fault, cited, quoted
from memgit.check.inspection import Inspection, Mention
from memgit.judge.rules.choices import choices_in, is_same_occasion
from memgit.language.genre import describes_a_file
from memgit.language.references import Target
from memgit.language.tooling import MANAGERS, find_managers, find_versions
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind

_REMEDY = "Remove the wrong one. If both hold, say in each what it is about."


def find(inspection: Inspection) -> Iterator[Fault]:
    memory = inspection.memory
    for entry, rival in _between_instructions(inspection):
        message = f"{quoted(memory, entry)} disagrees with {cited(memory, rival)}; agents may load either."
        yield Fault.of(entry, message, _REMEDY, rival)
    for entry in inspection.facts:
        rivals = inspection.relations.contradictions(entry)
        undated = [
            r
            for r in rivals
            if r.file_kind == Kind.LOG and memory.last_confirmed(r) < memory.last_confirmed(entry)
        ]
        found = [
            r for r in (*filter(inspection.is_fact, rivals), *undated) if not inspection.are_apart(entry, r)
        ]
        if found and not describes_a_file(entry):
            message = (
                f"{quoted(memory, entry)} disagrees with {cited(memory, found[0])}; neither is clearly newer."
            )
            yield Fault.of(entry, message, _REMEDY, found[0])


def _between_instructions(inspection: Inspection) -> Iterator[tuple[Entry, Entry]]:
    """Each file goes on instructing its agent, so it does not matter which was written later."""
    orders = [entry for entry in inspection.facts if entry.file_kind == Kind.INSTRUCTION]
    if len({entry.path for entry in orders}) < 2:
        return
    pairs = [(entry, found.newer) for entry in orders if (found := inspection.relations.replacement(entry))]
    by_matter: dict[Hashable, dict[str, dict[str, Entry]]] = defaultdict(lambda: defaultdict(dict))
    for entry in orders:
        for about, choice in (*choices_in(entry), *_tools_in(inspection, entry)):
            by_matter[about][entry.path].setdefault(choice, entry)
    for matter, files in by_matter.items():
        # A file that makes several choices is telling cases apart.
        decided = [choice for choices in files.values() if len(choices) == 1 for choice in choices.items()]
        for (ours, entry), (theirs, rival) in product(decided, repeat=2):
            if ours != theirs and (not isinstance(matter, tuple) or is_same_occasion(entry, rival, ours)):
                pairs.append((entry, rival))
    for entry, rival in pairs:
        if inspection.are_rival_orders(entry, rival):
            yield from ((entry, rival), (rival, entry))


def _tools_in(inspection: Inspection, entry: Entry) -> Iterator[tuple[str, str]]:
    """The package manager and the runtime versions that it chooses."""
    markdown = inspection.memory.markdown(entry)
    chosen = [
        (manager, manager.name) for manager in find_managers(markdown) if manager.via in ("", "install")
    ]
    for reference, version, is_minimum, _ in find_versions(markdown):
        if reference.kind is Target.RUNTIME:
            places = 2 if reference.name in ("python", "go", "rust") else 1
            chosen.append((reference._replace(name=reference.name + "+" * is_minimum), str(version[:places])))
    for reference, choice in chosen:
        pointer = Mention(entry, markdown, reference)
        if not (pointer.is_excused or pointer.is_warned_against):
            is_manager = reference.kind is Target.MANAGER
            yield " ".join(next(g for g in MANAGERS if choice in g)) if is_manager else reference.name, choice
