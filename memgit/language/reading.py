"""The one reading of an entry: what it is about and says, whether it asserts it, and its state as a task."""

import posixpath
import re
from enum import Enum, auto
from functools import lru_cache

from memgit import lexicon
from memgit.language.labels import Field, Lead, is_aside, read_field, read_lead, subject_terms
from memgit.language.prose import (
    Clause,
    Sentence,
    Word,
    is_for_a_while,
    is_past_tense,
    opens_in_past_tense,
    plain,
    read_sentence,
    split_sentences,
    without_asides,
    without_markup,
)
from memgit.language.terms import is_irregular, stem, stems, terms, topic_term, topic_terms, without_accents
from memgit.language.values import Assignment, read_assignment, read_liking
from memgit.lazy import cached_property, regex
from memgit.memory.agents import SAVED_HEADINGS
from memgit.memory.entry import Entry, Shape, split_annotations
from memgit.memory.identity import normalise, word_count
from memgit.memory.kinds import Kind, is_status_heading, is_task
from memgit.memory.layout import STABLE_NAMES

_FINISHED = regex(
    r"""(?ix) \[x\] | \W{0,3}(?:[✅✔✓☑]|(?:done|completed|finished)\s*[:：—–-]) | ~~.*~~\W*(?:$|done|[✅✔✓])
    | .*(?:[✅✔✓]|\(done\)|[—–-]\ done|\|\ done)\W*$"""
)
_MOST_BEFORE_AN_INTENTION = 2


Wording = tuple[str, ...]

_STRUCK_VALUE = regex(r"(?:(?<=: )|(?<=:\*\* ))~~[^~]{1,80}~~ +(?:(?:→|->|now) +)?(?=[\w`*$€£#])")
_NOT_A_STATEMENT = regex(r"[?？]|^(?:user|assistant|system):|^(?i:if|try|idea|option|proposal|example)\b")
_OPENS_WITH_A_DATE = regex(r"(?i)\W*(?:(?:on|in) )?(?:\d{4}-\d\d|([a-z]{3,9}) \d\d?\b[:,])")
_LITERAL = regex(r'`[^`]*`|https?://\S+|"[^"]*"|“[^”]*”|「[^」]*」')
_TENTATIVE = lexicon.HEDGES | lexicon.PLANS | lexicon.TEMPORARY
_OF_THE_PAST = lexicon.FORMERLY | lexicon.ENDING

# What `Reading.wording` looks past.
_IGNORED_WORDS = frozenset(
    "a an the always please must should that all still every each their is are be ✅".split()
)
_FRONTED = regex(
    r"""(?ix)
    ((?:before|after|when(?:ever)?|while|during|unless|if|because|on|at|in|for|every|each)\ [^,]+(?=,\ )
    |(?:before|after|when|while)\ \w+ing(?=\ (?:always|never)\b)|(?:on|every)\ \w+days?),?\ (.+)"""
)
_LETTER_A = regex(r"(?<=\w )A\b")
_NEGATED_VERB = regex(r"\b(?:do|does|is|are|must)(?: not|n't)\b")
_SAID_ALIKE = {"never": "not", "whenever": "when", "via": "through"}
_LONGEST_REWORDED = 14
_MOST_CHARACTERS = 300


class TaskState(Enum):
    OPEN = auto()
    """Marked or listed as something to do."""
    INTENDED = auto()
    """Prose that reads like a task. "Need to pass --force" may be a lasting fact instead."""
    DONE = auto()


