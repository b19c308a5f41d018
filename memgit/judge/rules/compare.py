"""The one comparison of two entries, which recall, check, diff and the dream share."""

from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from memgit.judge.rules import announcements, completion, fields, frames, sameness, vocabulary
from memgit.judge.rules.announcements import Removal, Switch
from memgit.language.labels import Field
from memgit.language.reading import Reading
from memgit.language.tasks import TaskState
from memgit.language.terms import terms
from memgit.memory.kinds import Kind


class Relation(Enum):
    SAME = auto()
    """They say the same, so one of them is enough."""
    AGREES = auto()
    """They give one value for one thing, though one may say more."""
    REPLACES = auto()
    """They cannot both hold."""
    ECHOES = auto()
    """They share a sentence frame. The newer is the better answer, but both may hold."""
    UNRELATED = auto()


class Ground(Enum):
    """Why one entry replaces another."""

    LABEL = auto()
    BARE_LABEL = auto()
    FRAME = auto()
    SWITCH = auto()
    RESET = auto()
    """A field gives a later value to what a switch had changed."""
    REMOVAL = auto()
    DONE = auto()

    @property
    def is_mutual(self) -> bool:
        """Whether only their dates tell which of the two is outdated."""
        return self in (Ground.LABEL, Ground.BARE_LABEL, Ground.FRAME)


class Comparison(NamedTuple):
    relation: Relation
    ground: Ground | None = None


class Fact(Reading):
    """A claim with each of the readings that `compare` needs, worked out once."""

    @cached_property
    def wording(self) -> sameness.Wording:
        return sameness.wording(self)

    @cached_property
    def setting_field(self) -> Field | None:
        return None if self.announcement else fields.comparable_field(self)

    @cached_property
    def sentence(self) -> frames.Sentence | None:
        return frames.read_sentence(self)

    @cached_property
    def announcement(self) -> Switch | Removal | None:
        return announcements.read_announcement(self)

    @property
    def value(self) -> str:
        """What it switches to, or gives for its label. Empty if it does neither."""
        if isinstance(self.announcement, Switch):
            return self.announcement.new
        return self.slot.value if self.slot else ""

    @cached_property
    def ended(self) -> tuple[str, ...] | None:
        return frames.ended_statement(self)

    @cached_property
    def may_report_done(self) -> bool:
        return completion.may_report_done(self)


def compare_facts(older: Fact, newer: Fact) -> Comparison:
    if report := _by_task(older, newer):
        return report
    if older.wording == newer.wording:
        return Comparison(Relation.SAME if sameness.same_subject(older, newer) else Relation.UNRELATED)
    if newer.entry.is_left_to_do:  # "Set the port to 587" has not happened yet.
        return Comparison(Relation.UNRELATED)
    for test in (_by_label, _by_announcement, _by_frame):
        if comparison := test(older, newer):
            return comparison
    return Comparison(Relation.UNRELATED)


def _by_task(older: Fact, newer: Fact) -> Comparison | None:
    if older.task == TaskState.OPEN and newer.may_report_done and completion.reports_done(newer, older):
        return Comparison(Relation.REPLACES, Ground.DONE)
    return None


def _by_label(older: Fact, newer: Fact) -> Comparison | None:
    if not (older.setting_field and newer.setting_field):
        return None
    if fields.same_slot(older, newer):
        ground = Ground.LABEL
    elif fields.fits_without_subject(older, newer) or fields.fits_within(older, newer):
        ground = Ground.BARE_LABEL
    else:
        return None
    if fields.values_agree(older.setting_field.value, newer.setting_field.value):
        return Comparison(Relation.AGREES)
    is_rival = not older.is_history and fields.are_alike(older.setting_field.value, newer.setting_field.value)
    return Comparison(Relation.REPLACES, ground) if is_rival else None


def _by_announcement(older: Fact, newer: Fact) -> Comparison | None:
    if isinstance(older.announcement, Switch) and isinstance(newer.announcement, Switch):
        return _by_two_switches(older, newer, older.announcement, newer.announcement)
    for teller, other in ((newer, older), (older, newer)):
        if isinstance(teller.announcement, Switch) and announcements.switch_agrees(
            teller.announcement, other
        ):
            return Comparison(Relation.AGREES)
    if isinstance(older.announcement, Switch) and newer.setting_field:
        # "Set X to Y" in another curated file may be a step of some recipe.
        is_sequel = newer.entry.file_kind == Kind.LOG or newer.entry.path == older.entry.path
        is_reset = is_sequel and announcements.fills_the_slot(older.announcement, older, newer)
        return Comparison(Relation.REPLACES, Ground.RESET) if is_reset else None
    told = newer.announcement
    if not (told or newer.ended) or not older.is_asserted or older.is_history or older.task == TaskState.OPEN:
        return None
    if isinstance(older.announcement, Switch):
        return None
    if isinstance(told, Switch) and announcements.switch_outdates(told, newer, older):
        return Comparison(Relation.REPLACES, Ground.SWITCH)
    if (
        isinstance(told, Removal)
        and not older.announcement
        and announcements.removal_outdates(told, newer, older)
    ):
        return Comparison(Relation.REPLACES, Ground.REMOVAL)
    if newer.ended and newer.ended == tuple(terms(older.body)) and not older.is_negative:
        return Comparison(Relation.REPLACES, Ground.REMOVAL)
    return None


def _by_two_switches(older: Fact, newer: Fact, earlier: Switch, later: Switch) -> Comparison | None:
    if later.thing != earlier.thing or announcements.is_elsewhere(newer, older):
        return None
    if fields.values_agree(later.new, earlier.new):
        return Comparison(Relation.AGREES) if later.thing else None
    if not later.old and not later.thing.isdisjoint(vocabulary.ONE_VALUE):
        return Comparison(Relation.REPLACES, Ground.SWITCH)
    if not (earlier.old or later.old):  # Such as "The retro is now on Monday", twice.
        return None
    if later.old and fields.values_agree(later.old, earlier.new):
        return Comparison(Relation.REPLACES, Ground.SWITCH)
    return Comparison(Relation.ECHOES) if later.thing else None


def _by_frame(older: Fact, newer: Fact) -> Comparison | None:
    if not (older.sentence and newer.sentence and newer.is_asserted):
        return None
    if not sameness.same_subject(older, newer):
        return None
    if older.sentence.words == newer.sentence.words:
        return Comparison(Relation.AGREES)
    if not (differing := frames.variation(older.sentence, newer.sentence)):
        return None
    is_live = older.is_asserted and not older.is_history and older.task != TaskState.OPEN
    if is_live and frames.replaces(older.sentence, newer.sentence, differing):
        return Comparison(Relation.REPLACES, Ground.FRAME)
    return Comparison(Relation.ECHOES)
