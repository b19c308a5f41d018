"""A log entry as the miner reads it: its label, what it says, and what introduces it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from memgit.dream.mining import cues
from memgit.dream.mining.pasted import pasted_lines
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.patterns import regex
from memgit.sources.remember import MARKER

_STAMP = r"(?:\d{4}-\d\d-\d\d[ T]?)?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?(?: ?[A-Z]{1,4}\b)?"
_OPENING = regex(
    rf"(?:\[[ xX]\]\s+)?(?:(?:\[{_STAMP}\]|\({_STAMP}\)|\*\*{_STAMP}\*\*|{_STAMP}(?=\s*[-–—:]\s))[\s:–—-]*)?"
)
_LABEL = regex(
    r"[^\w*`\[]*(?:\*\*(?P<bold>[^*]{1,60}?)(?:[:：]\*\*|\*\*\s?[:：]|\*\*\s+[-–—→]\s)"
    r"|(?P<plain>[^:：`*|.;,]{1,40})(?::\s|：)|\[(?P<tag>[^\W\d][\w ]{1,20})\]\s)\s*"
)
_DASHED = regex(r"(\w+(?: \w+)?) [-–—] ")


@dataclass
class Note:
    entry: Entry
    neighbours: int = 1
    """How many entries stand under the same heading or parent, itself included."""
    log_entries: int = 1

    @cached_property
    def text(self) -> str:
        """Without the tick or time of day that opens it."""
        return _OPENING.sub("", self.entry.text, count=1)

    @property
    def label(self) -> str:
        return self._parts[0]

    @property
    def body(self) -> str:
        return self._parts[1]

    @property
    def is_remembered(self) -> bool:
        """Whether it has the label that `memgit remember` writes."""
        return self.label == MARKER.rstrip(":")

    def in_prose(self) -> "Note":
        """A table row with its column names, which it needs away from its table. Anything else as it is."""
        entry = self.entry
        if entry.shape != Shape.ROW:
            return self
        text = "; ".join(
            f"{name}: {cell}" for name, cell in zip(entry.header, entry.cells, strict=False) if cell
        )
        return Note(replace(entry, text=text, shape=Shape.ITEM, header=(), cells=()), self.neighbours)

    @cached_property
    def length(self) -> float:
        return cues.length(self.body)

    @cached_property
    def wording(self) -> frozenset[str]:
        return cues.wording_cues(self.text)

    @property
    def label_cues(self) -> frozenset[str]:
        return cues.title_cues(self.label)

    @cached_property
    def titles(self) -> list[str]:
        """What introduces it, nearest first: its parents' labels, then its headings."""
        parents = [split_label(parent)[0] or parent[:80] for parent in self.entry.parents]
        return [*(heading.title for heading in self.entry.headings), *parents][::-1]

    @cached_property
    def _parts(self) -> tuple[str, str]:
        return split_label(self.text)


def read_notes(log: Document) -> list[Note]:
    """The entries that the log's writer wrote, as against pasted."""
    pasted = pasted_lines(log)
    sizes = Counter((entry.headings, entry.parent) for entry in log.entries)
    return [
        Note(e, sizes[e.headings, e.parent], len(log.entries)) for e in log.entries if e.line not in pasted
    ]


def split_label(text: str) -> tuple[str, str]:
    """`Lesson` and the rest, for `**Lesson:** the rest`. The label is empty if there is none."""
    if (dashed := _DASHED.match(text)) and cues.title_cues(dashed[1]).intersection(cues.MARKERS):
        return dashed[1], text[dashed.end() :]
    if not (found := _LABEL.match(text)):
        return "", text
    return (found["bold"] or found["plain"] or found["tag"]).strip(), text[found.end() :]
