"""`memgit review`: the owner accepts, rewords, moves or refuses each change of the waiting dream."""

import json
import posixpath
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from memgit.dream.branch import BRANCH, build_commits, dream_branch, load_changes, write_dream
from memgit.dream.change import Change
from memgit.dream.draft import DraftPlan
from memgit.dream.plan import Plan, plan_dream, replan
from memgit.dream.promote import with_links_from
from memgit.dream.promotion import style
from memgit.dream.promotion.placement import index_of, index_paths
from memgit.dream.verify import objection
from memgit.errors import InputError, ServiceError
from memgit.lazy import regex
from memgit.memory.budget import is_claude_index
from memgit.memory.document import Document, Frontmatter
from memgit.memory.edits import Splice, bullet_of
from memgit.memory.entry import Shape
from memgit.memory.identity import normalise
from memgit.memory.kinds import Kind
from memgit.memory.refusals import Refusal
from memgit.repo.branches import fast_forward, has_foreign_commits, move_branch
from memgit.repo.commits import signed_if_wanted
from memgit.repo.log import literal_pathspec
from memgit.repo.repository import Repository

_DISK_BLOCK_BYTES = 4096
_SPARE_BYTES = 1 << 20

_HEADING_OR_FIELD = regex(r"\s*(?:#+|description:) ")


@dataclass(frozen=True)
class Answers:
    """The owner's answers to a dream, by the ids of its changes. To reword or move one is to accept it."""

    accept: Collection[str] = ()
    refuse: Collection[str] = ()
    reword: Mapping[str, str] = field(default_factory=dict)
    move: Mapping[str, str] = field(default_factory=dict)
    """The new place of each promotion: a file, or `FILE#HEADING`."""
    never: Collection[str] = ()
    """Files that no dream is to edit or promote from."""

    def __bool__(self) -> bool:
        return bool(self.taken or self.refuse or self.never)

    @property
    def taken(self) -> set[str]:
        return {*self.accept, *self.reword, *self.move}

    @property
    def barred_files(self) -> set[str]:
        return {posixpath.normpath(path) for path in self.never}

    def accepting_rest(self, plan: Plan) -> Self:
        """Return these answers with a yes to each change that they do not refuse, but to no suggestion."""
        rest = [c.id for c in plan.changes if c.id not in self.refuse and not c.files & self.barred_files]
        return replace(self, accept=[*self.accept, *rest])


@dataclass(frozen=True)
class Reviewed:
    """The outcome of a review."""

    commit: str | None
    accepted: tuple[Change, ...]
    refused: tuple[Change, ...]
    undecided: tuple[Change, ...]
    refused_files: tuple[str, ...] = ()

    def describe(self) -> Iterator[str]:
        """The lines that tell the owner the outcome."""
        outcome = {"accepted": self.accepted, "refused": self.refused, "undecided": self.undecided}
        yield ", ".join(f"{len(changes)} {name}" for name, changes in outcome.items()) + "."
        for path in self.refused_files:
            yield f"Dreams now leave {path} alone. `memgit refusals --withdraw` takes that back."
        if self.commit:
            yield "Committed on your branch. `memgit restore` brings back what was removed."

    def as_json(self) -> dict[str, object]:
        return {
            "commit": self.commit,
            "accepted": [change.id for change in self.accepted],
            "refused": [change.id for change in self.refused],
            "undecided": [change.id for change in self.undecided],
            "refused_files": list(self.refused_files),
        }


def open_review(repository: Repository) -> Plan:
    """The last dream as it applies to HEAD or, if none is waiting, a new one that asks no model."""
    if repository.operation_in_progress:
        raise InputError(
            f"A {repository.operation_in_progress} is in progress. Finish or abort it, then review."
        )
    tip = repository.find(f"refs/heads/{BRANCH}")
    saved = load_changes(repository, tip) if tip else None
    if not saved or not repository.find(saved[0]):
        return plan_dream(repository)
    return replan(repository, "HEAD", *saved)


