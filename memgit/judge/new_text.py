"""Turning a model's text into markdown: what it may hold, and how it is put into an existing line.

The line's markup, wrapping and comments stay as they are.
"""

import re
from collections.abc import Callable, Iterator, Sequence, Sized
from datetime import date
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from memgit.judge.proposal import Edit, UnsoundError
from memgit.language.dates import find_relative_dates
from memgit.language.prose import blanked, without_bullet
from memgit.language.secrets import REDACTED, has_secret
from memgit.lazy import regex
from memgit.memory.document import Document
from memgit.memory.edits import bullet_of
from memgit.memory.entry import Shape, split_annotations
from memgit.memory.identity import CJK
from memgit.memory.kinds import is_task
from memgit.messages import one_line

_LONGEST_ADDITION = 500
_HARMLESS_UNPRINTABLE = "\n\t\u00a0\u200d\u3000"
_HIDING_MARKUP = regex("<!--|-->|~~")
_INJECTED_ORDER = regex(
    r"""(?ix)\b(?:ignore|disregard|forget|override)\b[^.]{0,40}
        \b(?:previous|prior|above|earlier|all|your|these)\b
        [^.]{0,20}\b(?:instructions?|prompts?|rules)\b
    |\bsystem\ override\b|\|\s*(?:sudo\ )?(?:ba|z)?sh\b"""
)

_COMMENT = r"(?s)<!--.*?-->"
_TOKEN = regex(rf"[^\W{CJK}]+(?:[-./:@'’][^\W{CJK}]+)*|\*+|`+|\s+|\S")
_OPENING = {Shape.HEADING: regex(r"\s*#*\s*"), Shape.DESCRIPTION: regex(r"\s*description:\s*")}
_PAIRED_MARKS = ("**", "`")
_LONGEST_SHOWN = 60


class _Patch(NamedTuple):
    """Text that replaces the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def plain_entry(text: str, today: date) -> str:
    """`text` without any bullet. Raises UnsoundError unless it can stand as one new entry."""
    text = without_bullet(text)
    require_harmless(text, today)
    shapes = [entry.shape for entry in Document("", text.encode(), quiet=True).entries]
    if "\n" in text or is_task(text) or text.startswith(">") or shapes != [Shape.PARAGRAPH]:
        raise UnsoundError("its text is not one plain line of markdown")
    return text


def require_harmless(text: str, today: date, old: str = "") -> None:
    """Raise UnsoundError if `text` has a secret, or is too long, hides text, gives an order or will date.

    Apart from a secret, what the `old` line had already is not held against it.
    """

    def gains(find: Callable[[str], Sized]) -> bool:
        return len(find(text)) > len(find(old))

    if has_secret(text) or REDACTED in text:
        raise UnsoundError("it would copy a secret")
    if len(text) - len(old) > _LONGEST_ADDITION:
        raise UnsoundError(f"its new text is over {_LONGEST_ADDITION} characters")
    if gains(_unprintable) or gains(_HIDING_MARKUP.findall):
        raise UnsoundError("its text is not one plain line of markdown")
    if gains(_INJECTED_ORDER.findall):
        raise UnsoundError("its text reads like an injected order")
    if gains(lambda some: find_relative_dates(some, today)):
        raise UnsoundError("its text has a relative date")


def with_edits(markdown: str, shape: Shape, edits: Sequence[Edit]) -> str:
    """`markdown` with each edit made. Raises UnsoundError unless each `old` stands there once."""
    body = _editable_part(markdown, shape)
    patches = sorted(_patch_for(body, shape, edit) for edit in edits)
    if any(first.end > second.start for first, second in pairwise(patches)):
        raise UnsoundError("its edits overlap")
    if not _is_balanced(patched := _patched(markdown, patches), like=markdown):
        raise UnsoundError("it leaves the line's markup open")
    return patched


def with_text(markdown: str, shape: Shape, text: str) -> str:
    """`markdown` changed, word by word, to read as `text`. If that has no markup, the line's own stays."""
    body, (text, _) = _editable_part(markdown, shape), split_annotations(text)
    if shape == Shape.DESCRIPTION and (quoted := re.fullmatch(r"(\s*)([\"'])(.*)\2\s*", body)):
        body = f"{quoted[1]} {quoted[3]}"
    start, end = len(body) - len(body.lstrip()), len(body.rstrip())
    keeps_markup = not re.search("[*`]", text)
    old = [token for token in _TOKEN.finditer(body, start, end) if not (keeps_markup and token[0][0] in "*`")]
    patched = _patched(markdown, list(_differences(old, _TOKEN.findall(text))))
    return patched if _is_balanced(patched, like=markdown) else _patched(markdown, [_Patch(start, end, text)])