class Reading:
    """The analysis of an entry's words. Each part is made on first use.

    Bare text is read as a paragraph of a log.
    """

    def __init__(self, source: Entry | str) -> None:
        self.entry = Entry("", 0, 0, source, Shape.PARAGRAPH, Kind.LOG) if isinstance(source, str) else source
        written, _ = split_annotations(self.entry.text)
        self._written = _STRUCK_VALUE.sub("", written) if "~~" in written else written

    # Its text.

    @cached_property
    def text(self) -> str:
        """Its text without markup, comments or what is struck through, and with straight quotes."""
        return without_markup(without_asides(self._written))

    @cached_property
    def body(self) -> str:
        """Its text without markup, status signs, a struck-out old value or a marker such as `Decision:`."""
        return plain(self._written)

    @cached_property
    def words(self) -> list[str]:
        """The words of its body, in lower case."""
        return normalise(self.body).split()

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [read_sentence(sentence) for sentence in split_sentences(self.text)]

    @cached_property
    def clauses(self) -> list[Clause]:
        return [clause for sentence in self.sentences for clause in sentence.clauses]

    @cached_property
    def content(self) -> dict[str, Word]:
        """The words that carry its meaning, in order and by key."""
        return {word.key: word for clause in self.clauses for word in clause.words if word.is_content}

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """The keys of its content words, and the words inside its paths."""
        inner = (term for word in self.content.values() if word.kind == "path" for term in terms(word.key))
        return frozenset(self.content).union(term for term in inner if term.isalpha())

    @cached_property
    def lead(self) -> Lead:
        """Its markdown, split after any label."""
        return read_lead(self.entry.text)

    @cached_property
    def own_words(self) -> str:
        """Its text without the code, addresses and quotations in it."""
        return without_markup(_LITERAL.sub(" _ ", self.lead.whole))

    @cached_property
    def length(self) -> float:
        """Its length in words, without its label."""
        return word_count(normalise(self.lead.rest).split())

    # What it is about.

    @cached_property
    def titles(self) -> list[str]:
        """The titles that introduce it, nearest first: its parents' labels, then its headings."""
        parents = [read_lead(parent).label or parent for parent in self.entry.parents]
        return [*(heading.title for heading in self.entry.headings), *parents][::-1]

    @cached_property
    def key_terms(self) -> tuple[str, ...]:
        """Its terms in order, less those that only link or stress them."""
        said = (term for term in terms(self.body) if term not in stems(lexicon.LINKING))
        return tuple(dict.fromkeys(map(topic_term, said)))

    @cached_property
    def terms(self) -> frozenset[str]:
        """The topic terms of its body."""
        return topic_terms(self.body)

    @cached_property
    def specifics(self) -> frozenset[str]:
        """The terms of its names and numbers."""
        first, *rest = self.body.split() or [""]
        marked = [word for word in rest if re.search(r"[\dA-Z]", word)]
        return topic_terms(" ".join([first, *marked] if re.search(r"\d|.[A-Z]", first) else marked))

    @cached_property
    def subject(self) -> frozenset[str]:
        """The terms of what its nearest headings and its parents name."""
        return frozenset().union(*self._subjects)

    @cached_property
    def nearest_subject(self) -> frozenset[str]:
        return next(filter(None, reversed(self._subjects)), frozenset())

    @property
    def _subjects(self) -> list[frozenset[str]]:
        return [subject_terms(title) for title in self.entry.subject if title.lower() not in SAVED_HEADINGS]

    @cached_property
    def scope(self) -> frozenset[str]:
        """The terms of what its whole file is about, if that is a topic file."""
        entry = self.entry
        is_general = entry.is_saved or posixpath.basename(entry.path).lower() in STABLE_NAMES
        if entry.file_kind == Kind.LOG or is_general:
            return frozenset()
        titles = [heading.title for heading in entry.headings if heading.level <= 1]
        name = re.sub("[-_]", " ", posixpath.splitext(posixpath.basename(entry.path))[0])
        return subject_terms(titles[-1] if titles else name)

    @property
    def terms_in_context(self) -> frozenset[str]:
        """Every term that it or its context has."""
        return self.terms | self.subject | self.scope

    # What it says.

    @cached_property
    def field(self) -> Field | None:
        """Its label and value, if it has the form `label: value`."""
        return read_field(self.entry, self.body)

    @cached_property
    def assignment(self) -> Assignment | None:
        """The one value that it gives to one thing, as a field or in a sentence."""
        is_prose = self.entry.shape not in (Shape.CODE, Shape.ROW)
        return read_assignment(self.body, self.field) if self.field or is_prose else None

    @cached_property
    def liking(self) -> Assignment | None:
        """The like or dislike that it plainly states, if any."""
        liking = read_liking(self.body)
        return liking if liking and self.is_asserted and not self.entry.has_children else None

    @cached_property
    def wording(self) -> Wording:
        """A form of its words that two entries share only if they say the same.

        Sharing words proves nothing: "A replaced B" and "B replaced A" share all of theirs. So the words must
        come in the same order, and only an opening phrase may move to the end.
        """
        if self.entry.shape == Shape.CODE:
            return ("```", self.entry.text)
        signs = [sign for sign in normalise(self.entry.text).split()[:1] if sign in "✅❌⏳☐"]
        is_long = len(self.words) > _LONGEST_REWORDED or len(self.body) > _MOST_CHARACTERS
        return (*signs, *(self.words if is_long else _canonical_words(self.body)))

    @cached_property
    def is_news(self) -> bool:
        """Whether it says that something has changed."""
        return lexicon.NEWS.occurs_in(self.text) or bool(self.assignment and self.assignment.is_change)

    @cached_property
    def task(self) -> TaskState | None:
        return _task_state(self.entry, self.body, has_label=self.field is not None)

    @property
    def is_pending(self) -> bool:
        """Whether it is an open task, or prose that reads like one."""
        return self.task in (TaskState.OPEN, TaskState.INTENDED)

    # Whether it asserts it.

    @cached_property
    def is_negative(self) -> bool:
        return lexicon.NEGATIONS.occurs_in(self.body)

    @cached_property
    def denials(self) -> list[tuple[Word, ...]]:
        """The content words that each negation covers."""
        covered = (tuple(w for w in clause.words if w.is_content and w.is_denied) for clause in self.clauses)
        return [denial for denial in covered if denial]

    @property
    def is_hedged(self) -> bool:
        return any(word.is_hedged for clause in self.clauses for word in clause.words)

    @cached_property
    def is_past(self) -> bool:
        """Whether its first sentence tells of something that happened."""
        opening = "".join(split_sentences(self.body)[:1])
        return is_past_tense(opening) and not lexicon.PLANS.occurs_in(opening)

    @cached_property
    def is_asserted(self) -> bool:
        """Whether it states a fact, unlike code, a question, a plan, a stopgap, an example or a paste.

        What is struck through is not asserted either.
        """
        return not (
            self.entry.shape == Shape.CODE
            or "~~" in self._written
            or _NOT_A_STATEMENT.search(self.body)
            or _TENTATIVE.occurs_in(self.body)
            or is_for_a_while(self.body)
            or any(map(is_aside, self.entry.context))
        )

    @cached_property
    def is_history(self) -> bool:
        """Whether it tells of one moment, which nothing later makes untrue."""
        told = re.sub(r"\([^()]*\)", "", self.text)
        dated = _OPENS_WITH_A_DATE.match(told)
        is_dated = dated is not None and (not dated[1] or dated[1].lower() in lexicon.MONTHS)
        return is_dated or _OF_THE_PAST.occurs_in(told)


