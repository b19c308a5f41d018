"""Turning a model's proposals into changes, or into reasons why not."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from memgit.dream.change import Change
from memgit.dream.dreamer.editing import edit
from memgit.dream.dreamer.promoting import Promoter, require_promotable
from memgit.dream.dreamer.sources import Located, locate
from memgit.dream.night import Night
from memgit.dream.plan import Dropped
from memgit.dream.verify import objection
from memgit.judge.proposal import Proposal, UnsoundError
from memgit.language.secrets import redact
from memgit.phrases import one_line

_LONGEST_SHOWN = 200


class Judge:
    """Proposals that waited are judged again in silence: most drop out because they were merged."""

    def __init__(self, night: Night, waiting: Iterable[Proposal], answered: Iterable[object]) -> None:
        self._night = night
        self.changes: dict[Proposal, Change] = {}
        self.dropped: list[Dropped] = []
        self._carried: list[Proposal] = []
        old = list(self._located(waiting, is_new=False))
        new = [proposal for proposal in self._located(answered, is_new=True) if proposal not in old]
        self._promoter = Promoter(night, [*old, *new])
        # An open pull request brings its own changes back.
        in_review = {change.evidence for change in night.accepted if change.by_model}
        for proposal in old:
            if proposal.places in in_review:
                self._carried.append(proposal.as_proposal())
            else:
                self._judge(proposal, is_new=False)
        for proposal in self._by_source(new):
            self._judge(proposal, is_new=True)

    @property
    def waiting(self) -> tuple[Proposal, ...]:
        return (*self._carried, *self.changes)

    def _located(self, proposals: Iterable[object], *, is_new: bool) -> Iterator[Located]:
        for data in proposals:
            proposal = None
            try:
                proposal = data if isinstance(data, Proposal) else Proposal.from_data(data)
                located = locate(self._night, proposal)
                if located.op == "promote":
                    require_promotable(self._night, located)
                yield located
            except UnsoundError as error:
                if is_new:
                    self._drop(proposal, error)

    def _by_source(self, proposals: Iterable[Located]) -> Iterable[Located]:
        """A paragraph may hold several facts, and its promotion is one change."""
        joined: dict[object, Located] = {}
        for proposal in proposals:
            key = proposal.evidence[:1] if proposal.op == "promote" else proposal
            first = joined.get(key, proposal)
            evidence = tuple(dict.fromkeys((*first.evidence, *proposal.evidence)))
            texts = tuple(dict.fromkeys((*first.texts, *proposal.texts)))
            joined[key] = replace(first, evidence=evidence, texts=texts)
        return joined.values()

    def _judge(self, proposal: Located, *, is_new: bool) -> None:
        try:
            is_promotion = proposal.op == "promote"
            change = self._promoter.promote(proposal) if is_promotion else edit(self._night, proposal)
            if problem := objection(self._night, change) or self._clash(change):
                raise UnsoundError(problem)
        except UnsoundError as error:
            if is_new:
                self._drop(proposal.as_proposal(), error)
        else:
            self.changes[proposal.as_proposal()] = change

    def _clash(self, change: Change) -> str | None:
        """Two merges that each keep what the other removes would lose the fact."""
        for other in self.changes.values():
            overlap = any(own.overlaps(theirs) for own in change.splices for theirs in other.splices)
            uses = any(
                a.keeper in b.subjects and a.keeper != b.keeper for a, b in ((change, other), (other, change))
            )
            if overlap or uses or other.id == change.id:
                return "another change edits the same lines"
        return None

    def _drop(self, proposal: Proposal | None, error: UnsoundError) -> None:
        places = (*proposal.entries, *proposal.evidence) if proposal else ()
        path = _shown(places[0].path) if places else "memory"
        self.dropped.append(Dropped(proposal.op if proposal else "change", path, _shown(str(error))))


def _shown(text: str) -> str:
    return one_line(redact(text), _LONGEST_SHOWN)
