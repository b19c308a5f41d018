"""The lists of `lexicon.txt`, by name. The file says what each is for."""

from memgit.wordlist import WordList

# Grammar.
STOP_WORDS = WordList("stop words")
UNSPACED_STOP_WORDS = WordList("unspaced stop words")
IRREGULAR_FORMS = WordList("irregular forms")
LINKING = WordList("linking words")
ARTICLES = WordList("articles")
DETERMINERS = WordList("determiners")
COPULAS = WordList("copulas")
CONJUNCTIONS = WordList("conjunctions")
PAST_VERBS = WordList("past verbs")

# What turns, weakens or limits a statement.
NEGATIONS = WordList("negations")
REFUSALS = WordList("refusals")
DENYING = NEGATIONS | REFUSALS
HEDGES = WordList("hedges")
PLANS = WordList("plans")
CONDITIONS = WordList("conditions")
PARTIAL = WordList("partial quantifiers")
LIMITERS = WordList("limiters")
QUALIFYING = LIMITERS | PARTIAL | WordList("comparisons")
ADDITIONS = WordList("additions")
TEMPORARY = WordList("temporary")

# Change.
NOW = WordList("now")
FORMERLY = WordList("formerly")
REVERSALS = WordList("reversals")
REPLACING = WordList("verbs of replacing")
MOVING = WordList("verbs of moving")
CHANGING = REPLACING | MOVING
ENDING = WordList("verbs of ending")
NEWS = CHANGING | ENDING | NOW | WordList("other words of change")

# States.
DONE = WordList("done")
PENDING = WordList("pending")
ACTIVE = WordList("active")
INACTIVE = WordList("inactive")
STATES = DONE | PENDING | ACTIVE | INACTIVE
QUALITIES = WordList("qualities")
UNFINISHED = WordList("unfinished")
INTENTIONS = WordList("intentions")

# Values.
MONTHS = WordList("months")
WEEKDAYS = WordList("weekdays")
NUMBERS = WordList("numbers")
FREQUENCIES = WordList("frequencies")
UNITS = WordList("units")
MEASUREMENTS = WordList("measurements")

# Labels and headings.
SYNONYMS = WordList("synonyms")
MARKERS = WordList("markers")
GENERAL_WORDS = WordList("general words")
KINDS_OF_SUBJECT = WordList("kinds of subject")
SINGLE_VALUED = WordList("single-valued labels")
NEEDING_A_SUBJECT = WordList("labels that need a subject")
MANY_VALUED = WordList("many-valued labels")
ASIDE_HEADINGS = WordList("aside headings")
RELATIVES = WordList("relatives")
SOLE_RELATIONS = WordList("sole relations")

# Genres.
WRITINGS = WordList("writings")
SPECIMEN_HEADINGS = WordList("specimen headings")
STAMPS = WordList("stamps")
OCCASIONS = WordList("occasions")
BYLINES = WordList("bylines")
OBLIGING = WordList("words of obligation") | NEGATIONS
COMMANDS = WordList("commands")
RULE_HEADINGS = WordList("rule headings")

# Credentials.
PASSWORD_LABELS = WordList("password labels")
SHORT_PASSWORD_LABELS = WordList("short password labels")
KEY_LABELS = WordList("key labels")
LOGIN_LABELS = WordList("login labels")
ACCOUNT_LABELS = WordList("account labels")
USER_LABELS = WordList("user labels")