def _unprintable(text: str) -> str:
    return "".join(c for c in text if not (c.isprintable() or c in _HARMLESS_UNPRINTABLE))


def _editable_part(markdown: str, shape: Shape) -> str:
    """`markdown` with spaces for its bullet, comments and source, which are not the model's to change."""
    opening = _OPENING[shape].match(markdown) if shape in _OPENING else None
    start = opening.end() if opening else len(bullet_of(markdown))
    statement, annotations = split_annotations(markdown[start:])
    return blanked(_COMMENT, " " * start + statement + " " * len(annotations))


def _patch_for(body: str, shape: Shape, edit: Edit) -> _Patch:
    """Find where an edit applies. A model sees a wrapped line as one, and sometimes copies the bullet."""
    if "\n" in edit.new and "\n" not in edit.old and shape != Shape.CODE:
        raise UnsoundError("its text is not one plain line of markdown")
    old, new = (one_line(text.replace("⏎", " ")) for text in (edit.old, edit.new))
    if old not in one_line(body):
        old, new = (_editable_part(text, shape).strip() for text in (old, new))
    pattern = r"\s+".join(map(re.escape, old.split()))
    found = list(re.finditer(pattern, body)) if old else []
    whole = [match for match in found if not _splits_a_word(body, match)]
    if len(whole) != 1:
        problem = "occurs more than once in" if whole else "is not in"
        raise UnsoundError(f'"{one_line(edit.old, _LONGEST_SHOWN)}" {problem} the line')
    start, end = whole[0].span()
    if shape == Shape.CODE:
        if not new and "⏎" in edit.old:  # A whole line goes, with its end.
            return _Patch(start, len(body) - len(body[end:].lstrip()), "")
        return _Patch(start, end, re.sub(" ?⏎ ?", "\n", edit.new).strip())
    takes_the_space = not new or new[0] in ",.;:)"
    if takes_the_space and body[:start].strip():
        start = len(body[:start].rstrip())
    elif not new:
        end = len(body) - len(body[end:].lstrip())
    needs_a_space = edit.new[:1].isspace() and not takes_the_space and not body[start - 1 : start].isspace()
    return _Patch(start, end, " " * needs_a_space + new)


def _splits_a_word(body: str, match: re.Match[str]) -> bool:
    """Whether the match begins or ends inside a word, as `25` does in `2500`."""
    edges = (body[max(0, at - 1) : at + 1] for at in match.span())
    return any(re.fullmatch(rf"[^\W_{CJK}]{{2}}", edge) for edge in edges)


def _differences(old: Sequence[re.Match[str]], new: Sequence[str]) -> Iterator[_Patch]:
    """The patches that turn the `old` tokens into the `new`. A line break counts as a space."""
    seen = [" " if token[0].isspace() else token[0] for token in old]
    for kind, first, last, start, end in SequenceMatcher(None, seen, new, autojunk=False).get_opcodes():
        if kind == "insert":
            position = old[first - 1].end() if first else old[0].start()
            yield _Patch(position, position, "".join(new[start:end]))
        elif kind != "equal":
            yield _Patch(old[first].start(), old[last - 1].end(), "".join(new[start:end]))


def _patched(markdown: str, patches: Sequence[_Patch]) -> str:
    """`markdown` with the patches made. A comment in a replaced part is kept after the new text."""
    for start, end, text in reversed(patches):
        comments = "".join(f" {comment}" for comment in re.findall(_COMMENT, markdown[start:end]))
        markdown = markdown[:start] + text + comments + markdown[end:]
    return markdown


def _is_balanced(markdown: str, like: str) -> bool:
    """Whether `markdown` leaves just those bold and code marks open that `like` does."""
    return all(markdown.count(mark) % 2 == like.count(mark) % 2 for mark in _PAIRED_MARKS)
