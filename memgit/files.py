"""Writing files so that a crash or a full disk leaves the old content or the new, never a part."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from memgit.errors import InputError, ServiceError


def write_atomically(path: Path, data: bytes) -> None:
    """Create or replace `path`, keeping its permissions."""
    draft = path.with_name(f".{os.urandom(6).hex()}.memgit-tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritten(path, error) from error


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


def inside(root: Path, path: str) -> Path:
    """The file at `path` under `root`, refusing one that a link or `..` takes elsewhere."""
    target = Path(os.path.realpath(root / path))
    if not target.is_relative_to(root) or ".git" in target.relative_to(root).parts:
        raise InputError(f"{path} leads outside the repository's files. Replace the link with a real file.")
    return target


def _unwritten(path: Path, error: OSError) -> ServiceError:
    return ServiceError(
        f"Could not write {path}: {error.strerror}. It is unchanged; "
        "check its permissions and the free space, then run the command again."
    )
