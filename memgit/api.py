"""The public Python API: each command as a method. docs/reference/python.md lists what is promised."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from memgit.agents.setup.additions import is_told_to_cite
from memgit.agents.setup.plan import Setup, apply_setup, plan_setup
from memgit.agents.sync.run import Synced, sync
from memgit.check.finding import Finding, Report
from memgit.check.run import check_repository
from memgit.diff import Diff, diff
from memgit.dream.archive import list_archive, restore
from memgit.dream.branch import Dream, finish_dream
from memgit.dream.change import Change
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.plan import plan_dream, write_brief
from memgit.dream.review import Answers, Reviewed, apply_answers, open_review
from memgit.errors import InputError
from memgit.github.publish import Published, PublishOptions, publish_dream
from memgit.health.report import Status, status
from memgit.health.tune import Tuning, tune
from memgit.judge.models import Model
from memgit.judge.models.command import Agent
from memgit.judge.models.settings import NO_AGENT
from memgit.memory.archive import Archived
from memgit.memory.memory import Memory
from memgit.memory.refusals import Refusal, list_refusals, withdraw_refusals
from memgit.memory.snapshot import WorkingTree
from memgit.recall.answer import Answer, Hit, Withheld
from memgit.recall.citing import mark
from memgit.recall.explain import Explanation, why
from memgit.recall.search import DEFAULT_HITS, open_listing, recall
from memgit.repo.repository import Repository
from memgit.sources.ingest import Ingested, ingest
from memgit.sources.remember import Remembered, remember

__all__ = ["Answer", "Change", "Dream", "Finding", "Hit", "Report", "Withheld", "Workspace"]


class Workspace:
    """The memory in the git repository that holds `directory`. Each call sees the files as they then are."""

    def __init__(self, directory: str | os.PathLike[str] = ".") -> None:
        self.root: Path = Repository.open(directory).root

    def recall(self, query: str, *, k: int = DEFAULT_HITS, also: Sequence[str] = ()) -> Answer:
        """Return up to `k` hits, best first, and what was withheld. `also` holds other wordings."""
        return recall(self._repository, query, k, also)

    def why(self, entry_id: str, *, query: str | None = None) -> Explanation:
        """Return an entry's history and each factor of its score."""
        return why(self._repository, entry_id, query)

    def cite(self, *ids: str) -> None:
        """Record that entries were used."""
        mark(self._repository, "cite", ids)

    def confirm(self, *ids: str) -> None:
        """Record that entries are still true, which resets their age."""
        mark(self._repository, "confirm", ids)

    def pin(self, *ids: str, undo: bool = False) -> None:
        """Keep entries from decaying, expiring or being pruned."""
        mark(self._repository, "unpin" if undo else "pin", ids)

    def remember(self, text: str) -> Remembered:
        """Write `text` to today's log, marked for the next dream to promote."""
        return remember(self._repository, text)

    def dream(
        self,
        *,
        dry_run: bool = False,
        limit: int | None = None,
        model: Callable[[str], str] | None = None,
        proposals: str | None = None,
        agent: str | None = None,
    ) -> Dream:
        """Build the branch memgit/dream.

        `model` answers a brief, or else the installed `agent` does. `proposals` is an answer to `brief()`.
        """
        dreamer = Dreamer(_model(model, agent), proposals, is_trial=dry_run and proposals is not None)
        plan = plan_dream(self._repository, limit=limit, dreamer=dreamer)
        return finish_dream(plan, dry_run=dry_run)

    def brief(self) -> str:
        """Return the prompt from which a model proposes changes. Give its answer to `dream`."""
        return write_brief(self._repository, Dreamer()).text

    def pull_request(
        self,
        *,
        limit: int | None = None,
        model: Callable[[str], str] | None = None,
        agent: str | None = None,
        sign_commits: bool = False,
    ) -> Published:
        """Dream, and keep one pull request on GitHub up to date."""
        options = PublishOptions(limit, dreamer=Dreamer(_model(model, agent)), sign_commits=sign_commits)
        return publish_dream(self._repository, options)

    def review(
        self,
        *,
        accept: Collection[str] = (),
        refuse: Collection[str] = (),
        reword: Mapping[str, str] | None = None,
        move: Mapping[str, str] | None = None,
        never: Collection[str] = (),
    ) -> Reviewed:
        """Commit the accepted changes and suggestions, and remember the refused, each given by its id.

        `reword` and `move` accept one with other text, or at `FILE#HEADING`. `never` refuses whole files.
        """
        return apply_answers(
            open_review(self._repository), Answers(accept, refuse, reword or {}, move or {}, never)
        )

    def refusals(self) -> Sequence[Refusal]:
        """Return the changes and files that were refused in reviews."""
        return list_refusals(self._repository)

    def withdraw(self, *ids: str) -> Sequence[Refusal]:
        """Take refusals back."""
        return withdraw_refusals(self._repository, ids)

    def archive(self) -> Sequence[Archived]:
        """Return what dreams have archived."""
        return list_archive(self._repository)

    def restore(self, *ids: str) -> Sequence[Archived]:
        """Put archived entries back in the working tree."""
        return restore(self._repository, ids)

    def check(self, *, staged: bool = False, strict: bool = False, fix: bool = False) -> Report:
        """Find faults in memory. `staged` checks the index, and `fix` makes the sure repairs."""
        return check_repository(self._repository, staged=staged, strict=strict, fix=fix)

    def diff(self, base: str, head: str | None = None) -> Diff:
        """Return how memory changed from the revision `base` to `head`, or to the working tree."""
        return diff(self._repository, base, head)

    def status(self) -> Status:
        """Return the health of memory, and what to do next."""
        memory = Memory(open_listing(self._repository, with_named=False))
        return status(memory, is_set_up=is_told_to_cite(memory))

    def tune(self, *, apply: bool = False) -> Tuning:
        """Fit the decay curves to the history. `apply` writes the better ones to the config."""
        return tune(self._repository, apply=apply)

    def ingest(self, *paths: str | os.PathLike[str], dry_run: bool = False) -> Ingested:
        """Collect citations and statements from the given transcripts, or else this repository's."""
        return ingest(self._repository, [Path(path) for path in paths], dry_run=dry_run)

    def init(self, *, phase: int = 1, agents: Sequence[str] = (), dry_run: bool = False) -> Setup:
        """Connect the repository's agent to memgit."""
        memory = Memory(WorkingTree(self._repository))
        setup = plan_setup(memory, phase=phase, agents=agents)
        if not dry_run:
            apply_setup(memory, setup)
        return setup

    def sync(self, *, allow_wipe: bool = False) -> Synced:
        """Commit memory and the inbox, pull and push."""
        return sync(self._repository, allow_wipe=allow_wipe)

    @property
    def _repository(self) -> Repository:
        return Repository.open(self.root)


def _model(model: Model | None, agent: str | None) -> Model | None:
    """Return the model that one of the two arguments gives, if either does."""
    if not agent or agent == NO_AGENT:
        return model
    if model:
        raise InputError("Both `model` and `agent` are given. Keep one.")
    return Agent(agent)
