"""What introduces an entry: the titles above it, the label that opens it, and markers such as `Lesson:`."""

import re
from functools import lru_cache
from typing import NamedTuple

from memgit import lexicon
from memgit.language.prose import plain, without_markup
from memgit.language.terms import stems, terms, topic_term, topic_terms
from memgit.lazy import regex
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import is_cjk, names_a_subject, normalise, word_count
from memgit.memory.kinds import is_status_heading

# Titles.
_TITLE_STAMP = regex(
    r"\([^)]*\d[^)]*\)|\d{4}-\d\d-\d\d|~?\d\d?:\d\d(?: ?[AaPp][Mm])?(?: [A-Z]{2,4}\b)?|^\W*\d+[.)]\s"
)
_WHOLE_MEMORY_TITLE = regex(r"(?i)(?:['’]s|term|agent|assistant) memory\b")
_TITLE_PROPER = regex(r"\W*(?:(?:open|future|possible|proposed|other) )?([\w ]+?)(?: \w)?\W*(?:$|[:(])")
_PASTED_CHAT = regex(r"Session: \d{4}-\d\d-\d\d \d\d:")  # OpenClaw's heading for one.

# Fields: `Port: 587`, `Port = 587`, `Port - 587`.
_FIELD = regex(r"([^:：=.!?。]{1,50}?(?:\.\w[^:：=.]{0,30})?)(?::\s+|：\s*|\s=\s)(\S.*)")
_DASHED_FIELD = regex(r"((?:[\w:']+ ){0,2}\w+) [-–—] (\S.*)")
_LONGEST_LABEL = 5

# What opens an entry: a tick, a time, and a label such as `**Lesson:**`, `[lesson]` or `#lesson`.
_TIME = r"(?:\d{4}-\d\d-\d\d[ T]?)?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?(?: ?[A-Z]{1,4}\b)?"
_OPENING = regex(
    rf"(?:\[[ xX]\]\s+)?(?:(?:\[{_TIME}\]|\({_TIME}\)|\*\*{_TIME}\*\*|{_TIME}(?=\s*[-–—:]\s))[\s:–—-]*)?"
)
_LABEL = regex(
    r"[^\w*`\[]*(?:\*\*(?P<bold>[^*]{1,60}?)(?:[:：]\*\*|\*\*\s?[:：]|\*\*\s+[-–—→]\s)"
    r"|(?P<plain>[^:：`*|.;,]{1,40})(?::\s|：)|\[(?P<tag>[^\W\d][\w :-]{1,30})\]\s)\s*"
)
_DASHED_MARKER = regex(r"(\w+(?: \w+)?) [-–—] ")
_HASHTAG = regex(r"(?:^|\s)#([^\W\d]+)\s*$|^#([^\W\d]+)\s")
_LONGEST_MARKER = 4
_NOT_KEPT = lexicon.PLAN_HEADINGS | lexicon.OUTSIDE_HEADINGS | lexicon.REPORT_HEADINGS
_FILLER = lexicon.GENERAL_WORDS | lexicon.DIARY_HEADINGS | lexicon.MARKERS | lexicon.STOP_WORDS


class Field(NamedTuple):
    """A `label: value` line, or a row of a two-column table."""

    label: frozenset[str]
    """The topic terms of the label."""
    head: str
    """The label's last term: `port` in `Admin port`."""
    name: str
    """The label as written."""
    value: str


class Lead(NamedTuple):
    """An entry's markdown, split after its label."""

    whole: str
    """The markdown without an opening tick or time of day, or a hashtag that is a marker."""
    label: str
    """`Lesson` for `**Lesson:** the rest`, and for `the rest #lesson`. Empty if there is none."""
    rest: str


def without_stamp(title: str) -> str:
    """Return a title without the date, time or number that it carries beside its subject."""
    return _TITLE_STAMP.sub(" ", title)


def titles_all_memory(title: str) -> bool:
    """Whether it is a title such as `Long-term memory`, which says nothing of what stands under it."""
    return bool(_WHOLE_MEMORY_TITLE.search(title))


@lru_cache(maxsize=1 << 12)
def subject_terms(title: str) -> frozenset[str]:
    """Return the terms of what a title names. A general title such as `Notes` or `Next steps` has none."""
    if not names_a_subject(title) or is_status_heading(title) or titles_all_memory(title):
        return frozenset()
    words = re.findall(r"[\w'’-]+", re.sub(r"(?i)long term", "", without_stamp(title)))
    named = topic_terms(" ".join(word for word in words if word.lower() not in lexicon.GENERAL_WORDS))
    return named - stems(lexicon.KINDS_OF_SUBJECT) or named


