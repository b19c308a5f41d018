"""`over-budget`: a file that is longer than its agent loads."""

from collections.abc import Iterator

from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.memory.budget import Usage
from memgit.memory.document import Document
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index
from memgit.memory.memory import Memory
from memgit.messages import counted

_NAMED = 3


def find(inspection: Inspection) -> Iterator[Fault]:
    for document in inspection.documents:
        usage = inspection.memory.usage(document) if document.kind != Kind.LOG else None
        if usage and usage.is_over:
            yield _fault(inspection.memory, document, usage)


def _fault(memory: Memory, document: Document, usage: Usage) -> Fault:
    others = f", with {' and '.join(usage.shared_with)}," if usage.shared_with else ""
    size, agent = f"The file{others} has {usage.used:,} {usage.unit}", usage.agent or "an agent"
    can_demote = is_index(document.path) and usage.is_sure
    dream = " (`memgit dream` proposes which)" if can_demote else ""
    remedy = f"Move sections to other files{dream}, or set your agent's limit under `budgets`."
    if not usage.dropped:
        line, message = 1, f"{size}, and {agent} saves nothing more past {usage.allowed:,}."
    else:
        lost = document.between(usage.dropped[0], usage.dropped[-1])
        line = max(lost[0].line, usage.dropped[0]) if lost else usage.dropped[0]
        loads = "loads" if usage.is_sure else "would load, if it is used here,"
        losses = _losses(memory, lost) if usage.is_sure else ""
        message = f"{size}, and {agent} {loads} {usage.allowed:,}.{losses}"
    return Fault(document.path, line, message, remedy, (document.path, usage.used), unsure=not usage.is_sure)


def _losses(memory: Memory, lost: list[Entry]) -> str:
    if not lost:
        return ""
    names = [f"{quoted(memory, entry)} (line {entry.line})" for entry in lost]
    if len(names) > _NAMED + 1:  # The last may be the newest.
        names[_NAMED:-1] = [f"{len(names) - _NAMED - 1:,} more"]
    return f" From here on, {counted(len(lost), 'entry falls', 'entries fall')} off: {', '.join(names)}."
