"""Putting an agenda to a model, one brief after another, within a budget."""

from collections.abc import Callable, Iterator
from typing import Protocol

from memgit.judge.agenda import Agenda
from memgit.judge.brief import Brief
from memgit.judge.models import (
    LONGEST_COMPLAINT,
    SMALLEST_BRIEF,
    Model,
    ModelError,
    NotStartedError,
    TooLongError,
)
from memgit.judge.proposal import find_proposals
from memgit.language.secrets import redact
from memgit.messages import counted, one_line, warn

_MOST_FAILURES = 8


class BriefWriter(Protocol):
    def write(self, agenda: Agenda, size: int, budget: int, most_tasks: int | None = None) -> Brief: ...


class Asker:
    """Sends briefs of at most `size` characters to a model, and counts what it has sent.

    `advance` is called with each amount that is spent. A failure loses nothing: what its brief asked about
    stays to be asked on another night.
    """

    def __init__(self, model: Model, size: int, advance: Callable[[int], object]) -> None:
        self.model, self._size, self._advance = model, size, advance
        self._most_tasks: int | None = None
        self.failures: list[ModelError] = []
        self.prompts = self.characters = 0
        self.answered: list[Agenda] = []
        """The tasks of each brief that got an answer."""
        self.answered_characters = 0
        self.spent = 0
        """How much of the budget is used. A prompt that was too long is free, or it could use it all."""

    def ask(self, briefer: BriefWriter, agenda: Agenda, budget: int) -> Iterator[tuple[Brief, list[object]]]:
        """Yield each brief that is answered, with its proposals. `budget` includes what is `spent`."""
        # A last scrap of the budget would go mostly on instructions.
        least = max(SMALLEST_BRIEF, min(self._size, budget - self.spent) // 4)
        while agenda and budget - self.spent >= least and not self._has_given_up():
            brief = briefer.write(agenda, self._size, budget - self.spent, self._most_tasks)
            if not brief.covers:  # Its first line does not fit with its headings.
                agenda = agenda.without(agenda.first(1))
                continue
            try:
                yield brief, self._answer(brief)
            except TooLongError as error:
                if self._shrink(brief, error):
                    continue
                self.failures.append(error)
            except ModelError as error:
                self.failures.append(error)
            self.spent += len(brief.text)
            self._advance(len(brief.text))
            agenda = agenda.without(brief.covers)

    def warn_of_failures(self) -> None:
        if self.failures:
            failed = f" for {counted(len(self.failures), 'prompt')}" if self.prompts > 1 else ""
            warn("The dream went on without the model%s: %s", failed, redact(str(self.failures[-1])))

    def _has_given_up(self) -> bool:
        return len(self.failures) >= _MOST_FAILURES or any(error.is_final for error in self.failures)

    def _answer(self, brief: Brief) -> list[object]:
        self.prompts += 1
        self.characters += len(brief.text)
        try:
            answer: object = self.model(brief.text)
        except NotStartedError:
            self.prompts -= 1
            self.characters -= len(brief.text)
            raise
        except ModelError:
            raise
        except Exception as error:  # A program's own function may raise anything.
            cause = one_line(f"{type(error).__name__}: {error}", LONGEST_COMPLAINT)
            raise ModelError(f"it raised {cause}") from error
        if not isinstance(answer, str):
            raise ModelError(f"it returned {type(answer).__name__}. Return its answer as text.")
        # Some commands print the prompt before the answer, and the prompt has examples.
        proposals = proposals_in(answer.replace(brief.text.strip(), ""))
        self.answered.append(brief.covers)
        self.answered_characters += len(brief.text)
        return proposals

    def _shrink(self, brief: Brief, error: TooLongError) -> bool:
        """Make the next briefs smaller. False if this one cannot be split."""
        size = min(error.fits or len(brief.text) // 2, len(brief.text) * 3 // 4)
        if size < SMALLEST_BRIEF:
            if len(brief.covers) == 1:
                return False
            self._most_tasks = len(brief.covers) // 2
        self._size = max(size, SMALLEST_BRIEF)
        warn("A prompt was too long for the model, so the work goes in smaller ones: %s", redact(str(error)))
        return True


def proposals_in(answer: str) -> list[object]:
    """The proposals in a model's answer, not yet checked. Raises ModelError if it is no answer."""
    if (proposals := find_proposals(answer)) is None:
        raise ModelError(
            'its answer holds no valid JSON of the form {"proposals": [...]}. '
            "Correct the answer, or try a more capable model."
        )
    return proposals
