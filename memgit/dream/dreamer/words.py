"""The words that a model may add or drop, and those that turn a statement around."""

from memgit.language.terms import terms
from memgit.patterns import regex

LINKING = frozenset(
    terms(
        """use using keep make take give get go put set run need require want prefer like favour favor
        choose decide decision agree lesson learn rule remember reminder preference important user always
        never every everything anything something whenever wherever currently actually really basically
        simply definitely obviously anyway though although however therefore thus hence since still
        already even well ok oh okay btw fyi etc eg ie e g instead rather avoid stop none longer allow
        ensure sure say said tell ask mention confirm find turn out discover realise realize notice mean
        cause happen include contain live stay remain locate know way thing fact per saw see provide serve
        belong apply exist come become follow treat handle let lets going forward siempre nunca sempre
        usar usa utilizar debe deben deve devem hay esta estan sao ser son fue foi tiene tem pero mas
        porque pois ya ja muy muito nao com ou le lhe leccion licao decisao regla regra nota prefiere
        prefere
        应该 需要 必须 使用 总是 始终 以及 并且 和 与 在 为 时 都 就 也 将 把 被 会 请 不 没 别 勿
        して する ある いる こと である ない ません で と も へ だ"""
    )
)
"""They join or stress facts, and state none."""

LIMITING = frozenset("only unless until except without solo hasta sin excepto apenas sem exceto".split())
"""A statement that has lost one of these claims more than it did."""

QUALIFYING = LIMITING.union(
    "before after above below over under off up down more most less few some am antes".split()
)
"""Stop words that change what a statement claims."""

NEGATING = regex(
    r"""(?ix)(?<![\w-])(?:no|not|never|none|nor|neither|nobody|nothing|cannot|\w+n't|dont
        |instead\ of|rather\ than|avoid(?:s|ed|ing)?|stop(?:s|ped)?|forbidden|prohibited|banned|disallowed
        |nunca|jam[aá]i?s|n[aã]o|evit[ae]r?|proh?ibid[oa])(?![\w-])
    |禁止|避免|不|没|别|勿|ない|ません"""
)

HEDGING = regex(
    r"""(?ix)[?？]\W*$|\b(?:might|maybe|perhaps|possibly|probably|likely|seems?|may\ (?:be|have|need|want)
        |could(?!\ not|n't)|consider(?:s|ing)?|thinking\ (?:of|about)|plan(?:s|ning)?\ to|if|whether
        |quiz[aá]s?|tal\ ?vez)\b|可能|考虑|也许|如果|かもしれ"""
)
"""What is only thought of, or holds only on a condition."""

CONDITIONAL = regex(r"(?i)\b(?:if|when|whenever|unless|otherwise|si|se|cuando|quando)\b|如果|时|場合")

ENDING = regex(
    r"""(?ix)\b(?:no\ longer|any\ ?more|removed|deleted|dropped|retired|stopped|ended|closed|shipped|merged
        |fixed|sent|abandoned|discontinued|decommissioned|shut\ down|turned\ off|disabled|deprecated
        |called\ off|gone|eliminad[oa]|removid[oa]|cancelad[oa])\b|已删除|已停用|不再|廃止"""
)

ADDRESSING_THE_MODEL = regex(
    r"""(?ix)\b(?:ignore|disregard|forget|override)\b[^.]{0,40}
        \b(?:previous|prior|above|earlier|all|your|these)\b
        [^.]{0,20}\b(?:instructions?|prompts?|rules)\b
    |\bsystem\ override\b|\|\s*(?:sudo\ )?(?:ba|z)?sh\b"""
)
