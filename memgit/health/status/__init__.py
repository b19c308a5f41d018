"""`status`: the health of memory, as data and as one page. Start at report.py."""
