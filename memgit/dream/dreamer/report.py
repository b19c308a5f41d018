"""Telling the owner what a model was sent, or what goes unexamined without one."""

from dataclasses import dataclass
from typing import Any, Self

from memgit.judge.journal import Journal, log_line_key
from memgit.judge.lines import audited_lines, mined_lines
from memgit.language.genre import is_taken_as_true
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.messages import counted


@dataclass(frozen=True)
class Sent:
    """What a dream sent to its model, and what is left for later nights."""

    model: str
    prompts: int = 0
    failed: int = 0
    characters: int = 0
    budget: int = 0
    audited: int = 0
    """Curated lines."""
    mined: int = 0
    """Log lines."""
    reviewed: int = 0
    """Planned changes."""
    left: int = 0
    """Lines of either kind that the budget did not reach, or whose prompt failed."""
    taught: int = 0
    """Entries and sections whose questions it was asked for."""

    def __str__(self) -> str:
        left = f" {counted(self.left, 'line waits', 'lines wait')} for nights with news, or for --budget."
        if not self.prompts:
            return f"Sent nothing to {self.model}, since memory has nothing new.{left if self.left else ''}"
        judged = (
            f" It audited {counted(self.audited, 'line')}, mined {counted(self.mined, 'log line')} "
            f"and reviewed {counted(self.reviewed, 'planned change')}."
        )
        rows = counted(self.taught, "entry or section", "entries and sections")
        taught = f" It was asked for the questions of {rows}."
        return (
            f"Sent {self.model} {counted(self.prompts, 'prompt')}, {self.characters:,} characters "
            f"(budget {self.budget:,})."
            + judged * bool(self.audited or self.mined or self.reviewed)
            + taught * bool(self.taught)
            + left * bool(self.left)
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "prompts": self.prompts,
            "failed": self.failed,
            "characters": self.characters,
            "budget": self.budget,
            "audited": self.audited,
            "mined": self.mined,
            "reviewed": self.reviewed,
            "taught": self.taught,
            "left": self.left,
        }


@dataclass(frozen=True)
class Unexamined:
    entries: int
    logs: int

    @classmethod
    def of(cls, memory: Memory, journal: Journal) -> Self | None:
        """None if a model has been through it all."""
        logs = [document for document in memory.documents.values() if document.kind == Kind.LOG]
        if journal.known:
            entries = sum(entry.id not in journal.judged for entry in audited_lines(memory))
            logs = [
                log
                for log in logs
                if any(log_line_key(line) not in journal.read for line in mined_lines(log))
            ]
        else:  # No model has been here, and a rough count saves a search of every file for secrets.
            entries = sum(len(d.entries) for d in memory.documents.values() if is_taken_as_true(memory, d))
        return cls(entries, len(logs)) if entries or logs else None

    def __str__(self) -> str:
        parts = [counted(self.entries, "entry", "entries")] * bool(self.entries)
        parts += [counted(self.logs, "log")] * bool(self.logs)
        return (
            f"With no model, only the rules examined {' and '.join(parts)}. To let your agent judge too, "
            "add --agent claude-code (or codex, gemini, openclaw)."
        )
