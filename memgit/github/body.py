"""The pull request's title and text."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import groupby

from memgit import markup
from memgit.dream.change import Change, Evidence
from memgit.github.checklist import Checkbox, Role
from memgit.github.state import Offer
from memgit.github.transport import Settings
from memgit.language.prose import without_bullet
from memgit.memory.document import Document
from memgit.memory.layout import INBOX
from memgit.memory.memory import Memory
from memgit.memory.refusals import Refusal, read_refusals
from memgit.messages import counted, one_line
from memgit.repo.log import literal_pathspec

TITLE_PREFIX = "memgit: "

# Each op's verb in a box, and its participle in the title.
_OP_WORDS = {
    "undo": ("Undo", "undone"),
    "supersede": ("Replace", "superseded"),
    "expire": ("Archive", "expired"),
    "merge": ("Merge", "merged"),
    "repair": ("Repair", "repaired"),
    "rewrite": ("Reword", "reworded"),
    "promote": ("Add", "promoted"),
    "prune": ("Archive", "pruned"),
    "demote": ("Move out", "demoted"),
}
_QUOTE_LENGTHS = (400, 160, 60)
_PATH_LENGTH = 200
_MOST_LINKS = 3
_MOST_FILES = 15
_GUIDE = (
    "Merge to accept. **Untick** a change to refuse it: it leaves this branch and is not proposed again. "
    "Closing this pull request refuses them all. What is removed goes to `.memgit/archive/`, "
    "and `memgit restore` brings it back."
)
_ONLY_REFUSALS_GUIDE = "Merge it or close it: either way the refusals are remembered."
_SUGGESTIONS_GUIDE = (
    "Not made unless you **tick** them. Leaving one unticked refuses nothing, and the next pull request "
    "will not ask again."
)
_REFUSED_GUIDE = "Not on the branch. Tick one again and the next nightly dream takes the refusal back."


@dataclass(frozen=True)
class Body:
    """memgit's part of the pull request's body, for an offer that turns the memory `before` into `after`."""

    settings: Settings
    offer: Offer
    before: Memory
    after: Memory
    refused: Sequence[Checkbox]
    """The boxes that were unticked in this pull request."""

    def text(self, room: int) -> str:
        """The markdown, with quotes as long as `room` bytes allow. It exceeds `room` if the shortest do."""
        for length in _QUOTE_LENGTHS:
            if markup.size(text := "\n\n".join(self._blocks(length))) <= room:
                break
        return text

    def _blocks(self, length: int) -> Iterator[str]:
        """The body's paragraphs, headings and lists, with quotes of at most `length` characters."""
        yield f"**This dream: {_summary(self.offer)}.** {self._total_size()}"
        yield from self._file_sizes()
        if self.offer.changes:
            yield _GUIDE
        elif self.offer.refusals:
            yield _ONLY_REFUSALS_GUIDE
        made = [change for change in self.offer.changes if not change.suggested]
        in_order = sorted(made, key=lambda change: (change.op == "count", change.path))
        for path, changes in groupby(in_order, key=lambda change: change.path):
            yield f"### {markup.prose(path, _PATH_LENGTH)}"
            yield "\n".join(self._box(change, length).line for change in changes)
        if suggestions := [change for change in self.offer.all_changes if change.suggested]:
            yield f"### Suggestions\n\n{_SUGGESTIONS_GUIDE}"
            in_order = sorted(suggestions, key=lambda change: (-change.confidence, change.path, change.id))
            yield "\n".join(self._box(change, length).line for change in in_order)
        if self.refused:
            yield f"### Refused\n\n{_REFUSED_GUIDE}"
            yield "\n".join(box.line for box in self.refused)
        if earlier := set(self.offer.refusals) - {box.refusal.id for box in self.refused}:
            yield f"This also records {counted(len(earlier), 'refusal')} from earlier pull requests."
        if self.offer.has_more:
            yield "More changes are waiting for the dream after this one is merged."

    def _total_size(self) -> str:
        before, after = (
            [d for d in m.documents.values() if d.kind.is_curated] for m in (self.before, self.after)
        )
        entries, characters = _sizes(before, after)
        return f"Curated memory, before and after: {entries} entries, {characters} characters."

    def _file_sizes(self) -> Iterator[str]:
        """The table of each edited file's size before and after, unless there are too many files."""
        rows = []
        for path in sorted({splice.path for change in self.offer.changes for splice in change.splices}):
            old, new = (memory.document_or_new(path) for memory in (self.before, self.after))
            usage = self.after.usage(new)
            budget = f"{usage.used / usage.allowed:.0%} of {usage.allowed:,} {usage.unit}" if usage else ""
            cells = [markup.prose(path, _PATH_LENGTH), *_sizes([old], [new]), budget]
            rows.append(f"| {' | '.join(cells)} |")
        if 0 < len(rows) <= _MOST_FILES:
            yield "\n".join(["| file | entries | characters | budget, after |", "|---|---|---|---|", *rows])

    def _box(self, change: Change, length: int) -> Checkbox:
        is_made, role = change in self.offer.changes, Role.CHANGE
        if change.suggested:
            role = Role.TAKEN if is_made else Role.SUGGESTION
        return Checkbox(is_made, self._describe(change, length), self._refusal(change), role)

    def _describe(self, change: Change, length: int) -> str:
        """The text beside the box of `change`: what it does, why, and its evidence."""
        places = [self._evidence_link(change, place, length) for place in change.evidence[:_MOST_LINKS]]
        if len(change.evidence) > _MOST_LINKS:
            places.append("and more")
        where = f" in {markup.prose(change.path, _PATH_LENGTH)}" if change.suggested else ""
        author = " _Proposed by a model._" if change.by_model else ""
        why = f"{markup.prose_with_code(change.reason, 2 * length)}{author}"
        return f"{_headline(change, length)}{where}<br>{why}<br>Evidence: {'; '.join(places)}"

    def _evidence_link(self, change: Change, place: Evidence, length: int) -> str:
        label = markup.prose(f"{place.path}:{place.line}", _PATH_LENGTH)
        link = self.settings.permalink(self.offer.base, place.path, place.line)
        source = f"[{label}]({link})" if place.path in self._committed_paths else f"{label} (not committed)"
        context = f", under {markup.code(' › '.join(place.context), length)}" if place.context else ""
        quote = markup.code(change.fresh_quote(place), length)
        return f"{source}{context}: {quote}" if quote else source + context

    @cached_property
    def _committed_paths(self) -> Collection[str]:
        """The evidence's files that are committed, so that a link can lead to them."""
        paths = {place.path for change in self.offer.all_changes for place in change.evidence}
        inside = [literal_pathspec(path) for path in sorted(paths) if not path.startswith("../")]
        return self.before.snapshot.tracked(inside) if inside else ()

    @cached_property
    def _withdrawals(self) -> dict[str, date | None]:
        """The day on which each stored refusal was withdrawn, if it was."""
        return {refusal.id: refusal.withdrawn for refusal in read_refusals(self.before.snapshot)}

    def _refusal(self, change: Change) -> Refusal:
        """The refusal that unticking the box of `change` would make."""
        # A new refusal has to be later than a withdrawal, even one made on the same day.
        withdrawn = self._withdrawals.get(change.id)
        day = max(self.offer.day, withdrawn + timedelta(days=1)) if withdrawn else self.offer.day
        return (replace(change, subjects=()) if change.op == "count" else change).refusal(day)


