"""Writing files so that a crash or a full disk leaves the old content or the new, never a part."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memgit.errors import InputError, ServiceError, disk_remedy


def write_atomically(path: Path, data: bytes) -> None:
    """Create or replace `path`, keeping its permissions."""
    with _drafted(path, data) as draft:
        draft.replace(path)


def replace_if_unchanged(path: Path, expected: bytes | None, data: bytes | None) -> bool:
    """Write `data`, unless someone has changed `path` from `expected`. None is no file.

    It looks after the slow part, so that only a rename lies between the look and the change.
    """
    with _drafted(path, data or b"") as draft:
        if read_if_present(path) != expected:
            return False
        if data is None:
            path.unlink(missing_ok=True)
        else:
            draft.replace(path)
        return True


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def append_whole(path: Path, data: bytes) -> None:
    """Add to a file that an agent may be appending to as well, which replacing it would lose."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab", buffering=0) as stream:
            written = stream.write(data)
            if written < len(data):
                stream.truncate(stream.tell() - written)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    except OSError as error:
        with suppress(OSError):
            if not path.stat().st_size:
                path.unlink()
        raise _unwritten(path, error) from error


def path_inside(root: Path, path: str) -> Path:
    """The file at `path` under `root`, refusing one that a link or `..` takes elsewhere."""
    target = Path(os.path.realpath(root / path))
    if not target.is_relative_to(root) or ".git" in target.relative_to(root).parts:
        raise InputError(f"{path} leads outside the repository's files. Replace the link with a real file.")
    return target


@contextmanager
def _drafted(path: Path, data: bytes) -> Iterator[Path]:
    """A file beside `path` that holds `data` safely on disk, with the permissions of `path`."""
    draft = path.with_name(f".{os.urandom(6).hex()}.memgit-tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            with suppress(FileNotFoundError):
                draft.chmod(path.stat().st_mode)
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritten(path, error) from error


def _unwritten(path: Path, error: OSError) -> ServiceError:
    return ServiceError(f"Could not write {path}: {error.strerror}. It is unchanged. {disk_remedy(error)}")
