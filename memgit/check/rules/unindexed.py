"""`unindexed`: a topic file that its index never names, so that no agent opens it."""

import posixpath
import re
from collections.abc import Iterator

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.memory.document import Document
from memgit.memory.layout import is_index
from memgit.memory.memory import Memory

_RETIRED = ("superseded", "archived", "deprecated", "obsolete", "retired")
_MIN_LISTED = 3


def find(inspection: Inspection) -> Iterator[Fault]:
    for index, topic in find_unindexed(inspection.memory, inspection.documents):
        message = f"{index.path} never names this file, so an agent that goes by the index will not open it."
        remedy = "Add a line for it to the index (`memgit dream` suggests one), or delete the file."
        yield Fault(topic.path, 1, message, remedy, topic.path)


def find_unindexed(
    memory: Memory, documents: list[Document] | None = None
) -> Iterator[tuple[Document, Document]]:
    """Each index with a file beside it that it lacks, where either is among `documents` if they are given."""
    wanted = set(memory.documents.values() if documents is None else documents)
    for index in (document for path, document in memory.documents.items() if is_index(path)):
        folder = posixpath.dirname(index.path)
        beside = [
            document
            for path, document in memory.documents.items()
            if document.kind.is_curated and document is not index and posixpath.dirname(path) == folder
        ]
        if index in wanted or not wanted.isdisjoint(beside):
            yield from ((index, t) for t in _lacking(memory, index, beside) if wanted & {index, t})


def _lacking(memory: Memory, index: Document, beside: list[Document]) -> Iterator[Document]:
    """The files beside the index that it should name and does not."""
    topics = [document for document in beside if not memory.layout.is_always_loaded(document.path)]
    listed = [topic for topic in topics if _names(index, topic)]
    # Without frontmatter, only an index that lists most of its neighbours shows that it means to list all.
    lists_all = len(listed) >= _MIN_LISTED and 2 * len(listed) > len(topics)
    for topic in topics:
        is_wanted = topic.is_topic_file or (lists_all and not topic.path.lower().endswith("readme.md"))
        if topic in listed or not is_wanted or topic.frontmatter.field("status").lower() in _RETIRED:
            continue
        # An index may have parts in other files.
        if topic.entries and not any(_names(other, topic) for other in listed):
            yield topic


def _names(document: Document, topic: Document) -> bool:
    """Whether `document` names the topic file, by its file name or in a wikilink, with any separators."""
    stem, text = posixpath.splitext(posixpath.basename(topic.path))[0].lower(), document.text.lower()
    for name in filter(None, (stem, topic.frontmatter.field("name").lower())):
        words = re.split(r"[-_ ]+", name)
        loose = r"(?:\\?[-_]| |%20)+".join(map(re.escape, words))
        written = rf"(?<![\w-]){loose}(?:\.md\b|`|\)|\]\]|\|)"
        if all(word in text for word in words) and re.search(written, text):
            return True
    return False
