"""The word lists of `lexicon.txt`, by name. The file says what each is for.

It is not TOML because a parser would slow every recall. A list is split on first use.
"""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import filterfalse

from memgit.lazy import regex

_WORD = regex(r"\w/\w\b|\w+(?:['-]\w+)*")
_FIRST_SIGN = "\u2190"
"""Arrows, emoji, Chinese and Japanese lie from here on. None of them has spaces around it."""
_UNSPACED = regex(f"[^\0-{chr(ord(_FIRST_SIGN) - 1)}]")
_SHORTEST_UNACCENTED = 5
"""A shorter word without its accent is often another word: `é` and `e`."""


class WordList:
    """The lower-case words and phrases of the named sections, in all their languages. `|` joins two lists."""

    def __init__(self, *names: str) -> None:
        self._names = names

    def __or__(self, other: "WordList") -> "WordList":
        return WordList(*self._names, *other._names)

    def __iter__(self) -> Iterator[str]:
        return (phrase for group in self.groups for phrase in group)

    def __contains__(self, phrase: object) -> bool:
        return phrase in self.phrases

    @cached_property
    def groups(self) -> list[tuple[str, ...]]:
        """The forms or translations of each word, in the file's order. The main form comes first."""
        return [group for name in self._names for group in _groups(name)]

    @cached_property
    def phrases(self) -> frozenset[str]:
        return frozenset(self)

    @cached_property
    def first_forms(self) -> dict[str, str]:
        """Maps each phrase to the first of its group."""
        return {phrase: group[0] for group in self.groups for phrase in group}

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Maps each phrase to the position of its group, from 1, as `march` to 3."""
        return {phrase: number for number, group in enumerate(self.groups, 1) for phrase in group}

    def occurs_in(self, text: str) -> bool:
        """Whether `text` has one of the phrases, as whole words. It compiles no pattern."""
        words, starts, line = _words_of(text)
        if not self.phrases.isdisjoint(words):
            return True
        starts = starts & self._starts
        return bool(starts) and any(part in line for start in starts for part in self._parts_by_start[start])

    def opens(self, text: str) -> bool:
        """Whether `text` starts with one of the phrases."""
        return _words_of(text)[-1].startswith(self._openings)

    @cached_property
    def choice(self) -> str:
        """The source of a pattern for any of the phrases, longest first, without word boundaries."""
        return _choice(list(self))

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """A pattern that finds the phrases as whole words, in any case."""
        spaced = _choice([phrase for phrase in self if not _is_unspaced(phrase)])
        unspaced = _choice([phrase for phrase in self if _is_unspaced(phrase)])
        return re.compile(rf"(?<![\w-]){spaced}(?![\w-]|'\w)|{unspaced}", re.IGNORECASE)

    @cached_property
    def _parts_by_start(self) -> dict[str, list[str]]:
        """The phrases that are not one word, spaced as `_words_of` would, by first word or character."""
        parts: dict[str, list[str]] = {}
        for phrase in self.phrases:
            if _is_unspaced(phrase):
                parts.setdefault(phrase[0], []).append(phrase)
            elif " " in phrase:
                parts.setdefault(phrase.partition(" ")[0], []).append(f" {phrase} ")
        return parts

    @cached_property
    def _starts(self) -> frozenset[str]:
        return frozenset(self._parts_by_start)

    @cached_property
    def _openings(self) -> tuple[str, ...]:
        return tuple(f" {phrase}" if _is_unspaced(phrase) else f" {phrase} " for phrase in self.phrases)


@cache
def _groups(name: str) -> list[tuple[str, ...]]:
    lines = (line[len("en ") :] for line in _sections()[name].splitlines() if line and line[0] != "#")
    items = (item for line in lines for item in line.split(", "))
    return [tuple(_forms(item)) if item.isascii() else _with_unaccented(_forms(item)) for item in items]


def _forms(item: str) -> list[str]:
    """Split an item at its slashes, unless a backslash escapes them."""
    return [item.replace("\\", "")] if "\\" in item else item.split("/")


@cache
def _sections() -> dict[str, str]:
    with open(os.path.join(os.path.dirname(__file__), "lexicon.txt"), encoding="utf-8") as file:
        sections = (section.partition("]\n") for section in file.read().split("\n[")[1:])
    return {name: lines for name, _, lines in sections}


@lru_cache(maxsize=1 << 10)
def _words_of(text: str) -> tuple[set[str], set[str], str]:
    """Split `text` for matching.

    Return its words; its words and unspaced characters; and one line of the words between spaces, followed by
    its signs.
    """
    text = text.lower().replace("’", "'")
    words = _WORD.findall(text)
    distinct, line = set(words), f" {' '.join(words)} "
    if text.isascii():
        return distinct, distinct, line
    unspaced = _UNSPACED.findall(text)
    signs = "".join(filterfalse(str.isalnum, unspaced))
    return distinct, distinct.union(unspaced), line + signs


def _is_unspaced(phrase: str) -> bool:
    return phrase[0] >= _FIRST_SIGN


def _with_unaccented(phrases: list[str]) -> tuple[str, ...]:
    """Return the phrases, followed by the longer ones without their accents."""
    long = (phrase for phrase in phrases if len(phrase) >= _SHORTEST_UNACCENTED)
    accented = (phrase for phrase in long if not (phrase.isascii() or _is_unspaced(phrase)))
    bare = [unicodedata.normalize("NFD", phrase).encode("ascii", "ignore").decode() for phrase in accented]
    return (*phrases, *bare)


def _choice(phrases: list[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(phrases, key=len, reverse=True))) or '(?!)'})"


# Grammar.
STOP_WORDS = WordList("stop words")
UNSPACED_STOP_WORDS = WordList("unspaced stop words")
IRREGULAR_FORMS = WordList("irregular forms")
LINKING = WordList("linking words")
ARTICLES = WordList("articles")
COPULAS = WordList("copulas")
CONJUNCTIONS = WordList("conjunctions")
SUBORDINATORS = WordList("subordinators")
PAST_VERBS = WordList("past verbs")

# What negates, weakens or limits a statement.
NEGATIONS = WordList("negations")
REFUSALS = WordList("refusals")
DENYING = NEGATIONS | REFUSALS
HEDGES = WordList("hedges")
PLANS = WordList("plans")
CONDITIONS = WordList("conditions")
PARTIAL = WordList("partial quantifiers")
LIKING, DISLIKING = WordList("liking"), WordList("disliking")
LIMITERS = WordList("limiters")
QUALIFYING = LIMITERS | PARTIAL | WordList("comparisons")
ADDITIONS = WordList("additions")
ALWAYS = WordList("always")
STANDING = ALWAYS | WordList("standing")
TEMPORARY = WordList("temporary")

# Change.
NOW = WordList("now")
FORMERLY = WordList("formerly")
UNDOING = WordList("undoing")
REVERSALS = WordList("reversals")
REPLACING = WordList("verbs of replacing")
MOVING = WordList("verbs of moving")
CHANGING = REPLACING | MOVING
ENDING = WordList("verbs of ending")
GONE = ENDING | WordList("verbs of displacing")
NEWS = CHANGING | ENDING | NOW | WordList("other words of change")

# States.
DONE = WordList("done")
SETTLED = DONE | WordList("settled")
PENDING = WordList("pending")
ACTIVE = WordList("active")
INACTIVE = WordList("inactive")
STATES = DONE | PENDING | ACTIVE | INACTIVE
STATUS_LABELS = WordList("status labels")
FOR_THE_MOMENT = WordList("for the moment")
OUTCOMES = WordList("outcomes")
QUALITIES = WordList("qualities")
UNFINISHED = WordList("unfinished")
INTENTIONS = WordList("intentions")

# What makes an entry a task or a status.
TO_DO_HEADINGS = WordList("to-do headings")
STATUS_HEADINGS = WordList("status headings")
CHECKLIST_HEADINGS = WordList("checklist headings")
CURRENT = WordList("current")
CURRENT_TO_DOS = WordList("current to-dos")
CURRENT_STATES = WordList("current states")
PREFERENCES = WordList("preferences")

# Values.
MONTHS = WordList("months")
WEEKDAYS = WordList("weekdays")
NUMBERS = WordList("numbers")
FREQUENCIES = WordList("frequencies")
UNITS = WordList("units")
MEASUREMENTS = WordList("measurements")
COUNTED = WordList("counted")
BOUNDS = WordList("bounds")

# Labels and headings.
LIKE_WORDS = WordList("like words")
ASKING = WordList("words of asking")
EVERYDAY_WORDS = WordList("everyday words")
RETIRED = WordList("retired")
LANGUAGES = WordList("languages")
SYNONYMS = WordList("synonyms")
_LESSON_MARKERS = WordList("lesson markers")
DECISION_MARKERS = WordList("decision markers")
_RULE_MARKERS = WordList("rule markers")
_KEEPING = WordList("keeping markers")
KEEPING_MARKERS = {
    "preference": WordList("preference markers"),
    "lesson": _LESSON_MARKERS,
    "decision": DECISION_MARKERS,
    "rule": _RULE_MARKERS,
    "remember": _KEEPING,
}
MARKERS = WordList("markers") | _LESSON_MARKERS | DECISION_MARKERS | _RULE_MARKERS | _KEEPING
GENERAL_WORDS = WordList("general words")
KINDS_OF_SUBJECT = WordList("kinds of subject")
SINGLE_VALUED = WordList("single-valued labels")
UPKEEP = WordList("upkeep")
NEEDING_A_SUBJECT = WordList("labels that need a subject")
OCCASIONAL = WordList("occasional labels")
MANY_VALUED = WordList("many-valued labels")
ASIDE_HEADINGS = WordList("aside headings") | WordList("idea headings")
RELATIVES = WordList("relatives")
SOLE_RELATIONS = WordList("sole relations")

# Genres.
DRAFTS_AND_REPORTS = WordList("drafts and reports")
MANUALS = WordList("manuals")
SAMPLE_HEADINGS = WordList("sample headings")
BUILT_IN_COMMANDS = WordList("built-in commands")
USUAL_SCRIPTS = WordList("usual scripts")
STAND_IN_NAMES = WordList("stand-in names")
RIVAL_CHOICES = WordList("rival choices")
CASE_HEADINGS = WordList("case headings")
SAMPLE_LABELS = SAMPLE_HEADINGS | WordList("sample labels")
GOALS = WordList("goals")
GOAL_HEADINGS = GOALS | WordList("goal headings")
PUT_OFF = WordList("put off")
STAMPS = WordList("stamps")
OCCASIONS = WordList("occasions")
BYLINES = WordList("bylines")
VITAL = WordList("vital words")
RULE_HEADINGS = WordList("rule headings")
DIARY_HEADINGS = WordList("diary headings")
TIMES_OF_DAY = WordList("times of day")
SETUP_HEADINGS = WordList("setup headings")
REASON_HEADINGS = WordList("reason headings")
TROUBLE_HEADINGS = WordList("trouble headings")
PROBLEM_HEADINGS = TROUBLE_HEADINGS | WordList("background headings")
SEVERITIES = WordList("severities")
PLAN_HEADINGS = WordList("plan headings") | WordList("idea headings") | TO_DO_HEADINGS | PENDING
REPORT_HEADINGS = WordList("report headings")
HEARTBEATS = WordList("heartbeats")
ACTIVITY_HEADINGS = WordList("activity headings") | DONE
OUTSIDE_HEADINGS = WordList("outside headings")

# Who speaks.
ASKERS = WordList("askers")
ANSWERERS = WordList("answerers")
MACHINE_VOICES = WordList("machine voices")
ADDRESSING = WordList("addressing")

# What makes a line last.
ORDERS = ALWAYS | WordList("orders")
FALSE_ORDERS = WordList("false orders")
INNER_ORDERS = WordList("inner orders")
ANNOUNCEMENTS = WordList("announcements")
ABSOLUTES = ALWAYS | WordList("absolutes")
OBLIGATIONS = WordList("obligations")
INABILITIES = WordList("inabilities")
REASONS = WordList("reasons")
INSTRUCTIONS = WordList("instructions")
LIKINGS = WordList("likings")
STANDING_CHOICES = WordList("standing choices")
DEFINITE_ARTICLES = WordList("definite articles")
BEHAVIOURS = WordList("behaviours")
OBLIGING = WordList("words of obligation") | NEGATIONS | ABSOLUTES | OBLIGATIONS | LIKINGS
COMMANDS = WordList("commands") | INSTRUCTIONS

# What ties a line to its day or its log.
MOMENTS = WordList("moments")
TALLIES = WordList("tallies")
NOTHING_TO_TELL = WordList("nothing to tell")
CHORES = WordList("chores")
PRONOUNS = WordList("pronouns")
FIRST_PERSONS = WordList("first persons")
THIRD_PERSONS = WordList("third persons")
POINTERS = WordList("pointers")
PRAISE = WordList("praise")

# What a writer says of their own work.
ACHIEVEMENTS = WordList("achievements")
SWITCHING_ON = WordList("switching on")
SLIMMING = WordList("slimming")
TAKING_OUT = WordList("taking out")

# What a user says in a chat. `sources/statement_cues.py` builds its sentence patterns from these.
CHAT_CONNECTIVES = WordList("chat: connectives")
CHAT_INTERJECTIONS = WordList("chat: interjections")
CHAT_BEFORE_THAT = WordList("chat: words before a pointing that")
CHAT_QUOTING = WordList("chat: quoting verbs")
CHAT_PRESENTING = WordList("chat: words that present a text")
CHAT_RETRACTIONS = WordList("chat: retractions")
CHAT_HEARSAY = WordList("chat: hearsay")
CHAT_WORKPLACES = WordList("chat: workplaces")
CHAT_VERBS_OF_RULES = WordList("chat: verbs of rules")
CHAT_NON_SUBJECTS = WordList("chat: non-subjects")
CHAT_HABITS = WordList("chat: habits")
CHAT_ERRANDS = WordList("chat: errands")
CHAT_VERBS_OF_FACTS = WordList("chat: verbs of facts")
CHAT_MUSTS = WordList("chat: musts")

# Credentials.
PASSWORD_LABELS = WordList("password labels")
SHORT_PASSWORD_LABELS = WordList("short password labels")
KEY_LABELS = WordList("key labels")
LOGIN_LABELS = WordList("login labels")
ACCOUNT_LABELS = WordList("account labels")
USER_LABELS = WordList("user labels")
DUMMY_PASSWORDS = WordList("dummy passwords")
STOCK_PASSWORDS = WordList("stock passwords")
