"""Skeptical retrieval: the index and the scoring."""
