"""`memgit tune`: the decay curves that the repository's history calls for, and writing them to the config."""

import posixpath
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import yaml

from memgit.errors import InputError
from memgit.files import path_inside, write_atomically
from memgit.health.fitting import (
    ChangeSample,
    CitationSample,
    Sample,
    Source,
    Trial,
    is_enough,
    loses,
    run_trial,
)
from memgit.health.lifetimes import Ending, cited_lifetimes, log_lifetimes, read_citations, read_lifetimes
from memgit.memory.config import CONFIG_FILE, Curve, parse_config
from memgit.memory.edits import Splice, apply_splices
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.text import TextFile
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository

Verdict = Literal["change", "keep", "conflict", "lingering", "too-little-data"]

_TUNED = (Kind.STABLE, Kind.OPERATIONAL, Kind.LOG)
# Where most tasks are never closed, the pace of the few that are says little about the rest.
_MOST_LINGERING = 0.5

_INDENT = "  "


@dataclass(frozen=True)
class Evidence:
    """What one source of events says of a kind's curve."""

    source: Source
    events: int
    """How many changes or citations there are."""
    days: int
    """On how many days they fell."""
    span_days: int
    trial: Trial | None
    """None if the events are too few for a fit."""

    def as_json(self) -> dict[str, object]:
        return {
            "source": self.source,
            "events": self.events,
            "days": self.days,
            "span_days": self.span_days,
            "trial": self.trial.as_json() if self.trial else None,
        }


@dataclass(frozen=True)
class Advice:
    """Whether to change one kind's curve, and the evidence for that."""

    kind: Kind
    verdict: Verdict
    current: Curve
    suggested: Curve | None
    endings: Mapping[str, int]
    """How many of its entries came to each `Ending`."""
    evidence: tuple[Evidence, ...]

    def as_json(self) -> dict[str, object]:
        return {
            "kind": self.kind,
            "verdict": self.verdict,
            "current": self.current.as_json(),
            "suggested": self.suggested.as_json() if self.suggested else None,
            "endings": dict(self.endings),
            "evidence": [source.as_json() for source in self.evidence],
        }


@dataclass(frozen=True)
class Tuning:
    """The result of `memgit tune`."""

    kinds: tuple[Advice, ...]
    written: str | None
    """The config file, if it was changed."""

    def as_json(self) -> dict[str, object]:
        return {"kinds": [advice.as_json() for advice in self.kinds], "written": self.written}


def tune(repository: Repository, *, apply: bool = False) -> Tuning:
    """Advise on each kind's curve. With `apply`, write the suggested ones to the config."""
    memory = Memory(open_listing(repository, with_named=False))
    lifetimes, commit_days = read_lifetimes(memory)
    if citations := read_citations(memory):
        lifetimes += log_lifetimes(memory)
    cited = cited_lifetimes(citations, lifetimes)
    kinds = []
    for kind in _TUNED:
        own = [lifetime for lifetime in lifetimes if lifetime.kind == kind]
        events = [(lifetime, day) for lifetime, day in cited if lifetime.kind == kind]
        changes = [(lifetime, lifetime.end) for lifetime in own if lifetime.ending == Ending.CHANGED]
        samples: list[Sample] = [ChangeSample.of(own, commit_days, changes)] if kind.is_curated else []
        samples.append(CitationSample.of(own, (day for _, day in events), events))
        counts = Counter(lifetime.ending for lifetime in own)
        endings = {ending.value: counts[ending] for ending in Ending if kind.is_curated}
        kinds.append(_advise(kind, memory.config.decay.of(kind), samples, endings))
    curves = {advice.kind: advice.suggested for advice in kinds if advice.suggested}
    return Tuning(tuple(kinds), write_curves(memory, curves) if apply and curves else None)


def _advise(kind: Kind, current: Curve, samples: Sequence[Sample], endings: Mapping[str, int]) -> Advice:
    """Advise on one kind. The first sample that is large enough proposes a curve; the other may object."""
    # A task that nobody ever closes is abandoned, not still true. A floor would keep it from going stale.
    rate_only = kind == Kind.OPERATIONAL
    evidence = tuple(_evidence(sample, current, rate_only=rate_only) for sample in samples)
    trial = next((item.trial for item in evidence if item.trial), None)
    advice = Advice(kind, "keep" if trial else "too-little-data", current, None, endings, evidence)
    if not trial or not trial.wins:
        return advice
    if rate_only and trial.fitted.floor > _MOST_LINGERING:
        return replace(advice, verdict="lingering")
    curve = replace(current, rate=trial.fitted.rate) if rate_only else trial.fitted
    if curve == current:
        return advice
    if any(loses(other, curve, current) for other in [*filter(is_enough, samples)][1:]):
        return replace(advice, verdict="conflict")
    return replace(advice, verdict="change", suggested=curve)


