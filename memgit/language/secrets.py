"""Finding credentials in text, so that memgit never copies one.

Recall passes whole files through here. So plain string searches find the few places worth a look,
and each pattern, compiled on first use and bounded in length, is tried only there.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from memgit.language.secret_values import (
    is_key,
    is_password,
    is_placeholder,
    is_quoted_password,
    vendor_tokens,
)
from memgit.patterns import regex

REDACTED = "[secret]"


@dataclass(frozen=True, order=True)
class Secret:
    """Where a credential stands in a text. It does not hold the value."""

    start: int
    end: int
    kind: str


def find_secrets(text: str) -> list[Secret]:
    """The credentials in `text`, in order and without overlaps."""
    secrets: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda found: found.start):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
        elif secret.end > secrets[-1].end:
            secrets[-1] = Secret(secrets[-1].start, secret.end, secrets[-1].kind)
    return secrets


def has_secret(text: str) -> bool:
    return any(_candidates(text))


def redact(text: str) -> str:
    """`text` with each credential replaced by `[secret]`, and as many lines as before."""
    pieces, position = [], 0
    for secret in find_secrets(text):
        line_ends = re.findall(r"\r\n?|\n", text[secret.start : secret.end])
        pieces += [text[position : secret.start], REDACTED, *line_ends]
        position = secret.end
    return "".join([*pieces, text[position:]])


@dataclass(frozen=True)
class _Form:
    """One way to write a credential: `pattern` matches from a cue on, and `accepts` judges the match."""

    kind: str
    cues: tuple[str, ...]
    pattern: str
    accepts: Callable[[re.Match[str]], bool]


_VALUE = r"""(?: (?P<quote>[`"'“‘「]) (?P<quoted>[^\n`"'”’」]{4,200}) [`"'”’」]
             | (?P<bare>[!#-&(-_a-{}~À-ɏ]{4,200}+) )"""
_GAP = r"[ \t]{0,8}+ (?:\r?\n[ \t]{0,8}+)?"
_IS = r"""(?: (?:(?:is|was|has\ been|got)\ )?(?:set|changed|reset|updated|rotated)\ to
          | is|was|are|remains|becomes|es|era|é|será|ist|lautet|est )
          (?:\ (?:now|still|currently|just|always|ahora|agora))?"""
_SIGN = r":=|=>|->|[:：=|→—–]|-\ |(?:[已改设置更新换]{0,3}[是为為成]|は)[:：]?"
_HANDLED = r"""(?:\ (?:now|was|is))?\ (?:stored|saved|fixed|added|set|updated|rotated|changed|reset|created
          |generated|configured|obtained|received|renewed|replaced|used|value)"""
# What stands between a label and its value: "** for the router is ", "\": ", " (admin) = ", "是", " ".
_LINK = rf"""
    (?:{_HANDLED})? [*_`"']{{0,3}} (?:\ ?[(（][^\n()（）]{{1,40}}[)）])?
    (?: (?: \ (?:for|of|to|on|at|de|del|do|da|para|für)\ [^\n:=,;|]{{1,50}}? )?? [*_`"']{{0,3}}
        (?: [ \t]{{0,8}}+ (?:{_SIGN}) (?:\*\*|__)? [ \t]{{0,8}}+ | {_GAP} \b{_IS}\b :? {_GAP} )
      | (?P<space>\ |(?<![ -~])) )
    (?:\*\*)?"""
_NOT_SECRET_KEYS = regex(r"""(?ix)
    (?: public|pub|publishable|primary|foreign|cache|sort|partition|idempotency|host|object|project
      | s3|issue|site|gpg|pgp|page|next|sync|doc|file|folder|node|wiki|sheet|cursor|design )
    [ _-]? $""")
_PASSWORD = r"""pass(?:word|wort|wd|phrase|code|e) | (?<![a-z])(?:pwd?|clave|senha)
    | (?<![a-z])(?<![a-z]\ )pass(?=\**[:=]) | contrase[ñn]a | kennwort
    | 密[码碼] | 口令 | パスワード | 비밀번호는?"""
_KEY = r"""key | token | secret | bearer | (?<=:\ )basic | credentials? | (?:clave|chave)(?:\ api|\ secreta)?
    | 密钥 | 令牌 | キー | トークン"""
_LOGIN = r"(?:log\ ?in|credentials|creds)\b [^\n/]{0,50}? [\w`]\ /\ "
_PEM = r"""private\ key(?:\ block)?----- (?:\s|\\n){0,20}+ (?:[\w-]{1,20}:\ .{1,80}\s{1,20}){0,3}
    (?P<bare> [a-z0-9+/=]{16,}+
        (?: (?:[\s>]|\\[rn]){1,20}+ (?:[a-z0-9+/=]{16,}+ | [a-z0-9+/=]++(?=\s*+-----|\\n)) )*+ )"""


def _value(match: re.Match[str]) -> tuple[int, int]:
    """The span of the value, without the sentence's punctuation after it."""
    if match.groupdict().get("quoted"):
        return match.span("quoted")
    return match.start("bare"), match.start("bare") + len(match["bare"].removesuffix("**").rstrip(".,;:)"))


def _text(match: re.Match[str]) -> str:
    return match.string[slice(*_value(match))]


def _gives_password(match: re.Match[str]) -> bool:
    value = _text(match)
    if match["space"] is not None:
        return _gives_lone_password(match)
    return is_quoted_password(value) if match["quoted"] else is_password(value)


def _gives_lone_password(match: re.Match[str]) -> bool:
    """With no "is" or colon to announce it, a password must mix letters and digits."""
    value = _text(match)
    return is_password(value) and not value.isdigit() and any(map(str.isdigit, value))


def _gives_key(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 16) : match.start()]
    if _NOT_SECRET_KEYS.search(before):
        return False
    named_secret = match[0].lower().startswith("secret") and match["space"] is None
    return is_key(_text(match)) or (named_secret and len(_text(match)) >= 10 and is_password(_text(match)))


def _is_real(match: re.Match[str]) -> bool:
    return not is_placeholder(_text(match))


_FORMS = (
    _Form("private key", ("private key",), _PEM, lambda match: True),
    _Form("password in a URL", ("://",), r"://[^\s:/@]{0,80}:(?P<bare>[^\s/]{3,200})@[\w\[]", _is_real),
    _Form("password", ("sshpass",), rf"sshpass\ -p\ ?{_VALUE}", _is_real),
    _Form(
        "password",
        ("pass", "pw", "contrase", "clave", "senha", "kennwort", "密", "口令", "パスワード", "비밀번호"),
        f"(?:{_PASSWORD}) {_LINK} {_VALUE}",
        _gives_password,
    ),
    _Form(
        "password", ("use ",), rf"use\ {_VALUE}\ (?:as|for)\ (?:\w+\ ){{0,4}}password", _gives_lone_password
    ),
    _Form(
        "password",
        ("set ", "chang", "updat", "rotat"),
        rf"""(?:set|chang|updat|rotat)\w{{0,3}}\ (?:[\w'’-]+\ ){{0,4}}(?:{_PASSWORD})
            (?:\ (?:for|of|on)\ [^\n:=,;|]{{1,50}}?)?\ (?:back\ )?to\ (?:\*\*)?{_VALUE}""",
        lambda match: (is_quoted_password if match["quoted"] else is_password)(_text(match)),
    ),
    _Form("password", ("login", "log in", "cred"), rf"{_LOGIN} {_VALUE}", _gives_lone_password),
    _Form(
        "PIN",
        ("pin",),
        rf"(?<![a-z])(?-i:PIN)(?:\ code|\ number|码)? {_LINK} [`\"']? (?P<bare>\d{{4,8}}) (?![\w-]|\.\d)",
        lambda match: match["space"] is None,
    ),
    _Form(
        "key or token",
        (
            "key",
            "token",
            "secret",
            "bearer",
            "basic ",
            "credential",
            "clave",
            "chave",
            "密",
            "令牌",
            "キー",
            "トークン",
        ),
        f"(?:{_KEY}) {_LINK} {_VALUE}",
        _gives_key,
    ),
)


def _candidates(text: str) -> Iterator[Secret]:
    for start, end, kind in vendor_tokens(text):
        yield Secret(start, end, kind)
    lowered = text.replace("İ", "i").lower()  # The one letter that grows in lower case.
    for form in _FORMS:
        for cue in form.cues:
            if cue in lowered:
                yield from _written_as(form, cue, text, lowered)


def _written_as(form: _Form, cue: str, text: str, lowered: str) -> Iterator[Secret]:
    pattern = re.compile(form.pattern, re.IGNORECASE | re.VERBOSE)
    position = lowered.find(cue)
    while position >= 0:
        match = pattern.match(text, position)
        if match and form.accepts(match):
            yield Secret(*_value(match), form.kind)
        position = lowered.find(cue, position + 1)
