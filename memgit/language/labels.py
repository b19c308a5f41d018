"""Entries of the form `label: value`."""

from typing import NamedTuple

from memgit.language import lexicon
from memgit.language.prose import plain, without_markup
from memgit.language.terms import stems, terms, topic_term, topic_terms
from memgit.language.titles import subject_terms
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import is_cjk, normalise
from memgit.patterns import regex

_LABELLED = regex(r"([^:：=.!?。]{1,50}?(?:\.\w[^:：=.]{0,30})?)(?::\s+|：\s*|\s=\s)(\S.*)")
_DASHED = regex(r"((?:[\w:']+ ){0,2}\w+) [-–—] (\S.*)")
_LONGEST_LABEL = 5


class Field(NamedTuple):
    """A `label: value` line, or a row of a two-column table."""

    label: frozenset[str]
    head: str
    """The label's last term: `port` in `Admin port`."""
    name: str
    """The label as written."""
    value: str


def read_field(entry: Entry, body: str) -> Field | None:
    """`body` is the entry's plain text."""
    if entry.shape == Shape.ROW and len(entry.cells) == 2:
        label, value = plain(entry.cells[0]), without_markup(entry.cells[1])
        label += "" if subject_terms(entry.header[1]) <= {"valu"} else f" {entry.header[1]}"
    elif entry.shape in (Shape.ROW, Shape.CODE):
        return None
    elif found := _LABELLED.fullmatch(body):
        label, value = found.groups()
    elif (found := _DASHED.fullmatch(body)) and is_single_valued(head_of(found[1])):
        label, value = found.groups()  # After any other label, a dash brings a description.
    else:
        return None
    named = terms(label)
    if not named or not normalise(value) or len(label.split()) > _LONGEST_LABEL:
        return None
    # `New port` is the port, while `New client rate` may be the rate for new clients.
    is_renewed = len(named) == 2 and named[0] == "new"
    head = head_of(label)
    return Field(
        frozenset([head]) if is_renewed else topic_terms(label), head, label, value.strip().rstrip(".。")
    )


def head_of(label: str) -> str:
    """Its last term, or its last two characters in a script without spaces."""
    named = terms(label) or [""]
    return "".join(named[-2:]) if is_cjk(named[-1][:1]) else topic_term(named[-1])


def is_single_valued(head: str) -> bool:
    return head in stems(lexicon.SINGLE_VALUED)
