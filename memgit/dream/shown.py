"""Which suggestions `dream` has shown here, so that it does not show them every night."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from memgit.dream.change import Change
from memgit.dream.plan import Plan
from memgit.files import write_atomically

_FILE = "suggested.json"
_FORMAT = 1


@dataclass(frozen=True)
class _Showing:
    dream: str
    """The commit and the day of the dream that showed it."""
    evidence_day: date


def with_only_new_suggestions(plan: Plan) -> Plan:
    """Holds back those that an earlier dream showed, unless they have newer evidence."""
    shown = _read(plan)

    def is_new(change: Change) -> bool:
        earlier, now = shown.get(_key(change)), _showing(plan, change)
        return not earlier or earlier.dream == now.dream or earlier.evidence_day < now.evidence_day

    return plan.offering(filter(is_new, plan.all_suggestions))


def note_shown(plan: Plan) -> None:
    """Remember the plan's suggestions as shown, and forget those that no longer wait."""
    earlier, waiting = _read(plan), set(map(_key, plan.held_back))
    shown = {key: showing for key, showing in earlier.items() if key in waiting}
    shown |= {_key(change): _showing(plan, change) for change in plan.suggestions}
    if shown != earlier:
        rows = {key: {"dream": s.dream, "evidence_day": str(s.evidence_day)} for key, s in shown.items()}
        write_atomically(_path(plan), json.dumps({"format": _FORMAT, "shown": rows}).encode())


def _key(change: Change) -> str:
    """The same however a model words the new text."""
    return " ".join([change.path, *sorted(change.subjects or [change.id])])


def _showing(plan: Plan, change: Change) -> _Showing:
    return _Showing(f"{plan.base} {plan.memory.today}", change.newest_evidence or date.min)


def _read(plan: Plan) -> dict[str, _Showing]:
    """If the file is lost or damaged, each suggestion is shown once more."""
    try:
        stored = json.loads(_path(plan).read_bytes())
        rows = stored["shown"] if stored["format"] == _FORMAT else {}
        return {key: _Showing(r["dream"], date.fromisoformat(r["evidence_day"])) for key, r in rows.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}


def _path(plan: Plan) -> Path:
    return plan.memory.repository.private_dir / _FILE
