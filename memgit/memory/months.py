"""The names of the months. File names need them, so they stand below `language`, which also uses them."""

_NAMES = (
    "january jan enero ene janeiro",
    "february feb febrero fevereiro fev",
    "march mar marzo março marco",
    "april apr abril abr",
    "may mayo maio mai",
    "june jun junio junho",
    "july jul julio julho",
    "august aug agosto ago",
    "september sep sept septiembre setiembre setembro set",
    "october oct octubre outubro out",
    "november nov noviembre novembro",
    "december dec diciembre dic dezembro dez",
)

MONTHS = {name: number for number, names in enumerate(_NAMES, 1) for name in names.split()}
"""In English, Spanish and Portuguese, whole and shortened. Chinese and Japanese number theirs."""
