"""Recall's quality beside its peers: python -m benchmarks.retrieval {locomo,facts} DATA.json"""

import argparse
import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple
from unittest import mock

import bm25s
import Stemmer
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.scratch import build_repository, print_table
from memgit import Workspace
from memgit.index import update

DEPTH = 10
FACT_LOGS = 90


class Note(NamedTuple):
    day: date
    path: str
    text: str


Ranker = Callable[[Sequence[Note], Sequence[str]], list[list[int]]]
"""For each question, the positions of the best notes."""


def rank_with_memgit(notes: Sequence[Note], questions: Sequence[str]) -> list[list[int]]:
    logs: dict[tuple[date, str], list[int]] = defaultdict(list)
    for position, note in enumerate(notes):
        logs[note.day, note.path].append(position)
    places = {(path, line): at for (_, path), held in logs.items() for line, at in enumerate(held, 1)}
    commits = [
        (day, {path: "".join(f"- {notes[at].text}\n" for at in held)}) for (day, path), held in logs.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        build_repository(Path(folder), [*commits, (notes[-1].day + timedelta(days=1), {})])
        answers = [Workspace(folder).recall(question, k=DEPTH) for question in questions]
    return [[places[hit.path, hit.line] for hit in answer.hits] for answer in answers]


def rank_without_dialogue_mode(notes: Sequence[Note], questions: Sequence[str]) -> list[list[int]]:
    """Rank with memgit, but index a conversation as any other log. The product has no such option."""
    with mock.patch.object(update, "_is_dialogue", return_value=False):
        return rank_with_memgit(notes, questions)


def rank_with_bm25s(notes: Sequence[Note], questions: Sequence[str]) -> list[list[int]]:
    def tokens(texts: Sequence[str]) -> Any:
        return bm25s.tokenize(list(texts), stemmer=Stemmer.Stemmer("english"), show_progress=False)

    index = bm25s.BM25()
    index.index(tokens([note.text for note in notes]), show_progress=False)
    found, scores = index.retrieve(tokens(questions), k=DEPTH, show_progress=False)
    return [list(row[score > 0]) for row, score in zip(found, scores, strict=True)]


def rank_with_tfidf(notes: Sequence[Note], questions: Sequence[str]) -> list[list[int]]:
    vectorizer = TfidfVectorizer()
    matrix = vectorizer.fit_transform([note.text for note in notes])
    scores = (vectorizer.transform(questions) @ matrix.T).toarray()
    return [[at for at in (-row).argsort()[:DEPTH] if row[at] > 0] for row in scores]


RANKERS: dict[str, Ranker] = {
    "memgit": rank_with_memgit,
    "bm25s, stemmed": rank_with_bm25s,
    "scikit-learn TF-IDF": rank_with_tfidf,
}


def turns(talk: dict[str, Any]) -> Iterator[tuple[str, Note]]:
    """Each turn's id, and the turn as a line of its session's log."""
    for number in sorted(int(key[8:]) for key in talk if re.fullmatch(r"session_\d+", key)):
        start = datetime.strptime(talk[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in talk[f"session_{number}"]:
            photo = f" (photo: {turn['blip_caption']})" if turn.get("blip_caption") else ""
            text = " ".join(f"{turn['speaker']}: {turn['text']}{photo}".split())
            yield turn["dia_id"], Note(start.date(), f"memory/{start:%Y-%m-%d-%H%M}.md", text)


def answerable(sample: dict[str, Any]) -> list[dict[str, Any]]:
    """LoCoMo's fifth category is questions with a false premise."""
    return [question for question in sample["qa"] if question["category"] != 5]


def locomo(samples: list[dict[str, Any]], rank: Ranker) -> dict[str, float]:
    found, silent = [], []
    for sample, other in zip(samples, [*samples[1:], samples[0]], strict=True):
        ids, notes = zip(*turns(sample["conversation"]), strict=True)
        asked = [
            (qa["question"], evidence)
            for qa in answerable(sample)
            if (evidence := set(re.findall(r"D\d+:\d+", str(qa["evidence"]))) & set(ids))
        ]
        names = {
            other["conversation"][key]: sample["conversation"][key] for key in ("speaker_a", "speaker_b")
        }
        foreign = [
            re.sub("|".join(names), lambda m, to=names: to[m[0]], qa["question"]) for qa in answerable(other)
        ]
        ranked = rank(notes, [question for question, _ in asked] + foreign)
        for (_, evidence), positions in zip(asked, ranked, strict=False):
            found.append(len(evidence & {ids[at] for at in positions}) / len(evidence))
        silent += [not positions for positions in ranked[len(asked) :]]
    return {"evidence in the top 10": mean(found), "silent when it should be": float(mean(silent))}


def facts(samples: list[dict[str, Any]], rank: Ranker) -> dict[str, float]:
    right = []
    for sample in samples:
        stated = re.findall(r"(?m)^\d+\. (.*)$", sample["context"])
        days = [
            date(2026, 1, 1) + timedelta(days=2 * (n * FACT_LOGS // len(stated))) for n in range(len(stated))
        ]
        notes = [Note(day, f"memory/{day}.md", text) for day, text in zip(days, stated, strict=True)]
        for answers, positions in zip(sample["answers"], rank(notes, sample["questions"]), strict=True):
            right.append(any(a.lower() in notes[at].text.lower() for at in positions[:1] for a in answers))
    return {"current fact first": float(mean(right))}


def main() -> None:
    measures = {"locomo": locomo, "facts": facts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-dialogue", action="store_true", help="switch off memgit's dialogue mode")
    arguments = parser.parse_args()
    rankers = RANKERS | ({"memgit": rank_without_dialogue_mode} if arguments.no_dialogue else {})
    samples = json.loads(arguments.data.read_text("utf-8"))
    results = {name: measures[arguments.measure](samples, rank) for name, rank in rankers.items()}
    print_table(
        ["ranking", *results["memgit"]], [[name, *figures.values()] for name, figures in results.items()]
    )


if __name__ == "__main__":
    main()
