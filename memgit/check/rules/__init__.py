"""The rules, one to a file, and the functions that run them.

To add the rule `my-rule`, write `my_rule.py` here, and give its default severity in `RULES` in
`memory/config.py`. The file needs one function:

    def find(inspection: Inspection) -> Iterator[Fault]:
        for entry in inspection.entries:
            if "TBD" in entry.text:
                yield Fault.of(entry, "This entry is unfinished.", "Finish or remove it.")

Go through `inspection.entries` or `inspection.documents`, which a commit's check narrows to what the commit
can affect. Severities, ignore comments, `--staged`, `diff` and the output formats then cover the rule.
"""

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace
from importlib import import_module

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.memory.config import RULES
from memgit.memory.entry import Shape

Rule = Callable[[Inspection], Iterator[Fault]]


def run_rules(inspection: Inspection, rules: Collection[str] = RULES) -> list[Fault]:
    """The faults that the rules find. One that repeats counts once an entry, or once a line in code."""
    faults: dict[Hashable, Fault] = {}
    for rule in filter(rules.__contains__, RULES):
        for fault in run_rule(rule, inspection):
            entry = fault.entry if fault.entry and fault.entry.shape != Shape.CODE else None
            faults.setdefault((rule, entry or (fault.path, fault.line), fault.key), fault)
    return list(faults.values())


def run_rule(rule: str, inspection: Inspection) -> list[Fault]:
    """Every fault that the rule finds, less those that the config or a comment turns off."""
    if inspection.memory.config.rules[rule] == "off":
        return []
    return [
        replace(fault, rule=rule)
        for fault in load_rule(rule)(inspection)
        if not inspection.ignores(rule, fault.path, fault.line)
    ]


def load_rule(rule: str) -> Rule:
    """Import the rule's file, and return its `find`."""
    find: Rule = import_module(f"{__name__}.{rule.replace('-', '_')}").find
    return find
