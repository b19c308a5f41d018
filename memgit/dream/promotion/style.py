"""New entries, topic files and index lines, written the way their neighbours are."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from memgit.dream.promotion.phrasing import Phrase
from memgit.language.prose import without_markup
from memgit.lazy import regex
from memgit.lexicon import STOP_WORDS
from memgit.memory.document import Document
from memgit.memory.edits import Splice
from memgit.memory.entry import Entry, Shape
from memgit.memory.identity import CJK

_BULLET = regex(r"\s*(?:([-*+•])|(\d+)([.)]))\s")
_TITLES = {
    "en": ("Lessons", "Decisions", "Rules", "Preferences", "Notes"),
    "es": ("Lecciones", "Decisiones", "Reglas", "Preferencias", "Notas"),
    "pt": ("Lições", "Decisões", "Regras", "Preferências", "Notas"),
    "zh": ("经验教训", "决定", "规则", "偏好", "笔记"),
    "ja": ("教訓", "決定事項", "ルール", "好み", "メモ"),
}
_COMMON_WORDS = {
    "en": r"\b(?:the|and|is|to|of|with|for)\b",
    "es": r"\b(?:el|los|las|del|y|con|una|en|es)\b|ción\b",
    "pt": r"\b(?:não|com|uma|em|dos|das|é|ao)\b|ç[ãõ]",
    "zh": "[的是了和不要在]",
    "ja": "[\u3040-\u309f]",
}
_ADDRESS_OR_PATH = regex(r"(?a)[\w-]*(?:[./][\w-]+)+")
KINDS = ("lesson", "decision", "rule", "preference")

_TITLE_WORDS = 5
_LONGEST_TITLE = 40
_LONGEST_DESCRIPTION = 120
_INDEX_LINE = regex(r"\[[^\]]*\]\([^)]*\.md\)(\s*[-–—:]\s)?")
_POINTER = regex(r"(?<![\w/:.])(?!\w+://)[\w./-]+\.md\b|\[\[[^\]]+\]\]|`[\w./-]+/`")
_KEPT_SHORT = regex(
    r"(?i)\b(?:index|índice|lean|thin|pointers|compact)\b|keep (?:this|it) (?:file )?(?:short|small)|索引"
)
_POINTING_SHARE = 0.3


def title_for(marker: str | None, sample: str) -> str:
    """The heading for entries of that kind, in the language of `sample`."""
    prose = _ADDRESS_OR_PATH.sub(" ", sample[:5000].lower())  # `.com` is no Portuguese.
    language = max(_COMMON_WORDS, key=lambda name: len(re.findall(_COMMON_WORDS[name], prose)))
    return _TITLES[language][KINDS.index(marker) if marker in KINDS else -1]


def as_own_entry(document: Document, phrase: Phrase) -> Splice:
    """The edit that adds the phrase, without markup, to a file whose entries a delimiter parts."""
    text = f"{phrase.subject}: {phrase.bare}" if phrase.subject else worded(phrase, (), is_announced=True)
    return Splice.delimited(document, last_line(document), "\n".join((text, *phrase.nested)))


def in_new_section(document: Document, phrase: Phrase, marker: str | None, title: str) -> Splice:
    """The edit that adds the phrase under a new last heading. `title` opens the file if it is empty."""
    heading = title_for(marker, document.text if document.entries else phrase.text)
    levels = [heading.level for heading in document.headings]
    level = 1 if len(levels) > 1 and max(levels) == 1 else 2
    is_spaced = not any(document.lines[h.line : h.line + 1] > [""] for h in document.headings[-1:])
    opening = f"\n{'#' * level} {heading}" + "\n" * is_spaced
    text = worded(phrase, document.entries, is_announced=marker in KINDS)
    openings = (opening,) if document.text.strip() else (title, opening)
    return Splice.after(
        document.path, last_line(document), list_item(usual_bullet(document), text, phrase.nested), openings
    )


def worded(phrase: Phrase, neighbours: Sequence[Entry], *, is_announced: bool) -> str:
    """The phrase's text, after its subject if it has one. `Lesson:` is cut if a heading announces it."""
    if not phrase.subject:
        return phrase.bare if is_announced and not phrase.bare[0].islower() else phrase.text
    is_bold = not neighbours or any(entry.text.startswith("**") for entry in neighbours)
    colon = "：" if re.search(f"[{CJK}]$", phrase.subject) else ":"
    if phrase.bare.startswith("**") or re.match(r"[^:：`]{1,40}(?:: |：)", phrase.bare):
        return f"{phrase.subject} — {phrase.bare}"
    return (
        f"**{phrase.subject}**{colon} {phrase.bare}" if is_bold else f"{phrase.subject}{colon} {phrase.bare}"
    )


