"""The regular expressions that tell whether a sentence of a chat is meant to last, in five languages.

English sentences are also known by their form. The other languages mostly need an explicit marker.
"""

import re
from dataclasses import dataclass

from memgit import lexicon
from memgit.lazy import regex


@dataclass(frozen=True)
class Cues:
    """The patterns of one language."""

    filler: re.Pattern[str]
    """Opens a sentence and adds nothing: "Also," or "Oh, and"."""
    marker: re.Pattern[str]
    """Says outright that the rest is to be kept: "Remember that". It is cut off."""
    reminder: re.Pattern[str]
    """Marks an errand as often as a rule: "Remember to". It is cut off, and the rest needs `habit`."""
    habit: re.Pattern[str]
    """Found in a sentence about what happens every time."""
    durable: re.Pattern[str]
    """Starts a sentence that needs no marker."""
    passing: re.Pattern[str]
    """Found in a sentence that is about the moment, or unsure."""
    dangling: re.Pattern[str]
    """Found in a sentence that cannot be understood without the conversation."""


def _any_of(*alternatives: str) -> re.Pattern[str]:
    """Return one pattern for the alternatives, ignoring case. With none, it matches nothing."""
    return regex("|".join(f"(?:{pattern})" for pattern in alternatives) or "(?!)", re.IGNORECASE)


def _choice(listing: str) -> str:
    """Return a group that matches any of the comma-separated patterns in `listing`."""
    return f"(?:{'|'.join(' '.join(pattern.split()) for pattern in listing.split(','))})"


# English: the forms of sentences that last without a marker.

_ALWAYS = r"(?:always|never(?:,? ever)?)"
_DONT = _choice("don't, do not")
_REPOSITORY = lexicon.CHAT_WORKPLACES.choice
_VERB = lexicon.CHAT_VERBS_OF_RULES.choice

_WE = r"we(?:'ve| have)?(?: now| all| just| finally)?"
_IS = lexicon.CHAT_VERBS_OF_FACTS.choice
_NOT = r"(?:,? (?:and )?(?:not|never)| instead of| rather than| [-–—] not|; not) \S"
# "In Python files, always…" and "Before a release, always…" carry their scope with them.
_SCOPE = r"(?:(?:in|for|on|at|with|when|whenever|before|after|during|if|unless)\b[^,]{2,70},? )?"
_NO_SUBJECT = lexicon.CHAT_NON_SUBJECTS.choice
_SUBJECT = rf"(?:(?!{_NO_SUBJECT}\b)[\w`'./-]+ ){{1,6}}"
# A rule is about "emojis"; an errand is about "the emoji".
_GENERAL = rf"(?!{_choice('the, a, an, my, our, your, any, it, me, one, more, so, changes')}\b)"
# After "always" or "never", these tell a story or a complaint rather than give a rule.
_STORY = _choice(
    r"""(?!embed)\w\w+[^e\W]ed, \w\w\w+ing, \w+[^aisu\W]s, been, came, did, done, felt, found, gave, got, had,
    heard, knew, made, meant, ran, said, saw, seen, sent, thought, told, took, understood, was, went, were,
    wrote, confuse, end up, fail, feel, forg[eo]t, get (?!my|approval)\w+, have (?:trouble|problems|issues),
    hit, know, look forward, lose, mess, mind, mix up, remember (?:how|which|what|where), run into, see, seem,
    struggle, understand, wonder, a, again, an, at, ever\W*$, full, glad, good, great, happy, here, in, nice,
    on, so, the, there, too"""
)
# What a debugging session corrects is gone with the bug.
_TROUBLE = _choice(
    r"""broken, bug, crash\w*, fail\w*, issue, line \d+, problem, still, typo, wrong,
    the (?:answer|button|colou?r|count|error|function|loop|number|output|result|text|total|value|variable)"""
)
_NO_TROUBLE = rf"(?!.*\b{_TROUBLE}\b)"
_YOU_MUST = _choice(
    "please, you (?:should|must|need to|have to), i(?: want| need| expect|'d like) you to, let's"
)
_MUST = lexicon.CHAT_MUSTS.choice
_EVERY_TIME = _choice("whenever, (?:every|each|any) ?time")
_WHEN_DOING = r"when (?:you (?!finish|have|are|get|can)\w+|\w+ing) \w"
_HABITS = lexicon.CHAT_HABITS.choice
_ERRANDS = lexicon.CHAT_ERRANDS.choice

