"""A dream's changes kept for `review`, and moved onto commits that came after them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache

from memgit.dream.change import Change, read_change, write_change
from memgit.dream.draft import DraftPlan
from memgit.dream.input import read_input
from memgit.dream.plan import Plan, plan_with
from memgit.files import write_atomically
from memgit.judge.journal import Journal
from memgit.memory.edits import Splice
from memgit.memory.layout import Scope
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Revision
from memgit.memory.text import TextFile
from memgit.repo.repository import Repository

_FILE = "dream.json"


def save_changes(repository: Repository, base: str, tip: str, changes: Iterable[Change]) -> None:
    data = {"base": base, "tip": tip, "changes": [write_change(change) for change in changes]}
    write_atomically(repository.private_dir / _FILE, json.dumps(data).encode())


def load_changes(repository: Repository, tip: str) -> tuple[str, list[Change]] | None:
    """The base and the changes of the dream that made the commit `tip`, if it was dreamt here."""
    try:
        data = json.loads((repository.private_dir / _FILE).read_bytes())
        return (data["base"], [*map(read_change, data["changes"])]) if data["tip"] == tip else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def replan(repository: Repository, revision: str, base: str, changes: Sequence[Change]) -> Plan:
    """A plan of `changes`, made on `base` and verified again on `revision`. Those that misfit drop out."""
    inputs = read_input(repository, revision, limit=len(changes))
    draft = DraftPlan.start(inputs)
    draft.questions.learn(Journal.load(repository).questions)
    return plan_with(inputs, draft, [lambda *_: moved_onto(inputs.memory, base, changes)])


def moved_onto(memory: Memory, base: str, changes: Iterable[Change]) -> Iterator[Change]:
    """Those of `changes`, planned on `base`, whose lines still stand in `memory`."""
    old = Revision(memory.repository, base)

    @cache
    def line_map(path: str) -> Mapping[int, int] | None:
        if path not in memory.documents:
            return None
        before = TextFile(old.read_scope(Scope(files=(path,))).get(path, b"")).lines
        return _line_map(before, memory.documents[path].lines)

    for change in (change for change in changes if change.op != "count"):
        splices = [_moved(splice, line_map(splice.path)) for splice in change.splices]
        evidence = [replace(e, line=(line_map(e.path) or {}).get(e.line, e.line)) for e in change.evidence]
        has_keeper = not change.keeper or change.keeper in memory.history.origins
        if all(splices) and has_keeper and not _is_written(memory, change):
            yield replace(change, splices=tuple(filter(None, splices)), evidence=tuple(evidence))


def _is_written(memory: Memory, change: Change) -> bool:
    """Whether the text of an insertion is in its file already, as after a merge by hand."""
    document = memory.documents.get(change.path)
    return bool(document and not change.before and change.after and change.after in "\n".join(document.lines))


def _line_map(before: list[str], after: list[str]) -> dict[int, int]:
    """The new number of each line that is unchanged. Line 0, the top of the file, stays."""
    blocks = (
        SequenceMatcher(None, before, after, autojunk=False).get_matching_blocks()
        if before != after
        else [(0, 0, len(before))]
    )
    moved = {old + n + 1: new + n + 1 for old, new, size in blocks for n in range(size)}
    return moved | ({0: 0} if before else {})


def _moved(splice: Splice, lines: Mapping[int, int] | None) -> Splice | None:
    if lines is None:  # The file does not exist, so only an edit that creates it still applies.
        return splice if splice.end_line == 0 else None
    if splice.end_line not in lines:
        return None
    shift = lines[splice.end_line] - splice.end_line
    if any(lines.get(line) != line + shift for line in range(splice.line, splice.end_line)):
        return None
    return replace(splice, line=splice.line + shift, end_line=splice.end_line + shift)
