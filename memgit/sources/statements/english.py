"""How English speakers state a rule, a preference, a correction or a decision."""

from memgit.sources.statements.language import Language, any_of

_PAUSE = r"(?:\s*[,:!–—]|\s+-+)\s*"
_GAP = rf"(?:{_PAUSE}|\s+)"
_WE = r"we(?:'ve| have)?(?: now| all| just| finally)?"
_ALWAYS = r"(?:always|never(?:,? ever)?)"
_REPOSITORY = r"(?:repo|repository|project|codebase|workspace|team|company|machine|household|house|monorepo)"

# "In Python files, always…" and "Before a release, always…" carry their scope with them.
_SCOPE = r"(?:(?:in|for|on|at|with|when|whenever|before|after|during|if|unless)\b[^,]{2,70},? )?"
# After "always" or "never", these tell a story or a complaint rather than give a rule.
_NO_STORY = (
    r"(?!(?:(?!embed)\w{2,}[^e\W]ed|\w{3,}ing|mind|been|seen|saw|said|told|had|did|done|was|were|knew"
    r"|thought|heard|meant|got"
    r"|gets?|felt|found|made|went|took|gave|ran|wrote|sent|came|forg[eo]ts?|seems?|see|struggle|wonder"
    r"|understand"
    r"|understood|know|mess|mix|confuse|lose|end|fails?|have (?:trouble|problems|issues)|happy|glad|good"
    r"|great"
    r"|nice|a|an|the|so|too|again|in|on|at|thanks?|hit|remember (?:how|which|what|where))\b)\w"
)
_VERB = (
    r"(?:use|add|put|include|write|send|commit|push|merge|deploy|mention|call|run|ask|keep|make|reply|answer"
    r"|respond|check|show|give|tell|book|schedule|sign|start|end|prefix|format|name|update|create|open|tag"
    r"|suggest|recommend|email|message|ping|cc|list|link|bump|squash|rebase|prefer|avoid|pin|store|save"
    r"|quote)"
)
_GENERAL = r"(?!(?:the|a|an|my|our|your|any|it|me|one|more|so)\b)"
_IS = r"(?:is|are|runs?|lives?|uses?|listens?|goes|go|deploys?|ships?|belongs?|owns?|happens?|starts?|works?)"
_NOT = r"(?:,? (?:and )?(?:not|never)| instead of| rather than| [-–—] not|; not) \S"
_SUBJECT = (
    r"(?:(?!(?:i|you|it|there|what|why|how|if|when|please|can|just|let's|and|but|to)\b)[\w`'./-]+ ){1,6}"
)
# What a debugging session corrects is gone with the bug.
_NO_TROUBLE = (
    r"(?!.*\b(?:bug|error|problem|issue|typo|fail\w*|broken|crash\w*|wrong|line \d+|output|result|still)\b)"
)

