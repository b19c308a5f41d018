"""A dream whose prompts the agent at hand answers, one call at a time.

No process waits between the calls. Each answer is stored, and the dream is planned again from its start with
the answers so far, up to the first prompt that has none. So this knows nothing of the dreamer's rounds, and
the work can be broken off anywhere. It rests on the same memory giving the same prompts.
"""

import hashlib
import json
import posixpath
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Self

from memgit import clock
from memgit.dream.branch import Dream, finish_dream
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.plan import plan_dream
from memgit.errors import InputError
from memgit.files import read_if_present, write_atomically
from memgit.judge.journal import Journal
from memgit.judge.models import NIGHTLY_BUDGET, ModelError
from memgit.judge.models.settings import choose_brief_size, choose_budget
from memgit.memory.config import CONFIG_FILE
from memgit.memory.layout import Scope
from memgit.memory.listing import find_layout
from memgit.memory.snapshot import Revision, Snapshot, WorkingTree
from memgit.messages import warn
from memgit.repo.repository import Repository

_BUDGET = 3 * NIGHTLY_BUDGET
"""Less than a first night's budget, since all the prompts share one context with the conversation."""


@dataclass
class StepwiseDream:
    """An unfinished dream, as it is stored between calls.

    The commit and the time stay those of its start, or midnight or a commit would void the answers.
    """

    base: str
    began: str
    footing: str
    """A digest of the journal and the config at the start."""
    answers: dict[str, str] = field(default_factory=dict)
    """The answers so far, by the names of their prompts."""
    prompt: str = ""
    """The prompt that waits for its answer."""
    pages_given: list[int] = field(default_factory=list)

    @property
    def prompt_name(self) -> str:
        return _digest(self.prompt.encode())

    @classmethod
    def begin(cls, repository: Repository) -> Self:
        return cls(repository.resolve("HEAD"), clock.now().isoformat(), _state_digest(repository))

    @classmethod
    def load(cls, repository: Repository) -> Self | None:
        if not (stored := read_if_present(_file(repository))):
            return None
        try:
            return cls(**json.loads(stored))
        except (ValueError, TypeError):
            warn("The record of the unfinished dream is damaged, so it starts again.")
            return None

    def save(self, repository: Repository) -> None:
        write_atomically(_file(repository), json.dumps(asdict(self)).encode())

    def can_resume(self, repository: Repository) -> bool:
        """Whether the journal and config are unchanged. From an older day or commit, it needs an answer."""
        if self.footing != _state_digest(repository) or not repository.find(self.base):
            return False
        if self.base == repository.find("HEAD"):
            return bool(self.answers) or datetime.fromisoformat(self.began).date() == clock.now().date()
        # An uncommitted config binds only a dream on HEAD.
        now, then = WorkingTree(repository), Revision(repository, self.base)
        return bool(self.answers) and _config_bytes(now) == _config_bytes(then)

    def record(self, repository: Repository, answer: str) -> None:
        """Store the answer to the waiting prompt.

        It must be valid JSON, since the agent can try again and no proposal should get lost.
        """
        start, end = answer.find("{"), answer.rfind("}")
        try:
            proposals = json.loads(answer[start : end + 1], strict=False).get("proposals")
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"The answer is no JSON object ({error}). Correct it and send it again."
            ) from None
        if not isinstance(proposals, list):
            raise InputError('The answer must be {"proposals": [...]}. Correct it and send it again.')
        self.answers[self.prompt_name] = json.dumps({"proposals": proposals})
        self.prompt = ""
        self.save(repository)


def advance_dream(
    repository: Repository, earlier: StepwiseDream | None, *, stop: bool = False
) -> StepwiseDream | Dream:
    """Plan up to the next unanswered prompt, or finish the dream. `stop` finishes with the answers so far."""
    progress = earlier if earlier and earlier.can_resume(repository) else StepwiseDream.begin(repository)
    if progress.prompt and not stop:
        # Without planning again, which may be what a client just gave up waiting for.
        return replace(progress, pages_given=[])
    model = _ReplayingModel(earlier.answers if earlier else {}, stop)
    dreamer = Dreamer(
        model, brief_size=choose_brief_size(), budget=choose_budget() or _BUDGET, saves_each_answer=False
    )
    try:
        with clock.frozen_at(datetime.fromisoformat(progress.began)):
            plan = plan_dream(repository, progress.base, dreamer=dreamer)
    except _Unanswered as unanswered:
        if model.used != model.answers:
            warn("Memory has changed, so some of what was answered is asked again.")
        progress.answers, progress.prompt, progress.pages_given = model.used, unanswered.prompt, []
        progress.save(repository)
        return progress
    dream = finish_dream(plan, dry_run=False)
    _file(repository).unlink(missing_ok=True)
    if progress.base != repository.find("HEAD"):
        warn("What was committed after this dream began waits for the next one.")
    return dream


class _Unanswered(BaseException):
    """Stops the planning at a prompt that has no answer.

    It is no `Exception`, which the dreamer would take for a model's failure and go on without it.
    """

    def __init__(self, prompt: str) -> None:
        self.prompt = prompt


class _ReplayingModel:
    """A model that gives the stored answers."""

    def __init__(self, answers: dict[str, str], stop: bool) -> None:
        self.answers, self._stop = answers, stop
        self.used: dict[str, str] = {}

    def __call__(self, prompt: str) -> str:
        name = _digest(prompt.encode())
        if name in self.answers:
            return self.used.setdefault(name, self.answers[name])
        if self._stop:
            raise ModelError("it was told to stop. The rest waits for the next dream.", is_final=True)
        raise _Unanswered(prompt)

    def __str__(self) -> str:
        return "the agent in this chat"


def _digest(content: bytes) -> str:
    return "p" + hashlib.sha256(content).hexdigest()[:8]


def _state_digest(repository: Repository) -> str:
    journal = read_if_present(repository.private_dir / Journal.file) or b""
    return _digest(journal + _config_bytes(WorkingTree(repository)))


def _config_bytes(snapshot: Snapshot) -> bytes:
    layout, _ = find_layout(snapshot)
    places = (CONFIG_FILE, posixpath.join(layout.home, CONFIG_FILE))
    return b"".join(snapshot.read_scope(Scope(files=places)).values())


def _file(repository: Repository) -> Path:
    return repository.git_dir / "memgit" / "sitting.json"