def usual_bullet(document: Document) -> str:
    used = Counter(found[1] for line in document.lines if (found := _BULLET.match(line)) and found[1])
    return used.most_common(1)[0][0] if used else "-"


def last_line(document: Document, end: int | None = None) -> int:
    """The number of the last line that is not blank, in the file or up to the line `end`."""
    return next((n for n in range(end or len(document.lines), 0, -1) if document.lines[n - 1].strip()), 0)


def next_bullet(previous: str, earlier: int) -> str:
    if not (found := _BULLET.match(previous)):
        return "-"
    return found[1] or f"{int(found[2]) + 1 + earlier}{found[3]}"


def list_item(bullet: str, text: str, nested: Sequence[str]) -> str:
    indent = " " * (len(bullet) + 1)
    return "\n".join((f"{bullet} {text}", *(indent + line for line in nested if line)))


def is_thin(index: Document) -> bool:
    """Whether it mainly leads to other files, or says in its title or opening that it is to stay short."""
    pointers = sum(bool(_POINTER.search(entry.text)) for entry in index.entries)
    prose = (entry.text for entry in index.entries[:2] if entry.shape == Shape.PARAGRAPH)
    preamble = " ".join([*(heading.title for heading in index.headings[:1]), *prose])
    return pointers > _POINTING_SHARE * len(index.entries) or bool(_KEPT_SHORT.search(preamble))


def memory_type(marker: str | None) -> str:
    """Claude Code's name for that kind of memory."""
    return "feedback" if marker in ("lesson", "rule", "preference") else "project"


def topic_title(text: str) -> str:
    words = re.sub(r"[\[\]]", "", without_markup(text)).split()[:_TITLE_WORDS]
    while len(words) > 1 and words[-1].lower() in STOP_WORDS:
        words.pop()
    return " ".join(words)[:_LONGEST_TITLE].rstrip(".,;:。 ")


def topic_paths(folder: str, kind: str, title: str) -> Iterator[str]:
    """Paths to try for a new topic file. They hold no digits, since a date would make it a log."""
    words = [word for word in re.findall(r"[^\W\d_]+", title.lower()) if word not in STOP_WORDS]
    stem = posixpath.join(folder, "_".join([kind, *(words or ["note"])]))
    return (f"{stem}{f'_{n}' * (n > 1)}.md" for n in count(1))


def description_of(markdown: str) -> str:
    """A short description of an entry, for an index line or frontmatter."""
    text = without_markup(markdown).rstrip(".。:：")
    return text if len(text) <= _LONGEST_DESCRIPTION else text[:_LONGEST_DESCRIPTION].rsplit(" ", 1)[0] + "…"


def frontmatter(title: str, description: str, kind: str, others: Sequence[Document]) -> str:
    """A topic file's frontmatter, with `type` nested as most of the `others` have it."""
    is_nested = 2 * sum("metadata:" in other.frontmatter.lines for other in others) > len(others)
    name, description = (json.dumps(text, ensure_ascii=False) for text in (title, description))
    typed = f"metadata:\n  type: {kind}" if is_nested else f"type: {kind}"
    return f"---\nname: {name}\ndescription: {description}\n{typed}\n---"


def link_target(index: Document, path: str) -> str:
    """`path` as a link in `index` must give it."""
    return posixpath.relpath(path, posixpath.dirname(index.path) or ".")


def index_line(index: Document, title: str, path: str, description: str) -> Splice:
    """The edit that links to a file: after the index's last link, in a list of files, or at its end."""
    target = link_target(index, path)
    if index.delimiter:
        return Splice.delimited(index, last_line(index), f"[{title}]({target}) - {description}")
    links = [
        (entry, found)
        for entry in index.entries
        if entry.shape == Shape.ITEM and not entry.parent and (found := _INDEX_LINE.match(entry.text))
    ]
    dash = (links and links[-1][1][1]) or " - "
    line = f"{usual_bullet(index)} [{title}]({target}){dash}{description}"
    if links:
        return Splice.after(index.path, links[-1][0].block_end, line)
    pointers = [
        e for e in index.entries if e.shape == Shape.ITEM and not e.parent and _POINTER.search(e.text)
    ]
    headings, most = Counter(entry.headings for entry in pointers).most_common(1)[0] if pointers else ((), 0)
    if most > 1 and 2 * most > sum(entry.headings == headings for entry in index.entries):
        return Splice.after(index.path, max(e.block_end for e in pointers if e.headings == headings), line)
    # This opening sorts after any new section's, so the link does not land in the middle of one.
    opening = () if len(index.headings) <= 1 and index.entries else ("\n## Topic files\n",)
    return Splice.after(index.path, last_line(index), line, opening)
