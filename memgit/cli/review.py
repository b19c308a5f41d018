"""`memgit review`."""

from dataclasses import replace
from pathlib import Path

import click

from memgit.cli.changes import print_change
from memgit.cli.review_questions import ask
from memgit.cli.terminal import json_option, print_json, say
from memgit.dream.plan import Plan
from memgit.dream.review import Answers, Reviewed, apply_answers, open_review, require_committed
from memgit.repo.repository import Repository


@click.command("review")
@click.option("--list", "only_list", is_flag=True, help="Show the waiting changes, and decide nothing.")
@click.option("--accept", multiple=True, metavar="ID", help="Accept this change without asking.")
@click.option("--refuse", multiple=True, metavar="ID", help="Refuse this change without asking.")
@click.option("--reword", multiple=True, nargs=2, metavar="ID TEXT", help="Accept this change in your words.")
@click.option(
    "--move",
    multiple=True,
    nargs=2,
    metavar="ID PLACE",
    help="Accept this promotion at FILE or FILE#HEADING.",
)
@click.option(
    "--never", multiple=True, metavar="FILE", help="Let no dream edit this file or promote from it."
)
@click.option("--all", "accept_rest", is_flag=True, help="Accept all other changes, but no suggestion.")
@json_option
@click.pass_obj
def command(
    directory: Path,
    only_list: bool,
    accept: tuple[str, ...],
    refuse: tuple[str, ...],
    reword: tuple[tuple[str, str], ...],
    move: tuple[tuple[str, str], ...],
    never: tuple[str, ...],
    accept_rest: bool,
    as_json: bool,
) -> None:
    """Accept, reword, move or refuse a dream's changes and suggestions, one by one.

    Accepted changes are committed on your branch. Refused ones are not proposed again without newer evidence.
    """
    plan = open_review(Repository.open(directory))
    answers = Answers(accept, refuse, dict(reword), dict(move), never)
    is_decided = bool(answers) or accept_rest
    if only_list or (not is_decided and (as_json or not plan.reviewable)):
        _list(plan, as_json=as_json)
        return
    if accept_rest:
        rest = [c.id for c in plan.changes if c.id not in refuse and not c.files & answers.barred_files]
        answers = replace(answers, accept=[*accept, *rest])
    elif not is_decided:
        require_committed(plan, plan.reviewable)
        answers = ask(plan)
    _print(apply_answers(plan, answers), as_json=as_json)


def _list(plan: Plan, *, as_json: bool) -> None:
    if as_json:
        waiting = {"changes": plan.changes, "suggestions": plan.all_suggestions}
        print_json({name: [change.as_json() for change in found] for name, found in waiting.items()})
    elif not plan.reviewable:
        say("Nothing to review.")
    else:
        for change in plan.reviewable:
            print_change(change, whole=True)


def _print(reviewed: Reviewed, *, as_json: bool) -> None:
    if as_json:
        print_json(reviewed.as_json())
        return
    for number, line in enumerate(reviewed.describe()):
        say(line, bold=not number)
