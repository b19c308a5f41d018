"""Entry ids. They are stored, so this recipe must never change. docs/reference/formats.md describes it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from memgit.lazy import regex

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"

# `\w` leaves out combining marks, which are the vowels of Indic scripts and Thai.
_LETTERS = r"(?:[^\W_]+|[\u0300-\u036f\u0900-\u0eff])++"
_TOKEN = regex(rf"(?:(?<![\w-])-(?=\d))?{_LETTERS}(?:[._\-/:']{_LETTERS})*|~~|!=|[<>=+#%$€£¥≤≥≠→←?✅❌⏳☐]")
_MARKUP = regex(r"[*`]|\\(?=[^\w\s])")
_BOX = regex(r"\[([ xX])\](?:\s|$)")
_SAME_SIGNS = str.maketrans({"’": "'", "✓": "✅", "✔": "✅", "☑": "✅", "✗": "❌", "✘": "❌"})
_DATE_OR_TIME = regex(r"\d{4}[-/_.]\d\d?[-/_.]\d\d?\S*|\d\d?:\d\d\S*")
_PRONOUNS = frozenset("it its they their them he his she her this these that those".split())
_GENERAL_WORDS = frozenset(
    """memory memories memory.md long-term long term longterm curated notes note facts general misc other
    daily log session summary overview details config configuration settings setup
    memoria memória notas 记 忆 长 期""".split()
)


class _CjkSpacing(dict[int, str]):
    """A table for `str.translate` that puts spaces around each CJK character. It fills as it is used."""

    def __missing__(self, code: int) -> str:
        self[code] = f" {chr(code)} " if is_cjk(chr(code)) else chr(code)
        return self[code]


_SPACING_AND_SIGNS = _CjkSpacing(_SAME_SIGNS)


@lru_cache(maxsize=1 << 15)  # Most entries are in many versions of their file.
def entry_id(text: str, subject: tuple[str, ...] = ()) -> str:
    """Return the id of an entry with this text. One that does not stand alone also gives its `subject`."""
    import hashlib  # Loading OpenSSL would slow a warm recall, which makes no id.

    recipe = "\n".join([*map(normalise, subject), normalise(text)])
    return "m" + hashlib.sha256(recipe.encode()).hexdigest()[:12]


@lru_cache(maxsize=1 << 16)
def normalise(text: str) -> str:
    """Return the words and meaningful signs of `text`, without case, markup, wrapping or punctuation."""
    if box := _BOX.match(text):
        text = ("☐ " if box[1] == " " else "✅ ") + text[box.end() :]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_SPACING_AND_SIGNS)
    chunks = _without_markup(text.casefold()).split()
    return " ".join(filter(None, [chunk if chunk.isalnum() else _tokens(chunk) for chunk in chunks]))


@lru_cache(maxsize=1 << 15)
def stands_alone(text: str) -> bool:
    """Return whether `text` says what it is about. `Status: live` and `It needs a restart` do not."""
    words = normalise(text).split()
    if word_count(words[:8]) < 4 or words[0] in _PRONOUNS:
        return False
    if ":" not in text and "：" not in text:
        return True
    label, colon, value = _without_markup(text).replace("：", ": ").partition(": ")
    return not (
        colon and word_count(normalise(label).split()) <= 4 and word_count(normalise(value).split()) < 5
    )


@lru_cache(maxsize=1 << 12)
def names_a_subject(heading: str) -> bool:
    """Return whether a heading names something, as `Memory`, `Notes` or a date does not."""
    if re.match(r"\W*memory\.md\b", heading, re.IGNORECASE):
        return False
    words = normalise(heading).split()
    return any(w not in _GENERAL_WORDS and w[0].isalnum() and not _DATE_OR_TIME.fullmatch(w) for w in words)


def word_count(words: Sequence[str]) -> float:
    """Return the number of words, counting a Chinese, Japanese or Korean character as half of one."""
    return len(words) - sum(is_cjk(word[0]) for word in words if not word.isascii()) / 2


def is_cjk(character: str) -> bool:
    """Return whether it is Kana, Han or Hangul. A pattern for them takes 5 ms to compile at each start."""
    return (
        "\u3040" <= character <= "\u30ff"
        or "\u3400" <= character <= "\u9fff"
        or "\uac00" <= character <= "\ud7af"
    )


def _without_markup(text: str) -> str:
    return _MARKUP.sub("", text) if "\\" in text else text.replace("*", "").replace("`", "")


@lru_cache(maxsize=1 << 15)
def _tokens(chunk: str) -> str:
    return " ".join(_TOKEN.findall(chunk))
