"""The paths, commands and names that entries mention, and whether an entry means them as present."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from memgit import lexicon
from memgit.check.finding import Patch
from memgit.judge.lines import CodeLine
from memgit.language.dates import find_dates
from memgit.language.genre import is_record
from memgit.language.labels import read_lead
from memgit.language.prose import is_past_tense, opens_in_past_tense, plain
from memgit.language.reading import is_finished
from memgit.language.references import (
    Reference,
    Target,
    find_references,
    is_said_to_be_absent,
    is_under_absence_title,
    is_warned_against,
)
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index
from memgit.memory.memory import Memory

_CachedReference = tuple[int, int, str, str, str]
_SHELLS = ("sh", "bash", "zsh", "shell", "console", "fish", "powershell", "text", "txt", "plaintext")
FILE_PATTERNS = regex(r"(?m)^(?:globs|paths|applyTo):(.*(?:\n *- .*)*)")
"""The keys of a rule file's frontmatter that limit it to some files, with their patterns."""
_PLACING = ("in", "at", "under", "by", "from", "as", "on", "via", "with")


class Mention(NamedTuple):
    """A reference in an entry. Its span counts in `markdown`, the entry as written."""

    entry: Entry
    markdown: str
    reference: Reference

    @property
    def line(self) -> int:
        return self.entry.line + self.markdown.count("\n", 0, self.reference.start)

    @property
    def is_affirmed(self) -> bool:
        """Whether the entry takes the thing to be there, and does not warn against it."""
        return not (self.may_be_absent or self.is_warned_against)

    @property
    def may_be_absent(self) -> bool:
        """Whether the entry is true even if the thing is not there: it is history, or says so itself."""
        # An instruction's sample of code is there to be copied.
        is_to_copy = self.entry.file_kind == Kind.INSTRUCTION and self.is_in_code_sample
        if (is_record(self.entry) and not is_to_copy) or self._is_finished_work:
            return True
        return is_said_to_be_absent(*self._surrounding_text) or is_under_absence_title(self.entry.context)

    @property
    def is_warned_against(self) -> bool:
        return is_warned_against(*self._surrounding_text, self.entry.context)

    @property
    def is_in_code_sample(self) -> bool:
        """Whether it stands in a sample of some language other than the shell's."""
        fence = re.match(r"\W*(?:```|~~~)\s*(\w+)", self.markdown.partition("\n")[0])
        return fence is not None and fence[1].lower() not in _SHELLS

    @property
    def _surrounding_text(self) -> tuple[str, Reference]:
        """The text that speaks of the reference, and the reference with its span in that text.

        In a drawing that is its own line. In a code sample it is the comments on its line and the one above.
        """
        start, end, kind, *_ = self.reference
        if kind is Target.DRAWN:
            line = self.markdown[start:].partition("\n")[0].replace("#", ":")
            return line, self.reference._replace(start=0, end=end - start)
        if not self.is_in_code_sample:
            return self.markdown, self.reference
        opening = self.markdown.rfind("\n", 0, start) + 1
        above, line = (
            self.markdown[: opening - 1].rpartition("\n")[2],
            self.markdown[opening:].splitlines()[0],
        )
        comments = " ".join(re.findall(r"(?m)(?:^|\s)(?://|#) (.*)", f"{above}\n{line}")) + " "
        text = comments + self.markdown[start:end]
        return text, self.reference._replace(start=len(comments), end=len(text))

    @property
    def _is_finished_work(self) -> bool:
        """Whether the entry is finished work, such as "✅ Wrote `a.py`": history, like a log."""
        if not is_finished(self.entry):
            return False
        return self.entry.kind == Kind.OPERATIONAL or opens_in_past_tense(plain(self.entry.text))


class Mismatch(NamedTuple):
    """A mention that the code does not bear out. The other fields are those of a `Fault`."""

    mention: Mention
    message: str
    proof: CodeLine
    patch: Patch | None = None
    gone: str = ""
    once_a_file: bool = False


