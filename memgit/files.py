"""Writing files so that a crash or a full disk leaves the old content or the new, never a part."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from memgit.errors import InputError, ServiceError, disk_remedy


def write_atomically(path: Path, data: bytes) -> None:
    """Create or replace `path`, keeping its permissions."""
    with _temporary_file(path, data) as temporary:
        temporary.replace(path)


def replace_if_unchanged(path: Path, expected: bytes | None, data: bytes | None) -> bool:
    """Write `data` if `path` still holds `expected`, and return whether it did. None stands for no file.

    The comparison follows the slow write, so that only a rename lies between it and the change.
    """
    with _temporary_file(path, data or b"") as temporary:
        if read_if_present(path) != expected:
            return False
        if data is None:
            path.unlink(missing_ok=True)
        else:
            temporary.replace(path)
        return True


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def append_whole(path: Path, data: bytes) -> None:
    """Append all of `data` or none of it. Replacing the file would lose what an agent appends meanwhile."""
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
        raise _write_error(path, error) from error


def path_inside(root: Path, path: str) -> Path:
    """Return the real path of `path` under `root`. Raise InputError if a link or `..` leads elsewhere."""
    target = Path(os.path.realpath(root / path))
    if not target.is_relative_to(root) or ".git" in target.relative_to(root).parts:
        raise InputError(f"{path} leads outside the repository's files. Replace the link with a real file.")
    return target


@contextmanager
def _temporary_file(path: Path, data: bytes) -> Iterator[Path]:
    """Yield a file beside `path` that holds `data` safely on disk, with the permissions of `path`."""
    temporary = path.with_name(f".{os.urandom(6).hex()}.memgit-tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            with suppress(FileNotFoundError):
                temporary.chmod(path.stat().st_mode)
            yield temporary
        finally:
            temporary.unlink(missing_ok=True)
    except OSError as error:
        raise _write_error(path, error) from error


def _write_error(path: Path, error: OSError) -> ServiceError:
    return ServiceError(f"Could not write {path}: {error.strerror}. It is unchanged. {disk_remedy(error)}")
