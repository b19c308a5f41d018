"""An entry read as a statement: what it is about, what it says, and whether it asserts it."""

import posixpath
import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from memgit.language import vocabulary
from memgit.language.terms import stem, terms
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import is_cjk, names_a_subject, normalise
from memgit.memory.kinds import Kind, is_status_heading
from memgit.memory.layout import is_index
from memgit.patterns import regex

_DECORATION = regex(
    r"""^(?:\[[ xX]\]|\[?\d\d?:\d\d(?: ?[AP]M)?(?: [A-Z]{2,4})?\]?|[^\w"'(\[~$./<>=#@-]|- )+"""
)
_MARKER = vocabulary.pattern(
    r"""(?:(?:key\ )?
        (?:decision|decided|lesson(?:s?\ learn(?:ed|t))?|learn(?:ed|ing)|rule|note|update|correction|remember
            |important|reminder|fyi|todo|to-do|done|completed|task
            |decisi[oó]n|decis[aã]o|lecci[oó]n|li[cç][aã]o|regla|regra|nota
            |决定|教训|注意|记住|規則|決定|教訓)
        (?:\ \([^)]*\))?|\d{4}-\d\d-\d\d)
    \s*(?:[:：]|\s[-–—]\s)\s*"""
)
_LABELLED = regex(r"([^:：=.!?。]{1,50}?(?:\.\w[^:：=.]{0,30})?)(?::\s+|：\s*|\s=\s)(\S.*)")
_DASHED = regex(r"((?:[\w:'’]+ ){0,2}\w+) [-–—] (\S.*)")
_STATED = regex(
    r"(?P<label>(?:[\w'’-]+ ){0,5}?[\w-]+)(?: (?:of|for) (?P<owner>[\w -]{2,30}?))? is (?:set to )?"
    r"(?P<value>[^\s,;]+(?: [^\s,;]+){0,2})"
)
_STRUCK_VALUE = regex(r"(?:(?<=: )|(?<=:\*\* ))~~[^~]{1,80}~~ +(?:(?:→|->|now) +)?(?=[\w`*$€£#])")
_NOT_A_VALUE = frozenset("not no a an in on at too very still being also now down up for when if".split())
_TITLE_OF_ALL = regex(r"(?i)(?:['’]s|term|agent|assistant) memory\b")
_LONGEST_LABEL = 5


class Field(NamedTuple):
    """A `label: value` line, or a row of a two-column table."""

    label: frozenset[str]
    head: str
    """The label's last term: `port` in `Admin port`."""
    name: str
    """The label as written."""
    value: str


