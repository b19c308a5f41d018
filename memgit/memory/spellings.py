"""How paths are spelt on disk. Opening one cannot tell, since some disks ignore case."""

import os
import posixpath
import unicodedata
from collections.abc import Iterable
from contextlib import suppress


class Spellings:
    """Reads each folder under `root` once, so keep it only for one listing."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._folders: dict[str, dict[str, list[str]]] = {}

    def of(self, paths: Iterable[str]) -> list[str]:
        """The paths that exist and differ from one of `paths` in case at most."""
        return [found for path in paths for found in self._matching(path)]

    def is_exact(self, path: str) -> bool:
        return _composed(path) in map(_composed, self._matching(path))

    def _matching(self, path: str) -> list[str]:
        found = [""]
        for part in filter(None, _composed(path).lower().split("/")):
            found = [posixpath.join(folder, name) for folder in found for name in self._names(folder, part)]
        return found

    def _names(self, folder: str, lower: str) -> list[str]:
        if folder not in self._folders:
            self._folders[folder] = {}
            with suppress(OSError):
                for name in sorted(os.listdir(f"{self._root}/{folder}")):
                    self._folders[folder].setdefault(_composed(name).lower(), []).append(name)
        return self._folders[folder].get(lower, [])


def _composed(name: str) -> str:
    """macOS also finds a name whose accents are stored in another form."""
    return unicodedata.normalize("NFC", name)
