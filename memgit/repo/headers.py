"""Reading data from a custom header of a commit, where it is zlib-compressed and in base64."""

import base64
import zlib

from memgit.repo.repository import Repository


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
