"""Runs as figures. Answers are pooled over the seeds, and sizes are averaged."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any

from benchmarks.year.reader import READERS
from benchmarks.year.simulation import ARMS, MONTH, Answered, Loaded, Run

OUTCOMES = ("correct", "outdated", "unanswered")
SIZES = ("characters", "frontmatter", "current_lines", "outdated_lines")
_LAST_MONTH = 12

Figures = dict[str, Any]


def summarise(runs: Mapping[int, Run]) -> Figures:
    changes = sum((run.changes for run in runs.values()), Counter[str]())
    return {
        "seeds": list(runs),
        "arms": {arm: _arm(arm, runs) for arm in ARMS},
        "dream_changes": {op: round(count / len(runs), 1) for op, count in changes.most_common()},
    }


def _arm(arm: str, runs: Mapping[int, Run]) -> Figures:
    figures: Figures = {"loaded": _sizes(x for run in runs.values() for x in run.loaded if x.arm == arm)}
    for reader in READERS:
        by_seed = [[a for a in run.answers if (a.arm, a.reader) == (arm, reader)] for run in runs.values()]
        answers = [answer for own in by_seed for answer in own]
        figures[reader] = _shares(answers) | {
            "by_seed": list(map(_shares, by_seed)),
            "by_situation": _grouped(answers, lambda answer: answer.situation),
            "by_month": _grouped(answers, lambda answer: min(_LAST_MONTH, (answer.day - 1) // MONTH + 1)),
        }
    return figures


def _grouped(answers: Iterable[Answered], key: Callable[[Answered], Any]) -> Figures:
    groups = defaultdict(list)
    for answer in answers:
        groups[key(answer)].append(answer)
    return {name: _shares(groups[name]) for name in sorted(groups)}


def _shares(answers: Sequence[Answered]) -> Figures:
    counts = Counter(answer.outcome for answer in answers)
    return {"questions": len(answers)} | {name: round(counts[name] / len(answers), 4) for name in OUTCOMES}


def _sizes(measures: Iterable[Loaded]) -> list[Figures]:
    by_day = defaultdict(list)
    for measure in measures:
        by_day[measure.day].append(measure)
    return [
        {"day": day} | {name: round(fmean(getattr(measure, name) for measure in same)) for name in SIZES}
        for day, same in by_day.items()
    ]