def apply_answers(plan: Plan, answers: Answers) -> Reviewed:
    """Commit the accepted changes and the refusals on the checked-out branch. The undecided go on waiting.

    The inbox is folded along with any accepted change.
    """
    accepted, barred = accepted_changes(plan, answers), answers.barred_files
    rest = [change for change in plan.reviewable if change.id not in answers.taken]
    if accepted:
        accepted += [change for change in rest if change.op == "count" and change.id not in answers.refuse]
    refused = [c for c in rest if c.op != "count" and (c.id in answers.refuse or c.files & barred)]
    undecided = [change for change in rest if change not in accepted and change not in refused]
    # A change refused only with its file is not recorded, so withdrawing the file's refusal brings it back.
    refusals = [change.refusal(plan.memory.today) for change in refused if change.id in answers.refuse]
    refusals += [Refusal.of_file(path, plan.memory.today) for path in sorted(barred)]
    repository = plan.memory.repository
    require_committed(plan, accepted)
    with dream_branch(repository) as old:
        tip = build_commits(plan, accepted, refusals)
        if tip:
            _require_disk_space(plan, accepted, refusals)
            tip = signed_if_wanted(repository, plan.base, tip)
            fast_forward(repository, tip)
            if old and not has_foreign_commits(repository, tip, old):
                move_branch(repository, BRANCH, None, old)
    if tip and undecided:
        write_dream(replan(repository, "HEAD", plan.base, undecided))
    return Reviewed(tip, tuple(accepted), tuple(refused), tuple(undecided), tuple(sorted(barred)))


def accepted_changes(plan: Plan, answers: Answers) -> list[Change]:
    """The accepted changes, as the owner amended them. Raises InputError unless all can be made."""
    _require_consistent(plan, answers)
    taken = [change for change in plan.reviewable if change.id in answers.taken]
    made = {change.id: change for change in taken if change.id not in {*answers.reword, *answers.move}}
    draft = DraftPlan.start(plan.inputs)
    for change in made.values():
        draft.add(change)
    for change in (change for change in taken if change.id not in made):
        amended = _amended(plan, change, answers)
        if problem := objection(plan.inputs, draft, amended):
            raise InputError(f"Change {change.id} cannot be made like that: {problem}. Nothing was applied.")
        draft.add(amended)
        made[change.id] = amended
    return [made[change.id] for change in taken]


def require_committed(plan: Plan, changes: Collection[Change]) -> None:
    """Raise InputError if a file that `changes` write has uncommitted edits, which they would mix with."""
    paths = [literal_pathspec(path) for path in plan.files(list(changes))]
    if dirty := plan.memory.repository.uncommitted(paths) if paths else []:
        raise InputError(f"{', '.join(dirty)} has uncommitted changes. Commit them, then review again.")


def can_reword(change: Change) -> bool:
    return bool(change.after) and change.op != "demote"


def can_move(change: Change) -> bool:
    return change.op == "promote"


def _require_consistent(plan: Plan, answers: Answers) -> None:
    if unknown := sorted({*answers.taken, *answers.refuse} - {change.id for change in plan.reviewable}):
        raise InputError(f"The dream has no change {unknown[0]}. `memgit review --list` shows its changes.")
    if both := sorted(answers.taken.intersection(answers.refuse)):
        raise InputError(f"Change {both[0]} is both accepted and refused. Give it once.")
    files = {*plan.memory.documents, *(s.path for change in plan.reviewable for s in change.splices)}
    if unknown := sorted(answers.barred_files - files):
        raise InputError(
            f"{unknown[0]} is no committed memory file. Give its path from the repository's top."
        )


