"""Findings as lines of text and as GitHub annotations."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from memgit.check.finding import Finding
from memgit.markup import annotation
from memgit.phrases import counted, one_line


def annotations(findings: Iterable[Finding]) -> Iterator[str]:
    """Workflow commands that show each finding beside its line. An older one is only a notice."""
    for finding in findings:
        level = finding.severity if finding.new else "notice"
        text = f"{finding.message} {finding.remedy}"
        yield annotation(level, text, path=finding.path, line=finding.line, title=f"memgit {finding.rule}")


def headline(finding: Finding) -> str:
    return one_line(f"{finding.path}:{finding.line}: {finding.severity} [{finding.rule}] {finding.message}")


def totals(findings: Sequence[Finding]) -> str:
    """Such as "1 error and 3 warnings"."""
    counts = Counter(finding.severity for finding in findings)
    return " and ".join(counted(counts[severity], severity) for severity in sorted(counts)) or "no findings"
