"""How large memory was on each day that it changed."""

from collections import Counter
from datetime import date

from memgit.memory.history_walk import commits_to_memory
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.text import MAX_FILE_BYTES
from memgit.repo.changes import readable_blobs


def growth(memory: Memory) -> dict[date, dict[Kind, int]]:
    """Bytes by kind of file, oldest first, and ending with the files as they are today."""
    changes = _daily_changes(memory)
    blobs = {blob for files in changes.values() for blob in files.values() if blob}
    sizes = {blob: len(data) for blob, data in readable_blobs(memory.repository, blobs, MAX_FILE_BYTES)}
    days, totals, current = {}, Counter[Kind](), Counter[str]()
    for day, files in changes.items():
        for path, blob in files.items():
            # A version that a partial clone lacks is taken to be as large as the one before.
            size = sizes.get(blob, current[path]) if blob else 0
            if kind := memory.layout.kind_of(path):
                totals[kind] += size - current[path]
            current[path] = size
        days[day] = {kind: totals[kind] for kind in Kind}
    documents = memory.documents.values()
    return days | {memory.today: {k: sum(len(d.file.data) for d in documents if d.kind == k) for k in Kind}}


def _daily_changes(memory: Memory) -> dict[date, dict[str, str | None]]:
    changes: dict[date, dict[str, str | None]] = {}
    head, day = memory.snapshot.commit, date.min
    for commit in commits_to_memory(memory.repository, memory.layout, None, head) if head else ():
        day = min(max(day, commit.day), memory.today)  # Rebased commits can be dated out of order.
        files = {change.path: change.new for change in commit.changes if memory.layout.kind_of(change.path)}
        if files:
            changes.setdefault(day, {}).update(files)
    return changes