class Claim:
    """Each part is worked out on first use."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self._text = _STRUCK_VALUE.sub("", entry.text) if "~~" in entry.text else entry.text
        self.body = plain(self._text)
        """The text without markup, status signs, a struck-out old value or a marker such as `Decision:`."""

    @cached_property
    def words(self) -> list[str]:
        return normalise(self.body).split()

    @cached_property
    def terms(self) -> frozenset[str]:
        return topic_terms(self.body)

    @cached_property
    def subject(self) -> frozenset[str]:
        """What its nearest headings and its parents name."""
        return frozenset().union(*map(_subject_terms, self.entry.subject))

    @cached_property
    def nearest_subject(self) -> frozenset[str]:
        return next(filter(None, map(_subject_terms, reversed(self.entry.subject))), frozenset())

    @cached_property
    def scope(self) -> frozenset[str]:
        """What its whole file is about, if it is a topic file."""
        entry = self.entry
        if entry.file_kind == Kind.LOG or is_index(entry.path):
            return frozenset()
        titles = [heading.title for heading in entry.headings if heading.level <= 1]
        name = re.sub("[-_]", " ", posixpath.basename(entry.path)[:-3])
        return _subject_terms(titles[-1] if titles else name)

    @property
    def setting(self) -> frozenset[str]:
        """Every term that it or its context has."""
        return self.terms | self.subject | self.scope

    @cached_property
    def field(self) -> Field | None:
        entry = self.entry
        if entry.shape == Shape.ROW and len(entry.cells) == 2:
            label, value = plain(entry.cells[0]), without_markup(entry.cells[1])
            label += "" if _subject_terms(entry.header[1]) <= {"valu"} else f" {entry.header[1]}"
        elif entry.shape not in (Shape.ROW, Shape.CODE) and (found := _labelled(self.body)):
            label, value = found.groups()
        else:
            return None
        named = terms(label)
        if not named or not normalise(value) or len(label.split()) > _LONGEST_LABEL:
            return None
        head = "".join(named[-2:]) if is_cjk(named[-1][0]) else vocabulary.SYNONYMS.get(named[-1], named[-1])
        # `New port` is the port, while `New client rate` may be the rate for new clients.
        is_renewed = len(named) == 2 and named[0] == "new"
        return Field(
            frozenset([head]) if is_renewed else topic_terms(label), head, label, value.strip().rstrip(".。")
        )

    @cached_property
    def slot(self) -> Field | None:
        """Its field, or the same said as a sentence: "The port of the mailer is 587"."""
        if self.field or self.entry.shape == Shape.CODE or " is " not in self.body:
            return self.field
        if not (found := _STATED.fullmatch(self.body.rstrip("."))):
            return None
        head, value = stem(found["label"].split()[-1].lower()), found["value"]
        is_a_quality = value.replace(" ", "").isalpha() and value.islower()  # As in "The server is slow".
        if head not in vocabulary.ONE_VALUE or is_a_quality or _NOT_A_VALUE.intersection(value.split()):
            return None
        label = topic_terms(f"{found['label']} {found['owner'] or ''}")
        return Field(label, vocabulary.SYNONYMS.get(head, head), found["label"], value)

    @cached_property
    def is_asserted(self) -> bool:
        """False for code, questions, plans, pasted chat, examples and what is struck through."""
        entry = self.entry
        return not (
            entry.shape == Shape.CODE
            or "~~" in self._text
            or vocabulary.TENTATIVE.search(self.body)
            or any(map(_is_aside, entry.context))
        )

    @cached_property
    def is_history(self) -> bool:
        """Whether it tells of one moment, which nothing later makes untrue."""
        return bool(vocabulary.HISTORY.search(re.sub(r"\([^()]*\)", "", without_markup(self.entry.text))))

    @cached_property
    def is_negative(self) -> bool:
        return not vocabulary.NEGATIONS.isdisjoint(self.words) or any(w.endswith("n't") for w in self.words)

    @cached_property
    def specifics(self) -> frozenset[str]:
        """The terms of its names and numbers."""
        marked = [
            word
            for n, word in enumerate(self.body.split())
            if re.search(r"\d|.[A-Z]" if not n else r"[\dA-Z]", word)
        ]
        return topic_terms(" ".join(marked))


def _labelled(body: str) -> re.Match[str] | None:
    """A dash mostly brings a description, so it counts only after a label that has one value."""
    if (found := _LABELLED.fullmatch(body)) or not (found := _DASHED.fullmatch(body)):
        return found
    head = stem(found[1].split()[-1].lower())
    return found if vocabulary.SYNONYMS.get(head, head) in vocabulary.ONE_VALUE else None


def without_markup(text: str) -> str:
    text = text.replace("*", "").replace("`", "")
    return re.sub(r"(?<!\w)__|__(?!\w)", "", text) if "__" in text else text


def plain(text: str) -> str:
    body = _DECORATION.sub("", without_markup(text))
    marker = _MARKER.match(body)
    return _DECORATION.sub("", body[marker.end() :]) if marker else body


def topic_terms(text: str) -> frozenset[str]:
    """Terms with the drift between labels taken out: `Primary model` is `Default model`."""
    return frozenset(vocabulary.SYNONYMS.get(term, term) for term in terms(text)) - _FILLERS


_FILLERS = frozenset(map(stem, ("current", "currently")))


@lru_cache(maxsize=1 << 12)
def _subject_terms(title: str) -> frozenset[str]:
    if not names_a_subject(title) or is_status_heading(title) or _TITLE_OF_ALL.search(title):
        return frozenset()
    named = topic_terms(vocabulary.GENERAL_WORD.sub(" ", vocabulary.STAMP.sub(" ", title)))
    return named - vocabulary.KINDS_OF_SUBJECT or named


@lru_cache(maxsize=1 << 12)
def _is_aside(title: str) -> bool:
    return bool(vocabulary.ASIDE.search(without_markup(title)))
