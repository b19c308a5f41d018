"""Comments that silence rules: `<!-- memgit: ignore stale -->` and `<!-- memgit: ignore-file stale -->`."""

from memgit.language.prose import blanked
from memgit.lazy import regex
from memgit.memory.config import RULES
from memgit.memory.document import Document
from memgit.messages import warn

_COMMENT = regex(r"<!--\s*memgit:\s*ignore(?P<file>-file)?\b(?P<rules>[a-z, -]*?)\s*(?::.*?)?-->")
# A blanket comment, written to quiet some warning, must not let a later credential through.
_UNLESS_NAMED = {"secret"}


class Ignores:
    """The ignore comments of one document."""

    def __init__(self, document: Document) -> None:
        self._by_line: dict[int, frozenset[str]] = {}
        for number, line in enumerate(document.lines if "memgit:" in document.text else (), 1):
            if "<!--" in line and (comment := _COMMENT.search(blanked("`[^`]+`", line))):
                rules = _rules(comment["rules"], f"{document.path}:{number}")
                alone = comment[0] == line.strip()
                first, last = (
                    (1, len(document.lines)) if comment["file"] else _covered_lines(document, number, alone)
                )
                for covered in range(first, last + 1):
                    self._by_line[covered] = rules.union(self._by_line.get(covered, ()))

    def cover(self, rule: str, line: int) -> bool:
        return rule in self._by_line.get(line, ())


def _rules(names: str, place: str) -> frozenset[str]:
    named = frozenset(names.replace(",", " ").split())
    if not named <= RULES.keys():
        warn("The comment at %s names an unknown rule. The rules are %s.", place, ", ".join(RULES))
    return named or frozenset(RULES.keys() - _UNLESS_NAMED)


def _covered_lines(document: Document, line: int, alone: bool) -> tuple[int, int]:
    """The lines of the section or entry that a comment is on or, if it is alone on its line, above."""
    if alone:
        line = next(
            (n for n in range(line + 1, len(document.lines) + 1) if document.lines[n - 1].strip()), line
        )
    spans = [(section.heading.line, section.end_line) for section in document.sections]
    spans = [span for span in spans if span[0] == line]
    spans += [(entry.line, entry.block_end) for entry in document.between(line, line)]
    return spans[0] if spans else (line, line)
