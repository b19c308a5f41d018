"""The commands for the owner's decisions: `review` takes them, and `refusals` and `restore` undo them."""

from dataclasses import replace
from pathlib import Path

import click

from memgit.agents.recovery import Recovered, recover
from memgit.cli.terminal import json_option, note, print_json, say, styled
from memgit.dream.archive import list_archive, restore
from memgit.dream.change import Change, described
from memgit.dream.plan import Plan
from memgit.dream.review import (
    Answers,
    Reviewed,
    accepted_changes,
    apply_answers,
    can_move,
    can_reword,
    open_review,
    require_committed,
)
from memgit.errors import InputError
from memgit.memory.refusals import list_refusals, withdraw_refusals
from memgit.messages import counted, one_line
from memgit.repo.repository import Repository

_COLOURS = {"before": "red", "after": "green"}


@click.command("review")
@click.option("--list", "only_list", is_flag=True, help="Show the waiting changes, and decide nothing.")
@click.option("--accept", multiple=True, metavar="ID", help="Accept this change without asking.")
@click.option("--refuse", multiple=True, metavar="ID", help="Refuse this change without asking.")
@click.option(
    "--reword",
    multiple=True,
    nargs=2,
    metavar="ID TEXT",
    help="Accept this change, with TEXT as its new text.",
)
@click.option(
    "--move",
    multiple=True,
    nargs=2,
    metavar="ID PLACE",
    help="Accept this promotion, but put it in PLACE: FILE or FILE#HEADING.",
)
@click.option(
    "--never", multiple=True, metavar="FILE", help="Let no dream edit this file or promote from it."
)
@click.option(
    "--all",
    "accept_rest",
    is_flag=True,
    help="Accept every change that you do not refuse. Suggestions still need --accept.",
)
@json_option
@click.pass_obj
def review_command(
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
    """Accept or refuse a dream's changes, one by one.

    With no options, it asks about each change and suggestion, and lets you reword or move it. Accepted
    changes are committed on your branch. Refused ones are not proposed again without newer evidence.
    """
    plan = open_review(Repository.open(directory))
    answers = Answers(accept, refuse, dict(reword), dict(move), never)
    is_decided = bool(answers) or accept_rest
    if only_list or (not is_decided and (as_json or not plan.reviewable)):
        _print_waiting(plan, as_json=as_json)
        return
    if accept_rest:
        answers = answers.accepting_rest(plan)
    elif not is_decided:
        require_committed(plan, plan.reviewable)
        answers = _ask(plan)
    _print_reviewed(apply_answers(plan, answers), as_json=as_json)


def print_change(change: Change, *, whole: bool = False) -> None:
    """Print a change as a coloured before and after. Unless `whole`, long text is shortened."""
    for role, line in described(change, whole=whole):
        say(line, _COLOURS.get(role), bold=role == "title", dim=role == "grounds")
    say()


def _print_waiting(plan: Plan, *, as_json: bool) -> None:
    if as_json:
        waiting = {"changes": plan.changes, "suggestions": plan.all_suggestions}
        print_json({name: [change.as_json() for change in found] for name, found in waiting.items()})
    elif not plan.reviewable:
        say("Nothing to review.")
    else:
        for change in plan.reviewable:
            print_change(change, whole=True)


def _print_reviewed(reviewed: Reviewed, *, as_json: bool) -> None:
    if as_json:
        print_json(reviewed.as_json())
        return
    for number, line in enumerate(reviewed.describe()):
        say(line, bold=not number)


def _ask(plan: Plan) -> Answers:
    try:
        return _Questions(plan).run()
    except click.Abort:
        raise InputError(
            "The review was broken off, and nothing was applied. Answer q to keep the answers so far; "
            "without a terminal, use --all, --accept or --refuse."
        ) from None


class _Questions:
    """Asks about one change after another, and collects the answers."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._answers = plan, Answers()

    def run(self) -> Answers:
        asked = [change for change in self._plan.reviewable if change.op != "count"] or self._plan.reviewable
        for number, change in enumerate(asked, 1):
            if change.files & self._answers.barred_files:
                continue
            if not self._decide(change, f"[{number}/{len(asked)}]"):
                break
            say()
        return self._answers

    def _decide(self, change: Change, position: str) -> bool:
        """Ask about one change, and return False if the user stops here.

        A new wording or place is shown first, and counts only after a yes.
        """
        draft = replace(self._answers, accept=[*self._answers.accept, change.id])
        shown = change
        while True:
            print_change(shown, whole=True)
            answer = _choose(change, position)
            try:
                if answer in "em":
                    revised = _reword(draft, change, shown) if answer == "e" else _move(draft, change, shown)
                    shown, draft = self._revised(change, revised), revised
                    continue
                answers = draft if answer == "y" else self._declined(change, shown, answer)
                accepted_changes(self._plan, answers)
            except InputError as error:
                note(str(error), fg="red")
                continue
            self._answers = answers
            return answer != "q"

    def _revised(self, change: Change, answers: Answers) -> Change:
        """Return `change` as `answers` reword or move it."""
        taken = [other for other in self._plan.reviewable if other.id in answers.taken]
        return accepted_changes(self._plan, answers)[taken.index(change)]

    def _declined(self, change: Change, shown: Change, answer: str) -> Answers:
        """Return the answers so far, with the change or its file refused if `answer` says so."""
        if answer == "n":
            return replace(self._answers, refuse=[*self._answers.refuse, change.id])
        if answer == "f":
            question = "File never to edit, or log never to promote from"
            return replace(self._answers, never=[*self._answers.never, _prompt(question, shown.path)])
        return self._answers


def _choose(change: Change, position: str) -> str:
    """Ask what to do with a change, and return the letter that was typed."""
    choices = {"y": "yes", "n": "refuse"}
    if can_reword(change):
        choices["e"] = "reword"
    if can_move(change):
        choices["m"] = "move"
    if change.op != "count":
        choices["f"] = "refuse this file"
    choices |= {"s": "skip", "q": "stop here"}
    question = f"{position} Accept? {', '.join(f'{key} = {meaning}' for key, meaning in choices.items())}"
    return str(
        click.prompt(question, type=click.Choice([*choices], case_sensitive=False), show_choices=False)
    )


def _reword(answers: Answers, change: Change, shown: Change) -> Answers:
    lines = [_prompt("New text", line) if line else "" for line in (shown.after or "").split("\n")]
    return replace(answers, reword={**answers.reword, change.id: "\n".join(lines)})


def _move(answers: Answers, change: Change, shown: Change) -> Answers:
    return replace(answers, move={**answers.move, change.id: _prompt("FILE or FILE#HEADING", shown.path)})


def _prompt(question: str, default: str) -> str:
    return str(click.prompt(f"{question} [{styled(default)}]", default=default, show_default=False))


@click.command("refusals")
@click.option(
    "--withdraw", multiple=True, metavar="ID", help="Take back a refusal, by a change's id or a file's path."
)
@json_option
@click.pass_obj
def refusals_command(directory: Path, withdraw: tuple[str, ...], as_json: bool) -> None:
    """List what you refused in reviews, or take a refusal back.

    A dream does not propose a refused change again without newer evidence, and leaves a refused file alone.
    """
    repository = Repository.open(directory)
    refusals = withdraw_refusals(repository, withdraw) if withdraw else list_refusals(repository)
    if as_json:
        print_json({"refusals": [refusal.as_json() for refusal in refusals]})
        return
    if not refusals:
        say("Nothing has been refused.")
    for refusal in refusals:
        state = "withdrawn" if refusal.withdrawn else f"refused on {refusal.day}"
        say(f"{refusal.id} {refusal.op}, {state}: {one_line(refusal.summary, 80)}")


@click.command("restore")
@click.argument("ids", metavar="ID...", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="Show what is archived, with its ids.")
@click.option(
    "--from",
    "source",
    metavar="COMMIT",
    help="Restore from git instead: give files in place of ids, to bring back the entries "
    "that they have lost since COMMIT.",
)
@json_option
@click.pass_obj
def restore_command(
    directory: Path, ids: tuple[str, ...], only_list: bool, source: str | None, as_json: bool
) -> None:
    """Bring back entries that a dream archived.

    An ID is that of an entry, or of the change that removed it. This edits your files, for you to commit.
    No dream removes the entries again without newer evidence.
    """
    if only_list == bool(ids) or (only_list and source):
        raise click.UsageError("Give the ids to restore, or --list to see them.")
    repository = Repository.open(directory)
    if source:
        _print_recovered([recover(repository, source, path) for path in ids], as_json)
        return
    items = list_archive(repository) if only_list else restore(repository, ids)
    if as_json:
        print_json({"archived" if only_list else "restored": [item.as_json() for item in items]})
        return
    if not items:
        say("The archive is empty.")
    for item in items:
        lead = f"{item.day} {item.op} from" if only_list else "Restored to"
        say(f"[{next(iter(item.ids), item.change)}] {lead} {item.path}: {one_line(item.markdown, 80)}")


def _print_recovered(files: list[Recovered], as_json: bool) -> None:
    if as_json:
        print_json({"recovered": [file.as_json() for file in files]})
        return
    for file in files:
        say(f"Restored {counted(len(file.ids), 'entry', 'entries')} to {file.path}.")
