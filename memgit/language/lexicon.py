"""The lists of `lexicon.txt`, by name. The file says what each is for."""

from memgit.wordlist import WordList

# Grammar.
STOP_WORDS = WordList("stop words")
UNSPACED_STOP_WORDS = WordList("unspaced stop words")
IRREGULAR_FORMS = WordList("irregular forms")
LINKING = WordList("linking words")
ARTICLES = WordList("articles")
COPULAS = WordList("copulas")
CONJUNCTIONS = WordList("conjunctions")
SUBORDINATORS = WordList("subordinators")
PAST_VERBS = WordList("past verbs")

# What negates, weakens or limits a statement.
NEGATIONS = WordList("negations")
REFUSALS = WordList("refusals")
DENYING = NEGATIONS | REFUSALS
HEDGES = WordList("hedges")
PLANS = WordList("plans")
CONDITIONS = WordList("conditions")
PARTIAL = WordList("partial quantifiers")
LIKING, DISLIKING = WordList("liking"), WordList("disliking")
LIMITERS = WordList("limiters")
QUALIFYING = LIMITERS | PARTIAL | WordList("comparisons")
ADDITIONS = WordList("additions")
ALWAYS = WordList("always")
STANDING = ALWAYS | WordList("standing")
TEMPORARY = WordList("temporary")

# Change.
NOW = WordList("now")
FORMERLY = WordList("formerly")
UNDOING = WordList("undoing")
REVERSALS = WordList("reversals")
REPLACING = WordList("verbs of replacing")
MOVING = WordList("verbs of moving")
CHANGING = REPLACING | MOVING
ENDING = WordList("verbs of ending")
GONE = ENDING | WordList("verbs of displacing")
NEWS = CHANGING | ENDING | NOW | WordList("other words of change")

# States.
DONE = WordList("done")
SETTLED = DONE | WordList("settled")
PENDING = WordList("pending")
ACTIVE = WordList("active")
INACTIVE = WordList("inactive")
STATES = DONE | PENDING | ACTIVE | INACTIVE
STATUS_LABELS = WordList("status labels")
FOR_THE_MOMENT = WordList("for the moment")
OUTCOMES = WordList("outcomes")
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
COUNTED = WordList("counted")
BOUNDS = WordList("bounds")

# Labels and headings.
LIKE_WORDS = WordList("like words")
ASKING = WordList("words of asking")
EVERYDAY_WORDS = WordList("everyday words")
RETIRED = WordList("retired")
LANGUAGES = WordList("languages")
SYNONYMS = WordList("synonyms")
_LESSON_MARKERS = WordList("lesson markers")
DECISION_MARKERS = WordList("decision markers")
_RULE_MARKERS = WordList("rule markers")
_KEEPING = WordList("keeping markers")
KEEPING_MARKERS = {
    "preference": WordList("preference markers"),
    "lesson": _LESSON_MARKERS,
    "decision": DECISION_MARKERS,
    "rule": _RULE_MARKERS,
    "remember": _KEEPING,
}
MARKERS = WordList("markers") | _LESSON_MARKERS | DECISION_MARKERS | _RULE_MARKERS | _KEEPING
GENERAL_WORDS = WordList("general words")
KINDS_OF_SUBJECT = WordList("kinds of subject")
SINGLE_VALUED = WordList("single-valued labels")
UPKEEP = WordList("upkeep")
NEEDING_A_SUBJECT = WordList("labels that need a subject")
OCCASIONAL = WordList("occasional labels")
MANY_VALUED = WordList("many-valued labels")
ASIDE_HEADINGS = WordList("aside headings") | WordList("idea headings")
RELATIVES = WordList("relatives")
SOLE_RELATIONS = WordList("sole relations")

