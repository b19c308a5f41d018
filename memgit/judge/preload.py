"""Reading all of memory for a dream or a full check: from the cache, or else on every core."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from memgit.judge.rules.entry_index import read_usual_keys
from memgit.language.genre import is_fact_list
from memgit.language.redaction import secret_lines
from memgit.memory.blob_cache import caching
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.workers import is_worth_forking, parallel_map

ReadingProgress = Callable[[Sequence[Document]], Iterable[Document]]
"""Yields the documents again, and may show how far the reading has come."""


@contextmanager
def preloading(memory: Memory, watch: ReadingProgress = iter) -> Iterator[None]:
    """Within it, `document.cached` keeps what is read."""
    with caching(memory.repository, memory.documents.values(), secret_lines):
        new = [document for document in memory.documents.values() if document.cache and document.cache.is_new]
        logs = [document for document in new if document.kind == Kind.LOG]
        if is_worth_forking(sum(len(log.text) for log in logs)):
            _share_out(memory, logs, [document for document in new if document.kind != Kind.LOG], watch)
        else:
            for document in watch(new):
                document.ids  # noqa: B018 (Parses it.)
        yield


def _share_out(memory: Memory, logs: list[Document], others: list[Document], watch: ReadingProgress) -> None:
    """Workers fill the caches of `logs`, while this process reads the history and the other files."""
    with parallel_map(_packed, logs) as results:
        memory.history  # noqa: B018 (It parses every version of the other files.)
        for document in watch([*others, *logs]):
            if document.kind == Kind.LOG and (packed := next(results)) and document.cache:
                document.cache.packed |= packed
            _read(document)


def _read(document: Document) -> None:
    """Fill its cache with what every dream and check asks of it."""
    secret_lines(document)
    if document.ids and (not document.kind.is_curated or is_fact_list(document)):
        document.cached_for(document.entries[0], read_usual_keys)


def _packed(log: Document) -> dict[str, str]:
    _read(log)
    return log.cache.packed if log.cache else {}
