"""Picking out of a user's message what is meant to outlast the chat. When unsure, it keeps nothing."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memgit.language.prose import is_for_a_while, without_bullet
from memgit.language.secrets import has_secret
from memgit.lazy import regex
from memgit.sources import statement_cues as cues

_LONGEST_STATEMENT = 300
_LONGEST_TYPED = 3000

_NOT_PROSE = regex(
    r"(?ms:(```|~~~|\"\"\").*?(?:\1|\Z))"
    r"|(?m:^(?:[ ]*>|[ ]{4}(?![ ]*[-*] )|\t|[$|#] |(?i:user|assistant|system|human): ).*)"
)
_QUOTATION = regex(r'"[^"]*"|“[^”]*”|「[^」]*」|«[^»]*»|`[^`\n]*`|(?<!\w)\'[^\'\n]*\'(?!\w)')
_WRAPPED_LINE = regex(r"(?m)^(.{60,}[\w,])\n(?=[a-z])")
_ABBREVIATION = regex(r"(?m)\b(?:e\.g|i\.e|vs|Dr|Mrs?|Ms)\.|\b(?:[ap]\.m|etc)\.(?= [a-z])|^ *\d+\.")
_SENTENCE_END = regex(r"[.!?]+(?=\s)|[。！？]+|\n")
_CLAUSE_START = regex(
    r"(?P<firm>[;；—]| [-–]+ |,(?= (?:and|but|also|please|by the way|btw)\b))\s*|[,，]\s*| (?=and |but )"
)
_UNREADABLE = regex("[\x00-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffd]|<!--")
_UNSPACED = regex("[\u3040-\u30ff\u4e00-\u9fff]")


def statements_in(message: str) -> list[str]:
    """Return the standing instructions, preferences, corrections and decisions in what a user typed."""
    prose = _own_prose(message)
    # The rules in a task's specification bind that task alone.
    marked_only = len(prose) > _LONGEST_TYPED or bool(cues.SPECIFICATION.match(prose))
    if len(prose) > _LONGEST_TYPED:
        prose = _outer_lines(prose)
    found: list[str] = []
    previous = None
    for sentence, listed in _sentences(prose):
        if previous and cues.TAKEN_BACK.match(_without_lead_in(cues.ENGLISH.filler, sentence)):
            found.pop()
        previous = _statement(sentence, listed, marked_only)
        if previous:
            found.append(previous)
    return list(dict.fromkeys(found))


def _own_prose(message: str) -> str:
    """Return `message` without code, quoted lines, or what the user says is pasted."""
    text = _NOT_PROSE.sub("", message.replace("\r\n", "\n").replace("’", "'").replace("\u00a0", " ")).strip()
    paste = cues.PASTE.search(text, 0, _LONGEST_TYPED) if ":" in text or "\n" in text else None
    if paste and not _is_marker(text[: paste.end()].strip().rpartition("\n")[2]):
        return text[: max((end.end() for end in _SENTENCE_END.finditer(text, 0, paste.start())), default=0)]
    return text


def _outer_lines(prose: str) -> str:
    """Return the first and last lines, since people type before and after a long paste."""
    lines = (prose.partition("\n")[0], prose.rpartition("\n")[2])
    return "\n".join(line for line in lines if len(line) <= _LONGEST_TYPED)


def _sentences(prose: str) -> Iterator[tuple[str, bool]]:
    """Yield each sentence, and whether it is listed under a line such as "From now on:"."""
    prose = _WRAPPED_LINE.sub(r"\1 ", prose)
    start, after_marker, in_list = 0, False, False
    for end in _SENTENCE_END.finditer(_mask_quotations(prose) + "\n"):
        written, start = " ".join(prose[start : end.end()].split()), end.end()
        if written:
            sentence = without_bullet(written)
            in_list = sentence != written and (after_marker or in_list)
            yield sentence, after_marker or in_list
            after_marker = _is_marker(sentence)


def _mask_quotations(text: str) -> str:
    """Blank out quotations, abbreviations and list numbers, so that nothing splits inside them."""
    for pattern in (_QUOTATION, _ABBREVIATION):
        text = pattern.sub(lambda found: "_" * len(found[0]), text)
    return text


def _is_marker(line: str) -> bool:
    """Whether `line` is only a marker and a colon, which introduce a list of things to keep."""
    return line.endswith((":", "：")) and any(
        language.marker.fullmatch(_without_lead_in(language.filler, line)) for language in cues.LANGUAGES
    )


@lru_cache(maxsize=1024)  # Codex writes each message twice, and scripts repeat theirs.
def _statement(sentence: str, listed: bool, marked_only: bool) -> str | None:
    """Return the first part of `sentence` that is meant to last, as a sentence of its own."""
    if len(sentence) > 2 * _LONGEST_STATEMENT:
        return None
    for clause, independent in _clauses(cues.AFTERTHOUGHT.sub("", sentence)):
        if clause.endswith(("?", "？")) and not cues.REQUEST.search(clause):
            return None
        for language in cues.LANGUAGES:
            text, marked = _unmarked(clause, language)
            if marked or listed or (independent and not marked_only and language.durable.match(text)):
                lasting = _is_lasting(text if marked else sentence) and _stands_alone(text)
                return _as_sentence(text) if lasting and not has_secret(sentence) else None
    return None


def _clauses(sentence: str) -> Iterator[tuple[str, bool]]:
    """Yield the sentence and each of its tails, with whether that is an independent clause.

    A rule often follows a request in the same sentence.
    """
    yield sentence, True
    for start in _CLAUSE_START.finditer(_mask_quotations(sentence)):
        if cues.HEARSAY.search(sentence, 0, start.start()):
            return
        yield sentence[start.end() :], bool(start["firm"])


def _unmarked(clause: str, language: cues.Cues) -> tuple[str, bool]:
    """Return `clause` without its lead-ins, and whether one of them asked for it to be kept."""
    text, marked = _without_lead_in(language.filler, clause), False
    while marker := language.marker.match(text):
        text, marked = _without_lead_in(language.filler, text[marker.end() :]), True
    if reminder := language.reminder.match(text):
        text = text[reminder.end() :]
        marked = marked or bool(language.habit.search(text))
    if language is cues.ENGLISH and (trailing := cues.TRAILING_MARKER.match(text)):
        text, marked = (trailing[1] or trailing[2]) + text[trailing.end() :], True
    return text, marked


def _without_lead_in(lead_in: re.Pattern[str], text: str) -> str:
    while found := lead_in.match(text):
        text = text[found.end() :]
    return text


def _is_lasting(text: str) -> bool:
    masked = _mask_quotations(text)
    return not (is_for_a_while(masked) or any(language.passing.search(masked) for language in cues.LANGUAGES))


def _stands_alone(text: str) -> bool:
    """Whether `text` is complete, readable and can be understood without the conversation."""
    masked = _mask_quotations(text)
    long_enough = len(text) >= 6 if _UNSPACED.search(text) else len(text.split()) >= 2
    return (
        long_enough
        and len(text) <= _LONGEST_STATEMENT
        and not text.endswith((":", "：", "...", "…"))
        and not any(language.dangling.search(masked) for language in cues.LANGUAGES)
        and not _UNREADABLE.search(text)
    )


def _as_sentence(text: str) -> str:
    """Return `text` with a capital and a full stop. A name such as `pnpm` keeps its case."""
    text = text.rstrip(".!?。！？,; ")
    if _UNSPACED.search(text):
        return text + "。"
    is_name = re.match(r"\S*[^\w\s',]|\w*[A-Z\d_]|\w+ (?:is|runs|uses|lives)\b", text)
    return (text if is_name else text[0].upper() + text[1:]) + "."
