"""Which hit has the later word. Being unsure is cheap here: the older one stays, one place down."""

from collections.abc import Iterator, Mapping

from memgit.facts import vocabulary
from memgit.facts.announcements import is_elsewhere
from memgit.facts.compare import Fact
from memgit.facts.relations import Relations
from memgit.facts.tasks import is_open_task
from memgit.memory.entry import Entry
from memgit.recall.question import LIGHT_TERMS
from memgit.recall.relevance import Match


def later_words(entry: Entry, matches: Mapping[Entry, Match], relations: Relations) -> Iterator[Entry]:
    """The newer entries that should be read before `entry`."""
    match = matches[entry]
    if match.in_period:
        return
    if replacement := relations.replacement(entry):
        yield replacement.newer
    yield from (e for e in relations.echoes(entry) if e in matches and matches[e].terms >= match.terms)
    if not match.is_turn:
        older, day = relations.fact(entry), relations.day(entry)
        for other, its in matches.items():
            if relations.day(other) > day and _updates(relations.fact(other), its, older, match):
                yield other


def _updates(newer: Fact, its: Match, older: Fact, match: Match) -> bool:
    """Whether `newer` is news about the same part of the question, however loosely it is told."""
    if its.is_turn or match.terms.isdisjoint(its.terms):
        return False
    asked = (match.terms - LIGHT_TERMS) & older.setting
    if is_open_task(older):
        is_update = newer.may_report_done or _is_news(newer)
    else:
        is_update = _is_news(newer) or bool(newer.setting_field and newer.setting_field.head in asked)
    if not is_update or not asked & its.terms or not newer.is_asserted or is_elsewhere(newer, older):
        return False
    old_value = (older.specifics | _value_terms(older)) - match.terms - older.subject
    if old_value.isdisjoint(newer.terms):
        return len(asked) > 1 and asked <= its.terms
    return len(asked - its.terms) <= 1


def _is_news(fact: Fact) -> bool:
    return bool(fact.announcement or vocabulary.NEWS.search(fact.entry.text))


def _value_terms(fact: Fact) -> frozenset[str]:
    return fact.terms - fact.slot.label if fact.slot else frozenset()
