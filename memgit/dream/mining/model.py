"""The miner's logistic regression. Scoring needs only its weights, so scikit-learn is not imported."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

SHIPPED = Path(__file__).with_name("model.json")


@dataclass(frozen=True)
class Model:
    threshold: float
    """The least score at which an unmarked line is promoted."""
    intercept: float
    weights: Mapping[str, float]

    def score(self, features: Iterable[str]) -> float:
        """From 0 to 1."""
        logit = self.intercept + math.fsum(self.weights.get(name, 0) for name in features)
        return 1 / (1 + math.exp(-logit))

    def as_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


@cache
def shipped_model() -> Model:
    return Model(**json.loads(SHIPPED.read_text(encoding="utf-8")))
