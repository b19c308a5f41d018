"""`over-budget`: an always-loaded file that is longer than its agent reads."""

from collections.abc import Iterator

from memgit.check.finding import Fault, quoted
from memgit.check.inspection import Inspection
from memgit.memory.entry import Entry
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index
from memgit.memory.memory import Memory
from memgit.phrases import counted

_NAMED = 3


def find(inspection: Inspection) -> Iterator[Fault]:
    for document in inspection.documents:
        usage = inspection.memory.usage(document) if document.kind != Kind.LOG else None
        if usage and usage.first_dropped_line:
            lost = document.between(usage.first_dropped_line, len(document.lines))
            message = f"The file has {usage.used:,} {usage.unit}, and an agent loads {usage.allowed:,}."
            dream = " (`memgit dream` proposes which)" if is_index(document.path) else ""
            remedy = f"Move sections to other files{dream}, or set your agent's limit under `budgets`."
            line = max(lost[0].line, usage.first_dropped_line) if lost else usage.first_dropped_line
            yield Fault(
                document.path,
                line,
                message + _losses(inspection.memory, lost),
                remedy,
                (document.path, usage.used),
            )


def _losses(memory: Memory, lost: list[Entry]) -> str:
    if not lost:
        return ""
    names = [f"{quoted(memory, entry)} (line {entry.line})" for entry in lost]
    if len(names) > _NAMED + 1:  # The last is often the newest.
        names[_NAMED:-1] = [f"{len(names) - _NAMED - 1:,} more"]
    return f" From here on, {counted(len(lost), 'entry falls', 'entries fall')} off: {', '.join(names)}."