# Genres.
DRAFTS_AND_REPORTS = WordList("drafts and reports")
MANUALS = WordList("manuals")
SAMPLE_HEADINGS = WordList("sample headings")
BUILT_IN_COMMANDS = WordList("built-in commands")
USUAL_SCRIPTS = WordList("usual scripts")
STAND_IN_NAMES = WordList("stand-in names")
RIVAL_CHOICES = WordList("rival choices")
CASE_HEADINGS = WordList("case headings")
SAMPLE_LABELS = SAMPLE_HEADINGS | WordList("sample labels")
GOALS = WordList("goals")
GOAL_HEADINGS = GOALS | WordList("goal headings")
PUT_OFF = WordList("put off")
STAMPS = WordList("stamps")
OCCASIONS = WordList("occasions")
BYLINES = WordList("bylines")
VITAL = WordList("vital words")
RULE_HEADINGS = WordList("rule headings")
DIARY_HEADINGS = WordList("diary headings")
TIMES_OF_DAY = WordList("times of day")
SETUP_HEADINGS = WordList("setup headings")
REASON_HEADINGS = WordList("reason headings")
TROUBLE_HEADINGS = WordList("trouble headings")
PROBLEM_HEADINGS = TROUBLE_HEADINGS | WordList("background headings")
SEVERITIES = WordList("severities")
PLAN_HEADINGS = WordList("plan headings") | WordList("idea headings") | WordList("to-do headings") | PENDING
REPORT_HEADINGS = WordList("report headings")
HEARTBEATS = WordList("heartbeats")
ACTIVITY_HEADINGS = WordList("activity headings") | DONE
OUTSIDE_HEADINGS = WordList("outside headings")

# Who speaks.
ASKERS = WordList("askers")
ANSWERERS = WordList("answerers")
MACHINE_VOICES = WordList("machine voices")
ADDRESSING = WordList("addressing")

# What makes a line last.
ORDERS = WordList("always") | WordList("orders")
FALSE_ORDERS = WordList("false orders")
INNER_ORDERS = WordList("inner orders")
ANNOUNCEMENTS = WordList("announcements")
ABSOLUTES = WordList("always") | WordList("absolutes")
OBLIGATIONS = WordList("obligations")
INABILITIES = WordList("inabilities")
REASONS = WordList("reasons")
INSTRUCTIONS = WordList("instructions")
LIKINGS = WordList("likings")
STANDING_CHOICES = WordList("standing choices")
DEFINITE_ARTICLES = WordList("definite articles")
BEHAVIOURS = WordList("behaviours")
OBLIGING = WordList("words of obligation") | NEGATIONS | ABSOLUTES | OBLIGATIONS | LIKINGS
COMMANDS = WordList("commands") | INSTRUCTIONS

# What ties a line to its day or its log.
MOMENTS = WordList("moments")
TALLIES = WordList("tallies")
NOTHING_TO_TELL = WordList("nothing to tell")
CHORES = WordList("chores")
PRONOUNS = WordList("pronouns")
FIRST_PERSONS = WordList("first persons")
THIRD_PERSONS = WordList("third persons")
POINTERS = WordList("pointers")
PRAISE = WordList("praise")

# What a writer says of their own work.
ACHIEVEMENTS = WordList("achievements")
SWITCHING_ON = WordList("switching on")
SLIMMING = WordList("slimming")
TAKING_OUT = WordList("taking out")

# What a user says in a chat. `sources/statement_cues.py` builds its sentence patterns from these.
CHAT_CONNECTIVES = WordList("chat: connectives")
CHAT_INTERJECTIONS = WordList("chat: interjections")
CHAT_BEFORE_THAT = WordList("chat: words before a pointing that")
CHAT_QUOTING = WordList("chat: quoting verbs")
CHAT_PRESENTING = WordList("chat: words that present a text")
CHAT_RETRACTIONS = WordList("chat: retractions")
CHAT_HEARSAY = WordList("chat: hearsay")
CHAT_WORKPLACES = WordList("chat: workplaces")
CHAT_VERBS_OF_RULES = WordList("chat: verbs of rules")
CHAT_NON_SUBJECTS = WordList("chat: non-subjects")
CHAT_HABITS = WordList("chat: habits")
CHAT_ERRANDS = WordList("chat: errands")
CHAT_VERBS_OF_FACTS = WordList("chat: verbs of facts")
CHAT_MUSTS = WordList("chat: musts")

# Credentials.
PASSWORD_LABELS = WordList("password labels")
SHORT_PASSWORD_LABELS = WordList("short password labels")
KEY_LABELS = WordList("key labels")
LOGIN_LABELS = WordList("login labels")
ACCOUNT_LABELS = WordList("account labels")
USER_LABELS = WordList("user labels")
DUMMY_PASSWORDS = WordList("dummy passwords")
STOCK_PASSWORDS = WordList("stock passwords")
