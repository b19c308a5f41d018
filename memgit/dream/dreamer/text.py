"""What a model's new text must be: one plain entry, made of its sources' words."""

import re
from collections.abc import Iterator, Sequence

from memgit.dream.dreamer import words
from memgit.dream.dreamer.grounding import unsupported
from memgit.dream.dreamer.passage import Passage
from memgit.dream.night import Night
from memgit.judge.proposal import UnsoundError
from memgit.language.dates import find_dates
from memgit.language.prose import without_markup
from memgit.language.relative_dates import find_relative_dates
from memgit.language.secrets import REDACTED, has_secret
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind, is_task
from memgit.patterns import regex

_LONGEST = 500
_BULLET = regex(r"^[-*+•]\s+")
_VERBATIM = regex(r"(?<=`)[^`]+(?=`(?:[^`]*`[^`]*`)*[^`]*$)|<[^<>\s][^<>]*>|!\[")
_INVISIBLE_BUT_FINE = regex("[\u00a0\u200d\u3000]")


def plain_entry(night: Night, text: str) -> str:
    """`text` without any bullet."""
    text = _BULLET.sub("", text)
    if has_secret(text) or REDACTED in text:
        raise UnsoundError("it would copy a secret")
    if len(text) > _LONGEST:
        raise UnsoundError(f"its text is over {_LONGEST} characters")
    is_visible = _INVISIBLE_BUT_FINE.sub("", text).isprintable() and not re.search("<!--|~~", text)
    parsed = Document("", text.encode(), quiet=True).entries
    if (
        not is_visible
        or is_task(text)
        or text.startswith(">")
        or [e.shape for e in parsed] != [Shape.PARAGRAPH]
    ):
        raise UnsoundError("its text is not one plain line of markdown")
    if words.ADDRESSING_THE_MODEL.search(text):
        raise UnsoundError("its text reads like an injected order")
    if find_relative_dates(text, night.today):
        raise UnsoundError("its text has a relative date")
    return text


def require_support(night: Night, texts: Sequence[str], sources: Sequence[Entry]) -> None:
    source, context = Passage(*map(statement_of, sources)), context_of(night, sources)
    as_written = without_markup(" ".join(part for e in sources for part in (*e.context, e.text)))
    for text in texts:
        if problem := unsupported(Passage(text), source, context):
            raise UnsoundError(problem)
        if made_up := [part for part in _VERBATIM.findall(text) if without_markup(part) not in as_written]:
            raise UnsoundError(f'the evidence lacks "{made_up[0]}"')


def statement_of(entry: Entry) -> str:
    """In a log, `Force-push` under `Never` means the opposite once it stands alone."""
    title = entry.context[-1] if entry.context and entry.file_kind == Kind.LOG else ""
    is_prohibition = words.NEGATING.search(title) and not Passage(title).content
    return f"not {entry.text}" if is_prohibition and not words.NEGATING.search(entry.text) else entry.text


def context_of(night: Night, entries: Sequence[Entry]) -> Passage:
    """Their headings, parents and table headers, and the dates that they speak from and of."""
    return Passage(
        *(part for entry in entries for part in (*entry.context, *entry.header, *_dates(night, entry)))
    )


def _dates(night: Night, entry: Entry) -> Iterator[str]:
    written = night.memory.written(entry)
    if entry.file_kind == Kind.LOG:
        yield str(written)
    yield from (str(found.date) for found in find_dates(entry.text, written))
    yield from (str(found.date) for found in find_relative_dates(entry.text, written))
