"""What a rule finds, what a check reports, and how a finding is worded."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Literal, NamedTuple, Self

from memgit.judge.lines import CodeLine
from memgit.language.secrets import REDACTED, holds_secret, redact
from memgit.markup import annotation
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.messages import counted, one_line

_EXCERPT_LENGTH = 60


@dataclass(frozen=True)
class Finding:
    """One problem in memory, as a check reports it. Its fields are those of the JSON."""

    rule: str
    severity: Literal["error", "warning"]
    path: str
    line: int
    message: str
    """What is wrong, with the evidence."""
    remedy: str
    id: str | None = None
    """The entry's id, if the finding is about one."""
    new: bool = True
    """False if only a change was judged, and the finding was there before it."""

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Fixed:
    """A repair that was written. `before` and `after` are the entry's markdown."""

    path: str
    line: int
    before: str
    after: str
    reason: str

    def as_json(self) -> dict[str, object]:
        return asdict(self)


@dataclass(frozen=True)
class Report:
    """The result of a check."""

    findings: tuple[Finding, ...]
    """Errors first, then by place."""
    of_change: bool = False
    """Whether it judged one commit rather than all of memory."""
    strict: bool = False
    """Whether warnings fail it too."""
    fixed: tuple[Fixed, ...] = ()

    @property
    def failures(self) -> list[Finding]:
        """The findings that fail the check.

        `over-budget` fails no commit, since a full file must not keep an agent from saving its work.
        """
        return [
            finding
            for finding in self.findings
            if finding.new
            and (self.strict or finding.severity == "error")
            and not (self.of_change and finding.rule == "over-budget")
        ]

    def as_json(self) -> dict[str, object]:
        return {
            "findings": [finding.as_json() for finding in self.findings],
            "fixed": [fix.as_json() for fix in self.fixed],
        }


class Patch(NamedTuple):
    """New text for a span of an entry's markdown, which repairs a fault."""

    start: int
    end: int
    text: str
    is_sure: bool
    """Whether `--fix` writes it, as a dream does even in instructions. If not, a dream only suggests it."""
    reason: str = ""
    """Why it is made, if the fault's message does not say that."""


@dataclass(frozen=True)
class Fault:
    """What a rule yields. `as_findings` gives it its severity, and makes it a `Finding`."""

    path: str
    line: int
    message: str
    remedy: str
    key: Hashable = field(repr=False)
    """What identifies the fault when its line moves, so that a change's new faults can be told from old."""
    entry: Entry | None = None
    rival: Entry | None = None
    """The other entry, if the fault lies between two."""
    lost_file: str | None = None
    """The deleted file that the fault is about, if any."""
    unsure: bool = False
    """Whether it is a warning at most."""
    once_a_file: bool = False
    """Whether one finding stands for all in its file that have this key."""
    patch: Patch | None = None
    proof: CodeLine | None = None
    """What the code says against the entry."""
    gone: str = ""
    """The name in the entry, if the thing is gone and nothing took its place."""
    rule: str = ""
    """The rule that found it. `run_rule` fills this in."""

    @classmethod
    def of(
        cls,
        entry: Entry,
        message: str,
        remedy: str,
        rival: Entry | None = None,
        *,
        patch: Patch | None = None,
    ) -> Self:
        """A fault of the entry as a whole."""
        return cls(entry.path, entry.line, message, remedy, entry.id, entry, rival, patch=patch)


def severity(memory: Memory, fault: Fault) -> Literal["error", "warning"]:
    return "error" if memory.config.rules[fault.rule] == "error" and not fault.unsure else "warning"


def as_findings(memory: Memory, faults: Iterable[Fault], *, new: bool = True) -> tuple[Finding, ...]:
    """The faults as findings, with errors first and secrets redacted."""
    findings = [
        Finding(
            fault.rule,
            severity(memory, fault),
            fault.path,
            fault.line,
            redact(fault.message),
            fault.remedy,
            fault.entry.id if fault.entry else None,
            new,
        )
        for fault in _without_repeats(faults)
    ]
    return tuple(sorted(findings, key=lambda finding: (finding.severity, finding.path, finding.line)))


def unmatched(faults: list[Fault], known: list[Fault]) -> list[Fault]:
    """Those of `faults` that are left when each known fault has cancelled one with its rule and key.

    Those in the same entry and file cancel first, then those in the same entry, and then any.
    """
    for closeness in (3, 2, 1):
        faults, known = _subtract(faults, known, closeness), _subtract(known, faults, closeness)
    return faults


def quoted(memory: Memory, entry: Entry) -> str:
    """The start of the entry's text in quotation marks, with secrets redacted."""
    text = redact(entry.text)
    if text == entry.text and holds_secret(memory.documents[entry.path], entry.line, entry.end_line):
        text = REDACTED  # What shows it to be a secret stands in another entry.
    return f'"{one_line(text.replace("**", ""), _EXCERPT_LENGTH)}"'


def quoted_at(memory: Memory, entry: Entry) -> str:
    """The entry's place and the start of its text."""
    return f"{entry.path}:{entry.line} {quoted(memory, entry)}"


def annotations(findings: Iterable[Finding]) -> Iterator[str]:
    """GitHub workflow commands that show each finding beside its line. An older one is only a notice."""
    for finding in findings:
        level = finding.severity if finding.new else "notice"
        text = f"{finding.message} {finding.remedy}"
        yield annotation(level, text, path=finding.path, line=finding.line, title=f"memgit {finding.rule}")


def headline(finding: Finding) -> str:
    """The finding's place, severity, rule and message, on one line."""
    return one_line(f"{finding.path}:{finding.line}: {finding.severity} [{finding.rule}] {finding.message}")


def describe_totals(findings: Sequence[Finding]) -> str:
    """How many findings there are, such as "1 error and 3 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return " and ".join(counted(counts[severity], severity) for severity in sorted(counts)) or "no findings"


def _without_repeats(faults: Iterable[Fault]) -> Iterator[Fault]:
    """The faults, where each group that is reported once a file is one fault that names the others' lines."""
    repeated: dict[Hashable, list[Fault]] = defaultdict(list)
    for fault in faults:
        if fault.once_a_file:
            repeated[fault.rule, fault.path, fault.key].append(fault)
        else:
            yield fault
    for group in repeated.values():
        first = min(group, key=lambda fault: (fault.unsure, fault.line))
        if others := sorted({fault.line for fault in group} - {first.line}):
            lines = f"line{'s' * (len(others) > 1)} {', '.join(map(str, others))}"
            first = replace(first, message=f"{first.message} It is also named on {lines}.")
        yield first


def _subtract(faults: list[Fault], others: list[Fault], closeness: int) -> list[Fault]:
    """`faults` less one for each of `others` that agrees with it in the first `closeness` traits."""

    def traits(fault: Fault) -> tuple[Hashable, ...]:
        owner = fault.entry.id if fault.entry else fault.path
        return ((fault.rule, fault.key), owner, fault.path)[:closeness]

    spare = Counter(map(traits, others))
    left = []
    for fault in faults:
        spare[traits(fault)] -= 1
        if spare[traits(fault)] < 0:
            left.append(fault)
    return left
