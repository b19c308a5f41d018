"""`memgit diff`."""

from pathlib import Path

import click

from memgit.check.finding import describe_totals
from memgit.cli.check import print_findings
from memgit.cli.terminal import json_option, print_json, say
from memgit.diff.compare import Diff, diff
from memgit.diff.formats import as_markdown, outline
from memgit.messages import one_line
from memgit.repo.repository import Repository


@click.command("diff")
@click.argument("base")
@click.argument("head", required=False)
@json_option
@click.option("--markdown", is_flag=True, help="Print markdown, as for a pull request.")
@click.pass_obj
def command(directory: Path, base: str, head: str | None, as_json: bool, markdown: bool) -> None:
    """Show what a change does to memory, entry by entry.

    Compares the revision BASE with HEAD, or with the working tree. `main...topic` shows what a branch did.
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
        print_findings(result.findings)
        say()
    say(f"Memory: {result.summary}; {describe_totals(result.findings)}.", bold=True)
