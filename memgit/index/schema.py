"""The index's tables, and how their values are encoded."""

from memgit.lazy import regex

FILE_NAME = "index.sqlite"
FORMAT = 17
"""Raise it whenever the tables or the terms change, so that saved indexes are rebuilt."""

POSITION_BITS = 24
"""An entry's row is its file's number, followed by this many bits for its position in the file."""
POSITION_MASK = (1 << POSITION_BITS) - 1

IN_LIST = "IN (SELECT value FROM json_each(?1))"
"""SQL that tests a value against the first parameter, a JSON list. Unlike `IN (?, ?)`, it has no limit."""

FULL_WEIGHT = 100
"""The weights in `files.turns` are in percent."""
LABEL = regex(r"[*_]*([^:：*.]{1,40})[*_]*[:：](?:\W|$)")
"""The opening of an entry, such as `Port:` or a speaker's name, whose terms go in the `label` column."""

# FTS5 serves only as a fast inverted index: terms arrive analysed, and scoring is ours.
TABLES = {
    "state": "TABLE state (key TEXT PRIMARY KEY, value TEXT)",
    "files": """TABLE files (number INTEGER PRIMARY KEY, path TEXT UNIQUE, digest TEXT, kind TEXT,
        day INTEGER, lengths BLOB, places BLOB, turns BLOB, is_taught_by_entry INTEGER, prior REAL,
        version TEXT)""",
    "entries": """TABLE entries (row INTEGER PRIMARY KEY, id TEXT, line INTEGER, end_line INTEGER,
        last_child_line INTEGER, text TEXT, shape TEXT, context TEXT)""",
    "entries_by_id": "INDEX entries_by_id ON entries (id)",
    "terms": """VIRTUAL TABLE terms USING fts5(text, label, context, columnsize=0,
        tokenize="ascii tokenchars '_'")""",
    "occurrences": "VIRTUAL TABLE occurrences USING fts5vocab(terms, instance)",
    "vocabulary": "VIRTUAL TABLE vocabulary USING fts5vocab(terms, row)",
    "superseded": "TABLE superseded (row INTEGER PRIMARY KEY)",
    "question_files": "TABLE question_files (path TEXT PRIMARY KEY, version TEXT)",
    "question_lines": "TABLE question_lines (file TEXT, id TEXT, is_section INTEGER, text TEXT)",
    "successors": "TABLE successors (id TEXT, successor TEXT)",
    # What the lines give to each id and to its successor, without repeats.
    "questions": "TABLE questions (number INTEGER PRIMARY KEY, id TEXT, is_section INTEGER)",
    "question_terms": """VIRTUAL TABLE question_terms USING fts5(terms, columnsize=0,
        tokenize="ascii tokenchars '_'")""",
    "question_occurrences": "VIRTUAL TABLE question_occurrences USING fts5vocab(question_terms, instance)",
    "old_values": """TABLE old_values (file TEXT, id TEXT, day INTEGER, term TEXT,
        old TEXT, new TEXT, subject TEXT)""",
    "stats": """TABLE stats (id TEXT PRIMARY KEY, curated_day INTEGER, citations INTEGER, pinned INTEGER,
        imported INTEGER, confirmed TEXT) WITHOUT ROWID""",
}
