"""Flat TF-IDF, and the same with decay.

To be a fair baseline it gets memgit's entries, their headings, stemming, stop words and ties to the newest.
"""

import re
from functools import cache

import numpy as np
import Stemmer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from benchmarks.year.reader import Result
from memgit.memory.memory import Memory

_STEMMER = Stemmer.Stemmer("english")


class TfIdf:
    def __init__(self, memory: Memory) -> None:
        entries = sorted((places[0] for places in memory.by_id.values()), key=memory.age)
        self._results = [Result(e.id, e.text, e.context, memory.age(e)) for e in entries]
        self._decay = np.array([memory.config.decay.of(e.kind).at(memory.age(e)) for e in entries])
        self._vectorizer = TfidfVectorizer(analyzer=_stems, sublinear_tf=True)
        self._matrix = self._vectorizer.fit_transform(" ".join((*e.subject, e.text)) for e in entries)

    def search(self, query: str, k: int, *, decay: bool) -> list[Result]:
        scores = (self._matrix @ self._vectorizer.transform([query]).T).toarray().ravel()
        scores = scores * self._decay if decay else scores
        return [self._results[n] for n in np.argsort(-scores, kind="stable")[:k] if scores[n] > 0]


@cache
def _stems(text: str) -> list[str]:
    words = re.findall(r"\w+(?::\d+)?", re.sub(r"'s\b", "", text.lower()))
    return [_STEMMER.stemWord(word) for word in words if word not in ENGLISH_STOP_WORDS]