def _require_disk_space(plan: Plan, accepted: Sequence[Change], refusals: Sequence[Refusal]) -> None:
    """Raise ServiceError if the disk is nearly full: git would leave the checkout half written."""
    repository, sizes = plan.memory.repository, [len(data or b"") for data in plan.files(accepted).values()]
    index_size = (repository.git_dir / "index").stat().st_size
    needed = sum(sizes) + (len(sizes) + len(refusals)) * _DISK_BLOCK_BYTES + index_size + _SPARE_BYTES
    if shutil.disk_usage(repository.root).free < needed:
        raise ServiceError(
            f"The disk of {repository.root} is nearly full, so nothing was applied. "
            f"Free {needed // 1024:,} KB, then review again."
        )


def _amended(plan: Plan, change: Change, answers: Answers) -> Change:
    amended = _reworded(change, answers.reword[change.id]) if change.id in answers.reword else change
    return _moved(plan, amended, answers.move[change.id]) if change.id in answers.move else amended


def _reworded(change: Change, text: str) -> Change:
    """`change`, writing `text` instead. A line without a bullet or `#` gets that of the line it replaces."""
    if not (change.after and can_reword(change)):
        raise InputError(f"Change {change.id} writes no new text, so it cannot be reworded.")
    old, typed = change.after.split("\n"), text.rstrip().splitlines()
    if not normalise(text):
        raise InputError(f"The new text of change {change.id} has no words. To drop the change, refuse it.")
    new = [_marked_like(old[min(number, len(old) - 1)], line) for number, line in enumerate(typed)]
    after = "\n".join(new)
    if len(new) == len(old):
        pairs = dict(zip(old, new, strict=True))
        splices = [replace(s, lines=tuple(pairs.get(line, line) for line in s.lines)) for s in change.splices]
    elif any(change.after in "\n".join(splice.lines) for splice in change.splices):
        splices = [_substituted(splice, change.after, after) for splice in change.splices]
    else:
        raise InputError(f"Change {change.id} writes in several places. Give {len(old)} lines, as it has.")
    for was, now in _summaries(change, after):
        splices = [_resummarised(splice, was, now, change.path) for splice in splices]
    return replace(change, after=after, splices=tuple(splices), reason=f"{change.reason} Reworded in review.")


def _marked_like(old: str, new: str) -> str:
    """The line `new`, with the bullet, `#` or field name of `old` if it has none of its own."""
    if not new.strip() or bullet_of(new) or _HEADING_OR_FIELD.match(new):
        return new
    opening = _HEADING_OR_FIELD.match(old)
    return (opening[0] if opening else bullet_of(old)) + new


def _substituted(splice: Splice, old: str, new: str) -> Splice:
    text = "\n".join(splice.lines)
    return replace(splice, lines=tuple(text.replace(old, new).split("\n"))) if old in text else splice


def _summaries(change: Change, after: str) -> Iterator[tuple[str, str]]:
    """The old and new description and name of a new topic file, where they were taken from its text."""
    openings = [line for splice in change.splices for text in splice.openings for line in text.split("\n")]
    frontmatter, first = Frontmatter.find(openings), after.split("\n")[0]
    text = first.removeprefix(bullet_of(first))
    for name, summarise in (("description", style.description_of), ("name", style.topic_title)):
        old = frontmatter.field(name).replace('\\"', '"')
        if old and normalise(old) in normalise(change.after or ""):
            yield old, summarise(text)


def _resummarised(splice: Splice, old: str, new: str, topic_file: str) -> Splice:
    """`splice` with `new` for the summary `old`, in the topic file's frontmatter or the index's link."""
    if splice.path != topic_file:
        links = (line.replace(f"[{old}]", f"[{new}]") for line in splice.lines)
        lines = tuple(line.removesuffix(old) + new if line.endswith(old) else line for line in links)
        return replace(splice, lines=lines)
    was, now = (json.dumps(text, ensure_ascii=False) for text in (old, new))
    return replace(splice, openings=tuple(opening.replace(was, now) for opening in splice.openings))


