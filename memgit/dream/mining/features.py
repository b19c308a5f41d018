"""What the model sees of a note: kinds of wording and structure, never its names or topics."""

from collections.abc import Iterator

from memgit.dream.mining.cues import first_clause, title_cues, title_length
from memgit.dream.mining.notes import Note
from memgit.language.prose import is_past_tense
from memgit.memory.entry import Shape
from memgit.patterns import regex

_PAST_VERB = (
    r"(?:[a-z]{2,}(?<!e)ed|built|ran|sent|wrote|rewrote|found|made|got|took|gave|met|went|saw|bought|kept"
    r"|\w{3,}(?:[ai]d[oa]s?|é|ó|amos|imos|ei|ou))\b"
)
_OPENINGS = {
    "past_verb": rf"(?i)\W*(?:(?:I|we|also|then|se)\s+)?{_PAST_VERB}",
    "somebody_did": rf"\W*[A-Z]\w+ (?:{_PAST_VERB}|said|told)",
    "pronoun": r"(?i)\W*(?:it|its|this|that|these|those|they|both|but|so|and|also)\b",
    "present_verb": r"\W*[A-Z][a-z]{2,}[^su\W]s [a-z`]",
    "code": r"\W*`",
    "number": r"[\s*~]*\d",
    "quote": r"[\s*]*[\"“「]",
}
_CONTENTS = {
    "clock": r"\b\d\d?:\d\d\b",
    "date": r"\d{4}-\d\d-\d\d|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]* \d|\d月\d",
    "hash": r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,}\b",
    "count": r"(?<![\w.:/-])\d[\d,]*\+? (?:[a-z]+ )?[a-z]+s\b|\b\d+/\d+\b|\d[个個件条]",
    "measure": r"\d ?(?:%|[KMGT]B\b|ms\b)",
    "numbered": r"#\d",
    "url": r"https?://",
    "host": r"\b\d+\.\d+\.\d+\.\d+\b|\w:\d{4,5}\b|\bport \d|\w@\w+\.",
    "absolute_path": r"(?<![\w/.:])(?:~|[A-Z]:)?[/\\][\w.-]+[/\\]",
    "file": r"\w\.(?:md|py|sh|js|ts|tsx|json|ya?ml|toml|db|txt|conf)\b",
    "code": r"`[^`]+`",
    "setting": r"`[^`]*(?:=|: | --)[^`]*`",
    "shouting": r"\b(?:NOT|NO|NEVER|ALWAYS|MUST|ONLY|ALL|BEFORE|FIRST|CANNOT|NUNCA|SIEMPRE|SEMPRE|NÃO)\b",
    "arrow": r"→|->",
    "equals": r" = ",
    "explanation": r"\w\W* [-–—] \W*\w",
    "aside": r"[(（][^)）]{8,}[)）]",
    "sentences": r"\w[.;] \w|[。；].",
    "negation": r"(?i)\b(?:no|not|não|sin|sem)\b|n't\b|[不没无]|ない",
    "tick": r"[✅✓✔]",
    "cross": r"[❌⚠🚫]",
    "schedule": r"(?i)\b(?:every|cada) \d|\b(?:daily|weekly|nightly)\W+(?:at )?\d|\d ?[ap]m(?: \w+)? daily",
    "price": r"(?i)\d[^/]{0,5}/(?:mo|month|yr|year|mes|mês|月)\b",
    "series": r",[^,]+,[^,]+,",
}
_OPENS = {name: regex(pattern) for name, pattern in _OPENINGS.items()}
_HOLDS = {name: regex(pattern) for name, pattern in _CONTENTS.items()}
_PASSIVE = regex(r"\b(?:is|are|be) (?:(?:not|always|never|now|\w+ly) )?\w+")
_NEAREST_TITLES = 2
_LONGEST_TITLE = 5
_LENGTHS = (3, 5, 8, 12, 20, 40)


def features(note: Note) -> set[str]:
    return {
        *(f"says:{cue}" for cue in note.wording),
        *(f"opens:{name}" for name in (*_OPENS, "past_clause") if opens_with(name, note)),
        *(f"holds:{name}" for name, pattern in _HOLDS.items() if pattern.search(note.text)),
        *(f"words:over_{words}" for words in _LENGTHS if note.length > words),
        *_titles(note),
        *_structure(note),
    }


def opens_with(name: str, note: Note) -> bool:
    if name == "past_clause":
        return is_past_tense(_PASSIVE.sub("", first_clause(note.body)))
    return bool(_OPENS[name].match(note.body))


def _titles(note: Note) -> Iterator[str]:
    yield from (f"label:{cue}" for cue in note.label_cues)
    for distance, title in enumerate(note.titles[:_NEAREST_TITLES]):
        # A long title is a sentence about the day, in which `rule` or `setup` is only a passing word.
        place = "within" if distance or title_length(title) > _LONGEST_TITLE else "under"
        yield from (f"{place}:{cue}" for cue in title_cues(title))


def _structure(note: Note) -> Iterator[str]:
    entry = note.entry
    traits = {
        "row": entry.shape == Shape.ROW,
        "paragraph": entry.shape == Shape.PARAGRAPH,
        "nested": entry.parent and entry.parent.shape == Shape.ITEM,
        "introduced": entry.parent and entry.parent.shape != Shape.ITEM,
        "has_children": entry.has_children,
        "lead_in": note.text.rstrip("*").endswith((":", "：")),
        "labelled": note.label,
        "bold": note.text.startswith("**"),
        "stamped": note.text != entry.text,
        "in_long_list": note.neighbours > 8,
    }
    yield from (f"shape:{name}" for name, holds in traits.items() if holds)
