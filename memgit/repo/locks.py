"""Keeping two runs of memgit from writing the same files at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from memgit.errors import ServiceError
from memgit.repo.repository import Repository

_PATIENCE_SECONDS = 120


@contextmanager
def writing(repository: Repository) -> Iterator[None]:
    """Held by whatever reads a memory file on disk in order to write it back."""
    file = repository.git_dir / "memgit" / "write.lock"
    try:
        file.parent.mkdir(exist_ok=True)
        lock = FileLock(file).acquire(_PATIENCE_SECONDS)
    except Timeout:
        raise ServiceError(f"Another memgit is writing in {repository.root}. Try again later.") from None
    except OSError as error:
        raise ServiceError(f"Could not write {file}: {error.strerror}. Check its permissions.") from None
    with lock:
        yield
