"""Skeptical retrieval: scoring, ranking and withholding. Start at `search.py`."""
