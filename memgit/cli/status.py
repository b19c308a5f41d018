"""`memgit status`."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

import click

from memgit.cli.terminal import json_option, note, print_json, say
from memgit.errors import InputError
from memgit.files import write_atomically
from memgit.health import wording
from memgit.health.coverage import Coverage
from memgit.health.entries import EntryStatus, Shortlist
from memgit.health.page import status_page
from memgit.health.report import Status, status
from memgit.memory.memory import Memory
from memgit.messages import counted, one_line
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository

_BAR = 20
_TEXT = 60


@click.command("status")
@json_option
@click.option(
    "--html",
    is_flag=False,
    flag_value="-",
    metavar="[FILE]",
    help="Write a self-contained page with plots and every entry to FILE, or to stdout.",
)
@click.pass_obj
def command(directory: Path, as_json: bool, html: str | None) -> None:
    """Show the health of memory, and what to do next."""
    if as_json and html:
        raise click.UsageError("Give --json or --html, not both.")
    if html and html != "-" and not html.lower().endswith((".html", ".htm")):
        raise InputError(f"{html} is not the name of a page, and might hold something else. End it in .html.")
    is_public = html not in (None, "-")
    memory = Memory(open_listing(Repository.open(directory), public=is_public, with_named=False))
    if html == "-":
        say(status_page(memory))
    elif html:
        write_atomically(directory / html, status_page(memory).encode())
        note(f"Wrote {directory / html}. It holds the text of your memory, so share it with care.")
    elif as_json:
        print_json(status(memory).as_json())
    else:
        _print(status(memory))


def _print(report: Status) -> None:
    say(f"{counted(len(report.entries), 'entry', 'entries')} in {counted(report.files, 'file')}", bold=True)
    _print_coverage(report.coverage)
    _print_budgets(report)
    say(
        f"\n{'Age in days':<16}{''.join(f'{label:>9}' for label in wording.AGE_BANDS.values())}{'all':>9}",
        bold=True,
    )
    for kind, bands in report.freshness.items():
        say(f"  {kind:<14}{''.join(f'{count:>9,}' for count in (*astuple(bands), bands.total))}")
    _print_list("Most cited", report.most_cited, lambda entry: f"{entry.citations:,}×")
    _print_list("Never cited", report.never_cited, lambda entry: counted(entry.age_days, "day"))
    _print_list("About to fade", report.about_to_fade, lambda e: f"in {counted(e.fades_in_days or 0, 'day')}")
    tracking = report.tracking
    colour = None if tracking.state == "working" else "yellow"
    say(f"\nTracking  {wording.TRACKING[tracking.state]}. {tracking.summary}", colour)
    say(f"Logs      {wording.of_backlog(report.unmined)}")
    say(f"Findings  {wording.of_findings(report.findings)} `memgit check` runs them all.")
    say(f"\nNext: {one_line(report.next.text) if report.next else wording.ALL_WELL}", bold=True)
    if report.next and report.next.command:
        say(f"  {report.next.command}", "cyan")


def _print_coverage(coverage: Coverage) -> None:
    if coverage.agents:
        say(f"\nAgents    {', '.join(coverage.agents.values())}")
    say("\nFiles read", bold=True)
    for label, paths in wording.by_role(coverage).items():
        say(f"  {label:<12} {wording.of_paths(paths)}")
    if coverage.unread:
        say("\nNot read, though they look like memory", "yellow", bold=True)
    for reason, paths in wording.by_reason(coverage).items():
        say(f"  {wording.of_paths(paths)}: {reason}")


def _print_budgets(report: Status) -> None:
    if report.budgets:
        say("\nSize against budget", bold=True)
    width = max((len(size.path) for size in report.budgets), default=0)
    for size in report.budgets:
        bar = ("█" * min(_BAR, round(size.share * _BAR))).ljust(_BAR, "·")
        colour = "red" if size.share > 1 else "yellow" if size.share >= wording.NEARLY_FULL else None
        say(f"  {one_line(size.path):<{width}}  {bar} {size.share:>4.0%}  {wording.of_size(size)}", colour)


def _print_list(title: str, shortlist: Shortlist, figure: Callable[[EntryStatus], str]) -> None:
    if shortlist.count:
        say(f"\n{title} ({shortlist.count:,})", bold=True)
    for entry in shortlist.entries:
        say(f"  {figure(entry):>9}  [{entry.id}] {one_line(entry.text, _TEXT)}")
