"""The wording by which entries are compared."""

import re

from memgit.language.terms import stem
from memgit.patterns import regex


def stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def pattern(source: str) -> re.Pattern[str]:
    return regex(source, re.IGNORECASE | re.VERBOSE)


_SYNONYMS = """default primary main|fallback secondary|database db|production prod|host hostname
    |model llm|repository repo|folder directory dir|url link"""
SYNONYMS = {stem(word): stem(group.split()[0]) for group in _SYNONYMS.split("|") for word in group.split()}

GENERAL_WORD = pattern(
    r"""\b(?:memory|note|fact|general|misc|other|config|configuration|setting|setup|detail|overview|summary|key
    |important|critical|updated?|changed?|decision|made|lesson|learned|learning|rule|work|done|completed|today
    |session|log|daily|morning|afternoon|evening|night|info|information|quick|reference|long.term|md|status
    |task|todo|convention|guideline|preference|context|recent|new)s?\b"""
)
"""Words of a heading that do not say what its entries are about."""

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

TENTATIVE = pattern(
    r"""[?？]|^(?-i:user|assistant|system):|^(?:if|whether|try|idea|option|proposal|example)\b|'ll\b
    |\b(?:might|maybe|perhaps|possibly|probably|could|would|will|won't|shall|consider\w*|thinking|tbd
        |(?:plan(?:s|ned|ning)?|going|want(?:s|ed)?|needs?|hop(?:es?|ing)|intends?|about|tried|failed|yet)\ to
        |(?:we|i)\ should|should\ (?:we|i|be\ \w+ed)|let's|may\ (?:be|switch|move|change)|tomorrow
        |next\ (?:week|month|quarter|year|sprint)|temporar\w+|for\ (?:today|this\ (?:run|session|test))
        |this\ (?:week|time)|just\ (?:this|for)|propos(?:ed|es)|suggest(?:ed|s)|evaluating|reverted
        |floated|wondering|debating|mulling|talk(?:ed)?\ (?:of|about\ \w+ing)|decided\ against
        |rolled\ back|switched\ back\ after|quiz[aá]s?|tal\ ?vez)\b
    |可能|考虑|计划|也许"""
)

ASIDE = pattern(
    r"""^\W*(?:(?:open|future|possible|proposed|other)\ )?
    (?:ideas?|options?(?:\ \w)?|proposals?|questions?|examples?|alternatives?|brainstorm\w*|wishlist|someday
        |templates?|drafts?|history|changelog|archived?|deprecated|previous(?:ly)?|plans?|planned|before
        |problem|experiments?|conversation\ summary)\W*(?:$|[:(])
    |^Session:\ \d{4}-\d\d-\d\d\ \d\d:"""
)
"""Headings under which nothing is claimed to be so now. The last is OpenClaw's for a pasted chat."""

HISTORY = pattern(
    r"""^\W*(?:(?:on|in)\ )?(?:\d{4}-\d\d|[a-z]{3,9}\ \d\d?\b[:,])
    |\b(?:was|were|had|used\ to|previously|formerly|originally|until|no\ longer|deprecated|superseded
        |retired)\b"""
)

STAMP = pattern(
    r"\([^)]*\d[^)]*\)|\d{4}-\d\d-\d\d|~?\d\d?:\d\d(?:\ ?[ap]m)?(?:\ (?-i:[A-Z]{2,4})\b)?|^\W*\d+[.)]\s"
)
"""The date, time or number that a heading carries beside its subject."""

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
