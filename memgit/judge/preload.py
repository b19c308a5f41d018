"""Parsing all of memory for a dream or a full check: from a cache on disk, or else on every core.

A cached value holds until its file or memgit changes. A missing, damaged or unwritable cache costs only time.
"""

import hashlib
import json
import sys
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

import markdown_it
import Stemmer

from memgit.errors import ServiceError
from memgit.files import write_atomically
from memgit.judge.rules.entry_index import read_cached_keys
from memgit.language.genre import is_fact_list
from memgit.language.secrets import secret_lines
from memgit.memory.document import Document
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.workers import is_worth_forking, parallel_map

T = TypeVar("T")

ReadingProgress = Callable[[Sequence[Document]], Iterable[Document]]
"""Yields the documents again, and may show how far the reading has come."""

_CACHE_FILE = "blobs.json"
_PACKAGE = Path(__file__).parent.parent


class _DocumentCache:
    """The values that were read out of one version of one file."""

    def __init__(self, document: Document, stored: dict[str, dict[str, str]]) -> None:
        source = json.dumps([_code_digest(), document.path, document.kind]).encode() + document.file.data
        self.key = hashlib.sha256(source).hexdigest()[:32]
        self.is_new = self.key not in stored
        self.packed = dict(stored.get(self.key, {}))

    def get(self, name: str, read: Callable[[], T]) -> T:
        """The value stored under `name`. If there is none, stores and returns what `read` gives."""
        with suppress(KeyError, TypeError, ValueError, zlib.error):
            return cast("T", json.loads(zlib.decompress(b64decode(self.packed[name]))))
        value = read()
        # Compressed for zlib's checksum as much as for the size.
        self.packed[name] = b64encode(zlib.compress(json.dumps(value).encode(), 1)).decode()
        return value


_Caches = dict[Document, _DocumentCache]


@contextmanager
def preloading(memory: Memory, watch: ReadingProgress = iter) -> Iterator[None]:
    """Parses the files that the cache lacks. Within it, `Document.cached` reads and fills the cache."""
    with _caching(memory) as caches:
        new = {document: own for document, own in caches.items() if own.is_new}
        if is_worth_forking(sum(len(document.text) for document in new if document.kind == Kind.LOG)):
            _read_in_parallel(memory, new, watch)
        else:
            for document in watch([*new]):
                document.ids  # noqa: B018 (Parses it.)
        yield


@contextmanager
def _caching(memory: Memory) -> Iterator[_Caches]:
    """Gives each document its cache. Afterwards, saves those of the files that hold no secret."""
    file = memory.repository.cache_dir / _CACHE_FILE
    stored, caches = _load(file), _Caches()
    for document in memory.documents.values():
        document.cache = caches[document] = _DocumentCache(document, stored)
    yield caches
    kept = (own for document, own in caches.items() if not (own.is_new and secret_lines(document)))
    if (current := {own.key: own.packed for own in kept}) != stored:
        with suppress(ServiceError):
            write_atomically(file, json.dumps(current).encode())


def _read_in_parallel(memory: Memory, caches: _Caches, watch: ReadingProgress) -> None:
    """Workers fill the caches of the logs, while this process reads the history and the other files."""
    logs = [document for document in caches if document.kind == Kind.LOG]
    others = [document for document in caches if document.kind != Kind.LOG]

    def packed_values(log: Document) -> dict[str, str]:
        _fill_cache(log)
        return caches[log].packed

    with parallel_map(packed_values, logs) as results:
        memory.history  # noqa: B018 (It parses every version of the other files.)
        for document in watch([*others, *logs]):
            if document.kind == Kind.LOG and (packed := next(results)):
                caches[document].packed |= packed
            _fill_cache(document)


def _fill_cache(document: Document) -> None:
    """Reads what every dream and check asks of the document."""
    secret_lines(document)
    if document.ids and (not document.kind.is_curated or is_fact_list(document)):
        document.cached_for(document.entries[0], read_cached_keys)


def _load(file: Path) -> dict[str, dict[str, str]]:
    try:
        return {key: dict(packed) for key, packed in json.loads(file.read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


@cache
def _code_digest() -> str:
    """A hash of all that reads a file: memgit's code and data, its parser and stemmer, and Python."""
    digest = hashlib.sha256(f"{sys.version} {markdown_it.__version__} {Stemmer.version()}".encode())
    for file in sorted(_PACKAGE.rglob("*")):
        if file.suffix in (".py", ".txt", ".json"):
            digest.update(file.read_bytes())
    return digest.hexdigest()