_RULES = (
    rf"{_SCOPE}(?:{_YOU_MUST} |i |we )?{_ALWAYS} (?!{_STORY}(?!\w))\S",
    rf"{_NO_TROUBLE}{_SCOPE}{_SUBJECT}{_MUST} {_ALWAYS} (?!have \w+e[dn]\b)",
    rf"{_NO_TROUBLE}(?:all|every) {_SUBJECT}must \w",
    rf"{_NO_TROUBLE}{_SUBJECT}(?:is|are) {_ALWAYS} (?:on|at|in|held|kept|sent|written) \w",
    rf"(?:{_VERB}|i want) .+, always\W*$",
    rf"{_DONT} ever \w|under no circumstances?\b",
    rf"{_DONT} .*\b(?:ever again|any ?more|without (?:asking|checking with|my)|on \w+days)\b",
    rf"{_DONT} {_VERB} (?!up ){_GENERAL}[\w -]+ (?:in|to|for|on|from) "
    rf"(?:your |my |our |any )?{_GENERAL}[\w ]+s\b",
    rf"stop {_HABITS} {_GENERAL}\w",
    rf"(?:{_EVERY_TIME}|{_WHEN_DOING})[^,]*, (?:please )?(?:{_DONT} )?{_VERB}\b",
    rf"(?:only )?{_VERB} .*\b(?:by default|at all times"
    rf"|(?:before|after|for|on|in) every \w|{_EVERY_TIME} \w)",
    rf"by default,? {_VERB}\b",
)
_PREFERENCES = (
    rf"{_SCOPE}(?:i|we) (?:\w+ly |much |do )?prefer (?!not to say)\S",
    rf"prefer {_GENERAL}.+ (?:over|to) \S",
    rf"i(?:'d| would) (?:prefer|rather|like) (?:that |if |it if )?you (?:to )?{_ALWAYS} \w",
    rf"i (?:really )?(?:hate|dislike|can't stand|{_DONT} like) "
    rf"(?:it when you|{_GENERAL}(?!how|what|where|\w+days)\w)",
    r"i like (?:my (?!new)\w+ \w|\w+s (?:to be|in|with|kept|short|as)\b)",
    rf"i {_DONT} (?:eat|drink|drive) \w",
    r"(?:(?:call|address) me(?: as)?|i live in|i(?:'m| am) based in) (?-i:[A-Z])",
    r"my (?:name|time ?zone|birthday|pronouns|preference) (?:is|are) \S",
    r"my (?:preferred|favou?rite|default) (?!one|thing|part)[\w ]+ (?:is|are) \S",
    r"i(?:'m| am) (?:allergic to|(?:a )?(?:vegetarian|vegan)\b|colou?r-?blind|\w+[ -]intolerant)",
)
_DECISIONS = (
    rf"(?:{_WE}|i(?:'ve| have)?|the team(?: has)?) (?:decided|agreed|settled|standardi[sz]ed) "
    rf"(?:that|on|against|(?:not )?to(?! {_ERRANDS}\b)) \S",
    rf"(?:we(?:'re| are|'ll| will)|{_WE}) (?:go(?:ing)? with|stick(?:ing)? (?:with|to)|chosen?) "
    r"(?!option|plan|your|the (?:first|second|third|last|other)).+ (?:for|as|over|instead of) \S",
    r"(?:let's|we're|we are) (?:standardi[sz](?:e|ing) on|drop(?:ping)? support for) \S",
    rf"{_WE} (?:switched|moved|migrated) (?:[\w -]+ )?(?:from .+ to \S|to (?-i:[A-Z])|to \S+ (?:for|from) )",
    rf"(?!.*, so ){_SCOPE}we (?:only |now |no longer |{_DONT} )?"
    rf"(?:use|deploy|release|ship|support|follow|indent|host) {_GENERAL}\S",
    rf"(?:this|our) {_REPOSITORY} (?:only )?(?:uses|requires|follows|targets) \S",
    r"(?:our|the (?:team|house)) (?:convention|policy|rule|standard)(?: here| for [\w ]+)? is \S",
)
_CORRECTIONS = (
    rf"{_NO_TROUBLE}{_SUBJECT}{_IS} (?!\w+ing\b|not\b).+{_NOT}",
    rf"{_NO_TROUBLE}we {_VERB} .+{_NOT}",
    rf"{_SCOPE}use {_GENERAL}\S+(?: \S+){{0,4}}{_NOT}(?!.*\b(?:here|there)\b)",
    rf"(?:only )?{_VERB} .+, never \S",
    rf"{_NO_TROUBLE}{_SUBJECT}(?:has |have )?(?:moved|changed|switched) to (?:port |version |v?\d|\S+\.\w)",
)

