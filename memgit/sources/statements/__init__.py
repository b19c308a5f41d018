"""Picking out of a user's message what is meant to outlast the conversation."""
