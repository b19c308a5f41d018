"""Where the workflows that `init` writes get the Action: from GitHub, or from a copy in the repository."""

import gzip
import io
import json
import re
import tarfile
import zlib
from importlib import metadata
from pathlib import Path

from memgit.templates import TEMPLATES

WORKFLOWS = ".github/workflows"
COPY_FOLDER = ".github/actions/memgit"
ARCHIVE = "memgit.tar.gz"

_DISTRIBUTION = "memgit-autodream"
_PACKAGE = TEMPLATES.parent
_SHIPPED = TEMPLATES / "action"
"""Only a wheel has this folder. In a checkout of memgit, its files lie beside the package."""
_FILES = ("action.yml", "action-requirements.txt", "LICENSE")
COPIED_PATHS = tuple(f"{COPY_FOLDER}/{name}" for name in (*_FILES, ARCHIVE))
_ON_GITHUB = (
    r"(?:https|ssh|git)://(?:[^/@]+@)?(?:www\.)?github\.com/(?P<repository>[\w.-]+/[\w.-]+?)"
    r"(?:\.git|/archive/(?P<commit>[0-9a-f]{40})\.(?:zip|tar\.gz))?/?"
)


def workflow_files(root: Path) -> dict[str, Path]:
    """Return the repository's workflow files, in order, by their paths from its top."""
    files = sorted(filter(Path.is_file, (root / WORKFLOWS).glob("*.y*ml")))
    return {f"{WORKFLOWS}/{file.name}": file for file in files}


def action_reference() -> str:
    """Return what a step `uses`: the GitHub commit that memgit was installed from, or else the copy."""
    try:
        source = json.loads(metadata.distribution(_DISTRIBUTION).read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        source = {}
    if address := re.fullmatch(_ON_GITHUB, source.get("url", "")):
        commit = source.get("vcs_info", {}).get("commit_id") or address["commit"]
        action = f"{address['repository']}/{source.get('subdirectory', '')}".rstrip("/")
        if re.fullmatch(r"[\w./-]+@[0-9a-f]{40}", reference := f"{action}@{commit}"):
            return reference
    return f"./{COPY_FOLDER}"


def copied_files() -> dict[str, bytes]:
    """Return the files of a copy of the Action that holds this very memgit, by path in the repository."""
    folder = _SHIPPED if _SHIPPED.is_dir() else _PACKAGE.parent
    files = {name: (folder / name).read_bytes() for name in _FILES} | {ARCHIVE: _package_archive()}
    return {f"{COPY_FOLDER}/{name}": content for name, content in files.items()}


def is_same_copy(path: str, old: bytes, new: bytes) -> bool:
    """Return whether two versions of a copied file differ only in compression or line ends."""
    if not path.endswith(ARCHIVE):
        return old.splitlines() == new.splitlines()
    try:
        return gzip.decompress(old) == gzip.decompress(new)
    except (OSError, EOFError, zlib.error):
        return False


def _package_archive() -> bytes:
    """Pack memgit's code as one file, so that the repository's linters, tests and searches skip it."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for file in sorted(filter(_is_source, _PACKAGE.rglob("*")), key=Path.as_posix):
            content = file.read_bytes()
            member = tarfile.TarInfo(file.relative_to(_PACKAGE.parent).as_posix())
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return gzip.compress(packed.getvalue(), mtime=0)


def _is_source(file: Path) -> bool:
    is_stray = file.parent.name == "__pycache__" or file.name.startswith(".")
    return file.is_file() and not is_stray and file.parent != _SHIPPED