# English: markers, and the signs that a sentence is passing or cannot stand alone.

_PAUSE = r"(?:\s*[,:!–—]|\s+-+)\s*"
_GAP = rf"(?:{_PAUSE}|\s+)"
_CONNECTIVES = lexicon.CHAT_CONNECTIVES.choice
_INTERJECTIONS = lexicon.CHAT_INTERJECTIONS.choice
_REMEMBER = _choice(f"(?:always )?remember, (?:keep|bear) in mind, (?:{_DONT}|never) forget, make a note")
_HENCEFORTH = _choice(
    "from now on, from here on(?: out)?, (?:going|moving) forward(?! (?:with|to) ), henceforth"
)
_FOR_THE_MOMENT = _choice(
    r"""at the moment, for (?:now|the moment|the time being|a while|a bit|a sec\w*), (?:just|this) once,
    (?:just|right) now, next week, so far, temporar(?:il)?y(?! files?), today(?!'s date), tomorrow, tonight,
    (?:the rest of|during) (?:the|our) (?:day|session|chat|conversation|task), yesterday,
    (?:until|till) (?:i(?:'m| get| am)|we|further|next|\w+day), while (?:i|we)(?:'m|'re| am| are| debug)"""
)
_UNSURE = _choice(
    "haha+, i (?:think|guess|wonder|suppose), jk, joking, kidding, lol, maybe, not sure, perhaps"
)
_TAKES_THAT = lexicon.CHAT_BEFORE_THAT.choice
_POINTS_BACK = _choice(
    r"""(?:as|see|shown) (?:above|below), option (?:\d|[a-d])\b, that (?:one|way|file), you just,
    the (?:above|following|former|latter|other one), the (?:first|second|last|old|new) (?:one|option)\b"""
)

ENGLISH = Cues(
    filler=_any_of(
        _CONNECTIVES + _GAP,
        r"p\.?s\.?" + _GAP,
        _INTERJECTIONS + _PAUSE,
        r"(?:can|could|would|will) you (?:please )?(?=always|never|remember|keep in mind)",
        r"(?:make|be) sure (?:to|(?:that )?you) (?=always|never)",
        r"i (?:want|need) you to (?=remember)",
    ),
    marker=_any_of(
        rf"{_REMEMBER}(?: this| for (?:next time|later|the future))?(?:{_PAUSE}|\s+that{_GAP})",
        rf"{_REMEMBER} (?=(?:i|we|my|our|the .* (?:is|are))\b)",
        _HENCEFORTH + _GAP,
        rf"in (?:the )?future{_GAP}(?!.*\b(?:might|may|could|want to|plan)\b)",
        rf"(?:(?:note )?for (?:future reference|the future|next time)|for the record|as a rule){_GAP}",
        r"(?:(?:new|standing|house|general|ground|team|final) )?"
        r"(?:rule|decision|correction|preference|policy|convention|standing instruction)\s*:\s*",
    ),
    reminder=_any_of(rf"(?:remember|{_DONT} forget) to\s+", rf"next time{_GAP}(?=always|never)"),
    habit=_any_of(r"\b(?:always|never|whenever|every|each time|for all|(?:before|when) \w+ing)\b"),
    durable=_any_of(*_RULES, *_PREFERENCES, *_DECISIONS, *_CORRECTIONS),
    passing=_any_of(
        rf"\b(?:{_FOR_THE_MOMENT}|{_UNSURE})\b",
        r"\byet\W*$",
        r"^(?:i|we|you) (?:told|asked|said|need to finish|were|was)\b",
        r"\b(?:is|are) (?:still|currently|failing|broken|down)\b",
    ),
    dangling=_any_of(
        r"^(?:it|that|they|he|she|them|what|how|why|which|where|who|(?:one )?time (?:when|we|i|you|the))\b",
        rf"\b(?:this|these|those)\b(?! {_REPOSITORY}\b)",
        rf"\b{_TAKES_THAT} that\b(?! (?:you|we|all|every)\b)",
        r"^(?:\S+ ){1,2}(?:it(?! when| if)|them)\b",
        rf"\b{_POINTS_BACK}",
        r"^\S+ (?:to|of|for|with)\W*$",
    ),
)

