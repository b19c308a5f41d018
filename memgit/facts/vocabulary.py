"""The wording by which entries are compared."""

import re

from memgit.facts.terms import stem


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE | re.VERBOSE)


SYNONYMS = {
    stem(word): stem(group.split()[0])
    for group in (
        "default primary main",
        "fallback secondary",
        "database db",
        "production prod",
        "host hostname",
        "repository repo",
    )
    for word in group.split()[1:]
}

GENERAL_SUBJECTS = _stems(
    """memory note fact general misc other config configuration setting setup detail overview summary key
    important critical update change decision made lesson learned learning rule work done completed today session
    log daily morning afternoon evening night info information quick reference long term md status task todo
    convention guideline preference context recent new"""
)
"""Words of a heading that do not say what its entries are about."""

ONE_VALUE = _stems(
    """port host ip address url endpoint domain version model owner lead manager maintainer timezone zone region
    status state branch path directory folder provider plan tier limit timeout size budget price cost rate quota
    deadline schedule time frequency interval retention editor shell database engine runtime framework manager
    server city location employer role title default fallback threshold count puerto porta modelo versao estado"""
)
"""Labels that have one value at a time."""

NEEDS_A_SUBJECT = _stems(
    """status state port host ip address url version owner path name title role type id size time date count
    location cost price priority score total email phone user value default directory folder schedule"""
)
"""Labels that mean nothing without a subject."""

MANY_VALUES = _stems(
    """note fix bug issue problem error cause solution result outcome action step next why reason how apply example
    eg file link source ref reference see also tip warning caution lesson rule decision idea goal question answer q
    todo task item option pro con risk impact change added fixed update evidence context summary description detail
    purpose use usage test commit topic finding insight symptom user assistant system allergy like dislike hobby
    interest skill friend child pet tag feature tool command output input before after problema causa"""
)
"""Labels under which a new line adds to the old ones."""

NEGATIONS = frozenset("no not never none without cannot nor nunca não sin sem 不 没 别".split())

TENTATIVE = _pattern(
    r"""[?？]|^(?-i:user|assistant|system):|^(?:if|whether|try|idea|option|proposal|example|plan(?=:))\b
    |\b(?:might|maybe|perhaps|possibly|probably|could|would|will|won't|shall|consider\w*|thinking|tbd|hypothetical\w*
        |(?:plan(?:s|ned|ning)?|going|want(?:s|ed)?|needs?|hop(?:es?|ing)|intends?|about|tried|failed|asked|yet)\ to
        |should\ (?:we|i|switch|move|change)|(?:we|i)\ should|let's|may\ (?:be|switch|move|change)
        |next\ (?:week|month|quarter|year|sprint)|tomorrow|temporar\w+|for\ (?:today|this\ (?:run|session|test))
        |(?:this|next)\ week\ only|just\ (?:this|for)|propos(?:ed|es)|suggest(?:ed|s)|evaluating|reverted|rolled\ back
        |quiz[aá]s?|tal\ ?vez)\b|'ll\b|可能|考虑|计划|也许"""
)

ASIDE = _pattern(
    r"""^\W*(?:(?:open|future|possible|proposed|other)\ )?
        (?:ideas?|options?(?:\ \w)?|proposals?|questions?|examples?|alternatives?|brainstorm\w*|wishlist|someday
        |templates?|drafts?|history|changelog|archived?|deprecated|previous(?:ly)?|plans?|planned|before)\W*(?:$|[:(])"""
)
"""Headings under which nothing is claimed to be so now."""

HISTORY = _pattern(
    r"""^\W*(?:(?:on|in)\ )?(?:\d{4}-\d\d|[a-z]{3,9}\ \d\d?\b[:,])
    |\b(?:was|were|had|used\ to|previously|formerly|originally|until|no\ longer|deprecated|superseded|retired)\b"""
)

STAMP = _pattern(
    r"""\([^)]*\d[^)]*\)|\d{4}-\d\d-\d\d|~?\d\d?:\d\d(?:\ ?[ap]m)?(?:\ (?-i:[A-Z]{2,4})\b)?|^\W*\d+[.)]\ """
)
"""The date, time or number that a heading carries beside its subject."""

READING = _pattern(
    r"""\d\ ?%|\b(?:left|remaining|so\ far|today|uptime|usage|used|free|unread|heartbeat|health\ ?check|balance)\b"""
)
"""A measurement, which is one of a series."""
