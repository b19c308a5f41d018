"""Reading the words around a date or a reference: its clause, its tense, and what is only an aside."""

import re

from memgit.patterns import regex

_ASIDE = r"(?s)~~.{1,2000}?~~|<!--.{0,2000}?-->"
_CLAUSE_END = r"(?<!\be\.g)(?<!\bi\.e)[.!?;][*_)]*(?:\s|$)|[。！？；]|\n\s*\n"
_REACH = 300
_PAST = regex(r"""(?ix)
    \b(?: was | were | had | did | went | came | got | made | took | gave | said | told | met | sent | wrote
        | broke | began | bought | sold | paid | left | lost | won | found | built | ran | saw | spoke | chose
        | fell | became | brought | flew | held | kept | spent | caught | quit | agreed
        | fue | fueron | hubo | hizo | tuvo | foi | foram | fez | teve | \w{3,}(?:ó|aron|ieron|ou) )\b
    | \b(?<!\bis\ )(?<!\bare\ )(?<!\bbe\ )(?<!\bget\ )(?<!\bgets\ )(?<!\bnot\ )(?<!\bthe\ )(?<!\ba\ )(?<!-)
      (?!scheduled|planned|expected|booked|unfinished|hundred)[a-z]{2,}(?<!e)ed\b
    | 了 | ました | でした""")


def blanked(pattern: str, text: str) -> str:
    """`text` with spaces in place of each match, so that offsets and lines stay."""
    return re.sub(pattern, lambda match: re.sub(r"[^\n]", " ", match[0]), text)


def without_asides(text: str) -> str:
    """`text` with struck-through words and comments blanked: their writer no longer asserts them."""
    return blanked(_ASIDE, text) if "~~" in text or "<!--" in text else text


def clause_around(text: str, start: int, end: int) -> tuple[str, str]:
    """The words before and after a span, as far as its sentence or a semicolon."""
    before = re.split(_CLAUSE_END.replace("|$", ""), text[max(0, start - _REACH) : start])[-1]
    after = re.split(_CLAUSE_END, text[end : end + _REACH], maxsplit=1)[0]
    return re.sub(r"\s+", " ", before), re.sub(r"\s+", " ", after)


def is_past_tense(clause: str) -> bool:
    """Whether `clause` tells of something that happened."""
    return bool(_PAST.search(clause))