TRAILING_MARKER = _any_of(
    rf"((?:(?!, (?:and|but) |; ).)+?),? {_HENCEFORTH}(?=[.!]*$|, not )",
    rf"((?:{_DONT}|{_ALWAYS}|{_VERB}) [^;,]+),? in (?:the )?future(?=[.!]*$)",
)
"""Matches a sentence that ends in a marker such as "from now on". Its group is the part before that."""

AFTERTHOUGHT = _any_of(
    r"(?:[,;]| [-–—]) (?:(?:and|so|but) )?(?:now|(?:can|could|would) you|go ahead|so please)\b"
    r"(?!.*\b(?:always|never|remember)\b).*",
    r",? (?:please|pls|thanks|thank you)[.!]*$",
    r", (?:ok(?:ay)?|got it|alright|understood)[.!?]*$",
)
"""Matches a request or a courtesy at the end of a sentence, which is cut off."""
REQUEST = _any_of(r"\b(?:can|could|would|will) you (?:please )?(?:always|never|remember|keep in mind)")
"""Matches a question that is really an instruction."""

TAKEN_BACK = _any_of(lexicon.CHAT_RETRACTIONS.choice)
"""Opens a sentence that withdraws the one before it."""
HEARSAY = _any_of(rf"\b{lexicon.CHAT_HEARSAY.choice}\b")
"""Says that the rest of the sentence is someone else's words."""

_QUOTING = lexicon.CHAT_QUOTING.choice
_PRESENTING = lexicon.CHAT_PRESENTING.choice
PASTE = _any_of(
    rf"\b(?:{_QUOTING}|{_PRESENTING})\b[^.\n]{{0,80}}:[ \t]*\n",
    rf"\b{_QUOTING}\b[^.:\n]{{0,60}}: ",
    r"(?m:^(?:-+ ?(?:forwarded|original) message|begin forwarded|from: .*@|on .{5,80} wrote:|dear \w+))",
)
"""Introduces text that the user did not write."""

SPECIFICATION = _any_of(
    r"(?:you are|you're|act as) an? \w|pretend\b|role-?play\b|let's play\b",
    r"(?:please )?(?:write|create|implement|generate|make|draft)(?: me)? an? (?:[\w-]+ ){0,2}"
    r"(?:function|method|class|script|program|regex|query|prompt|story|poem|song|game)\b",
)
"""Opens a specification or a game, whose rules end with it."""

# The other languages.

_LATIN_GAP = r"(?:\s*[,:]\s*|\s+)"
_WIDE_GAP = r"[，,：:、！!\s]*"

_SPANISH = Cues(
    filler=_any_of(
        rf"(?:además|también|y|por cierto|por favor|oye|ah|vale|otra cosa){_LATIN_GAP}", r"no,\s*"
    ),
    marker=_any_of(
        r"(?:recuerd[ae]|recordá|acuérdate(?: de)?|ten en cuenta|no olvides)(?: que\s+|\s*[:,]\s*)",
        rf"(?:a partir de ahora|de ahora en adelante|desde ahora|de aquí en adelante){_LATIN_GAP}",
        r"(?:regla|decisión|corrección|preferencia)\s*:\s*",
    ),
    reminder=_any_of(r"(?:recuerda|acuérdate de|no olvides)\s+"),
    habit=_any_of(r"\b(?:siempre|nunca|jamás|cada vez)\b"),
    durable=_any_of(
        r"siempre (?:debes|usa|utiliza|escribe|responde|ejecuta|haz|incluye|envía|revisa|pregunta|usamos)\b",
        r"(?:usa|utiliza|escribe|responde|ejecuta|haz|incluye|envía|revisa|usamos) siempre\b",
        r"(?:nunca|jamás) (?:me |le )?(?:debes|uses|utilices|hagas|subas|envíes|borres|escribas|incluyas"
        r"|ejecutes)\b",
        r"(?:yo )?prefiero \w|(?:hemos decidido|decidimos) \w",
    ),
    passing=_any_of(
        r"\b(?:por ahora|de momento|por el momento|hoy|(?<!la )mañana|ayer|esta (?:vez|noche|semana)"
        r"|quizás?|tal vez)\b"
    ),
    dangling=_any_of(r"\b(?:es[eoa]|esto|est[ea](?! (?:repo|proj|proy|time|equip)))\b"),
)

