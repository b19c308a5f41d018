"""Data in a commit's header. It is pushed with the commit, but is in no file, log or squash message."""

import base64
import zlib

from memgit.repo.repository import Repository


def with_header(repository: Repository, commit: str, name: str, data: bytes) -> str:
    """A copy of `commit` that carries `data`."""
    headers, _, message = repository.run("cat-file", "commit", commit).partition(b"\n\n")
    folded = base64.encodebytes(zlib.compress(data)).strip().replace(b"\n", b"\n ")
    copy = b"%s\n%s %s\n\n%s" % (headers, name.encode(), folded, message)
    return repository.text("hash-object", "-t", "commit", "-w", "--stdin", stdin=copy)


def read_header(repository: Repository, commit: str, name: str) -> bytes | None:
    headers = repository.run("cat-file", "commit", commit).partition(b"\n\n")[0]
    for header in headers.replace(b"\n ", b"").split(b"\n"):
        key, _, value = header.partition(b" ")
        if key == name.encode():
            try:
                return zlib.decompress(base64.b64decode(value))
            except (ValueError, zlib.error):
                return None
    return None
