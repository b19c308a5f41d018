"""Writing a brief: one prompt, with the jobs that it sets, their lines, and the evidence for them."""

import json
import math
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from importlib.resources import files
from itertools import takewhile

from memgit.judge.agenda import LONGEST_LINE, ROW_OPENING, Agenda, ReviewTask, Scheduler, first_within
from memgit.judge.lines import CodeLine, day_of, may_be_secret
from memgit.language.genre import is_loaded
from memgit.language.secrets import REDACTED, holds_secret, redact
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import one_line

_LONGEST_CONTEXT = 120
# A file's title sorts before its lines.
_FILE_ROW = -1

_TITLES = (
    "LINES TO AUDIT",
    "LOGS TO MINE",
    "PLANNED CHANGES",
    "EVIDENCE: other lines that may bear on those",
)
_PASSAGES = "PASSAGES that the drafts edit"
_END = "\nThat is the end of the memory. Now print the JSON object, as described under How to answer.\n"
# The characters that a brief has for memory, however small its share of the budget.
_LEAST_ROOM = 1_500
# The most of a brief that its tasks may fill. The rest is for evidence.
_TASKS_SHARE = 0.8
# Pressing lines that would fill more of a brief than this do not share it with the backlog.
_OWN_BRIEF_SHARE = 0.15
# What is pressing may have this many times its usual evidence, at the cost of the rest.
_PRESSING_ROOM = 3
# Beside logs, the best matches get this share of the room before the loaded lines get any.
_MATCHED_SHARE = 0.4
_LOADED_SHARE = 0.3
_INSTRUCTION_WEIGHT = 0.5
# A weaker match is not shown.
_LEAST_SHARE = 0.005

_Excerpt = tuple[Entry, str]
"""A line, and the part of it to show."""


@dataclass(frozen=True)
class Brief:
    text: str
    covers: Agenda
    """The tasks that it sets."""