_PORTUGUESE = Cues(
    filler=_any_of(rf"(?:além disso|também|e|aliás|por favor|ah|outra coisa){_LATIN_GAP}", r"não,\s*"),
    marker=_any_of(
        r"(?:lembr[ae](?:-se|-te)?|não (?:se )?esqueça|tenha em mente)(?:(?: de)? que\s+|\s*[:,]\s*)",
        r"(?:a partir de agora|de agora em diante"
        rf"|daqui (?:para a|para|pra|em) (?:frente|diante)){_LATIN_GAP}",
        r"(?:regra|decisão|correção|preferência)\s*:\s*",
    ),
    reminder=_any_of(r"(?:lembr[ae](?:-se|-te)?|não (?:se )?esqueça) de\s+"),
    habit=_any_of(r"\b(?:sempre|nunca|jamais|toda vez)\b"),
    durable=_any_of(
        r"(?:sempre|nunca|jamais) (?:me )?"
        r"(?:use|utilize|escreva|responda|execute|rode|faça|inclua|envie|apague|pergunte|usamos)\b",
        r"(?:use|utilize|escreva|responda|execute|rode|faça|inclua|envie|usamos) sempre\b",
        r"(?:eu )?prefiro \w|(?:nós )?decidimos \w|ficou decidido que \w",
    ),
    passing=_any_of(r"\b(?:por enquanto|por agora|hoje|amanhã|ontem|des[st]a vez|talvez)\b"),
    dangling=_any_of(r"\b(?:isso|isto|[nd]?es[st][ea](?! (?:repo|proj|proy|time|equip)))\b"),
)

_CHINESE = Cues(
    filler=_any_of(rf"(?:另外|还有|還有|对了|對了|顺便说一下|好的|不对|请你?|請你?){_WIDE_GAP}"),
    marker=_any_of(
        rf"(?:你要|一定要|帮我)?(?:记住|記住|牢记|记一下)(?![了吗嗎的]){_WIDE_GAP}",
        rf"(?:从现在(?:开始|起)|從現在(?:開始|起)|从今以后|從今以後|今后){_WIDE_GAP}",
        rf"以[后後](?=[，,]|.*(?:都|一律|不要|别|別|请|請|必须|必須|只用|统一)){_WIDE_GAP}",
        r"(?:规则|規則|决定|決定|更正|偏好)[:：]\s*",
    ),
    reminder=_any_of(rf"(?:记得|記得|别忘了|別忘了){_WIDE_GAP}"),
    habit=_any_of("每次|总是|總是|始终|一律|永远|永遠"),
    durable=_any_of(
        "永[远遠](?:不要|别|別)|[始][终終](?:使用|用|要)|每次.+(?:都要|都必须|都必須)",
        "我(?:更喜欢|更喜歡|偏好|习惯用|習慣用)|我[们們](?:已经|已經)?[决決]定",
    ),
    passing=_any_of("暂时|暫時|今天|明天|昨天|今晚|这次|這次|先别|先不|再说|再說|也许|可能|[吗嗎呢][。]?$"),
    dangling=_any_of("[这這那][个個样樣些](?!项目|項目|仓库|倉庫)"),
)

_JAPANESE = Cues(
    filler=_any_of(rf"(?:あと|それと|それから|ちなみに|また|なお|いいえ)[、,]{_WIDE_GAP}"),
    marker=_any_of(
        r"(?:覚えておいて|覚えて|忘れないで)(?:ください|ね)?[：:、,]\s*",
        rf"(?:今後は|今後[、,]|これからは|次回からは?|以後は?){_WIDE_GAP}",
        r"(?:ルール|決定事項|決定|訂正)[:：]\s*",
    ),
    reminder=_any_of(),
    habit=_any_of(),
    durable=_any_of(
        ".*(?:常に|いつも|毎回|必ず|絶対に|決して).*(?:[てで]ください|ないで|して|使って|すること)ね?[。！]?$",
        ".+(?:[とを]|ことを?)覚えておいて",
        ".+(?:ことに(?:しました|した|決めました|決めた)|を好みます)[。！]?$",
    ),
    passing=_any_of("とりあえず|一旦|今日|明日|昨日|今回|今だけ|今は|かも|たぶん|[すの]か[。]?$"),
    dangling=_any_of("[こそあ]れ[はをが]|[こそあ]の(?!リポジトリ|プロジェクト|チーム)"),
)

LANGUAGES = (ENGLISH, _SPANISH, _PORTUGUESE, _CHINESE, _JAPANESE)
