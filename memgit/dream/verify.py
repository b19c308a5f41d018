"""The checks that every change must pass, whoever proposed it. Each returns its objection, or None."""

from collections import Counter
from dataclasses import replace

from memgit.dream.change import OPS, Change
from memgit.dream.draft import DraftPlan
from memgit.dream.input import DreamInput
from memgit.judge.verdicts import OUTDATING, Outcome
from memgit.language.secrets import has_secret, holds_secret
from memgit.memory.document import Document
from memgit.memory.edits import EditError, Splice, apply_splices, shares_its_lines
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.layout import is_index
from memgit.memory.text import UNDECODED, UnreadableError
from memgit.messages import warn


def objection(inputs: DreamInput, draft: DraftPlan, change: Change) -> str | None:
    """Why `change` must not be added to the draft, or None if it may be."""
    return (
        _is_malformed(inputs, change)
        or _is_refused(inputs, change)
        or _is_overruled(inputs, draft, change)
        or _edits_what_it_must_not(inputs, change)
        or _copies_a_secret(inputs, change)
        or _collides(draft, change)
        or _takes_a_neighbour(inputs, change)
        or _harms_the_file(inputs, change)
    )


def _is_malformed(inputs: DreamInput, change: Change) -> str | None:
    if change.op not in OPS or not change.splices or not change.evidence:
        return "it has no known op, no edit or no evidence"
    if change.op in inputs.config.dream.skip:
        return f"the config skips `{change.op}`"
    if any(
        not path.startswith(".memgit/") or ".." in path for path in (*change.deletes, *dict(change.writes))
    ):
        return "it writes or deletes a file outside .memgit/"
    statements = {entry.path for entry in inputs.statements}
    for place in change.evidence if change.op != "undo" else ():
        document = inputs.memory.documents.get(place.path)
        is_there = place.path in statements or (document and 1 <= place.line <= len(document.lines))
        if not (is_there or inputs.code.covers(place.path)):
            return "its evidence is not in memory"
    return None


def _is_refused(inputs: DreamInput, change: Change) -> str | None:
    return "it was refused before" if change.is_refused_by(inputs.refusals) else None


def _is_overruled(inputs: DreamInput, draft: DraftPlan, change: Change) -> str | None:
    """Objects to a rule's change that a model vetoed, and to a model's of an entry confirmed since."""
    if change.by_model and change.op not in OUTDATING:
        return None
    for subject in change.subjects:
        confirmed = inputs.memory.record(subject).confirmed
        if change.by_model and confirmed and confirmed >= (change.evidence_day or confirmed):
            return "the entry has been confirmed since its evidence"
    if not draft.verdicts or not (evidence := inputs.evidence_id(change)):
        return None
    outcomes = {draft.verdicts.outcome(change.op, subject, evidence) for subject in change.subjects}
    is_doubted = Outcome.LIKELY in outcomes or (change.op in OUTDATING and draft.verdicts.outdating(evidence))
    return "a model vetoed it" if Outcome.VETOED in outcomes or (is_doubted and not change.by_model) else None


def _edits_what_it_must_not(inputs: DreamInput, change: Change) -> str | None:
    memory = inputs.memory
    for splice in change.splices:
        document = memory.documents.get(splice.path)
        kind = document.kind if document else _kind_of_new_file(inputs, change, splice.path)
        may_edit_instructions = (
            change.suggested or change.op in ("repair", "undo") or _edits_only_saved(document, splice)
        )
        if not kind or not (kind.is_curated or (kind == Kind.INSTRUCTION and may_edit_instructions)):
            return f"{splice.path} is not curated memory"
        if (
            document
            and splice.line <= len(document.frontmatter.lines)
            and not _edits_only_description(document, splice)
        ):
            return "it edits frontmatter"
        removed = document.between(splice.line, splice.end_line) if document and splice.removes else []
        if change.op not in ("repair", "undo") and any(memory.record(entry.id).pinned for entry in removed):
            return "the entry is pinned"
    return None


def _edits_only_saved(document: Document | None, splice: Splice) -> bool:
    """Whether it edits only memories that an agent saved."""
    entries = document.between(splice.line, splice.end_line) if document and splice.removes else []
    return bool(entries) and all(entry.is_saved for entry in entries)


