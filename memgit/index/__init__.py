"""The search index: a SQLite database of the entries and their terms, which can always be rebuilt."""
