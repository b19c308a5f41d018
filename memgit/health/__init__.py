"""`memgit status`, which starts at report.py, and `memgit tune`, which starts at tune.py."""
