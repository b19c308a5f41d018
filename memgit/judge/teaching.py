"""Teaching recall the everyday questions that memory answers: those that are stored, and asking for more."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date
from functools import cached_property

from memgit import lexicon
from memgit.judge.agenda import Agenda, TeachingTask
from memgit.judge.brief import Brief, file_title, header_line, instruction, safe_context
from memgit.judge.lines import is_sendable, may_be_secret
from memgit.judge.proposal import Proposal
from memgit.language.genre import is_loaded, is_taught_by_entry
from memgit.language.secrets import has_secret, redact
from memgit.lazy import regex
from memgit.memory.document import Document, read_documents
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory
from memgit.memory.questions import (
    SECTION_MARK,
    Questions,
    questions_file,
    read_questions,
    sections_of,
    split_key,
)
from memgit.messages import one_line

_MOST_FILES = 30
"""At this many files of questions, the next one absorbs the smaller half."""

# The answer is as long as the prompt, and a model grows careless, or is cut off, in a long one.
_MOST_ROWS = 250
_LONGEST_ROW = 700
_LONGEST_SECTION_ROW = 500
_LONGEST_CONTEXT = 100
_LONGEST_QUESTIONS = 400
_MOST_LANGUAGE_HINTS = 4
_END = "\nThat is the end of the notes. Now print the JSON object, as described under How to answer.\n"
_ROW_NUMBER = regex(r"(?m)^[ \t]*(\d{1,4}) ?[|:.)]")
_MOST_LEFT_OUT_AT_THE_END = 20


class TaughtQuestions:
    """The questions that recall has been taught: those that are merged, and those that wait to be.

    Nothing is taught of the `private` files, since questions are committed.
    """

    def __init__(self, memory: Memory, private: Set[str]) -> None:
        self._memory, self._private = memory, private
        self.pending: Questions = {}
        """The questions that a model has written, and that no merged dream holds yet."""

    @cached_property
    def documents(self) -> list[Document]:
        """The documents to teach: all that recall reads, which includes those that memory only names."""
        listing = Listing(self._memory.listing, with_named=True)
        named = listing.versions.keys() & listing.layout.named
        documents = self._memory.documents | read_documents(listing.snapshot, listing.layout, named)
        wanted = listing.recalled.keys() - self._private
        return [document for path, document in documents.items() if path in wanted]

    @property
    def taught(self) -> set[str]:
        """The keys of the entries and sections that need no more questions."""
        return {*self._merged, *self.pending}

    def learn(self, questions: Mapping[str, str]) -> None:
        """Add to `pending` the questions that are new, and whose entries are still in memory."""
        present = self._for_present_entries(questions)
        self.pending |= {key: words for key, words in present.items() if key not in self._merged}

    def pending_entries(self) -> Iterator[Entry]:
        ids = {split_key(key)[0] for key in self.pending}
        return (entry for document in self.documents for entry in document.entries_with(ids))

    def files(self) -> tuple[dict[str, str], list[str]]:
        """The new file for the pending questions, if there are any, and the older files that it absorbs."""
        if not any(self.pending.values()):
            return {}, []
        present = {path: self._for_present_entries(questions) for path, questions in self._stored.items()}
        by_size = sorted(present, key=lambda path: (len(present[path]), path))
        absorbed = by_size[: _MOST_FILES // 2] if len(by_size) >= _MOST_FILES else []
        absorbed += [p for p in by_size[len(absorbed) :] if 2 * len(present[p]) < len(self._stored[p])]
        kept = {key: words for path in sorted(absorbed) for key, words in present[path].items()}
        return dict([questions_file(kept | self.pending)]), sorted(absorbed)

    @cached_property
    def _stored(self) -> dict[str, Questions]:
        return read_questions(self._memory.snapshot)

    @cached_property
    def _merged(self) -> set[str]:
        return {key for questions in self._stored.values() for key in self._for_present_entries(questions)}

    @cached_property
    def _ids(self) -> set[str]:
        return {entry_id for document in self.documents for entry_id in document.ids}

    def _for_present_entries(self, questions: Mapping[str, str]) -> Questions:
        """The questions whose entries are still in memory, under the ids that those now have."""
        present = {}
        for key, words in questions.items():
            entry_id, mark = split_key(key)
            if entry_id in self._ids or (entry_id := self._memory.tally.current_id(entry_id)) in self._ids:
                present[entry_id + mark] = words
        return present


class Teacher:
    """Writes the briefs that ask for questions.

    Facts are taught one by one. Logs and documents are taught by the section, at a fifth of the cost.
    """

    def __init__(self, memory: Memory, documents: Iterable[Document]) -> None:
        self._memory = memory
        self._documents = {document.path: document for document in sorted(documents, key=self._priority)}

    def agenda(self, taught: Collection[str]) -> Agenda:
        """The entries and sections whose keys are not among `taught`, the most asked about first."""
        copies = Counter(entry_id for document in self._documents.values() for entry_id in document.ids)
        teaching: dict[str, TeachingTask] = {}
        for document in self._documents.values():
            if document.kind == Kind.LOG and self._day_of(document) == self._memory.today:
                continue  # It is still growing, and a section is taught once.
            if is_taught_by_entry(self._memory, document):
                untaught = _entry_tasks(document, taught)
            else:
                untaught = _section_tasks(document, taught, copies)
            for task in untaught:
                teaching.setdefault(task.key, task)
        return Agenda(teaching=tuple(teaching.values()))

    def write(self, agenda: Agenda, size: int, budget: int, most_tasks: int | None = None) -> Brief:
        """The first of the briefs that ask about `agenda`."""
        text, room, count = instruction("teaching") + self._language_hints, min(size, budget) - len(_END), 0
        for task in agenda.teaching[: min(most_tasks or _MOST_ROWS, _MOST_ROWS)]:
            previous = agenda.teaching[count - 1].entry if count else None
            above = _context_rows(self._documents[task.entry.path], task.entry, previous)
            row = f"{above}{count + 1}| {task.text}\n"
            if len(text) + len(row) > room:
                break
            text, count = text + row, count + 1
        return Brief(text + _END, Agenda(teaching=agenda.teaching[:count]))

    def _day_of(self, log: Document) -> date:
        return self._memory.log_day(log.path) if log.path in self._memory.versions else date.min

    def _priority(self, document: Document) -> tuple[int, int, str]:
        """A sort key: loaded files, other lists of facts, logs from the newest back, and then documents."""
        path, memory = document.path, self._memory
        if is_taught_by_entry(memory, document):
            return int(not is_loaded(memory, path)), int(document.kind == Kind.INSTRUCTION), path
        return (2, -self._day_of(document).toordinal(), path) if document.kind == Kind.LOG else (3, 0, path)

    @cached_property
    def _language_hints(self) -> str:
        """A few loaded lines that name a language, so that the questions can be in the owner's."""
        hints = [
            f"- {one_line(entry.text, 2 * _LONGEST_CONTEXT)}\n"
            for document in self._documents.values()
            if is_loaded(self._memory, document.path)
            for entry in document.entries
            if lexicon.LANGUAGES.occurs_in(entry.text) and is_sendable(document, entry)
        ]
        title = "\n# Notes that may tell the owner's language\n" if hints else ""
        return f"{title}{''.join(hints[:_MOST_LANGUAGE_HINTS])}\n# ROWS\n"


