"""Asking the owner about each change of a dream."""

from dataclasses import replace

import click

from memgit.cli.changes import print_change
from memgit.cli.terminal import note, say, styled
from memgit.dream.amendments import can_move, can_reword
from memgit.dream.change import Change
from memgit.dream.plan import Plan
from memgit.dream.review import Answers, accepted_changes
from memgit.errors import InputError


def ask(plan: Plan) -> Answers:
    try:
        return _Interview(plan).run()
    except click.Abort:
        raise InputError(
            "The review was broken off, and nothing was applied. Answer q to keep the answers so far; "
            "without a terminal, use --all, --accept or --refuse."
        ) from None


class _Interview:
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
        """Whether to go on. A new wording or place is shown first, and counts only after a yes."""
        draft = replace(self._answers, accept=[*self._answers.accept, change.id])
        shown = change
        while True:
            print_change(shown, whole=True)
            answer = _choose(change, position)
            try:
                if answer in "em":
                    revised = _reword(draft, change, shown) if answer == "e" else _move(draft, change, shown)
                    shown, draft = self._as_made(change, revised), revised
                    continue
                answers = draft if answer == "y" else self._without(change, shown, answer)
                accepted_changes(self._plan, answers)
            except InputError as error:
                note(str(error), fg="red")
                continue
            self._answers = answers
            return answer != "q"

    def _as_made(self, change: Change, answers: Answers) -> Change:
        taken = [other for other in self._plan.reviewable if other.id in answers.taken]
        return accepted_changes(self._plan, answers)[taken.index(change)]

    def _without(self, change: Change, shown: Change, answer: str) -> Answers:
        """The answers so far, with a no to the change or to its file."""
        if answer == "n":
            return replace(self._answers, refuse=[*self._answers.refuse, change.id])
        if answer == "f":
            question = "File never to edit, or log never to promote from"
            return replace(self._answers, never=[*self._answers.never, _prompt(question, shown.path)])
        return self._answers


def _choose(change: Change, position: str) -> str:
    choices = {"y": "yes", "n": "never"}
    if can_reword(change):
        choices["e"] = "reword"
    if can_move(change):
        choices["m"] = "move"
    if change.op != "count":
        choices["f"] = "never this file"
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
