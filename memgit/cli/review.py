"""`memgit review`."""

from pathlib import Path

import click

from memgit.cli.changes import print_change
from memgit.cli.terminal import json_option, print_json, say
from memgit.dream.plan import Plan
from memgit.dream.reviewing import Reviewed, open_review, require_committed, settle
from memgit.errors import InputError
from memgit.repo.repository import Repository


@click.command("review")
@click.option("--list", "only_list", is_flag=True, help="Show the waiting changes, and decide nothing.")
@click.option("--accept", multiple=True, metavar="ID", help="Accept this change without asking.")
@click.option("--refuse", multiple=True, metavar="ID", help="Refuse this change without asking.")
@click.option("--all", "accept_rest", is_flag=True, help="Accept all other changes, but no suggestion.")
@json_option
@click.pass_obj
def command(
    directory: Path,
    only_list: bool,
    accept: tuple[str, ...],
    refuse: tuple[str, ...],
    accept_rest: bool,
    as_json: bool,
) -> None:
    """Accept or refuse a dream's changes and suggestions, one by one.

    Accepted changes are committed on your branch. Refused ones are not proposed again without newer evidence.
    """
    plan = open_review(Repository.open(directory))
    is_decided = bool(accept or refuse or accept_rest)
    if only_list or (not is_decided and (as_json or not plan.reviewable)):
        _list(plan, as_json=as_json)
        return
    if accept_rest:
        accept += tuple(change.id for change in plan.changes if change.id not in refuse)
    reviewed = settle(plan, accept, refuse) if is_decided else settle(plan, *_ask(plan))
    _print(reviewed, as_json=as_json)


def _list(plan: Plan, *, as_json: bool) -> None:
    if as_json:
        waiting = {"changes": plan.changes, "suggestions": plan.all_suggestions}
        print_json({name: [change.as_json() for change in found] for name, found in waiting.items()})
    elif not plan.reviewable:
        say("Nothing to review.")
    else:
        for change in plan.reviewable:
            print_change(change, whole=True)


def _ask(plan: Plan) -> tuple[list[str], list[str]]:
    require_committed(plan, plan.reviewable)
    answers: dict[str, list[str]] = {"y": [], "n": [], "s": []}
    asked = [change for change in plan.reviewable if change.op != "count"] or plan.changes
    for number, change in enumerate(asked, 1):
        print_change(change, whole=True)
        question = f"[{number}/{len(asked)}] Accept? y = yes, n = never, s = skip, q = stop here"
        try:
            answer = click.prompt(
                question, type=click.Choice("ynsq", case_sensitive=False), show_choices=False
            )
        except click.Abort:
            raise InputError(
                "The review was broken off, and nothing was applied. Answer q to keep the answers so far; "
                "without a terminal, use --all, --accept or --refuse."
            ) from None
        if answer == "q":
            break
        answers[answer].append(change.id)
        say()
    return answers["y"], answers["n"]


def _print(reviewed: Reviewed, *, as_json: bool) -> None:
    outcome = {"accepted": reviewed.accepted, "refused": reviewed.refused, "undecided": reviewed.undecided}
    if as_json:
        print_json(
            {"commit": reviewed.commit} | {name: [c.id for c in found] for name, found in outcome.items()}
        )
        return
    say(", ".join(f"{len(changes)} {name}" for name, changes in outcome.items()) + ".", bold=True)
    if reviewed.commit:
        say("Committed on your branch. `memgit restore` brings back what was removed.")
