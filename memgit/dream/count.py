"""`count`: fold the inbox into records, and store the questions that a model has written."""

from collections import Counter
from collections.abc import Collection
from itertools import chain, islice

from memgit.dream.change import Change, Evidence
from memgit.judge.teaching import TaughtQuestions
from memgit.memory.layout import INBOX, LEDGER_FILE, QUESTIONS
from memgit.memory.memory import Memory
from memgit.memory.records import Event
from memgit.messages import counted

_STATEMENT_DAYS = 60
_MOST_EVIDENCE = 10
_OTHER_EVENTS = {
    "confirm": "confirmation",
    "pin": "pin",
    "unpin": "removed pin",
    "restore": "restoration",
    "statement": "old statement",
}


def propose_count(memory: Memory, uncommitted: Collection[str], questions: TaughtQuestions) -> Change | None:
    """The one change that folds the inbox and stores new questions, or None if there are neither."""
    events = [event for event in memory.inbox if event.path not in uncommitted and _is_due(memory, event)]
    written, absorbed = questions.files()
    if not (events or written):
        return None
    citations = sum(e.count for e in events if e.type == "cite" and e.key not in memory.folded)
    others = Counter(_OTHER_EVENTS[event.type] for event in events if event.type != "cite")
    told = [counted(citations, "citation")] * bool(citations or not others)
    told += (counted(number, name) for name, number in sorted(others.items()))
    folds = f"Moves {', '.join(told)} from the inbox to memgit's usage records."
    rows = counted(len(questions.pending), "entry or section", "entries and sections")
    teaches = f"Stores, for recall, the questions that a model wrote after reading {rows}."
    taught = [*questions.pending_entries()] if written else []
    evidence = chain((Evidence(event.path, 1) for event in events), map(Evidence.of, taught))
    return Change(
        op="count",
        path=INBOX if events else QUESTIONS.deep[0],
        before=None,
        after=None,
        reason=" ".join([folds] * bool(events) + [teaches] * bool(written) + ["No entry's text changes."]),
        evidence=tuple(islice(evidence, _MOST_EVIDENCE)),
        subjects=(*(event.key for event in events), *written),
        evidence_day=min(chain((event.day for event in events), map(memory.written, taught)), default=None),
        deletes=(*(event.path for event in events), *absorbed),
        writes=tuple(written.items()),
    )


def ledger_after(memory: Memory, deleted: Collection[str]) -> dict[str, bytes]:
    """The ledger with the keys of deleted events that a transcript could bring again, if any is new."""
    keys = {event.key for event in memory.inbox if event.repeatable and event.path in deleted} - memory.folded
    return {LEDGER_FILE: "".join(f"{key}\n" for key in sorted(memory.folded | keys)).encode()} if keys else {}


def _is_due(memory: Memory, event: Event) -> bool:
    """Whether to fold the event now. A statement waits up to 60 days for a dream to promote it."""
    is_waiting = event.type == "statement" and event.key not in memory.folded
    return not is_waiting or (memory.today - event.day).days > _STATEMENT_DAYS
