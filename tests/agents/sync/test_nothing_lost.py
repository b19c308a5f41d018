"""Two clones are used at random for weeks, and every line, pin and citation is still there at the end.

For more runs than the suite makes: MEMGIT_TEST_SEEDS=100 pytest tests/agents/sync/test_nothing_lost.py
"""

import os
import random
import re
import subprocess
from collections import Counter
from datetime import date, timedelta

import pytest

from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.repo.repository import Repository
from tests.agents.sync.clones import Clones, append
from tests.scratch import set_day

SEEDS = range(int(os.environ.get("MEMGIT_TEST_SEEDS", 4)))
STEPS = 60
FILES = ("MEMORY.md", "memory/yard.md")
WORDS = """amber barrel cedar damson ember fennel gravel heron ivy juniper kettle lantern medlar nettle
    orchard pantry quince rafter sorrel trellis umber vetch willow yarrow""".split()
MARK = re.compile(r"\blot\d+\b")


class Story:
    """What was done, as the model that the clones must agree with. Each line has a mark of its own."""

    def __init__(self, folder, seed):
        self.random, self.day = random.Random(seed), date(2026, 1, 1)
        self.marks, self.pinned, self.cited = [], set(), Counter()
        start = {
            path: f"# Notes\n\n## Yard\n- {self.sentence()}\n- [x] {self.sentence()}\n" for path in FILES
        }
        self.clones = Clones.holding(folder, start)

    def sentence(self):
        self.marks.append(f"lot{len(self.marks)}")
        return "The {} {} keeps {} beside the {} {}".format(self.marks[-1], *self.random.sample(WORDS, 4))

    def step(self):
        weights = {
            self.add: 4,
            self.log: 2,
            self.rewrite: 3,
            self.cite: 8,
            self.pin: 2,
            self.review: 3,
            self.merge_dream: 1,
            self.squash_dream: 2,
            self.pull: 2,
            self.sync: 3,
            self.restore: 2,
        }
        self.day += timedelta(self.random.choice([0, 0, 1, 4]))
        set_day(self.day)
        (action,) = self.random.choices([*weights], weights.values())
        clone = self.random.choice([self.clones.agent, self.clones.other])
        print(self.day, clone.root.name, action.__name__, action(clone) or "")

    def add(self, clone):
        """A fact, a finished task for a dream to expire, or a copy for it to merge."""
        path = self.random.choice(FILES)
        copies = [line for line in clone.read(path).splitlines() if line.startswith("- The")]
        kind = self.random.choice(["fact", "task", "task", "copy"] if copies else ["task"])
        line = (
            self.random.choice(copies)
            if kind == "copy"
            else f"- {'[x] ' * (kind == 'task')}{self.sentence()}"
        )
        append(clone, path, f"{line}\n")
        return line

    def log(self, clone):
        append(clone, f"memory/{self.day}.md", f"- Remember: {self.sentence()}\n")

    def rewrite(self, clone):
        """As agents do: the whole file, without its frontmatter, with a line moved and one reworded."""
        path = self.random.choice(FILES)
        lines = re.sub(r"(?s)\A---\n.*?\n---\n", "", clone.read(path)).splitlines()
        if items := [n for n, line in enumerate(lines) if MARK.search(line)]:
            one, other = self.random.choices(items, k=2)
            if is_reworded(MARK.search(lines[one])[0]):
                lines[one] += f" {self.random.choice(WORDS)}"
            lines[one], lines[other] = lines[other], lines[one]
        clone.write({path: "\n".join([*lines, ""])})
        return path

    def cite(self, clone):
        mark = self.use(clone, "cite")
        self.cited[mark] += 1
        return mark

    def pin(self, clone):
        self.pinned.add(mark := self.use(clone, "pin"))
        return mark

    def use(self, clone, command):
        """Early lines are used most, so that both clones use the same ones."""
        clone.commit(self.day)
        entries = sorted((e for e in memory_of(clone).entries() if MARK.search(e.text)), key=number_of)
        entry = min(self.random.choices(entries, k=2), key=number_of)
        clone.run(command, entry.id)
        return f"lot{number_of(entry)}"

    def review(self, clone):
        clone.commit(self.day)
        clone.run("review", "--all")

    def merge_dream(self, clone):
        """The agent goes on working before the dream is merged."""
        clone.commit(self.day)
        if commit := clone.json("dream")["commit"]:
            self.cite(clone)
            clone.commit(self.day)
            clone.git("merge", "-q", "--no-edit", commit)

    def squash_dream(self, clone):
        clone.commit(self.day)
        return [change["op"] for change in clone.dream()]

    def pull(self, clone):
        """With git itself. Its conflicts are left to sync."""
        clone.commit(self.day)
        pull = ["git", "pull", "-q", "--no-rebase", "--no-edit"]
        if subprocess.run(pull, cwd=clone.root, capture_output=True).returncode:
            clone.git("merge", "--abort")
        else:
            clone.git("push", "-q")

    def sync(self, clone):
        clone.run("sync", "--keep-both")

    def restore(self, clone):
        if archived := clone.json("restore", "--list")["archived"]:
            clone.run("restore", (item := self.random.choice(archived))["change"])
            return item["markdown"]
        return None


def is_reworded(mark):
    return int(mark.removeprefix("lot")) % 3 == 1


def memory_of(clone):
    return Memory(WorkingTree(Repository.open(clone.root)))


def number_of(entry):
    return int(MARK.search(entry.text)[0].removeprefix("lot"))


def found_in(clone):
    """The marks of its lines, those that are pinned, and the citations of each."""
    memory = memory_of(clone)
    marks = {
        memory.tally.current_id(e.id): f"lot{number_of(e)}" for e in memory.entries() if MARK.search(e.text)
    }
    cited = Counter()
    for entry_id, mark in marks.items():
        cited[mark] += memory.record(entry_id).citations
    return set(marks.values()), {mark for i, mark in marks.items() if memory.record(i).pinned}, +cited


@pytest.mark.parametrize("seed", SEEDS)
def test_no_line_pin_or_citation_is_lost(tmp_path, seed):
    story = Story(tmp_path, seed)
    agent, other = story.clones.agent, story.clones.other
    for _ in range(STEPS):
        story.step()
    for clone in (agent, other, agent):
        story.sync(clone)
    while story.restore(agent):
        pass
    for clone in (agent, other):
        story.sync(clone)

    fresh = story.clones.origin.clone(tmp_path / "fresh")
    assert found_in(agent) == found_in(other) == found_in(fresh)
    marks, pinned, cited = found_in(fresh)
    assert (marks, pinned) == (set(story.marks), story.pinned)
    assert story.cited - cited == Counter()
    # Where two wordings of a line both live on, each has the citations from before they parted.
    assert [mark for mark in cited - story.cited if not is_reworded(mark)] == []