_RULES = (
    rf"{_SCOPE}(?:please |you (?:should|must|need to|have to|are to) |i"
    r" (?:want|need|expect|'d like) you to |let's )?"
    rf"{_ALWAYS} {_NO_STORY}",
    rf"{_SCOPE}(?:i|we) {_ALWAYS} {_NO_STORY}",
    rf"{_NO_TROUBLE}{_SCOPE}{_SUBJECT}(?:must|should|shall|ha(?:s|ve) to|needs? to) {_ALWAYS}"
    r" (?!have \w+e[dn]\b)",
    rf"{_NO_TROUBLE}{_SUBJECT}(?:is|are) {_ALWAYS} (?:on|at|in) (?:\w+days?|\d)",
    r"(?:don't|do not) ever \w",
    r"under no circumstances?\b",
    r"(?:don't|do not|avoid|no more) .*\b(?:ever again|any ?more|without (?:asking|checking with|my)"
    r"|on \w+days)\b",
    rf"(?:don't|do not) {_VERB} {_GENERAL}[\w -]+ (?:in|to|for|on|from)"
    rf" (?:your |my |our |any )?{_GENERAL}[\w ]+s\b",
    r"stop (?:using|adding|putting|including|writing|sending|saying|calling|apologi[sz]ing"
    rf"|suggesting) {_GENERAL}\w",
    r"(?:whenever|(?:every|each|any) ?time|when) (?:you|\w+ing)\b[^,]*,"
    rf" (?:please |don't |do not )?{_VERB}\b",
    rf"(?:whenever|(?:every|each|any) ?time) [^,]*, (?:please |don't |do not ){{0,2}}{_VERB}\b",
    rf"(?:only )?{_VERB} .*\b(?:by default|at all times|(?:before|after|for|on) every \w"
    r"|(?:whenever|every time) (?:you|i)\b)",
    rf"by default,? {_VERB}\b",
)
_PREFERENCES = (
    rf"{_SCOPE}(?:i|we) (?:(?:really|much|strongly|generally|usually|personally|do) )?prefer \w",
    rf"i(?:'d| would) (?:prefer|rather|like) (?:that |if |it if )?you (?:to )?{_ALWAYS} \w",
    r"i (?:really )?(?:hate|dislike|can't stand|don't like|do not like)"
    rf" (?:{_GENERAL}(?!how|what|your|where)\w|it when you)",
    r"i like (?:my (?!new)\w+ \w|\w+s (?:to be|in|with|kept|short|as)\b)",
    r"(?:call|address) me (?:as )?(?-i:[A-Z])",
    r"my (?:name|time ?zone|birthday|pronouns|(?:preferred|favou?rite|default|usual) [\w ]{2,25})"
    r" (?:is|are) \S",
    r"i(?:'m| am) (?:allergic to|(?:a )?(?:vegetarian|vegan)\b|colou?r-?blind"
    r"|(?:lactose|gluten)[ -]intolerant)",
)
_DECISIONS = (
    rf"(?:{_WE}|i(?:'ve| have)?|the team(?: has)?) (?:decided|agreed|settled|standardi[sz]ed)"
    r" (?:that|on|against|(?:not )?to(?! (?:take|look|try|wait|ask|fix|see|start over|skip)\b)) \S",
    rf"(?:we(?:'re| are|'ll| will)|{_WE}) (?:going with|go with|sticking (?:with|to)|standardi[sz]ing on"
    r"|chose|chosen)"
    r" (?!option|plan|your|the (?:first|second|third|last|other)).+ (?:for|as|over|instead of) \S",
    rf"{_WE} (?:switched|moved|migrated) (?:[\w -]+ )?(?:from \S.* to|to (?-i:[A-Z])|to \S+"
    r" (?:for|from)) ?\S",
    rf"{_SCOPE}we (?:only |now |no longer |don't |do not )?(?:use|deploy|release|ship|support|follow"
    rf"|indent|host) {_GENERAL}\S",
    rf"(?:this|our) {_REPOSITORY} (?:only )?(?:uses|requires|follows|targets) \S",
    r"(?:our|the (?:team|house)) (?:convention|policy|rule|standard)(?: here| for [\w ]+)? is \S",
)
_CORRECTIONS = (
    rf"{_NO_TROUBLE}{_SUBJECT}{_IS} (?!\w+ing\b|not\b).+{_NOT}",
    rf"{_NO_TROUBLE}we {_VERB} .+{_NOT}",
    rf"{_SCOPE}(?:use|prefer) {_GENERAL}\S+(?: \S+){{0,4}}{_NOT}(?!.*\b(?:here|there)\b)",
    rf"{_NO_TROUBLE}{_SUBJECT}(?:has |have )?(?:moved|changed|switched) to (?:port |version |v?\d|\S+\.\w)",
)

