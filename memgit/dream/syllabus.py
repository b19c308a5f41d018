"""What recall has been taught: the questions that are merged, and those that wait to be."""

from collections.abc import Iterator, Mapping, Set
from functools import cached_property

from memgit.memory.document import Document, read_documents
from memgit.memory.entry import Entry
from memgit.memory.listing import Listing
from memgit.memory.memory import Memory
from memgit.memory.questions import Questions, questions_file, read_questions, split_key

_MOST_FILES = 30


class Syllabus:
    def __init__(self, memory: Memory, private: Set[str]) -> None:
        """Nothing is taught of the `private` files, since questions are committed."""
        self._memory, self._private = memory, private
        self.pending: Questions = {}

    @cached_property
    def documents(self) -> list[Document]:
        """All that recall reads, which includes the documents that memory names."""
        listing = Listing(self._memory.snapshot, with_named=True)
        named = read_documents(
            listing.snapshot, listing.layout, listing.versions.keys() & listing.layout.named
        )
        wanted = listing.recalled.keys() - self._private
        return [d for d in (self._memory.documents | named).values() if d.path in wanted]

    @property
    def taught(self) -> set[str]:
        return {*self._merged, *self.pending}

    def learn(self, questions: Mapping[str, str]) -> None:
        """Let those wait that are new, and whose entries are still in memory."""
        self.pending |= {
            key: words for key, words in self._living(questions).items() if key not in self._merged
        }

    def pending_entries(self) -> Iterator[Entry]:
        ids = {split_key(key)[0] for key in self.pending}
        return (entry for document in self.documents for entry in document.entries_with(ids))

    def files(self) -> tuple[dict[str, str], list[str]]:
        """The file that stores what waits, if anything does, and the older ones that it absorbs."""
        if not any(self.pending.values()):
            return {}, []
        living = {path: self._living(questions) for path, questions in self._stored.items()}
        by_size = sorted(living, key=lambda path: (len(living[path]), path))
        absorbed = by_size[: _MOST_FILES // 2] if len(by_size) >= _MOST_FILES else []
        absorbed += [p for p in by_size[len(absorbed) :] if 2 * len(living[p]) < len(self._stored[p])]
        kept = {key: words for path in sorted(absorbed) for key, words in living[path].items()}
        return dict([questions_file(kept | self.pending)]), sorted(absorbed)

    @cached_property
    def _stored(self) -> dict[str, Questions]:
        return read_questions(self._memory.snapshot)

    @cached_property
    def _merged(self) -> set[str]:
        return {key for questions in self._stored.values() for key in self._living(questions)}

    @cached_property
    def _ids(self) -> set[str]:
        return {entry_id for document in self.documents for entry_id in document.ids}

    def _living(self, questions: Mapping[str, str]) -> Questions:
        """Under the ids that their entries now have."""
        living = {}
        for key, words in questions.items():
            entry_id, mark = split_key(key)
            if entry_id in self._ids or (entry_id := self._memory.tally.current_id(entry_id)) in self._ids:
                living[entry_id + mark] = words
        return living