def is_finished(entry: Entry) -> bool:
    """Whether the entry is marked as done."""
    text = without_markup(entry.text)
    return entry.shape != Shape.CODE and not text.startswith("[ ]") and bool(_FINISHED.match(text))


def is_under_done_heading(entry: Entry) -> bool:
    return any(map(is_done_heading, entry.context))


def is_done_heading(title: str) -> bool:
    """Whether a title lists what is done. A tick alone does not: it means "works" as often."""
    return lexicon.DONE.occurs_in(re.sub("[✅✔✓☑]", "", title)) or "what works" in title.lower()


def without_intention(body: str) -> str:
    """Return only what is to be done: "renew the lease" for "Noor asked me to renew the lease"."""
    if body.lower().startswith("next: "):
        return body[len("next: ") :]
    found = lexicon.INTENTIONS.occurs_in(body) and lexicon.INTENTIONS.pattern.search(body)
    if found and len(body[: found.start()].split()) <= _MOST_BEFORE_AN_INTENTION:
        return body[found.end() :].lstrip()
    return body


def _task_state(entry: Entry, body: str, *, has_label: bool) -> TaskState | None:
    """Return the entry's state as a task, or None if it is no task. `body` is its plain text.

    A task file also holds notes and links, which are not tasks.
    """
    if is_finished(entry):
        return TaskState.DONE
    is_intended = without_intention(body) != body
    if entry.kind == Kind.OPERATIONAL and entry.shape == Shape.ITEM:
        is_listed = not entry.context[1:] or is_status_heading(entry.context[-1])
        is_a_note = has_label or is_under_done_heading(entry) or entry.text[0] in "[`"
        if is_task(entry.text) or is_intended or (is_listed and not (is_a_note or opens_in_past_tense(body))):
            return TaskState.OPEN
    ending = " ".join(body.split()[-2:])
    return TaskState.INTENDED if is_intended or lexicon.PENDING.occurs_in(ending) else None


def _canonical_words(body: str) -> list[str]:
    """Return the words of a short text, in a form that slight rewording does not change."""
    text = without_accents(body)
    if fronted := _FRONTED.fullmatch(text):  # "Before pushing, run the linter"
        text = f"{fronted[2]} {fronted[1]}"
    text = normalise(_LETTER_A.sub("a.name", text) if " A" in text else text)  # As in "plan A".
    if "not" in text or "n't" in text:
        text = _NEGATED_VERB.sub("not", text).replace("not always", "not-always")
    return [_canonical_word(word) for word in text.split() if word not in _IGNORED_WORDS]


@lru_cache(maxsize=1 << 16)
def _canonical_word(word: str) -> str:
    """Return `word` without its ending, unless that is one of the past tense."""
    word = _SAID_ALIKE.get(word, word)
    has_an_ending = word.isalpha() and word.endswith(("s", "ing", "e"))
    return stem(word) if has_an_ending and not is_irregular(word) else word