def title(offer: Offer) -> str:
    return TITLE_PREFIX + _summary(offer)


def _headline(change: Change, length: int) -> str:
    """What `change` does, as a bold verb and the text that it concerns."""
    if change.op == "count":
        parts = ["the citation counts"] * (change.path == INBOX)
        parts += ["the questions by which recall finds entries"] * bool(change.writes)
        return f"**Update** {' and '.join(parts)}"
    old, new = (_quote(text or "", length) for text in (change.before, change.after))
    verb = _OP_WORDS[change.op][0]
    if old and new:
        return f"**{verb}** {old} → {new}"
    if change.op == "undo":
        verb = "Undo, and take out" if old else "Undo, and put back"
    elif old and change.op in ("supersede", "merge"):
        verb = "Archive the outdated" if change.op == "supersede" else "Archive the duplicate"
    return f"**{verb}** {old or new}"


def _quote(markdown: str, length: int) -> str:
    """`markdown` as a code span of at most `length`. If that cuts lines off, it says how many there are."""
    text = without_bullet(markdown)
    lines = len(text.strip().splitlines())
    quote, is_cut = markup.code(text, length), lines > 1 and len(one_line(text)) > length
    return f"{quote} ({lines:,} lines in all)" if is_cut else quote


def _summary(offer: Offer) -> str:
    """The offer's changes counted by op, such as "2 promoted, 1 suggestion"."""
    counts = Counter(change.op for change in offer.changes)
    parts = [f"{counts[op]:,} {result}" for op, (_, result) in _OP_WORDS.items() if counts[op]]
    for change in (change for change in offer.changes if change.op == "count"):
        parts += ["citations counted"] * (change.path == INBOX) + ["recall taught"] * bool(change.writes)
    if offer.suggestions:
        parts.append(counted(len(offer.suggestions), "suggestion"))
    return ", ".join(parts) or "only refusals to record"


def _sizes(before: Sequence[Document], after: Sequence[Document]) -> tuple[str, str]:
    """The numbers of entries, and of characters outside frontmatter, each as "before → after"."""
    entries = (sum(len(document.entries) for document in side) for side in (before, after))
    characters = (
        sum(len(line) + 1 for d in side for line in d.lines[len(d.frontmatter.lines) :])
        for side in (before, after)
    )
    return "{:,} → {:,}".format(*entries), "{:,} → {:,}".format(*characters)