def _evidence(sample: Sample, current: Curve, *, rate_only: bool) -> Evidence:
    trial = run_trial(sample, current, rate_only=rate_only) if is_enough(sample) else None
    return Evidence(sample.source, int(sample.events.sum()), len(sample.event_days), sample.span, trial)


def write_curves(memory: Memory, curves: Mapping[Kind, Curve]) -> str:
    """Write `curves` to the config file, keeping its comments and layout. Return its path."""
    root = memory.repository.root
    places = (CONFIG_FILE, posixpath.join(memory.layout.home, CONFIG_FILE))
    path = next((place for place in places if (root / place).exists()), CONFIG_FILE)
    file = path_inside(root, path)
    write_atomically(file, with_curves(path, file.read_bytes() if file.exists() else b"", curves))
    return path


def with_curves(path: str, data: bytes, curves: Mapping[Kind, Curve]) -> bytes:
    """The config `data` with `curves` set. Raises InputError if the edit would change any other setting."""
    config = parse_config(path, data)
    wanted = config._replace(decay=config.decay._replace(**{kind.value: c for kind, c in curves.items()}))
    with suppress(InputError, yaml.YAMLError):
        for kind, curve in curves.items():
            for name, value in curve.as_json().items():
                editor = _YamlEditor(path, TextFile(data).lines)
                data = apply_splices(data, [editor.setting(("decay", kind, name), f"{value:g}")]).data
        if parse_config(path, data) == wanted:
            return data
    settings = "; ".join(f"{kind}: {{rate: {c.rate:g}, floor: {c.floor:g}}}" for kind, c in curves.items())
    raise InputError(
        f"{path} is laid out in a way that memgit cannot edit safely, such as with YAML anchors. "
        f"It is unchanged. Put this under `decay` by hand: {settings}"
    )


class _YamlEditor:
    """Sets values by editing the text, since a YAML writer would drop comments."""

    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._path, self._lines = path, lines

    def setting(self, keys: Sequence[str], value: str) -> Splice:
        """The splice that sets the nested `keys` to `value`, in the style of the text around it."""
        # A space for each tab keeps the columns, and the config's reader allows tabs.
        top = yaml.compose("\n".join(self._lines).replace("\t", " "), yaml.SafeLoader)
        if isinstance(top, yaml.MappingNode):
            return self._set_in(top, keys, value)
        return Splice.after(self._path, len(self._lines), _block(keys, value, ""))

    def _set_in(self, mapping: yaml.MappingNode, keys: Sequence[str], value: str) -> Splice:
        key, node = next((pair for pair in mapping.value[::-1] if pair[0].value == keys[0]), (None, None))
        if key is None or node is None:
            return self._add_to(mapping, keys, value)
        if isinstance(node, yaml.MappingNode) and keys[1:]:
            return self._set_in(node, keys[1:], value)
        if node.value:
            return self._replace(node.start_mark, node.end_mark, _flow(keys[1:], value))
        if len(keys) > 2 and not mapping.flow_style:
            block = _block(keys[1:], value, self._indent_of(key) + _INDENT)
            return Splice.after(self._path, key.start_mark.line + 1, block)
        return self._replace(key.end_mark, node.end_mark, f": {_flow(keys[1:], value)}")

    def _add_to(self, mapping: yaml.MappingNode, keys: Sequence[str], value: str) -> Splice:
        item = f"{keys[0]}: {_flow(keys[1:], value)}"
        if not mapping.value:
            return self._replace(mapping.start_mark, mapping.end_mark, f"{{{item}}}")
        end = _end_of(mapping.value[-1][1])
        if mapping.flow_style:
            return self._replace(end, end, f", {item}")
        block = _block(keys, value, self._indent_of(mapping.value[0][0]))
        return Splice.after(self._path, end.line + bool(end.column), block)

    def _replace(self, start: yaml.Mark, end: yaml.Mark, text: str) -> Splice:
        line = self._lines[start.line][: start.column] + text + self._lines[end.line][end.column :]
        return Splice(self._path, start.line + 1, end.line + 1, (line,))

    def _indent_of(self, key: yaml.Node) -> str:
        return self._lines[key.start_mark.line][: key.start_mark.column]


def _end_of(node: yaml.Node) -> yaml.Mark:
    """Where the text of `node` ends. A block's own end mark lies past the comments on what follows."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    end: yaml.Mark = node.end_mark
    return end


def _flow(keys: Sequence[str], value: str) -> str:
    """`value` under the nested `keys`, in YAML's flow style."""
    return f"{{{keys[0]}: {_flow(keys[1:], value)}}}" if keys else value


def _block(keys: Sequence[str], value: str, indent: str) -> str:
    """`value` under the nested `keys`, in YAML's block style, but with a curve on one line."""
    if len(keys) > 2:
        return f"{indent}{keys[0]}:\n{_block(keys[1:], value, indent + _INDENT)}"
    return f"{indent}{keys[0]}: {_flow(keys[1:], value)}"
