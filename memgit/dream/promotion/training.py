"""Fits the miner to labelled logs, and measures it on repositories that it was not fitted to."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from memgit.dream.promotion.miner import Classifier, MinedLine, features, is_unfit, mine, own_lines
from memgit.memory.document import Document

WANTED_PRECISION = 0.84
"""The precision wanted of unmarked lines. Marked ones are more precise."""

_PRIOR = "prior"
# Scaling the prior's column up spares its weight most of the penalty that keeps the corrections small.
_PRIOR_SCALE = 3
_INVERSE_PENALTY = 0.02
_KEEP_WEIGHT = 3
_USUAL_LIST = 6


@dataclass(frozen=True)
class LabelledLog:
    repository: str
    document: Document
    keep: frozenset[int]
    """Lines that are clearly worth keeping."""
    maybe: frozenset[int]
    """Lines that an owner would not mind."""
    unread: frozenset[int] = frozenset()
    """Lines that the labeller did not see."""

    def accepts(self, line: int) -> bool:
        return line in self.keep or line in self.maybe


class Pick(NamedTuple):
    log: LabelledLog
    mined: MinedLine

    @property
    def is_acceptable(self) -> bool:
        return self.log.accepts(self.mined.reading.entry.line)

    @property
    def is_clear(self) -> bool:
        return self.mined.reading.entry.line in self.log.keep


def train(logs: Sequence[LabelledLog]) -> Classifier:
    """The classifier to ship: fitted to all logs, with the threshold that held-out repositories bear out."""
    return replace(fit(logs), threshold=choose_threshold(held_out_picks(logs)))


def fit(logs: Sequence[LabelledLog]) -> Classifier:
    """A classifier fitted to the logs. Its threshold is 0, so it passes every line."""
    priors = _priors()
    rows, accepted, weights = [], [], []
    for log in logs:
        for reading, neighbours in own_lines(log.document):
            if reading.entry.line not in log.unread and not is_unfit(reading):
                row = dict.fromkeys(sorted(features(reading, neighbours)), 1.0)
                rows.append(row | {_PRIOR: _PRIOR_SCALE * sum(priors.get(name, 0) for name in row)})
                accepted.append(log.accepts(reading.entry.line))
                # The items of one list are labelled alike, so a long list says little more than a short one.
                weight = (_USUAL_LIST / max(neighbours, _USUAL_LIST)) ** 0.5
                weights.append(weight * (_KEEP_WEIGHT if reading.entry.line in log.keep else 1))
    vectorizer = DictVectorizer(sparse=False)
    regression = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    regression.fit(vectorizer.fit_transform(rows), accepted, sample_weight=weights)
    fitted = dict(zip(vectorizer.feature_names_, map(float, regression.coef_[0]), strict=True))
    trust = fitted.pop(_PRIOR) * _PRIOR_SCALE
    totals = {
        name: round(fitted.get(name, 0) + trust * priors.get(name, 0), 2) for name in sorted(fitted | priors)
    }
    return Classifier(0, round(float(regression.intercept_[0]), 2), totals)


def picks(logs: Sequence[LabelledLog], classifier: Classifier) -> list[Pick]:
    found = (Pick(log, mined) for log in logs for mined in mine(log.document, classifier))
    return [pick for pick in found if pick.mined.reading.entry.line not in pick.log.unread]


def held_out_picks(logs: Sequence[LabelledLog]) -> list[Pick]:
    """Every eligible line, scored by a classifier that saw nothing of its repository."""
    return [
        pick
        for name in sorted({log.repository for log in logs})
        for pick in picks(
            [log for log in logs if log.repository == name],
            fit([log for log in logs if log.repository != name]),
        )
    ]


def choose_threshold(scored: Sequence[Pick]) -> float:
    """The lowest threshold at which the unmarked lines that pass are as precise as wanted."""
    for threshold in (step / 100 for step in range(50, 100)):
        passed = [pick for pick in passing(scored, threshold) if not pick.mined.marker]
        if sum(pick.is_acceptable for pick in passed) >= WANTED_PRECISION * len(passed):
            return threshold
    return 1


def passing(scored: Sequence[Pick], threshold: float) -> list[Pick]:
    return [pick for pick in scored if pick.mined.marker or pick.mined.score >= threshold]


def _priors() -> dict[str, float]:
    groups = tomllib.loads((files(__package__) / "priors.toml").read_text(encoding="utf-8"))
    titles = groups.pop("title")
    for place, share in groups.pop("distance").items():
        groups[place] = {cue: share * leaning for cue, leaning in titles.items()}
    return {f"{group}:{name}": leaning for group, table in groups.items() for name, leaning in table.items()}