def _moved(plan: Plan, change: Change, place: str) -> Change:
    """The promotion `change`, written at `FILE` or `FILE#HEADING`. A missing file or heading is made."""
    if not (change.after and can_move(change)):
        raise InputError(f"Change {change.id} is no promotion. It edits an entry where that stands.")
    file, _, heading = (part.strip() for part in place.partition("#"))
    path, title = posixpath.normpath(file or change.path), heading.lstrip("# ")
    if not (path.lower().endswith(".md") and place.isprintable()):
        raise InputError(f"{place!r} is no place in a markdown file. Give one like MEMORY.md#Deploys.")
    document = plan.memory.document_or_new(path)
    text = _as_items(change.after, style.usual_bullet(document))
    if document.delimiter:
        splices = [Splice.delimited(document, style.last_line(document), text.removeprefix(bullet_of(text)))]
    elif document.text.strip():
        splices = [_added_to_file(document, title, text)]
    else:
        splices = _added_to_new_file(plan, path, title, text)
    splices[0] = with_links_from(change.path, splices[0])
    return replace(
        change,
        path=path,
        after=splices[0].text,
        splices=tuple(splices),
        # Only what the owner takes by name may edit an instruction file.
        suggested=change.suggested or document.kind == Kind.INSTRUCTION,
    )


def _as_items(markdown: str, bullet: str) -> str:
    """`markdown` with each line that is not nested as an item with `bullet`."""
    lines = filter(str.strip, markdown.split("\n"))
    return "\n".join(s if s[0].isspace() else f"{bullet} {s.removeprefix(bullet_of(s))}" for s in lines)


def _added_to_file(document: Document, title: str, text: str) -> Splice:
    """The splice that adds `text` under the heading `title`.

    With no title, a file that has sections gets it under a heading for notes, not under its last heading.
    """
    has_sections = len(document.headings) > 1 or any(heading.level > 1 for heading in document.headings)
    if not (title or has_sections):
        return _added_after(document, style.last_line(document), text)
    title = title or style.title_for(None, document.text)
    if heading := next((h for h in document.headings if normalise(h.title) == normalise(title)), None):
        end = next((other.line - 1 for other in document.headings if other.line > heading.line), None)
        return _added_after(document, style.last_line(document, end), text)
    return Splice.after(document.path, style.last_line(document), text, (f"\n## {title}\n",))


def _added_after(document: Document, line: int, text: str) -> Splice:
    """The splice that adds `text` after `line`, with the bullet of a list that ends there, to continue it."""
    last = next((entry for entry in document.between(line, line) if entry.shape == Shape.ITEM), None)
    if not last:
        return Splice.after(document.path, line, f"\n{text}")
    while last.parent and last.parent.shape == Shape.ITEM:
        last = last.parent
    bullet = bullet_of(document.lines[last.line - 1]).strip()
    return Splice.after(document.path, line, _as_items(text, bullet) if len(bullet) == 1 else text)


def _added_to_new_file(plan: Plan, path: str, title: str, text: str) -> list[Splice]:
    """The splices that make a file of `text`, and link to it from the index if nothing else finds it."""
    memory = plan.memory
    index = memory.document_or_new(index_of(path, index_paths(memory)))
    name = re.sub("[-_]", " ", posixpath.basename(path)[:-3]).capitalize()
    first = text.split("\n")[0].removeprefix(bullet_of(text))
    description = style.description_of(first)
    is_claude_memory = is_claude_index(index, memory.documents)
    others = [document for document in memory.documents.values() if document.is_topic_file]
    opening = style.frontmatter(name, description, "project", others) if is_claude_memory else f"# {name}\n"
    splices = [Splice.after(path, 0, text, (opening, f"## {title}\n") if title else (opening,))]
    if path != index.path and (is_claude_memory or not memory.layout.kind_of(path)):
        splices.append(style.index_line(index, name, path, description))
    return splices
