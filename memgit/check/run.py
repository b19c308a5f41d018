"""Running the rules over a memory, or over what a change did to it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import replace
from importlib import import_module
from typing import Literal, NamedTuple

from memgit.check.finding import Fault, Finding, Report
from memgit.check.inspection import Inspection
from memgit.check.tree import Tree
from memgit.language.secrets import redact
from memgit.memory.config import RULES
from memgit.memory.entry import Shape
from memgit.memory.memory import Memory


class Raised(NamedTuple):
    rule: str
    fault: Fault


def check(memory: Memory, *, strict: bool = False) -> Report:
    """Every finding in `memory`."""
    from memgit.judge.preload import preloading  # A commit's check must start fast, and reads few files.

    with preloading(memory):
        return Report(as_findings(memory, run_rules(Inspection(Tree(memory)))), strict=strict)


def new_findings(before: Memory, after: Memory) -> tuple[Finding, ...]:
    """The findings that `after` has and `before` has not."""
    raised = run_rules(Inspection(Tree(after)))
    known = run_rules(Inspection(Tree(before)), {rule for rule, _ in raised})
    return as_findings(after, unmatched(raised, known))


def run_rules(inspection: Inspection, rules: Collection[str] = RULES) -> list[Raised]:
    """An entry that mentions one thing several times has one fault, or in a block of code one a line."""
    raised: dict[Hashable, Raised] = {}
    for rule in filter(rules.__contains__, RULES):
        for fault in run_rule(rule, inspection):
            entry = fault.entry if fault.entry and fault.entry.shape != Shape.CODE else None
            raised.setdefault((rule, entry or (fault.path, fault.line), fault.key), Raised(rule, fault))
    return list(raised.values())


def run_rule(rule: str, inspection: Inspection) -> list[Fault]:
    """What the rule finds, less what the config and comments turn off."""
    if inspection.memory.config.rules[rule] == "off":
        return []
    faults = load_rule(rule)(inspection)
    return [fault for fault in faults if not inspection.ignores(rule, fault.path, fault.line)]


def load_rule(rule: str) -> Callable[[Inspection], Iterator[Fault]]:
    """The `find` of the file that is named for the rule."""
    return import_module(f"memgit.check.rules.{rule.replace('-', '_')}").find  # type: ignore[no-any-return]


def unmatched(raised: list[Raised], known: list[Raised]) -> list[Raised]:
    """Those of `raised` that are left when each known fault has accounted for one, the closest first."""
    for closeness in (3, 2, 1):
        raised, known = _less(raised, known, closeness), _less(known, raised, closeness)
    return raised


def _less(these: list[Raised], those: list[Raised], closeness: int) -> list[Raised]:
    def marks(raised: Raised) -> tuple[Hashable, ...]:
        fault = raised.fault
        return ((raised.rule, fault.key), fault.entry.id if fault.entry else fault.path, fault.path)[
            :closeness
        ]

    spare = Counter(map(marks, those))
    left = []
    for raised in these:
        spare[marks(raised)] -= 1
        if spare[marks(raised)] < 0:
            left.append(raised)
    return left


def severity(memory: Memory, raised: Raised) -> Literal["error", "warning"]:
    return "error" if memory.config.rules[raised.rule] == "error" and not raised.fault.unsure else "warning"


def as_findings(memory: Memory, raised: Iterable[Raised], *, new: bool = True) -> tuple[Finding, ...]:
    findings = [
        Finding(
            rule,
            severity(memory, Raised(rule, fault)),
            fault.path,
            fault.line,
            redact(fault.message),
            fault.remedy,
            fault.entry.id if fault.entry else None,
            new,
        )
        for rule, fault in _gathered(raised)
    ]
    return tuple(sorted(findings, key=lambda finding: (finding.severity, finding.path, finding.line)))


def _gathered(raised: Iterable[Raised]) -> Iterator[Raised]:
    """Of the faults that are told once a file, the first of the surest, naming the others' lines."""
    repeated: dict[Hashable, list[Raised]] = defaultdict(list)
    for one in raised:
        if one.fault.once_a_file:
            repeated[one.rule, one.fault.path, one.fault.key].append(one)
        else:
            yield one
    for group in repeated.values():
        rule, first = min(group, key=lambda one: (one.fault.unsure, one.fault.line))
        if others := sorted({fault.line for _, fault in group} - {first.line}):
            lines = f"line{'s' * (len(others) > 1)} {', '.join(map(str, others))}"
            first = replace(first, message=f"{first.message} It is also named on {lines}.")
        yield Raised(rule, first)
