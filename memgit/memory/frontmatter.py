"""The YAML block that opens a markdown file.

Agents often write invalid YAML there, so memgit reads and rewrites only the lines of its own key.
"""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memgit.memory import limits
from memgit.memory.limits import UnreadableError
from memgit.memory.records import KEY, Record, format_records, parse_records
from memgit.memory.safe_yaml import YamlError, load_yaml
from memgit.patterns import regex

_OPENS_MAPPING = regex(r"""\s*(?:\{|["']?[\w][\w .-]*["']?\s*:(?:\s|$))""")
_OWN_KEY = regex(rf"""(\s*)["']?{KEY}["']?\s*:""")


class Problem(NamedTuple):
    line: int
    message: str


@dataclass(frozen=True)
class Frontmatter:
    lines: tuple[str, ...] = ()
    """Its lines with both fences, or none if the file has no frontmatter."""

    @classmethod
    def find(cls, lines: Sequence[str]) -> "Frontmatter":
        if not lines or lines[0].rstrip() != "---":
            return cls()
        end = next((n for n in range(1, len(lines)) if lines[n].rstrip() in ("---", "...")), None)
        if end is None:
            return cls()
        content = [line for line in lines[1:end] if line.strip() and not line.lstrip().startswith("#")]
        if content and not _OPENS_MAPPING.match(content[0]):
            return cls()  # Two horizontal rules.
        if sum(map(len, content)) > limits.FRONTMATTER_BYTES:
            raise UnreadableError(f"its frontmatter is over {limits.FRONTMATTER_BYTES:,} bytes. Shorten it")
        return cls(tuple(lines[: end + 1]))

    def field(self, name: str) -> str:
        """A one-line value, from the top level or from under `metadata:`."""
        for line in self.lines:
            key, _, value = line.partition(":")
            if key.strip() == name:
                return value.split("  #")[0].strip().strip("\"'")
        return ""

    @property
    def owners_lines(self) -> dict[int, str]:
        """The lines between the fences, by number, without those of memgit's key."""
        start, end, _ = self._span or (0, 0, "")
        return {n + 1: self.lines[n] for n in range(1, len(self.lines) - 1) if not start <= n < end}

    @property
    def records(self) -> dict[str, Record]:
        return self._own[0]

    @property
    def records_problem(self) -> Problem | None:
        """Why memgit's own key cannot be read."""
        return self._own[1]

    def yaml_problem(self) -> Problem | None:
        """Why the block as a whole is not valid YAML."""
        try:
            load_yaml("\n".join(self.lines[1:-1]))
        except YamlError as error:
            return Problem(min(error.line + 1, len(self.lines)), str(error))
        return None

    @property
    def accepts_records(self) -> bool:
        """Whether rewriting memgit's key would lose nothing and leave the rest as valid as it was."""
        first = next((line for line in self.lines[1:-1] if line.strip()), "")
        return not self.records_problem and not first.startswith(("{", " ", "\t"))

    def rewritten(self, records: Mapping[str, Record]) -> tuple[int, int, list[str]]:
        """The span of lines (from 0, end excluded) to replace so as to store `records`, and the new lines."""
        rows = format_records(records)
        if not self.lines:
            return 0, 0, ["---", *rows, "---"] if rows else []
        start, end, indent = self._span or (len(self.lines) - 1, len(self.lines) - 1, "")
        if not rows and (start, end) == (1, len(self.lines) - 1) and end > start:
            return 0, len(self.lines), []
        return start, end, [indent + row for row in rows]

    @cached_property
    def _span(self) -> tuple[int, int, str] | None:
        """Where memgit's key is, and its indent. One at the top level beats one under `metadata:`."""
        keys, section = [], ""
        for number, line in enumerate(self.lines):
            section = line.partition(":")[0] if line[:1].isalpha() else section
            if (found := _OWN_KEY.match(line)) and (not found[1] or section == "metadata"):
                keys.append((found[1], number))
        if not keys:
            return None
        indent, start = min(keys)
        end = start + 1
        for number in range(start + 1, len(self.lines) - 1):
            line = self.lines[number]
            if line.strip():
                if len(line) - len(line.lstrip()) <= len(indent) and not line.lstrip().startswith("}"):
                    break
                end = number + 1
        return start, end, indent

    @cached_property
    def _own(self) -> tuple[dict[str, Record], Problem | None]:
        if self._span:
            start, end, _ = self._span
        elif any("{" in line and _OWN_KEY.search(line) for line in self.lines):
            start, end = 1, len(self.lines) - 1
        else:
            return {}, None
        try:
            data = load_yaml(textwrap.dedent("\n".join(self.lines[start:end]).expandtabs(2)))
            if isinstance(data, dict) and KEY not in data:
                data = data.get("metadata")
            return parse_records(data.get(KEY) if isinstance(data, dict) else None), None
        except ValueError as error:
            return {}, Problem(start + 1, str(error)) if self._span else None
