"""What happens in the year, what the agent writes down and what it is asked. Every arm gets the same."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

FIRST_DAY = date(2025, 1, 6)
YEAR = 365

KNOWN_AT_FIRST = 0.4
LEARNED_BY_DAY = 240
# The chance that a note in the log is appended to MEMORY.md as well.
CURATED = {"fact": 0.35, "change": 0.25, "task": 0.6}
# The chance that nobody writes it down.
UNRECORDED = {"change": 0.05, "finish": 0.2}
UNDER_ITS_SUBJECT = 0.3
IN_GENERAL_WORDS = 0.3
# Mean days between such notes about one fact.
RESTATED_EVERY, MUSED_EVERY, MENTIONED_EVERY = 400, 700, 300
TASK_DAYS = 10
TASK_ASKED_FOR_DAYS = 90
# Questions come in sittings, which saves time. They fall midway between the dreams of every third night.
FIRST_SITTING, SITTING_EVERY, QUESTIONS_A_SITTING = 2, 3, 12
ABOUT_TASKS = 0.25
NOISE_BLOCKS, NOISE_LINES = (1, 4), (2, 7)

OPEN, DONE = "open", "done"

Table = dict[str, Any]


class Line(NamedTuple):
    """Something written about a topic."""

    text: str
    mark: str
    """The words by which a reader knows it, also after a dream has reworded it."""
    value: str | None
    """What it says is true; None for idle talk."""


class State(NamedTuple):
    day: int
    value: str
    is_recorded: bool = True


@dataclass(eq=False)
class Topic:
    """A fact or a task."""

    subject: str
    questions: list[str]
    is_task: bool = False
    states: list[State] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)

    def state_before(self, day: int) -> State:
        return [state for state in self.states if state.day < day][-1]

    def situation(self, day: int) -> str:
        state = self.state_before(day)
        if self.is_task:
            name = "open task" if state.value == OPEN else "finished task"
        else:
            name = "unchanged fact" if state is self.states[0] else "changed fact"
        return name if state.is_recorded else f"{name}, unrecorded"


class Note(NamedTuple):
    heading: str
    markdown: str


@dataclass
class Day:
    """The questions come in the morning, before the notes."""

    number: int
    questions: list[tuple[Topic, str]] = field(default_factory=list)
    log: list[Note] = field(default_factory=list)
    curated: list[Note] = field(default_factory=list)

    @property
    def date(self) -> date:
        return FIRST_DAY + timedelta(days=self.number)


class Story:
    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        facts, self._forms, noise = (_read_pool(name) for name in ("facts", "forms", "noise"))
        self._subjects: dict[str, list[str]] = facts["subjects"]
        self.days = [Day(number) for number in range(YEAR)]
        self.facts = [self._fact(f, name) for f in facts["fact"] for name in self._subjects[f["about"]]]
        self.tasks = [
            self._task(phrases, name)
            for about, jobs in self._forms["tasks"]["about"].items()
            for phrases in jobs
            for name in self._subjects[about]
        ]
        self._random.shuffle(self.facts)
        for day in self.days:
            day.log += self._noise(noise["block"])
            self._random.shuffle(day.log)
        for day in self.days[FIRST_SITTING::SITTING_EVERY]:
            day.questions = [self._question(day.number) for _ in range(QUESTIONS_A_SITTING)]

    def _fact(self, fact: Table, subject: str) -> Topic:
        topic = Topic(subject, [question.format(s=subject) for question in fact["questions"]])
        unused = self._random.sample(fact["values"], len(fact["values"]))
        learned = 0 if self._happens(KNOWN_AT_FIRST) else self._random.randrange(1, LEARNED_BY_DAY)
        topic.states.append(State(learned, unused.pop()))
        self._state_value(topic, fact, learned, CURATED["fact"] if learned else 1)
        for day in self._recurring(learned, fact.get("lasts")):
            if unused:
                topic.states.append(State(day, unused.pop(), not self._happens(UNRECORDED["change"])))
                if topic.states[-1].is_recorded:
                    self._report_change(topic, fact, day)
        for day in self._recurring(learned, RESTATED_EVERY):
            if topic.state_before(day + 1).is_recorded:
                self._state_value(topic, fact, day, 0)
        for day in self._recurring(learned, MUSED_EVERY if unused and "lasts" in fact else None):
            self._talk(topic, fact, day, "musings", self._random.choice(unused))
        for day in self._recurring(learned, MENTIONED_EVERY):
            self._talk(topic, fact, day, "mentions", "")
        return topic

    def _state_value(self, topic: Topic, fact: Table, day: int, curated: float) -> None:
        words = self._words(topic, fact, day, topic.state_before(day + 1).value)
        self._note(topic, day, words, fact["says"], self._forms["fields"], curated)

    def _report_change(self, topic: Topic, fact: Table, day: int) -> None:
        words = self._words(topic, fact, day, topic.states[-1].value) | {"old": topic.states[-2].value}
        sentences = self._forms["changes"] if self._happens(IN_GENERAL_WORDS) else fact["changes"]
        self._note(topic, day, words, sentences, self._forms["field_changes"], CURATED["change"])

    def _note(
        self, topic: Topic, day: int, words: Table, sentences: list[str], fields: list[str], curated: float
    ) -> None:
        """The first day's facts are the MEMORY.md that the year starts with."""
        if day:
            is_field = self._happens(UNDER_ITS_SUBJECT)
            heading = topic.subject if is_field else self._random.choice(self._forms["fact_headings"])
            markdown = self._write(topic, fields if is_field else sentences, words, words["v"], words["v"])
            self.days[day].log.append(Note(heading, markdown))
        if self._happens(curated):
            markdown = self._write(topic, [*fields, *sentences], words, words["v"], words["v"])
            self.days[day].curated.append(Note(topic.subject, markdown))

    def _talk(self, topic: Topic, fact: Table, day: int, forms: str, value: str) -> None:
        markdown = self._write(topic, self._forms[forms], self._words(topic, fact, day, value), value, None)
        self.days[day].log.append(Note(self._random.choice(self._forms["fact_headings"]), markdown))

    def _words(self, topic: Topic, fact: Table, day: int, value: str) -> Table:
        label = self._random.choice(fact["labels"])
        return _with_capitals({"s": topic.subject, "v": value, "label": label}) | {
            "date": self.days[day].date
        }

    def _task(self, phrases: Sequence[str], subject: str) -> Topic:
        forms, choose = self._forms["tasks"], self._random.choice
        words = dict(zip(("do", "did", "thing"), (p.format(s=subject) for p in phrases), strict=True))
        topic = Topic(subject, [question.format(**words) for question in forms["questions"]], is_task=True)

        def note(state: str, headings: str) -> Note:
            form = choose(forms[state])
            mark = next(phrase for name, phrase in words.items() if f"{{{name}}}" in form.lower())
            return Note(
                choose(forms[headings]), self._write(topic, [form], _with_capitals(words), mark, state)
            )

        opened = self._random.randrange(YEAR)
        topic.states.append(State(opened, OPEN))
        self.days[opened].log.append(note(OPEN, "headings"))
        if self._happens(CURATED["task"]):
            self.days[opened].curated.append(note(OPEN, "headings"))
        if finished := next(self._recurring(opened, TASK_DAYS), None):
            topic.states.append(State(finished, DONE, not self._happens(UNRECORDED["finish"])))
            if topic.states[-1].is_recorded:
                self.days[finished].log.append(note(DONE, "done_headings"))
        return topic

    def _write(self, topic: Topic, forms: Sequence[str], words: Table, mark: str, value: str | None) -> str:
        text = self._random.choice(forms).format(**words)
        if mark:
            topic.lines.append(Line(text, mark, value))
        return f"- {text}"

    def _noise(self, blocks: Sequence[Table]) -> Iterator[Note]:
        random = self._random

        def filled(form: str) -> str:
            subjects = {about: random.choice(names) for about, names in self._subjects.items()}
            time, commit = f"{random.randrange(24):02}:{random.randrange(60):02}", random.getrandbits(28)
            return form.format(n=random.randrange(2, 100), time=time, hash=f"{commit:07x}", **subjects)

        for block in random.choices(blocks, k=random.randint(*NOISE_BLOCKS)):
            heading = filled(random.choice(block["headings"]))
            for form in random.choices(block["lines"], k=random.randint(*NOISE_LINES)):
                yield Note(heading, filled(form))

    def _question(self, day: int) -> tuple[Topic, str]:
        """Some facts come up far more often than others."""
        topics = [task for task in self.tasks if 0 < day - task.states[0].day <= TASK_ASKED_FOR_DAYS]
        weights = None
        if not (topics and self._happens(ABOUT_TASKS)):
            topics = [fact for fact in self.facts if fact.states[0].day < day]
            weights = [rank**-0.5 for rank in range(1, len(topics) + 1)]
        [topic] = self._random.choices(topics, weights)
        return topic, self._random.choice(topic.questions)

    def _recurring(self, day: int, mean_gap: float | None) -> Iterator[int]:
        while mean_gap and (day := day + 1 + int(self._random.expovariate(1 / mean_gap))) < YEAR:
            yield day

    def _happens(self, chance: float) -> bool:
        return self._random.random() < chance


def _with_capitals(words: dict[str, str]) -> Table:
    return words | {name.title(): text[:1].upper() + text[1:] for name, text in words.items()}


def _read_pool(name: str) -> Table:
    return tomllib.loads((Path(__file__).parent / "pool" / f"{name}.toml").read_text(encoding="utf-8"))
