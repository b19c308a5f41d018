"""Whether an entry is a task, and how far that has come."""

import re
from enum import Enum, auto

from memgit.language import lexicon
from memgit.language.prose import opens_in_past_tense, without_markup
from memgit.lazy import regex
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind, is_status_heading, is_task

_FINISHED = regex(
    r"""(?ix) \[x\] | \W{0,3}(?:[✅✔✓☑]|(?:done|completed|finished)\s*[:：—–-]) | ~~.*~~\W*(?:$|done|[✅✔✓])
    | .*(?:[✅✔✓]|\(done\)|[—–-]\ done|\|\ done)\W*$"""
)
_MOST_BEFORE_AN_INTENTION = 2


class TaskState(Enum):
    OPEN = auto()
    """Marked or listed as something to do."""
    INTENDED = auto()
    """Prose that reads like a task. "Need to pass --force" may be a lasting fact instead."""
    DONE = auto()


def task_state(entry: Entry, body: str, *, has_label: bool) -> TaskState | None:
    """Return the entry's state as a task, or None if it is no task. `body` is its plain text.

    A task file also holds notes and links, which are not tasks.
    """
    if is_finished(entry):
        return TaskState.DONE
    is_intended = without_intention(body) != body
    if entry.kind == Kind.OPERATIONAL and entry.shape == Shape.ITEM:
        is_listed = not entry.context[1:] or is_status_heading(entry.context[-1])
        is_a_note = has_label or is_under_done_heading(entry) or entry.text[0] in "[`"
        if is_task(entry.text) or is_intended or (is_listed and not (is_a_note or opens_in_past_tense(body))):
            return TaskState.OPEN
    ending = " ".join(body.split()[-2:])
    return TaskState.INTENDED if is_intended or lexicon.PENDING.occurs_in(ending) else None


def is_finished(entry: Entry) -> bool:
    """Whether the entry is marked as done."""
    text = without_markup(entry.text)
    return entry.shape != Shape.CODE and not text.startswith("[ ]") and bool(_FINISHED.match(text))


def is_under_done_heading(entry: Entry) -> bool:
    return any(map(is_done_heading, entry.context))


def is_done_heading(title: str) -> bool:
    """Whether a title lists what is done. A tick alone does not: it means "works" as often."""
    return lexicon.DONE.occurs_in(re.sub("[✅✔✓☑]", "", title)) or "what works" in title.lower()


def without_intention(body: str) -> str:
    """Return only what is to be done: "renew the lease" for "Noor asked me to renew the lease"."""
    if body.lower().startswith("next: "):
        return body[len("next: ") :]
    found = lexicon.INTENTIONS.occurs_in(body) and lexicon.INTENTIONS.pattern.search(body)
    if found and len(body[: found.start()].split()) <= _MOST_BEFORE_AN_INTENTION:
        return body[found.end() :].lstrip()
    return body
