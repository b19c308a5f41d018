"""A snapshot's files as documents."""

import re
from collections.abc import Iterable

from memgit.memory.document import Document
from memgit.memory.layout import Layout
from memgit.memory.limits import UnreadableError, warn_skipped
from memgit.memory.snapshot import Snapshot


def read_documents(snapshot: Snapshot, layout: Layout, paths: Iterable[str]) -> dict[str, Document]:
    """The readable ones among `paths`, which must be memory."""
    documents = {}
    for path, data in sorted(snapshot.read(paths).items()):
        kind = layout.kind_of(path)
        assert kind
        try:
            if not path.isprintable() and re.search("[\udc80-\udcff]", path):
                raise UnreadableError("its name is not UTF-8. Rename it")
            documents[path] = Document(path, data, kind)
        except UnreadableError as error:
            warn_skipped(path, error)
    return documents
