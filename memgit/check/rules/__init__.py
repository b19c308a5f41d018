"""The rules, one to a file, and the functions that run them. docs/architecture.md says how to add one."""

from collections.abc import Callable, Collection, Hashable, Iterator
from dataclasses import replace
from importlib import import_module

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.memory.config import RULES
from memgit.memory.entry import Shape

Rule = Callable[[Inspection], Iterator[Fault]]

REPAIRING_RULES = ["dead-reference", "drift", "relative-date"]
"""The rules whose faults may have a patch. `--fix` and the dream run only these."""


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
    faults = [
        replace(fault, rule=rule)
        for fault in load_rule(rule)(inspection)
        if not inspection.ignores(rule, fault.path, fault.line)
    ]
    assert rule in REPAIRING_RULES or not any(f.patch for f in faults), f"Add {rule} to REPAIRING_RULES."
    return faults


def load_rule(rule: str) -> Rule:
    """Import the rule's file, and return its `find`."""
    find: Rule = import_module(f"{__name__}.{rule.replace('-', '_')}").find
    return find
