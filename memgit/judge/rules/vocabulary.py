"""The wording by which entries are compared."""

import re

from memgit.language.terms import stem
from memgit.patterns import regex


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def pattern(source: str) -> re.Pattern[str]:
    return regex(source, re.IGNORECASE | re.VERBOSE)


KINDS_OF_SUBJECT = stems("environment env service project app system")
"""`Staging environment` is `Staging`."""

ONE_VALUE = stems(
    """port host hostname ip address url endpoint domain version model owner lead manager maintainer timezone
    zone region status state branch path directory folder provider plan tier limit timeout size budget price
    cost rate quota deadline schedule time day frequency interval retention editor shell database db engine
    runtime framework server city location employer role title default primary fallback threshold count bucket
    channel room vendor supplier carrier contact phone email password language theme currency window
    retries workers replicas threads connections ttl concurrency level os distro licence license release
    puerto porta modelo versao estado 端口 版本 地址 模型 状态 时区 路径"""
)
"""Labels that have one value at a time."""

NEEDS_A_SUBJECT = stems(
    """status state port host ip address url version owner path name title role type id size time date count
    location cost price priority score total email phone user value default directory folder schedule day
    contact channel"""
)
"""Labels that mean nothing without a subject."""

MANY_VALUES = stems(
    """note fix bug issue problem error cause solution result outcome action step next why reason how apply
    example eg file source ref reference see also tip warning caution lesson rule decision idea goal question
    answer q todo task item option pro con risk impact change added fixed update evidence context summary
    description detail purpose use usage test commit topic finding insight symptom user assistant system
    allergy like dislike hobby interest skill friend child pet tag feature tool command output input before
    after problema causa"""
)
"""Labels under which a new line adds to the old ones."""

NEGATIONS = frozenset("no not never none without cannot nor nunca não sin sem 不 没 别".split())

READING = pattern(
    r"""\d\ ?%|\b(?:left|remaining|so\ far|today|uptime|usage|used|free|unread|heartbeat|health\ ?check
    |balance|temperature|weather|weight|queue\ (?:depth|length))\b"""
)
"""A measurement, which is one of a series."""

NEWS = pattern(
    r"""\b(?:now|no\ longer|any\ ?more|instead|these\ days|going\ forward|from\ (?:today|here|next)|as\ of
    |correction|actually|effective|switch(?:ed|over)?|chang(?:ed?|es)|moved?|migrated|updated?|replace[ds]
    |(?:up|down)graded|bumped|raised|lowered|cut|reduced|increased|renamed|rescheduled|swapped|dropped|removed
    |retired|cancell?ed|(?:took|takes|taken|taking|handed)\ over|went\ (?:up|down|from)|used\ to|previously
    |replacing|quit|joined|has\ left|shut\ down|redirected|relocated|out\ of\ date|outdated|corrected
    |ahora|agora|cambi[oó]|mudou)\b|\(was\b|→|->|改|现在"""
)
"""Something is other than it was."""
