"""Picks the lines of a log that are worth keeping."""

from dataclasses import dataclass

from memgit.dream.mining.features import features
from memgit.dream.mining.markers import is_backstory, is_fragment, is_tentative, is_unfit, marker
from memgit.dream.mining.model import Model
from memgit.dream.mining.notes import Note, read_notes
from memgit.memory.document import Document


@dataclass(frozen=True)
class Find:
    note: Note
    score: float
    marker: str | None
    """What its writer called it, such as `lesson`."""


def mine(log: Document, model: Model) -> list[Find]:
    return [find for note in read_notes(log) if (find := judge(note, model))]


def judge(note: Note, model: Model) -> Find | None:
    """None unless the note is marked, or reads like a lasting fact."""
    if is_unfit(note):
        return None
    marked = marker(note)
    if not marked and (is_tentative(note) or is_fragment(note) or is_backstory(note)):
        return None
    score = model.score(features(note))
    return Find(note, score, marked) if marked or score >= model.threshold else None