@lru_cache(maxsize=1 << 12)
def is_aside(title: str) -> bool:
    """Whether what stands under `title` is not claimed to be so now, as under `Ideas`."""
    proper = _TITLE_PROPER.match(without_markup(title[:80]).lower())
    return bool(proper and proper[1] in lexicon.ASIDE_HEADINGS) or bool(_PASTED_CHAT.match(title))


def read_field(entry: Entry, body: str) -> Field | None:
    """Return the entry's label and value, if it has that form. `body` is its plain text."""
    if entry.shape == Shape.ROW and len(entry.cells) == 2:
        label, value = plain(entry.cells[0]), without_markup(entry.cells[1])
        label += "" if subject_terms(entry.header[1]) <= {"valu"} else f" {entry.header[1]}"
    elif entry.shape in (Shape.ROW, Shape.CODE):
        return None
    elif found := _FIELD.fullmatch(body):
        label, value = found.groups()
    elif (found := _DASHED_FIELD.fullmatch(body)) and is_single_valued(head_of(found[1])):
        label, value = found.groups()  # After any other label, a dash brings a description.
    else:
        return None
    named = terms(label)
    if not named or not normalise(value) or len(label.split()) > _LONGEST_LABEL:
        return None
    # `New port` is the port, while `New client rate` may be the rate for new clients.
    is_renewed = len(named) == 2 and named[0] == "new"
    head = head_of(label)
    label_terms = frozenset([head]) if is_renewed else topic_terms(label)
    return Field(label_terms, head, label, value.strip().rstrip(".。"))


def head_of(label: str) -> str:
    """Return a label's last term, or its last two characters in a script without spaces."""
    named = terms(label) or [""]
    return "".join(named[-2:]) if is_cjk(named[-1][:1]) else topic_term(named[-1])


def is_single_valued(head: str) -> bool:
    """Whether a label with this head has one value at a time, as `Port` does."""
    return head in stems(lexicon.SINGLE_VALUED)


def read_lead(markdown: str) -> Lead:
    """Split an entry's markdown after its label."""
    text = _OPENING.sub("", markdown, count=1)
    if "#" in text and (tag := _HASHTAG.search(text)) and marker_of(tag[1] or tag[2]):
        text = text.replace(tag[0], "")
        return Lead(text, tag[1] or tag[2], text)
    if (dashed := _DASHED_MARKER.match(text)) and marker_of(dashed[1]):
        return Lead(text, dashed[1], text[dashed.end() :])
    if found := _LABEL.match(text):
        return Lead(text, (found["bold"] or found["plain"] or found["tag"]).strip(), text[found.end() :])
    return Lead(text, "", text)


@lru_cache(maxsize=1 << 12)
def marker_of(title: str) -> str | None:
    """Return the sort of lasting entry that a title or label announces, if any.

    It is `decision` for `Key decisions`, but None for `Open decisions` or `Decision tree`.
    """
    proper = without_stamp(re.split("[(（]", without_markup(title))[0]).lower()
    words = normalise(proper).split()
    if word_count([word for word in words if word[0].isalpha()]) > _LONGEST_MARKER:
        return None
    for marker, names in lexicon.KEEPING_MARKERS.items():
        if names.occurs_in(proper) and (found := names.pattern.search(proper)):
            following = re.findall(r"\w+", proper[found.end() :])[:1]
            is_its_head = all(word in _FILLER or not word.isalpha() or is_cjk(word[0]) for word in following)
            if is_its_head and not _NOT_KEPT.occurs_in(proper):
                return marker
    return None


def is_bare_marker(label: str) -> bool:
    """Whether a label says only what sort its entry is, as `Key lesson` does and `Deploy rule` does not."""
    return bool(marker_of(label)) and not without_filler(label)


def without_filler(title: str) -> list[str]:
    """Return a title's words, less markers, stop words, weekdays, numbers and words such as `Notes`."""
    for words in (lexicon.KEEPING_MARKERS["preference"], lexicon.WEEKDAYS, _FILLER):
        title = words.pattern.sub(" ", title)
    return re.findall(r"[^\W\d_]+", title)
