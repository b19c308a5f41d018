"""Living through a story twice: in a repository that only grows, and in one where every dream is merged."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchmarks.year.baseline import TfIdf
from benchmarks.year.reader import READERS, Result, outcome, read, value_in
from benchmarks.year.story import Day, Story
from benchmarks.year.workspace import INDEX, Workspace, sealed, set_clock
from memgit.dream.branch import write_dream
from memgit.dream.dreamer.dreamer import Dreamer
from memgit.dream.plan import plan_dream
from memgit.index.database import Index
from memgit.judge.models import Model
from memgit.memory.memory import Memory
from memgit.recall.citing import mark
from memgit.recall.search import DEFAULT_HITS, open_listing, search

ARMS = {
    "flat": "flat TF-IDF",
    "decay": "decay alone",
    "recall": "skeptical recall",
    "dreams": "recall with dreams",
}
MONTH = 30


class Answered(NamedTuple):
    arm: str
    reader: str
    day: int
    situation: str
    outcome: str


class Loaded(NamedTuple):
    """MEMORY.md, which the agent loads into every conversation, on one morning."""

    arm: str
    day: int
    characters: int
    frontmatter: int
    """How many of the characters are memgit's records."""
    current_lines: int
    outdated_lines: int


@dataclass
class Run:
    answers: list[Answered] = field(default_factory=list)
    loaded: list[Loaded] = field(default_factory=list)
    changes: Counter[str] = field(default_factory=Counter)
    """The dreams' changes, by op."""


def simulate(seed: int, days: int, dream_every: int, folder: Path, model: Model | None = None) -> Run:
    story, run = Story(seed), Run()
    with sealed():
        growing, dreaming = (Workspace(folder / f"{name}-{seed}") for name in ("append-only", "dreams"))
        for day in story.days[:days]:
            set_clock(day)
            if day.questions:
                for arm, results in _ask(day, growing, dreaming):
                    run.answers += _grade(arm, day, results)
            if day.number % MONTH == 1 or day.number == days - 1:
                for arm in ARMS:
                    run.loaded.append(_loaded(arm, story, day, dreaming if arm == "dreams" else growing))
            growing.write(day)
            dreaming.write(day)
            if day.number % dream_every == 0:
                run.changes.update(_dream(dreaming, model))
    return run


def _ask(day: Day, growing: Workspace, dreaming: Workspace) -> Iterator[tuple[str, list[list[Result]]]]:
    tf_idf = TfIdf(Memory(open_listing(growing.repository)))
    for arm in ("flat", "decay"):
        yield arm, [tf_idf.search(query, DEFAULT_HITS, decay=arm == "decay") for _, query in day.questions]
    yield "recall", _recall_and_cite(day, growing)
    yield "dreams", _recall_and_cite(day, dreaming)


def _recall_and_cite(day: Day, workspace: Workspace) -> list[list[Result]]:
    """The agent cites what it answered from, true or not."""
    memory = Memory(open_listing(workspace.repository))
    answers = Index.use(memory.listing, lambda index: [search(index, query) for _, query in day.questions])
    results = [[Result(h.id, h.text, h.context, h.age_days) for h in answer.hits] for answer in answers]
    readings = (read(topic, found, "first") for (topic, _), found in zip(day.questions, results, strict=True))
    if cited := [reading.result.id for reading in readings if reading]:
        mark(workspace.repository, "cite", cited)
    return results


def _grade(arm: str, day: Day, results: Sequence[Sequence[Result]]) -> Iterator[Answered]:
    for (topic, _), found in zip(day.questions, results, strict=True):
        for reader in READERS:
            reading = read(topic, found, reader)
            verdict = outcome(topic, day.number, reading.value if reading else None)
            yield Answered(arm, reader, day.number, topic.situation(day.number), verdict)


def _loaded(arm: str, story: Story, day: Day, workspace: Workspace) -> Loaded:
    document = Memory(open_listing(workspace.repository)).documents[INDEX]
    lines = Counter(
        outcome(topic, day.number, value_in(topic, Result(entry.id, entry.text, entry.context, 0)))
        for topic in (*story.facts, *story.tasks)
        if topic.states[0].day < day.number
        for entry in document.entries
    )
    frontmatter = sum(len(line) + 1 for line in document.frontmatter.lines)
    return Loaded(arm, day.number, len(document.text), frontmatter, lines["correct"], lines["outdated"])


def _dream(workspace: Workspace, model: Model | None) -> list[str]:
    dream = write_dream(plan_dream(workspace.repository, dreamer=Dreamer(model)))
    if dream.commit:
        workspace.git("merge", "--quiet", "--ff-only", dream.commit)
    return [change.op for change in dream.changes]