ENGLISH = Language(
    filler=any_of(
        r"(?:also|and|but|oh|ok(?:ay)?|so|btw|by the way|fyi|p\.?s\.?|plus|hey|actually|please|pls"
        rf"|just){_GAP}",
        r"(?:one (?:more|other|last) thing|another thing|(?:side|quick) note|heads[ -]up|so you know"
        rf"|note that){_GAP}",
        r"(?:no|nope|yes|yeah|well|right|great|thanks|thank you|good|cool|hi|wait|again|anyway|finally"
        r"|lastly"
        r"|important|note|(?:that's|that is) (?:wrong|not right|incorrect)|wrong|in general"
        rf"|to be clear){_PAUSE}",
        r"(?:can|could|would|will) you (?:please )?(?=always|never|remember|keep in mind)",
        r"(?:make|be) sure (?:to|(?:that )?you) (?=always|never)",
        r"i (?:want|need) you to (?=remember)",
    ),
    marker=any_of(
        r"(?:always )?(?:remember|keep in mind|bear in mind|(?:don't|do not|never) forget|make a note)"
        rf"(?: this| for (?:next time|later|the future))?(?:{_PAUSE}|\s+that{_GAP}"
        r"|\s+(?=(?:i|we|my|our|the .* (?:is|are))\b))",
        rf"(?:from now on|from here on(?: out)?|(?:going|moving) forward|henceforth|in (?:the )?future){_GAP}"
        r"(?!.*\b(?:might|may|could|want to|plan)\b)",
        r"(?:(?:note )?for (?:future reference|the future|next time)|for the record|as a"
        rf" (?:general )?rule){_GAP}",
        r"(?:(?:new|standing|house|general|ground|team|final) )?"
        r"(?:rule|decision|correction|preference|policy|convention|instruction)\s*:\s*",
    ),
    reminder=any_of(r"(?:remember|(?:don't|do not) forget) to\s+", rf"next time{_GAP}(?=always|never)"),
    habit=any_of(r"\b(?:always|never|whenever|every|each time|(?:before|after|when) \w+ing)\b"),
    durable=any_of(*_RULES, *_PREFERENCES, *_DECISIONS, *_CORRECTIONS),
    passing=any_of(
        r"\b(?:for (?:now|the (?:moment|time being)|a (?:while|bit|sec\w*))|right now|just now|at the moment"
        r"|today|tonight|tomorrow|yesterday|temporar(?:il)?y(?! files?)|(?:just|this) once|next week|so far"
        r"|(?:until|till) (?:i(?:'m| get| am)|we|further|next|\w+day)|while"
        r" (?:i|we)(?:'m|'re| am| are| debug)"
        r"|(?:the rest of|during) (?:the|our) (?:day|session|chat|conversation|task))\b",
        r"\byet\W*$",
        r"\b(?:maybe|perhaps|probably|i (?:think|guess|wonder|suppose)|not sure|kidding|joking|lol|haha+"
        r"|jk)\b",
    ),
    dangling=any_of(
        r"^(?:it|that|they|he|she|them|what|how|why|which|where|who|(?:one )?time (?:when|we|i|you|the))\b",
        rf"\b(?:this|these|those)\b(?! {_REPOSITORY}\b)",
        r"\b(?:do|use|like|touch|change|edit|run|say|in|on|to|of|with|for|about|from|prefer|hate|delete"
        r"|modify) that\b(?! (?:you|we|all|every)\b)",
        r"^(?:\S+ ){1,2}(?:it(?! when| if)|them)\b",
        r"\b(?:the (?:above|following|former|latter|other one|(?:first|second|last|old|new)"
        r" (?:one|option|version))"
        r"|(?:as|see|shown) (?:above|below)|option (?:\d|[a-d])\b|you just|that (?:one|way|file))",
    ),
)

TRAILING_MARKER = any_of(
    r"^((?:(?!, (?:and|but) |; ).)+?),? (?:from now on|from here on(?: out)?|going forward)(?=[.!]*$|, not )",
    rf"^((?:don't |do not |{_ALWAYS} |{_VERB} )[^;,]+),? in (?:the )?future(?=[.!]*$)",
)
AFTERTHOUGHT = any_of(
    r"(?:[,;]| [-–—]) (?:(?:and|so|but) )?(?:now|(?:can|could|would) you|go ahead|let's|so please)\b.*",
    r",? (?:please|pls|thanks|thank you)[.!]*$",
    r", (?:ok(?:ay)?|got it|alright|understood)[.!?]*$",
)
REQUEST = any_of(
    r"\b(?:can|could|would|will) you (?:please )?(?:always|never|remember (?:that|to)|keep in mind)"
)
TAKEN_BACK = any_of(
    r"(?:just )?(?:scratch that|never ?mind|forget (?:that|it)|ignore that|(?:just )?(?:kidding|joking)"
    r"|i take that back)\b"
)
HEARSAY = any_of(
    r"\b(?:said|says|saying|told|tells|wrote|writes|reads|claims?|thinks|according to|e\.g|example)\b"
)
PASTE = any_of(
    r"\b(?:here(?:'s| is| are)|the following|below|past(?:e|ed|ing)|translate|summari[sz]e|proofread"
    r"|rewrite|review"
    r"|says?|said|wrote|sent|reads|got|output|log|e-?mail|message|article|this)\b[^.\n]{0,80}:[ \t]*\n",
    r"\b(?:translate|summari[sz]e|proofread|rewrite|rephrase|says|said|wrote|reads|pasted)\b[^.:\n]{0,60}: ",
    r"(?m:^(?:-+ ?(?:forwarded|original) message|begin forwarded|from: .*@|on .{5,80} wrote:|dear \w+))",
)
BRIEF = any_of(
    r"(?:you are|you're|act as) an? \w|pretend\b|role-?play\b|let's play\b",
    r"(?:please )?(?:write|create|implement|generate|make|draft)(?: me)? an? (?:[\w-]+ ){0,2}"
    r"(?:function|method|class|script|program|regex|query|prompt|story|poem|song|game)\b",
)