def questions_in(proposals: Iterable[Proposal], keys: Sequence[str]) -> Questions:
    """The questions by key, from the answer to a brief whose rows had those `keys`.

    A row that was left out is taught nothing, unless the answer stops so early that it may have been cut off.
    """
    text = "\n".join(row for proposal in proposals for row in proposal.text)
    _, *parts = _ROW_NUMBER.split(text)
    said = {
        int(number): _safe_questions(words) for number, words in zip(parts[::2], parts[1::2], strict=True)
    }
    last = max(said, default=0)
    reached = keys if len(keys) - last <= _MOST_LEFT_OUT_AT_THE_END and (said or not text) else keys[:last]
    return {key: said.get(number, "") for number, key in enumerate(reached, 1)}


def _safe_questions(questions: str) -> str:
    """The questions as one printable line, or nothing if they may hold a secret."""
    if has_secret(questions) or may_be_secret(questions):
        return ""
    return one_line("".join(sign if sign.isprintable() else " " for sign in questions), _LONGEST_QUESTIONS)


def _entry_tasks(document: Document, taught: Collection[str]) -> Iterator[TeachingTask]:
    for entry in document.entries:
        if entry.id not in taught and is_sendable(document, entry):
            indent = "  " * len(entry.parents)
            yield TeachingTask(entry.id, entry, indent + one_line(redact(entry.text), _LONGEST_ROW))


def _section_tasks(
    document: Document, taught: Collection[str], copies: Counter[str]
) -> Iterator[TeachingTask]:
    """A task for each untaught section. `copies` counts how often memory has each id."""
    for section in sections_of(document.entries):
        if any(entry.id + SECTION_MARK in taught for entry in section):
            continue
        shown = [entry for entry in section if entry.shape != Shape.CODE and is_sendable(document, entry)]
        # An entry that stands in other copies too would lend them these questions.
        if anchor := next((entry for entry in shown if copies[entry.id] == 1), None):
            share = max(_LONGEST_SECTION_ROW // len(shown), _LONGEST_CONTEXT)
            text = " ⏎ ".join(one_line(redact(entry.text), share) for entry in shown)
            yield TeachingTask(anchor.id + SECTION_MARK, anchor, one_line(text, _LONGEST_ROW))


def _context_rows(document: Document, entry: Entry, previous: Entry | None) -> str:
    """The lines that say where a row stands, as far as the row before has not said it."""
    shown = previous if previous and previous.path == entry.path else None
    lines = [] if shown else [file_title(entry.path)]
    for heading in (heading for heading in entry.headings if not (shown and heading in shown.headings)):
        title = safe_context(document, heading.title, _LONGEST_CONTEXT, heading.line)
        lines.append(f"{'#' * (heading.level + 1)} {title}")
    if (parent := entry.parent) and not (shown and parent in (shown, shown.parent)):
        under = safe_context(document, parent.text, _LONGEST_CONTEXT, parent.line, parent.end_line)
        lines.append(f"(under: {under})")
    if entry.header and not (shown and shown.header == entry.header):
        header = " | ".join(entry.header)
        columns = safe_context(document, header, _LONGEST_CONTEXT, header_line(document, entry))
        lines.append(f"(columns: {columns})")
    return "".join(f"{line}\n" for line in lines)
