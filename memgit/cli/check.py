"""The commands that report findings: `check` and `diff`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from memgit.check.finding import Finding, Report, annotations, describe_totals, headline
from memgit.check.run import check_repository
from memgit.cli.terminal import json_option, note, print_json, say
from memgit.diff import Diff, as_markdown, diff, outline
from memgit.messages import one_line
from memgit.repo.repository import Repository

_OLDER_SHOWN = 3
_ALIKE_SHOWN = 5


_COLOURS = {"error": "red", "warning": "yellow"}


@click.command("check")
@click.option("--staged", is_flag=True, help="Check the staged files, and fail only on what is new in them.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option(
    "--fix",
    is_flag=True,
    help="Make the repairs that are certain, such as following a path that has moved.",
)
@json_option
@click.option("--github", is_flag=True, help="Print the findings as GitHub Actions annotations.")
@click.pass_obj
def check_command(
    directory: Path, staged: bool, strict: bool, fix: bool, as_json: bool, github: bool
) -> None:
    """Find secrets, dead references, stale facts and other faults.

    It exits 1 if it finds an error. Warnings fail only with --strict.
    """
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


@click.command("diff")
@click.argument("base")
@click.argument("head", required=False)
@json_option
@click.option("--markdown", is_flag=True, help="Print markdown, as for a pull request.")
@click.pass_obj
def diff_command(directory: Path, base: str, head: str | None, as_json: bool, markdown: bool) -> None:
    """Show how memory changed between revisions, entry by entry.

    It compares the revision BASE with the revision HEAD, or with your files if you give only BASE.
    `memgit diff main...topic` shows what a branch did.
    """
    if as_json and markdown:
        raise click.UsageError("Give --json or --markdown, not both.")
    result = diff(Repository.open(directory), base, head)
    if as_json:
        print_json(result.as_json())
    elif markdown:
        say(as_markdown(result))
    else:
        _print_diff(result)


def _print_report(report: Report) -> None:
    new = [finding for finding in report.findings if finding.new]
    older = [finding for finding in report.findings if not finding.new]
    _print_findings(new, _ALIKE_SHOWN)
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


def _print_diff(result: Diff) -> None:
    if result.risks:
        say("Look here first", bold=True)
        for risk in result.risks:
            say(one_line(f"! {risk.path}:{risk.line}: {risk.message}"), "yellow")
        say()
    for path, items in outline(result).items():
        say(one_line(path), bold=True)
        for title, before, after in items:
            say(f"  {one_line(title)}")
            for sign, text, colour in (("-", before, "red"), ("+", after, "green")):
                for line in (text or "").splitlines():
                    say(f"    {sign} {line}", colour)
        say()
    if result.findings:
        say("Findings that this change brings", bold=True)
        _print_findings(result.findings)
        say()
    say(f"Memory: {result.summary}; {describe_totals(result.findings)}.", bold=True)


def _print_findings(findings: Sequence[Finding], most_alike: int | None = None) -> None:
    """Print each finding with its remedy. Past `most_alike` warnings of a rule in a file, count the rest."""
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