def find_mentions(memory: Memory, entries: Iterable[Entry], documents: Iterable[Document]) -> list[Mention]:
    """The references in `entries`, and then the file patterns in the frontmatter of `documents`."""
    by_line = cache(lambda document: dict(document.cached(_references_by_line)))
    mentions = []
    for entry in entries:
        document = memory.documents[entry.path]
        found = by_line(document).get(entry.line, []) if document.cache else _references_in(document, entry)
        markdown = memory.markdown(entry) if found else ""
        for start, end, kind, name, via in found:
            mentions.append(Mention(entry, markdown, Reference(start, end, Target(kind), name, via)))
    return mentions + [mention for document in documents for mention in _file_patterns_of(document)]


def tells_history(memory: Memory, mention: Mention, path: str, lost_on: date) -> bool:
    """Whether the mention only tells the history of something that is gone, and so misleads no agent.

    `path` is what was deleted on `lost_on`, or the file that lost the name then. An agent acts on each
    line of a file that it always loads. Any other note it reads as a whole, so its other lines count too.
    """

    def says_it_is_gone(entry: Entry) -> bool:
        return lexicon.GONE.occurs_in(entry.text) and memory.written(entry) >= lost_on

    entry = mention.entry
    if says_it_is_gone(entry):
        return True
    if memory.layout.is_always_loaded(entry.path) or is_index(entry.path):
        return False
    note = memory.documents[entry.path].entries
    if _marks_file_as_over(note[0]) or _reports_an_event(entry, memory.written(entry)):
        return True
    folder = posixpath.dirname(path)
    names = [mention.reference.name, path, *([f"{folder}/`", f"{folder}`"] if folder else [])]
    return any(says_it_is_gone(other) for other in note if any(name in other.text for name in names))


def tells_of_work(memory: Memory, entry: Entry) -> bool:
    """Whether the entry is part of a report, such as that of a bug, which names code as it then was."""
    written = memory.written(entry)
    if _reports_an_event(entry, written) or any(find_dates(title, written) for title in entry.context):
        return True
    section = (other for other in memory.documents[entry.path].entries if other.headings == entry.headings)
    titles = (*entry.context[-2:], *(read_lead(other.text).label for other in section))
    return any(map(lexicon.TROUBLE_HEADINGS.occurs_in, titles))


def _marks_file_as_over(opening: Entry) -> bool:
    """Whether a file's first entry is a banner which says that its subject is settled or gone."""
    is_set_off = opening.is_quoted or opening.text.startswith(("**", "⚠", "✅"))
    return is_set_off and (lexicon.SETTLED | lexicon.GONE).opens(plain(opening.text))


def _reports_an_event(entry: Entry, written: date) -> bool:
    """Whether the entry opens with a past tense, or it or a parent gives a day that has passed."""
    first, second, *_ = *plain(entry.text).split(), "", ""
    if is_past_tense(first) and second not in _PLACING:  # "Stored in" tells where a thing is.
        return True
    days = (mention.date for text in (entry.text, *entry.parents) for mention in find_dates(text, written))
    return any(day <= written for day in days)


def _file_patterns_of(document: Document) -> Iterator[Mention]:
    """The patterns in a rule file's frontmatter. If they match nothing, the file is never loaded."""
    text = "\n".join(document.frontmatter.lines) if document.kind == Kind.INSTRUCTION else ""
    for found in FILE_PATTERNS.finditer(text):
        first, last = (text.count("\n", 0, position) + 1 for position in found.span())
        entry = Entry(document.path, first, last, found[0], Shape.DESCRIPTION, document.kind)
        yield from (Mention(entry, found[0], reference) for reference in find_references(found[0]))


def _references_in(document: Document, entry: Entry) -> list[_CachedReference]:
    references = find_references(document.markdown(entry.line, entry.end_line))
    return [(start, end, kind.value, name, via) for start, end, kind, name, via in references]


def _references_by_line(document: Document) -> list[tuple[int, list[_CachedReference]]]:
    return [(entry.line, found) for entry in document.entries if (found := _references_in(document, entry))]
