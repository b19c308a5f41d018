"""`memgit check`: the rules, one to a file in `rules/`, and what they share. Start at `run.py`."""
