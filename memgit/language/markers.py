"""The label that opens an entry, and what a label or a heading calls the entries that it brings."""

import re
from functools import lru_cache
from typing import NamedTuple

from memgit.language import lexicon
from memgit.language.prose import without_markup
from memgit.language.titles import without_stamp
from memgit.memory.identity import is_cjk, length, normalise
from memgit.patterns import regex

_STAMP = r"(?:\d{4}-\d\d-\d\d[ T]?)?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?(?: ?[A-Z]{1,4}\b)?"
_OPENING = regex(
    rf"(?:\[[ xX]\]\s+)?(?:(?:\[{_STAMP}\]|\({_STAMP}\)|\*\*{_STAMP}\*\*|{_STAMP}(?=\s*[-–—:]\s))[\s:–—-]*)?"
)
_LABEL = regex(
    r"[^\w*`\[]*(?:\*\*(?P<bold>[^*]{1,60}?)(?:[:：]\*\*|\*\*\s?[:：]|\*\*\s+[-–—→]\s)"
    r"|(?P<plain>[^:：`*|.;,]{1,40})(?::\s|：)|\[(?P<tag>[^\W\d][\w :-]{1,30})\]\s)\s*"
)
_DASHED = regex(r"(\w+(?: \w+)?) [-–—] ")
_HASHTAG = regex(r"(?:^|\s)#([^\W\d]+)\s*$|^#([^\W\d]+)\s")
_LONGEST_MARKER = 4
_NOT_KEPT = lexicon.PLAN_HEADINGS | lexicon.OUTSIDE_HEADINGS | lexicon.REPORT_HEADINGS
_FILLER = lexicon.GENERAL_WORDS | lexicon.DIARY_HEADINGS | lexicon.MARKERS | lexicon.STOP_WORDS


class Lead(NamedTuple):
    """An entry's markdown, split after its label."""

    whole: str
    """Without the tick or time of day that opens it, or a hashtag that is a marker."""
    label: str
    """`Lesson` for `**Lesson:** the rest`, and for `the rest #lesson`. Empty if there is none."""
    rest: str


def read_lead(markdown: str) -> Lead:
    text = _OPENING.sub("", markdown, count=1)
    if "#" in text and (tag := _HASHTAG.search(text)) and marker_of(tag[1] or tag[2]):
        text = text.replace(tag[0], "")
        return Lead(text, tag[1] or tag[2], text)
    if (dashed := _DASHED.match(text)) and marker_of(dashed[1]):
        return Lead(text, dashed[1], text[dashed.end() :])
    if found := _LABEL.match(text):
        return Lead(text, (found["bold"] or found["plain"] or found["tag"]).strip(), text[found.end() :])
    return Lead(text, "", text)


@lru_cache(maxsize=1 << 12)
def marker_of(title: str) -> str | None:
    """`decision` for `Key decisions`, but nothing for `Open decisions` or `Decision tree`."""
    proper = without_stamp(re.split("[(（]", without_markup(title))[0]).lower()
    words = normalise(proper).split()
    if length([word for word in words if word[0].isalpha()]) > _LONGEST_MARKER:
        return None
    for marker, names in lexicon.KEEPING_MARKERS.items():
        if names.occurs_in(proper) and (found := names.pattern.search(proper)):
            following = re.findall(r"\w+", proper[found.end() :])[:1]
            is_its_head = all(word in _FILLER or not word.isalpha() or is_cjk(word[0]) for word in following)
            if is_its_head and not _NOT_KEPT.occurs_in(proper):
                return marker
    return None


def is_bare_marker(label: str) -> bool:
    """Whether it says only what sort the entry is, as `Key lesson` does and `Deploy rule` does not."""
    return bool(marker_of(label)) and not without_filler(label)


def without_filler(title: str) -> list[str]:
    """Its words, less markers, stop words, weekdays, numbers and those for how notes were taken."""
    for words in (lexicon.KEEPING_MARKERS["preference"], lexicon.WEEKDAYS, _FILLER):
        title = words.pattern.sub(" ", title)
    return re.findall(r"[^\W\d_]+", title)
