"""What has become of the files that hits name, since the hits were written."""

import os
import posixpath
from collections.abc import Mapping
from datetime import date

from memgit.language.references import Target, find_references
from memgit.memory.entry import Entry
from memgit.memory.listing import Listing
from memgit.repo.log import FileEdit, edits_since

_MAX_PATHS = 6
# A file has changed much once it has lost this many lines, and half as many as it now has.
_MIN_LOST_LINES = 10


def find_caveats(listing: Listing, written: Mapping[Entry, date]) -> dict[Entry, str]:
    """A warning for each entry that names a file which has since gone or changed much."""
    named = {
        entry: paths
        for entry, day in written.items()
        if day < listing.today and (paths := _paths(listing, entry))
    }
    if not named or not listing.snapshot.commit:
        return {}
    wanted = {path for paths in named.values() for path in paths}
    edits = edits_since(listing.repository, min(written[entry] for entry in named), wanted)
    found = {}
    for entry, paths in named.items():
        since = [edit for edit in edits if edit.day > written[entry]]
        if caveat := next(filter(None, (_caveat(listing, path, since) for path in paths)), None):
            found[entry] = caveat
    return found


def _paths(listing: Listing, entry: Entry) -> list[str]:
    """The paths in the repository that the entry's references may mean."""
    names = [found.name for found in find_references(entry.text) if found.kind in (Target.PATH, Target.LINK)]
    folders = (listing.layout.base_of(entry.path), posixpath.dirname(entry.path), "")
    paths = (posixpath.normpath(posixpath.join(f, name)) for name in names[:_MAX_PATHS] for f in folders)
    return [p for p in dict.fromkeys(paths) if p.isprintable() and not p.startswith(("/", ".."))]


def _caveat(listing: Listing, path: str, edits: list[FileEdit]) -> str | None:
    own = [edit for edit in edits if f"{edit.path}/".startswith(f"{path}/")]
    file = listing.repository.root / path
    if own and own[0].is_deletion and not os.path.lexists(file):
        return f"{path} is gone"
    lost = sum(edit.lost_lines for edit in own if edit.path == path)
    # Memory's own files change all the time.
    if lost < _MIN_LOST_LINES or path in listing.versions or file.is_symlink() or not file.is_file():
        return None
    with file.open("rb") as lines:
        return f"{path} has changed much since" if 2 * lost >= sum(1 for _ in lines) else None