def _edits_only_description(document: Document, splice: Splice) -> bool:
    """Whether it puts one `description:` line in place of another."""
    lines = (*document.lines[splice.line - 1 : splice.end_line], *splice.lines)
    return (
        len(splice.lines) == 1 and [line.strip().partition(":")[0] for line in lines] == ["description"] * 2
    )


def _kind_of_new_file(inputs: DreamInput, change: Change, path: str) -> Kind | None:
    """The kind that a new file would have, with any link to it that `change` adds. None if it is taken."""
    if path not in inputs.free_paths:
        return None
    is_linked = any(is_index(s.path) and path.rpartition("/")[2] in "".join(s.lines) for s in change.splices)
    return replace(inputs.memory.layout, linked=(path,) if is_linked else ()).kind_of(path)


def _copies_a_secret(inputs: DreamInput, change: Change) -> str | None:
    documents = inputs.memory.documents
    spans = [(s.path, s.line, s.end_line) for s in change.splices if s.removes]
    spans += [(place.path, place.line, place.line) for place in change.evidence]
    for path, line, end_line in spans:
        if (document := documents.get(path)) and holds_secret(document, line, end_line):
            warn("%s:%d holds what looks like a secret, so the dream left it. Remove the secret.", path, line)
            return "it would copy a secret"
    written = ["\n".join((*splice.openings, *splice.lines)) for splice in change.splices]
    # The archive names the headings above what it holds.
    above = [
        h.title
        for p, n, end in spans
        if p in documents
        for e in documents[p].between(n, end)
        for h in e.headings
    ]
    if any(map(has_secret, {change.reason, change.before or "", change.after or "", *written, *above})):
        return "it would copy a secret"
    return None


def _collides(draft: DraftPlan, change: Change) -> str | None:
    if any(map(draft.collides, change.splices)) or change in draft:
        return "another change edits the same lines"
    return None


def _takes_a_neighbour(inputs: DreamInput, change: Change) -> str | None:
    for splice in change.splices if change.archives and change.op != "undo" else ():
        document = inputs.memory.documents.get(splice.path)
        if document and len(splice.lines) <= splice.end_line - splice.line:
            entries = document.between(splice.line, splice.end_line)
            if any(shares_its_lines(document, entry) for entry in entries):
                return "it would take a neighbouring line or half a comment with it"
    return None


def _harms_the_file(inputs: DreamInput, change: Change) -> str | None:
    """Objects if an entry outside the edit would read differently, or a moved one would not arrive."""
    if change.op == "demote" and any(UNDECODED in line for s in change.splices for line in s.lines):
        return "it would move bytes that it cannot read"
    lost: Counter[str] = Counter()
    for path in dict.fromkeys(splice.path for splice in change.splices):
        before = inputs.memory.document_or_new(path)
        splices = [splice for splice in change.splices if splice.path == path]
        try:
            after = Document(path, apply_splices(before.file.data, splices).data, before.kind, quiet=True)
        except (EditError, UnreadableError) as error:
            return str(error)
        cut = {e for s in splices if s.removes for e in before.between(s.line, s.end_line)}
        kept = [entry for entry in before.entries if entry not in cut]
        # An entry's id depends on its parent and its headings, which these may edit.
        name = (
            (lambda e: normalise(e.text))
            if change.op in ("repair", "supersede", "undo")
            else (lambda e: e.id)
        )
        if change.by_model and change.op == "supersede" and _structure(after) != _structure(before):
            return "it would change the file's structure"
        if Counter(map(name, kept)) - Counter(map(name, after.entries)):
            return "it would change how a neighbouring entry reads"
        lost.update(normalise(entry.text) for entry in before.entries)
        lost.subtract(normalise(entry.text) for entry in after.entries)
    return "it would lose an entry" if change.op == "demote" and +lost else None


def _structure(document: Document) -> tuple[object, ...]:
    entries = [(entry.shape, len(entry.parents), len(entry.cells)) for entry in document.entries]
    return entries, len(document.headings), not document.frontmatter.yaml_problem()
