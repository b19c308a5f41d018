"""Passwords in a list of logins, whose label stands once above all its items."""

import re
from collections.abc import Iterator

from memgit.language import lexicon
from memgit.language.secret_values import is_generated_password
from memgit.patterns import regex

_LABEL_END = regex(r"[:：][*_]{0,2}[ \t]{0,8}\r?\n(?=[ \t]{0,16}[-*+] )")
_ITEMS = regex(r"([ \t]*+)[-*+] .*+(?:\n\1[ \t]*+[-*+] .*+){0,20}")
_PAIR = regex(r"""(?x) (?<![^\s`(]) [\w.@+-]{1,64}+ (?<!\.com|\.org|\.net) (?<!\.io) `?\ ?/\ ?`?
    ([^\s/`,;()]{8,64}+) (?!/)""")
_LONGEST_LABEL = 60
_LABELS = lexicon.LOGIN_LABELS | lexicon.PASSWORD_LABELS


def listed_passwords(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each."""
    for end in _LABEL_END.finditer(text):
        label = text[max(0, end.start() - _LONGEST_LABEL) : end.start()].rpartition("\n")[2]
        if _LABELS.occurs_in(re.sub("[-_]", " ", label)) and (items := _ITEMS.match(text, end.end())):
            pairs = _PAIR.finditer(text, *items.span())
            yield from ((*pair.span(1), "password") for pair in pairs if is_generated_password(pair[1]))
