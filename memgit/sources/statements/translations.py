"""Explicit markers in Spanish, Portuguese, Chinese and Japanese."""

from memgit.sources.statements.language import Language, any_of

_GAP = r"(?:\s*[,:]\s*|\s+)"
_WIDE_GAP = r"[，,：:、！!\s]*"

SPANISH = Language(
    filler=any_of(rf"(?:además|también|y|por cierto|por favor|oye|ah|vale|otra cosa){_GAP}", r"no,\s*"),
    marker=any_of(
        r"(?:recuerd[ae]|recordá|acuérdate(?: de)?|ten en cuenta|no olvides)(?: que\s+|\s*[:,]\s*)",
        rf"(?:a partir de ahora|de ahora en adelante|desde ahora|de aquí en adelante){_GAP}",
        r"(?:regla|decisión|corrección|preferencia)\s*:\s*",
    ),
    reminder=any_of(r"(?:recuerda|acuérdate de|no olvides)\s+"),
    habit=any_of(r"\b(?:siempre|nunca|jamás|cada vez)\b"),
    durable=any_of(
        r"siempre (?:debes|usa|utiliza|escribe|responde|ejecuta|haz|incluye|envía|revisa|pregunta|usamos)\b",
        r"(?:usa|utiliza|escribe|responde|ejecuta|haz|incluye|envía|revisa|usamos) siempre\b",
        r"(?:nunca|jamás) (?:me |le )?(?:debes|uses|utilices|hagas|subas|envíes|borres|escribas|incluyas"
        r"|ejecutes)\b",
        r"(?:yo )?prefiero \w|(?:hemos decidido|decidimos) \w",
    ),
    passing=any_of(
        r"\b(?:por ahora|de momento|por el momento|hoy|(?<!la )mañana|ayer|esta (?:vez|noche|semana)"
        r"|quizás?|tal vez)\b"
    ),
    dangling=any_of(r"\b(?:es[eoa]|esto|est[ea](?! (?:repo|proj|proy|time|equip)))\b"),
)

PORTUGUESE = Language(
    filler=any_of(rf"(?:além disso|também|e|aliás|por favor|ah|outra coisa){_GAP}", r"não,\s*"),
    marker=any_of(
        r"(?:lembr[ae](?:-se|-te)?|não (?:se )?esqueça|tenha em mente)(?:(?: de)? que\s+|\s*[:,]\s*)",
        rf"(?:a partir de agora|de agora em diante|daqui (?:para a|para|pra|em) (?:frente|diante)){_GAP}",
        r"(?:regra|decisão|correção|preferência)\s*:\s*",
    ),
    reminder=any_of(r"(?:lembr[ae](?:-se|-te)?|não (?:se )?esqueça) de\s+"),
    habit=any_of(r"\b(?:sempre|nunca|jamais|toda vez)\b"),
    durable=any_of(
        r"(?:sempre|nunca|jamais) (?:me )?"
        r"(?:use|utilize|escreva|responda|execute|rode|faça|inclua|envie|apague|pergunte|usamos)\b",
        r"(?:use|utilize|escreva|responda|execute|rode|faça|inclua|envie|usamos) sempre\b",
        r"(?:eu )?prefiro \w|(?:nós )?decidimos \w|ficou decidido que \w",
    ),
    passing=any_of(r"\b(?:por enquanto|por agora|hoje|amanhã|ontem|des[st]a vez|talvez)\b"),
    dangling=any_of(r"\b(?:isso|isto|[nd]?es[st][ea](?! (?:repo|proj|proy|time|equip)))\b"),
)

CHINESE = Language(
    filler=any_of(rf"(?:另外|还有|還有|对了|對了|顺便说一下|好的|不对|请你?|請你?){_WIDE_GAP}"),
    marker=any_of(
        rf"(?:你要|一定要|帮我)?(?:记住|記住|牢记|记一下)(?![了吗嗎的]){_WIDE_GAP}",
        rf"(?:从现在(?:开始|起)|從現在(?:開始|起)|从今以后|從今以後|今后){_WIDE_GAP}",
        rf"以[后後](?=[，,]|.*(?:都|一律|不要|别|別|请|請|必须|必須|只用|统一)){_WIDE_GAP}",
        r"(?:规则|規則|决定|決定|更正|偏好)[:：]\s*",
    ),
    reminder=any_of(rf"(?:记得|記得|别忘了|別忘了){_WIDE_GAP}"),
    habit=any_of("每次|总是|總是|始终|一律|永远|永遠"),
    durable=any_of(
        "永[远遠](?:不要|别|別)|[始][终終](?:使用|用|要)|每次.+(?:都要|都必须|都必須)",
        "我(?:更喜欢|更喜歡|偏好|习惯用|習慣用)|我[们們](?:已经|已經)?[决決]定",
    ),
    passing=any_of("暂时|暫時|今天|明天|昨天|今晚|这次|這次|先别|先不|再说|再說|也许|可能|[吗嗎呢][。]?$"),
    dangling=any_of("[这這那][个個样樣些](?!项目|項目|仓库|倉庫)"),
)

JAPANESE = Language(
    filler=any_of(rf"(?:あと|それと|それから|ちなみに|また|なお|いいえ)[、,]{_WIDE_GAP}"),
    marker=any_of(
        r"(?:覚えておいて|覚えて|忘れないで)(?:ください|ね)?[：:、,]\s*",
        rf"(?:今後は|今後[、,]|これからは|次回からは?|以後は?){_WIDE_GAP}",
        r"(?:ルール|決定事項|決定|訂正)[:：]\s*",
    ),
    reminder=any_of(),
    habit=any_of(),
    durable=any_of(
        ".*(?:常に|いつも|毎回|必ず|絶対に|決して).*(?:[てで]ください|ないで|して|使って|すること)ね?[。！]?$",
        ".+(?:[とを]|ことを?)覚えておいて",
        ".+(?:ことに(?:しました|した|決めました|決めた)|を好みます)[。！]?$",
    ),
    passing=any_of("とりあえず|一旦|今日|明日|昨日|今回|今だけ|今は|かも|たぶん|[すの]か[。]?$"),
    dangling=any_of("[こそあ]れ[はをが]|[こそあ]の(?!リポジトリ|プロジェクト|チーム)"),
)
