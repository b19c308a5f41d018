"""The commands about the health of memory: `status` and `tune`."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memgit.agents.setup.additions import is_told_to_cite
from memgit.cli.terminal import json_option, note, print_json, say
from memgit.errors import InputError
from memgit.files import write_atomically
from memgit.health import wording
from memgit.health.entries import EntryStatus, Shortlist
from memgit.health.page import status_page
from memgit.health.report import Coverage, Status, status
from memgit.memory.config import Curve
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import counted, one_line
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository

if TYPE_CHECKING:
    from memgit.health.tune import Advice, Evidence

_BAR_WIDTH = 20
_TEXT_WIDTH = 60

_VERDICTS = {
    "keep": "keep; no fitted curve does clearly better on later history",
    "conflict": "keep; the curve that suits the lifetimes does worse on the citations",
    "lingering": "keep; most of these entries linger, so the few that do not say little about the rest",
    "too-little-data": "keep; too little data",
}
_EVENTS = {"lifetimes": "changes", "citations": "citations"}
_NOT_CHANGES = {
    "standing": "still standing",
    "restated": "moved or reworded",
    "bulk": "dropped in bulk",
    "dream": "removed by a dream",
}


@click.command("status")
@json_option
@click.option(
    "--html",
    is_flag=False,
    flag_value="-",
    metavar="[FILE]",
    help="Write a web page with plots and every entry to FILE, or to stdout without FILE.",
)
@click.pass_obj
def status_command(directory: Path, as_json: bool, html: str | None) -> None:
    """Show the health of memory, and what to do next."""
    if as_json and html:
        raise click.UsageError("Give --json or --html, not both.")
    if html and html != "-" and not html.lower().endswith((".html", ".htm")):
        raise InputError(f"{html} is not the name of a page, and might hold something else. End it in .html.")
    is_public = html not in (None, "-")
    memory = Memory(open_listing(Repository.open(directory), public=is_public, with_named=False))
    report = status(memory, is_set_up=is_told_to_cite(memory))
    if html == "-":
        say(status_page(memory, report))
    elif html:
        write_atomically(directory / html, status_page(memory, report).encode())
        note(f"Wrote {directory / html}. It holds the text of your memory, so share it with care.")
    elif as_json:
        print_json(report.as_json())
    else:
        _print_status(report)


@click.command("tune")
@click.option("--apply", is_flag=True, help="Write the suggested curves to .memgit.yaml.")
@json_option
@click.pass_obj
def tune_command(directory: Path, apply: bool, as_json: bool) -> None:
    """Fit how fast entries decay to this repository's history.

    Recall ranks older entries lower, by one decay curve for each kind of file. This fits each curve to the
    earlier part of the history, and suggests it only if it predicts the later part better.
    """
    # These import SciPy, which `status` need not wait for.
    from memgit.health.fitting import LEAST_EVENT_DAYS, LEAST_EVENTS, LEAST_SPAN_DAYS
    from memgit.health.tune import tune

    tuning = tune(Repository.open(directory), apply=apply)
    if as_json:
        print_json(tuning.as_json())
        return
    for advice in tuning.kinds:
        _print_advice(advice)
    if any(advice.verdict == "too-little-data" for advice in tuning.kinds):
        say(
            f"A fit needs {LEAST_EVENTS} changes or citations, on {LEAST_EVENT_DAYS} different days "
            f"that span {LEAST_SPAN_DAYS} or more."
        )
    if tuning.written:
        say(f"Wrote the suggested curves to {tuning.written}. Commit it to share them.", bold=True)
    elif any(advice.suggested for advice in tuning.kinds):
        say("Next: `memgit tune --apply` writes the suggested curves.", bold=True)
    else:
        say("Nothing to change.", bold=True)


def _print_status(report: Status) -> None:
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
        bar = ("█" * min(_BAR_WIDTH, round(size.share * _BAR_WIDTH))).ljust(_BAR_WIDTH, "·")
        colour = "red" if size.share > 1 else "yellow" if size.share >= wording.NEARLY_FULL else None
        say(f"  {one_line(size.path):<{width}}  {bar} {size.share:>4.0%}  {wording.of_size(size)}", colour)


def _print_list(title: str, shortlist: Shortlist, figure: Callable[[EntryStatus], str]) -> None:
    if shortlist.count:
        say(f"\n{title} ({shortlist.count:,})", bold=True)
    for entry in shortlist.entries:
        say(f"  {figure(entry):>9}  [{entry.id}] {one_line(entry.text, _TEXT_WIDTH)}")


def _print_advice(advice: "Advice") -> None:
    outcome = (
        f"suggest {_describe_curve(advice.suggested)}" if advice.suggested else _VERDICTS[advice.verdict]
    )
    say(f"{advice.kind} ({_describe_curve(advice.current)}): {outcome}", bold=True)
    for evidence in advice.evidence:
        _print_evidence(evidence)
    if advice.kind == Kind.OPERATIONAL and advice.suggested:
        say("  The floor stays: a task that nobody closes is abandoned, not still true.", dim=True)
    if others := [
        f"{n:,} {label}" for name, label in _NOT_CHANGES.items() if (n := advice.endings.get(name))
    ]:
        say(f"  Not counted as changes: {', '.join(others)}", dim=True)
    say()


def _print_evidence(evidence: "Evidence") -> None:
    events = _EVENTS[evidence.source]
    spread = f", on {evidence.days:,} days that span {evidence.span_days:,}" if evidence.days > 1 else ""
    say(f"  {events.capitalize()}: {evidence.events:,}{spread}")
    if trial := evidence.trial:
        say(f"    Best fit up to {trial.fitted_until}: {_describe_curve(trial.fitted)}")
        say(f"    Gain over the current curve since then: {trial.gain:+.1f} (needs {trial.margin:+.1f})")
        say(f"    {'age in days':<12}{events:>10}{'current predicts':>18}{'fit predicts':>14}", dim=True)
        for band in trial.bands:
            ages = f"{band.from_age}-{band.to_age}"
            say(f"    {ages:<12}{band.seen:>10}{band.current:>18.1f}{band.fitted:>14.1f}")


def _describe_curve(curve: Curve) -> str:
    return f"rate {curve.rate:g}, floor {curve.floor:g}"
