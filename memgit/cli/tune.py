from pathlib import Path

import click

from memgit.cli.terminal import json_option, print_json, say
from memgit.health.fitting import LEAST_EVENT_DAYS, LEAST_EVENTS, LEAST_SPAN_DAYS
from memgit.health.tune import Advice, Evidence, tune
from memgit.memory.config import Curve
from memgit.memory.kinds import Kind
from memgit.repo.repository import Repository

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


@click.command("tune")
@click.option("--apply", is_flag=True, help="Write the suggested curves to .memgit.yaml.")
@json_option
@click.pass_obj
def command(directory: Path, apply: bool, as_json: bool) -> None:
    """Fit the decay curves to this repository's history.

    A curve is fitted on the earlier history, and suggested only if it beats the current one on the later.
    """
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


def _print_advice(advice: Advice) -> None:
    outcome = f"suggest {_curve(advice.suggested)}" if advice.suggested else _VERDICTS[advice.verdict]
    say(f"{advice.kind} ({_curve(advice.current)}): {outcome}", bold=True)
    for evidence in advice.evidence:
        _print_evidence(evidence)
    if advice.kind == Kind.OPERATIONAL and advice.suggested:
        say("  The floor stays: a task that nobody closes is abandoned, not still true.", dim=True)
    if others := [
        f"{n:,} {label}" for name, label in _NOT_CHANGES.items() if (n := advice.endings.get(name))
    ]:
        say(f"  Not counted as changes: {', '.join(others)}", dim=True)
    say()


def _print_evidence(evidence: Evidence) -> None:
    events = _EVENTS[evidence.source]
    spread = f", on {evidence.days:,} days that span {evidence.span_days:,}" if evidence.days > 1 else ""
    say(f"  {events.capitalize()}: {evidence.events:,}{spread}")
    if trial := evidence.trial:
        say(f"    Best fit up to {trial.fitted_until}: {_curve(trial.fitted)}")
        say(f"    Gain over the current curve since then: {trial.gain:+.1f} (needs {trial.margin:+.1f})")
        say(f"    {'age in days':<12}{events:>10}{'current predicts':>18}{'fit predicts':>14}", dim=True)
        for band in trial.bands:
            ages = f"{band.from_age}-{band.to_age}"
            say(f"    {ages:<12}{band.seen:>10}{band.current:>18.1f}{band.fitted:>14.1f}")


def _curve(curve: Curve) -> str:
    return f"rate {curve.rate:g}, floor {curve.floor:g}"
