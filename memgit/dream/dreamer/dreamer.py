"""The proposer that stands for a model: it asks, judges the answer, and keeps the journal."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from memgit.dream.change import Change
from memgit.dream.dreamer.brief import Brief, write_brief
from memgit.dream.dreamer.journal import Journal, Mark, mark
from memgit.dream.dreamer.judging import Judge
from memgit.dream.night import Night
from memgit.dream.plan import Dropped
from memgit.judge.models.model import DEFAULT_SIZE, Model, ModelError
from memgit.judge.proposal import find_proposals
from memgit.language.secrets import redact
from memgit.notices import warn

_MOST_PROPOSALS = 300


@dataclass(frozen=True)
class Dreamer:
    """Pass it to `plan_dream` in `extra`. With no model or answer, it brings back what still waits."""

    model: Model | None = None
    answer: str | None = None
    """What a model made of the last `brief`."""
    brief_size: int = DEFAULT_SIZE
    reread: bool = False
    """Whether to forget what has been read."""
    is_trial: bool = False
    """Whether `answer` is only being tried out, and must leave no trace."""

    def brief(self, night: Night) -> Brief:
        """For someone else to answer. It counts as read once their answer comes back."""
        journal = self._journal(night)
        brief = write_brief(night, journal.read, self.brief_size)
        replace(journal, offered=brief.unread).save(night.memory.repository)
        return brief

    def __call__(self, night: Night) -> Iterator[Change | Dropped]:
        journal = self._journal(night)
        answered, read = self._ask(night, journal)
        if not (answered or read or journal.waiting):
            return
        if len(answered) > _MOST_PROPOSALS:
            warn("Only the first %d of the model's proposals were read.", _MOST_PROPOSALS)
        judge = Judge(night, journal.waiting, answered[:_MOST_PROPOSALS])
        present = set(map(mark, night.memory.entries()))
        if not self.is_trial:
            updated = Journal((journal.read | read) & present, journal.offered - read, judge.waiting)
            updated.save(night.memory.repository)
        yield from judge.changes.values()
        yield from judge.dropped

    def _journal(self, night: Night) -> Journal:
        journal = Journal.load(night.memory.repository)
        return replace(journal, read=frozenset()) if self.reread else journal

    def _ask(self, night: Night, journal: Journal) -> tuple[list[object], frozenset[Mark]]:
        """The proposals, and what was read to make them. After a failure, nothing counts as read."""
        try:
            if self.answer is not None:
                return _proposals_in(self.answer), journal.offered
            if self.model and (brief := write_brief(night, journal.read, self.brief_size)).unread:
                # Some commands print the prompt before the answer, and the prompt has examples.
                return _proposals_in(self.model(brief.text).replace(brief.text.strip(), "")), brief.unread
        except ModelError as error:
            warn("The dream went on without the model: %s", redact(str(error)))
        return [], frozenset()


def _proposals_in(answer: str) -> list[object]:
    if (proposals := find_proposals(answer)) is None:
        raise ModelError('its answer holds no {"proposals": [...]}. Try a more capable model.')
    return proposals
