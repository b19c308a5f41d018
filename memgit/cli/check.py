"""`memgit check`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from memgit.check.command import check_repository
from memgit.check.finding import Finding, Report, annotations, describe_totals, headline
from memgit.cli.terminal import json_option, note, print_json, say
from memgit.messages import one_line
from memgit.repo.repository import Repository

_OLDER_SHOWN = 3
_ALIKE_SHOWN = 5


@click.command("check")
@click.option("--staged", is_flag=True, help="Judge the index, and fail only on what this commit brings.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--fix", is_flag=True, help="Follow moved paths and turn relative dates into dates.")
@json_option
@click.option("--github", is_flag=True, help="Print GitHub annotations.")
@click.pass_obj
def command(directory: Path, staged: bool, strict: bool, fix: bool, as_json: bool, github: bool) -> None:
    """Find what has gone wrong or stale in memory."""
    if as_json and github:
        raise click.UsageError("Give --json or --github, not both.")
    report = check_repository(Repository.open(directory), staged=staged, strict=strict, fix=fix)
    for fixed in report.fixed:
        note(one_line(f"Fixed {fixed.path}:{fixed.line}: {fixed.reason}"), fg="green")
    if report.fixed and staged:
        note("Stage the repairs with `git add`, then commit again.")
    if as_json:
        print_json(report.as_json())
    elif github:
        for line in annotations(report.findings):
            say(line)
    else:
        _print_report(report)
    if report.failures:
        click.get_current_context().exit(1)


def _print_report(report: Report) -> None:
    new = [finding for finding in report.findings if finding.new]
    older = [finding for finding in report.findings if not finding.new]
    print_findings(new, _ALIKE_SHOWN)
    if not report.of_change:
        say(f"Found {describe_totals(new)}." if new else "No findings.", bold=True)
    elif new:
        say(f"This commit brings {describe_totals(new)}.", bold=True)
    if older:
        say("Some older findings, which do not stop a commit. `memgit check` shows all:")
        # One of each rule first, so that a few old errors never hide that memory is going stale.
        firsts = {finding.rule: finding for finding in reversed(older)}
        older.sort(key=lambda finding: (finding is not firsts[finding.rule], finding.rule != "stale"))
        for finding in older[:_OLDER_SHOWN]:
            say(f"  {one_line(headline(finding), 160)}", dim=True)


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
