"""A made-up memory with the shape of a large real one: mostly logs and drafts, and a long history."""

import random
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import accumulate, product

_FIRST_DAY = date(2025, 1, 1)
_ENTRIES_PER_FILE = 43
# Of every twenty files. The rest are drafts.
_LOGS, _LISTS = 11, 1
_FILES_PER_DAY = 4
_COMMITS_PER_FILE = 2
_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdfgklmnprstvz", "aeiou")]
_GLUE = "the of for with and in on to a from after".split()
_LABELS = "Status Owner Port Version Model Branch Host Goal Source Result Cost Timeout".split()
_DEEDS = "Fixed Added Reviewed Moved Tested Deployed Wrote Updated Removed Checked".split()
_CHORES = "Fix Add Review Move Test Deploy Write Update Remove Check".split()

Commit = tuple[date, dict[str, str]]


class Writer:
    """Its words are made up, and as unevenly frequent as a language's."""

    def __init__(self, seed: int = 0) -> None:
        self._chance = chance = random.Random(seed)
        self._words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(30_000)]
        self._weights = list(accumulate(1 / (rank + 20) for rank in range(len(self._words))))

    def phrase(self, least: int, most: int) -> str:
        chance = self._chance
        words = chance.choices(self._words, cum_weights=self._weights, k=chance.randint(least, most))
        return " ".join(word if chance.random() < 0.7 else f"{chance.choice(_GLUE)} {word}" for word in words)

    def name(self) -> str:
        return self._chance.choices(self._words, cum_weights=self._weights)[0]

    def field(self) -> str:
        chance = self._chance
        values = (
            chance.randrange(9000),
            f"2.{chance.randrange(20)}.0",
            self.name().title(),
            self.phrase(3, 9),
        )
        label = chance.choice(_LABELS) if chance.random() < 0.5 else self.name().title()
        return f"**{label}:** {chance.choice(values)}"

    def remark(self) -> str:
        pointer = f" in `src/{self.name()}.py`" if self._chance.random() < 0.15 else ""
        return f"{self.phrase(4, 12).capitalize()}{pointer}"

    def deed(self) -> str:
        sign = "✅ " if self._chance.random() < 0.2 else ""
        return f"{sign}{self._chance.choice(_DEEDS)} {self.phrase(2, 6)} — {self.phrase(2, 6)}"

    def lasting_line(self) -> str:
        chance = self._chance.random()
        if chance < 0.05:
            return f"[ ] {self._chance.choice(_CHORES)} {self.phrase(2, 5)}"
        return self.field() if chance < 0.5 else self.remark()

    def logged_line(self) -> str:
        chance = self._chance.random()
        if chance < 0.01:
            return f"Lesson: always {self.phrase(4, 8)}, because {self.phrase(3, 6)}"
        return self.deed() if chance < 0.4 else self.lasting_line()

    def section(self, entries: int, *, is_logged: bool = False, has_prose: bool = False) -> str:
        chance, form = self._chance, self._chance.random()
        if form < 0.1:
            rows = [
                f"| {self.name()} | {chance.randrange(99)} | {self.phrase(1, 5)} |" for _ in range(entries)
            ]
            lines = ["| name | count | note |", "|---|---|---|", *rows]
        elif has_prose and form < 0.45:
            lines = [f"{self.remark()}. {self.remark()}.\n{self.remark()}.\n" for _ in range(entries)]
        else:
            write = self.logged_line if is_logged else self.lasting_line
            lines = [f"{'  ' * (n > 0 and chance.random() < 0.25)}- {write()}" for n in range(entries)]
        return "\n".join([f"## {self.phrase(1, 3).title()}", "", *lines, "", ""])

    def sections(self, entries: int, **manner: bool) -> list[str]:
        sizes: list[int] = []
        while left := entries - sum(sizes):
            sizes.append(min(left, self._chance.randint(3, 9)))
        return [self.section(size, **manner) for size in sizes]


def commits(writer: Writer, files: int) -> Iterator[Commit]:
    """Each file is written in two commits. The day's first also changes `MEMORY.md` and a task list."""
    index, tasks = writer.sections(150), writer.sections(60)
    for number in range(files):
        day = _FIRST_DAY + timedelta(days=number // _FILES_PER_DAY)
        if number % _FILES_PER_DAY == 0:
            for sections in (index, tasks):
                sections[number // _FILES_PER_DAY % len(sections)] = writer.section(6)
            yield day, {"MEMORY.md": "".join(["# Memory\n\n", *index]), "memory/todo.md": "".join(tasks)}
        path, sections = _new_file(writer, number, day)
        for step in range(1, _COMMITS_PER_FILE + 1):
            yield day, {path: "".join(sections[: len(sections) * step // _COMMITS_PER_FILE])}


def _new_file(writer: Writer, number: int, day: date) -> tuple[str, list[str]]:
    name, place = f"{writer.name()}-{number}", number % 20
    if place < _LOGS:
        return f"memory/{day}-{name}.md", writer.sections(_ENTRIES_PER_FILE, is_logged=True)
    if place < _LOGS + _LISTS:
        return f"memory/topics/{name}.md", writer.sections(_ENTRIES_PER_FILE)
    return f"memory/drafts/{name}.md", writer.sections(_ENTRIES_PER_FILE, has_prose=True)
