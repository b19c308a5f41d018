"""New files beside an index, and the index lines that lead to them."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from memgit.dream.promotion import style
from memgit.dream.promotion.phrasing import Phrase
from memgit.language.lexicon import STOP_WORDS
from memgit.language.prose import without_markup
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.edits import Splice
from memgit.memory.entry import Shape

_TITLE_WORDS = 5
_LONGEST_TITLE = 40
_LONGEST_HOOK = 120
_INDEX_LINE = regex(r"\[[^\]]*\]\([^)]*\.md\)(\s*[-–—:]\s)?")
_POINTER = regex(r"(?<![\w/:.])(?!\w+://)[\w./-]+\.md\b|\[\[[^\]]+\]\]|`[\w./-]+/`")
_KEPT_SHORT = regex(
    r"(?i)\b(?:index|índice|lean|thin|pointers|compact)\b|keep (?:this|it) (?:file )?(?:short|small)|索引"
)
_POINTING_SHARE = 0.3


def is_thin(index: Document) -> bool:
    """Whether it mainly leads to other files, or says in its title or opening that it is to stay short."""
    pointers = sum(bool(_POINTER.search(entry.text)) for entry in index.entries)
    prose = (entry.text for entry in index.entries[:2] if entry.shape == Shape.PARAGRAPH)
    preamble = " ".join([*(heading.title for heading in index.headings[:1]), *prose])
    return pointers > _POINTING_SHARE * len(index.entries) or bool(_KEPT_SHORT.search(preamble))


def memory_type(marker: str | None) -> str:
    """Claude Code's name for that kind of memory."""
    return "feedback" if marker in ("lesson", "rule", "preference") else "project"


def topic_title(phrase: Phrase) -> str:
    words = re.sub(r"[\[\]]", "", without_markup(phrase.subject or phrase.bare)).split()[:_TITLE_WORDS]
    while len(words) > 1 and words[-1].lower() in STOP_WORDS:
        words.pop()
    return " ".join(words)[:_LONGEST_TITLE].rstrip(".,;:。 ")


def topic_paths(folder: str, kind: str, title: str) -> Iterator[str]:
    """Digits are left out, since a date in its name would make the file a log."""
    words = [word for word in re.findall(r"[^\W\d_]+", title.lower()) if word not in STOP_WORDS]
    stem = posixpath.join(folder, "_".join([kind, *(words or ["note"])]))
    return (f"{stem}{f'_{n}' * (n > 1)}.md" for n in count(1))


def hook(phrase: Phrase) -> str:
    text = without_markup(phrase.bare).rstrip(".。:：")
    return text if len(text) <= _LONGEST_HOOK else text[:_LONGEST_HOOK].rsplit(" ", 1)[0] + "…"


def frontmatter(title: str, description: str, kind: str, others: Sequence[Document]) -> str:
    """With `type` where the other topic files have it."""
    is_nested = 2 * sum("metadata:" in other.frontmatter.lines for other in others) > len(others)
    name, description = (json.dumps(text, ensure_ascii=False) for text in (title, description))
    typed = f"metadata:\n  type: {kind}" if is_nested else f"type: {kind}"
    return f"---\nname: {name}\ndescription: {description}\n{typed}\n---"


def index_line(index: Document, title: str, path: str, description: str) -> Splice:
    """After the index's last link, in a section that lists files, or else at its end."""
    target = posixpath.relpath(path, posixpath.dirname(index.path) or ".")
    if index.delimiter:
        return Splice.parted(index, style.last_line(index), f"[{title}]({target}) - {description}")
    links = [
        (entry, found)
        for entry in index.entries
        if entry.shape == Shape.ITEM and not entry.parent and (found := _INDEX_LINE.match(entry.text))
    ]
    dash = (links and links[-1][1][1]) or " - "
    line = f"{style.usual_bullet(index)} [{title}]({target}){dash}{description}"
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
    return Splice.after(index.path, style.last_line(index), line, opening)