class Briefer:
    """Writes the briefs that audit lines, mine logs and review planned changes."""

    def __init__(self, memory: Memory, scheduler: Scheduler) -> None:
        self._memory, self._scheduler, self._search = memory, scheduler, scheduler.search

    def write(self, agenda: Agenda, size: int, budget: int, most_tasks: int | None = None) -> Brief:
        """The first of the briefs, of at most `size` characters, that ask about `agenda` within `budget`."""
        size = min(size, budget)
        agenda = self._affordable(agenda, size, budget)
        part = _first_part(agenda.first(most_tasks or len(agenda)), size, budget)
        instructions = _instructions(part)
        fair_share = _overhead(part) + budget * part.cost // max(agenda.cost, 1)
        wanted = part.cost + _PRESSING_ROOM * Agenda(part.audit).cost
        limit = max(fair_share, _overhead(part) + _LEAST_ROOM, min(wanted, budget // 2))
        body = _BriefBody(self._memory, min(size, limit) - _overhead(part))
        covers = body.add_tasks(part)
        required = (line for entry in covers.audited for line in self._scheduler.shown_with(entry))
        body.add_evidence((line, line.text) for line in required)
        excerpts = self._evidence_for(covers)
        if covers.logs:
            # A log can outdate a line with which it shares no word, so what is loaded gets a place too.
            body.add_evidence(excerpts, _MATCHED_SHARE)
            body.add_evidence((line, line.text) for line in self._loaded_facts)
        body.add_evidence(excerpts)
        return Brief(f"{instructions}{body.text()}{_END}", covers)

    def _affordable(self, agenda: Agenda, size: int, budget: int) -> Agenda:
        """The part of `agenda` that `budget` pays for, after the instructions of each brief."""
        briefs = math.ceil(budget / size)
        room = max(budget - briefs * _overhead(agenda), briefs * _LEAST_ROOM)
        unshown = set(self._loaded_facts).difference(agenda.audit) if agenda.logs else ()
        for_loaded = min(sum(len(line.text) + ROW_OPENING for line in unshown), int(size * _LOADED_SHARE))
        return agenda.within(room, spare=for_loaded)

    def _evidence_for(self, agenda: Agenda) -> list[_Excerpt]:
        """The evidence, best first. A line that bears a little on many entries can beat one for only one."""
        under_review = [line for review in agenda.reviews for line in review.lines]
        weights = defaultdict[_Excerpt, float](float)
        for entry, matches in self._search.matches([*agenda.audited, *under_review, *agenda.logs]).items():
            weight = _INSTRUCTION_WEIGHT if entry.file_kind == Kind.INSTRUCTION else 1
            for match in matches:
                if match.share >= _LEAST_SHARE and self._may_bear_on(entry, match.line):
                    weights[match.line, match.excerpt] += weight * match.share
        return sorted(weights, key=lambda excerpt: -weights[excerpt])

    def _may_bear_on(self, entry: Entry, line: Entry) -> bool:
        """Whether `line` can be evidence on `entry`. Of two log lines, only the later can."""
        if not entry.file_kind == line.file_kind == Kind.LOG:
            return True
        ours, theirs = ((day_of(self._memory, one), one.path, one.line) for one in (entry, line))
        return theirs > ours

    @cached_property
    def _loaded_facts(self) -> list[Entry]:
        curated = (line for line in self._search.lines if line.file_kind.is_curated)
        return [line for line in curated if line.shape != Shape.CODE and is_loaded(self._memory, line.path)]


@cache
def instruction(name: str) -> str:
    """The text of a file in instructions/."""
    return files(__package__).joinpath("instructions", f"{name}.md").read_text(encoding="utf-8")


def file_title(path: str) -> str:
    """The row that opens a file's lines. The path is quoted, so that it cannot pose as the brief's text."""
    return f"\nFILE {json.dumps(redact(path), ensure_ascii=False)}"


def safe_context(document: Document, text: str, length: int, line: int, end_line: int = 0) -> str:
    """A heading, parent or table header as a model may see it: shortened, and without secrets.

    A value may be known as a secret only by the label above it, so its place in the file is looked at too.
    """
    is_secret = holds_secret(document, line, end_line or line) or may_be_secret(text)
    return REDACTED if is_secret else one_line(redact(text), length)


def header_line(document: Document, row: Entry) -> int:
    """The line number of the header of the table that holds `row`."""
    rules = (
        n for n in range(row.line - 1, 0, -1) if re.fullmatch(r"[\s>|:]*-[-\s|:]*", document.lines[n - 1])
    )
    return next(rules, row.line) - 1


class _BriefBody:
    """The part of a brief that holds memory, as it fills up."""

    def __init__(self, memory: Memory, room: int) -> None:
        self._today, self._room = memory.today, room
        self._longest_line = min(LONGEST_LINE, room // 3)
        self._audit, self._logs, self._evidence = (_Page(memory, self._longest_line) for _ in range(3))
        self._titles = _TITLES
        self._reviews = ""
        self._shown: set[tuple[str, tuple[str, ...]]] = set()

    def add_tasks(self, agenda: Agenda) -> Agenda:
        """Add as much of `agenda` as leaves room for evidence, and return that."""
        spare = int(self._room * (1 - _TASKS_SHARE))
        audited = tuple(takewhile(lambda entry: self._audit.add(entry, self._left - spare), agenda.audited))
        reviews = tuple(takewhile(self._add_review, agenda.reviews))
        logs = tuple(takewhile(lambda entry: self._logs.add(entry, self._left - spare), agenda.logs))
        return Agenda(audited, reviews=reviews, logs=logs)

    def add_evidence(self, excerpts: Iterable[_Excerpt], share: float = 1) -> None:
        """Add evidence until `share` of the room that is left is used."""
        spare = int(self._left * (1 - share))
        for line, excerpt in excerpts:
            key = (normalise(excerpt), (line.path,) if isinstance(line, CodeLine) else line.subject)
            if key in self._shown or self._audit.shows(line, excerpt) or self._logs.shows(line, excerpt):
                continue
            if not self._evidence.add(line, self._left - spare, excerpt):
                return
            self._shown.add(key)

    def text(self) -> str:
        bodies = (self._audit.text(), self._logs.text(), self._reviews, self._evidence.text())
        parts = (f"\n# {title}\n{body}" for title, body in zip(self._titles, bodies, strict=True) if body)
        return f"\nToday is {self._today}.\n{''.join(parts)}"

    @property
    def _left(self) -> int:
        return self._room - len(self._reviews) - self._audit.size - self._logs.size - self._evidence.size

    def _add_review(self, review: ReviewTask) -> bool:
        """Add a change with all the lines that it cites, or return False. Its passage may be cut short."""
        before = self._reviews, self._audit.copy(), self._evidence.copy()
        self._reviews += f"{review.id}| {review.summary[: 2 * self._longest_line]}\n"
        for line, outcome in review.marks:
            self._titles = (_PASSAGES, *_TITLES[1:])
            self._audit.add(line, sys.maxsize)
            self._audit.mark(line, f"{review.id} {outcome}")

        unshown = [line for line in review.lines if not self._audit.shows(line, line.text)]
        if not all(self._evidence.add(line, self._left) for line in unshown) or self._left < 0:
            self._reviews, self._audit, self._evidence = before
            return False
        for line in review.passage:
            self._audit.add(line, self._left)
        self._shown.update((normalise(line.text), line.subject) for line in review.lines)
        return True


class _Page:
    """Lines in their files' order, each under its headings, parents and table header.

    Each row is numbered, so that none can pose as the brief's own text.
    """

    def __init__(self, memory: Memory, longest_line: int) -> None:
        self._memory, self._longest_line = memory, longest_line
        self._rows: dict[Document, dict[int, str]] = {}
        self._excerpts: dict[Entry, set[str]] = {}
        self._marks: dict[tuple[Document, int], str] = {}
        self._code: dict[tuple[str, int, str], str] = {}
        self.size = 0

    def shows(self, entry: Entry, excerpt: str) -> bool:
        if entry.shape == Shape.HEADING:
            return entry.line in self._rows.get(self._memory.documents[entry.path], ())
        return not self._excerpts.get(entry, set()).isdisjoint((excerpt, entry.text))

    def add(self, entry: Entry, room: int, excerpt: str | None = None) -> bool:
        """Show the entry, or only that part of it. False if the page would grow by more than `room`."""
        if isinstance(entry, CodeLine):
            return self._add_code(entry, room)
        document = self._memory.documents[entry.path]
        present = self._rows.get(document, {})
        excerpts = self._excerpts.get(entry, set()) | {excerpt or entry.text}
        rows = {line: row for line, row in self._context(document, entry) if line not in present}
        rows[entry.line] = self._own_row(document, entry, excerpts)
        growth = sum(len(row) - len(present.get(line, "")) + 1 for line, row in rows.items())
        if growth > room:
            return False
        self._rows.setdefault(document, {}).update(rows)
        self._excerpts[entry] = excerpts
        self.size += growth
        return True

    def mark(self, entry: Entry, note: str) -> None:
        """Put `note` under the entry's row."""
        row = f"=> {one_line(redact(note), self._longest_line)}\n"
        self._marks[self._memory.documents[entry.path], entry.line] = row
        self.size += len(row)

    def copy(self) -> "_Page":
        page = copy(self)
        page._rows = {document: dict(rows) for document, rows in self._rows.items()}
        page._excerpts, page._marks, page._code = dict(self._excerpts), dict(self._marks), dict(self._code)
        return page

    def text(self) -> str:
        """The rows. Logs come last, oldest first, so that the last word on a matter is also the latest."""

        def order(document: Document) -> tuple[str, str]:
            day = str(self._memory.log_day(document.path)) if document.kind == Kind.LOG else ""
            return day, document.path

        code = "".join(row for _, row in sorted(self._code.items()))
        return code + "".join(
            f"{row}\n{self._marks.get((document, line), '')}"
            for document in sorted(self._rows, key=order)
            for line, row in sorted(self._rows[document].items())
        )

    def _add_code(self, line: CodeLine, room: int) -> bool:
        day = f" {line.day}" if line.day > date.min else ""
        title = f"{file_title(line.path)} (code, as it is today)\n"
        row = f"{line.line}{day}| {one_line(redact(line.text), self._longest_line)}\n"
        rows = {(line.path, _FILE_ROW, ""): title, (line.path, line.line, line.text): row}
        growth = sum(len(text) for place, text in rows.items() if place not in self._code)
        if growth <= room:
            self._code |= rows
            self.size += growth
        return growth <= room

    def _own_row(self, document: Document, entry: Entry, excerpts: set[str]) -> str:
        if entry.text in excerpts:
            text = _as_written(document, entry)
        else:
            text = " … ".join(["", *sorted(excerpts, key=entry.text.find), ""]).strip()
        is_dated = document.kind != Kind.LOG and entry.shape != Shape.HEADING
        number = f"{entry.line} {day_of(self._memory, entry)}" if is_dated else entry.line
        return f"{number}| {_indent(entry)}{one_line(redact(text), self._longest_line)}"

    def _context(self, document: Document, entry: Entry) -> Iterator[tuple[int, str]]:
        """The rows that say where an entry stands, each with its line number."""
        kind = f" (log of {self._memory.log_day(entry.path)})" if document.kind == Kind.LOG else ""
        yield _FILE_ROW, file_title(entry.path) + kind
        for level, title, line in entry.headings:
            yield line, _context_row(document, line, f"{'#' * max(level, 1)} ", title)
        if entry.header:
            line = header_line(document, entry)
            yield line, _context_row(document, line, "", f"| {' | '.join(entry.header)} |")
        parent = entry.parent
        while parent:
            text = _as_written(document, parent)
            yield parent.line, _context_row(document, parent.line, _indent(parent), text)
            parent = parent.parent


def _as_written(document: Document, entry: Entry) -> str:
    markdown = re.sub(r"(?s)<!--.*?-->", "", document.markdown(entry.line, entry.end_line))
    return markdown.replace("\n", " ⏎ ") if entry.shape == Shape.CODE else markdown


def _indent(entry: Entry) -> str:
    return "  " * len(entry.parents)


def _context_row(document: Document, line: int, opening: str, text: str) -> str:
    return f"{line}| {opening}{safe_context(document, text, _LONGEST_CONTEXT, line)}"


def _first_part(agenda: Agenda, size: int, budget: int) -> Agenda:
    """The tasks for the next brief: all, if they fit with ease or must. Otherwise the audit goes alone."""
    if agenda.cost <= (size if budget < 2 * size else size // 2) - _overhead(agenda):
        return agenda
    if agenda.audited:
        room = size - _overhead(Agenda(agenda.audited))
        if Agenda(agenda.audit).cost > size * _OWN_BRIEF_SHARE:
            return Agenda(first_within(agenda.audit, room))
        return Agenda(backlog=first_within(agenda.audited, room))
    later = Agenda(reviews=agenda.reviews, logs=agenda.logs)
    if agenda.reviews and size - _overhead(later) < 2 * _LEAST_ROOM:
        later = Agenda(reviews=agenda.reviews)
    room = size - _overhead(later)
    reviews = first_within(later.reviews, room)
    return Agenda(reviews=reviews, logs=first_within(later.logs, room - Agenda(reviews=reviews).cost))


def _instructions(agenda: Agenda) -> str:
    review_job = "proofreading" if any(review.passage for review in agenda.reviews) else "review"
    jobs = {"audit": agenda.audited, "mining": agenda.logs, review_job: agenda.reviews}
    return "\n".join(map(instruction, ["opening", *(job for job in jobs if jobs[job]), "answering"]))


def _overhead(agenda: Agenda) -> int:
    """The characters of a brief for `agenda` that are not memory."""
    return len(_instructions(agenda)) + sum(len(title) + 5 for title in _TITLES) + len(_END) + 30
