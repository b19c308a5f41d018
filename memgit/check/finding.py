"""What a rule finds, what a check reports, and how a finding is worded."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from memgit.judge.lines import CodeLine
from memgit.language.secrets import REDACTED, holds_secret, redact
from memgit.markup import annotation
from memgit.memory.entry import Entry
from memgit.memory.memory import Memory
from memgit.messages import counted, one_line

_EXCERPT = 60


@dataclass(frozen=True)
class Finding:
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
        return {
            "rule": self.rule,
            "severity": self.severity,
            "path": self.path,
            "line": self.line,
            "message": self.message,
            "remedy": self.remedy,
            "id": self.id,
            "new": self.new,
        }


@dataclass(frozen=True)
class Fixed:
    """A repair that was written. `before` and `after` are the entry's markdown."""

    path: str
    line: int
    before: str
    after: str
    reason: str

    def as_json(self) -> dict[str, object]:
        return {
            "path": self.path,
            "line": self.line,
            "before": self.before,
            "after": self.after,
            "reason": self.reason,
        }


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...]
    """Errors first, then by place."""
    of_change: bool = False
    """Whether it judged one commit rather than all of memory."""
    strict: bool = False
    """Whether warnings fail it too."""
    fixed: tuple[Fixed, ...] = ()

    @property
    def failures(self) -> list[Finding]:
        """The findings that fail the check. A full file must not keep an agent from saving its work."""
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
    """The text that mends a span of an entry's markdown."""

    start: int
    end: int
    text: str
    is_sure: bool
    """Whether it can be written without asking anyone."""
    reason: str = ""
    """Only if the fault's message would not do."""


@dataclass(frozen=True)
class Fault:
    """A finding as its rule sees it, before the config and ignore comments have their say."""

    path: str
    line: int
    message: str
    remedy: str
    key: Hashable = field(repr=False)
    """Equal for the same fault before and after a change, wherever it stands."""
    entry: Entry | None = None
    rival: Entry | None = None
    """The other entry, if the fault lies between two."""
    lost_file: str | None = None
    unsure: bool = False
    """Whether it is a warning at most."""
    once_a_file: bool = False
    """Whether one finding stands for all in its file that have this key."""
    patch: Patch | None = None
    proof: CodeLine | None = None
    """What the code says against the entry."""
    gone: str = ""
    """The name in the entry, if the thing is gone and nothing took its place."""

    @classmethod
    def of(cls, entry: Entry, message: str, remedy: str, rival: Entry | None = None) -> Self:
        """A fault of the entry as a whole."""
        return cls(entry.path, entry.line, message, remedy, entry.id, entry, rival)


def quoted(memory: Memory, entry: Entry) -> str:
    """The start of the entry, fit to print."""
    text = redact(entry.text)
    if text == entry.text and holds_secret(memory.documents[entry.path], entry.line, entry.end_line):
        text = REDACTED  # What shows it to be a secret stands in another entry.
    return f'"{one_line(text.replace("**", ""), _EXCERPT)}"'


def cited(memory: Memory, entry: Entry) -> str:
    """Another entry, as evidence."""
    return f"{entry.path}:{entry.line} {quoted(memory, entry)}"


def annotations(findings: Iterable[Finding]) -> Iterator[str]:
    """Workflow commands that show each finding beside its line. An older one is only a notice."""
    for finding in findings:
        level = finding.severity if finding.new else "notice"
        text = f"{finding.message} {finding.remedy}"
        yield annotation(level, text, path=finding.path, line=finding.line, title=f"memgit {finding.rule}")


def headline(finding: Finding) -> str:
    return one_line(f"{finding.path}:{finding.line}: {finding.severity} [{finding.rule}] {finding.message}")


def describe_totals(findings: Sequence[Finding]) -> str:
    """Such as "1 error and 3 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return " and ".join(counted(counts[severity], severity) for severity in sorted(counts)) or "no findings"
