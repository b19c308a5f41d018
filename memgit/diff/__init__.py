"""`memgit diff`: what a change between two revisions does to memory. Start at compare.py."""
