"""The logistic regression that scores a log line, by its wording and structure and never by its topic.

Scoring needs only the weights, so scikit-learn is not imported.
"""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from memgit.dream.mining.cues import tells_a_story, title_cues, wording_cues
from memgit.language.reading import Reading
from memgit.lazy import regex
from memgit.memory.entry import Shape

SHIPPED = Path(__file__).with_name("weights.json")

_SIGNS = {
    "clock": r"\b\d\d?:\d\d\b",
    "date": r"\d{4}-\d\d-\d\d|\d月\d",
    "hash": r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b",
    "count": r"(?<![\w.:/-])\d[\d,]*\+? (?:[a-z]+ )?[a-z]+s\b|\b\d+/\d+\b|\d[个個件条]",
    "measure": r"\d ?(?:%|[KMGT]B\b|ms\b)",
    "numbered": r"#\d",
    "url": r"https?://",
    "host": r"\b\d+\.\d+\.\d+\.\d+\b|\w:\d{4,5}\b|\w@\w+\.",
    "absolute_path": r"(?<![\w/.:])(?:~|[A-Z]:)?[/\\][\w.-]+[/\\]",
    "file": r"\w\.[a-z]{2,4}\b",
    "code": r"`[^`]+`",
    "setting": r"`[^`]*(?:=|: | --)[^`]*`",
    "shouting": r"\b(?:NOT|NO|NEVER|ALWAYS|MUST|ONLY|ALL|BEFORE|FIRST)\b",
    "arrow": r"→|->",
    "equals": r" = ",
    "explanation": r"\w\W* [-–—] \W*\w",
    "aside": r"[(（][^)）]{8,}[)）]",
    "sentences": r"\w[.;] \w|[。；].",
    "tick": r"[✅✓✔]",
    "series": r",[^,]+,[^,]+,",
}
_HOLDS = {name: regex(pattern) for name, pattern in _SIGNS.items()}
_LONGEST_TITLE = 8
_LENGTHS = (3, 5, 8, 12, 20, 40)
_LONG_LIST = 8


@dataclass(frozen=True)
class Classifier:
    threshold: float
    """The least score at which an unmarked line is promoted."""
    intercept: float
    weights: Mapping[str, float]

    def score(self, features: Iterable[str]) -> float:
        """How likely a line with these features is to be worth keeping, from 0 to 1."""
        logit = self.intercept + math.fsum(self.weights.get(name, 0) for name in features)
        return 1 / (1 + math.exp(-logit))

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


@cache
def shipped_classifier() -> Classifier:
    return Classifier(**json.loads(SHIPPED.read_text(encoding="utf-8")))


def features(reading: Reading, neighbours: int) -> set[str]:
    """The names of the line's features. `neighbours` is the length of the list that it is in."""
    entry, lead = reading.entry, reading.lead
    traits = {
        "paragraph": entry.shape == Shape.PARAGRAPH,
        "nested": entry.parent and entry.parent.shape == Shape.ITEM,
        "introduced": entry.parent and entry.parent.shape != Shape.ITEM,
        "has_children": entry.has_children,
        "labelled": lead.label,
        "bold": lead.whole.startswith("**"),
        "stamped": lead.whole != entry.text,
        "in_long_list": neighbours > _LONG_LIST,
        "story": tells_a_story(reading),
    }
    return {
        *(f"says:{cue}" for cue in wording_cues(reading)),
        *(f"holds:{name}" for name, pattern in _HOLDS.items() if pattern.search(lead.whole)),
        *(f"words:over_{words}" for words in _LENGTHS if reading.length > words),
        *(f"shape:{name}" for name, holds in traits.items() if holds),
        *_titles(reading),
    }


def _titles(reading: Reading) -> Iterator[str]:
    yield from (f"label:{cue}" for cue in title_cues(reading.lead.label))
    for distance, title in enumerate(reading.titles[:2]):
        # A long title is a sentence about the day, in which `rule` or `setup` is only a passing word.
        place = "within" if distance or len(title.split()) > _LONGEST_TITLE else "under"
        yield from (f"{place}:{cue}" for cue in title_cues(title))
