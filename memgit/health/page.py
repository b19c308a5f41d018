"""`memgit status --html`: the report and its plots as one page that loads nothing."""

import base64
import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from importlib import resources
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from memgit.health import wording
from memgit.health.entries import EntryStatus
from memgit.health.report import Status
from memgit.markup import harmless
from memgit.memory.config import Config
from memgit.memory.history import commits_to_memory
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.text import MAX_FILE_BYTES
from memgit.messages import counted, one_line
from memgit.repo.log import readable_blobs

_TICKS = 4
_CURVE_DAYS = 120
_AGE_BINS = 60
_LEAST_RADIUS, _MOST_RADIUS = 3.5, 11
_HINT_LENGTH = 90


class Tick(NamedTuple):
    at: float
    label: str


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    kind: Kind
    hint: str


@dataclass(frozen=True)
class Plot:
    """The geometry of a plot. Positions are percentages, so that text keeps its size on a phone."""

    across: Sequence[Tick]
    up: Sequence[Tick]
    dots: Sequence[Dot] = ()
    lines: Sequence[tuple[Kind, str]] = ()
    """The SVG points of each kind's line. `areas` has the same form."""
    areas: Sequence[tuple[Kind, str]] = ()
    threshold: Tick | None = None


class _Axis:
    """An axis from 0 to a round number that is `most` or more, in whole steps."""

    def __init__(self, most: float, step: int = 0) -> None:
        rough = max(1, most / _TICKS)
        power = 10 ** math.floor(math.log10(rough))
        round_steps = (power * factor for factor in (1, 2, 3, 5, 10))
        self.step: int = step or next(size for size in round_steps if size >= rough)
        self.end = self.step * max(1, math.ceil(most / self.step))

    def x(self, value: float) -> float:
        return round(100 * value / self.end, 2)

    def y(self, value: float) -> float:
        return round(100 - self.x(value), 2)

    def ticks(self, *, upward: bool = False) -> list[Tick]:
        return [Tick(self.y(n) if upward else self.x(n), f"{n:,}") for n in range(0, self.end + 1, self.step)]


