"""What an entry says: its words, dates, references and secrets."""
