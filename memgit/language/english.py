"""Word lists that stemming cannot replace."""

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below
    between both but by can could did do does doing done down during each either else ever few for
    from further had has have having he her here hers herself him himself his how i if in into is it
    its itself just let many may me might more most much must my myself no nor not now of off on
    once only or other our ours ourselves out over own please same shall she should so some such
    than that the their theirs them themselves then there these they this those through to too under
    until up upon us very via was we were what when where whether which while who whom whose why
    will with within would yet you your yours yourself cannot don didn doesn isn wasn aren weren won
    wouldn couldn shouldn haven hasn al como con cual cuando del donde el en es esta este la las lo
    los para por que quien se su sus un una y ao aos da das de dos e em na nas nos o onde os pela
    pelo qual quando quem um uma""".split()
)

_IRREGULAR = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch
    caught, child children, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive
    drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew
    flown, foot feet, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go
    went gone goes, grow grew grown, hear heard, hide hid hidden, hold held, keep kept, know knew known,
    lead led, learn learnt, lend lent, lose lost, make made, man men, mean meant, meet met, mouse mice,
    pay paid, person people, rebuild rebuilt, rewrite rewrote rewritten, ride rode ridden, run ran, say
    said, see saw seen, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat, sleep
    slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam, take took taken,
    teach taught, tell told, think thought, throw threw thrown, understand understood, wake woke, wear
    wore worn, woman women, write wrote written"""

BASE_FORMS = {form: forms.split()[0] for forms in _IRREGULAR.split(",") for form in forms.split()[1:]}

MONTHS = tuple(
    "january february march april may june july august september october november december".split()
)
WEEKDAYS = tuple("monday tuesday wednesday thursday friday saturday sunday".split())