def status_page(memory: Memory, report: Status) -> str:
    """The HTML of the page, with its style and script inline."""
    templates = resources.files("memgit.health") / "templates"
    script, style = ((templates / name).read_text("utf-8") for name in ("table.js", "style.css"))
    environment = Environment(
        loader=PackageLoader("memgit.health"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "one_line": one_line, "number": "{:,}".format}
    page = environment.get_template("page.html").render(
        name=memory.repository.root.name,
        status=report,
        rows=sorted(report.entries, key=lambda e: (-e.citations, not e.kind.is_curated, e.age_days)),
        kinds=list(Kind),
        wording=wording,
        use=age_against_citations(report.entries),
        decay=decay_curves(memory.config),
        growth=size_over_history(daily_sizes(memory)),
        style=style,
        script=script,
        # The page's policy lets this one script run, so no other could even if escaping failed.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return harmless(page)


def age_against_citations(entries: Iterable[EntryStatus]) -> Plot:
    """A dot for each entry, except uncited log lines. Entries that would overlap share a larger dot."""
    logs_first = sorted(entries, key=lambda entry: entry.kind != Kind.LOG)  # So a curated copy wins its id.
    shown = {entry.id: entry for entry in logs_first if entry.citations or entry.kind != Kind.LOG}
    ages = _Axis(max((entry.age_days for entry in shown.values()), default=0))
    citations = _Axis(max([_TICKS, *(entry.citations for entry in shown.values())]))
    groups: dict[tuple[Kind, int, int], list[EntryStatus]] = {}
    for entry in shown.values():
        place = (entry.kind, entry.age_days * _AGE_BINS // ages.end, entry.citations)
        groups.setdefault(place, []).append(entry)
    dots = []
    for first, *others in sorted(groups.values(), key=len, reverse=True):
        radius = round(min(_MOST_RADIUS, _LEAST_RADIUS + math.log2(1 + len(others))), 1)
        facts = f"{counted(first.age_days, 'day')} old, {counted(first.citations, 'citation')}"
        more = f" and {len(others):,} more" if others else ""
        hint = f"{one_line(first.text, _HINT_LENGTH)} ({facts}){more}"
        dots.append(Dot(ages.x(first.age_days), citations.y(first.citations), radius, first.kind, hint))
    return Plot(ages.ticks(), citations.ticks(upward=True), dots=dots)


def decay_curves(config: Config) -> Plot:
    """A line for each kind's decay, and the threshold below which recall withholds an entry as stale."""
    days, percent = _Axis(_CURVE_DAYS), _Axis(100, step=25)
    lines = []
    for kind in Kind:
        curve = config.decay.of(kind)
        lines.append((kind, _points((days.x(n), percent.y(100 * curve.at(n))) for n in range(days.end + 1))))
    threshold = Tick(percent.y(100 * config.withhold.stale), "withheld as stale")
    return Plot(days.ticks(), percent.ticks(upward=True), lines=lines, threshold=threshold)


def size_over_history(sizes: Mapping[date, Mapping[Kind, int]]) -> Plot:
    """The kilobytes of each kind as stacked areas. A size holds until the next change."""
    first, span = min(sizes), (max(sizes) - min(sizes)).days + 1
    kilobytes = _Axis(max(sum(by_kind.values()) for by_kind in sizes.values()) / 1000)
    edges = [round(100 * (day - first).days / span, 2) for day in sizes] + [100]
    areas, stacked = [], Counter[date]()
    for kind in Kind:
        stacked.update({day: by_kind[kind] for day, by_kind in sizes.items()})
        top = [(x, kilobytes.y(stacked[day] / 1000)) for n, day in enumerate(sizes) for x in edges[n : n + 2]]
        areas.append((kind, _points([(0, 100), *top, (100, 100)])))
    across = [Tick(0, str(first)), Tick(50, str(first + timedelta(span // 2))), Tick(100, str(max(sizes)))]
    return Plot(across if span > 2 else across[::2], kilobytes.ticks(upward=True), areas=areas[::-1])


def daily_sizes(memory: Memory) -> dict[date, dict[Kind, int]]:
    """The bytes in each kind of file on each day that memory changed, oldest first, and today."""
    changes = _daily_changes(memory)
    blobs = {blob for files in changes.values() for blob in files.values() if blob}
    sizes = {blob: len(data) for blob, data in readable_blobs(memory.repository, blobs, MAX_FILE_BYTES)}
    days, totals, current = {}, Counter[Kind](), Counter[str]()
    for day, files in changes.items():
        for path, blob in files.items():
            # A version that a partial clone lacks is taken to be as large as the one before.
            size = sizes.get(blob, current[path]) if blob else 0
            if kind := memory.layout.kind_of(path):
                totals[kind] += size - current[path]
            current[path] = size
        days[day] = {kind: totals[kind] for kind in Kind}
    days[memory.today] = dict.fromkeys(Kind, 0)
    for document in memory.documents.values():
        days[memory.today][document.kind] += len(document.file.data)
    return days


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:g},{y:g}" for x, y in points)


def _daily_changes(memory: Memory) -> dict[date, dict[str, str | None]]:
    """The new blob of each memory file that changed, by day. It is None for a deleted file."""
    changes: dict[date, dict[str, str | None]] = {}
    head, day = memory.snapshot.commit, date.min
    for commit in commits_to_memory(memory.repository, memory.layout, None, head) if head else ():
        day = min(max(day, commit.day), memory.today)  # Rebased commits can be dated out of order.
        files = {change.path: change.new for change in commit.changes if memory.layout.kind_of(change.path)}
        if files:
            changes.setdefault(day, {}).update(files)
    return changes
