"""New files beside an index, and the index lines that lead to them."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import count

from memgit.dream.promotion import style
from memgit.dream.promotion.phrasing import Phrase
from memgit.language.lexicon import STOP_WORDS
from memgit.language.prose import without_markup
from memgit.memory.document import Document
from memgit.memory.edits import Splice
from memgit.memory.entry import Shape
from memgit.patterns import regex

_TITLE_WORDS = 5
_LONGEST_TITLE = 40
_LONGEST_HOOK = 120
_INDEX_LINE = regex(r"\[[^\]]*\]\([^)]*\.md\)(\s*[-–—:]\s)?")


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
    """After the index's last link, or else at its end."""
    target = posixpath.relpath(path, posixpath.dirname(index.path) or ".")
    links = [
        (entry, found)
        for entry in index.entries
        if entry.shape == Shape.ITEM and not entry.parent and (found := _INDEX_LINE.match(entry.text))
    ]
    dash = (links and links[-1][1][1]) or " - "
    line = f"{style.usual_bullet(index)} [{title}]({target}){dash}{description}"
    if links:
        return Splice.after(index.path, links[-1][0].block_end, line)
    # This opening sorts after any new section's, so the link does not land in the middle of one.
    opening = () if len(index.headings) <= 1 and index.entries else ("\n## Topic files\n",)
    return Splice.after(index.path, style.last_line(index), line, opening)
