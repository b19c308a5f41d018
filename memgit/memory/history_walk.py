"""Building the history in one pass over git's log, and extending it as commits arrive."""

from functools import lru_cache

from memgit.memory import limits
from memgit.memory.document import Document
from memgit.memory.history import History, Origin
from memgit.memory.history_cache import Cached, load_cache, save_cache
from memgit.memory.kinds import Kind
from memgit.memory.layout import RECORDS_FILE, Layout, Scope
from memgit.memory.limits import UnreadableError
from memgit.memory.listing import warn_if_shallow
from memgit.memory.records import Record, parse_records_file
from memgit.repo import log
from memgit.repo.filters import FileReader, file_reader
from memgit.repo.repository import Repository


def history_at(repository: Repository, layout: Layout, tip: str | None) -> History:
    """The history up to the commit `tip`."""
    if tip is None:
        return History()
    warn_if_shallow(repository)
    cached = load_cache(repository, layout)
    if cached and not _can_extend(repository, cached, layout, tip):
        cached = None
    if cached and cached.tip == tip:
        return cached.history
    history = cached.history if cached else History()
    pathspecs = [*layout.scope.pathspecs, RECORDS_FILE]
    commits = log.mainline(repository, cached.tip if cached else None, tip, pathspecs)
    if cached and not commits:
        return history  # Saving it again would take longer than asking git again.
    with file_reader(repository, limits.FILE_BYTES + 1) as read:
        walker = Walker(repository, layout, read)
        for commit in commits:
            walker.take(history, commit)
    # Once they are unlocked, the same commits tell more.
    if tip == repository.find("HEAD") and not read.met_locked_files:
        save_cache(repository, layout, Cached(tip, layout.linked, history))
    return history


class Walker:
    def __init__(self, repository: Repository, layout: Layout, read: FileReader) -> None:
        self._repository, self._layout, self._read = repository, layout, read
        self._kind_of = layout.kind_of
        self.document = lru_cache(maxsize=64)(self._document)

    def take(self, history: History, commit: log.Commit) -> None:
        is_first = not (history.files or history.log_days or history.removals)
        side = (
            log.merged_by(self._repository, commit, self._layout.scope.pathspecs)
            if commit.parents[1:]
            else []
        )
        for step in (*side, commit):
            history.note_logs([c.path for c in step.changes if c.new and self._is_log(c.path)], step.day)
        if is_first and any(day < commit.day for day in history.log_days.values()):
            history.import_commit = commit.id
        changed: dict[str, tuple[str, Document] | None] = {}
        for path, _, new in commit.changes:
            if path == RECORDS_FILE and new:
                history.note_records(parse_records_file(self._read(path, new) or b"")[0])
            elif self._is_log(path):
                history.note_records(self._log_records(path, new))
            elif self._kind_of(path):
                document = self.document(path, new) if new else None
                changed[path] = (new, document) if new and document else None
        arrived = history.advance(Origin(commit.day, commit.id), changed, self.document)
        if arrived and side:
            origins = self._origins_in(side)
            history.origins |= {entry_id: origins[entry_id] for entry_id in arrived if entry_id in origins}

    def _log_records(self, path: str, blob: str | None) -> dict[str, Record]:
        document = self.document(path, blob) if blob else None
        return document.records if document else {}

    def _origins_in(self, commits: list[log.Commit]) -> dict[str, Origin]:
        """A merge brings text that was written earlier, on its branch."""
        origins: dict[str, Origin] = {}
        for commit in commits:
            files = [c for c in commit.changes if self._kind_of(c.path) and not self._is_log(c.path)]
            old = {entry_id for c in files for entry_id in self._ids(c.path, c.old)}
            new = {entry_id for c in files for entry_id in self._ids(c.path, c.new)}
            origins |= dict.fromkeys(new - old, Origin(commit.day, commit.id))
        return origins

    def _ids(self, path: str, blob: str | None) -> list[str]:
        document = self.document(path, blob) if blob else None
        return [entry.id for entry in document.entries] if document else []

    def _is_log(self, path: str) -> bool:
        return self._kind_of(path) == Kind.LOG

    def _document(self, path: str, blob: str) -> Document | None:
        data = self._read(path, blob)
        try:
            return (
                None if data is None else Document(path, data, self._kind_of(path) or Kind.STABLE, quiet=True)
            )
        except UnreadableError:
            return None


def _can_extend(repository: Repository, cached: Cached, layout: Layout, tip: str) -> bool:
    if cached.tip != tip and not log.is_on_mainline(repository, cached.tip, tip):
        return False
    # A file that is linked or unlinked since changes the past only if it has one.
    relinked = Scope(files=tuple({*cached.linked} ^ {*layout.linked})).pathspecs
    return not (relinked and log.has_history(repository, cached.tip, relinked))
