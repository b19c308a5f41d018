"""Other words for what people ask of a memory. They count for half, like a longer form of a word."""

from memgit.language.terms import stem

# Only words that name one attribute or thing in nearly every use: a loose pair costs recall its silence.
_GROUPS = """
    birthday born birthdate dob | employer company workplace job | city town hometown based
    | boss manager supervisor
    | phone mobile cellphone | timezone tz | allergy allergic intolerant diet dietary
    | wife spouse | husband spouse | kid child | mum mom mother | dad father
    | doctor gp physician | medication medicine meds | car vehicle | flat apartment | holiday vacation
    | price cost fee charge | salary wage | deadline due | launch ship | priority focus | meeting appointment
    | supplier vendor | client customer | owner owns maintainer | licence license | colour color
    | database db datastore | os distro distribution | model llm | version release | framework stack
    | hostname host | provider hosting | schedule cron | backup snapshot | bug issue ticket
    | repository repo | folder directory dir | url link | production prod | development dev
    | configuration config | documentation docs | authentication auth login | kubernetes k8s
    | postgresql postgres | javascript js | typescript ts | environment env | dependency deps
    | editor ide | laptop macbook | application app
"""
_STEMMED = [frozenset(map(stem, group.split())) for group in _GROUPS.split("|")]


def synonyms(term: str) -> frozenset[str]:
    return frozenset().union(*(group for group in _STEMMED if term in group)) - {term}
