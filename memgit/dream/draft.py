"""What a dream has decided so far."""

from typing import Self

from memgit.dream.change import Change, Evidence
from memgit.dream.input import DreamInput
from memgit.judge.teaching import TaughtQuestions
from memgit.judge.verdicts import Verdicts
from memgit.memory.edits import Splice
from memgit.memory.entry import Entry


class DraftPlan:
    """A plan in the making. Only a function that is given the draft can depend on earlier proposers."""

    def __init__(self, verdicts: Verdicts, questions: TaughtQuestions) -> None:
        self.verdicts = verdicts
        """The stored ones, and those that a model gives during this dream."""
        self.questions = questions
        self.changes: list[Change] = []
        """The changes and suggestions that have passed the verifier."""
        self.has_more = False
        """Whether a proposer stopped early, and left changes for another dream."""
        self.splices: dict[str, list[Splice]] = {}
        """The edits of its changes, by file."""
        self._evidence: set[Evidence] = set()
        self._ids: set[str] = set()

    @classmethod
    def start(cls, inputs: DreamInput) -> Self:
        questions = TaughtQuestions(inputs.memory, inputs.uncommitted | inputs.refusals.files)
        return cls(Verdicts.load(inputs.memory.repository), questions)

    def __contains__(self, change: Change) -> bool:
        return change.id in self._ids

    def add(self, change: Change) -> None:
        self.changes.append(change)
        self._ids.add(change.id)
        self._evidence.update(change.evidence)
        for splice in change.splices:
            self.splices.setdefault(splice.path, []).append(splice)

    def collides(self, splice: Splice) -> bool:
        """Whether one of its changes edits any of the same lines."""
        return any(map(splice.overlaps, self.splices.get(splice.path, ())))

    def edits(self, entry: Entry) -> bool:
        return self.collides(Splice.removing(entry))

    def rests_on(self, entry: Entry) -> bool:
        """Whether the entry is the evidence for one of its changes."""
        return Evidence.of(entry) in self._evidence
