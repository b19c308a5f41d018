"""`sync`: commit memory, merge what the remote has, and push. Start at run.py."""
