"""The patterns that recognise a credential, by its own shape or by a label such as `Password:`.

Recall passes whole files through here. So plain string searches find the few places worth a look,
and each pattern, compiled on first use and bounded in length, is tried only there.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from memgit import lexicon
from memgit.lazy import regex

_VENDORS = {
    "GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "GitLab token": r"glpat-[\w-]{20,}",
    "AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "Google credential": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{30,}|1//0[\w-]{40,}",
    "Slack token": r"xox[abeprs]-[\w-]{20,}|xapp-\d-[\w-]{20,}",
    "Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "Telegram bot token": r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
    "Discord bot token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    "JSON web token": r"eyJ[\w-]{10,}+\.eyJ[\w-]{10,}+\.[\w-]{10,}",
    "webhook": r"(?<=hooks\.slack\.com/services/)[\w/]{30,}|(?<=/api/webhooks/)\d{15,}/[\w-]{40,}",
    "package registry token": r"npm_[A-Za-z0-9]{36}|pypi-AgE[\w-]{40,}|dckr_pat_[\w-]{20,}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "API key": r"SG\.[\w-]{20,}+\.[\w-]{20,}|(?:sk|xai|pplx|tvly|tskey|nvapi)-[\w-]{20,}"
    r"|(?:sk|hf|gsk|r8|ntn|secret|lin_api|dop_v1|shpat|sbp|apify_api)_[A-Za-z0-9]{28,}",
}
_VENDOR_TOKEN = "(?a)(?<![A-Za-z0-9])(?:" + "|".join(f"({shape})" for shape in _VENDORS.values()) + ")"

_SHORTEST_TOKEN = b"x" * 20
_TOKEN_BYTES = bytes(ord("x" if chr(byte).isalnum() or chr(byte) in "_-.:/" else " ") for byte in range(256))

_PLACEHOLDER = regex(r"""(?ix)
    ^(?:[<{\[(]|%\w+%$|\$[{(]|\$[a-z_]+$|(?-i:\$[A-Z][A-Z0-9_]*$)) | \.\.\.|…|\*\*\*|•••|xxxx|^x+$
  | (?<![a-z])(?:your|example|placeholder|redacted|dummy|sample|fake)|change[-_]?me|[-_]here$
  | ^(?:my|the|user|db)?[-_]?(?:pass(?:word|wd)?|pwd?|secret|token|string|none|null|true|false)$
  | ^(?:emulated?|emulator|mock|stub|test|local|dev)(?:[-_][a-z]+){0,2}[-_](?:secret|token|key)$
""")
# Things that stand where a value would, but only say where it is or what it is like.
_NAME = regex(r"""(?x)
    ^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+(?:=|$)            # an environment variable
  | ^(?:~|\.{0,2})/ | ^[A-Za-z]:\\ | :// | ^--?[a-z] # a path, an address or a flag
  | ^[a-z_.-]+(?:/[a-z0-9_.-]+)+/?$
  | \.(?:json|ya?ml|toml|env|txt|md|sh|py|js|ts|pem|key|conf|ini|kdbx|gpg|com|org|net|io)$
  | ^[A-Za-z_]+(?:\.[A-Za-z_]\w*)*[(\[] | ^[A-Za-z_]+(?:\.[A-Za-z_]+)+$   # code
  | ^\d{4}-\d\d-\d\d | ^v?\d+(?:[./:-]\d+)+\+?$      # a date, a version or a range
  | (?i: ^(?:1password|argon2|pbkdf2|sha-?\d|aes-?\d|base64|oauth2|ed25519|rsa-?\d|utf-?8|[2m]fa\b)
       | ^\d+\+?-?(?:char|digit|bit|byte|day|word|min|hour|month)
       | -(?:protected|based|encoded|encrypted|hashed|only|less)$ )
""")

# The parts of a labelled credential.
_VALUE = r"""(?: (?P<quote>[`"'“‘「]) (?P<quoted>[^\n`"'”’」]{4,200}) [`"'”’」]
             | (?P<bare>[!#-&(-_a-{}~À-ɏ]{4,200}+) )"""
_GAP = r"[ \t]{0,8}+ (?:\r?\n[ \t]{0,8}+)?"
_IS = r"""(?: (?:(?:is|was|has\ been|got)\ )?(?:set|changed|reset|updated|rotated)\ to
          | is|was|are|remains|becomes|es|era|é|será|ist|lautet|est )
          (?:\ (?:now|still|currently|just|always|ahora|agora))?"""
_SIGN = r"::|:=|=>|->|[:：=|→—–]|-\ |(?:[已改设置更新换]{0,3}[是为為成]|[はが는])[:：]?"
_HANDLED = r"""(?:\ (?:now|was|is))?\ (?:stored|saved|fixed|added|set|updated|rotated|changed|reset|created
          |generated|configured|obtained|received|renewed|replaced|used|value)"""
_WHOSE = r"(?:for|of|to|on|at|de|del|do|da|para|für)\ [^\n:=,;|]{1,50}?"
# What stands between a label and its value: "** for the router is ", "\": ", " (admin) = ", "是", " ".
_LINK = rf"""
    (?:{_HANDLED})? [*_`"']{{0,3}} (?:\ ?[(（][^\n()（）]{{1,40}}[)）])?
    (?: (?: \ {_WHOSE} )?? [*_`"']{{0,3}}
        (?: [ \t]{{0,8}}+ (?:{_SIGN}) (?:\*\*|__)? [ \t]{{0,8}}+ | {_GAP} \b{_IS}\b :? {_GAP} )
      | (?P<space>\ |(?<![ -~])) )
    (?:\*\*)?"""
# A label that ends its line, and a value alone on the next: nested, quoted, fenced or a paragraph.
_BELOW = rf"""
    [*_`"']{{0,3}} (?:\ ?[(（][^\n()（）]{{1,40}}[)）])? (?:\ {_WHOSE})??
    [*_]{{0,3}} \ ?(?:::|[:：=])? [*_]{{0,3}} (?:\ [|>]-?)?
    (?: [ \t]{{0,8}}+ \r?\n [ \t>]{{0,16}}+ (?:(?:```|~~~)\w{{0,12}})? ){{1,3}}
    (?:[-*+:]\ )? (?:\*\*)? {_VALUE} (?=[*\ \t]{{0,8}}+ (?:[(（<\#][^\n]{{0,200}})? \r?(?:\n|\Z))"""
# A user's name, and what parts it from the password: "admin / ", "`ines`:".
_NAME_AND = r"""[*_]{0,2} [`"']? [\w.@+-]{1,64}+ [`"']? [*_]{0,2} (?:\ ?[/／]\ ?|:) (?:\*\*)?"""
_NOT_SECRET_KEYS = regex(r"""(?ix)
    (?: public|pub|publishable|primary|foreign|cache|sort|partition|idempotency|host|object|project
      | s3|issue|site|gpg|pgp|page|next|sync|doc|file|folder|node|wiki|sheet|cursor|design
      | cite|citation|bibtex|bib|json|dict|map|lookup|row|unique|dedupe?|translation|i18n )
    [ _-]? $""")
_IDENTIFIER = regex(r"(?i)[0-9a-f-]{32,36}")
_SPEAKS_OF_IDENTIFIERS = regex(r"(?i)\b[gu]uids?\b")
_GRANTS_ACCESS = regex(r"(?i)api|auth|access|secret|token|licen[cs]e|private|admin|credential")
_RUN_TOGETHER = regex(r"(?i)(?!\w*(?:manager|vault|keychain))[a-z]{16,}[*`]*[ \t]*(?:\r?\n|\Z)")
_URL_LOGIN = r"://(?P<user>[^\s:/@]{0,80}):(?P<bare>[^\s/]{3,200})@(?P<host>\[[\w:]{0,45}|\w[\w.-]{0,80})"
_THIS_MACHINE = regex(r"(?i)localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1|host\.\w+\.internal|db|database")
_NEARBY = 60
_SHORTEST_SUFFIX = 6
_PEM = r"""private\ key(?:\ block)?----- (?:\s|\\n){0,20}+ (?:[\w-]{1,20}:\ .{1,80}\s{1,20}){0,3}
    (?P<bare> [a-z0-9+/=]{16,}+
        (?: (?:[\s>]|\\[rn]){1,20}+ (?:[a-z0-9+/=]{16,}+ | [a-z0-9+/=]++(?=\s*+-----|\\n)) )*+ )"""


class Secret(NamedTuple):
    """Where a credential stands in a text. It does not hold the value."""

    start: int
    end: int
    kind: str


class _Form(NamedTuple):
    """One way to write a credential: `pattern` matches from a cue on, and `accepts` judges the match."""

    kind: str
    cues: Iterable[str]
    pattern: str
    accepts: Callable[[re.Match[str]], bool]
    needs: Iterable[str] = ()
    """If its cues are everyday words, one of these must be in the text too."""


def vendor_tokens(text: str) -> Iterator[Secret]:
    """Yield each token that has the shape of a known vendor's."""
    # One byte a character, so that a plain search finds the words long enough to be tokens.
    outline = text.encode("ascii", "replace").translate(_TOKEN_BYTES) + b" "
    start = outline.find(_SHORTEST_TOKEN)
    while start >= 0:
        end = outline.find(b" ", start)
        for match in re.compile(_VENDOR_TOKEN).finditer(text, start, end):
            if match.lastindex and _is_random(match[0]) and not _is_placeholder(match[0]):
                yield Secret(*match.span(), list(_VENDORS)[match.lastindex - 1])
        start = outline.find(_SHORTEST_TOKEN, end)


def is_dummy_password(value: str) -> bool:
    """Whether `value` is what a tutorial would write, such as `testpass123`. Outside code it may be real."""
    words = lexicon.DUMMY_PASSWORDS.choice
    return bool(re.fullmatch(rf"(?i)(?:{words}[-_]?){{1,3}}(?:1|123|1234|12345|123456|456)?!?", value))


def is_generated_password(value: str) -> bool:
    """Whether `value` is a password by its looks, with no label beside it."""
    has_both_cases = value not in (value.lower(), value.upper())
    return has_both_cases and _is_random(value) and not _names_something(value)


def labelled_values(text: str) -> Iterator[Secret]:
    """Yield each credential that a label announces, as in `Password: ...`."""
    lowered = text.replace("İ", "i").lower()  # The one letter that grows in lower case.
    for cue, forms in _forms_by_cue().items():
        if cue in lowered:
            for form in forms:
                if not form.needs or any(word in lowered for word in form.needs):
                    yield from _written_as(form, cue, text, lowered)


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value))


def _is_password(value: str) -> bool:
    """Whether `value`, found after a word like "password", is one rather than the rest of a sentence."""
    if len(value) < 6 or " " in value or _names_something(value):
        return False
    mixed = re.search(r"\d|\w[!@#$%^&*+?]+\w|[@#$%^&]", value)
    passphrase = re.fullmatch(r"[^\W\d]{4,}(?:-[^\W\d]{4,}){2,}|(?:[A-Z][a-z]{2,}-?){3,}!?", value)
    unpronounceable = re.search(r"[^\Waeiouy]{5}|[jqxz].*[jqxz]|q[^u]", value)
    generated = unpronounceable and re.fullmatch(r"[A-Za-z]{12,}", value)
    return bool(mixed or passphrase or generated)


def _is_quoted_password(value: str) -> bool:
    """Whether a value in quotes is a password. There, plain words are one too."""
    plain = re.fullmatch(r"[A-Za-z][a-z]{5,}(?:[A-Z][a-z]+)*!?|[a-z]{3,}(?: [a-z]{3,}){3,}", value)
    describes = re.search(r"(?i)pass|secret|required|optional|hidden|unknown|keychain|vault", value)
    is_public = describes or value in lexicon.STOCK_PASSWORDS
    return _is_password(value) or bool(plain and not is_public and not _names_something(value))


def _is_key(value: str) -> bool:
    """Whether `value`, found after a word like "token", is a machine-made credential."""
    shaped = re.fullmatch(r"(?a)[\w+/=.:~-]{16,}", value)
    public = re.fullmatch(r"0x[0-9a-fA-F]{40}|(?:pk_|AAAA[BC]3Nza|SHA256:).*|(?:[a-z]+:){2}.*", value)
    is_uuid = re.fullmatch(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", value)
    is_citation = re.fullmatch(r"[A-Z]?[a-z]{2,}[-_:]?(?:19|20)\d\d[-_:]?(?:[A-Z]?[a-z]+)?", value)
    is_made = is_uuid or (_is_random(value) and not is_citation)
    return bool(shaped and not public and is_made and not _names_something(value))


def _names_something(value: str) -> bool:
    return _is_placeholder(value) or bool(_NAME.search(value))


def _is_random(value: str) -> bool:
    """Whether `value` switches between letters, digits and capitals as often as random strings do."""
    for word in re.findall(r"[A-Za-z0-9]{8,}", value):
        classes = [(letter.isdigit(), letter.isupper()) for letter in word]
        changes = sum(before != after for before, after in pairwise(classes))
        if len(word) >= 16 and any(map(str.isdigit, word)):
            return True
        if changes >= len(word) * (0.3 if any(map(str.isdigit, word)) else 0.45):
            return True
    return bool(re.search(r"[A-Z0-9]{20}", value))


def _value_span(match: re.Match[str]) -> tuple[int, int]:
    """Return the span of the match's value, without the sentence's punctuation after it."""
    if match.groupdict().get("quoted"):
        return match.span("quoted")
    return match.start("bare"), match.start("bare") + len(match["bare"].removesuffix("**").rstrip(".,;:)]"))


def _value_text(match: re.Match[str]) -> str:
    return match.string[slice(*_value_span(match))]


def _gives_password(match: re.Match[str]) -> bool:
    value = _value_text(match)
    if match["space"] is not None:
        return _gives_lone_password(match)
    if match["quoted"]:
        return _is_quoted_password(value)
    # Letters alone are a password if they end the line and are too many for a word.
    is_a_phrase = _RUN_TOGETHER.match(match.string, match.start("bare")) and not _is_placeholder(value)
    return _is_password(value) or bool(is_a_phrase and not re.search("[a-z][A-Z]", value))


def _gives_lone_password(match: re.Match[str]) -> bool:
    """Whether a value with no "is" or colon before it is a password. It must mix letters and digits."""
    value = _value_text(match)
    return _is_password(value) and not value.isdigit() and any(map(str.isdigit, value))


def _gives_key(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 16) : match.start()]
    if _NOT_SECRET_KEYS.search(before) or _gives_identifier(match):
        return False
    named_secret = match[0].lower().startswith("secret") and match.groupdict().get("space") is None
    return _is_key(_value_text(match)) or (
        named_secret and len(_value_text(match)) >= 10 and _is_password(_value_text(match))
    )


def _gives_identifier(match: re.Match[str]) -> bool:
    """Whether the key is one of data: its line calls it a UUID, and says nothing of access."""
    before = match.string[max(0, match.start() - _NEARBY) : match.start()].rpartition("\n")[2]
    after = match.string[match.end() : match.end() + _NEARBY].partition("\n")[0]
    line = before + match[0] + after
    is_called_one = _IDENTIFIER.fullmatch(_value_text(match)) and _SPEAKS_OF_IDENTIFIERS.search(line)
    return bool(is_called_one and not _GRANTS_ACCESS.search(line))


def _is_real(match: re.Match[str]) -> bool:
    return not _is_placeholder(_value_text(match))


def _gives_url_password(match: re.Match[str]) -> bool:
    """Whether a URL's password is real. The stock login of a service on this machine is not."""
    password, host = _value_text(match), match["host"].rstrip(".")
    is_the_name = password == match["user"] and not _is_password(password)
    is_stock = is_the_name or password in lexicon.STOCK_PASSWORDS
    is_local = _THIS_MACHINE.fullmatch(host) or host in lexicon.STOCK_PASSWORDS
    return _is_real(match) and not (is_stock and is_local)


def _gives_announced_password(match: re.Match[str]) -> bool:
    return (_is_quoted_password if match["quoted"] else _is_password)(_value_text(match))


def _gives_login(match: re.Match[str]) -> bool:
    """Whether the match is a name and a password, unlike `team/billing-v2` or `host:8080`."""
    if re.fullmatch(r"[a-z]+(?:[-_][a-z0-9]+)+|\S*[/@]\S*\.\S*", _value_text(match)):
        return False
    return _gives_lone_password(match) or bool(match["quoted"] and _is_quoted_password(_value_text(match)))


def _gives_announced_login(match: re.Match[str]) -> bool:
    return match["space"] is None and _gives_login(match)


def _gives_password_of_user(match: re.Match[str]) -> bool:
    """Whether the match is a password, with a user's name just before it on its line or the one above."""
    before = match.string[max(0, match.start() - 100) : match.start()]
    label = lexicon.USER_LABELS.choice
    user = rf"""(?<![a-z]){label}[*_]*(?:\ |\ ?(?:::|[:：=は])[*_]*\ ?)\S+\W*(?:and\ )?\Z"""
    gives = _gives_announced_password if match["quoted"] else _gives_password
    return gives(match) and bool(re.search(user, before, re.IGNORECASE))


def _written_as(form: _Form, cue: str, text: str, lowered: str) -> Iterator[Secret]:
    """Yield the credentials that have `form` at an occurrence of `cue`."""
    pattern = _compiled(form.pattern)
    position = lowered.find(cue)
    while position >= 0:
        match = pattern.match(text, position)
        if match and form.accepts(match):
            yield Secret(*_value_span(match), form.kind)
        position = lowered.find(cue, position + 1)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


@cache
def _forms_by_cue() -> dict[str, list[_Form]]:
    forms = defaultdict(list)
    for form in _forms():
        for cue in form.cues:
            forms[cue].append(form)
    return forms


def _forms() -> tuple[_Form, ...]:
    password = rf"(?:{_any_label(lexicon.PASSWORD_LABELS)} | (?<![a-z])(?<![a-z]\ )pass(?=\**[:=]))"
    key = rf"(?:{lexicon.KEY_LABELS.choice} | (?<=:\ )basic)"
    login = rf"(?:{_any_label(lexicon.LOGIN_LABELS)})(?![a-z])"
    passwords, logins = _cues([*lexicon.PASSWORD_LABELS, "pass"]), _cues(lexicon.LOGIN_LABELS)
    keys = _cues([*lexicon.KEY_LABELS, "basic "])
    was_set = rf"""(?:set|chang|updat|rotat)\w{{0,3}}\ (?:[\w'’-]+\ ){{0,4}}{password}
        (?:\ (?:for|of|on)\ [^\n:=,;|]{{1,50}}?)?\ (?:back\ )?to\ (?:\*\*)?{_VALUE}"""
    used_as = rf"use\ {_VALUE}\ (?:as|for)\ (?:\w+\ ){{0,4}}password"
    account = _any_label(lexicon.ACCOUNT_LABELS)
    pair = f"(?:{login}|{account}|{password}|(?<=/)pass) {_LINK} {_NAME_AND} {_VALUE}"
    pin = rf"""(?<![a-z])(?-i:PIN)(?:\ code|\ number|码|コード)? {_LINK}
        [`"']? (?P<bare>\d{{4,8}}) (?![\w-]|\.\d)"""
    return (
        _Form("private key", ["private key"], _PEM, lambda match: True),
        _Form("password in a URL", ["://"], _URL_LOGIN, _gives_url_password),
        _Form("password", ["sshpass"], rf"sshpass\ -p\ ?{_VALUE}", _is_real),
        _Form("password", [" -u ", " --user "], rf"\ --?u(?:ser)?\ [\w.@-]+:{_VALUE}", _gives_login),
        _Form("password", passwords, f"{password} {_LINK} {_VALUE}", _gives_password),
        _Form("password", passwords, f"{password} {_BELOW}", _gives_announced_password),
        _Form("password", ["use "], used_as, _gives_lone_password, ["password"]),
        _Form("password", ["set ", "chang", "updat", "rotat"], was_set, _gives_announced_password, passwords),
        _Form(
            "password",
            ["pass", "p:", "p=", "パス"],
            f"(?:{_any_label(lexicon.SHORT_PASSWORD_LABELS)}) {_LINK} {_VALUE}",
            _gives_password_of_user,
        ),
        _Form("password", logins, rf"""{login} [^\n/]{{0,50}}? [\w`"'*]\ [/／]\ {_VALUE}""", _gives_login),
        _Form("password", [*logins, *passwords, *lexicon.ACCOUNT_LABELS], pair, _gives_announced_login),
        _Form("PIN", ["pin"], pin, lambda match: match["space"] is None),
        _Form("key or token", keys, f"{key} {_LINK} {_VALUE}", _gives_key),
        _Form("key or token", keys, f"{key} {_BELOW}", _gives_key),
    )


def _any_label(words: Iterable[str]) -> str:
    """Return a pattern for any of `words`. A short one must begin a word, or `upward` would hold `pw`."""
    return "|".join(
        "(?<![a-z])" * (word.isascii() and len(word) < _SHORTEST_SUFFIX) + re.escape(word)
        for word in sorted(words, key=len, reverse=True)
    )


def _cues(words: Iterable[str]) -> list[str]:
    """Return those of `words` that no other one begins, since each cue costs a pass over the text."""
    listed = set(words)
    return sorted(word for word in listed if not any(word[:n] in listed for n in range(1, len(word))))
