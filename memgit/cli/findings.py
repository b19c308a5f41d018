"""Findings, as `check` and `diff` print them."""

from collections import Counter
from collections.abc import Sequence

from memgit.check.finding import Finding
from memgit.check.formats import headline
from memgit.cli.terminal import say
from memgit.phrases import one_line

_COLOURS = {"error": "red", "warning": "yellow"}


def print_findings(findings: Sequence[Finding], most_alike: int | None = None) -> None:
    """Each finding with its remedy. Past `most_alike` warnings of one rule in one file, only a count."""
    alike, seen = Counter((f.path, f.rule) for f in findings), Counter[tuple[str, str]]()
    for finding in findings:
        kind = (finding.path, finding.rule)
        seen[kind] += 1
        if most_alike is None or finding.severity == "error" or seen[kind] <= most_alike:
            say(headline(finding), _COLOURS[finding.severity])
            say(f"    {finding.remedy}")
        elif seen[kind] == most_alike + 1:
            more = alike[kind] - most_alike
            say(one_line(f"{finding.path}: {more:,} more [{finding.rule}]; --json lists all."), dim=True)
